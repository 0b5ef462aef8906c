package jtid.store.radix;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import jtid.contract.Block;
import jtid.contract.Model;
import jtid.store.BlockBitmaps;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.TidStoreBuilder;

/** Holds every way of reading a radix store against the blocks that it was given. */
final class RadixChecks {
  private static final int RANGES = 300;

  private RadixChecks() {}

  static TidStore build(List<Block> blocks) {
    try (TidStoreBuilder builder = new RadixProvider().newBuilder(Memory.offHeap())) {
      char[] records = Block.records(blocks);
      builder.setBlocks(records, 0, records.length);
      return builder.seal();
    }
  }

  static void set(TidStoreBuilder builder, Block block) {
    builder.setBlockOffsets(block.number, block.offsets, 0, block.offsets.length);
  }

  static void assertHolds(TidStore store, List<Block> blocks, Random random) {
    Model model = new Model(blocks);
    model.assertSameAs(store, blocks, random);
    ((RadixStore) store).useVectorKernel();
    model.assertSameAs(store, blocks, random);
    NavigableMap<Long, Block> byNumber = new TreeMap<>();
    blocks.forEach(block -> byNumber.put(Integer.toUnsignedLong(block.number), block));
    for (int i = 0; i < RANGES && !blocks.isEmpty(); i++) {
      int near = blocks.get(random.nextInt(blocks.size())).number;
      int first = near + (random.nextBoolean() ? random.nextInt(5) - 3 : random.nextInt(140) - 100);
      int count = random.nextInt(random.nextBoolean() ? 4 : i % 30 == 0 ? 9000 : 130);
      int words = 1 + random.nextInt(random.nextBoolean() ? 5 : 40);
      assertRange((BlockBitmaps) store, byNumber, first, count, words);
    }
  }

  private static void assertRange(
      BlockBitmaps store, NavigableMap<Long, Block> byNumber, int first, int count, int words) {
    long start = Integer.toUnsignedLong(first);
    var within = byNumber.subMap(start, start + count);
    long[] expected = new long[count * words + 1];
    expected[count * words] = -1;
    within.forEach(
        (number, block) -> {
          for (char offset : block.offsets) {
            if (offset < words * 64) {
              expected[(int) (number - start) * words + offset / 64] |= 1L << offset;
            }
          }
        });
    long[] actual = new long[expected.length];
    Arrays.fill(actual, -1);
    store.writeBitmaps(first, count, words, actual);
    assertArrayEquals(expected, actual, count + " blocks from " + start);
    assertEquals(!within.isEmpty(), store.holdsAnyOf(first, count), count + " from " + start);
  }
}
