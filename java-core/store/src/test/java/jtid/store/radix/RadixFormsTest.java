package jtid.store.radix;

import static java.util.stream.IntStream.concat;
import static java.util.stream.IntStream.range;
import static java.util.stream.IntStream.rangeClosed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import jtid.contract.Block;
import jtid.contract.Model;
import jtid.contract.Shapes;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.TidStoreBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which the radix store keeps blocks, and the boundaries between them. */
class RadixFormsTest {
  private static final int GROUP = 4096;

  private final Random random = new Random(1);
  private final List<Block> blocks = new ArrayList<>();

  private void add(IntStream numbers, IntFunction<IntStream> offsets) {
    numbers
        .mapToObj(number -> new Block(number, offsets.apply(number).sorted().distinct().toArray()))
        .filter(block -> block.offsets.length > 0)
        .forEach(blocks::add);
  }

  private IntStream some(int tuples, double share) {
    return rangeClosed(1, tuples).filter(_ -> random.nextDouble() < share);
  }

  /** Checks the store of the blocks that were added, and that it has exactly these parts. */
  private long assertStoredAs(String... parts) {
    try (TidStore store = RadixChecks.build(blocks)) {
      assertEquals(new TreeSet<>(Set.of(parts)), Parts.of(store));
      RadixChecks.assertHolds(store, blocks, random);
      blocks.clear();
      return store.memoryBytes();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4})
  void everyContainerAmongACommonerOne(int commonest) {
    for (int leaf = 0; leaf < 10; leaf++) {
      int kind = leaf % 2 == 0 ? commonest : leaf / 2;
      add(range(64 * leaf, 64 * leaf + 64).filter(n -> n % 9 != 4), _ -> forContainer(kind));
    }
    assertStoredAs("bitmap", "run", "array", "wide run", "wide array");
  }

