package jtid.store.radix;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import jtid.store.Appender;
import jtid.store.BlockBitmaps;
import jtid.store.BlockCursor;
import jtid.store.TidStore;
import jtid.store.VectorLookups;
import org.jspecify.annotations.Nullable;

/** A sealed radix store. It picks the faster of two ways for each batch. */
final class RadixStore implements TidStore, BlockBitmaps, VectorLookups {
  private static final int STRETCH = 3;

  final Contents contents;
  private final @Nullable Appender ownedMemory;

  /** 1 while a thread uses the state of the kernels. */
  private final AtomicInteger inUse = new AtomicInteger();

  ScalarKernel kernel;
  private ScatteredKernel scattered;
  private boolean closed;

  RadixStore(MemorySegment image, @Nullable Appender ownedMemory) {
    contents = new Contents(image);
    scattered = new ScatteredKernel(contents, new Stride(), new Stride());
    kernel = new ScalarKernel(new RunReader(contents));
    this.ownedMemory = ownedMemory;
  }

  @Override
  public boolean contains(long tid) {
    checkOpen();
    return contents.test(tid) != 0;
  }

  @Override
  public int markDead(long[] tids, int count, byte[] results) {
    checkOpen();
    Objects.checkFromIndexSize(0, count, Math.min(tids.length, results.length));
    if (!inUse.compareAndSet(0, 1)) {
      return new ScalarKernel(new RunReader(contents)).markDead(tids, 0, count, results);
    }
    try {
      if (followTable(tids, count)) {
        return kernel.markDead(tids, 0, count, results);
      }
      int dead = 0;
      for (int from = 0; from < count; from += Stride.CAPACITY) {
        dead += scattered.markDead(tids, from, Math.min(Stride.CAPACITY, count - from), results);
      }
      return dead;
    } finally {
      inUse.setRelease(0);
    }
  }

  /**
   * Samples four stretches of the batch, as a read of 64 TIDs in order costs a few scattered
   * lookups. They lie in pairs, so that a page's end can spoil only one of each.
   */
  static boolean followTable(long[] tids, int count) {
    if (count <= 2 * STRETCH) {
      return false;
    }
    int quarter = (count - 2 * STRETCH) / 4;
    return closeStretches(tids, quarter) + closeStretches(tids, 3 * quarter) >= 2;
  }

  private static int closeStretches(long[] tids, int at) {
    long first = (tids[at + STRETCH] - tids[at]) >>> 6;
    long second = (tids[at + 2 * STRETCH] - tids[at + STRETCH]) >>> 6;
    return (int) (((first - 1) >>> 63) + ((second - 1) >>> 63));
  }

  @Override
  public String useVectorKernel() {
    KernelChoice choice = KernelChoice.fastest(contents);
    kernel = choice.inOrder();
    scattered = choice.scattered();
    return choice.explanation();
  }

  @Override
  public long vectorLookups() {
    return kernel.vectorLookups + scattered.vectorLookups;
  }

  @Override
  public void writeBitmaps(int firstBlock, int blocks, int words, long[] bitmaps) {
    checkOpen();
    Objects.checkFromIndexSize(0, Math.multiplyExact(blocks, words), bitmaps.length);
    RunReader runs = new RunReader(contents);
    for (int i = 0; i < blocks * words; i++) {
      long tid = (Integer.toUnsignedLong(firstBlock) + i / words) << 16;
      int offset = i % words * Long.SIZE;
      // No store has offset 0, which is slow to ask about.
      bitmaps[i] =
          offset > contents.highestOffset
              ? 0
              : offset == 0 ? runs.read(tid + 1) << 1 : runs.read(tid + offset);
    }
  }

  @Override
  public boolean holdsAnyOf(int firstBlock, int blocks) {
    checkOpen();
    long[] bitmap = new long[contents.highestOffset / Long.SIZE + 1];
    for (long block = Integer.toUnsignedLong(firstBlock), end = block + blocks;
        block < Math.min(end, 1L << Integer.SIZE);
        block++) {
      writeBitmaps((int) block, 1, bitmap.length, bitmap);
      if (Arrays.stream(bitmap).anyMatch(word -> word != 0)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public BlockCursor cursor() {
    checkOpen();
    return new RadixCursor(this);
  }

  @Override
  public long size() {
    checkOpen();
    return contents.tids;
  }

  @Override
  public long memoryBytes() {
    checkOpen();
    return contents.image.bytes;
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
