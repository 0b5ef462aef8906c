package jtid.rivals;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import jtid.store.Memory;
import jtid.store.Region;
import jtid.store.TidStore;
import jtid.store.Tids;

/** A store that collects 8-byte TIDs in order, and moves them into a table when it is sealed. */
abstract class RearrangedStore extends AppendOnlyStore {
  private final Region region;
  private MemorySegment table = MemorySegment.NULL;

  RearrangedStore(Memory memory) {
    super(memory);
    region = memory.newRegion();
  }

  /** Returns the table's length for the TIDs so far. */
  abstract long slots();

  /** Fills the table, which is all zero, from {@link #collected}. */
  abstract void arrange();

  @Override
  void add(int block, char[] offsets, int from, int to) {
    long position = data.extend((long) Long.BYTES * (to - from));
    MemorySegment tids = data.segment();
    for (int i = from; i < to; i++, position += Long.BYTES) {
      tids.set(JAVA_LONG_UNALIGNED, position, Tids.of(block, offsets[i]));
    }
  }

  /** Returns the TID of that rank, while the store is being sealed. */
  final long collected(long rank) {
    return data.segment().getAtIndex(JAVA_LONG_UNALIGNED, rank);
  }

  final long slot(long index) {
    return table.get(JAVA_LONG_UNALIGNED, index * Long.BYTES);
  }

  final void setSlot(long index, long value) {
    table.set(JAVA_LONG_UNALIGNED, index * Long.BYTES, value);
  }

  @Override
  public final TidStore seal() {
    table = region.resize(slots() * Long.BYTES);
    arrange();
    data.close();
    return this;
  }

  /** Counts the table before it exists, so that sealing stays within a vacuum's limit. */
  @Override
  public long memoryBytes() {
    return super.memoryBytes() + slots() * Long.BYTES;
  }

  @Override
  public void close() {
    super.close();
    table = MemorySegment.NULL;
    region.close();
  }
}
