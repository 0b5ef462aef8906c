package jtid.store.radix;

import jtid.store.Tids;

/**
 * The layout of a group's word and list, and the search for one TID.
 *
 * <pre>
 * word    entries' address &lt;&lt; 24 | last offset of full leaves &lt;&lt; 12 | offset bits &lt;&lt; 6 | bucket bits
 * list    u16 start of bucket n | .. | u16 start of bucket 0 | entries
 * key     (block mod 4096) &lt;&lt; offset bits | offset - 1
 * </pre>
 *
 * A key's bucket is what lies above its low {@code bucket bits}. With up to 8 of those, an entry is
 * the key's low byte, and with 9 to 16 its low two bytes. Entries ascend strictly within a bucket.
 * A start counts bytes from the first entry, and a bucket ends where the next one starts. The
 * starts run backwards so that one address finds both them and the entries. It is 0 if there is no
 * list.
 */
final class Lists {
  static final int GROUP_BITS = 2 * Layout.LEVEL_BITS;
  static final int GROUP_BLOCKS = 1 << GROUP_BITS;

  /** Enough for the largest heap page. A leaf with a higher offset always has containers. */
  static final int MAX_OFFSET = 2048;

  /** What a start can count. */
  static final int MAX_ENTRY_BYTES = 0xFFFF;

  private Lists() {}

  static long groupWord(long entries, int fullOffset, int offsetBits, int bucketBits) {
    return entries << Layout.ADDRESS_SHIFT
        | (long) fullOffset << 12
        | (long) offsetBits << 6
        | bucketBits;
  }

  static int fullOffset(long word) {
    return (int) word >>> 12 & 0xFFF;
  }

  static int offsetBits(long word) {
    return (int) word >>> 6 & 0x1F;
  }

  static int bucketBits(long word) {
    return (int) word & 0x1F;
  }

  static int entryMask(long word) {
    return wide(word) == 0 ? 0xFF : 0xFFFF;
  }

  /** Returns 1 if entries take two bytes, or else 0. */
  static int wide(long word) {
    return (Byte.SIZE - bucketBits(word)) >>> 31;
  }

  static int key(long word, long block, int offsetIndex) {
    return ((int) block & (GROUP_BLOCKS - 1)) << ((int) word >>> 6) | offsetIndex;
  }

  /** Returns 0 if keys have room for this offset. Shifts ignore the word's other fields. */
  static int excess(long word, int offsetIndex) {
    return offsetIndex >>> ((int) word >>> 6);
  }

  static int bucket(long word, int key) {
    return key >>> (int) word;
  }

  /** Returns where a bucket's end is, which its start follows. */
  static long boundsAddress(long word, int bucket) {
    return Layout.address(word) - Character.BYTES * (bucket + 2L);
  }

  static int start(long bounds) {
    return (int) bounds >>> Character.SIZE;
  }

  static int end(long bounds) {
    return (char) bounds;
  }

  /** Returns 1 if the TID is within the range of a full leaf of this group, or else 0. */
  static int inFullLeaf(long mask, long word, long tid) {
    int inRange = (Layout.offsetIndex(tid) - fullOffset(word)) >>> 31;
    return (int) (mask >>> (tid >>> Layout.LEAF_SHIFT)) & inRange;
  }

  /** Returns 1 if the TID is in this group's list, or else 0. */
  static int inList(Image image, long word, long tid) {
    int index = Layout.offsetIndex(tid);
    if (Layout.address(word) == 0 || excess(word, index) != 0) {
      return 0;
    }
    int key = key(word, Tids.block(tid), index);
    long bounds = image.word(boundsAddress(word, bucket(word, key)));
    int at = search(image, word, bounds, key & entryMask(word));
    return at < end(bounds) && entry(image, word, at) == (key & entryMask(word)) ? 1 : 0;
  }

  /** Finds a bucket's first entry that is at least {@code wanted}, or else the bucket's end. */
  static int search(Image image, long word, long bounds, int wanted) {
    int wide = wide(word);
    int low = start(bounds);
    for (int left = (end(bounds) - low) >>> wide; left > 0; left >>>= 1) {
      int below = (entry(image, word, low + (left >>> 1 << wide)) - wanted) >> 31;
      low += (left + 1) >>> 1 << wide & below;
    }
    return low;
  }

  /** Reads the entry that is {@code at} bytes after the first. */
  static int entry(Image image, long word, int at) {
    return (int) image.word(Layout.address(word) + at) & entryMask(word);
  }
}
