/*
 * Tells, for most heap blocks without a dead TID, that they have none, so that a vacuum needn't ask
 * its store about their TIDs. In a table that was vacuumed before, those are often nearly all.
 *
 * It is a bitmap small enough to stay in the CPU's cache. In a large table, neighbouring blocks
 * share a bit. A bit that is set needlessly costs a lookup, but a missing one would leave index
 * entries that point to freed items. So only jtid_store_load adds blocks, and it adds every one.
 */
#ifndef JTID_BLOCK_FILTER_H
#define JTID_BLOCK_FILTER_H

#include "storage/block.h"

/* The tests' tables are small, and must have blocks that share a bit too. */
#ifdef JTID_FAULTS
#define JTID_BLOCK_FILTER_BITS 256
#else
#define JTID_BLOCK_FILTER_BITS 131072
#endif

typedef struct JtidBlockFilter
{
    int shift; /* a bit stands for 2^shift blocks */
    uint64 words[JTID_BLOCK_FILTER_BITS / 64];
} JtidBlockFilter;

/* Makes the filter empty, and fits it to a table of so many blocks. */
static inline void
jtid_block_filter_reset(JtidBlockFilter *filter, BlockNumber blocks)
{
    memset(filter, 0, sizeof(*filter));
    while (blocks >> filter->shift > JTID_BLOCK_FILTER_BITS)
        filter->shift++;
}

/* Blocks beyond the last bit wrap round, so any block number is safe. */
static inline uint32
jtid_block_filter_bit(const JtidBlockFilter *filter, BlockNumber block)
{
    return (block >> filter->shift) % JTID_BLOCK_FILTER_BITS;
}

static inline void
jtid_block_filter_add(JtidBlockFilter *filter, BlockNumber block)
{
    uint32 bit = jtid_block_filter_bit(filter, block);

    filter->words[bit / 64] |= UINT64CONST(1) << bit % 64;
}

static inline bool
jtid_block_filter_may_hold(const JtidBlockFilter *filter, BlockNumber block)
{
    uint32 bit = jtid_block_filter_bit(filter, block);

    return filter->words[bit / 64] >> bit % 64 & 1;
}

#endif
