package jtid.store.radix;

/** The ways to store a leaf's blocks. All but the first use the group's list. */
enum LeafForm {
  /** Every block has a container. */
  CONTAINERS,

  /** Every TID is a list entry. */
  LISTED,

  /** Blocks that are nearly one run get that run, and list its gaps. The others list their TIDs. */
  RUNS,

  /** Dense blocks get a bitmap. The others list their TIDs. */
  BITMAPS,

  /** All 64 blocks have the offsets from 1 to the group's last, and list those that they lack. */
  FULL
}
