package jtid.jmh;

import jtid.store.IndexBulkDeleteCallback;

/** A sample of index TIDs, handed to a callback in batches as a server would. */
final class Probes {
  static final int COUNT = 1 << 21;
  private static final int BATCH = 256;

  private final Workload workload;
  private final long[] tids;
  private final long[] batch = new long[BATCH];
  private final byte[] results = new byte[BATCH];

  Probes(Workload workload, int count, boolean shuffled) {
    this.workload = workload;
    tids = workload.probes(count, shuffled);
  }

  /** Returns the number of dead TIDs. */
  long run(IndexBulkDeleteCallback callback) {
    long dead = 0;
    for (int from = 0; from < tids.length; from += BATCH) {
      dead += ask(callback, from);
    }
    return dead;
  }

  private int ask(IndexBulkDeleteCallback callback, int from) {
    int count = Math.min(BATCH, tids.length - from);
    System.arraycopy(tids, from, batch, 0, count);
    return callback.markDead(batch, count, results);
  }

  /** Throws unless every answer is right, as the time of a wrong one means nothing. */
  void verify(IndexBulkDeleteCallback callback) {
    for (int from = 0; from < tids.length; from += BATCH) {
      int unexplained = ask(callback, from);
      for (int i = 0; i < Math.min(BATCH, tids.length - from); i++) {
        if (results[i] != (workload.isDead(batch[i]) ? 1 : 0)) {
          throw new IllegalStateException("wrong result on probe " + (from + i));
        }
        unexplained -= results[i];
      }
      if (unexplained != 0) {
        throw new IllegalStateException("wrong count for the batch from probe " + from);
      }
    }
  }
}
