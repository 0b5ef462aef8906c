package jtid.rivals;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.TidStoreBuilder;
import jtid.store.radix.RadixProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No density makes the radix store much larger than the smallest of the others. */
class RadixMemoryTest {
  private static final double[] DEAD_PERCENT = {0.01, 0.2, 1, 3, 5, 6, 50, 94, 98, 99.9, 99.99};

  @ParameterizedTest
  @ValueSource(ints = {20, 32, 47, 226, 256, 291})
  void staysNearRoaringAndSvtm(int tuples) {
    for (double percent : DEAD_PERCENT) {
      List<TidStoreBuilder> builders =
          Stream.of(new RadixProvider(), new Rival.Roaring(), new Rival.Svtm())
              .map(provider -> provider.newBuilder(Memory.offHeap()))
              .toList();
      fill(builders, tuples, percent / 100);
      long[] bytes = builders.stream().mapToLong(RadixMemoryTest::sealedBytes).toArray();
      assertTrue(
          bytes[0] <= Math.min(bytes[1], bytes[2]) * 5 / 4 + 16384,
          "%s%% dead: radix takes %d bytes, roaring %d and svtm %d"
              .formatted(percent, bytes[0], bytes[1], bytes[2]));
    }
  }

  private static void fill(List<TidStoreBuilder> builders, int tuples, double share) {
    SplittableRandom random = new SplittableRandom(1);
    char[] offsets = new char[tuples];
    for (int block = 0; block < 4_000_000 / tuples; block++) {
      int count = 0;
      for (char offset = 1; offset <= tuples; offset++) {
        offsets[count] = offset;
        count += random.nextDouble() < share ? 1 : 0;
      }
      for (TidStoreBuilder builder : builders) {
        builder.setBlockOffsets(block, offsets, 0, count);
      }
    }
  }

  private static long sealedBytes(TidStoreBuilder builder) {
    try (TidStore store = builder.seal()) {
      return store.memoryBytes();
    }
  }
}
