package jtid.store.radix;

import java.util.Arrays;

/**
 * Looks up scattered TIDs in the lists. One loop finds each TID's group, the next its bucket, and
 * the last searches that. So their cache misses overlap, and each fits the registers. None
 * branches, but the rare long buckets are searched again at the end.
 */
final class ListLookup extends ScatteredLookup {
  /** Two words are compared at once; for two-byte entries, after one step of a binary search. */
  private static final int COMPARED_BYTES = 2 * Long.BYTES;

  /** The bits of {@link #lengths} that only a bucket of 16 or more entries has. */
  private static final int LONG_BUCKET = 0xFFE0_FFF0;

  private static final int NARROW = 0x0000_FFFF;
  private static final int WIDE = 0xFFFF_0000;

  /** A width of entries that fewer than one list in so many has isn't worth a loop of its own. */
  private static final int RARE = 8;

  private static final long LOW_BITS_OF_CHARS = 0x0001000100010001L;

  private final Image image;
  private final Tree groups;
  private final long filter;
  private final long filterMask;

  /** The bits of {@link #lengths} that leave a TID to {@link #searchSingly}. */
  private final int searchedSingly;

  /** For each TID in turn: a node, its group's word, and its bucket's address << 24 | its key. */
  private final long[] places = new long[STRIDE];

  /** The bytes of each TID's bucket: in the upper half if its entries are wide, else the lower. */
  private final int[] lengths = new int[STRIDE];

  ListLookup(Contents contents) {
    image = contents.image;
    groups = contents.groups;
    filter = contents.filter;
    filterMask = (contents.filterWords - 1L) * Long.BYTES;
    searchedSingly = LONG_BUCKET | rareWidth(groups);
  }

  private static int rareWidth(Tree groups) {
    int lists = 0;
    int wide = 0;
    for (NodeCursor group = new NodeCursor(groups); group.next(); ) {
      lists += Layout.address(group.word()) == 0 ? 0 : 1;
      wide += Lists.wide(group.word());
    }
    return wide * RARE < lists ? WIDE : (lists - wide) * RARE < lists ? NARROW : 0;
  }

  @Override
  long mayHold(long[] tids, int from, int length) {
    long bits = 0;
    for (int i = from; i < from + length; i++) {
      long block = tids[i] >>> 16;
      bits = bits + bits + (image.word(filter + (block >>> 3 & filterMask)) >>> block & 1);
    }
    return bits;
  }

  @Override
  int lookUp(long[] tids, int length, byte[] results) {
    groups.findAll(tids, 16 + Layout.LEVEL_BITS, length, places);
    findGroups(tids, length);
    int seen = findBuckets(tids, length);
    Arrays.fill(results, 0, length, (byte) 0);
    int found = (seen & NARROW & ~searchedSingly) == 0 ? 0 : searchNarrow(length, results);
    found += (seen & WIDE & ~searchedSingly) == 0 ? 0 : searchWide(length, results);
    return (seen & searchedSingly) == 0 ? found : found + searchSingly(tids, length, results);
  }

  private void findGroups(long[] tids, int length) {
    boolean flat = groups.depth == 0;
    for (int i = 0; i < length; i++) {
      int key = (int) (tids[i] >>> (16 + Lists.GROUP_BITS));
      places[i] = groups.word(flat ? groups.rootNodeOf(key) : places[i]);
    }
  }

  /** Returns all lengths ORed. A TID that no list can have gets an empty bucket. */
  private int findBuckets(long[] tids, int length) {
    int seen = 0;
    for (int i = 0; i < length; i++) {
      long word = places[i];
      int index = Layout.offsetIndex(tids[i]);
      int key = Lists.key(word, tids[i] >>> 16, index);
      long at = Lists.boundsAddress(word, Lists.bucket(word, key));
      // Without a list, the address is negative.
      long bounds = image.word(at & (Lists.excess(word, index) - 1L & ~at) >> 63);
      int start = Lists.start(bounds);
      int bytes = (Lists.end(bounds) - start) << (Character.SIZE * Lists.wide(word));
      places[i] = (Layout.address(word) + start) << 24 | (char) key;
      lengths[i] = bytes;
      seen |= bytes;
    }
    return seen;
  }

  private int searchNarrow(int length, byte[] results) {
    int found = 0;
    for (int i = 0; i < length; i++) {
      long place = places[i];
      int bytes = lengths[i] & (COMPARED_BYTES - 1);
      int result = compare(Layout.address(place), bytes, place & 0xFF, Containers.LOW_BITS);
      results[i] |= (byte) result;
      found += result;
    }
    return found;
  }

  private int searchWide(int length, byte[] results) {
    int found = 0;
    for (int i = 0; i < length; i++) {
      long place = places[i];
      long at = Layout.address(place);
      int bytes = lengths[i] >>> Character.SIZE;
      int middle = (char) image.word(at + COMPARED_BYTES);
      int skipped = ((COMPARED_BYTES - bytes) & ~((char) place - middle)) >> 31 & COMPARED_BYTES;
      int left = Math.min(bytes - skipped, COMPARED_BYTES);
      int result = compare(at + skipped, left, (char) place, LOW_BITS_OF_CHARS);
      results[i] |= (byte) result;
      found += result;
    }
    return found;
  }

  /** Returns 1 if an entry within so many bytes, 16 at most, is the wanted one, or else 0. */
  private int compare(long at, int bytes, long wanted, long lowBits) {
    int first = firstMatch(image.word(at), wanted, lowBits);
    int second = firstMatch(image.word(at + Long.BYTES), wanted, lowBits);
    return (first + (second & -(first >>> 6)) - Byte.SIZE * bytes) >>> 31;
  }

  /** Returns the number of a bit within the first entry that equals {@code wanted}, or else 64. */
  private static int firstMatch(long entries, long wanted, long lowBits) {
    long differences = entries ^ wanted * lowBits;
    // Subtracting sets the top bit of an entry that is zero, and of no entry before the first such.
    long topBits = Long.rotateRight(lowBits, 1);
    return Long.numberOfTrailingZeros((differences - lowBits) & ~differences & topBits);
  }

  /** The other searches saw at most a part of these buckets. Returns how many more it has found. */
  private int searchSingly(long[] tids, int length, byte[] results) {
    int found = 0;
    for (int i = 0; i < length; i++) {
      if ((lengths[i] & searchedSingly) != 0 && results[i] == 0) {
        long word = groups.word(groups.find(tids[i] >>> (16 + Layout.LEVEL_BITS)));
        results[i] = (byte) Lists.inList(image, word, tids[i]);
        found += results[i];
      }
    }
    return found;
  }
}
