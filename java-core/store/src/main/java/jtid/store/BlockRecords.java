package jtid.store;

/**
 * Many blocks' offsets in one array, as a server hands them over.
 *
 * <pre>record   u16 block high | u16 block low | u16 count | u16 offset, count times</pre>
 *
 * A record has at least one offset, and its offsets ascend strictly from at least 1.
 */
public final class BlockRecords {
  /** The chars of a record that come before its offsets. */
  public static final int HEADER = 3;

  /** A builder that is faster if it isn't called for each block. */
  public interface Sink extends AnyOrderBuilder.Ascending {
    /**
     * Adds the record at {@code from}, whose block is above all before, and perhaps some that
     * follow. It doesn't check their offsets.
     *
     * @return where the first record begins that it has not added
     */
    int appendSome(char[] records, int from, int to);

    /** Returns the block that was added last. */
    int lastBlock();
  }

  private BlockRecords() {}

  /** Returns the unsigned block number of the record that begins at {@code at}. */
  public static int block(char[] records, int at) {
    return records[at] << Character.SIZE | records[at + 1];
  }

  /** Returns the number of a record's offsets. */
  public static int count(char[] records, int at) {
    return records[at + 2];
  }

  /** Returns where the next record begins. */
  public static int next(char[] records, int at) {
    return at + HEADER + count(records, at);
  }

  /** Writes a record's header, and returns where the next record begins. */
  public static int putHeader(char[] records, int at, int block, int count) {
    records[at] = (char) (block >>> Character.SIZE);
    records[at + 1] = (char) block;
    records[at + 2] = (char) count;
    return at + HEADER + count;
  }
}
