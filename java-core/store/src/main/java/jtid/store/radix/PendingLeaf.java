package jtid.store.radix;

import static jtid.store.radix.Layout.ARRAY;
import static jtid.store.radix.Layout.BITMAP;
import static jtid.store.radix.Layout.FANOUT;
import static jtid.store.radix.Layout.MAX_ARRAY;
import static jtid.store.radix.Layout.RUN;
import static jtid.store.radix.Layout.WIDE_ARRAY;
import static jtid.store.radix.Layout.WIDE_RUN;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Holds the blocks of one leaf until all are known and the smallest container kind can be chosen.
 */
final class PendingLeaf {
  /** A long run is checked by one comparison with these. */
  private static final char[] CONSECUTIVE = new char[1200];

  static {
    for (char offset = 0; offset < CONSECUTIVE.length; offset++) {
      CONSECUTIVE[offset] = offset;
    }
  }

  /**
   * The containers as bitmaps: word 0 of each of the 64 containers, then word 1 of each, and so on.
   * A container's word for an offset is therefore at {@code (offset & -64) + container}. The length
   * is a power of two.
   */
  private long[] bits = new long[8 * FANOUT];

  /**
   * The containers once more, as array containers. One that is too long for that runs into the
   * next.
   */
  private byte[] lowBytes = new byte[0];

  private ByteBuffer lowWords = ByteBuffer.wrap(lowBytes);

  /** Each container's first offset, with its last in the upper half. */
  private final int[] ends = new int[FANOUT];

  private long mask;
  private int containers;
  private int highestOffset;
  private int longestContainer;

  /** Zero while every container is one run of consecutive offsets. */
  private int gaps;

  long mask() {
    return mask;
  }

  /** Returns false, and adds nothing, unless the offsets ascend strictly from at least 1. */
  boolean add(int block, char[] offsets, int from, int count) {
    int first = offsets[from];
    int last = offsets[from + count - 1];
    int missing = last - first + 1 - count;
    if (last >= bits.length) {
      bits = Arrays.copyOf(bits, 2 * Integer.highestOneBit(last));
    }
    if (FANOUT * MAX_ARRAY + count > lowBytes.length) {
      lowBytes = Arrays.copyOf(lowBytes, FANOUT * MAX_ARRAY + 2 * count + Byte.MAX_VALUE);
      lowWords = ByteBuffer.wrap(lowBytes).order(ByteOrder.LITTLE_ENDIAN);
    }
    boolean valid;
    if (count > MAX_ARRAY && missing == 0 && last < CONSECUTIVE.length) {
      valid = first > 0 && Arrays.equals(offsets, from, from + count, CONSECUTIVE, first, last + 1);
      setRun(first, last);
    } else {
      valid = setOffsets(offsets, from, count, last);
    }
    if (!valid) {
      for (int at = containers; at < bits.length; at += FANOUT) {
        bits[at] = 0;
      }
      return false;
    }
    ends[containers++] = last << 16 | first;
    mask |= 1L << block;
    highestOffset = Math.max(highestOffset, last);
    longestContainer = Math.max(longestContainer, count);
    gaps |= missing;
    return true;
  }

  /** Keeps each word in a register: reading it back would wait for the write before. */
  private boolean setOffsets(char[] offsets, int from, int count, int last) {
    int list = containers * MAX_ARRAY;
    long padding = (last & 0xFF) * Containers.LOW_BITS;
    lowWords.putLong(list, padding).putLong(list + Long.BYTES, padding);
    int previous = 0;
    int wordEnd = Long.SIZE;
    long word = 0;
    for (int i = 0; i < count; i++) {
      int offset = offsets[from + i];
      if (offset <= previous) {
        return false;
      }
      if (offset >= wordEnd) {
        bits[placeOf(previous)] = word;
        wordEnd = (offset & -Long.SIZE) + Long.SIZE;
        word = 0;
      }
      word |= 1L << offset;
      lowBytes[list + i] = (byte) offset;
      previous = offset;
    }
    bits[placeOf(previous)] = word;
    return true;
  }

  /**
   * An offset that is out of order may be too large, but it too must stay within the new container.
   */
  private int placeOf(int offset) {
    return ((offset & -Long.SIZE) + containers) & (bits.length - 1);
  }

