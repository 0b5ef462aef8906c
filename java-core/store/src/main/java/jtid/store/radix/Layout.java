package jtid.store.radix;

/**
 * The bytes of a sealed store, all little-endian. The shim's {@code radix_probe.c} reads them too.
 *
 * <pre>
 * image   u64 0 | containers | nodes of level 0 .. depth-1 | root | empty node | footer
 * node    u64 mask | u64 word       the mask has a bit for each of 64 children that exists
 * word    above level 0: the address of the first child; its siblings follow without gaps
 *         level 0 (a leaf): address of the first container &lt;&lt; 24 | container length &lt;&lt; 8 | 0x80 | container kind
 * empty   mask 0; its word is that of a leaf of the commonest kind, without the 0x80
 * root    the nodes of level depth as a flat array; a gap is an all-zero node
 * footer  u64 each: root address | key of the root's first node | root nodes | depth | TIDs | magic
 * </pre>
 *
 * A node of level n has the key {@code block >>> 6 * (n + 1)}. A container is always followed by at
 * least 16 more bytes, so whole words can be read past its end.
 */
final class Layout {
  static final int LEVEL_BITS = 6;
  static final int FANOUT = 1 << LEVEL_BITS;
  static final int NODE_BYTES = 16;
  static final int NODE_WORD = 8;

  /** At this depth the root has at most four nodes. */
  static final int MAX_DEPTH = 4;

  /** Bit n of the container stands for offset n. */
  static final int BITMAP = 0;

  /** Two bytes: the first and last of consecutive offsets. */
  static final int RUN = 1;

  /**
   * Up to {@link #MAX_ARRAY} ascending one-byte offsets; the last repeats to fill the container.
   */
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
  static final int CONTAINER_BYTES_MASK = 0xFFFF00;
  static final int ADDRESS_BITS = 40;

  static final int MAX_ARRAY = 16;
  static final int MAX_NARROW_OFFSET = 0xFF;

  static final int FOOTER_ROOT = 0;
  static final int FOOTER_FIRST_KEY = 8;
  static final int FOOTER_ROOT_NODES = 16;
  static final int FOOTER_DEPTH = 24;
  static final int FOOTER_TIDS = 32;
  static final int FOOTER_MAGIC = 40;
  static final int FOOTER_BYTES = 48;

  /** "jtidrdx1". */
  static final long MAGIC = 0x317864726469746aL;

  private Layout() {}

  static long leafWord(long firstContainer, int containerBytes, int kind) {
    return firstContainer << 24 | (long) containerBytes << 8 | kind;
  }

  static int kind(long leafWord) {
    return (int) leafWord & KIND_MASK;
  }

  static boolean exists(long container) {
    return (container & EXISTS) != 0;
  }

  /** Returns 1 if the container exists, or else 0. */
  static int presence(long container) {
    return ((int) container >>> EXISTS_BIT) & 1;
  }

  static int containerBytes(long leafWord) {
    return (int) leafWord >>> 8 & 0xFFFF;
  }

  static long containerBits(long leafWord) {
    return (leafWord & CONTAINER_BYTES_MASK) >>> 5;
  }

  static long containerAddress(long leafWord) {
    return leafWord >>> 24;
  }

  /** Returns the leaf's word with its address moved on to the container of {@code block}. */
  static long container(long mask, long leafWord, long block) {
    return leafWord + (((long) rank(mask, block) * containerBytes(leafWord)) << 24);
  }

  /** Counts the children before the one that the low six bits of {@code key} name. */
  static int rank(long mask, long key) {
    return Long.bitCount(mask & ~(-1L << key));
  }
}
