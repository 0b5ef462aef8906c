package jtid.store.radix;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import jtid.store.Memory;
import jtid.store.TidStoreBuilder;
import jtid.store.Tids;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Single lookups are the oracle. Without 256-bit vectors the kernel runs too, only slowly. */
class VectorKernelTest {
  private static final int BLOCKS = 9000;
  private static final int FIRST = -BLOCKS - 1;

  private final Random random = new Random(1);
  @AutoClose private final RadixStore store = build();

  /** The density falls from block to block, so that there are containers and lists. */
  private RadixStore build() {
    try (TidStoreBuilder builder = new RadixProvider().newBuilder(Memory.offHeap())) {
      char[] offsets = new char[300];
      for (int block = 0; block < BLOCKS; block++) {
        int count = 0;
        for (char offset = 1; offset <= (block % 3000 < 1500 ? 200 : 300); offset++) {
          if (random.nextInt(1 + block * block / 200_000) == 0) {
            offsets[count++] = offset;
          }
        }
        if (count > 0) {
          builder.setBlockOffsets(FIRST + block, offsets, 0, count);
        }
      }
      return (RadixStore) builder.seal();
    }
  }

  @Test
  void agreesWithSingleLookups() {
    VectorKernel kernel = new VectorKernel(new RunReader(store.contents));
    for (int round = 0; round < 3000; round++) {
      long[] tids = batch(random.nextInt(400));
      int to = random.nextBoolean() ? tids.length : random.nextInt(tids.length + 1);
      int from = random.nextInt(Math.min(to, 9) + 1);
      byte[] expected = new byte[tids.length];
      Arrays.fill(expected, (byte) 7);
      byte[] actual = expected.clone();
      int dead = 0;
      for (int i = from; i < to; i++) {
        expected[i] = (byte) (store.contains(tids[i]) ? 1 : 0);
        dead += expected[i];
      }
      assertEquals(dead, kernel.markDead(tids, from, to, actual), "round " + round);
      assertArrayEquals(expected, actual, "round " + round);
    }
    assertTrue(kernel.vectorLookups > 100_000);
  }

  @Test
  void threadsMayShareAStoreWhicheverWayItAnswers() throws Exception {
    store.useVectorKernel();
    List<Callable<Void>> tasks = new ArrayList<>();
    for (int task = 0; task < 16; task++) {
      long[] tids = batch(400);
      if (task % 2 == 0) {
        Arrays.setAll(tids, i -> batch(1)[0]);
      }
      tasks.add(() -> lookUpOften(tids));
    }
    try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
      for (Future<Void> task : threads.invokeAll(tasks)) {
        task.get();
      }
    }
  }

  private Void lookUpOften(long[] tids) {
    byte[] expected = new byte[tids.length];
    byte[] actual = new byte[tids.length];
    for (int i = 0; i < tids.length; i++) {
      expected[i] = (byte) (store.contains(tids[i]) ? 1 : 0);
    }
    for (int round = 0; round < 1000; round++) {
      store.markDead(tids, tids.length, actual);
      assertArrayEquals(expected, actual);
    }
    return null;
  }

  /** Mostly in order, with gaps, repeats, steps back, and runs that cross into the next block. */
  private long[] batch(int length) {
    long[] tids = new long[length];
    long tid = Tids.of(FIRST + random.nextInt(BLOCKS - 400), random.nextInt(200));
    for (int i = 0; i < length; i++) {
      tid =
          switch (random.nextInt(100)) {
            case 0, 1 -> (tid | 0xFFFF) + 1 + random.nextInt(3);
            case 2 -> (tid | 0xFFFF) - random.nextInt(70);
            case 3, 4, 5 -> tid + random.nextInt(90) - 20;
            default -> tid + 1;
          };
      tids[i] = tid;
    }
    return tids;
  }

  @Test
  void aStoreSwitchesToItForATablesOrder() {
    assumeTrue(VectorKernel.suitsProcessor(), "the processor has no 256-bit vectors");
    assertEquals("vector kernel", store.useVectorKernel());
    long[] tids =
        LongStream.range(0, 200).map(i -> Tids.of(FIRST + (int) i / 47, 1) + i % 47).toArray();
    assertEquals(200, store.markDead(tids, tids.length, new byte[tids.length]));
    assertEquals(192, store.vectorLookups());
  }

  @Test
  void aStoreSwitchesToItForScatteredTids() {
    assumeTrue(VectorKernel.suitsProcessor(), "the processor has no 256-bit vectors");
    long[] tids = LongStream.range(0, 300).map(i -> Tids.of(FIRST + (int) i, 1)).toArray();
    assertEquals(300, store.markDead(tids, tids.length, new byte[tids.length]));
    assertEquals(0, store.vectorLookups());
    store.useVectorKernel();
    assertEquals(300, store.markDead(tids, tids.length, new byte[tids.length]));
    assertEquals(300, store.vectorLookups());
  }
}
