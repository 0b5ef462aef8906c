package jtid.contract;

import java.util.Arrays;
import java.util.List;
import jtid.store.BlockRecords;

/** The arguments of one call to a builder. */
public final class Block {
  public final int number;
  public final char[] offsets;

  public Block(int number, int... offsets) {
    this.number = number;
    this.offsets = new char[offsets.length];
    for (int i = 0; i < offsets.length; i++) {
      this.offsets[i] = (char) offsets[i];
    }
  }

  /** Returns the offsets from index {@code from}, between values that no store may pick up. */
  char[] padded(int from) {
    char[] padded = new char[from + offsets.length + from % 2];
    Arrays.fill(padded, (char) 7);
    System.arraycopy(offsets, 0, padded, from, offsets.length);
    return padded;
  }

  /** Writes blocks that are not empty as {@link BlockRecords}. */
  public static char[] records(List<Block> blocks) {
    char[] records =
        new char[blocks.stream().mapToInt(one -> BlockRecords.HEADER + one.offsets.length).sum()];
    int at = 0;
    for (Block block : blocks) {
      System.arraycopy(block.offsets, 0, records, at + BlockRecords.HEADER, block.offsets.length);
      at = BlockRecords.putHeader(records, at, block.number, block.offsets.length);
    }
    return records;
  }
}
