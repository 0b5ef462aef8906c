#include "postgres.h"

#include "access/parallel.h"
#include "catalog/pg_am_d.h"
#include "miscadmin.h"
#include "storage/buf_internals.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "common/fault.h"
#include "common/prefetch.h"
#include "common/settings.h"
#include "index/index_lookup.h"
#include "jvm/jvm.h"

/* No packed TID equals this, so the fast path needs no check for the end of the batch. */
#define END_MARK PG_UINT64_MAX

static Page
page_within(const char *blocks, Size count, const void *pointer)
{
    Size distance = (uintptr_t) pointer - (uintptr_t) blocks;

    return distance < count * BLCKSZ ? (Page) (blocks + distance / BLCKSZ * BLCKSZ) : NULL;
}

static void
forget_page(JtidIndexLookup *lookup)
{
    lookup->span.page = 0;
    lookup->next = 0;
    lookup->batch->tids[0] = END_MARK;
}

/*
 * Scans mostly go through an index in block order. The answer is only a hint, so the page isn't
 * pinned, and the tag of the current one, which is, can be read without a lock.
 */
static const char *
find_next_page(Page current)
{
    BufferTag tag = GetBufferDescriptor((current - BufferBlocks) / BLCKSZ)->tag;
    uint32 hash;
    int found;

    tag.blockNum++;
    hash = BufTableHashCode(&tag);
    LWLockAcquire(BufMappingPartitionLock(hash), LW_SHARED);
    found = BufTableLookup(&tag, hash);
    LWLockRelease(BufMappingPartitionLock(hash));
    return found < 0 ? current : BufferBlocks + (Size) found * BLCKSZ;
}

/* Fetches all but the tuples, which the answers see to. */
static void
prefetch_next_page(JtidIndexLookup *lookup, Page page)
{
    const char *next_page = find_next_page(page);
    int line_pointers_end = Min(((PageHeader) page)->pd_lower, BLCKSZ);

    lookup->to_next_page = next_page - page;
    jtid_prefetch(next_page + BLCKSZ - 1);
    for (int at = 0; at < line_pointers_end; at += JTID_CACHE_LINE)
        jtid_prefetch(next_page + at);
}

static pg_noinline bool
answer_from_new_page(JtidIndexLookup *lookup, ItemPointer tid)
{
    Page page = page_within(BufferBlocks, NBuffers, tid);
    JtidTidBatch *batch = lookup->batch;
    uint64 wanted = jtid_pack_tid(tid);
    int position = 0;
    int count;
    int dead;

    /* Until the store has answered, the batch holds no verdicts. */
    forget_page(lookup);
    if (page == NULL)
        return jtid_store_contains(lookup->store, tid);
    prefetch_next_page(lookup, page);
    if (lookup->may_span && jtid_span_ask_store(&lookup->span, lookup->store, page))
        return jtid_span_answer(&lookup->span, lookup->store, batch->bitmaps, tid);
    count = lookup->decode(page, batch->tids);
    while (position < count && batch->tids[position] != wanted)
        position++;
    if (position == count)
    {
        forget_page(lookup);
        return jtid_store_contains(lookup->store, tid);
    }
    lookup->batches++;
    dead = lookup->store->kind->methods->lookup(lookup->store, count);
    lookup->span.after_clean_page = dead == 0;
    batch->tids[count] = END_MARK;
    lookup->next = position + 1;
    return batch->verdicts[position] != 0;
}

static bool
answer_by_page(ItemPointer tid, void *state)
{
    JtidIndexLookup *lookup = state;
    Size next;

    JTID_FAULT_POINT("index-tid");
    /* The next page is laid out much like this one, and so arrives while this one is answered. */
    jtid_prefetch((const void *) ((uintptr_t) tid + lookup->to_next_page));
    if (jtid_span_is_for(&lookup->span, tid))
        return jtid_span_answer(&lookup->span, lookup->store, lookup->batch->bitmaps, tid);
    next = lookup->next;
    if (unlikely(lookup->batch->tids[next] != jtid_pack_tid(tid)))
        return answer_from_new_page(lookup, tid);
    lookup->next = next + 1;
    return lookup->batch->verdicts[next] != 0;
}

/* A worker would start a JVM, and wait for its JIT, for this index alone. */
static bool
is_too_small_for_a_new_jvm(Relation index)
{
    return IsParallelWorker() && jtid_jvm_info() == NULL &&
           RelationGetNumberOfBlocks(index) < (BlockNumber) jtid_settings.vacuum_min_blocks;
}

/* Local buffers lie in many small allocations, where no range check finds the page. */
bool
jtid_is_read_by_page(Relation index)
{
    return jtid_page_decoder_for(index->rd_rel->relam) != NULL && !RelationUsesLocalBuffers(index);
}

void
jtid_index_lookup_begin(JtidIndexLookup *lookup, JtidStore *store, Relation index)
{
    const JtidStoreKind *kind = store->kind;

    *lookup = (JtidIndexLookup){.store = store, .batch = store->batch};
    if (kind->methods->lookup != NULL && jtid_is_read_by_page(index) &&
        !(kind->is_radix && is_too_small_for_a_new_jvm(index)))
        lookup->decode = jtid_page_decoder_for(index->rd_rel->relam);
    if (lookup->decode != NULL)
    {
        jtid_store_prepare_lookup(store);
        forget_page(lookup);
        lookup->may_span = kind->methods->bitmaps != NULL && index->rd_rel->relam == BTREE_AM_OID;
        lookup->callback = answer_by_page;
        lookup->state = lookup;
        lookup->path = "page batch";
    }
    else
    {
        lookup->callback = kind->methods->contains;
        lookup->state = store;
        lookup->path = kind->is_radix ? "C probe" : kind->in_java ? "JNI per TID" : "per TID";
    }
}
