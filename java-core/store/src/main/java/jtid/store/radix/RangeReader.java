package jtid.store.radix;

import static jtid.store.radix.Layout.FANOUT;
import static jtid.store.radix.Layout.LEVEL_BITS;

import jtid.store.Tids;

/** Reads all that a store has of a range of blocks, whichever way it is stored. */
final class RangeReader {
  private final Contents contents;
  private final Image image;
  private final Tree leaves;
  private final Tree groups;
  private final ListReader list;

  RangeReader(Contents contents) {
    this.contents = contents;
    image = contents.image;
    leaves = contents.leaves;
    groups = contents.groups;
    list = new ListReader(image);
  }

  /** Says whether any block from {@code first} to {@code last} has a TID. */
  boolean holdsAny(long first, long last) {
    if (first > last) {
      return false;
    }
    if (leaves.hasAny(first, last) || groups.hasAny(first >>> LEVEL_BITS, last >>> LEVEL_BITS)) {
      return true;
    }
    for (long block = first; block <= last; block = (block | (Lists.GROUP_BLOCKS - 1)) + 1) {
      list.open(groups.word(groups.find(block >>> LEVEL_BITS)), block, last);
      if (list.next() != ListReader.END) {
        return true;
      }
    }
    return false;
  }

  /**
   * Fills in a bitmap for each block, in which bit n stands for offset n.
   *
   * @param words the length of each bitmap; offsets that don't fit are left out
   * @param stride the distance from one bitmap's start to the next
   * @param bits holds the bitmaps, which must be all zero
   * @return false if the blocks have no TID
   */
  boolean addBitmaps(long first, int blocks, int words, int stride, long[] bits) {
    boolean any = false;
    long last = first + blocks - 1;
    for (long block = first; block <= last; block = (block | (FANOUT - 1)) + 1) {
      long lastInLeaf = Math.min(last, block | (FANOUT - 1));
      int from = (int) (block - first) * stride;
      if (!leaves.isEmpty()) {
        any |= addContainers(block, lastInLeaf, words, stride, bits, from);
      }
      if (!groups.isEmpty()) {
        any |= addFromGroup(block, lastInLeaf, words, stride, bits, from);
      }
    }
    return any;
  }

  /** Takes blocks of one leaf. */
  private boolean addContainers(
      long first, long last, int words, int stride, long[] bits, int from) {
    long leaf = leaves.find(first);
    long mask = leaves.mask(leaf);
    long wanted = (mask & Layout.between(first, last)) >>> first;
    if (wanted == 0) {
      return false;
    }
    long container = Layout.container(mask, leaves.word(leaf), first);
    int kind = Layout.kind(container);
    int bytes = Layout.containerBytes(container);
    for (long at = Layout.address(container); wanted != 0; wanted &= wanted - 1, at += bytes) {
      int to = from + Long.numberOfTrailingZeros(wanted) * stride;
      if (kind == Layout.BITMAP) {
        addBitmap(at, bytes, bits, to, words);
      } else if (Layout.isRun(kind)) {
        long head = image.word(at);
        addRun(Containers.runFirst(head, bytes), Containers.runLast(head, bytes), bits, to, words);
      } else {
        addArray(at, bytes, kind == Layout.ARRAY ? 1 : Character.BYTES, bits, to, words);
      }
    }
    return true;
  }

  /** Takes blocks of one leaf, whose containers are already in the bitmaps. */
  private boolean addFromGroup(
      long first, long last, int words, int stride, long[] bits, int from) {
    long leafNumber = first >>> LEVEL_BITS;
    long group = groups.find(leafNumber);
    long word = groups.word(group);
    boolean any = (groups.mask(group) >>> leafNumber & 1) != 0;
    for (int i = 0; any && i <= (int) (last - first); i++) {
      addRun(1, Lists.fullOffset(word), bits, from + i * stride, words);
    }
    if (Layout.address(word) == 0
        || (contents.filterOf((int) leafNumber) & Layout.between(first, last)) == 0) {
      return any;
    }
    list.open(word, first, last);
    for (long tid = list.next(); tid != ListReader.END; tid = list.next()) {
      any = true;
      int at = Tids.offset(tid) / Long.SIZE;
      if (at < words) {
        bits[from + (int) ((tid >>> 16) - first) * stride + at] ^= 1L << tid;
      }
    }
    return any;
  }

  /** A container starts at offset 1, so each of its bits moves up by one. */
  private void addBitmap(long at, int bytes, long[] bits, int from, int words) {
    int wholeWords = Math.min(bytes / Long.BYTES, words);
    long carry = 0;
    for (int word = 0; word < wholeWords; word++) {
      long stored = image.word(at + (long) word * Long.BYTES);
      bits[from + word] = stored << 1 | carry;
      carry = stored >>> (Long.SIZE - 1);
    }
    if (wholeWords < words) {
      long rest = image.word(at + (long) wholeWords * Long.BYTES) & ~(-1L << (Byte.SIZE * bytes));
      bits[from + wholeWords] = rest << 1 | carry;
    }
  }

  private static void addRun(int first, int last, long[] bits, int from, int words) {
    for (int word = 0; word < words; word++) {
      int base = word * Long.SIZE;
      bits[from + word] = below(last + 1 - base) & ~below(first - base);
    }
  }

  private void addArray(long at, int bytes, int width, long[] bits, int from, int words) {
    for (int i = 0; i < bytes; i += width) {
      int offset = (int) image.word(at + i) & ~(-1 << (Byte.SIZE * width));
      if (offset < words * Long.SIZE) {
        bits[from + offset / Long.SIZE] |= 1L << offset;
      }
    }
  }

  /** Returns a word with its lowest {@code count} bits set; the count may be out of range. */
  private static long below(int count) {
    return (~(-1L << count) | ((Long.SIZE - 1 - count) >> 31)) & ~(count >> 31);
  }
}
