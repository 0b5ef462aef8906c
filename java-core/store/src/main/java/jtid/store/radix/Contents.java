package jtid.store.radix;

import java.lang.foreign.MemorySegment;

/** The parts of a sealed image, and the plain lookup of one TID that the batch loops must equal. */
final class Contents {
  final Image image;
  final Tree leaves;
  final Tree groups;
  final long filter;
  final int filterWords;
  final boolean hasFullLeaves;
  final int highestOffset;
  final long tids;

  Contents(MemorySegment bytes) {
    image = new Image(bytes);
    long footer = image.bytes - Layout.FOOTER_BYTES;
    if (footer < 0 || image.word(footer + Layout.FOOTER_MAGIC) != Layout.MAGIC) {
      throw new IllegalArgumentException("these bytes are not a sealed radix store");
    }
    leaves = new Tree(image, footer + Layout.FOOTER_LEAVES);
    groups = new Tree(image, footer + Layout.FOOTER_GROUPS);
    filter = image.word(footer + Layout.FOOTER_FILTER);
    filterWords = (int) image.word(footer + Layout.FOOTER_FILTER_WORDS);
    hasFullLeaves = image.word(footer + Layout.FOOTER_FULL_LEAVES) != 0;
    highestOffset = (int) image.word(footer + Layout.FOOTER_HIGHEST_OFFSET);
    tids = image.word(footer + Layout.FOOTER_TIDS);
  }

  boolean hasLists() {
    return filterWords != 0;
  }

  /** Returns the filter's bits for the 64 blocks of a leaf. The store must have lists. */
  long filterOf(int leaf) {
    return image.word(filter + (leaf & (filterWords - 1)) * (long) Long.BYTES);
  }

  /** Returns 1 if the TID is in the store, or else 0. */
  int test(long tid) {
    long leaf = leaves.find(tid >>> 16);
    long group = groups.find(tid >>> Layout.LEAF_SHIFT);
    long word = groups.word(group);
    int inRange =
        Containers.inLeaf(image, leaves.mask(leaf), leaves.word(leaf), tid)
            | Lists.inFullLeaf(groups.mask(group), word, tid);
    return inRange ^ Lists.inList(image, word, tid);
  }
}
