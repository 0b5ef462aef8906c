package jtid.store.radix;

import static jdk.incubator.vector.VectorOperators.LSHR;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorSpecies;

/**
 * Tests eight TIDs at a time. In table order they nearly always fall into the two words of the
 * first and the last; any other eight go to the scalar loop. Only {@link KernelChoice} knows
 * whether this class can load.
 */
final class VectorKernel extends ScalarKernel {
  private static final int LANES = 8;
  private static final VectorSpecies<Long> EIGHT = LongVector.SPECIES_512;
  private static final VarHandle EIGHT_RESULTS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** The Vector API would imitate missing instructions, hundreds of times slower. */
  static boolean suitsProcessor() {
    return LongVector.SPECIES_PREFERRED.length() >= LANES;
  }

  @Override
  int lookUp(long[] window, long start, int blocks, long[] tids, int from, int to, byte[] results) {
    int i = from;
    while (true) {
      i = lookUpEights(window, start, blocks, tids, i, to, results);
      // Where eight TIDs were too far apart, more are likely to be.
      int end = Math.min(i + 4 * LANES, to);
      i = lookUpSingly(window, start, blocks, tids, i, end, results);
      if (i < end || i == to) {
        return i;
      }
    }
  }

  /** Stops before the first eight that it can't do at once. */
  int lookUpEights(
      long[] window, long start, int blocks, long[] tids, int from, int to, byte[] results) {
    long words = (long) blocks * BLOCK_WORDS;
    int found = 0;
    int i = from;
    for (; i <= to - LANES; i += LANES) {
      long first = (tids[i] - start) >>> 6;
      long last = (tids[i + LANES - 1] - start) >>> 6;
      LongVector bits = LongVector.fromArray(EIGHT, tids, i).sub(start);
      LongVector wordNumbers = bits.lanewise(LSHR, 6);
      VectorMask<Long> inLast = wordNumbers.eq(last);
      if (first >= words || last >= words || !wordNumbers.eq(first).or(inLast).allTrue()) {
        break;
      }
      LongVector chosen =
          LongVector.broadcast(EIGHT, window[(int) first]).blend(window[(int) last], inLast);
      long hits = chosen.lanewise(LSHR, bits).and(1).eq(1).toLong();
      EIGHT_RESULTS.set(results, i, Long.expand(hits, Containers.LOW_BITS));
      found += Long.bitCount(hits);
    }
    dead += found;
    return i;
  }
}
