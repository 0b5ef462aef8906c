/**
 * A radix tree over the block number, laid out for lookups in batches.
 *
 * <p>A <em>leaf</em> covers 64 blocks. Its mask says which of them have a <em>container</em> of
 * offsets, and those all have one length, so a population count turns a block into its container's
 * address. Unless the blocks lie far apart, the leaves form one flat array and a lookup costs two
 * dependent loads.
 *
 * <p>That wastes space where very few tuples are dead, or nearly all. So a <em>group</em> of 64
 * leaves can mark leaves as <em>full</em>, which need no containers, and can have a sorted
 * <em>list</em> of exceptions: dead TIDs of blocks without a container, and the survivors on nearly
 * dead pages. {@code Layout} has the bytes and their invariants, and {@code PendingGroup} chooses.
 *
 * <p>The image holds offsets, never pointers, and is written from front to back. The same bytes
 * therefore serve in local memory, shared memory and a mapped file, and a finished prefix can go to
 * disk while building goes on. There is no locking: one builder writes, and only a sealed image is
 * read.
 */
@NullMarked
package jtid.store.radix;

import org.jspecify.annotations.NullMarked;
