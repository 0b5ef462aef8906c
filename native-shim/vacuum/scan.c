/* Step 1, the leader's part: choosing the blocks to scan, and storing their dead items. */
#include "postgres.h"

#include "access/multixact.h"
#include "access/visibilitymap.h"
#include "storage/bufmgr.h"

#include "common/versions.h"
#include "index/index_lookup.h"
#include "vacuum/run.h"

/* As in stock, a shorter stretch is read anyway: that suits read-ahead, and relfrozenxid. */
#define SHORTEST_SKIP 32

/* Looking costs next to nothing, so it is done far more often than stock's every 4 GB. */
#define FAILSAFE_CHECK_PAGES 1024

struct Scan
{
    Run *run;
    Buffer map;
    BlockNumber next;
    BlockNumber scan_until; /* the blocks from "next" up to here have been chosen */
    BlockNumber collected_until;
    BlockNumber pages_at_failsafe_check;
    bool warming_up;
};

static bool
any_index_is_batched(const Participant *self)
{
    for (int i = 0; i < self->shared->index_count; i++)
        if (jtid_is_read_by_page(self->indexes[i]))
            return true;
    return false;
}

Scan *
begin_scan(Run *run)
{
    Scan *scan = palloc0_object(Scan);

    scan->run = run;
    scan->warming_up =
        run->store_kind->methods->warm_up != NULL && any_index_is_batched(&run->self);
    run->totals.oldest_xid = run->self.heap.cutoffs.OldestXmin;
    run->totals.oldest_multi = run->self.heap.cutoffs.OldestMxact;
    return scan;
}

/*
 * Keeps the contract of heap_vac_scan_next_block. A bit that is cleared after we read it does no
 * harm, as the page can then have gained only IDs newer than our cutoffs.
 */
static void
choose_next_stretch(Scan *scan)
{
    Run *run = scan->run;
    HeapWork *heap = &run->self.heap;
    uint8 needed = heap->aggressive ? VISIBILITYMAP_VALID_BITS : VISIBILITYMAP_ALL_VISIBLE;
    bool may_skip = (run->params->options & VACOPT_DISABLE_PAGE_SKIPPING) == 0;
    bool passes_unfrozen = false;
    BlockNumber unskippable = scan->next;

    /* The last page is always read: it usually shows that there is no tail to cut off. */
    for (; may_skip && unskippable < run->pages - 1; unskippable++)
    {
        uint8 bits = visibilitymap_get_status(heap->table, unskippable, &scan->map);

        if ((bits & needed) != needed)
            break;
        passes_unfrozen |= (bits & VISIBILITYMAP_ALL_FROZEN) == 0;
        CHECK_FOR_INTERRUPTS();
    }
    if (unskippable - scan->next >= SHORTEST_SKIP)
    {
        scan->next = unskippable;
        run->skipped_unfrozen_pages |= passes_unfrozen;
    }
    scan->scan_until = unskippable + 1;
}

static bool
plan_job(void *state, Job *job, int capacity)
{
    Scan *scan = state;

    while (job->count < capacity && scan->next < scan->run->pages)
    {
        if (scan->next == scan->scan_until)
            choose_next_stretch(scan);
        job->blocks[job->count++].block = scan->next++;
    }
    job->end_block = scan->next;
    if (BufferIsValid(scan->map))
        ReleaseBuffer(scan->map);
    scan->map = InvalidBuffer;
    return job->count > 0;
}

static void
work_on_job(void *state, Job *job)
{
    scan_job(&((Scan *) state)->run->self, job);
}

static void
add_totals(ScanTotals *sum, const ScanTotals *part)
{
    sum->scanned_pages += part->scanned_pages;
    sum->dead_item_pages += part->dead_item_pages;
    sum->nonempty_pages = Max(sum->nonempty_pages, part->nonempty_pages);
    sum->removed_tuples += part->removed_tuples;
    sum->frozen_tuples += part->frozen_tuples;
    sum->live_tuples += part->live_tuples;
    sum->recently_dead_tuples += part->recently_dead_tuples;
    sum->missed_dead_tuples += part->missed_dead_tuples;
    sum->dead_items += part->dead_items;
    if (TransactionIdPrecedes(part->oldest_xid, sum->oldest_xid))
        sum->oldest_xid = part->oldest_xid;
    if (MultiXactIdPrecedes(part->oldest_multi, sum->oldest_multi))
        sum->oldest_multi = part->oldest_multi;
}

void
note_store_size(Run *run)
{
    const JtidStore *store = run->self.store;

    pgstat_progress_update_multi_param(
        2, (int[]){PROGRESS_VACUUM_NUM_DEAD_ITEM_IDS, PROGRESS_VACUUM_DEAD_TUPLE_BYTES},
        (int64[]){store != NULL ? store->tids : 0, store != NULL ? store->memory_bytes : 0});
    if (store != NULL)
        run->report->memory_bytes = Max(run->report->memory_bytes, store->memory_bytes);
}

static void
store_dead_items(Run *run, const Job *job)
{
    JtidRecords *records = run->records;

    /* The first dead item starts the JVM, while the workers go on filling the ring. */
    if (run->self.store == NULL)
        run->self.store = jtid_store_create(run->store_kind, &run->store_options);
    records->length = 0;
    for (int i = 0; i < job->count; i++)
    {
        const DeadItems *dead = &job->blocks[i];

        if (dead->count > 0)
            jtid_records_add(records, dead->block,
                             get_dead_items(dead, jtid_records_next_offsets(records)));
        if (jtid_records_full(records) || (i == job->count - 1 && records->length > 0))
        {
            jtid_records_summarize(records);
            jtid_store_load(run->self.store, records);
            records->length = 0;
            note_store_size(run);
        }
    }
}

static bool
collect_job(void *state, Job *job)
{
    Scan *scan = state;
    Run *run = scan->run;

    add_totals(&run->totals, &job->totals);
    scan->collected_until = job->end_block;
    pgstat_progress_update_param(PROGRESS_VACUUM_HEAP_BLKS_SCANNED, job->end_block);
    if (run->totals.scanned_pages - scan->pages_at_failsafe_check >= FAILSAFE_CHECK_PAGES)
    {
        scan->pages_at_failsafe_check = run->totals.scanned_pages;
        check_failsafe(run);
    }
    if (scan->warming_up && run->self.store != NULL)
        scan->warming_up = run->store_kind->methods->warm_up(run->self.store);
    if (job->totals.dead_items == 0 || in_failsafe(run->self.shared))
        return true;
    store_dead_items(run, job);
    return !jtid_store_is_full(run->self.store);
}

bool
continue_scan(Scan *scan)
{
    static const JobSteps steps = {plan_job, work_on_job, collect_job};
    Run *run = scan->run;
    JobRing *jobs = scan_jobs(run->self.shared);
    bool finished;

    pgstat_progress_update_param(PROGRESS_VACUUM_PHASE, PROGRESS_VACUUM_PHASE_SCAN_HEAP);
    job_ring_resume(jobs);
    launch_workers(run, PHASE_SCAN, run->heap_workers);
    finished = job_ring_lead(jobs, &steps, scan);
    wait_for_workers(run);
    return finished;
}

BlockNumber
scanned_up_to(const Scan *scan)
{
    return scan->collected_until;
}
