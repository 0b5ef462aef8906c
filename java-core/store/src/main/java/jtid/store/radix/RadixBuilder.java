package jtid.store.radix;

import static jtid.store.BlockRecords.HEADER;

import jtid.store.BlockRecords;
import jtid.store.Memory;
import jtid.store.TidStore;

/** Writes each group as soon as a later one begins, and the trees above them when sealed. */
final class RadixBuilder implements BlockRecords.Sink {
  private final ImageWriter image;
  private final PendingGroup group;
  private char[] single = {};

  RadixBuilder(Memory memory) {
    image = new ImageWriter(memory);
    group = new PendingGroup(image);
  }

  @Override
  public void append(int block, char[] offsets, int from, int count) {
    if (single.length < HEADER + count) {
      single = new char[HEADER + 2 * count];
    }
    System.arraycopy(offsets, from, single, HEADER, count);
    appendSome(single, 0, BlockRecords.putHeader(single, 0, block, count));
  }

  @Override
  public int appendSome(char[] records, int from, int to) {
    return group.addToLeaf(records, from, to);
  }

  @Override
  public int lastBlock() {
    return group.lastBlock();
  }

  @Override
  public long memoryBytes() {
    return image.memoryBytes();
  }

  @Override
  public TidStore seal() {
    group.finish();
    return image.seal(group.tids, group.highestOffset);
  }

  @Override
  public void close() {
    image.close();
  }
}
