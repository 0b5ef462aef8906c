package jtid.store.radix;

import java.lang.foreign.MemorySegment;
import jtid.store.Appender;
import jtid.store.Memory;

/**
 * Keeps the nodes of level 0 of both trees until the image is sealed. They move to and from their
 * region in batches, as a new JVM is slow to reach a single word there.
 */
final class Notes implements AutoCloseable {
  /** A note is the tree's number above the node's key, then its mask and its word. */
  static final int WORDS = 3;

  /** Holds the latest notes, and after {@link #flush} those that {@link #read} has fetched. */
  final long[] batch = new long[320 * WORDS];

  private final MemorySegment batchBytes = MemorySegment.ofArray(batch);
  private final Appender region;
  private int used;

  Notes(Memory memory) {
    region = new Appender(memory);
  }

  void add(long treeAndKey, long mask, long word) {
    if (used == batch.length) {
      flush();
    }
    batch[used++] = treeAndKey;
    batch[used++] = mask;
    batch[used++] = word;
  }

  void flush() {
    long bytes = (long) used * Long.BYTES;
    long address = region.extend(bytes);
    MemorySegment.copy(batchBytes, 0, region.segment(), address, bytes);
    used = 0;
  }

  /** Fetches the flushed words from the given one on, and returns how many; 0 at the end. */
  int read(long firstWord) {
    long bytes = Math.min(region.size() - firstWord * Long.BYTES, batchBytes.byteSize());
    MemorySegment.copy(region.segment(), firstWord * Long.BYTES, batchBytes, 0, bytes);
    return (int) bytes / Long.BYTES;
  }

  long memoryBytes() {
    return region.capacity();
  }

  @Override
  public void close() {
    region.close();
  }
}
