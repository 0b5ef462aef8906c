/* The second visit to a heap page. Keeps the contract of lazy_vacuum_heap_page. */
#include "postgres.h"

#include "access/heapam.h"
#include "access/visibilitymap.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"

#include "vacuum/heap_page.h"

/* Stock only asserts this. Our offsets have been through a store, which might be anyone's. */
static void
check_items_are_dead(const HeapWork *work, Page page, const OffsetNumber *offsets, int count)
{
    OffsetNumber last = PageGetMaxOffsetNumber(page);

    for (int i = 0; i < count; i++)
    {
        ItemId item = PageGetItemId(page, offsets[i]);

        if (unlikely(offsets[i] > last || !ItemIdIsDead(item) || ItemIdHasStorage(item)))
            ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
                    errmsg("the store lists item (%u,%u) of \"%s\", which is not dead", work->block,
                           offsets[i], RelationGetRelationName(work->table)),
                    errdetail("The item was not freed, but its index entries may be gone."),
                    errhint("Check the table's indexes with amcheck, or reindex it."));
    }
}

/* Keeps the contract of heap_page_is_all_visible. */
static bool
is_all_visible(HeapWork *work, Buffer buffer, TransactionId *newest_xmin, bool *frozen)
{
    Page page = BufferGetPage(buffer);
    OffsetNumber last = PageGetMaxOffsetNumber(page);
    TransactionId checked_xmin = FrozenTransactionId;

    *newest_xmin = InvalidTransactionId;
    *frozen = true;
    for (OffsetNumber offset = FirstOffsetNumber; offset <= last; offset++)
    {
        ItemId item = PageGetItemId(page, offset);
        HeapTupleHeader header;
        TransactionId xmin;

        if (ItemIdIsDead(item))
            return false;
        if (!ItemIdIsNormal(item))
            continue;
        header = (HeapTupleHeader) PageGetItem(page, item);
        /* The scan left these two hints on nearly every tuple, and they settle the matter. */
        if ((header->t_infomask & HINTED_LIVE) != HINTED_LIVE)
        {
            HeapTupleData tuple = tuple_at(work, page, offset);

            if (HeapTupleSatisfiesVacuum(&tuple, work->cutoffs.OldestXmin, buffer) !=
                    HEAPTUPLE_LIVE ||
                !HeapTupleHeaderXminCommitted(header))
                return false;
        }
        xmin = HeapTupleHeaderGetXmin(header);
        if (xmin != checked_xmin)
        {
            if (!TransactionIdPrecedes(xmin, work->cutoffs.OldestXmin))
                return false;
            if (TransactionIdIsNormal(xmin) && TransactionIdFollows(xmin, *newest_xmin))
                *newest_xmin = xmin;
            checked_xmin = xmin;
        }
        *frozen = *frozen && !heap_tuple_needs_eventual_freeze(header);
    }
    return true;
}

void
free_page(HeapWork *work, Buffer buffer, const DeadItems *dead)
{
    Page page = BufferGetPage(buffer);
    OffsetNumber offsets[JTID_BLOCK_BITMAP_WORDS * 64];
    int count = get_dead_items(dead, offsets);
    TransactionId newest_xmin;
    bool frozen;

    visibilitymap_pin(work->table, work->block, &work->map);
    LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);

    check_items_are_dead(work, page, offsets, count);

    START_CRIT_SECTION();
    for (int i = 0; i < count; i++)
        ItemIdSetUnused(PageGetItemId(page, offsets[i]));
    PageTruncateLinePointerArray(page);
    MarkBufferDirty(buffer);
    if (RelationNeedsWAL(work->table))
        log_heap_prune_and_freeze(work->table, buffer, InvalidTransactionId, false,
                                  PRUNE_VACUUM_CLEANUP, NULL, 0, NULL, 0, NULL, 0, offsets, count);
    END_CRIT_SECTION();

    if (is_all_visible(work, buffer, &newest_xmin, &frozen))
        mark_all_visible(work, buffer, newest_xmin, frozen);
    release_and_record_space(work, buffer);
}
