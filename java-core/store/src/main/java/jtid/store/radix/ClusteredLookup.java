package jtid.store.radix;

import java.util.Arrays;
import jtid.store.Tids;

/**
 * Looks up TIDs that repeat their blocks. A stretch of one block shares one walk to its container,
 * and the container is unpacked once, so that the loop over the stretch is a few instructions on
 * arrays.
 *
 * <p>Each loop starts at {@code from}, stops at the first TID of another block, and returns where.
 */
final class ClusteredLookup {
  /** Unpacking a longer container could cost more than a short stretch saves. */
  private static final int MAX_UNPACKED_BYTES = 256;

  private static final int NARROW_WORDS = (Layout.MAX_NARROW_OFFSET + 1) / Long.SIZE;
  private static final int OFFSET_WORDS = (Tids.MAX_OFFSET + 1) / Long.SIZE;

  private final Tree tree;
  private final Image image;

  /** A bit for each offset; all zero between stretches. */
  private final long[] bits = new long[OFFSET_WORDS];

  private int dead;

  ClusteredLookup(Tree tree) {
    this.tree = tree;
    image = tree.image;
  }

  int markDead(long[] tids, int count, byte[] results) {
    Arrays.fill(results, 0, count, (byte) 0);
    dead = 0;
    for (int from = 0; from < count; ) {
      from = lookUpStretch(tree.container(tids[from] >>> 16), tids, from, count, results);
    }
    return dead;
  }

  private int lookUpStretch(long container, long[] tids, int from, int count, byte[] results) {
    if (!Layout.exists(container)) {
      return skip(tids, from, count);
    }
    int kind = Layout.kind(container);
    long at = Layout.containerAddress(container);
    int bytes = Layout.containerBytes(container);
    if (kind == Layout.RUN || kind == Layout.WIDE_RUN) {
      long head = image.word(at);
      return inRun(
          Containers.runFirst(head, bytes),
          Containers.runLast(head, bytes),
          tids,
          from,
          count,
          results);
    }
    if (kind == Layout.WIDE_ARRAY || bytes > MAX_UNPACKED_BYTES) {
      return inPackedContainer(container, tids, from, count, results);
    }
    int words = kind == Layout.BITMAP ? Math.ceilDiv(bytes, Long.BYTES) : NARROW_WORDS;
    ContainerBitmap.write(image, container, bits, 0, words);
    int to = inBits(tids, from, count, results);
    for (int word = 0; word < words; word++) {
      bits[word] = 0;
    }
    return to;
  }

  private static int skip(long[] tids, int from, int count) {
    long first = tids[from];
    int i = from;
    while (i < count && (tids[i] ^ first) >>> 16 == 0) {
      i++;
    }
    return i;
  }

  private int inBits(long[] tids, int from, int count, byte[] results) {
    long[] container = bits;
    long block = tids[from] & ~Tids.MAX_OFFSET;
    int found = 0;
    int i = from;
    for (; i < count; i++) {
      long offset = tids[i] ^ block;
      if (offset >>> 16 != 0) {
        break;
      }
      int result = (int) (container[((int) offset >>> 6) & (container.length - 1)] >>> offset) & 1;
      results[i] = (byte) result;
      found += result;
    }
    dead += found;
    return i;
  }

  private int inRun(int first, int last, long[] tids, int from, int count, byte[] results) {
    long block = tids[from] & ~Tids.MAX_OFFSET;
    int found = 0;
    int i = from;
    for (; i < count; i++) {
      long offset = tids[i] ^ block;
      if (offset >>> 16 != 0) {
        break;
      }
      int result = Containers.inRun(first, last, (int) offset);
      results[i] = (byte) result;
      found += result;
    }
    dead += found;
    return i;
  }

  private int inPackedContainer(long container, long[] tids, int from, int count, byte[] results) {
    int to = skip(tids, from, count);
    for (int i = from; i < to; i++) {
      int result = Containers.test(image, container, Tids.offset(tids[i]));
      results[i] = (byte) result;
      dead += result;
    }
    return to;
  }
}
