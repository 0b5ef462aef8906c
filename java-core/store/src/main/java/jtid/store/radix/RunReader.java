package jtid.store.radix;

import static jtid.store.radix.Layout.LEVEL_BITS;

import jtid.store.Tids;

/** Looks up a run of 64 consecutive TIDs at once, whichever way they are stored. */
final class RunReader {
  private static final int BYTE_VALUES = 1 << Byte.SIZE;
  private static final int BYTE_WORDS = BYTE_VALUES / Long.SIZE;

  private final Contents contents;
  private final Image image;

  // What the store has of the leaf that was last read.
  private long leaf = -1;
  private long containerBlocks;
  private long leafWord;
  private long groupWord;
  private long listedBlocks;
  private int fullOffset;

  /** The one-byte entries that were last read, as a bitmap with two words of zeroes after it. */
  private final long[] unpacked = new long[BYTE_WORDS + 2];

  /** The address of their array, or of their first bucket's bounds. */
  private long unpackedFrom;

  RunReader(Contents contents) {
    this.contents = contents;
    image = contents.image;
  }

  /** Returns a word whose bit n says whether the store has the packed TID {@code tid + n}. */
  long read(long tid) {
    int index = Layout.offsetIndex(tid);
    long block = tid >>> 16;
    if (index >= Tids.MAX_OFFSET - Long.SIZE) {
      return readSingly(tid);
    }
    if (block >>> LEVEL_BITS != leaf) {
      moveTo(block);
    }
    long found =
        (containerBlocks >>> block & 1) != 0
            ? inContainer(block, index)
            : Layout.below(fullOffset - index);
    return (listedBlocks >>> block & 1) == 0 ? found : found ^ inList(block, index);
  }

  private void moveTo(long block) {
    leaf = block >>> LEVEL_BITS;
    long node = contents.leaves.find(block);
    containerBlocks = contents.leaves.mask(node);
    leafWord = contents.leaves.word(node);
    long group = contents.groups.find(leaf);
    groupWord = contents.groups.word(group);
    fullOffset = Lists.fullOffset(groupWord) & -(int) (contents.groups.mask(group) >>> leaf & 1);
    listedBlocks = Layout.address(groupWord) == 0 ? 0 : contents.filterOf((int) leaf);
  }

  /** For a run that has an offset 0, or may end in the next block. */
  private long readSingly(long tid) {
    long found = 0;
    for (int n = 0; n < Long.SIZE; n++) {
      found |= (long) contents.test(tid + n) << n;
    }
    return found;
  }

  private long inContainer(long block, int index) {
    long container = Layout.container(containerBlocks, leafWord, block);
    int kind = Layout.kind(container);
    int bytes = Layout.containerBytes(container);
    long at = Layout.address(container);
    if (kind == Layout.BITMAP) {
      long from = at + Math.min(index >>> 3, bytes);
      int shift = index & 7;
      long bits = image.word(from) >>> shift | image.word(from + Long.BYTES) << 1 << ~shift;
      return bits & Layout.below(Byte.SIZE * bytes - index);
    }
    if (kind == Layout.ARRAY) {
      if (at != unpackedFrom) {
        unpack(at, at, bytes);
      }
      return bitsFrom(index + 1);
    }
    if (kind == Layout.WIDE_ARRAY) {
      return inWideArray(at, bytes, index);
    }
    long head = image.word(at);
    return Layout.between(
        Containers.runFirst(head, bytes) - 1 - index, Containers.runLast(head, bytes) - 1 - index);
  }

  /** The same bytes usually serve several reads, so they are turned into a bitmap once. */
  private void unpack(long source, long at, int bytes) {
    unpackedFrom = source;
    unpacked[0] = unpacked[1] = unpacked[2] = unpacked[3] = 0;
    for (int i = 0; i < bytes; i++) {
      int bit = (int) image.word(at + i) & 0xFF;
      unpacked[bit >>> 6] |= 1L << bit;
    }
  }

  private long bitsFrom(int first) {
    int word = Math.min(first >>> 6, BYTE_WORDS);
    return unpacked[word] >>> first | unpacked[word + 1] << 1 << ~first;
  }

  private long inWideArray(long at, int bytes, int index) {
    long found = 0;
    long next = Containers.searchWideArray(image, at, bytes / Character.BYTES, index + 1);
    for (int place;
        next < at + bytes && (place = (char) image.word(next) - 1 - index) < Long.SIZE;
        next += Character.BYTES) {
      found |= (long) (~place >>> 31) << place;
    }
    return found;
  }

  private long inList(long block, int index) {
    long word = groupWord;
    if (Lists.excess(word, index) != 0) {
      return 0;
    }
    int firstKey = Lists.key(word, block, index);
    int lastKey = Math.min(firstKey + Long.SIZE - 1, firstKey | ~(-1 << Lists.offsetBits(word)));
    if (Lists.wide(word) != 0) {
      return inWideList(word, firstKey, lastKey);
    }
    long found = 0;
    for (int key = firstKey; key <= lastKey; key = (key | (BYTE_VALUES - 1)) + 1) {
      found |= inNarrowList(word, key) << (key - firstKey);
    }
    return found & -1L >>> ~(lastKey - firstKey);
  }

  /**
   * Returns bits for this key and the following ones, as far as they differ only in the low byte.
   */
  private long inNarrowList(long word, int key) {
    long bounds = Lists.boundsAddress(word, Lists.bucket(word, key & -BYTE_VALUES));
    if (bounds != unpackedFrom) {
      int start = Lists.start(image.word(bounds));
      long last = Lists.boundsAddress(word, Lists.bucket(word, key | (BYTE_VALUES - 1)));
      unpack(bounds, Layout.address(word) + start, Lists.end(image.word(last)) - start);
    }
    return bitsFrom(key & (BYTE_VALUES - 1));
  }

  private long inWideList(long word, int firstKey, int lastKey) {
    long found = 0;
    for (int bucket = Lists.bucket(word, firstKey);
        bucket <= Lists.bucket(word, lastKey);
        bucket++) {
      long bounds = image.word(Lists.boundsAddress(word, bucket));
      int high = bucket << Lists.bucketBits(word);
      int wanted = Math.max(firstKey, high) & Lists.entryMask(word);
      for (int at = Lists.search(image, word, bounds, wanted), key;
          at < Lists.end(bounds) && (key = high | Lists.entry(image, word, at)) <= lastKey;
          at += Character.BYTES) {
        found |= 1L << (key - firstKey);
      }
    }
    return found;
  }
}
