package jtid.store.radix;

/** Reads the entries that one group's list has for a range of blocks, in ascending order. */
final class ListReader {
  /** Sorts after every TID. */
  static final long END = Long.MAX_VALUE;

  private final Image image;
  private long word;
  private long firstTid;
  private int lastKey;
  private int bucket;
  private int lastBucket;
  private int at;
  private int bucketEnd;

  ListReader(Image image) {
    this.image = image;
  }

  /** Starts on the group of block {@code first}, and stops after {@code last} or with the group. */
  void open(long groupWord, long first, long last) {
    word = groupWord;
    if (Layout.address(word) == 0) {
      bucket = lastBucket;
      at = bucketEnd;
      return;
    }
    firstTid = (first & -Lists.GROUP_BLOCKS) << 16;
    long lastInGroup = Math.min(last, first | (Lists.GROUP_BLOCKS - 1));
    lastKey = Lists.key(word, lastInGroup, ~(-1 << Lists.offsetBits(word)));
    lastBucket = Lists.bucket(word, lastKey);
    int firstKey = Lists.key(word, first, 0);
    bucket = Lists.bucket(word, firstKey);
    long bounds = image.word(Lists.boundsAddress(word, bucket));
    int firstEntry = firstKey & Lists.entryMask(word);
    boolean startsBucket = firstKey == bucket << Lists.bucketBits(word);
    at = startsBucket ? Lists.start(bounds) : Lists.search(image, word, bounds, firstEntry);
    bucketEnd = Lists.end(bounds);
  }

  /** Returns the next entry as a packed TID, or {@link #END}. */
  long next() {
    while (at == bucketEnd) {
      if (bucket == lastBucket) {
        return END;
      }
      bucketEnd = Lists.end(image.word(Lists.boundsAddress(word, ++bucket)));
    }
    int key = bucket << Lists.bucketBits(word) | Lists.entry(image, word, at);
    if (key > lastKey) {
      return END;
    }
    at += 1 + Lists.wide(word);
    int offsetBits = Lists.offsetBits(word);
    return firstTid + ((long) (key >>> offsetBits) << 16) + (key & ~(-1 << offsetBits)) + 1;
  }
}
