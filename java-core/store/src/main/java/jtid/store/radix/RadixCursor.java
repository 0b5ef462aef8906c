package jtid.store.radix;

import static jtid.store.radix.Layout.LEVEL_BITS;
import static jtid.store.radix.Layout.NODE_BYTES;

import jtid.store.BlockCursor;

/** Walks the tree depth first. */
final class RadixCursor implements BlockCursor {
  private final RadixStore store;
  private final Tree tree;

  // Per level, for the node being walked: its key, its unvisited children, and the next one's
  // place.
  private final int[] keys;
  private final long[] unvisited;
  private final long[] nextChild;

  private int nextRootNode;

  private int kind;
  private int containerBytes;
  private long nextContainer;
  private int block;

  RadixCursor(RadixStore store, Tree tree) {
    this.store = store;
    this.tree = tree;
    keys = new int[tree.depth + 1];
    unvisited = new long[tree.depth + 1];
    nextChild = new long[tree.depth + 1];
  }

  @Override
  public int next(char[] offsets, int from) {
    store.checkOpen();
    if (unvisited[0] == 0 && !nextLeaf()) {
      return 0;
    }
    block = takeChildKey(0);
    int end = decodeContainer(nextContainer, offsets, from);
    nextContainer += containerBytes;
    return end - from;
  }

  @Override
  public int block() {
    return block;
  }

  private boolean nextLeaf() {
    if (!nextNode(0)) {
      return false;
    }
    long word = nextChild[0];
    kind = Layout.kind(word);
    containerBytes = Layout.containerBytes(word);
    nextContainer = Layout.containerAddress(word);
    return true;
  }

  /** Moves on to the next node of a level that has children, if there is one. */
  private boolean nextNode(int level) {
    while (unvisited[level] == 0) {
      long node;
      if (level == tree.depth) {
        if (nextRootNode == tree.rootNodes) {
          return false;
        }
        keys[level] = tree.firstKey + nextRootNode;
        node = tree.root + (long) nextRootNode++ * NODE_BYTES;
      } else {
        if (!nextNode(level + 1)) {
          return false;
        }
        keys[level] = takeChildKey(level + 1);
        node = nextChild[level + 1];
        nextChild[level + 1] += NODE_BYTES;
      }
      unvisited[level] = tree.mask(node);
      nextChild[level] = tree.word(node);
    }
    return true;
  }

  private int takeChildKey(int level) {
    long mask = unvisited[level];
    unvisited[level] = mask & mask - 1;
    return keys[level] << LEVEL_BITS | Long.numberOfTrailingZeros(mask);
  }

  private int decodeContainer(long at, char[] offsets, int from) {
    if (kind == Layout.BITMAP) {
      return decodeBitmap(at, offsets, from);
    }
    if (kind == Layout.ARRAY || kind == Layout.WIDE_ARRAY) {
      return decodeArray(at, offsets, from);
    }
    long head = tree.image.word(at);
    int end = from;
    int last = Containers.runLast(head, containerBytes);
    for (int offset = Containers.runFirst(head, containerBytes); offset <= last; offset++) {
      offsets[end++] = (char) offset;
    }
    return end;
  }

  private int decodeBitmap(long at, char[] offsets, int from) {
    int end = from;
    int start = 0;
    do {
      long bits = tree.image.word(at + start);
      bits &= -1L >>> (Byte.SIZE * Math.max(start + Long.BYTES - containerBytes, 0));
      for (; bits != 0; bits &= bits - 1) {
        offsets[end++] = (char) (start * Byte.SIZE + Long.numberOfTrailingZeros(bits));
      }
      start += Long.BYTES;
    } while (start < containerBytes);
    return end;
  }

  /** A repeat of the last offset is written and not counted, which needs no branch. */
  private int decodeArray(long at, char[] offsets, int from) {
    int width = kind == Layout.ARRAY ? 1 : Character.BYTES;
    int offsetMask = ~(-1 << (Byte.SIZE * width));
    int end = from;
    int previous = 0;
    for (int i = 0; i < containerBytes; i += width) {
      int offset = (int) tree.image.word(at + i) & offsetMask;
      offsets[end] = (char) offset;
      end += (previous - offset) >>> 31;
      previous = offset;
    }
    return end;
  }
}
