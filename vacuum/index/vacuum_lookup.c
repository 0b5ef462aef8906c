#include "postgres.h"

#include "access/nbtree.h"
#include "access/parallel.h"
#include "storage/bufmgr.h"

#include "native-shim/base/base.h"
#include "native-shim/jvm/jvm.h"
#include "vacuum/index/index.h"
#include "vacuum/parallel/parallel.h"
#include "vacuum/settings/settings.h"

/* About the TIDs of one index page. */
#define CALLS_PER_UPKEEP 256

static inline bool
is_dead(JtidVacuumLookup *lookup, ItemPointer tid)
{
    if (!jtid_block_filter_may_hold(lookup->filter, jtid_tid_block(tid)))
    {
        lookup->filtered_out++;
        return jtid_checked_answer(lookup->base.store, tid, false);
    }
    lookup->single_lookups++;
    return jtid_store_contains(lookup->base.store, tid);
}

/* Not inlined, so that the callbacks needn't save registers for it. */
static pg_noinline bool
is_dead_after_upkeep(JtidVacuumLookup *lookup, ItemPointer tid)
{
    Page page = jtid_shared_page_of(tid);

    jtid_upkeep();
    if (page != NULL)
    {
        lookup->page = (uintptr_t) page;
        lookup->base.to_next_page = jtid_prefetch_next_page(page);
    }
    return is_dead(lookup, tid);
}

/* For an index whose TIDs lie in shared buffers, so that their addresses tell pages apart. */
static bool
callback_on_page(ItemPointer tid, void *state)
{
    JtidVacuumLookup *lookup = state;

    if (unlikely((uintptr_t) tid - lookup->page >= BLCKSZ))
        return is_dead_after_upkeep(lookup, tid);
    jtid_prefetch_on_next_page(tid, lookup->base.to_next_page);
    return is_dead(lookup, tid);
}

static bool
callback_anywhere(ItemPointer tid, void *state)
{
    JtidVacuumLookup *lookup = state;

    if (unlikely(lookup->calls++ % CALLS_PER_UPKEEP == 0))
        return is_dead_after_upkeep(lookup, tid);
    return is_dead(lookup, tid);
}

/* For jtid.only_store: no filter, prefetching or upkeep, like vac_tid_reaped. */
static bool
callback_as_stock(ItemPointer tid, void *state)
{
    JtidVacuumLookup *lookup = state;

    lookup->single_lookups++;
    return jtid_store_contains(lookup->base.store, tid);
}

void
jtid_vacuum_lookup_begin(JtidVacuumLookup *lookup, JtidStore *store, const JtidBlockFilter *filter,
                         Relation index)
{
    BlockNumber pages = RelationGetNumberOfBlocks(index);
    JtidIndexLookup *base = &lookup->base;

    *lookup = (JtidVacuumLookup){.filter = filter};
    /* A worker would start a JVM, and wait for its JIT, for this index alone. */
    if (store->kind->is_radix && IsParallelWorker() && jtid_jvm_info() == NULL &&
        pages < (BlockNumber) jtid_settings.vacuum_min_blocks)
        jtid_index_lookup_begin_singly(base, store);
    else
        jtid_index_lookup_begin(base, store, index);

    if (base->decode != NULL)
    {
        base->on_new_page = jtid_upkeep;
        base->without_prefetch = jtid_settings.only_store;
    }
    else
    {
        base->callback = jtid_settings.only_store               ? callback_as_stock
                         : jtid_page_decoder_for(index) != NULL ? callback_on_page
                                                                : callback_anywhere;
        base->state = lookup;
    }
}

static int
look_up_all(JtidVacuumLookup *lookup, const uint64 *packed_tids, int count, uint8 *dead)
{
    int dead_count = 0;

    if (lookup->base.decode != NULL)
        return jtid_index_lookup_batch(&lookup->base, packed_tids, count, dead);
    for (int i = 0; i < count; i++)
        dead_count += dead[i] =
            is_dead(lookup, (ItemPointerData[]){jtid_unpack_tid(packed_tids[i])});
    return dead_count;
}

/* Asks the store only about the TIDs that the block filter lets through. */
static int
look_up_filtered(JtidVacuumLookup *lookup, const uint64 *packed_tids, int count, uint8 *dead)
{
    uint16 positions[MaxTIDsPerBTreePage];
    uint64 candidates[MaxTIDsPerBTreePage];
    uint8 results[MaxTIDsPerBTreePage];
    int passed = jtid_block_filter_select(lookup->filter, packed_tids, count, positions);
    int dead_count;

    memset(dead, 0, (uint32) count);
    lookup->filtered_out += count - passed;
    if (passed <= 0)
        return 0;
    for (int i = 0; i < passed; i++)
        candidates[i] = packed_tids[positions[i]];
    dead_count = look_up_all(lookup, candidates, passed, results);
    for (int i = 0; i < passed; i++)
        dead[positions[i]] = results[i];
    return dead_count;
}

int
jtid_vacuum_lookup_many(JtidVacuumLookup *lookup, const uint64 *packed_tids, int count, uint8 *dead)
{
    int dead_count;

    Assert(count > 0 && count <= MaxTIDsPerBTreePage);
    dead_count = jtid_block_filter_is_selective(lookup->filter)
                     ? look_up_filtered(lookup, packed_tids, count, dead)
                     : look_up_all(lookup, packed_tids, count, dead);
#ifdef USE_ASSERT_CHECKING
    for (int i = 0; i < count; i++)
    {
        JTID_FAULT_POINT("index-tid");
        jtid_checked_answer(lookup->base.store,
                            (ItemPointerData[]){jtid_unpack_tid(packed_tids[i])}, dead[i] != 0);
    }
#endif
    return dead_count;
}

void
jtid_vacuum_lookup_end(const JtidVacuumLookup *lookup, Relation index, JtidLookupCounts *counts)
{
    JtidStore *store = lookup->base.store;

    pg_atomic_fetch_add_u64(&counts->by_filter, lookup->filtered_out);
    pg_atomic_fetch_add_u64(&counts->by_store, lookup->single_lookups + lookup->base.lookups);
    pg_atomic_fetch_add_u64(&counts->in_java, store->java_lookups);
    pg_atomic_fetch_or_u32(&counts->kernel, jtid_radix_kernel(store));
    ereport(DEBUG1,
            errmsg_internal("jtid answered index \"%s\" by %s: " INT64_FORMAT " pages as batches",
                            RelationGetRelationName(index), lookup->base.path,
                            lookup->base.batches),
            errhidecontext(true));
}
