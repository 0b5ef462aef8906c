package jtid.store.radix;

import java.util.Arrays;

/**
 * Looks up TIDs that repeat their blocks. It unpacks a few neighbouring blocks into a window of
 * bitmaps, so that the loop over their TIDs is a few instructions and doesn't branch between them.
 */
final class ClusteredLookup {
  private static final int WINDOW_BLOCKS = 16;

  private final RangeReader reader;

  /** The words of a block's bitmap that the store's highest offset needs. The others stay zero. */
  private final int words;

  private final long[] window = new long[WINDOW_BLOCKS * ScalarKernel.BLOCK_WORDS];
  private long firstBlock;
  private int blocks;
  private boolean windowHasTids;

  ScalarKernel kernel = new ScalarKernel();

  ClusteredLookup(Contents contents) {
    reader = new RangeReader(contents);
    words = contents.highestOffset / Long.SIZE + 1;
  }

  /** Returns how many TIDs must share a block to repay unpacking it. */
  int minStretch() {
    return Math.max(4, words / 16);
  }

  int markDead(long[] tids, int count, byte[] results) {
    kernel.dead = 0;
    // A batch that jumps back and forth must not unpack a whole window for each jump.
    int budget = count;
    for (int from = 0; from < count; ) {
      long block = tids[from] >>> 16;
      long toLast = (tids[count - 1] >>> 16) - block;
      boolean looksAscending = toLast >= 0 && toLast <= Math.min((count - from) / 2, budget);
      int wanted = looksAscending ? Math.min((int) toLast + 1, WINDOW_BLOCKS) : 1;
      budget -= wanted;
      if (block < firstBlock || block + wanted > firstBlock + blocks) {
        unpack(block, wanted);
      }
      from =
          windowHasTids
              ? kernel.lookUp(window, firstBlock << 16, blocks, tids, from, count, results)
              : kernel.skip(firstBlock << 16, blocks, tids, from, count, results);
    }
    return kernel.dead;
  }

  private void unpack(long first, int count) {
    int stale = windowHasTids ? blocks : 0;
    for (int i = 0; i < stale; i++) {
      Arrays.fill(window, i * ScalarKernel.BLOCK_WORDS, i * ScalarKernel.BLOCK_WORDS + words, 0);
    }
    firstBlock = first;
    blocks = count;
    windowHasTids = reader.addBitmaps(first, count, words, ScalarKernel.BLOCK_WORDS, window);
  }
}
