package jtid.store.radix;

import org.jspecify.annotations.Nullable;

/**
 * Looks up TIDs of unrelated blocks in one part of a store: its containers, its full leaves or its
 * lists. The store's answer is the exclusive or of the three.
 *
 * <p>A filter first drops the TIDs that the part can't have, unless most have lately passed it. For
 * lists it is the image's filter, and for containers the masks of the tree's root. Which TIDs pass
 * is kept as bits, not as a list. Many virtual machines forbid a load to overtake a store whose
 * address is still unknown, and adding to a list would make each TID wait its turn.
 */
abstract class ScatteredLookup {
  /** A filter that most TIDs have passed is tried again after so many strides. */
  private static final int STRIDES_UNFILTERED = 15;

  final Image image;
  private final Tree tree;
  private final Directory root;
  private final @Nullable Directory filter;

  private final long[] found = new long[Stride.WORDS];

  /** Where each TID that has passed the filter was in its stride. */
  private final int[] positions = new int[Stride.CAPACITY];

  private int unfiltered;

  ScatteredLookup(Tree tree, Directory root, @Nullable Directory filter) {
    image = tree.image;
    this.tree = tree;
    this.root = root;
    this.filter = filter;
  }

  /** Writes a bit for each TID, which is set if the part has it. The stride has their nodes. */
  abstract void lookUp(Stride stride, long[] found);

  /** Flips the bit of each TID that this part has. The second stride is for those that pass. */
  final void flip(Stride all, Stride passed, long[] dead) {
    int words = Math.ceilDiv(all.length, Long.SIZE);
    if (unfiltered > 0) {
      unfiltered--;
    } else if (filter != null) {
      all.findElements(filter);
      image.gather(all.places, all.length, all.heads);
      all.testBits(0, filter.bitShift(), Long.SIZE - 1, found);
      int passing = 0;
      for (int word = 0; word < words; word++) {
        passing += Long.bitCount(found[word]);
      }
      if (2 * passing <= all.length) {
        if (passing > 0) {
          flipPassed(all, words, passed, dead);
        }
        return;
      }
      unfiltered = STRIDES_UNFILTERED;
    }
    findAndLookUp(all);
    for (int word = 0; word < words; word++) {
      dead[word] ^= found[word];
    }
  }

  private void flipPassed(Stride all, int words, Stride passed, long[] dead) {
    int kept = 0;
    for (int word = 0; word < words; word++) {
      for (long left = found[word]; left != 0; left &= left - 1) {
        int position = word * Long.SIZE + Long.numberOfTrailingZeros(left);
        positions[kept] = position;
        passed.tids[kept++] = all.tids[position];
      }
    }
    passed.begin(kept);
    findAndLookUp(passed);
    for (int word = 0; word * Long.SIZE < kept; word++) {
      for (long left = found[word]; left != 0; left &= left - 1) {
        int position = positions[word * Long.SIZE + Long.numberOfTrailingZeros(left)];
        dead[position >>> 6] ^= 1L << position;
      }
    }
  }

  private void findAndLookUp(Stride stride) {
    stride.findElements(root);
    image.gatherPairs(stride.places, stride.length, stride.masks, stride.words);
    for (int level = 0; level < tree.depth; level++) {
      stride.findChildren(tree, root.bitShift() - level * Layout.LEVEL_BITS);
      image.gatherPairs(stride.places, stride.length, stride.masks, stride.words);
    }
    lookUp(stride, found);
  }

  /** Sets one TID's bit to a result of 1 or 0. */
  static void set(long[] found, int position, int result) {
    found[position >>> 6] = (found[position >>> 6] & ~(1L << position)) | (long) result << position;
  }
}
