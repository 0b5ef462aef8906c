package jtid.store.radix;

import static jtid.store.radix.Layout.FANOUT;
import static jtid.store.radix.Layout.LEVEL_BITS;

import java.util.Arrays;
import jtid.store.BlockRecords;

/**
 * Holds the leaves of one group until all are known, and chooses how to store them.
 *
 * <p>Containers are the fastest to look up, and a store that mixes them with lists must be asked
 * twice. So a group uses its list only where containers would clearly be larger, and many leaves
 * decide together: one leaf's few TIDs would tip that choice to and fro by chance.
 */
final class PendingGroup {
  /**
   * Containers are kept up to this many bytes for each list entry that they spare. With 2.5 they
   * would be 1.25 times a Roaring bitmap's size.
   */
  private static final double BYTES_PER_ENTRY = 2.44;

  /** The same after a group of containers, so that chance doesn't start a list in an even table. */
  private static final double BYTES_PER_ENTRY_TO_STAY = 2.47;

  /** And this much for a group's last few leaves, whose TIDs are too few to even out. */
  private static final int BYTES_TO_STAY = 256;

  /** So many bytes of containers show the density well enough, and need not wait for the rest. */
  private static final int BYTES_TO_DECIDE = 8192;

  /** A long list's entries take one byte, so beyond two bytes each, only this much for a block. */
  private static final double MOST_EXTRA_BYTES_PER_BLOCK = 3.5;

  private final ImageWriter image;
  private final ListWriter list = new ListWriter();
  private final ContainerWriter containers;

  /** The first {@link #finished} wait to be written, and the next is being filled. */
  private final PendingLeaf[] leaves = new PendingLeaf[FANOUT];

  /** The {@link BlockRecords} of those leaves. */
  private char[] records = {};

  private int recordsEnd;
  private PendingLeaf open;
  private int finished;
  private int bytesSinceDecision;
  private boolean lastHadOnlyContainers;

  /** A leaf's offsets were too high for a list, and so are not kept waiting: they can be many. */
  private boolean tooWideForList;

  long tids;
  int highestOffset;

  PendingGroup(ImageWriter image) {
    this.image = image;
    containers = new ContainerWriter(image);
    for (int i = 0; i < FANOUT; i++) {
      leaves[i] = new PendingLeaf();
    }
    open = leaves[0];
  }

  /** Adds the ascending records of the first one's leaf, and returns where they end. */
  int addToLeaf(char[] given, int from, int to) {
    int leafKey = BlockRecords.block(given, from) >>> LEVEL_BITS;
    if (leafKey != open.key) {
      startLeaf(leafKey);
    }
    int length = open.count(given, from, to) - from;
    if (recordsEnd + length > records.length) {
      records = Arrays.copyOf(records, (recordsEnd + length) / 2 * 3);
    }
    System.arraycopy(given, from, records, recordsEnd, length);
    recordsEnd += length;
    return from + length;
  }

  int lastBlock() {
    return open.lastBlock;
  }

  private void startLeaf(int leafKey) {
    endLeaf();
    if (leafKey >>> LEVEL_BITS != open.key >>> LEVEL_BITS) {
      write();
      tooWideForList = false;
    }
    open = leaves[finished];
    open.begin(leafKey, recordsEnd);
  }

  /** Writes all that is pending. */
  void finish() {
    endLeaf();
    write();
  }

  private void endLeaf() {
    if (open.mask == 0) {
      return;
    }
    open.finish();
    finished++;
    tids += open.tids;
    highestOffset = Math.max(highestOffset, open.highestOffset);
    tooWideForList |= open.highestOffset > Lists.MAX_OFFSET;
    bytesSinceDecision += open.containerBytes;
    if (tooWideForList) {
      writeContainers();
    } else if (bytesSinceDecision >= BYTES_TO_DECIDE) {
      bytesSinceDecision = 0;
      if (!listPays(commonestFullOffset(), 0)) {
        writeContainers();
      }
    }
  }

  private void write() {
    if (finished == 0) {
      return;
    }
    int fullOffset = commonestFullOffset();
    if (listPays(fullOffset, lastHadOnlyContainers ? BYTES_TO_STAY : 0)) {
      writeWithList(fullOffset);
      lastHadOnlyContainers = false;
      clear();
    } else {
      writeContainers();
    }
  }

  /** The group's later leaves can still have a list. */
  private void writeContainers() {
    for (int i = 0; i < finished; i++) {
      containers.writeAll(leaves[i], records);
    }
    lastHadOnlyContainers = true;
    clear();
  }

  private void clear() {
    bytesSinceDecision = finished = recordsEnd = 0;
  }

  /** Among the leaves that have all 64 blocks, finds the highest offset that a majority has. */
  private int commonestFullOffset() {
    int candidate = 0;
    int lead = 0;
    for (int i = 0; i < finished; i++) {
      PendingLeaf leaf = leaves[i];
      if (leaf.mask == -1) {
        candidate = lead == 0 ? leaf.highestOffset : candidate;
        lead += leaf.highestOffset == candidate ? 1 : -1;
      }
    }
    return candidate;
  }

  /** Gives each leaf its smallest form, and compares the whole with containers alone. */
  private boolean listPays(int fullOffset, int margin) {
    long containersAlone = 0;
    long besideList = 0;
    long entries = 0;
    int blocks = 0;
    for (int i = 0; i < finished; i++) {
      PendingLeaf leaf = leaves[i];
      if (leaf.mask == -1) {
        leaf.chooseSmallestForm(fullOffset);
      }
      containersAlone += leaf.containerBytes;
      besideList += leaf.formBytes;
      entries += leaf.entries;
      blocks += leaf.blocks;
    }
    double allowed = 1.5 * (double) besideList;
    double perEntry = lastHadOnlyContainers ? BYTES_PER_ENTRY_TO_STAY : BYTES_PER_ENTRY;
    allowed +=
        Math.min(
            perEntry * (double) entries,
            2.0 * (double) entries + MOST_EXTRA_BYTES_PER_BLOCK * blocks);
    return (double) containersAlone > allowed + margin;
  }

  private void writeWithList(int fullOffset) {
    int entries = 0;
    int highestListed = 1;
    for (int i = 0; i < finished; i++) {
      PendingLeaf leaf = leaves[i];
      if (entries + leaf.entries > Lists.MAX_ENTRY_BYTES) {
        leaf.chooseContainers();
      }
      if (leaf.entries > 0) {
        entries += leaf.entries;
        highestListed = Math.max(highestListed, leaf.highestOffset);
      }
    }
    list.begin(entries, highestListed);
    long fullLeaves = 0;
    for (int i = 0; i < finished; i++) {
      PendingLeaf leaf = leaves[i];
      switch (leaf.form) {
        case CONTAINERS -> containers.writeAll(leaf, records);
        case RUNS -> containers.writeRuns(leaf, records, leaf.runBlocks);
        case BITMAPS ->
            containers.writeBitmaps(leaf, records, leaf.denseBlocks, leaf.highestDenseOffset);
        case FULL -> fullLeaves |= 1L << leaf.key;
        case LISTED -> {}
      }
      if (leaf.entries > 0) {
        image.filter.add(leaf.key, leaf.addEntriesTo(list, records));
      }
    }
    // The forms were chosen by each leaf's totals, and the entries were made block by block.
    if (list.count() != entries) {
      throw new IllegalStateException(list.count() + " TIDs were listed in place of " + entries);
    }
    if (entries > 0 || fullLeaves != 0) {
      image.addGroup(leaves[0].key >>> LEVEL_BITS, fullLeaves, list.write(image, fullOffset));
    }
  }
}
