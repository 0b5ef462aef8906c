package jtid.store.radix;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import jtid.store.Appender;
import jtid.store.BlockBitmaps;
import jtid.store.BlockCursor;
import jtid.store.TidStore;
import org.jspecify.annotations.Nullable;

/** A sealed radix store. It picks the faster of two ways for each batch. */
final class RadixStore implements TidStore, BlockBitmaps {
  private static final int SAMPLES = 4;

  /** A stretch must be longer than this to repay the mispredicted branch that ends it. */
  private static final int REACH = 3;

  private final Tree tree;
  private final ClusteredLookup clustered;

  private final SieveLookup scattered;
  private final @Nullable Appender ownedMemory;
  private boolean closed;

  RadixStore(MemorySegment image, @Nullable Appender ownedMemory) {
    tree = new Tree(image);
    clustered = new ClusteredLookup(tree);

    scattered = new SieveLookup(tree);
    this.ownedMemory = ownedMemory;
  }

  @Override
  public boolean contains(long tid) {
    checkOpen();
    return tree.test(tid) != 0;
  }

  @Override
  public int markDead(long[] tids, int count, byte[] results) {
    checkOpen();
    Objects.checkFromIndexSize(0, count, Math.min(tids.length, results.length));
    return count <= REACH || mostlyRepeatBlocks(tids, count)
        ? clustered.markDead(tids, count, results)
        : scattered.markDead(tids, count, results);
  }

  /** Samples a few places of the batch. */
  private static boolean mostlyRepeatBlocks(long[] tids, int count) {
    int agreeing = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
      int at = (count - REACH) / SAMPLES * sample;
      agreeing += (int) ((((tids[at] ^ tids[at + REACH]) >>> 16) - 1) >>> 63);
    }
    return agreeing >= SAMPLES / 2;
  }

  @Override
  public void writeBitmaps(int firstBlock, int blocks, int words, long[] bitmaps) {
    checkOpen();
    Objects.checkFromIndexSize(0, Math.multiplyExact(blocks, words), bitmaps.length);
    for (int i = 0; i < blocks; i++) {
      long container = tree.container(Integer.toUnsignedLong(firstBlock) + i);
      ContainerBitmap.write(tree.image, container, bitmaps, i * words, words);
    }
  }

  @Override
  public boolean holdsAnyOf(int firstBlock, int blocks) {
    checkOpen();
    long first = Integer.toUnsignedLong(firstBlock);
    return tree.anyContainer(first, first + blocks - 1);
  }

  @Override
  public BlockCursor cursor() {
    checkOpen();
    return new RadixCursor(this, tree);
  }

  @Override
  public long size() {
    checkOpen();
    return tree.tids;
  }

  @Override
  public long memoryBytes() {
    checkOpen();
    return tree.image.bytes;
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the store is closed");
    }
  }

  @Override
  public void close() {
    closed = true;
    if (ownedMemory != null) {
      ownedMemory.close();
    }
  }
}
