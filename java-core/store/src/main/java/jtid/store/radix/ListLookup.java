package jtid.store.radix;

import static jtid.store.radix.Stride.NARROW_BYTES;
import static jtid.store.radix.Stride.WIDE_BYTES;

import java.util.Arrays;

/**
 * Looks up scattered TIDs in the lists: finds each one's bucket, and searches up to 15 entries of
 * it without a branch. Longer buckets, and those of a rare width, are then searched one by one.
 */
final class ListLookup extends ScatteredLookup {
  /** Two words are compared at once; for two-byte entries, after one step of a binary search. */
  private static final int COMPARED_BYTES = 2 * Long.BYTES;

  /** The bits of a place that only a bucket of 16 or more entries has. */
  private static final int LONG_BUCKET = 0xE0_F000;

  /** A width of entries that fewer than one list in so many has isn't worth a loop of its own. */
  private static final int RARE = 8;

  private static final long LOW_BITS = 0x0001000100010001L;
  private static final long HIGH_BITS = 0x8000800080008000L;

  /** The bits of a place that leave its TID to {@link #searchSingly}. */
  private final int searchedSingly;

  private final long[] inWideBuckets = new long[Stride.WORDS];

  ListLookup(Contents contents) {
    super(
        contents.groups,
        Directory.rootOf(contents.groups, Layout.LEAF_SHIFT),
        Directory.filterOf(contents));
    searchedSingly = LONG_BUCKET | rareWidth(contents.groups);
  }

  private static int rareWidth(Tree groups) {
    int lists = 0;
    int wide = 0;
    for (NodeCursor group = new NodeCursor(groups); group.next(); ) {
      lists += Layout.address(group.word()) == 0 ? 0 : 1;
      wide += Lists.wide(group.word());
    }
    return wide * RARE < lists ? WIDE_BYTES : (lists - wide) * RARE < lists ? NARROW_BYTES : 0;
  }

  @Override
  void lookUp(Stride stride, long[] found) {
    stride.findBounds();
    image.gather(stride.places, stride.length, stride.heads);
    long seen = stride.findBuckets();
    if ((seen & NARROW_BYTES & ~searchedSingly) == 0) {
      Arrays.fill(found, 0);
    } else {
      image.gatherPairs(stride.places, stride.length, stride.heads, stride.tails);
      stride.testBytes(stride.keys, 0xFF, found);
    }
    if ((seen & WIDE_BYTES & ~searchedSingly) != 0) {
      searchWide(stride, inWideBuckets);
      for (int word = 0; word < Stride.WORDS; word++) {
        found[word] |= inWideBuckets[word];
      }
    }
    if ((seen & searchedSingly) != 0) {
      searchSingly(stride, found);
    }
  }

  private void searchWide(Stride stride, long[] found) {
    long bits = 0;
    for (int i = stride.length - 1; i >= 0; i--) {
      long at = Layout.address(stride.places[i]);
      int bytes = ((int) stride.places[i] & WIDE_BYTES) >>> Character.SIZE;
      int key = (char) stride.keys[i];
      int middle = (char) image.word(at + COMPARED_BYTES);
      int skipped = ((COMPARED_BYTES - bytes) & ~(key - middle)) >> 31 & COMPARED_BYTES;
      int left = Math.min(bytes - skipped, COMPARED_BYTES);
      int first = firstMatch(image.word(at + skipped), key);
      int second = firstMatch(image.word(at + skipped + Long.BYTES), key);
      bits = bits + bits + ((first + (second & -(first >>> 6)) - Byte.SIZE * left) >>> 31);
      found[i >>> 6] = bits;
    }
  }

  /** Returns the number of a bit within the first entry that equals {@code key}, or else 64. */
  private static int firstMatch(long entries, int key) {
    long differences = entries ^ key * LOW_BITS;
    // Subtracting sets the top bit of an entry that is zero, and of no entry before the first such.
    return Long.numberOfTrailingZeros((differences - LOW_BITS) & ~differences & HIGH_BITS);
  }

  /** The other searches saw at most a part of these buckets. */
  private void searchSingly(Stride stride, long[] found) {
    for (int i = 0; i < stride.length; i++) {
      if ((stride.places[i] & searchedSingly) != 0) {
        set(found, i, Lists.inList(image, stride.words[i], stride.tids[i]));
      }
    }
  }
}