  private void setRun(int first, int last) {
    for (int base = first & -Long.SIZE; base <= last; base += Long.SIZE) {
      bits[base + containers] = -1;
    }
    bits[placeOf(first)] &= -1L << first;
    bits[placeOf(last)] &= -1L >>> ~last;
  }

  /** Appends the containers to the image, empties this leaf, and returns its word. */
  long flushTo(Staging image) {
    int kind = chooseKind();
    int containerBytes = containerBytes(kind);
    long address = image.size();
    int at = image.extend(containers * containerBytes);
    if (kind == BITMAP) {
      // A container's last word may run into the next container, whose first word must be written
      // later.
      for (int base = highestOffset & -Long.SIZE; base >= 0; base -= Long.SIZE) {
        moveWords(base, image.buffer(), at + base / Byte.SIZE, containerBytes);
      }
    } else {
      if (kind == ARRAY) {
        writeArrays(image.buffer(), at, containerBytes);
      } else if (kind == WIDE_ARRAY) {
        writeWideArrays(image.buffer(), at, containerBytes);
      } else {
        writeRuns(image.buffer(), at, containerBytes);
      }
      clearBits();
    }
    mask = 0;
    containers = 0;
    highestOffset = 0;
    longestContainer = 0;
    gaps = 0;
    return Layout.leafWord(address, containerBytes, kind) | Layout.EXISTS;
  }

  private int chooseKind() {
    boolean narrow = highestOffset <= Layout.MAX_NARROW_OFFSET;
    if (gaps == 0 && longestContainer > 1) {
      return narrow ? RUN : WIDE_RUN;
    }
    // A bitmap is the fastest to test, and a mix of kinds costs mispredicted branches, so an array
    // must be less than half its size.
    int array = narrow && longestContainer <= MAX_ARRAY ? ARRAY : WIDE_ARRAY;
    return 2 * containerBytes(array) < containerBytes(BITMAP) ? array : BITMAP;
  }

  private int containerBytes(int kind) {
    return switch (kind) {
      case BITMAP -> highestOffset / Byte.SIZE + 1;
      case RUN -> 2;
      case ARRAY -> longestContainer;
      case WIDE_RUN -> 2 * Character.BYTES;
      default -> longestContainer * Character.BYTES;
    };
  }

  private void moveWords(int base, ByteBuffer target, int at, int containerBytes) {
    for (int container = 0; container < containers; container++) {
      target.putLong(at + container * containerBytes, bits[base + container]);
      bits[base + container] = 0;
    }
  }

  private void writeRuns(ByteBuffer target, int at, int containerBytes) {
    for (int container = 0; container < containers; container++) {
      long run =
          ((long) (ends[container] >>> 16) << (4 * containerBytes)) | (ends[container] & 0xFFFF);
      target.putLong(at + container * containerBytes, run);
    }
  }

  private void writeArrays(ByteBuffer target, int at, int containerBytes) {
    int tail = Math.max(containerBytes - Long.BYTES, 0);
    for (int container = 0; container < containers; container++) {
      target.putLong(at + container * containerBytes, lowWords.getLong(container * MAX_ARRAY));
      target.putLong(
          at + container * containerBytes + tail, lowWords.getLong(container * MAX_ARRAY + tail));
    }
  }

  private void writeWideArrays(ByteBuffer target, int at, int containerBytes) {
    for (int container = 0; container < containers; container++) {
      int last = ends[container] >>> 16;
      int next = at + container * containerBytes;
      for (int base = ends[container] & 0xFFFF & -Long.SIZE; base <= last; base += Long.SIZE) {
        for (long word = bits[base + container]; word != 0; word &= word - 1) {
          target.putChar(next, (char) (base + Long.numberOfTrailingZeros(word)));
          next += Character.BYTES;
        }
      }
      for (; next < at + (container + 1) * containerBytes; next += Character.BYTES) {
        target.putChar(next, (char) last);
      }
    }
  }

  private void clearBits() {
    for (int base = 0; base <= highestOffset; base += Long.SIZE) {
      Arrays.fill(bits, base, base + containers, 0);
    }
  }
}
