package jtid.store.radix;

import jtid.store.Tids;

/**
 * Tests one offset against one container. Each test returns 1 or 0 and, if narrow, doesn't branch.
 */
final class Containers {
  static final long LOW_BITS = 0x0101010101010101L;
  static final long HIGH_BITS = 0x8080808080808080L;

  private static final int LENGTHS = 2 * Layout.MAX_ARRAY;

  /** For each length of an array, the top bit of each of its bytes in the first word. */
  private static final long[] IN_HEAD = new long[LENGTHS];

  private static final long[] IN_TAIL = new long[LENGTHS];

  static {
    for (int bytes = 1; bytes < LENGTHS; bytes++) {
      IN_HEAD[bytes] = HIGH_BITS & Layout.below(Byte.SIZE * bytes);
      IN_TAIL[bytes] = HIGH_BITS & Layout.below(Byte.SIZE * bytes - Long.SIZE);
    }
  }

  private Containers() {}

  /** Takes the two halves of the TID's leaf. */
  static int inLeaf(Image image, long mask, long word, long tid) {
    long block = tid >>> 16;
    return (mask >>> block & 1) == 0
        ? 0
        : test(image, Layout.container(mask, word, block), Tids.offset(tid));
  }

  private static int test(Image image, long container, int offset) {
    int kind = Layout.kind(container);
    long at = Layout.address(container);
    int bytes = Layout.containerBytes(container);
    if (kind == Layout.BITMAP) {
      return inBitmap(image, at, bytes, offset);
    }
    if (kind == Layout.WIDE_ARRAY) {
      return inWideArray(image, at, bytes / Character.BYTES, offset);
    }
    long head = image.word(at);
    if (kind == Layout.ARRAY) {
      return inArray(container, head, image.word(at + Long.BYTES), offset);
    }
    return inRun(head, bytes, offset);
  }

  private static int inBitmap(Image image, long at, int bytes, int offset) {
    int bit = Layout.offsetIndex(offset);
    int index = bit >>> 3;
    int inside = (index - bytes) >> 31;
    return (int) image.word(at + (index & inside)) >>> (bit & 7) & inside & 1;
  }

  static int runFirst(long head, int bytes) {
    return (int) head & ~(-1 << (4 * bytes));
  }

  static int runLast(long head, int bytes) {
    return runFirst(head >>> (4 * bytes), bytes);
  }

  static int inRun(long head, int bytes, int offset) {
    return ~(offset - runFirst(head, bytes) | runLast(head, bytes) - offset) >>> 31;
  }

  /** Takes the first two words of an array, or of a list's bucket of one-byte entries. */
  static int inArray(long container, long head, long tail, int offset) {
    long wanted = offset * LOW_BITS;
    int bytes = ((int) container >>> Byte.SIZE) & (LENGTHS - 1);
    long hits =
        (zeroBytes(head ^ wanted) & IN_HEAD[bytes]) | (zeroBytes(tail ^ wanted) & IN_TAIL[bytes]);
    return (-Long.bitCount(hits) & (offset - (Layout.MAX_NARROW_OFFSET + 1))) >>> 31;
  }

  /** Sets the top bit of each zero byte. It can set that of another only above such a byte. */
  private static long zeroBytes(long word) {
    return (word - LOW_BITS) & ~word;
  }

  private static int inWideArray(Image image, long at, int count, int offset) {
    return (((char) image.word(searchWideArray(image, at, count, offset)) ^ offset) - 1) >>> 31;
  }

  /** Returns the address of the last entry up to {@code offset}, or else of the first. */
  static long searchWideArray(Image image, long at, int count, int offset) {
    long low = at;
    for (int left = count; left > 1; left -= left >>> 1) {
      int half = (left >>> 1) * Character.BYTES;
      low += half & ~((offset - (char) image.word(low + half)) >> 31);
    }
    return low;
  }
}
