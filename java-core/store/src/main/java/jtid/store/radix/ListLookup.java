package jtid.store.radix;

/**
 * Looks up scattered TIDs in the lists. One loop finds each TID's bucket and a second searches
 * them, so that the cache misses of each overlap. Neither branches, except at a long bucket.
 */
final class ListLookup extends ScatteredLookup {
  /** Two words are compared at once, after one step of a binary search. */
  private static final int COMPARED_BYTES = 2 * Long.BYTES;

  private static final long LOW_BITS_OF_CHARS = 0x0001000100010001L;

  private final Contents contents;
  private final Image image;
  private final Tree groups;

  /** For each TID: its node, then its bucket as address << 24 | length << 8 | entry bits. */
  private final long[] places = new long[STRIDE];

  private final char[] keys = new char[STRIDE];

  ListLookup(Contents contents) {
    this.contents = contents;
    image = contents.image;
    groups = contents.groups;
  }

  @Override
  long mayHold(long[] tids, int from, int length) {
    long bits = 0;
    for (int i = from; i < from + length; i++) {
      long block = tids[i] >>> 16;
      bits = bits + bits + (contents.filterOf((int) (block >>> Layout.LEVEL_BITS)) >>> block & 1);
    }
    return bits;
  }

  @Override
  int lookUp(long[] tids, int length, byte[] results) {
    groups.findAll(tids, 16 + Layout.LEVEL_BITS, length, places);
    int lengths = findBuckets(tids, length);
    int found = searchBuckets(length, results);
    return lengths <= 2 * COMPARED_BYTES ? found : found + searchLongBuckets(tids, length, results);
  }

  /** Returns the greatest length. A TID that no list can have gets an empty bucket. */
  private int findBuckets(long[] tids, int length) {
    boolean flat = groups.depth == 0;
    int longest = 0;
    for (int i = 0; i < length; i++) {
      long tid = tids[i];
      long group = flat ? groups.rootNodeOf((int) (tid >>> (16 + Lists.GROUP_BITS))) : places[i];
      long word = groups.word(group);
      int index = Layout.offsetIndex(tid);
      int key = Lists.key(word, tid >>> 16, index);
      long inList = (((index >>> Lists.offsetBits(word)) - 1L) & -Layout.address(word)) >> 63;
      long bounds = image.word(Lists.boundsAddress(word, key >>> Lists.entryBits(word)) & inList);
      int bytes = Lists.end(bounds) - Lists.start(bounds);
      places[i] = (word & ~0xFFFFE0L) + ((long) Lists.start(bounds) << 24) + (bytes << 8);
      keys[i] = (char) key;
      longest = Math.max(longest, bytes);
    }
    return longest;
  }

  /** Looks at no more than a bucket's first 32 bytes. */
  private int searchBuckets(int length, byte[] results) {
    int found = 0;
    for (int i = 0; i < length; i++) {
      long place = places[i];
      int wanted = keys[i] & Lists.entryMask(place);
      int bytes = Layout.containerBytes(place);
      long at = Layout.address(place);
      int middle = (int) image.word(at + COMPARED_BYTES) & Lists.entryMask(place);
      int skipped = ((COMPARED_BYTES - bytes) & (middle - wanted - 1)) >> 31 & COMPARED_BYTES;
      long lowBits = LOW_BITS_OF_CHARS | LOW_BITS_OF_CHARS << (Byte.SIZE & Lists.wide(place) - 1);
      int first = firstMatch(image.word(at + skipped), wanted, lowBits);
      int second = firstMatch(image.word(at + skipped + Long.BYTES), wanted, lowBits);
      int bit = first + (second & -(first >>> 6));
      int result = (bit - Byte.SIZE * Math.min(bytes - skipped, COMPARED_BYTES)) >>> 31;
      results[i] = (byte) result;
      found += result;
    }
    return found;
  }

  /** Returns the number of a bit within the first entry that equals {@code wanted}, or else 64. */
  private static int firstMatch(long entries, int wanted, long lowBits) {
    long differences = entries ^ wanted * lowBits;
    // Subtracting sets the top bit of an entry that is zero, and of no entry before the first such.
    long topBits = Long.rotateRight(lowBits, 1);
    return Long.numberOfTrailingZeros((differences - lowBits) & ~differences & topBits);
  }

  /** Returns how many more it has found. */
  private int searchLongBuckets(long[] tids, int length, byte[] results) {
    int found = 0;
    for (int i = 0; i < length; i++) {
      if (Layout.containerBytes(places[i]) > 2 * COMPARED_BYTES && results[i] == 0) {
        long word = groups.word(groups.find(tids[i] >>> (16 + Layout.LEVEL_BITS)));
        results[i] = (byte) Lists.inList(image, word, tids[i]);
        found += results[i];
      }
    }
    return found;
  }
}
