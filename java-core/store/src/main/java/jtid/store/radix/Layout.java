package jtid.store.radix;

/**
 * The bytes of a sealed store, all little-endian. The shim's {@code radix_probe.c} reads them too.
 *
 * <pre>
 * image   u64 0 | containers and lists | tree of leaves | tree of groups | filter | footer
 * tree    nodes of level 0 .. depth-1 | root | empty node
 * root    the nodes of level depth as a flat array; a gap is an all-zero node
 * node    u64 mask | u64 word
 *   above level 0   mask: the children that exist; word: the first child's address, and its
 *                   siblings follow without gaps
 *   a leaf          mask: the blocks that have a container
 *                   word: first container's address &lt;&lt; 24 | its length &lt;&lt; 8 | 0x80 | its kind
 *   a group         mask: the leaves that are full; word: see {@link Lists}
 *   empty           mask 0; among the leaves, the word of the commonest kind, without the 0x80
 * filter  a power of two of u64; bit (block mod their bits) is set if the block is in a list
 * footer  u64 each: for each tree, its root's address | first key | nodes | depth; then the
 *         filter's address | its words | full leaves | highest offset | TIDs | magic
 * </pre>
 *
 * The tree of leaves is indexed by block number, and the tree of groups by leaf number, which is
 * {@code block >>> 6}. A node of level n has the key {@code index >>> 6 * (n + 1)}.
 *
 * <p>The readers rely on these invariants:
 *
 * <ol>
 *   <li>A TID is in the store if it is in its block's container or its full leaf's range, and not
 *       in its group's list; or if it is only in the list.
 *   <li>A full leaf has no containers.
 *   <li>Where a block has a run, or lies in a full leaf, its list entries lie inside that range,
 *       and leave at least one offset of it. A block with any other container has no entries.
 *   <li>So a block has a TID exactly if it has a container, a full leaf or a list entry.
 *   <li>The word of a node that exists is never 0.
 *   <li>The first eight bytes are zero, and stand in for whatever is missing. The footer follows
 *       all containers and lists, so a reader may load up to 32 bytes past their ends.
 * </ol>
 */
final class Layout {
  static final int LEVEL_BITS = 6;
  static final int FANOUT = 1 << LEVEL_BITS;

  /** A packed TID shifted by this is its leaf's number. */
  static final int LEAF_SHIFT = 16 + LEVEL_BITS;

  static final int NODE_BYTES = 16;
  static final int NODE_WORD = 8;

  /** At this depth the root has at most four nodes. */
  static final int MAX_DEPTH = 4;

  /** Bit n of the container stands for offset n + 1. */
  static final int BITMAP = 0;

  /** Two bytes: the first and last of consecutive offsets. */
  static final int RUN = 1;

  /** Up to {@link #MAX_ARRAY} ascending one-byte offsets; the last repeats to fill the length. */
  static final int ARRAY = 2;

  /** As {@link #RUN}, with two-byte offsets. */
  static final int WIDE_RUN = 3;

  /** As {@link #ARRAY}, with any number of two-byte offsets. */
  static final int WIDE_ARRAY = 4;

  static final int KINDS = 5;

  /** Set in the word of every leaf, and so in every container that exists. */
  static final int EXISTS_BIT = 7;

  static final int EXISTS = 1 << EXISTS_BIT;

  static final int KIND_MASK = EXISTS - 1;
  static final int ADDRESS_SHIFT = 24;

  static final int MAX_ARRAY = 16;
  static final int MAX_NARROW_OFFSET = 0xFF;

  // Within a tree's part of the footer.
  static final int TREE_ROOT = 0;
  static final int TREE_FIRST_KEY = 8;
  static final int TREE_ROOT_NODES = 16;
  static final int TREE_DEPTH = 24;

  static final int FOOTER_LEAVES = 0;
  static final int FOOTER_GROUPS = 32;
  static final int FOOTER_FILTER = 64;

  /** 0 if the store has no lists. */
  static final int FOOTER_FILTER_WORDS = 72;

  static final int FOOTER_FULL_LEAVES = 80;
  static final int FOOTER_HIGHEST_OFFSET = 88;
  static final int FOOTER_TIDS = 96;
  static final int FOOTER_MAGIC = 104;
  static final int FOOTER_BYTES = 112;

  /** "jtidrdx2". */
  static final long MAGIC = 0x327864726469746aL;

  private Layout() {}

  static long leafWord(long firstContainer, int containerBytes, int kind) {
    return firstContainer << ADDRESS_SHIFT | (long) containerBytes << 8 | kind;
  }

  static int kind(long leafWord) {
    return (int) leafWord & KIND_MASK;
  }

  static boolean isRun(int kind) {
    return kind == RUN || kind == WIDE_RUN;
  }

  /** Returns 1 if the container exists, or else 0. */
  static int presence(long container) {
    return ((int) container >>> EXISTS_BIT) & 1;
  }

  static int containerBytes(long leafWord) {
    return (int) leafWord >>> 8 & 0xFFFF;
  }

  /** Takes the word of a leaf or of a group. */
  static long address(long word) {
    return word >>> ADDRESS_SHIFT;
  }

  /** Returns the leaf's word with its address moved on to the container of {@code block}. */
  static long container(long mask, long leafWord, long block) {
    return leafWord + (((long) rank(mask, block) * containerBytes(leafWord)) << ADDRESS_SHIFT);
  }

  /** Counts the children before the one that the low six bits of {@code key} name. */
  static int rank(long mask, long key) {
    return Long.bitCount(mask & ~(-1L << key));
  }

  /** Returns a TID's offset less one. Offset 0 gives 65535, which no store has. */
  static int offsetIndex(long tid) {
    return (char) (tid - 1);
  }

  /** Returns a word with the bits from {@code first} to {@code last} set, as far as it has them. */
  static long between(int first, int last) {
    return below(last + 1) & ~below(first);
  }

  /** Returns a word with its lowest {@code count} bits set; the count may be out of range. */
  static long below(int count) {
    return (~(-1L << count) | ((Long.SIZE - 1 - count) >> 31)) & ~(count >> 31);
  }
}
