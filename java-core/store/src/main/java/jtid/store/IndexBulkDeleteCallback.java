package jtid.store;

/** The batched form of the server's callback of the same name: which of these TIDs are dead? */
@FunctionalInterface
public interface IndexBulkDeleteCallback {
  /**
   * Looks up each TID of a batch. In a server this runs under a buffer lock, so it should neither
   * allocate nor block.
   *
   * @param tids {@linkplain Tids packed} TIDs in any order, repeats allowed; left unchanged
   * @param count how many of {@code tids} to look up, from 0
   * @param results receives 1 for each dead TID and 0 for each other; the rest is left alone
   * @return the number of dead TIDs in the batch
   */
  int markDead(long[] tids, int count, byte[] results);
}
