package jtid.store.radix;

import static jtid.store.radix.Layout.FANOUT;
import static jtid.store.radix.Layout.LEVEL_BITS;

import jtid.store.BlockCursor;
import jtid.store.Tids;

/** Merges the blocks that have containers, those of full leaves, and the lists' entries. */
final class RadixCursor implements BlockCursor {
  /** Sorts after every block. */
  private static final long END = ListReader.END >>> 16;

  private final RadixStore store;
  private final Image image;
  private int block;

  private final NodeCursor leaves;
  private long unvisitedBlocks;
  private int kind;
  private int containerBytes;
  private long nextContainer;
  private long nextContainerBlock;

  private final NodeCursor groupsOfFullLeaves;
  private long unvisitedFullLeaves;
  private long nextFullBlock;

  private final NodeCursor groupsOfLists;
  private final ListReader list;
  private long nextEntry;

  RadixCursor(RadixStore store) {
    this.store = store;
    image = store.contents.image;
    leaves = new NodeCursor(store.contents.leaves);
    groupsOfFullLeaves = new NodeCursor(store.contents.groups);
    groupsOfLists = new NodeCursor(store.contents.groups);
    list = new ListReader(image);
    advanceLeaf();
    advanceFullLeaf();
    advanceGroup();
  }

  @Override
  public int next(char[] offsets, int from) {
    store.checkOpen();
    long next = Math.min(Math.min(nextContainerBlock, nextFullBlock), nextEntry >>> 16);
    if (next == END) {
      return 0;
    }
    block = (int) next;
    int end;
    if (next == nextContainerBlock) {
      end = decodeContainer(next, offsets, from);
      advanceContainer();
    } else if (next == nextFullBlock) {
      end = decodeRun(next, 1, Lists.fullOffset(groupsOfFullLeaves.word()), offsets, from);
      if (++nextFullBlock % FANOUT == 0) {
        advanceFullLeaf();
      }
    } else {
      end = decodeEntries(next, offsets, from);
    }
    return end - from;
  }

  @Override
  public int block() {
    return block;
  }

  private void advanceContainer() {
    unvisitedBlocks &= unvisitedBlocks - 1;
    nextContainer += containerBytes;
    nextContainerBlock =
        (nextContainerBlock & -FANOUT) | Long.numberOfTrailingZeros(unvisitedBlocks);
    if (unvisitedBlocks == 0) {
      advanceLeaf();
    }
  }

  private void advanceLeaf() {
    if (!leaves.next()) {
      nextContainerBlock = END;
      return;
    }
    unvisitedBlocks = leaves.mask();
    kind = Layout.kind(leaves.word());
    containerBytes = Layout.containerBytes(leaves.word());
    nextContainer = Layout.address(leaves.word());
    nextContainerBlock = leaves.firstIndex() + Long.numberOfTrailingZeros(unvisitedBlocks);
  }

  private void advanceFullLeaf() {
    while (unvisitedFullLeaves == 0) {
      if (!groupsOfFullLeaves.next()) {
        nextFullBlock = END;
        return;
      }
      unvisitedFullLeaves = groupsOfFullLeaves.mask();
    }
    long leaf = groupsOfFullLeaves.firstIndex() + Long.numberOfTrailingZeros(unvisitedFullLeaves);
    unvisitedFullLeaves &= unvisitedFullLeaves - 1;
    nextFullBlock = leaf << LEVEL_BITS;
  }

  /** Returns the offset of the entry that it has passed. */
  private int takeEntry() {
    int offset = Tids.offset(nextEntry);
    nextEntry = list.next();
    if (nextEntry == ListReader.END) {
      advanceGroup();
    }
    return offset;
  }

  private void advanceGroup() {
    nextEntry = ListReader.END;
    while (nextEntry == ListReader.END && groupsOfLists.next()) {
      list.open(groupsOfLists.word(), groupsOfLists.firstIndex() << LEVEL_BITS, END);
      nextEntry = list.next();
    }
  }

  private int decodeContainer(long number, char[] offsets, int from) {
    if (kind == Layout.BITMAP) {
      return decodeBitmap(nextContainer, offsets, from);
    }
    if (!Layout.isRun(kind)) {
      return decodeArray(nextContainer, offsets, from);
    }
    long head = image.word(nextContainer);
    int first = Containers.runFirst(head, containerBytes);
    return decodeRun(number, first, Containers.runLast(head, containerBytes), offsets, from);
  }

  /** Leaves out the block's list entries, which all lie inside the run. */
  private int decodeRun(long number, int first, int last, char[] offsets, int from) {
    int end = from;
    int start = first;
    while (nextEntry >>> 16 == number) {
      int survivor = takeEntry();
      end = Consecutive.write(start, survivor - 1, offsets, end);
      start = survivor + 1;
    }
    return Consecutive.write(start, last, offsets, end);
  }

  private int decodeEntries(long number, char[] offsets, int from) {
    int end = from;
    while (nextEntry >>> 16 == number) {
      offsets[end++] = (char) takeEntry();
    }
    return end;
  }

  private int decodeBitmap(long at, char[] offsets, int from) {
    int end = from;
    int start = 0;
    do {
      long bits = image.word(at + start);
      bits &= -1L >>> (Byte.SIZE * Math.max(start + Long.BYTES - containerBytes, 0));
      for (int base = start * Byte.SIZE + 1; bits != 0; bits &= bits - 1) {
        offsets[end++] = (char) (base + Long.numberOfTrailingZeros(bits));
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
      int offset = (int) image.word(at + i) & offsetMask;
      offsets[end] = (char) offset;
      end += (previous - offset) >>> 31;
      previous = offset;
    }
    return end;
  }
}
