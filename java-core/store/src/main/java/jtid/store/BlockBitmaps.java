package jtid.store;

/**
 * A store that can say at once all it holds of a few neighbouring blocks. For an index page whose
 * entries follow the table's order, that is less work than a lookup for each TID.
 */
public interface BlockBitmaps {
  /**
   * Writes a bitmap for each block, one after another, in which bit n stands for offset n.
   *
   * @param firstBlock the unsigned number of the first block
   * @param blocks how many blocks; those past the last block number are empty
   * @param words the length of each bitmap; offsets that don't fit are left out
   * @param bitmaps must have room for {@code blocks * words} words
   */
  void writeBitmaps(int firstBlock, int blocks, int words, long[] bitmaps);

  /**
   * Says whether the store holds a TID of any of these blocks. Meant for some thousands at most.
   */
  boolean holdsAnyOf(int firstBlock, int blocks);
}
