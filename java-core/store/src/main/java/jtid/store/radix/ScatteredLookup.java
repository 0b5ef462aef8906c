package jtid.store.radix;

import java.util.Arrays;

/**
 * Looks up TIDs of unrelated blocks in one part of a store: its containers, its full leaves or its
 * lists. The store's answer is the exclusive or of the three.
 *
 * <p>A quick test first drops the TIDs that the part can't have, unless most of a sample pass it.
 * Which TIDs pass is kept as bits, not as a list. Many virtual machines forbid a load to overtake a
 * store whose address is still unknown, and adding to a list would make each TID wait its turn.
 */
abstract class ScatteredLookup {
  /** The most TIDs in one call of {@link #lookUp}. */
  static final int STRIDE = 512;

  private static final int SAMPLES = 16;

  private final long[] passed = new long[STRIDE / Long.SIZE];
  private final long[] candidates = new long[STRIDE];
  private final byte[] candidateResults = new byte[STRIDE];

  /** Returns a bit for each of 1 to 64 TIDs, the last lowest. A 0 says that the part lacks it. */
  abstract long mayHold(long[] tids, int from, int length);

  /** Writes 1 for each TID that the part has and 0 for each other, and counts the former. */
  abstract int lookUp(long[] tids, int length, byte[] results);

  /**
   * Flips the result of each TID that this part has, and returns the change in their sum.
   *
   * @param first no part came before, so that the results are yet to be set
   */
  final int markDead(long[] tids, int count, byte[] results, boolean first) {
    int change = 0;
    for (int from = 0; from < count; from += STRIDE) {
      int length = Math.min(STRIDE, count - from);
      int samples = Math.min(SAMPLES, length);
      if (2 * Long.bitCount(mayHold(tids, from, samples)) <= samples) {
        if (first) {
          Arrays.fill(results, from, from + length, (byte) 0);
        }
        change += flipFiltered(tids, from, length, results);
      } else if (first && from == 0) {
        change += lookUp(tids, length, results);
      } else {
        System.arraycopy(tids, from, candidates, 0, length);
        int found = lookUp(candidates, length, candidateResults);
        if (first) {
          System.arraycopy(candidateResults, 0, results, from, length);
          change += found;
        } else if (found > 0) {
          change += flipAll(from, length, results);
        }
      }
    }
    return change;
  }

  private int flipAll(int from, int length, byte[] results) {
    int change = 0;
    for (int i = 0; i < length; i++) {
      change += flip(results, from + i, candidateResults[i]);
    }
    return change;
  }

  private int flipFiltered(long[] tids, int from, int length, byte[] results) {
    int kept = 0;
    for (int at = 0; at < length; at += Long.SIZE) {
      int some = Math.min(Long.SIZE, length - at);
      long bits = Long.reverse(mayHold(tids, from + at, some)) >>> -some;
      passed[at / Long.SIZE] = bits;
      kept = keep(bits, tids, from + at, kept);
    }
    if (kept == 0 || lookUp(candidates, kept, candidateResults) == 0) {
      return 0;
    }
    int change = 0;
    for (int at = 0, taken = 0; at < length; at += Long.SIZE) {
      long bits = passed[at / Long.SIZE];
      change += flipKept(bits, taken, results, from + at);
      taken += Long.bitCount(bits);
    }
    return change;
  }

  private int keep(long bits, long[] tids, int from, int kept) {
    int next = kept;
    for (long left = bits; left != 0; left &= left - 1) {
      candidates[next++] = tids[from + Long.numberOfTrailingZeros(left)];
    }
    return next;
  }

  private int flipKept(long bits, int taken, byte[] results, int from) {
    int change = 0;
    int next = taken;
    for (long left = bits; left != 0; left &= left - 1) {
      change += flip(results, from + Long.numberOfTrailingZeros(left), candidateResults[next++]);
    }
    return change;
  }

  private static int flip(byte[] results, int at, int found) {
    int before = results[at];
    results[at] = (byte) (before ^ found);
    return (before ^ found) - before;
  }
}
