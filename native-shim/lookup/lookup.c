#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/rel.h"

#include "native-shim/base/base.h"
#include "native-shim/lookup/lookup.h"

/* No packed TID equals this, so the fast path needs no check for the end of the batch. */
#define END_MARK PG_UINT64_MAX

static void
forget_page(JtidIndexLookup *lookup)
{
    lookup->next = 0;
    lookup->batch->tids[0] = END_MARK;
}

/* Fills in the batch's results. */
static void
look_up_batch(JtidIndexLookup *lookup, int count)
{
    lookup->lookups += count;
    lookup->batches++;
    lookup->store->kind->methods->lookup(lookup->store, count);
}

static pg_noinline bool
answer_from_new_page(JtidIndexLookup *lookup, ItemPointer tid)
{
    Page page = jtid_shared_page_of(tid);
    JtidTidBatch *batch = lookup->batch;
    uint64 wanted = jtid_pack_tid(tid);
    int position = 0;
    int count = 0;

    /* If the store raises an error, the batch must not be left looking valid. */
    forget_page(lookup);
    if (page != NULL)
    {
        if (lookup->on_new_page != NULL)
            lookup->on_new_page();
        lookup->to_next_page = lookup->without_prefetch ? 0 : jtid_prefetch_next_page(page);
        count = lookup->decode(page, batch->tids);
    }
    while (position < count && batch->tids[position] != wanted)
        position++;
    if (position == count)
    {
        forget_page(lookup);
        lookup->lookups++;
        return jtid_store_contains(lookup->store, tid);
    }
    look_up_batch(lookup, count);
    batch->tids[count] = END_MARK;
    lookup->next = position + 1;
    return batch->results[position] != 0;
}

static inline bool
answer_from_page(JtidIndexLookup *lookup, ItemPointer tid)
{
    Size next = lookup->next;

    if (unlikely(lookup->batch->tids[next] != jtid_pack_tid(tid)))
        return answer_from_new_page(lookup, tid);
    lookup->next = next + 1;
    return lookup->batch->results[next] != 0;
}

static bool
batched_callback(ItemPointer tid, void *state)
{
    JtidIndexLookup *lookup = state;

    JTID_FAULT_POINT("index-tid");
    jtid_prefetch_on_next_page(tid, lookup->to_next_page);
    return jtid_checked_answer(lookup->store, tid, answer_from_page(lookup, tid));
}

void
jtid_index_lookup_begin_singly(JtidIndexLookup *lookup, JtidStore *store)
{
    const JtidStoreKind *kind = store->kind;

    Assert(store->sealed);
    store->java_calls = store->java_lookups = 0;
    *lookup =
        (JtidIndexLookup){.callback = kind->methods->contains, .state = store, .store = store};
    lookup->path = kind->is_radix ? "C probe" : kind->in_java ? "JNI per TID" : "per TID";
}

void
jtid_index_lookup_begin(JtidIndexLookup *lookup, JtidStore *store, Relation index)
{
    jtid_index_lookup_begin_singly(lookup, store);
    if (store->kind->methods->lookup == NULL || jtid_page_decoder_for(index) == NULL)
        return;
    jtid_store_prepare_lookup(store, index->rd_rel->reltuples);
    lookup->callback = batched_callback;
    lookup->state = lookup;
    lookup->path = "page batch";
    lookup->batch = store->batch;
    lookup->decode = jtid_page_decoder_for(index);
    forget_page(lookup);
}

int
jtid_index_lookup_batch(JtidIndexLookup *lookup, const uint64 *packed_tids, int count, uint8 *dead)
{
    memcpy(lookup->batch->tids, packed_tids, count * sizeof(uint64));
    look_up_batch(lookup, count);
    memcpy(dead, lookup->batch->results, count);
    forget_page(lookup);
    /* A store that wrongly counted none would have the leaf skipped, so count its results here. */
    return pg_popcount((const char *) dead, count);
}
