package jtid.store.radix;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Looks up TIDs of unrelated blocks, a {@link Stride} at a time, in each part that a store has. */
final class ScatteredKernel {
  private final ScatteredLookup[] parts;
  private final Stride all;
  private final Stride passed;
  private final long[] dead = new long[Stride.WORDS];
  private final ByteBuffer deadBytes =
      ByteBuffer.allocate(Stride.CAPACITY).order(ByteOrder.LITTLE_ENDIAN);

  /** Counts the TIDs that were answered with vectors. */
  long vectorLookups;

  /** Takes two strides of one class: for all TIDs, and for those that pass a filter. */
  ScatteredKernel(Contents contents, Stride all, Stride passed) {
    ScatteredLookup[] lookups = new ScatteredLookup[3];
    int count = 0;
    if (contents.hasFullLeaves) {
      lookups[count++] = new FullLeafLookup(contents);
    }
    if (!contents.leaves.isEmpty()) {
      lookups[count++] = new ContainerLookup(contents);
    }
    if (contents.hasLists()) {
      lookups[count++] = new ListLookup(contents);
    }
    parts = Arrays.copyOf(lookups, count);
    this.all = all;
    this.passed = passed;
  }

  /** Takes at most {@link Stride#CAPACITY} TIDs. */
  int markDead(long[] tids, int from, int count, byte[] results) {
    System.arraycopy(tids, from, all.tids, 0, count);
    all.begin(count);
    Arrays.fill(dead, 0);
    for (ScatteredLookup part : parts) {
      part.flip(all, passed, dead);
    }
    int found = 0;
    for (int at = 0; at < count; at += Long.SIZE) {
      found += writeResults(at);
    }
    System.arraycopy(deadBytes.array(), 0, results, from, count);
    vectorLookups += all.usesVectors() ? count : 0;
    return found;
  }

  /** Turns 64 bits into bytes, and counts those that are set. */
  private int writeResults(int from) {
    long bits = dead[from >>> 6];
    for (int at = 0; at < Long.SIZE; at += Byte.SIZE) {
      deadBytes.putLong(from + at, ScalarKernel.RESULTS[(int) (bits >>> at) & 0xFF]);
    }
    return Long.bitCount(bits);
  }
}
