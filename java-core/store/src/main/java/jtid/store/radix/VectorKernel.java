package jtid.store.radix;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Compares four or eight TIDs at a time with their neighbours, to find the runs of consecutive TIDs
 * among 64. A whole run then costs a shift. Only {@link KernelChoice} knows whether this class can
 * load.
 */
final class VectorKernel extends ScalarKernel {
  /** With more runs among 64 TIDs, the scalar loop is faster. */
  private static final int MAX_RUNS = 12;

  private static final VectorSpecies<Long> LONGS = LongVector.SPECIES_PREFERRED;
  private static final VarHandle EIGHT_RESULTS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** The last read, which often reaches into the next 64 TIDs: where it began, and its result. */
  private long firstRead = Long.MIN_VALUE;

  private long read;

  VectorKernel(RunReader reader) {
    super(reader);
  }

  /** Narrower vectors gain nothing. */
  static boolean suitsProcessor() {
    return LONGS.vectorBitSize() >= 256;
  }

  @Override
  int markDead(long[] tids, int from, int to, byte[] results) {
    int dead = 0;
    int i = from;
    for (; i + Long.SIZE <= to; i += Long.SIZE) {
      long ends = runEnds(tids, i);
      if (Long.bitCount(ends) > MAX_RUNS) {
        break;
      }
      long found = lookUpRuns(tids, i, ends);
      dead += Long.bitCount(found);
      for (int at = 0; at < Long.SIZE; at += Long.BYTES) {
        EIGHT_RESULTS.set(results, i + at, RESULTS[(int) (found >>> at) & 0xFF]);
      }
    }
    vectorLookups += i - from;
    return dead + super.markDead(tids, i, to, results);
  }

  /** Returns a bit for each of 64 TIDs, the first lowest, which is set if a run ends with it. */
  static long runEnds(long[] tids, int from) {
    int last = Long.SIZE - 1 - LONGS.length();
    long followed = areFollowed(tids, from + last) << last;
    for (int i = 0; i < last; i += LONGS.length()) {
      followed |= areFollowed(tids, from + i) << i;
    }
    return ~followed;
  }

  private static long areFollowed(long[] tids, int from) {
    LongVector expected = LongVector.fromArray(LONGS, tids, from).add(1);
    return expected.eq(LongVector.fromArray(LONGS, tids, from + 1)).toLong();
  }

  private long lookUpRuns(long[] tids, int from, long runEnds) {
    long results = 0;
    int start = 0;
    for (long left = runEnds; left != 0; left &= left - 1) {
      int end = Long.numberOfTrailingZeros(left);
      long tid = tids[from + start];
      if ((tid - firstRead | tids[from + end] - firstRead) >>> 6 != 0) {
        read = reader.read(tid);
        firstRead = tid;
      }
      results |= (read >>> (tid - firstRead) << start) & (left ^ (left - 1));
      start = end + 1;
    }
    return results;
  }
}
