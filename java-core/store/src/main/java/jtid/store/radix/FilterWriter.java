package jtid.store.radix;

import java.util.Arrays;

/**
 * Builds the filter that spares most scattered lookups the search of a list. A block's bit is its
 * number modulo the filter's length, so the filter can be folded to its length once that is known.
 */
final class FilterWriter {
  /** 256 kB. A filter beyond the processor's nearer caches would save little. */
  private static final int MAX_WORDS = 1 << 15;

  /** One long loop would stay in the interpreter. */
  private static final int FOLDED_PER_CALL = 64;

  /** With this many bits for each listed block, few others share its bit. */
  private static final int AMPLE_BITS = 16;

  /** What the filter may always take. */
  private static final int SMALL_BYTES = 12 << 10;

  /** A word for each leaf from the first; beyond {@link #MAX_WORDS} they wrap round. */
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
    int index = (leaf - firstLeaf) & (MAX_WORDS - 1);
    if (index >= words.length) {
      words = Arrays.copyOf(words, Math.min(2 * index + 1, MAX_WORDS));
    }
    words[index] |= mask;
    lastLeaf = leaf;
    blocks += Long.bitCount(mask);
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
    long[] folded = new long[length];
    int used = Math.min(lastLeaf - firstLeaf + 1, words.length);
    for (int from = 0; from < used; from += FOLDED_PER_CALL) {
      fold(from, Math.min(from + FOLDED_PER_CALL, used), folded);
    }
    image.add(folded, length);
    return length;
  }

  private int chooseLength() {
    int affordable = (int) Math.clamp(spareBytes / Long.BYTES, SMALL_BYTES / Long.BYTES, MAX_WORDS);
    // Words beyond the listed leaves' own still turn away the TIDs of the rest of the table.
    int leaves = Math.max(lastLeaf - firstLeaf + 1, SMALL_BYTES / Long.BYTES);
    int useful = (int) Math.min(leaves, blocks * AMPLE_BITS / Long.SIZE + 1);
    return Integer.highestOneBit(Math.min(affordable, 2 * useful - 1));
  }

  private void fold(int from, int to, long[] folded) {
    for (int i = from; i < to; i++) {
      folded[(firstLeaf + i) & (folded.length - 1)] |= words[i];
    }
  }
}
