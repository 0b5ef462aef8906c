/* Cutting off a table's empty tail. Keeps the contract of lazy_truncate_heap, limits included. */
#include "postgres.h"

#include "catalog/storage.h"
#include "storage/bufmgr.h"
#include "storage/latch.h"
#include "storage/lmgr.h"

#include "common/stopwatch.h"
#include "common/versions.h"
#include "vacuum/run.h"

#define WORTHWHILE_PAGES 1000
#define WORTHWHILE_FRACTION 16
#define LOCK_RETRY_MS 50
#define LOCK_RETRIES 100
#define WAITER_CHECK_MS 20

/* The tail is read backwards in stretches, each of which is asked for forwards. */
#define STRETCH 32

/* Waiting in the queue would block every reader behind us. */
static bool
lock_without_queueing(Relation table)
{
    for (int retries = 0; !ConditionalLockRelation(table, AccessExclusiveLock); retries++)
    {
        if (retries == LOCK_RETRIES)
            return false;
        WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, LOCK_RETRY_MS,
                  WAIT_EVENT_VACUUM_TRUNCATE);
        ResetLatch(MyLatch);
        CHECK_FOR_INTERRUPTS();
    }
    return true;
}

/* A dead item counts, as an index may still point to it. */
static bool
has_items(Run *run, BlockNumber block)
{
    Buffer buffer =
        ReadBufferExtended(run->self.heap.table, MAIN_FORKNUM, block, RBM_NORMAL, run->self.ring);
    Page page = BufferGetPage(buffer);
    bool found = false;

    LockBuffer(buffer, BUFFER_LOCK_SHARE);
    for (OffsetNumber offset = PageGetMaxOffsetNumber(page); offset > 0 && !found; offset--)
        found = ItemIdIsUsed(PageGetItemId(page, offset));
    UnlockReleaseBuffer(buffer);
    return found;
}

/* Rows may have come since the scan, so the tail is read again, under the exclusive lock. */
static BlockNumber
pages_to_keep(Run *run, bool *gave_way)
{
    Relation table = run->self.heap.table;
    BlockNumber lowest = run->totals.nonempty_pages;
    BlockNumber keep = run->pages;
    double last_check = jtid_now_ms();

    while (keep > lowest)
    {
        BlockNumber stretch_start = keep - Min(STRETCH, keep - lowest);

        CHECK_FOR_INTERRUPTS();
        if (jtid_now_ms() - last_check >= WAITER_CHECK_MS)
        {
            *gave_way = LockHasWaitersRelation(table, AccessExclusiveLock);
            if (*gave_way)
                return keep;
            last_check = jtid_now_ms();
        }
        for (BlockNumber block = stretch_start; block < keep; block++)
            PrefetchBuffer(table, MAIN_FORKNUM, block);
        for (; keep > stretch_start; keep--)
            if (has_items(run, keep - 1))
                return keep;
    }
    return keep;
}

void
truncate_empty_tail(Run *run)
{
    Relation table = run->self.heap.table;
    BlockNumber tail = run->pages - run->totals.nonempty_pages;
    bool try_again = true;

    if (tail == 0 || (tail < WORTHWHILE_PAGES && tail < run->pages / WORTHWHILE_FRACTION))
        return;
    pgstat_progress_update_param(PROGRESS_VACUUM_PHASE, PROGRESS_VACUUM_PHASE_TRUNCATE);
    while (try_again)
    {
        BlockNumber keep = run->pages;
        bool gave_way = false;

        if (!lock_without_queueing(table))
        {
            ereport((run->params->options & VACOPT_VERBOSE) != 0 ? INFO : DEBUG2,
                    errmsg("\"%s\" is in use, so its empty tail stays", run->report->relation));
            return;
        }
        /* A table that has grown has rows at its end. */
        if (RelationGetNumberOfBlocks(table) == run->pages)
            keep = pages_to_keep(run, &gave_way);
        if (keep < run->pages)
            RelationTruncate(table, keep);
        UnlockRelation(table, AccessExclusiveLock);
        try_again = gave_way && keep < run->pages;
        run->truncated_pages += run->pages - keep;
        run->pages = keep;
    }
}
