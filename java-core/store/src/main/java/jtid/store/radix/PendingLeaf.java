package jtid.store.radix;

import static jtid.store.BlockRecords.HEADER;
import static jtid.store.radix.Layout.FANOUT;
import static jtid.store.radix.Layout.LEVEL_BITS;
import static jtid.store.radix.Layout.NODE_BYTES;

import jtid.store.BlockRecords;

/**
 * Knows what each form of one leaf would take. It needs only each block's count and its first and
 * last offset for that, so the other offsets are read just once, when the leaf is written.
 */
final class PendingLeaf {
  /** A block with fewer TIDs is never worth a container among listed neighbours. */
  private static final int FEW_TIDS = 6;

  /** Pure runs are looked up faster in containers, unless they hardly differ from a full leaf. */
  private static final int MOST_ENTRIES_FOR_RUNS = 4;

  int key;

  /** Where the leaf's {@link BlockRecords} begin and end among the group's. */
  int start;

  private int end;

  long mask;
  int blocks;
  int lastBlock;
  int highestOffset;
  int longestBlock;
  int tids;

  /** Zero while every block is one run of consecutive offsets. */
  int gaps;

  /** The blocks that get a container in the form {@link LeafForm#RUNS}. */
  long runBlocks;

  private int entriesSavedByRuns;

  /** The blocks that get a container in the form {@link LeafForm#BITMAPS}. */
  long denseBlocks;

  int highestDenseOffset;
  private int denseTids;

  /** The bytes of the form {@link LeafForm#CONTAINERS}, its node included. */
  int containerBytes;

  /** The smallest form so far, the bytes that it takes beside the list, and its list entries. */
  LeafForm form = LeafForm.CONTAINERS;

  int formBytes;
  int entries;

  void begin(int leafKey, int firstRecord) {
    key = leafKey;
    start = end = firstRecord;
    mask = runBlocks = denseBlocks = 0;
    highestOffset = longestBlock = gaps = 0;
    entriesSavedByRuns = highestDenseOffset = denseTids = 0;
  }

  /** Counts the records for as long as they ascend within this leaf, and returns where they end. */
  int count(char[] records, int from, int to) {
    int at = from;
    while (at < to) {
      int block = BlockRecords.block(records, at);
      if (block >>> LEVEL_BITS != key || mask >>> block != 0) {
        break;
      }
      int count = BlockRecords.count(records, at);
      int last = records[at + HEADER + count - 1];
      int missing = last - records[at + HEADER] + 1 - count;
      mask |= 1L << block;
      highestOffset = Math.max(highestOffset, last);
      longestBlock = Math.max(longestBlock, count);
      gaps |= missing;
      if (count >= FEW_TIDS) {
        classify(block, count, missing, last);
      }
      at += HEADER + count;
    }
    blocks = Long.bitCount(mask);
    lastBlock = key << LEVEL_BITS | (Long.SIZE - 1 - Long.numberOfLeadingZeros(mask));
    end += at - from;
    return at;
  }

  /** A block must save several times a container's size, which no block does by mere chance. */
  private void classify(int block, int count, int missing, int last) {
    if (count >= 2 * missing + FEW_TIDS) {
      runBlocks |= 1L << block;
      entriesSavedByRuns += count - missing;
    }
    if (count >= last / 4 + FEW_TIDS) {
      denseBlocks |= 1L << block;
      denseTids += count;
      highestDenseOffset = Math.max(highestDenseOffset, last);
    }
  }

  /** Until the last offset of the group's full leaves is known, this chooses as if it had none. */
  void finish() {
    tids = end - start - blocks * HEADER;
    containerBytes = bytes(mask, ContainerWriter.containerBytes(this));
    chooseSmallestForm(0);
  }

  private static int bytes(long blocks, int bytesEach) {
    return NODE_BYTES + Long.bitCount(blocks) * bytesEach;
  }

  /** Takes the last offset of the group's full leaves. */
  void chooseSmallestForm(int fullOffset) {
    choose(LeafForm.LISTED, 0, tids);
    if (runBlocks != 0) {
      int bytes = bytes(runBlocks, ContainerWriter.runBytes(this));
      chooseIfSmaller(LeafForm.RUNS, bytes, tids - entriesSavedByRuns);
    }
    if (denseBlocks != 0) {
      int bytes = bytes(denseBlocks, ContainerWriter.bitmapBytes(highestDenseOffset));
      chooseIfSmaller(LeafForm.BITMAPS, bytes, tids - denseTids);
    }
    int survivors = FANOUT * highestOffset - tids;
    if (mask == -1
        && highestOffset == fullOffset
        && (gaps != 0 || survivors <= MOST_ENTRIES_FOR_RUNS)) {
      chooseIfSmaller(LeafForm.FULL, 0, survivors);
    }
    if (weight(containerBytes, 0) <= weight(formBytes, entries)) {
      chooseContainers();
    }
  }

  void chooseContainers() {
    choose(LeafForm.CONTAINERS, containerBytes, 0);
  }

  private void chooseIfSmaller(LeafForm other, int otherBytes, int otherEntries) {
    if (weight(otherBytes, otherEntries) < weight(formBytes, entries)) {
      choose(other, otherBytes, otherEntries);
    }
  }

  private void choose(LeafForm chosen, int chosenBytes, int chosenEntries) {
    form = chosen;
    formBytes = chosenBytes;
    entries = chosenEntries;
  }

  /** An entry takes one to two and a half bytes, depending on the rest of the list. */
  private static int weight(int bytes, int entries) {
    return 2 * bytes + 3 * entries;
  }

  /** Adds the entries that the chosen form needs, and returns the blocks that have any. */
  long addEntriesTo(ListWriter list, char[] records) {
    if (form == LeafForm.LISTED) {
      list.addAll(records, start, end);
      return mask;
    }
    long skipped = form == LeafForm.BITMAPS ? denseBlocks : 0;
    long inverted = form == LeafForm.FULL ? mask : form == LeafForm.RUNS ? runBlocks : 0;
    long listed = 0;
    int at = start;
    for (long left = mask; left != 0; left &= left - 1) {
      int block = BlockRecords.block(records, at);
      int from = at + HEADER;
      at = BlockRecords.next(records, at);
      int before = list.count();
      if ((inverted >>> block & 1) != 0) {
        int first = form == LeafForm.FULL ? 1 : records[from];
        int last = form == LeafForm.FULL ? highestOffset : records[at - 1];
        list.addMissing(block, records, from, at, first, last);
      } else if ((skipped >>> block & 1) == 0) {
        list.addAll(records, from - HEADER, at);
      }
      listed |= (long) ((before - list.count()) >>> 31) << block;
    }
    return listed;
  }
}
