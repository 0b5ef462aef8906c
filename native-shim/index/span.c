#include "postgres.h"

#include "index/page_tids.h"
#include "index/span.h"

/* A bitmap costs what gathering a TID does. A page of a few posting lists has many TIDs. */
#define FEW_BLOCKS 32
#define MOST_BITMAPS 128
#define MOST_CLEAN_BLOCKS 65536

/* After a page with more strays than this, so many pages are gathered. */
#define MOST_STRAYS 64
#define PAGES_TO_GATHER 32

static bool
is_resting(JtidSpan *span)
{
    if (span->strays > MOST_STRAYS)
        span->pages_to_gather = PAGES_TO_GATHER;
    span->strays = 0;
    if (span->pages_to_gather == 0)
        return false;
    span->pages_to_gather--;
    return true;
}

static bool
turns_out_clean(JtidSpan *span, JtidStore *store, const JtidBlockSpan *sampled)
{
    if (!span->after_clean_page || !sampled->of_one_key || sampled->blocks > MOST_CLEAN_BLOCKS)
        return false;
    span->store_calls++;
    return !store->kind->methods->holds_any_of(store, sampled->first, sampled->blocks);
}

bool
jtid_span_ask_store(JtidSpan *span, JtidStore *store, Page page)
{
    JtidBlockSpan sampled;

    if (is_resting(span))
        return false;
    sampled = jtid_btree_block_span(page);
    if (sampled.blocks == 0)
        return false;
    if (sampled.blocks <= (uint32) Min(Max(sampled.tuples, FEW_BLOCKS), MOST_BITMAPS))
    {
        span->store_calls++;
        store->kind->methods->bitmaps(store, sampled.first, sampled.blocks);
        span->row_mask = PG_UINT32_MAX;
    }
    else if (turns_out_clean(span, store, &sampled))
    {
        memset(store->batch->bitmaps, 0, JTID_BLOCK_BITMAP_WORDS * sizeof(uint64));
        span->row_mask = 0;
    }
    else
        return false;
    span->first_block = sampled.first;
    span->blocks = sampled.blocks;
    span->page = (uintptr_t) page;
    return true;
}

bool
jtid_span_answer_stray(JtidSpan *span, JtidStore *store, ItemPointer tid)
{
    span->strays++;
    return jtid_store_contains(store, tid);
}
