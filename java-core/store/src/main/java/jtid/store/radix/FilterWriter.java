package jtid.store.radix;

/**
 * Builds the filter that spares most scattered lookups the search of a list. A block's bit is its
 * number modulo the filter's length, so the filter is halved by folding it, once its size is known.
 */
final class FilterWriter {
  /** 256 kB. A filter beyond the processor's nearer caches would save little. */
  private static final int MAX_WORDS = 1 << 15;

  /** With this many bits for each listed block, few others share its bit. */
  private static final int AMPLE_BITS = 16;

  /** What the filter may always take. */
  private static final int SMALL_BYTES = 12 << 10;

  /** No longer than the leaves so far need; once it is longest, their numbers wrap round. */
  private long[] words = {};

  private int firstLeaf;
  private int lastLeaf;
  private long blocks;
  private long spareBytes = SMALL_BYTES;

  /** Adds the blocks of a leaf that have list entries. Leaves come in ascending order. */
  void add(int leaf, long mask) {
    if (blocks == 0) {
      firstLeaf = leaf;
    }
    if (leaf - firstLeaf >= words.length && words.length < MAX_WORDS) {
      lengthen(Math.min(4 * Integer.highestOneBit(leaf - firstLeaf + 1), MAX_WORDS));
    }
    words[leaf & (words.length - 1)] |= mask;
    lastLeaf = leaf;
    blocks += Long.bitCount(mask);
  }

  private void lengthen(int length) {
    long[] longer = new long[length];
    for (int old = firstLeaf; old < firstLeaf + words.length; old++) {
      longer[old & (longer.length - 1)] = words[old & (words.length - 1)];
    }
    words = longer;
  }

  /**
   * Accounts for a list. The filter gets what keeps the lists within 1.25 times a Roaring bitmap,
   * which takes 2 bytes for an entry, and 8 for each stretch of 65536 keys that has any.
   */
  void addList(int entries, int keys, int bytes) {
    int stretches = Math.min(keys >>> Character.SIZE, entries / 2);
    spareBytes += (2L * entries + 8L * stretches) * 5 / 4 - bytes - Layout.NODE_BYTES;
  }

  /** Appends the filter and returns its length in words, which is 0 only if there is no list. */
  int write(Staging image) {
    if (blocks == 0) {
      return 0;
    }
    int length = chooseLength();
    if (2 * blocks > (long) length * Long.SIZE) {
      // Most TIDs would pass, so let all.
      image.add(-1);
      return 1;
    }
    if (length > words.length) {
      lengthen(length);
    }
    for (int half = words.length / 2; half >= length; half /= 2) {
      fold(half);
    }
    for (int i = 0; i < length; i++) {
      image.add(words[i]);
    }
    return length;
  }

  private int chooseLength() {
    int affordable = (int) Math.clamp(spareBytes / Long.BYTES, SMALL_BYTES / Long.BYTES, MAX_WORDS);
    // Words beyond the listed leaves' own still turn away the TIDs of the rest of the table.
    int leaves = Math.max(lastLeaf - firstLeaf + 1, SMALL_BYTES / Long.BYTES);
    int useful = (int) Math.min(leaves, blocks * AMPLE_BITS / Long.SIZE + 1);
    return Integer.highestOneBit(Math.min(affordable, 2 * useful - 1));
  }

  private void fold(int half) {
    for (int i = 0; i < half; i++) {
      words[i] |= words[half + i];
    }
  }
}
