package jtid.store.radix;

import static jtid.store.radix.Layout.LEVEL_BITS;
import static jtid.store.radix.Layout.MAX_DEPTH;
import static jtid.store.radix.Layout.NODE_BYTES;

/** Notes one tree's nodes of level 0 as they are finished, then appends the tree to the image. */
final class TreeWriter {
  /** A note is the tree's number above the node's key, then its mask and its word. */
  private static final int NOTE_BYTES = 3 * Long.BYTES;

  /** A flat root may waste this much however small the store is. */
  private static final int NEGLIGIBLE_BYTES = 2048;

  private final long number;
  private final Staging notes;
  private final Staging image;
  private final int[] nodesAtLevel = new int[MAX_DEPTH + 1];
  private int firstKey;
  private int lastKey;
  private int depth;
  private long root;

  /** The number tells this tree's notes from those of another. */
  TreeWriter(int number, Staging notes, Staging image) {
    this.number = number;
    this.notes = notes;
    this.image = image;
  }

  void add(int key, long mask, long word) {
    int changed = key ^ lastKey;
    if (nodesAtLevel[0] == 0) {
      firstKey = key;
      changed = Integer.MAX_VALUE;
    }
    for (int level = 0; level <= MAX_DEPTH && keyAt(changed, level) != 0; level++) {
      nodesAtLevel[level]++;
    }
    lastKey = key;
    notes.add(number << Integer.SIZE | key);
    notes.add(mask);
    notes.add(word);
  }

  /** Takes all the notes, and the word for the empty node. */
  void write(Image noted, long emptyWord) {
    depth = chooseDepth();
    root = image.size();
    for (int level = 0; level <= depth && nodesAtLevel[0] > 0; level++) {
      Level writer = new Level(noted, level, root);
      root = image.size();
      writer.write();
    }
    put(0, emptyWord);
  }

  void writeFooter() {
    put(root, keyAt(firstKey, depth));
    put(rootNodes(depth), depth);
  }

  /** Each level costs a lookup one more load, so take the flattest tree that wastes little. */
  private int chooseDepth() {
    long smallest = Long.MAX_VALUE;
    for (int levels = 0; levels <= MAX_DEPTH; levels++) {
      smallest = Math.min(smallest, imageBytes(levels));
    }
    int flattest = 0;
    while (imageBytes(flattest) > smallest + smallest / 8 + NEGLIGIBLE_BYTES) {
      flattest++;
    }
    return flattest;
  }

  private long imageBytes(int rootLevel) {
    long nodes = rootNodes(rootLevel);
    for (int level = 0; level < rootLevel; level++) {
      nodes += nodesAtLevel[level];
    }
    return image.size() + nodes * NODE_BYTES;
  }

  private int rootNodes(int rootLevel) {
    return nodesAtLevel[0] == 0 ? 0 : keyAt(lastKey, rootLevel) - keyAt(firstKey, rootLevel) + 1;
  }

  private static int keyAt(int key, int level) {
    return key >>> (level * LEVEL_BITS);
  }

  private void put(long first, long second) {
    image.add(first);
    image.add(second);
  }

  /** Writes the nodes of one level, in one pass over the notes. */
  private final class Level {
    private final Image noted;
    private final int level;
    private long nextChild;
    private int nodeKey = -1;
    private long mask;
    private long word;

    Level(Image noted, int level, long firstChild) {
      this.noted = noted;
      this.level = level;
      nextChild = firstChild;
    }

    void write() {
      for (long at = 0; at < noted.bytes; at += NOTE_BYTES) {
        take(at);
      }
      put(mask, word);
    }

    private void take(long note) {
      if (noted.word(note) >>> Integer.SIZE != number) {
        return;
      }
      int notedKey = (int) noted.word(note);
      int key = keyAt(notedKey, level);
      if (key != nodeKey && nodeKey >= 0) {
        put(mask, word);
        nextChild += (long) Long.bitCount(mask) * NODE_BYTES;
        mask = 0;
        for (int gap = nodeKey + 1; level == depth && gap < key; gap++) {
          put(0, 0);
        }
      }
      nodeKey = key;
      mask |= level == 0 ? noted.word(note + Long.BYTES) : 1L << keyAt(notedKey, level - 1);
      word = level == 0 ? noted.word(note + 2 * Long.BYTES) : nextChild;
    }
  }
}
