package jtid.store;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes a full {@link TidStoreBuilder} out of one that can only append. It checks the arguments,
 * passes ascending blocks straight on, and logs the others; sealing then merges the log in.
 */
public final class AnyOrderBuilder implements TidStoreBuilder {
  /** A builder that is given only valid, non-empty blocks, in strictly ascending order. */
  public interface Ascending extends AutoCloseable {
    /** Adds a block; the arguments are those of {@link TidStoreBuilder#setBlockOffsets}. */
    void append(int block, char[] offsets, int from, int count);

    /** Returns the bytes allocated so far. */
    long memoryBytes();

    /** Hands the memory over to the returned store; {@link #close} is not called afterwards. */
    TidStore seal();

    /** Frees the memory of a builder that was not sealed. */
    @Override
    void close();
  }

  private final Memory memory;
  private final int maxOffset;
  private final Function<Memory, Ascending> factory;
  private @Nullable Ascending ascending;
  private @Nullable LateBlocks late;
  private long highestBlock = -1;

  /** Starts a builder for offsets up to {@code maxOffset}, on builders from {@code factory}. */
  public AnyOrderBuilder(Memory memory, int maxOffset, Function<Memory, Ascending> factory) {
    this.memory = memory;
    this.maxOffset = maxOffset;
    this.factory = factory;
    ascending = factory.apply(memory);
  }

  @Override
  public void setBlockOffsets(int block, char[] offsets, int from, int count) {
    Ascending target = open();
    Tids.checkOffsets(offsets, from, count);
    if (count > 0 && offsets[from + count - 1] > maxOffset) {
      throw new IllegalArgumentException("this store holds offsets up to " + maxOffset);
    }
    if (Integer.toUnsignedLong(block) <= highestBlock) {
      if (late == null) {
        late = new LateBlocks(memory);
      }
      late.add(block, offsets, from, count);
    } else if (count > 0) {
      target.append(block, offsets, from, count);
      highestBlock = Integer.toUnsignedLong(block);
    }
  }

  @Override
  public void setBlocks(char[] records, int from, int to) {
    int at = from;
    if (open() instanceof BlockRecords.Sink sink) {
      while (at < to && Integer.toUnsignedLong(BlockRecords.block(records, at)) > highestBlock) {
        at = sink.appendSome(records, at, to);
        highestBlock = Integer.toUnsignedLong(sink.lastBlock());
      }
    }
    TidStoreBuilder.super.setBlocks(records, at, to);
  }

  @Override
  public long memoryBytes() {
    return open().memoryBytes() + (late == null ? 0 : late.memoryBytes());
  }

  @Override
  public TidStore seal() {
    TidStore inOrder = open().seal();
    ascending = null;
    if (late == null) {
      return inOrder;
    }
    try (inOrder) {
      Ascending merged = factory.apply(memory);
      ascending = merged;
      late.mergeInto(merged, inOrder.cursor());
      TidStore store = merged.seal();
      ascending = null;
      return store;
    } finally {
      close();
    }
  }

  private Ascending open() {
    if (ascending == null) {
      throw new IllegalStateException("the builder is sealed or closed");
    }
    return ascending;
  }

  @Override
  public void close() {
    if (ascending != null) {
      ascending.close();
      ascending = null;
    }
    if (late != null) {
      late.close();
      late = null;
    }
  }
}
