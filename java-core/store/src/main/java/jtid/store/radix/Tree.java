package jtid.store.radix;

import static jtid.store.radix.Layout.LEVEL_BITS;
import static jtid.store.radix.Layout.NODE_BYTES;
import static jtid.store.radix.Layout.NODE_WORD;

import java.lang.foreign.MemorySegment;
import jtid.store.Tids;

/** Finds a block's leaf in a sealed image. No step branches on what the tree holds. */
final class Tree {
  final Image image;
  final long root;
  final int firstKey;
  final int rootNodes;
  final int depth;
  final long tids;
  final long emptyNode;
  private final long missingContainer;
  private final int rootShift;

  Tree(MemorySegment bytes) {
    image = Image.of(bytes);
    long footer = image.bytes - Layout.FOOTER_BYTES;
    if (footer < 0 || image.word(footer + Layout.FOOTER_MAGIC) != Layout.MAGIC) {
      throw new IllegalArgumentException("these bytes are not a sealed radix store");
    }

    root = image.word(footer + Layout.FOOTER_ROOT);
    firstKey = (int) image.word(footer + Layout.FOOTER_FIRST_KEY);
    rootNodes = (int) image.word(footer + Layout.FOOTER_ROOT_NODES);
    depth = (int) image.word(footer + Layout.FOOTER_DEPTH);
    tids = image.word(footer + Layout.FOOTER_TIDS);
    emptyNode = root + (long) rootNodes * NODE_BYTES;
    missingContainer = word(emptyNode);
    rootShift = (depth + 1) * LEVEL_BITS;
  }

  int commonestKind() {
    return Layout.kind(missingContainer);
  }

  /** Returns the address of the root node above a block, or of the empty node. */
  long rootNode(long block) {
    return rootNodeOf((int) (block >>> rootShift));
  }

  /** As {@link #leaf} for a TID's block, but only at depth 0. */
  long flatLeaf(long tid) {
    return rootNodeOf((int) (tid >>> (16 + LEVEL_BITS)));
  }

  private long rootNodeOf(int key) {
    // A key below the first wraps round to a large one, and so meets the same clamp.
    return root + Math.min((key - firstKey) & Integer.MAX_VALUE, rootNodes) * (long) NODE_BYTES;
  }

  /** Says whether any block from {@code first} to {@code last} has a container. */
  boolean anyContainer(long first, long last) {
    for (long block = first; block <= last; block = (block | (Layout.FANOUT - 1)) + 1) {
      long following = mask(leaf(block)) >>> block;
      if (following != 0) {
        return block + Long.numberOfTrailingZeros(following) <= last;
      }
    }
    return false;
  }

  /** Steps from a node of {@code level} towards a block: to its child, or to the empty node. */
  long child(long node, int level, long block) {
    long key = block >>> (level * LEVEL_BITS);
    long mask = mask(node);
    long child = word(node) + (long) Layout.rank(mask, key) * NODE_BYTES;
    return emptyNode + (child - emptyNode & -(mask >>> key & 1));
  }

  /** Returns the address of the block's leaf, or of a node whose mask is 0. */
  long leaf(long block) {
    long node = rootNode(block);
    for (int level = depth; level > 0; level--) {
      node = child(node, level, block);
    }
    return node;
  }

  /**
   * Returns the block's container as {@link Layout#container} does; ask {@link Layout#exists}
   * first. A missing container looks like the commonest kind, so that a branch on the kind is
   * predictable.
   */
  long container(long block) {
    long leaf = leaf(block);
    long mask = mask(leaf);
    long container = Layout.container(mask, word(leaf), block);
    return missingContainer ^ ((missingContainer ^ container) & -((mask >>> block) & 1));
  }

  long mask(long node) {
    return image.word(node);
  }

  /** Returns 1 if the root's masks allow the TID to be in the store, or else 0. */
  long mayHold(long tid) {
    return (mask(rootNodeOf((int) (tid >>> (16 + rootShift))))
            >>> (tid >>> (16 + depth * LEVEL_BITS)))
        & 1;
  }

  /** Returns 1 if the TID is in the store, or else 0. */
  int test(long tid) {
    return Containers.test(image, container(tid >>> 16), Tids.offset(tid));
  }

  long word(long node) {
    return image.word(node + NODE_WORD);
  }
}
