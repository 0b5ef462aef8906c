package jtid.store.radix;

/**
 * Looks up TIDs that follow the table's order. One read of the store answers a TID and the 63 after
 * it, so most TIDs cost a shift. It is right for TIDs in any order.
 */
class ScalarKernel {
  /** Eight results for each eight bits. Long.expand is slow on AMD's processors before Zen 3. */
  static final long[] RESULTS = new long[1 << Byte.SIZE];

  static {
    for (int bits = 1; bits < RESULTS.length; bits++) {
      RESULTS[bits] = RESULTS[bits >>> 1] << Byte.SIZE | (bits & 1);
    }
  }

  final RunReader reader;

  /** Counts the TIDs that were answered with vectors. */
  long vectorLookups;

  ScalarKernel(RunReader reader) {
    this.reader = reader;
  }

  int markDead(long[] tids, int from, int to, byte[] results) {
    int dead = 0;
    long first = Long.MIN_VALUE;
    long found = 0;
    for (int i = from; i < to; i++) {
      long tid = tids[i];
      if ((tid - first) >>> 6 != 0) {
        first = tid;
        found = reader.read(tid);
      }
      int result = (int) (found >>> (tid - first)) & 1;
      results[i] = (byte) result;
      dead += result;
    }
    return dead;
  }
}
