package jtid.store.radix;

import jtid.store.AnyOrderBuilder;
import jtid.store.Appender;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.Tids;

/**
 * Writes each leaf's containers as soon as a later leaf begins, and the tree above them when
 * sealed.
 */
final class RadixBuilder implements AnyOrderBuilder.Ascending {
  private final Appender image;
  private final Staging staged;
  private final TreeWriter tree;
  private final PendingLeaf leaf = new PendingLeaf();
  private int leafKey;
  private long tids;

  RadixBuilder(Memory memory) {
    image = new Appender(memory);
    staged = new Staging(image);
    staged.add(0);
    tree = new TreeWriter(memory, staged);
  }

  @Override
  public void append(int block, char[] offsets, int from, int count) {
    checkAndAppend(block, offsets, from, count);
  }

  @Override
  public void checkAndAppend(int block, char[] offsets, int from, int count) {
    int key = block >>> Layout.LEVEL_BITS;
    if (key != leafKey) {
      // A finished leaf can't be taken back.
      Tids.checkOffsets(offsets, from, count);
      flushLeaf();
      leafKey = key;
    }
    if (!leaf.add(block, offsets, from, count)) {
      throw new IllegalArgumentException("offsets must be at least 1 and strictly ascending");
    }
    tids += count;
  }

  private void flushLeaf() {
    long mask = leaf.mask();
    if (mask != 0) {
      tree.addLeaf(leafKey, mask, leaf.flushTo(staged));
    }
  }

  @Override
  public long memoryBytes() {
    return image.capacity() + tree.memoryBytes();
  }

  @Override
  public TidStore seal() {
    flushLeaf();
    tree.write(tids);
    tree.close();
    return new RadixStore(image.trim(), image);
  }

  @Override
  public void close() {
    tree.close();
    image.close();
  }
}
