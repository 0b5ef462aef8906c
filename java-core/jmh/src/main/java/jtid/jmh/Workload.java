package jtid.jmh;

import java.util.Arrays;
import java.util.ServiceLoader;
import java.util.SplittableRandom;
import jtid.bench.NamedPattern;
import jtid.bench.Pattern;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.TidStoreBuilder;
import jtid.store.TidStoreProvider;
import jtid.store.Tids;

/** A named pattern's dead TIDs, generated ahead so that no benchmark times their making. */
final class Workload {
  private static final int STRETCH = 4096;

  private final Pattern pattern;
  private final int[] starts;
  private char[] offsets = new char[Tids.MAX_OFFSET];

  /** Generates a pattern with {@code scale} times its usual number of blocks. */
  Workload(String name, double scale) {
    pattern = NamedPattern.standard(name).at(scale);
    starts = new int[Math.toIntExact(pattern.blocks() + 1)];
    for (int block = 0; block < pattern.blocks(); block++) {
      if (offsets.length - starts[block] < Tids.MAX_OFFSET) {
        offsets = Arrays.copyOf(offsets, Math.multiplyExact(offsets.length, 2));
      }
      starts[block + 1] = starts[block] + pattern.deadOffsets(block, offsets, starts[block]);
    }
  }

  static TidStoreProvider provider(String name) {
    for (TidStoreProvider provider : ServiceLoader.load(TidStoreProvider.class)) {
      if (provider.name().equals(name)) {
        return provider;
      }
    }
    throw new IllegalArgumentException("no store named " + name + " is on the class path");
  }

  TidStore build(TidStoreProvider provider, Memory memory) {
    try (TidStoreBuilder builder = provider.newBuilder(memory)) {
      for (int block = 0; block < pattern.blocks(); block++) {
        if (starts[block + 1] > starts[block]) {
          builder.setBlockOffsets(block, offsets, starts[block], starts[block + 1] - starts[block]);
        }
      }
      return builder.seal();
    }
  }

  long deadTids() {
    return starts[starts.length - 1];
  }

  boolean isDead(long tid) {
    int block = Tids.block(tid);
    return Arrays.binarySearch(offsets, starts[block], starts[block + 1], (char) tid) >= 0;
  }

  /** Samples the whole index: TIDs at random, or evenly spaced stretches of consecutive ones. */
  long[] probes(int count, boolean shuffled) {
    int perBlock = pattern.tuplesPerBlock();
    long total = pattern.blocks() * perBlock;
    long spacing = Math.max(STRETCH, total / Math.ceilDiv(count, STRETCH));
    SplittableRandom random = new SplittableRandom(0);
    long[] probes = new long[count];
    for (int i = 0; i < count; i++) {
      long rank = shuffled ? random.nextLong(total) : (i / STRETCH * spacing + i % STRETCH) % total;
      probes[i] = Tids.of((int) (rank / perBlock), (int) (rank % perBlock) + 1);
    }
    return probes;
  }
}
