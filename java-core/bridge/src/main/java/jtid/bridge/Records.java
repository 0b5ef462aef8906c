package jtid.bridge;

import static jtid.store.BlockRecords.HEADER;

import java.lang.foreign.MemorySegment;
import jtid.store.BlockCursor;
import jtid.store.BlockRecords;
import jtid.store.TidStoreBuilder;
import jtid.store.Tids;

/** A chunk of {@link BlockRecords} as it crosses to or from the shim: see {@code store.h}. */
final class Records {
  /** A chunk takes no further record once it is this long. */
  static final int FULL = 32768;

  /** Keeps loops short: the JIT compiles a long one twice, once while it runs and once after. */
  private static final int RECORDS_PER_CALL = 32;

  final char[] chars = new char[FULL + HEADER + Tids.MAX_OFFSET];

  private final MemorySegment bytes = MemorySegment.ofArray(chars);
  private int length;
  private int loadedLength;

  boolean isFull() {
    return length >= FULL;
  }

  /** Returns where the next record's offsets go. */
  int nextOffsets() {
    return length + HEADER;
  }

  /** Completes the record whose offsets were just written. */
  void add(int block, int count) {
    length = BlockRecords.putHeader(chars, length, block, count);
  }

  /** Adds a cursor's blocks until the chunk is full. Returns false if they ran out first. */
  boolean fillFrom(BlockCursor cursor) {
    boolean more = true;
    while (more && !isFull()) {
      more = addSome(cursor);
    }
    return more;
  }

  private boolean addSome(BlockCursor cursor) {
    for (int i = 0; i < RECORDS_PER_CALL && !isFull(); i++) {
      int count = cursor.next(chars, nextOffsets());
      if (count == 0) {
        return false;
      }
      add(cursor.block(), count);
    }
    return true;
  }

  /** Moves the records to the shim's chunk and returns their length. */
  int drainTo(long address) {
    int drained = length;
    length = 0;
    view(address, drained).copyFrom(bytes.asSlice(0, (long) drained * Character.BYTES));
    return drained;
  }

  /** Feeds the shim's chunk to a builder. */
  void load(long address, int chunkLength, TidStoreBuilder builder) {
    bytes.copyFrom(view(address, chunkLength));
    loadedLength = chunkLength;
    feed(builder);
  }

  /** Feeds the chunk that was last loaded to a builder. */
  void feed(TidStoreBuilder builder) {
    builder.setBlocks(chars, 0, loadedLength);
  }

  int firstBlock() {
    return BlockRecords.block(chars, 0);
  }

  private static MemorySegment view(long address, int chunkLength) {
    return Bridge.view(address, (long) chunkLength * Character.BYTES);
  }
}
