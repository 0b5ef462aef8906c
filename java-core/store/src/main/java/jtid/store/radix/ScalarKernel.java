package jtid.store.radix;

import java.util.Arrays;

/**
 * Tests TIDs against a window of bitmaps. The window has a bit for every possible offset, so a
 * TID's distance from its start is the number of its bit.
 *
 * <p>Each loop starts at {@code from}, stops at the first TID outside the window or at {@code to},
 * and returns where.
 */
class ScalarKernel {
  static final int BLOCK_WORDS = (1 << 16) / Long.SIZE;

  /** Counts the dead TIDs that {@link #lookUp} finds. */
  int dead;

  /** The window's length must be a power of two. */
  int lookUp(long[] window, long start, int blocks, long[] tids, int from, int to, byte[] results) {
    return lookUpSingly(window, start, blocks, tids, from, to, results);
  }

  final int lookUpSingly(
      long[] window, long start, int blocks, long[] tids, int from, int to, byte[] results) {
    long words = (long) blocks * BLOCK_WORDS;
    int found = 0;
    int i = from;
    for (; i < to; i++) {
      long bit = tids[i] - start;
      if (bit >>> 6 >= words) {
        break;
      }
      int result = (int) (window[(int) (bit >>> 6) & (window.length - 1)] >>> bit) & 1;
      results[i] = (byte) result;
      found += result;
    }
    dead += found;
    return i;
  }

  /** For a window that is all zero. */
  final int skip(long start, int blocks, long[] tids, int from, int to, byte[] results) {
    int i = from;
    while (i < to && (tids[i] - start) >>> 16 < blocks) {
      i++;
    }
    Arrays.fill(results, from, i, (byte) 0);
    return i;
  }
}
