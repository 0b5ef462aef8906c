package jtid.store.radix;

import static jtid.store.radix.Layout.LEVEL_BITS;
import static jtid.store.radix.Layout.MAX_DEPTH;
import static jtid.store.radix.Layout.NODE_BYTES;

/** Notes one tree's nodes of level 0 as they are finished, then appends the tree to the image. */
final class TreeWriter {
  /** A flat root may waste this much however small the store is. */
  private static final int NEGLIGIBLE_BYTES = 2048;

  private final long number;
  private final Notes notes;
  private final Staging image;
  private final int[] nodesAtLevel = new int[MAX_DEPTH + 1];
  private int firstKey;
  private int lastKey;
  private int depth;
  private long root;

  /** The number tells this tree's notes from those of another. */
  TreeWriter(int number, Notes notes, Staging image) {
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
    notes.add(number << Integer.SIZE | key, mask, word);
  }

  /** Takes the word for the empty node. The notes must be flushed. */
  void write(long emptyWord) {
    depth = chooseDepth();
    root = image.size();
    for (int level = 0; level <= depth && nodesAtLevel[0] > 0; level++) {
      Level writer = new Level(level, root);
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
    private final int level;
    private final long[] written = new long[notes.batch.length];
    private int writtenWords;
    private long nextChild;
    private int nodeKey = -1;
    private long mask;
    private long word;

    Level(int level, long firstChild) {
      this.level = level;
      nextChild = firstChild;
    }

    void write() {
      long done = 0;
      for (int words; (words = notes.read(done)) > 0; done += words) {
        take(notes.batch, words);
      }
      addNode(mask, word);
      image.add(written, writtenWords);
    }

    private void take(long[] noted, int words) {
      for (int at = 0; at < words; at += Notes.WORDS) {
        if (noted[at] >>> Integer.SIZE == number) {
          take((int) noted[at], noted[at + 1], noted[at + 2]);
        }
      }
    }

    private void take(int notedKey, long notedMask, long notedWord) {
      int key = keyAt(notedKey, level);
      if (key != nodeKey && nodeKey >= 0) {
        addNode(mask, word);
        nextChild += (long) Long.bitCount(mask) * NODE_BYTES;
        mask = 0;
        for (int gap = nodeKey + 1; level == depth && gap < key; gap++) {
          addNode(0, 0);
        }
      }
      nodeKey = key;
      mask |= level == 0 ? notedMask : 1L << keyAt(notedKey, level - 1);
      word = level == 0 ? notedWord : nextChild;
    }

    private void addNode(long nodeMask, long nodeWord) {
      if (writtenWords == written.length) {
        image.add(written, writtenWords);
        writtenWords = 0;
      }
      written[writtenWords++] = nodeMask;
      written[writtenWords++] = nodeWord;
    }
  }
}
