package jtid.store.radix;

import static jtid.store.BlockRecords.HEADER;
import static jtid.store.radix.Layout.ARRAY;
import static jtid.store.radix.Layout.BITMAP;
import static jtid.store.radix.Layout.MAX_ARRAY;
import static jtid.store.radix.Layout.MAX_NARROW_OFFSET;
import static jtid.store.radix.Layout.RUN;
import static jtid.store.radix.Layout.WIDE_ARRAY;
import static jtid.store.radix.Layout.WIDE_RUN;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jtid.store.BlockRecords;

/**
 * Appends a leaf's containers to the image. They are written as whole words in ascending order, so
 * that each overwrites what the one before left past its end.
 */
final class ContainerWriter {
  /** Multiplying eight bytes of 0 or 1 by this gathers them as the bits of the highest byte. */
  private static final long FLAGS_TO_TOP_BYTE = 0x0102040810204080L;

  private final ImageWriter image;

  /** A byte for each offset of the block whose bitmap is being written, and otherwise all zero. */
  private byte[] isDead = {};

  private ByteBuffer isDeadWords = ByteBuffer.wrap(isDead);

  ContainerWriter(ImageWriter image) {
    this.image = image;
  }

  /** Returns the length of each container if all the leaf's blocks get one. */
  static int containerBytes(PendingLeaf leaf) {
    return switch (kindFor(leaf)) {
      case BITMAP -> bitmapBytes(leaf.highestOffset);
      case RUN, WIDE_RUN -> runBytes(leaf);
      default -> arrayBytes(leaf);
    };
  }

  static int bitmapBytes(int highestOffset) {
    return (highestOffset + Byte.SIZE - 1) / Byte.SIZE;
  }

  static int runBytes(PendingLeaf leaf) {
    return leaf.highestOffset <= MAX_NARROW_OFFSET ? 2 : 2 * Character.BYTES;
  }

  private static int arrayBytes(PendingLeaf leaf) {
    return fitsArray(leaf) ? leaf.longestBlock : leaf.longestBlock * Character.BYTES;
  }

  private static boolean fitsArray(PendingLeaf leaf) {
    return leaf.highestOffset <= MAX_NARROW_OFFSET && leaf.longestBlock <= MAX_ARRAY;
  }

  private static int kindFor(PendingLeaf leaf) {
    if (leaf.gaps == 0 && leaf.longestBlock > 1) {
      return runBytes(leaf) == 2 ? RUN : WIDE_RUN;
    }
    // A bitmap is the fastest to test, and a mix of kinds costs mispredicted branches, so an array
    // must be less than half its size.
    if (2 * arrayBytes(leaf) >= bitmapBytes(leaf.highestOffset)) {
      return BITMAP;
    }
    return fitsArray(leaf) ? ARRAY : WIDE_ARRAY;
  }

  /** Gives every block of the leaf a container, of the kind that suits them. */
  void writeAll(PendingLeaf leaf, char[] records) {
    switch (kindFor(leaf)) {
      case BITMAP -> writeBitmaps(leaf, records, leaf.mask, leaf.highestOffset);
      case RUN, WIDE_RUN -> writeRuns(leaf, records, leaf.mask);
      default -> writeArrays(leaf, records);
    }
  }

  /** Notes the leaf, and returns where in the staging buffer its containers go. */
  private int addLeaf(PendingLeaf leaf, long blocks, int kind, int bytes) {
    long word = Layout.leafWord(image.staged.size(), bytes, kind) | Layout.EXISTS;
    image.addLeaf(leaf.key, blocks, word);
    return image.staged.extend(Long.bitCount(blocks) * bytes);
  }

  /** Takes some of the leaf's blocks, and their highest offset. */
  void writeBitmaps(PendingLeaf leaf, char[] records, long blocks, int highestOffset) {
    int bytes = bitmapBytes(highestOffset);
    if (isDead.length <= bytes * Byte.SIZE) {
      isDead = new byte[2 * bytes * Byte.SIZE];
      isDeadWords = ByteBuffer.wrap(isDead).order(ByteOrder.LITTLE_ENDIAN);
    }
    int to = addLeaf(leaf, blocks, BITMAP, bytes);
    ByteBuffer target = image.staged.buffer();
    int at = leaf.start;
    for (long left = leaf.mask; left != 0; left &= left - 1) {
      int next = BlockRecords.next(records, at);
      if ((blocks & left & -left) != 0) {
        if (bytes <= Long.BYTES) {
          target.putLong(to, wordOf(records, at + HEADER, next - 1));
        } else {
          writeWide(records, at + HEADER, next, to, bytes);
        }
        to += bytes;
      }
      at = next;
    }
  }

  /** For offsets up to 64. It takes four at a time, so that the loop seldom ends by surprise. */
  private static long wordOf(char[] offsets, int from, int last) {
    long word = 0;
    int at = from;
    do {
      word |= 1L << offsets[at] | 1L << offsets[Math.min(at + 1, last)];
      word |= 1L << offsets[Math.min(at + 2, last)] | 1L << offsets[Math.min(at + 3, last)];
    } while ((at += 4) <= last);
    return Long.rotateRight(word, 1);
  }

  /** Goes through a byte for each offset: setting bits would stall at every change of word. */
  private void writeWide(char[] offsets, int from, int end, int to, int bytes) {
    byte[] target = image.staged.buffer().array();
    byte[] flags = isDead;
    ByteBuffer words = isDeadWords;
    int at = from;
    do {
      flags[offsets[at]] = 1;
    } while (++at < end);
    int done = 0;
    do {
      int firstOffset = done * Byte.SIZE + 1;
      target[to + done] = (byte) ((words.getLong(firstOffset) * FLAGS_TO_TOP_BYTE) >>> 56);
      words.putLong(firstOffset, 0);
    } while (++done < bytes);
  }

  /** Gives some of the leaf's blocks a run from their first offset to their last. */
  void writeRuns(PendingLeaf leaf, char[] records, long blocks) {
    int bytes = runBytes(leaf);
    int to = addLeaf(leaf, blocks, bytes == 2 ? RUN : WIDE_RUN, bytes);
    ByteBuffer target = image.staged.buffer();
    int at = leaf.start;
    for (long left = leaf.mask; left != 0; left &= left - 1) {
      int next = BlockRecords.next(records, at);
      if ((blocks & left & -left) != 0) {
        target.putLong(to, (long) records[next - 1] << (4 * bytes) | records[at + HEADER]);
        to += bytes;
      }
      at = next;
    }
  }

  private void writeArrays(PendingLeaf leaf, char[] records) {
    boolean narrow = fitsArray(leaf);
    int to = addLeaf(leaf, leaf.mask, narrow ? ARRAY : WIDE_ARRAY, arrayBytes(leaf));
    byte[] target = image.staged.buffer().array();
    int at = leaf.start;
    for (long left = leaf.mask; left != 0; left &= left - 1) {
      int last = BlockRecords.next(records, at) - 1;
      for (int i = 0; i < leaf.longestBlock; i++) {
        char offset = records[Math.min(at + HEADER + i, last)];
        target[to++] = (byte) offset;
        if (!narrow) {
          target[to++] = (byte) (offset >>> Byte.SIZE);
        }
      }
      at = last + 1;
    }
  }
}
