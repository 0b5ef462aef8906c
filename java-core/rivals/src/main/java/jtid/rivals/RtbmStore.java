package jtid.rivals;

import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;

import java.lang.foreign.MemorySegment;
import jtid.store.Memory;
import jtid.store.Tids;

/**
 * 12-byte hash entries that point at the smallest of three containers: a bitmap, an array of
 * offsets, or runs as pairs of first and last offset. The tag is the container's length in bytes,
 * above two bits for its kind.
 */
final class RtbmStore extends HashedStore {
  private static final int BITMAP = 0;
  private static final int ARRAY = 1;
  private static final int RUNS = 2;
  private static final int KIND_BITS = 2;
  private static final int KIND_MASK = (1 << KIND_BITS) - 1;
  private static final int RUN_BYTES = 2 * Character.BYTES;

  /** The tag of a bitmap of no bytes, which stands in for an absent block. */
  private static final int EMPTY = BITMAP;

  private static final int TAG_BITS = 24;
  private static final int STRIDE = 256;

  /** For each TID of a stride, its container's position above its tag. */
  private final long[] places = new long[STRIDE];

  RtbmStore(Memory memory) {
    super(memory, Integer.BYTES);
  }

  @Override
  void add(int block, char[] offsets, int from, int to) {
    int runs = 1;
    for (int i = from + 1; i < to; i++) {
      runs += (offsets[i - 1] + 1 - offsets[i]) >>> 31;
    }
    int bitmapBytes = Bitmaps.units(offsets[to - 1], CONTAINER_UNIT) * CONTAINER_UNIT;
    int arrayBytes = (to - from) * Character.BYTES;
    int bytes = Math.min(bitmapBytes, Math.min(arrayBytes, runs * RUN_BYTES));
    int kind = bytes == bitmapBytes ? BITMAP : bytes == arrayBytes ? ARRAY : RUNS;
    long container = insertWithContainer(block, bytes << KIND_BITS | kind, bytes);
    MemorySegment containers = data.segment();
    switch (kind) {
      case BITMAP -> Bitmaps.write(containers, container, offsets, from, to);
      case ARRAY ->
          MemorySegment.copy(offsets, from, containers, JAVA_CHAR_UNALIGNED, container, to - from);
      default -> writeRuns(containers, container, offsets, from, to);
    }
  }

  private static void writeRuns(
      MemorySegment containers, long run, char[] offsets, int from, int to) {
    int first = from;
    for (int i = from; i < to; i++) {
      if (i + 1 == to || offsets[i + 1] != offsets[i] + 1) {
        containers.set(JAVA_CHAR_UNALIGNED, run, offsets[first]);
        containers.set(JAVA_CHAR_UNALIGNED, run + Character.BYTES, offsets[i]);
        run += RUN_BYTES;
        first = i + 1;
      }
    }
  }

  @Override
  int test(long slot, int offset) {
    return testContainer(data.segment(), container(slot), table.tag(slot), offset);
  }

  private static int testContainer(MemorySegment containers, long container, int tag, int offset) {
    int bytes = tag >>> KIND_BITS;
    int kind = tag & KIND_MASK;
    if (kind == BITMAP) {
      return Bitmaps.test(containers, container, bytes, offset);
    }
    // An array's entry is a run whose first and last offset are the same two bytes.
    int entryShift = kind == ARRAY ? 1 : 2;
    long entry = container;
    for (int left = bytes >>> entryShift; left > 1; left -= left >>> 1) {
      long step = (long) (left >>> 1) << entryShift;
      entry += step & (containers.get(JAVA_CHAR_UNALIGNED, entry + step) - offset - 1) >> 31;
    }
    int first = containers.get(JAVA_CHAR_UNALIGNED, entry);
    int last = containers.get(JAVA_CHAR_UNALIGNED, entry + (1L << entryShift) - Character.BYTES);
    return ~((offset - first) | (last - offset)) >>> 31;
  }

  @Override
  int read(long slot, char[] offsets, int from) {
    MemorySegment containers = data.segment();
    long container = container(slot);
    int bytes = table.tag(slot) >>> KIND_BITS;
    return switch (table.tag(slot) & KIND_MASK) {
      case BITMAP -> Bitmaps.read(containers, container, bytes, offsets, from);
      case ARRAY -> {
        MemorySegment.copy(
            containers, JAVA_CHAR_UNALIGNED, container, offsets, from, bytes / Character.BYTES);
        yield bytes / Character.BYTES;
      }
      default -> readRuns(containers, container, bytes, offsets, from);
    };
  }

  private static int readRuns(
      MemorySegment containers, long container, int bytes, char[] offsets, int from) {
    int to = from;
    for (long run = container; run < container + bytes; run += RUN_BYTES) {
      int last = containers.get(JAVA_CHAR_UNALIGNED, run + Character.BYTES);
      for (int offset = containers.get(JAVA_CHAR_UNALIGNED, run); offset <= last; offset++) {
        offsets[to++] = (char) offset;
      }
    }
    return to - from;
  }

  /**
   * Finds some containers, then tests them. One loop for both has more bounds checks than the JIT
   * has registers for, and is much slower than the original in C.
   */
  @Override
  public int markDead(long[] tids, int count, byte[] results) {
    checkOpen();
    int dead = 0;
    for (int from = 0; from < count; from += STRIDE) {
      int length = Math.min(STRIDE, count - from);
      findContainers(tids, from, length);
      dead += testContainers(tids, from, length, results);
    }
    return dead;
  }

  private void findContainers(long[] tids, int from, int length) {
    long lastBlock = -1;
    long found = EMPTY;
    for (int i = 0; i < length; i++) {
      if (tids[from + i] >>> 16 != lastBlock) {
        lastBlock = tids[from + i] >>> 16;
        long slot = table.find((int) lastBlock);
        found = slot == BlockTable.ABSENT ? EMPTY : container(slot) << TAG_BITS | table.tag(slot);
      }
      places[i] = found;
    }
  }

  private int testContainers(long[] tids, int from, int length, byte[] results) {
    MemorySegment containers = data.segment();
    int dead = 0;
    for (int i = 0; i < length; i++) {
      int tag = (int) places[i] & ~(-1 << TAG_BITS);
      int offset = Tids.offset(tids[from + i]);
      int result = testContainer(containers, places[i] >>> TAG_BITS, tag, offset);
      results[from + i] = (byte) result;
      dead += result;
    }
    return dead;
  }
}