  private IntStream forContainer(int kind) {
    int first = 1 + random.nextInt(100);
    return switch (kind) {
      case 0 -> random.ints(40, 1, 200);
      case 1 -> rangeClosed(first, first + 1 + random.nextInt(30));
      case 2 -> concat(random.ints(12 + random.nextInt(2), 1, 250), IntStream.of(255));
      case 3 -> rangeClosed(first + 200, 310);
      default -> random.ints(3, 256, 2000);
    };
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 9, 32, 63, 64, 65, 127, 128, 129, 255, 256, 257, 291})
  void bitmapsEndAtTheirLastOffset(int tuples) {
    add(range(0, 128), _ -> concat(some(tuples, 0.5), IntStream.of(tuples)));
    assertTrue(assertStoredAs("bitmap") <= 128L * Math.ceilDiv(tuples, 8) + 200);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 16, 32, 33, 64, 65, 255, 256, 257, 291, 1024, 1025, 2048})
  void fewDeadTuplesAreListed(int tuples) {
    add(
        range(GROUP - 1500, 2 * GROUP + 1500).filter(n -> n % 97 < 2 || (n + 1) % GROUP < 2),
        _ ->
            IntStream.of(random.nextBoolean() ? tuples : 1 + random.nextInt(tuples), 1)
                .limit(1 + random.nextInt(2)));
    assertStoredAs(tuples == 1 ? "list" : "wide list");
  }

  @Test
  void offsetsBeyondAListsReachGetContainers() {
    add(range(0, 40).map(n -> n * 200), n -> IntStream.of(n == 2000 ? 2049 : 2048));
    assertStoredAs("wide array", "wide list");
  }

  @ParameterizedTest
  @ValueSource(ints = {47, 64, 256, 291})
  void aLongListHasOneByteEntries(int tuples) {
    add(range(GROUP, 2 * GROUP), _ -> some(tuples, 0.02));
    assertStoredAs("list");
  }

  /** Lookups compare up to 15 entries at once, and search longer buckets apart. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void bucketsOfEveryLength(boolean oneByteEntries) {
    // Offsets to 512 make a bucket of one-byte entries half a block, and of others 16 or more.
    add(
        range(0, GROUP),
        n ->
            n % 100 == 0
                ? concat(range(0, n / 100).map(i -> 3 + 6 * i), IntStream.of(512))
                : oneByteEntries ? some(512, 0.012) : IntStream.empty());
    assertStoredAs(oneByteEntries ? "list" : "wide list");
  }

  @ParameterizedTest
  @ValueSource(ints = {64, 256})
  void aDenseListHasShorterBuckets(int tuples) {
    add(range(0, GROUP), _ -> some(tuples, 0.04));
    assertStoredAs("list");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 9})
  void listsOfBothWidthsShareABatch(int narrowOfTen) {
    add(range(0, 10 * GROUP), n -> some(16, n / GROUP < narrowOfTen ? 0.015 : 0.003));
    assertStoredAs("list", "wide list");
  }

  @Test
  void leavesThatTheListHasNoRoomForGetContainers() {
    add(range(0, GROUP), _ -> some(1169, 0.015));
    assertStoredAs("list", "wide array");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 32, 64, 255, 256, 291})
  void wholePagesTakeNoSpace(int tuples) {
    add(range(GROUP - 64, GROUP + 128), _ -> rangeClosed(1, tuples));
    assertTrue(assertStoredAs("full leaf") < 200);
  }

  @Test
  void aRangeOfWholePagesHasRunsAtItsEnds() {
    add(range(10, 64 * 12 + 30), _ -> rangeClosed(1, 20));
    assertStoredAs("full leaf", "run");
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 64, 65, 256, 291})
  void survivorsOfFullLeavesAreListed(int tuples) {
    add(
        range(GROUP - 128, GROUP + 64),
        n -> some(tuples, 0.995).filter(at -> at != (n % 64 == 0 ? 1 : n % 64 == 63 ? tuples : 0)));
    assertStoredAs("full leaf", "wide list");
  }

  @Test
  void manySurvivorsMakeALongList() {
    add(range(0, GROUP), _ -> some(30, 0.97));
    assertStoredAs("full leaf", "list");
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 291})
  void pagesOfDifferentLengthsAreRunsWithSurvivors(int tuples) {
    add(
        range(0, 200).filter(n -> n % 10 != 3),
        n -> n % 10 == 7 ? some(tuples, 0.01) : some(tuples - random.nextInt(30), 0.995));
    assertStoredAs(tuples < 256 ? "run" : "wide run", "wide list");
  }

  @Test
  void oneOddPageDoesNotWidenItsNeighbours() {
    add(range(0, 640), n -> n % 64 == 9 ? some(291, 0.5) : some(291, 0.002));
    assertTrue(assertStoredAs("bitmap", "wide list") < 640 * 5);
    add(range(0, 640), n -> n % 64 == 9 ? IntStream.of(3, 291) : some(24, 0.75));
    assertTrue(assertStoredAs("bitmap", "wide list") < 640 * 6);
    add(range(0, 640), n -> n % 64 == 9 ? some(60, 0.3) : rangeClosed(1, 60 + n % 5));
    assertTrue(assertStoredAs("run", "wide list") < 640 * 4);
  }

  /** The densities lie just on the side of containers, where lookups are fastest. */
  @Test
  void chanceDoesNotStartAList() {
    add(range(0, 40 * GROUP + 70), _ -> some(47, 0.05));
    try (TidStore store = RadixChecks.build(blocks)) {
      assertEquals(Set.of("bitmap"), Parts.of(store));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void bothTreesGrowLevels(int depth) {
    int spacing = depth == 0 ? GROUP : depth == 1 ? 16 * GROUP : 1 << 26;
    add(range(0, 64).map(n -> n * spacing + n), n -> IntStream.of(7, 9));
    try (TidStore store = RadixChecks.build(blocks)) {
      assertEquals(depth, Math.min(Parts.depthOfGroups(store), 2));
    }
    assertStoredAs("wide list");
    add(range(0, 64).map(n -> n * Math.max(spacing / 64, 64) + n % 8), _ -> some(200, 0.5));
    try (TidStore store = RadixChecks.build(blocks)) {
      assertEquals(depth, Math.min(Parts.depthOfLeaves(store), 2));
    }
    assertStoredAs("bitmap");
  }

  @Test
  void theFilterWrapsRoundInALongTable() {
    add(range(0, 6000).map(n -> 5000 + n * 701), _ -> random.ints(1, 1, 100));
    try (TidStore store = RadixChecks.build(blocks)) {
      assertTrue(Parts.filterWords(store) >= 1024, "the store has a filter");
    }
    assertStoredAs("wide list");
  }

  static LongStream seeds() {
    long first = Long.getLong("jtid.seed", 1);
    return LongStream.range(first, first + Integer.getInteger("jtid.rounds", 20));
  }

  /** Stretches of every density, which begin and end anywhere in leaves and groups. */
  @ParameterizedTest
  @MethodSource("seeds")
  void mixturesOfAllForms(long seed) {
    random.setSeed(seed * 0x9E3779B97F4A7C15L);
    double[] shares = {0.0005, 0.005, 0.03, 0.06, 0.3, 0.9, 0.97, 0.995, 0.9999, 1};
    int tuples = 1 + random.nextInt(random.nextBoolean() ? 70 : 300);
    long next = random.nextInt(4) == 0 ? (1L << 32) - 700 : random.nextInt(2) * (GROUP - 300L);
    for (int stretches = 1 + random.nextInt(6); stretches > 0; stretches--) {
      double share = shares[random.nextInt(shares.length)];
      double oddShare = random.nextBoolean() ? 0 : 0.03;
      double dirtyShare = random.nextInt(3) == 0 ? random.nextDouble() : 1;
      int variation = random.nextInt(3) == 0 ? 1 + tuples / 4 : 1;
      long end = Math.min(next + random.nextInt(share < 0.1 ? 3000 : 300), 1L << 32);
      add(
          LongStream.range(next, end)
              .mapToInt(n -> (int) n)
              .filter(_ -> random.nextDouble() < dirtyShare),
          _ ->
              random.nextDouble() < oddShare
                  ? some(1 + random.nextInt(400), shares[random.nextInt(shares.length)])
                  : some(tuples - random.nextInt(variation), share));
      next = end + (random.nextBoolean() ? 0 : random.nextInt(1 << random.nextInt(25)));
    }
    try (TidStore store = RadixChecks.build(blocks)) {
      RadixChecks.assertHolds(store, blocks, random);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theContractsShapesAsRanges(long seed) {
    random.setSeed(seed * 0x9E3779B97F4A7C15L);
    Shapes shapes = new Shapes(random, 65535);
    blocks.addAll(seed % 4 == 0 ? shapes.scattered(300) : shapes.regions());
    try (TidStore store = RadixChecks.build(blocks)) {
      RadixChecks.assertHolds(store, blocks, random);
    }
  }

  /** Only the way for single blocks checks the offsets, and would refuse these. */
  @Test
  void recordsAreTakenALeafAtATime() {
    try (TidStore store = RadixChecks.build(List.of(new Block(0, 1, 9, 5, 20)))) {
      assertEquals(4, store.size());
    }
    char[] records = Block.records(List.of(new Block(1, 7), new Block(63, 7), new Block(64, 7)));
    try (RadixBuilder builder = new RadixBuilder(Memory.offHeap())) {
      assertEquals(8, builder.appendSome(records, 0, records.length));
      assertEquals(63, builder.lastBlock());
    }
  }

  @Test
  void aRejectedBlockLeavesNoBits() {
    int[] brokenRun = rangeClosed(30, 130).map(at -> at == 70 ? 69 : at).toArray();
    int[] brokenList = range(1, 40).map(at -> at == 30 ? 60_000 : 4 * at).toArray();
    List<Block> bad =
        List.of(
            new Block(1, brokenRun),
            new Block(1, brokenList),
            new Block(1, range(0, 40).toArray()),
            new Block(1, 5, 200, 60_000, 90),
            new Block(1, 0, 64));
    add(IntStream.of(0), _ -> some(200, 0.5));
    blocks.addAll(List.of(new Block(1, 199), new Block(2, 1, 3)));
    for (Block rejected : bad) {
      try (TidStoreBuilder builder = new RadixProvider().newBuilder(Memory.offHeap())) {
        RadixChecks.set(builder, blocks.get(0));
        assertThrows(IllegalArgumentException.class, () -> RadixChecks.set(builder, rejected));
        blocks.subList(1, 3).forEach(block -> RadixChecks.set(builder, block));
        try (TidStore store = builder.seal()) {
          new Model(blocks).assertSameAs(store, bad, random);
        }
      }
    }
  }
}
