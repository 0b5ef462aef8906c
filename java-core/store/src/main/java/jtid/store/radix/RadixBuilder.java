package jtid.store.radix;

import jtid.store.AnyOrderBuilder;
import jtid.store.Memory;
import jtid.store.TidStore;
import jtid.store.Tids;

/** Writes each group as soon as a later one begins, and the trees above them when sealed. */
final class RadixBuilder implements AnyOrderBuilder.Ascending {
  private final ImageWriter image;
  private final PendingGroup group;
  private PendingLeaf leaf;
  private long tids;

  RadixBuilder(Memory memory) {
    image = new ImageWriter(memory);
    group = new PendingGroup(image);
    leaf = group.startLeaf(0);
  }

  @Override
  public void append(int block, char[] offsets, int from, int count) {
    checkAndAppend(block, offsets, from, count);
  }

  @Override
  public void checkAndAppend(int block, char[] offsets, int from, int count) {
    int key = block >>> Layout.LEVEL_BITS;
    if (key != leaf.key) {
      // A finished leaf can't be taken back.
      Tids.checkOffsets(offsets, from, count);
      leaf = group.startLeaf(key);
    }
    if (!leaf.add(block, offsets, from, count)) {
      throw new IllegalArgumentException("offsets must be at least 1 and strictly ascending");
    }
    tids += count;
  }

  @Override
  public long memoryBytes() {
    return image.memoryBytes();
  }

  @Override
  public TidStore seal() {
    group.finish();
    return image.seal(tids, group.highestOffset());
  }

  @Override
  public void close() {
    image.close();
  }
}
