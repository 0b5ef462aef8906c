package example.store;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import jtid.store.AnyOrderBuilder;
import jtid.store.Appender;
import jtid.store.BlockCursor;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.Tids;

/** Packed TIDs in one sorted off-heap array. It is first the builder, then the sealed store. */
final class SortedLongs implements AnyOrderBuilder.Ascending, TidStore {
  private final Appender array;

  SortedLongs(Memory memory) {
    array = new Appender(memory);
  }

  @Override
  public void append(int block, char[] offsets, int from, int count) {
    long first = array.extend((long) count * Long.BYTES) / Long.BYTES;
    for (int i = 0; i < count; i++) {
      array.segment().setAtIndex(JAVA_LONG, first + i, Tids.of(block, offsets[from + i]));
    }
  }

  @Override
  public TidStore seal() {
    array.trim();
    return this;
  }

  /** After {@link #close} the appender's segment is empty, so this throws. */
  private long get(long index) {
    return array.segment().getAtIndex(JAVA_LONG, index);
  }

  @Override
  public boolean contains(long tid) {
    long base = 0;
    for (long left = size(); left > 1; left -= left / 2) {
      if (get(base + left / 2) <= tid) {
        base += left / 2;
      }
    }
    return size() > 0 && get(base) == tid;
  }

  @Override
  public int markDead(long[] tids, int count, byte[] results) {
    int dead = 0;
    for (int i = 0; i < count; i++) {
      results[i] = (byte) (contains(tids[i]) ? 1 : 0);
      dead += results[i];
    }
    return dead;
  }

  @Override
  public BlockCursor cursor() {
    return new BlockCursor() {
      private long position;

      @Override
      public int next(char[] offsets, int from) {
        int count = 0;
        while (position < size() && (count == 0 || Tids.block(get(position)) == block())) {
          offsets[from + count++] = (char) Tids.offset(get(position++));
        }
        return count;
      }

      @Override
      public int block() {
        return Tids.block(get(position - 1));
      }
    };
  }

  @Override
  public long size() {
    return array.size() / Long.BYTES;
  }

  @Override
  public long memoryBytes() {
    return array.capacity();
  }

  @Override
  public void close() {
    array.close();
  }
}
