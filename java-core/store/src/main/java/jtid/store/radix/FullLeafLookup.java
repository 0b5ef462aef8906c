package jtid.store.radix;

/** Looks up scattered TIDs in the full leaves, for which a group's node alone has the answer. */
final class FullLeafLookup extends ScatteredLookup {
  /** A filter would cost nearly as much as the lookup. */
  FullLeafLookup(Contents contents) {
    super(contents.groups, Directory.rootOf(contents.groups, Layout.LEAF_SHIFT), null);
  }

  @Override
  void lookUp(Stride stride, long[] found) {
    stride.testFullLeaves(found);
  }
}
