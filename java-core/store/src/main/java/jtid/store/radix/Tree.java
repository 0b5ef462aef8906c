package jtid.store.radix;

import static jtid.store.radix.Layout.LEVEL_BITS;
import static jtid.store.radix.Layout.NODE_BYTES;
import static jtid.store.radix.Layout.NODE_WORD;

/**
 * One of an image's two trees: finds a block's leaf, or a leaf's group. Both are nodes of level 0,
 * and "index" is the block's or the leaf's number. No step branches on what the tree holds.
 */
final class Tree {
  final Image image;
  final long root;
  final int firstKey;
  final int rootNodes;
  final int depth;
  final long emptyNode;

  /** Takes the address of the tree's part of the footer. */
  Tree(Image image, long footer) {
    this.image = image;
    root = image.word(footer + Layout.TREE_ROOT);
    firstKey = (int) image.word(footer + Layout.TREE_FIRST_KEY);
    rootNodes = (int) image.word(footer + Layout.TREE_ROOT_NODES);
    depth = (int) image.word(footer + Layout.TREE_DEPTH);
    emptyNode = root + (long) rootNodes * NODE_BYTES;
  }

  boolean isEmpty() {
    return rootNodes == 0;
  }

  /** Returns the address of the root node above an index, or of the empty node. */
  private long rootNode(long index) {
    int key = (int) (index >>> ((depth + 1) * LEVEL_BITS));
    // A key below the first wraps round to a large one, and so meets the same clamp.
    return root + Math.min((key - firstKey) & Integer.MAX_VALUE, rootNodes) * (long) NODE_BYTES;
  }

  /** Returns the address of a node's child with this key, or of the empty node. */
  long child(long mask, long word, long key) {
    long child = word + (long) Layout.rank(mask, key) * NODE_BYTES;
    return emptyNode + (child - emptyNode & -(mask >>> key & 1));
  }

  /** Returns the address of the index's node of level 0, or of a node whose mask is 0. */
  long find(long index) {
    long node = rootNode(index);
    for (int level = depth; level > 0; level--) {
      node = child(mask(node), word(node), index >>> (level * LEVEL_BITS));
    }
    return node;
  }

  long mask(long node) {
    return image.word(node);
  }

  long word(long node) {
    return image.word(node + NODE_WORD);
  }
}
