/**
 * A radix tree over the block number, laid out for lookups in batches.
 *
 * <p>A leaf covers 64 blocks. Its mask says exactly which of them have dead TIDs, and the
 * containers of those all have one length, so a population count turns a block into its container's
 * address. Unless the blocks lie far apart, the leaves form one flat array and a lookup costs two
 * dependent loads.
 *
 * <p>The tree holds offsets, never pointers, and is written from front to back. The same bytes
 * therefore serve in local memory, shared memory and a mapped file, and a finished prefix can go to
 * disk while building goes on. There is no locking: one builder writes, and only a sealed image is
 * read.
 */
@NullMarked
package jtid.store.radix;

import org.jspecify.annotations.NullMarked;
