package jtid.store.radix;

import java.util.Arrays;

/**
 * Goes before {@link ScatteredLookup}, and drops the TIDs that the root's masks already rule out.
 * That pays where few blocks have dead TIDs; where most pass, it steps aside.
 *
 * <p>Which TIDs pass is kept as bits, not as a list. Many virtual machines forbid a load to
 * overtake a store whose address is still unknown, and adding to a list would make each TID wait
 * its turn.
 */
final class SieveLookup {
  private static final int STRIDE = ScatteredLookup.STRIDE;
  private static final int SAMPLES = 8;

  private final Tree tree;
  private final ScatteredLookup scattered;
  private final long[] passed = new long[STRIDE / Long.SIZE];
  private final long[] candidates = new long[STRIDE];
  private final byte[] candidateResults = new byte[STRIDE];

  SieveLookup(Tree tree) {
    this.tree = tree;
    scattered = new ScatteredLookup(tree);
  }

  int markDead(long[] tids, int count, byte[] results) {
    int dead = 0;
    for (int from = 0; from < count; from += STRIDE) {
      int length = Math.min(STRIDE, count - from);
      if (mostPass(tids, from, length)) {
        System.arraycopy(tids, from, candidates, 0, length);
        dead += scattered.markDead(candidates, length, candidateResults);
        System.arraycopy(candidateResults, 0, results, from, length);
      } else {
        dead += markSifted(tids, from, length, results);
      }
    }
    return dead;
  }

  private boolean mostPass(long[] tids, int from, int length) {
    long passing = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
      passing += tree.mayHold(tids[from + sample * length / SAMPLES]);
    }
    return 2 * passing > SAMPLES;
  }

  private int markSifted(long[] tids, int from, int length, byte[] results) {
    int kept = 0;
    for (int at = 0; at < length; at += Long.SIZE) {
      long bits = sift(tids, from + at, Math.min(Long.SIZE, length - at));
      passed[at / Long.SIZE] = bits;
      kept = keep(bits, tids, from + at, kept);
    }

    Arrays.fill(results, from, from + length, (byte) 0);
    int dead = kept == 0 ? 0 : scattered.markDead(candidates, kept, candidateResults);
    for (int at = 0, taken = 0; dead > 0 && at < length; at += Long.SIZE) {
      taken = handBack(passed[at / Long.SIZE], taken, results, from + at);
    }
    return dead;
  }

  /** Returns a bit for each of up to 64 TIDs, set if it passes. */
  private long sift(long[] tids, int from, int length) {

    long bits = 0;
    for (int i = from; i < from + length; i++) {
      bits = bits + bits + tree.mayHold(tids[i]);
    }
    return Long.reverse(bits) >>> -length;
  }

  private int keep(long bits, long[] tids, int from, int kept) {
    int next = kept;
    for (long left = bits; left != 0; left &= left - 1) {
      candidates[next++] = tids[from + Long.numberOfTrailingZeros(left)];
    }
    return next;
  }

  private int handBack(long bits, int taken, byte[] results, int from) {
    int next = taken;
    for (long left = bits; left != 0; left &= left - 1) {
      results[from + Long.numberOfTrailingZeros(left)] = candidateResults[next++];
    }
    return next;
  }
}
