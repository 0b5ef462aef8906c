package jtid.contract;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import jtid.store.BlockBitmaps;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.TidStoreBuilder;
import jtid.store.radix.RadixProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the contract leaves out: the radix store's block bitmaps, and its own corners. */
class RadixShapesTest {
  private static final int KINDS = 5;

  private static TidStore build(List<Block> blocks) {
    try (TidStoreBuilder builder = new RadixProvider().newBuilder(Memory.offHeap())) {
      blocks.forEach(block -> set(builder, block));
      return builder.seal();
    }
  }

  private static void set(TidStoreBuilder builder, Block block) {
    builder.setBlockOffsets(block.number, block.offsets, 0, block.offsets.length);
  }

  /** Returns a block for a leaf of bitmaps, runs, arrays, wide runs or wide arrays. */
  private static Block ofKind(int kind, int number, Random random) {
    int first = 1 + random.nextInt(100);
    IntStream offsets =
        switch (kind) {
          case 0 -> random.ints(40, 1, 200);
          case 1 -> IntStream.rangeClosed(first, first + 1 + random.nextInt(150));
          case 2 -> IntStream.concat(random.ints(random.nextInt(14), 1, 250), IntStream.of(255));
          case 3 -> IntStream.rangeClosed(first + 200, 310);
          default -> random.ints(3, 256, 2000);
        };
    return new Block(number, offsets.sorted().distinct().toArray());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4})
  void findsEveryKindOfContainerAmongACommonerKind(int commonest) {
    Random random = new Random(commonest);
    List<Block> blocks = new ArrayList<>();
    for (int number = 0; number < 64 * 2 * KINDS; number += 1 + random.nextInt(8) / 7) {
      blocks.add(ofKind(number / 64 % 2 == 0 ? commonest : number / 128, number, random));
    }
    try (TidStore store = build(blocks)) {
      new Model(blocks).assertSameAs(store, blocks, random);
    }
  }

  @Test
  void aRejectedContainerLeavesNoBits() {
    int[] brokenRun = IntStream.rangeClosed(30, 130).map(at -> at == 70 ? 69 : at).toArray();
    List<Block> bad =
        List.of(new Block(1, brokenRun), new Block(1, 5, 200, 60_000, 90), new Block(1, 0, 64));
    List<Block> good = List.of(ofKind(0, 0, new Random(0)), new Block(1, 199), new Block(2, 1, 3));
    for (Block rejected : bad) {
      try (TidStoreBuilder builder = new RadixProvider().newBuilder(Memory.offHeap())) {
        set(builder, good.get(0));
        assertThrows(IllegalArgumentException.class, () -> set(builder, rejected));
        good.subList(1, 3).forEach(block -> set(builder, block));
        try (TidStore store = builder.seal()) {
          new Model(good).assertSameAs(store, bad, new Random(0));
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void bitmapsAndRangesAgreeWithTheBlocks(long seed) {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    Shapes shapes = new Shapes(random, 65535);
    List<Block> blocks = seed % 4 == 0 ? shapes.scattered(300) : shapes.regions();
    NavigableMap<Long, Block> byNumber = new TreeMap<>();
    blocks.forEach(block -> byNumber.put(Integer.toUnsignedLong(block.number), block));
    try (TidStore store = build(blocks)) {
      for (Block near : blocks) {
        int first = near.number + random.nextInt(140) - 100;
        int count = random.nextInt(random.nextBoolean() ? 4 : 130);
        int words = 1 + random.nextInt(random.nextBoolean() ? 5 : 40);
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
        ((BlockBitmaps) store).writeBitmaps(first, count, words, actual);
        assertArrayEquals(expected, actual, count + " blocks from " + start);
        assertEquals(!within.isEmpty(), ((BlockBitmaps) store).holdsAnyOf(first, count));
      }
    }
  }
}
