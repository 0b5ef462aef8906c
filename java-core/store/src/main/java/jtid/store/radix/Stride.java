package jtid.store.radix;

import java.util.Arrays;
import jtid.store.Tids;

/**
 * Some scattered TIDs on their way through a lookup, and the arithmetic of each step.
 *
 * <p>A step that finds something writes its {@link #places}. {@link Image#gather} then reads them
 * all, so that their cache misses overlap, and the next step works on what was read. No step
 * branches or reads the image. So even a TID that has nothing gets a place that can be read.
 *
 * <p>A step that tests writes a bit for each TID, the first lowest. It runs backwards, so that its
 * last store to each word is the complete one.
 */
class Stride {
  static final int CAPACITY = 256;
  static final int WORDS = CAPACITY / Long.SIZE;

  /** The length is a multiple of this, so that vectors leave no TIDs over. */
  static final int MAX_LANES = 8;

  /** The bits of a place that hold the length of a bucket of one-byte entries. */
  static final int NARROW_BYTES = 0xFF00;

  /** The same for two-byte entries. */
  static final int WIDE_BYTES = 0xFF_0000;

  final long[] tids = new long[CAPACITY];
  int length;

  /** The two halves of each TID's node. */
  final long[] masks = new long[CAPACITY];

  final long[] words = new long[CAPACITY];

  /** Each has an address, as a node's word has, and below it a container's or bucket's length. */
  final long[] places = new long[CAPACITY];

  /** The word at each place, and the one after it. */
  final long[] heads = new long[CAPACITY];

  final long[] tails = new long[CAPACITY];

  /** Each TID's key in its group's list. */
  final long[] keys = new long[CAPACITY];

  /** Takes the number of {@link #tids} written. The padding has offset 0, which is never found. */
  final void begin(int count) {
    length = (count + MAX_LANES - 1) & -MAX_LANES;
    Arrays.fill(tids, count, length, 0);
  }

  boolean usesVectors() {
    return false;
  }

  void findElements(Directory directory) {
    for (int i = 0; i < length; i++) {
      places[i] = directory.elementOf(tids[i]) << Layout.ADDRESS_SHIFT;
    }
  }

  /** Takes how far a TID must be shifted to give the key of its node's child. */
  final void findChildren(Tree tree, int shift) {
    for (int i = 0; i < length; i++) {
      places[i] = tree.child(masks[i], words[i], tids[i] >>> shift) << Layout.ADDRESS_SHIFT;
    }
  }

  /**
   * Finds each TID's container, or for {@link Layout#BITMAP} its byte in there. Returns whether any
   * container is of another kind.
   */
  boolean findContainers(int kind) {
    int byteShift = byteShift(kind);
    long differences = 0;
    for (int i = 0; i < length; i++) {
      long tid = tids[i];
      long word = words[i];
      // The block's own bit becomes the sign, with the blocks before it below.
      long upToBlock = masks[i] << ~(tid >>> 16);
      int bytes = Layout.containerBytes(word);
      int fromEnd = (Layout.offsetIndex(tid) >>> byteShift) - bytes;
      long skipped = (long) Long.bitCount(upToBlock) * bytes + fromEnd;
      places[i] = (word + (skipped << Layout.ADDRESS_SHIFT)) & ((upToBlock & fromEnd) >> 63);
      differences |= (word ^ kind) & (upToBlock >> 63);
    }
    return Layout.kind(differences) != 0;
  }

  /** Returns the shift that turns an offset's index into the container's byte to read. */
  static int byteShift(int kind) {
    return kind == Layout.BITMAP ? 3 : Character.SIZE;
  }

  /** Finds the bounds of each TID's bucket. A TID that no list can have gets an empty one. */
  void findBounds() {
    for (int i = 0; i < length; i++) {
      long word = words[i];
      int index = Layout.offsetIndex(tids[i]);
      int key = Lists.key(word, tids[i] >>> 16, index);
      long at = Lists.boundsAddress(word, Lists.bucket(word, key));
      keys[i] = key;
      // Without a list, the address is negative.
      places[i] = (at & (Lists.excess(word, index) - 1L & ~at) >> 63) << Layout.ADDRESS_SHIFT;
    }
  }

  /** Finds each TID's bucket, with its bytes up to 255. Returns all places ORed. */
  long findBuckets() {
    long seen = 0;
    for (int i = 0; i < length; i++) {
      long word = words[i];
      int start = Lists.start(heads[i]);
      int bytes = Math.min(Lists.end(heads[i]) - start, 0xFF);
      places[i] =
          (Layout.address(word) + start) << Layout.ADDRESS_SHIFT
              | bytes << (Byte.SIZE << Lists.wide(word));
      seen |= places[i];
    }
    return seen;
  }

  /**
   * Tests bit {@code (tid - less) >>> shift & mask} of each head: a block's in a filter's word, or
   * an offset's in a bitmap's byte.
   */
  void testBits(int less, int shift, int mask, long[] found) {
    long bits = 0;
    for (int i = length - 1; i >= 0; i--) {
      bits = bits + bits + (heads[i] >>> ((tids[i] - less) >>> shift & mask) & 1);
      found[i >>> 6] = bits;
    }
  }

  /**
   * Looks for each {@code value & mask} in its array or bucket. The result is unspecified if that
   * is longer than 16 bytes.
   */
  void testBytes(long[] values, int mask, long[] found) {
    long bits = 0;
    for (int i = length - 1; i >= 0; i--) {
      bits =
          bits + bits + Containers.inArray(places[i], heads[i], tails[i], (int) values[i] & mask);
      found[i >>> 6] = bits;
    }
  }

  /** Takes the length of each run's container. */
  final void testRuns(int bytes, long[] found) {
    long bits = 0;
    for (int i = length - 1; i >= 0; i--) {
      int inRun = Containers.inRun(heads[i], bytes, Tids.offset(tids[i]));
      bits = bits + bits + (inRun & Layout.presence(places[i]));
      found[i >>> 6] = bits;
    }
  }

  void testFullLeaves(long[] found) {
    long bits = 0;
    for (int i = length - 1; i >= 0; i--) {
      bits = bits + bits + Lists.inFullLeaf(masks[i], words[i], tids[i]);
      found[i >>> 6] = bits;
    }
  }
}
