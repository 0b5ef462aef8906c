/*
 * Answers a btree page without gathering its TIDs, where they point into few heap blocks or into
 * blocks without a dead TID. The store is asked about that span of blocks, and each TID then finds
 * its own bit. A TID that strays from the span is asked about alone.
 */
#ifndef JTID_SPAN_H
#define JTID_SPAN_H

#include "storage/bufpage.h"

#include "store/store.h"

typedef struct JtidSpan
{
    uintptr_t page; /* 0 unless the batch holds the bitmaps for this page */
    BlockNumber first_block;
    uint32 blocks;
    uint32 row_mask; /* 0 if all blocks share one empty bitmap */
    int strays;
    int pages_to_gather;
    bool after_clean_page; /* the last page that was gathered had no dead TID */
    int64 store_calls;
} JtidSpan;

/* Returns false if the page is better gathered. */
extern bool jtid_span_ask_store(JtidSpan *span, JtidStore *store, Page page);

extern bool jtid_span_answer_stray(JtidSpan *span, JtidStore *store, ItemPointer tid);

static inline bool
jtid_span_is_for(const JtidSpan *span, ItemPointer tid)
{
    return (uintptr_t) tid - span->page < BLCKSZ;
}

static inline bool
jtid_span_answer(JtidSpan *span, JtidStore *store, const uint64 *bitmaps, ItemPointer tid)
{
    uint32 row = jtid_tid_block(tid) - span->first_block;
    Size offset = tid->ip_posid;
    uint64 word;

    if (unlikely(row >= span->blocks || offset >= JTID_BLOCK_BITMAP_WORDS * 64))
        return jtid_span_answer_stray(span, store, tid);
    word = bitmaps[(Size) (row & span->row_mask) * JTID_BLOCK_BITMAP_WORDS + offset / 64];
    return word >> offset % 64 & 1;
}

#endif
