package jtid.store;

/** Collects a store's TIDs. One thread at a time may use it. */
public interface TidStoreBuilder extends AutoCloseable {
  /**
   * Sets a block's offsets, replacing any it had. Blocks may come in any order; ascending is
   * fastest. A rejected call changes nothing.
   *
   * @param block the unsigned block number
   * @param offsets holds the offsets, strictly ascending and at least 1; not kept
   * @param from the index of the first offset
   * @param count the number of offsets; 0 empties the block
   * @throws IllegalArgumentException if the offsets are out of order, or one is 0 or above the
   *     provider's {@link TidStoreProvider#maxOffset}
   * @throws IllegalStateException if the builder is sealed or closed
   */
  void setBlockOffsets(int block, char[] offsets, int from, int count);

  /**
   * Sets the offsets of many blocks, as {@link #setBlockOffsets} would one by one. The caller must
   * keep the rules of {@link BlockRecords}, which a store need not check here.
   */
  default void setBlocks(char[] records, int from, int to) {
    for (int at = from; at < to; at = BlockRecords.next(records, at)) {
      int block = BlockRecords.block(records, at);
      setBlockOffsets(block, records, at + BlockRecords.HEADER, BlockRecords.count(records, at));
    }
  }

  /** Returns the bytes allocated so far. VACUUM holds this against its memory limit. */
  long memoryBytes();

  /** Ends building and hands the memory over to the returned store. Call it at most once. */
  TidStore seal();

  /** Frees the memory, unless {@link #seal} has handed it over. Closing twice is harmless. */
  @Override
  void close();
}
