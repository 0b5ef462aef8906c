package jtid.store.radix;

import static jtid.store.radix.Layout.LEVEL_BITS;
import static jtid.store.radix.Layout.NODE_BYTES;

/** Visits a tree's nodes of level 0, in ascending order. */
final class NodeCursor {
  private final Tree tree;

  // For the node being visited at each level: its key, its unvisited children, and its word, which
  // above level 0 is moved on to the next child.
  private final int[] keys;
  private final long[] masks;
  private final long[] words;

  private int nextRootNode;

  NodeCursor(Tree tree) {
    this.tree = tree;
    keys = new int[tree.depth + 1];
    masks = new long[tree.depth + 1];
    words = new long[tree.depth + 1];
  }

  /** Returns false if no node is left. */
  boolean next() {
    return next(0);
  }

  /** Returns the index that bit 0 of the node's mask stands for. */
  long firstIndex() {
    return (long) keys[0] << LEVEL_BITS;
  }

  long mask() {
    return masks[0];
  }

  long word() {
    return words[0];
  }

  private boolean next(int level) {
    long node;
    if (level == tree.depth) {
      do {
        if (nextRootNode == tree.rootNodes) {
          return false;
        }
        keys[level] = tree.firstKey + nextRootNode;
        node = tree.root + (long) nextRootNode++ * NODE_BYTES;
      } while (tree.word(node) == 0);
    } else {
      int parent = level + 1;
      if (masks[parent] == 0 && !next(parent)) {
        return false;
      }
      keys[level] = keys[parent] << LEVEL_BITS | Long.numberOfTrailingZeros(masks[parent]);
      masks[parent] &= masks[parent] - 1;
      node = words[parent];
      words[parent] += NODE_BYTES;
    }
    masks[level] = tree.mask(node);
    words[level] = tree.word(node);
    return true;
  }
}
