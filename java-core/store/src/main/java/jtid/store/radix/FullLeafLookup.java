package jtid.store.radix;

/** Looks up scattered TIDs in the full leaves, for which a group's node alone has the answer. */
final class FullLeafLookup extends ScatteredLookup {
  private final Tree groups;
  private final long[] nodes = new long[STRIDE];

  FullLeafLookup(Contents contents) {
    groups = contents.groups;
  }

  /** A test would cost as much as the lookup. */
  @Override
  long mayHold(long[] tids, int from, int length) {
    return -1L >>> -length;
  }

  @Override
  int lookUp(long[] tids, int length, byte[] results) {
    groups.findAll(tids, 16 + Layout.LEVEL_BITS, length, nodes);
    return testNodes(tids, length, results);
  }

  private int testNodes(long[] tids, int length, byte[] results) {
    boolean flat = groups.depth == 0;
    int found = 0;
    for (int i = 0; i < length; i++) {
      long tid = tids[i];
      long group = flat ? groups.rootNodeOf((int) (tid >>> (16 + Lists.GROUP_BITS))) : nodes[i];
      int result = Lists.inFullLeaf(groups.mask(group), groups.word(group), tid);
      results[i] = (byte) result;
      found += result;
    }
    return found;
  }
}
