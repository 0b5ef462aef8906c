package jtid.contract;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import jtid.store.BlockCursor;
import jtid.store.ImageProvider;
import jtid.store.Memory;
import jtid.store.StoreImage;
import jtid.store.TidStore;
import jtid.store.TidStoreBuilder;
import jtid.store.TidStoreProvider;
import jtid.store.Tids;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * What every store must do, mostly as seeded comparisons with a plain sorted set. Extend it and
 * implement {@link #provider}.
 *
 * <p>A failure names its seed. The system property {@code jtid.seed} sets the first seed, and
 * {@code jtid.rounds} how many seeds each property gets.
 */
public abstract class TidStoreContract {
  private static final int MAX_REGIONS = 32;

  /** For subclasses. */
  protected TidStoreContract() {}

  /** Returns the provider under test. */
  protected abstract TidStoreProvider provider();

  @Test
  final void isRegisteredUnderAValidName() {
    String name = provider().name();
    assertTrue(name.matches("[a-z0-9_]+"), "name " + name);
    assertFalse(provider().description().isBlank(), "the description is blank");
    assertTrue(provider().maxOffset() >= 1 && provider().maxOffset() <= Tids.MAX_OFFSET);
    assertEquals(
        1,
        ServiceLoader.load(TidStoreProvider.class).stream()
            .filter(found -> found.get().name().equals(name))
            .count(),
        "providers of that name in META-INF/services/jtid.store.TidStoreProvider");
  }

  @TestFactory
  final Stream<DynamicTest> holdsAscendingBlocks() {
    return property(16, (shapes, random) -> assertHolds(shapes.regions(), random));
  }

  @TestFactory
  final Stream<DynamicTest> holdsBlocksInAnyOrder() {
    return property(
        4,
        (shapes, random) -> {
          List<Block> blocks = shapes.regions();
          Collections.shuffle(blocks, random);
          assertHolds(random.nextInt(3) == 0 ? shapes.regions().reversed() : blocks, random);
        });
  }

  @TestFactory
  final Stream<DynamicTest> replacesAndEmptiesBlocks() {
    return property(6, (shapes, random) -> assertHolds(shapes.rewritten(shapes.regions()), random));
  }

  @TestFactory
  final Stream<DynamicTest> holdsBlocksScatteredOverAll32Bits() {
    return property(
        2,
        (shapes, random) -> {
          assertHolds(shapes.scattered(random.nextInt(1500)), random);
          assertHolds(shapes.rewritten(shapes.scattered(20)), random);
        });
  }

  @TestFactory
  final Stream<DynamicTest> holdsManyBlocks() {
    return property(
        1,
        (shapes, random) -> {
          List<Block> blocks = new ArrayList<>();
          int width = Math.min(47, provider().maxOffset());
          for (int number = 0; number < 70_000; number += 1 + random.nextInt(1 + number / 9000)) {
            blocks.add(shapes.block(number, Shapes.Spread.SINGLE, width));
          }
          assertHolds(blocks, random);
        });
  }

  @TestFactory
  final Stream<DynamicTest> holdsEachSpreadAtEachEdgeWidth() {
    return property(
        1,
        (shapes, random) -> {
          for (Shapes.Spread spread : Shapes.Spread.values()) {
            List<Block> blocks = new ArrayList<>();
            int first = 0;
            for (int edge : Shapes.EDGE_OFFSETS) {
              int width = Math.min(edge, provider().maxOffset());
              int copies = spread == Shapes.Spread.WHOLE_PAGE && width > 2049 ? width / 65535 : 2;
              for (int i = 0; i < copies; i++) {
                blocks.add(shapes.block(first + 63 * i, spread, width));
              }
              first += 64;
            }
            assertHolds(blocks, random);
          }
        });
  }

  @Test
  final void holdsOneTidAtEachCorner() {
    for (int block : new int[] {0, 63, 64, 65535, 65536, Integer.MIN_VALUE, -1}) {
      assertHolds(List.of(new Block(block, 1)), new Random(block));
      assertHolds(List.of(new Block(block, provider().maxOffset())), new Random(block));
    }
  }

  @Test
  final void canBeEmpty() {
    assertHolds(List.of(), new Random(0));
    assertHolds(List.of(new Block(0), new Block(-1)), new Random(1));
    assertHolds(List.of(new Block(5, 1), new Block(5)), new Random(2));
  }

  @Test
  final void cursorsAreIndependent() {
    List<Block> blocks = IntStream.range(0, 200).mapToObj(i -> new Block(3 * i, 1)).toList();
    try (TidStore store = build(blocks, Memory.offHeap())) {
      char[] offsets = new char[Tids.MAX_OFFSET];
      BlockCursor fast = store.cursor();
      BlockCursor slow = store.cursor();
      for (int i = 0; i < 100; i++) {
        assertEquals(1, fast.next(offsets, 0));
        assertEquals(1, slow.next(offsets, 0));
        assertEquals(1, store.markDead(new long[] {Tids.of(597, 1)}, 1, new byte[1]));
        assertEquals(1, fast.next(offsets, 0));
        assertEquals(3 * i, slow.block());
        assertEquals(6 * i + 3, fast.block());
      }
    }
  }

  @Test
  final void rejectedCallsChangeNothing() {
    List<Block> bad = new ArrayList<>();
    for (int number : new int[] {3, 10, 11, 1000}) {
      bad.addAll(List.of(new Block(number, 0), new Block(number, 0, 1)));
      bad.addAll(List.of(new Block(number, 1, 1), new Block(number, 1, 3, 2)));
      if (provider().maxOffset() < Tids.MAX_OFFSET) {
        bad.add(new Block(number, 1, provider().maxOffset() + 1));
      }
    }
    List<Block> good = List.of(new Block(3, 1), new Block(10, 1), new Block(12, 1));
    try (TidStoreBuilder builder = provider().newBuilder(Memory.offHeap())) {
      for (Block accepted : good) {
        set(builder, accepted, 0);
        for (Block block : bad) {
          assertThrows(IllegalArgumentException.class, () -> set(builder, block, 1));
        }
        char[] one = {1};
        assertThrows(RuntimeException.class, () -> builder.setBlockOffsets(20, one, 0, 2));
        assertThrows(RuntimeException.class, () -> builder.setBlockOffsets(20, one, -1, 1));
        assertThrows(RuntimeException.class, () -> builder.setBlockOffsets(3, one, 0, -1));
      }
      try (TidStore store = builder.seal()) {
        new Model(good).assertSameAs(store, bad, new Random(0));
      }
    }
  }

  @Test
  final void aSealedOrClosedBuilderRefusesUse() {
    for (boolean seal : new boolean[] {true, false}) {
      try (CountingMemory memory = new CountingMemory()) {
        TidStoreBuilder builder = provider().newBuilder(memory);
        set(builder, new Block(9, 1), 0);
        set(builder, new Block(2, 1), 0);
        if (seal) {
          builder.seal().close();
        } else {
          builder.close();
        }
        assertThrows(IllegalStateException.class, () -> set(builder, new Block(10, 1), 0));
        assertThrows(IllegalStateException.class, builder::seal);
        builder.close();
        memory.assertAllFreed();
      }
    }
  }

  /** In a server, reading freed memory would crash the backend and restart the cluster. */
  @Test
  final void aClosedStoreRefusesUse() {
    try (CountingMemory memory = new CountingMemory()) {
      TidStore store = build(List.of(new Block(1, 1), new Block(900, 1)), memory);
      long tid = Tids.of(1, 1);
      assertTrue(store.contains(tid));
      BlockCursor earlier = store.cursor();
      store.close();
      store.close();
      char[] offsets = new char[Tids.MAX_OFFSET];
      assertThrows(RuntimeException.class, () -> store.contains(tid));
      assertThrows(RuntimeException.class, () -> store.markDead(new long[] {tid}, 1, new byte[1]));
      assertThrows(RuntimeException.class, () -> store.cursor().next(offsets, 0));
      assertThrows(RuntimeException.class, () -> earlier.next(offsets, 0));
      memory.assertAllFreed();
    }
  }

  @TestFactory
  final Stream<DynamicTest> leaksNothingWhenMemoryRunsOut() {
    return property(
        1,
        (shapes, random) -> {
          List<Block> blocks = shapes.rewritten(shapes.scattered(300));
          int resizes;
          try (CountingMemory memory = new CountingMemory()) {
            build(blocks, memory).close();
            resizes = memory.resizes();
          }
          for (int refused = 0; refused < resizes; refused += 1 + resizes / 60) {
            try (CountingMemory memory = new CountingMemory()) {
              memory.refuseResize(refused);
              assertThrows(CountingMemory.Refusal.class, () -> build(blocks, memory));
              memory.assertAllFreed();
            }
          }
        });
  }

  private Stream<DynamicTest> property(int usualRounds, BiConsumer<Shapes, Random> check) {
    long first = Long.getLong("jtid.seed", 1);
    return LongStream.range(first, first + Integer.getInteger("jtid.rounds", usualRounds))
        .mapToObj(seed -> dynamicTest("seed " + seed, () -> runSeeded(seed, check)));
  }

  private void runSeeded(long seed, BiConsumer<Shapes, Random> check) {
    // Random's first values barely differ between neighbouring seeds, so scramble them.
    Random random = new Random(new SplittableRandom(seed).nextLong());
    try {
      check.accept(new Shapes(random, provider().maxOffset()), random);
    } catch (AssertionError | RuntimeException e) {
      String repeat = "; repeat with -Djtid.seed=" + seed + " -Djtid.rounds=1";
      throw new AssertionError(provider().name() + ": " + e + repeat, e);
    }
  }

  private void assertHolds(List<Block> calls, Random random) {
    try (CountingMemory memory = new CountingMemory()) {
      try (TidStore store = build(calls, memory, random.nextBoolean() ? 1 : random.nextInt(300))) {
        assertAccountedFor(store.memoryBytes(), memory);
        new Model(calls).assertSameAs(store, calls, random);
        if (provider() instanceof ImageProvider images) {
          try (TidStore reopened = images.open(StoreImage.of(memory.copyImage()))) {
            new Model(calls).assertSameAs(reopened, calls, random);
          }
        }
      }
      memory.assertAllFreed();
    }
  }

  private TidStore build(List<Block> calls, Memory memory) {
    return build(calls, memory, 1);
  }

  /** Builds a store and closes its builder, which must leave the store usable. */
  private TidStore build(List<Block> calls, Memory memory, int blocksPerCall) {
    try (TidStoreBuilder builder = provider().newBuilder(memory)) {
      for (int at = 0; at < calls.size(); ) {
        List<Block> some =
            calls.subList(at, calls.size()).stream()
                .limit(blocksPerCall)
                .takeWhile(block -> block.offsets.length > 0)
                .toList();
        if (some.size() > 1) {
          char[] records = Block.records(some);
          builder.setBlocks(records, 0, records.length);
          Arrays.fill(records, (char) 0);
        } else {
          set(builder, calls.get(at), calls.get(at).number & 3);
        }
        at += Math.max(some.size(), 1);
        if (memory instanceof CountingMemory counting) {
          assertAccountedFor(builder.memoryBytes(), counting);
        }
      }
      return builder.seal();
    }
  }

  private static void set(TidStoreBuilder builder, Block block, int from) {
    char[] offsets = block.padded(from);
    builder.setBlockOffsets(block.number, offsets, from, block.offsets.length);
    assertArrayEquals(block.padded(from), offsets, "the builder changed its argument");
    Arrays.fill(offsets, (char) 0); // Spoils a builder that kept the array.
  }

  private static void assertAccountedFor(long reported, CountingMemory memory) {
    assertTrue(
        reported >= memory.liveBytes(),
        () -> "memoryBytes is " + reported + ", but " + memory.liveBytes() + " are allocated");
    assertTrue(memory.openRegions() <= MAX_REGIONS, "a store may use only a handful of regions");
  }
}
