package jtid.store.radix;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import jtid.contract.Block;
import jtid.store.Tids;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Which TIDs reach the kernel, and which get past its filter. {@link RadixChecks} checks the
 * answers.
 */
class ScatteredKernelTest {
  private static final int DEAD_BLOCKS = 1000;

  @AutoClose
  private final RadixStore store =
      (RadixStore)
          RadixChecks.build(
              IntStream.range(0, DEAD_BLOCKS).mapToObj(i -> new Block(i, 1, 3, 5, 7)).toList());

  private final Stride passed = new Stride();
  private final ScatteredKernel kernel = new ScatteredKernel(store.contents, new Stride(), passed);

  /** Asks about a stride of which so many TIDs are dead, and returns how many were set apart. */
  private int setApart(int dead) {
    long[] tids =
        LongStream.range(0, Stride.CAPACITY)
            .map(i -> Tids.of((int) (i < dead ? i : DEAD_BLOCKS + i), 3))
            .toArray();
    passed.length = 0;
    assertEquals(dead, kernel.markDead(tids, 0, tids.length, new byte[tids.length]));
    return passed.length;
  }

  @Test
  void itGetsNoBatchInTheTablesOrderWhereverItsPagesEnd() {
    for (int tuples = 6; tuples <= 291; tuples++) {
      long[] tids = new long[1358];
      for (int i = 0; i < tids.length; i++) {
        tids[i] = Tids.of(i / tuples, 1 + i % tuples);
      }
      for (int count = 7; count <= tids.length; count++) {
        assertTrue(RadixStore.followTable(tids, count), count + " TIDs, " + tuples + " a page");
      }
    }
    assertFalse(RadixStore.followTable(LongStream.range(0, 400).map(i -> i << 16).toArray(), 400));
  }

  @Test
  void onlyThoseThatPassAreLookedUp() {
    assertEquals(16, setApart(16));
    assertEquals(128, setApart(128));
  }

  @Test
  void aFilterThatMostPassRestsForAWhile() {
    assertEquals(0, setApart(129));
    for (int stride = 0; stride < 15; stride++) {
      assertEquals(0, setApart(16));
    }
    assertEquals(16, setApart(16));
  }
}
