package jtid.store.radix;

import jtid.store.BlockRecords;

/** Collects one group's list entries in ascending order, and writes them as {@link Lists} says. */
final class ListWriter {
  /**
   * A bucket's start costs two bytes, so buckets of two-byte entries average at least this many.
   */
  private static final int MIN_WIDE_BUCKET = 5;

  /** Buckets of one-byte entries average at most this many, so that few exceed two words. */
  private static final int MAX_NARROW_BUCKET = 8;

  private int[] keys = {};
  private int count;
  private int offsetBits;

  /** Starts a list that will have so many entries. */
  void begin(int entries, int highestOffset) {
    if (keys.length < entries) {
      keys = new int[Math.min(2 * entries, Lists.MAX_ENTRY_BYTES)];
    }
    count = 0;
    offsetBits = Integer.SIZE - Integer.numberOfLeadingZeros(highestOffset - 1);
  }

  int count() {
    return count;
  }

  /** Adds an entry for each offset of some {@link BlockRecords}. */
  void addAll(char[] records, int from, int to) {
    int[] target = keys;
    int added = count;
    int at = from;
    while (at < to) {
      int beforeFirstKey = beforeFirstKey(BlockRecords.block(records, at));
      int next = BlockRecords.next(records, at);
      at += BlockRecords.HEADER;
      do {
        target[added++] = beforeFirstKey + records[at];
      } while (++at < next);
    }
    count = added;
  }

  /** Adds an entry for each offset from {@code first} to {@code last} that isn't among these. */
  void addMissing(int block, char[] offsets, int from, int to, int first, int last) {
    int beforeFirstKey = beforeFirstKey(block);
    int end = count + (last - first + 1) - (to - from);
    for (int at = from, offset = first; count < end; offset++) {
      if (at < to && offsets[at] == offset) {
        at++;
      } else {
        keys[count++] = beforeFirstKey + offset;
      }
    }
  }

  private int beforeFirstKey(int block) {
    return ((block & (Lists.GROUP_BLOCKS - 1)) << offsetBits) - 1;
  }

  /** Appends the list, unless it is empty, and returns its group's word. */
  long write(ImageWriter image, int fullOffset) {
    if (count == 0) {
      return Lists.groupWord(0, fullOffset, 0, 0);
    }
    int bucketBits = chooseBucketBits();
    int bytes = bytes(bucketBits);
    int startBytes = startBytes(bucketBits);
    long address = image.staged.size() + startBytes;
    int entries = image.staged.extend(bytes) + startBytes;
    writeEntries(image.staged.buffer().array(), entries, bucketBits);
    writeStarts(image.staged.buffer().array(), entries, bucketBits);
    image.filter.addList(count, Lists.GROUP_BLOCKS << offsetBits, bytes);
    return Lists.groupWord(address, fullOffset, offsetBits, bucketBits);
  }

  private int chooseBucketBits() {
    int wide = Byte.SIZE + 1;
    while (wide < Character.SIZE && buckets(wide) * MIN_WIDE_BUCKET > count) {
      wide++;
    }
    int narrow = Byte.SIZE;
    while (buckets(narrow) * MAX_NARROW_BUCKET < count) {
      narrow--;
    }
    boolean wideFits = count * Character.BYTES <= Lists.MAX_ENTRY_BYTES;
    return wideFits && bytes(wide) < bytes(narrow) ? wide : narrow;
  }

  private int buckets(int bucketBits) {
    return (((Lists.GROUP_BLOCKS << offsetBits) - 1) >>> bucketBits) + 1;
  }

  private int startBytes(int bucketBits) {
    return (buckets(bucketBits) + 1) * Character.BYTES;
  }

  private int bytes(int bucketBits) {
    return startBytes(bucketBits) + (count << Lists.wide(bucketBits));
  }

  /** A one-byte entry is written as two, and the next overwrites the spare. */
  private void writeEntries(byte[] target, int entries, int bucketBits) {
    int wide = Lists.wide(bucketBits);
    for (int i = 0; i < count; i++) {
      putChar(target, entries + (i << wide), keys[i]);
    }
  }

  private void writeStarts(byte[] target, int entries, int bucketBits) {
    int wide = Lists.wide(bucketBits);
    int next = 0;
    for (int bucket = 0, last = buckets(bucketBits); bucket <= last; bucket++) {
      while (next < count && keys[next] >>> bucketBits < bucket) {
        next++;
      }
      putChar(target, entries - Character.BYTES * (bucket + 1), next << wide);
    }
  }

  /** ByteBuffer.putChar is slow until the JIT has optimized it, which a small table never sees. */
  private static void putChar(byte[] target, int at, int value) {
    target[at] = (byte) value;
    target[at + 1] = (byte) (value >>> Byte.SIZE);
  }
}
