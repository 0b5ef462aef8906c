package jtid.store.radix;

/**
 * An array in the image that has an element for each range of TIDs: a tree's root, or the filter.
 * An element begins with a word that has a bit for each 64th of its range.
 *
 * @param address where the array begins
 * @param sizeBits the logarithm of an element's bytes
 * @param firstTid where the first element's range begins
 * @param rangeBits the logarithm of the packed TIDs in a range
 * @param wrap the bits of a range's number that count, as the filter is shared by many ranges
 * @param last the last element, which in a root is the empty node and stands for all other ranges
 */
record Directory(long address, int sizeBits, long firstTid, int rangeBits, long wrap, long last) {
  /** Takes how far a packed TID must be shifted to give the tree's index. */
  static Directory rootOf(Tree tree, int indexShift) {
    int rangeBits = indexShift + (tree.depth + 1) * Layout.LEVEL_BITS;
    int sizeBits = Integer.numberOfTrailingZeros(Layout.NODE_BYTES);
    long firstTid = (long) tree.firstKey << rangeBits;
    return new Directory(tree.root, sizeBits, firstTid, rangeBits, -1, tree.rootNodes);
  }

  static Directory filterOf(Contents contents) {
    int sizeBits = Integer.numberOfTrailingZeros(Long.BYTES);
    long last = contents.filterWords - 1L;
    return new Directory(contents.filter, sizeBits, 0, Layout.LEAF_SHIFT, last, last);
  }

  /** Returns the address of a TID's element. A TID below the first gets the last element. */
  long elementOf(long tid) {
    return address + (Math.min((tid - firstTid) >>> rangeBits & wrap, last) << sizeBits);
  }

  /** Returns how far a packed TID must be shifted to give its bit in its element's first word. */
  int bitShift() {
    return rangeBits - Layout.LEVEL_BITS;
  }
}
