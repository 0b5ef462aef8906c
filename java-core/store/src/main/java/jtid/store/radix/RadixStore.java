package jtid.store.radix;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import jtid.store.Appender;
import jtid.store.BlockBitmaps;
import jtid.store.BlockCursor;
import jtid.store.TidStore;
import jtid.store.VectorLookups;
import org.jspecify.annotations.Nullable;

/** A sealed radix store. It picks the faster of two ways for each batch. */
final class RadixStore implements TidStore, BlockBitmaps, VectorLookups {
  private static final int SAMPLES = 4;

  final Contents contents;
  private final RangeReader ranges;
  private final @Nullable Appender ownedMemory;

  /** One for each part that the store has. */
  private final ScatteredLookup[] scattered;

  final ClusteredLookup clustered;
  private boolean closed;

  RadixStore(MemorySegment image, @Nullable Appender ownedMemory) {
    contents = new Contents(image);
    ranges = new RangeReader(contents);
    scattered = scatteredLookups(contents);
    clustered = new ClusteredLookup(contents);
    this.ownedMemory = ownedMemory;
  }

  private static ScatteredLookup[] scatteredLookups(Contents contents) {
    ScatteredLookup[] parts = new ScatteredLookup[3];
    int count = 0;
    if (contents.hasFullLeaves) {
      parts[count++] = new FullLeafLookup(contents);
    }
    // An empty store needs one part too, which sets the results.
    if (!contents.leaves.isEmpty() || contents.groups.isEmpty()) {
      parts[count++] = new ContainerLookup(contents);
    }
    if (contents.hasLists()) {
      parts[count++] = new ListLookup(contents);
    }
    return Arrays.copyOf(parts, count);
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
    if (mostlyRepeatBlocks(tids, count, clustered.minStretch())) {
      return clustered.markDead(tids, count, results);
    }
    int dead = 0;
    for (int part = 0; part < scattered.length; part++) {
      dead += scattered[part].markDead(tids, count, results, part == 0);
    }
    return dead;
  }

  /** Samples a few stretches of the batch. */
  private static boolean mostlyRepeatBlocks(long[] tids, int count, int stretch) {
    if (count < stretch) {
      return false;
    }
    int agreeing = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
      int at = (count - stretch) / SAMPLES * sample;
      agreeing += (int) ((((tids[at] ^ tids[at + stretch - 1]) >>> 16) - 1) >>> 63);
    }
    return agreeing >= SAMPLES / 2;
  }

  @Override
  public String useVectorKernel() {
    KernelChoice choice = KernelChoice.fastest();
    clustered.kernel = choice.kernel();
    return choice.explanation();
  }

  @Override
  public void writeBitmaps(int firstBlock, int blocks, int words, long[] bitmaps) {
    checkOpen();
    Objects.checkFromIndexSize(0, Math.multiplyExact(blocks, words), bitmaps.length);
    Arrays.fill(bitmaps, 0, blocks * words, 0);
    ranges.addBitmaps(Integer.toUnsignedLong(firstBlock), blocks, words, words, bitmaps);
  }

  @Override
  public boolean holdsAnyOf(int firstBlock, int blocks) {
    checkOpen();
    long first = Integer.toUnsignedLong(firstBlock);
    return ranges.holdsAny(first, first + blocks - 1);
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
