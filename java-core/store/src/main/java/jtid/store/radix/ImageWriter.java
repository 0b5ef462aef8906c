package jtid.store.radix;

import jtid.store.Appender;
import jtid.store.Memory;

/** Holds the growing image, notes its leaves and groups, and ends it with the trees and footer. */
final class ImageWriter implements AutoCloseable {
  private final Appender image;
  private final Notes notes;
  private final TreeWriter leaves;
  private final TreeWriter groups;
  private final int[] leavesOfKind = new int[Layout.KINDS];
  private long fullLeaves;

  /** Takes containers and lists. */
  final Staging staged;

  final FilterWriter filter = new FilterWriter();

  ImageWriter(Memory memory) {
    image = new Appender(memory);
    staged = new Staging(image);
    staged.add(0);
    notes = new Notes(memory);
    leaves = new TreeWriter(0, notes, staged);
    groups = new TreeWriter(1, notes, staged);
  }

  void addLeaf(int key, long mask, long word) {
    leavesOfKind[Layout.kind(word)]++;
    leaves.add(key, mask, word);
  }

  void addGroup(int key, long mask, long word) {
    fullLeaves += Long.bitCount(mask);
    groups.add(key, mask, word);
  }

  long memoryBytes() {
    return image.capacity() + notes.memoryBytes();
  }

  RadixStore seal(long tids, int highestOffset) {
    notes.flush();
    staged.flush();
    // Every reader needs the trees in memory. Opening the store below reads nothing else.
    staged.settles = false;
    // No node then straddles two cache lines.
    while (staged.size() % Layout.NODE_BYTES != 0) {
      int at = staged.extend(1);
      staged.buffer().put(at, (byte) 0);
    }
    leaves.write(Layout.leafWord(0, 1, commonestKind()));
    groups.write(0);
    long filterAddress = staged.size();
    int filterWords = filter.write(staged);
    leaves.writeFooter();
    groups.writeFooter();
    staged.add(filterAddress);
    staged.add(filterWords);
    staged.add(fullLeaves);
    staged.add(highestOffset);
    staged.add(tids);
    staged.add(Layout.MAGIC);
    staged.flush();
    notes.close();
    return new RadixStore(image.trim(), image);
  }

  private int commonestKind() {
    int commonest = 0;
    for (int kind = 1; kind < Layout.KINDS; kind++) {
      commonest = leavesOfKind[kind] > leavesOfKind[commonest] ? kind : commonest;
    }
    return commonest;
  }

  @Override
  public void close() {
    notes.close();
    image.close();
  }
}
