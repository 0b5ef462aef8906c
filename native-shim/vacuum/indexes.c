/* Step 2: each index's bulk delete and cleanup, shared out as in vacuumparallel.c. */
#include "postgres.h"

#include "access/amapi.h"
#include "miscadmin.h"
#include "optimizer/paths.h"
#include "storage/bufmgr.h"

#include "common/fault.h"
#include "common/versions.h"
#include "index/index_lookup.h"
#include "vacuum/run.h"

static bool
suits_a_worker(Relation index, Phase phase, bool after_bulk_delete)
{
    uint8 abilities = index->rd_indam->amparallelvacuumoptions;
    uint8 any_of = VACUUM_OPTION_PARALLEL_BULKDEL;

    if (phase == PHASE_CLEANUP)
        any_of = VACUUM_OPTION_PARALLEL_CLEANUP |
                 (after_bulk_delete ? 0 : VACUUM_OPTION_PARALLEL_COND_CLEANUP);
    return (abilities & any_of) != 0 &&
           RelationGetNumberOfBlocks(index) >= (BlockNumber) min_parallel_index_scan_size;
}

int
index_workers_wanted(Relation *indexes, int count, Phase phase, bool after_bulk_delete)
{
    int suitable = 0;

    for (int i = 0; i < count; i++)
        suitable += suits_a_worker(indexes[i], phase, after_bulk_delete);
    /* The leader takes one itself. */
    return Max(suitable - 1, 0);
}

IndexBulkDeleteResult *
index_result(Participant *self, int position)
{
    SharedIndex *shared = &self->shared->indexes[position];

    return shared->has_result ? &shared->result : self->private_results[position];
}

static void
keep_result(Participant *self, int position, IndexBulkDeleteResult *result)
{
    SharedIndex *shared = &self->shared->indexes[position];

    if (self->indexes[position]->rd_indam->amparallelvacuumoptions == VACUUM_OPTION_NO_PARALLEL)
    {
        self->private_results[position] = result;
        return;
    }
    shared->has_result = result != NULL;
    if (result != NULL)
        shared->result = *result;
}

/* Keeps the contracts of lazy_vacuum_one_index and lazy_cleanup_one_index. */
static void
process_index(Participant *self, int position)
{
    SharedRun *shared = self->shared;
    Relation index = self->indexes[position];
    IndexBulkDeleteResult *result = index_result(self, position);
    IndexVacuumInfo info = {.index = index,
                            .heaprel = self->heap.table,
                            .estimated_count = shared->heap_tuples_estimated,
                            .message_level = DEBUG2,
                            .num_heap_tuples = shared->heap_tuples,
                            .strategy = self->ring};

    self->current_index = index;
    if (shared->phase == PHASE_BULK_DELETE)
    {
        JtidIndexLookup lookup;

        JTID_FAULT_POINT("index-begin");
        if (self->store == NULL)
            self->store = jtid_store_attach(&shared->store);
        jtid_index_lookup_begin(&lookup, self->store, index);
        result = index_bulk_delete(&info, result, lookup.callback, lookup.state);
    }
    else
        result = index_vacuum_cleanup(&info, result);
    /* A hash index's scan answers no signal, and after its last index a worker just exits. */
    CHECK_FOR_INTERRUPTS();
    keep_result(self, position, result);
    shared->indexes[position].done = true;
    self->current_index = NULL;
    pgstat_progress_parallel_incr_param(PROGRESS_VACUUM_INDEXES_PROCESSED, 1);
}

/* Returns -1 when none is left. */
static int
claim_index(SharedRun *shared)
{
    for (;;)
    {
        uint32 place = pg_atomic_fetch_add_u32(&shared->next_index, 1);

        if (place >= (uint32) shared->index_count)
            return -1;
        if (shared->indexes[shared->indexes[place].by_size].for_anyone)
            return shared->indexes[place].by_size;
    }
}

void
serve_indexes(Participant *self)
{
    for (int position; !in_failsafe(self->shared) && (position = claim_index(self->shared)) >= 0;)
        process_index(self, position);
}

/* Starting with the largest keeps the participants from finishing far apart. */
static void
order_by_size(SharedRun *shared, Relation *indexes)
{
    BlockNumber *sizes = palloc_array(BlockNumber, shared->index_count);

    for (int i = 0; i < shared->index_count; i++)
    {
        int place = i;

        sizes[i] = RelationGetNumberOfBlocks(indexes[i]);
        for (; place > 0 && sizes[shared->indexes[place - 1].by_size] < sizes[i]; place--)
            shared->indexes[place].by_size = shared->indexes[place - 1].by_size;
        shared->indexes[place].by_size = i;
    }
    pfree(sizes);
}

/* Returns the number of workers to launch. */
static int
share_out(Run *run, Phase phase)
{
    SharedRun *shared = run->self.shared;
    Relation *indexes = run->self.indexes;
    bool after_bulk_delete = run->report->index_passes > 0;
    int wanted = index_workers_wanted(indexes, shared->index_count, phase, after_bulk_delete);
    int workers = Min(wanted, run->worker_limit);
    int memory_users = 0;

    if (workers > 0 && phase == PHASE_BULK_DELETE &&
        !jtid_store_share(run->self.store, &shared->store))
        workers = 0;
    for (int i = 0; i < shared->index_count; i++)
    {
        shared->indexes[i].for_anyone =
            workers > 0 && suits_a_worker(indexes[i], phase, after_bulk_delete);
        shared->indexes[i].done = false;
        memory_users += indexes[i]->rd_indam->amusemaintenanceworkmem;
    }
    shared->worker_memory_kb = Max(maintenance_work_mem / Max(Min(workers, memory_users), 1), 64);
    order_by_size(shared, indexes);
    pg_atomic_write_u32(&shared->next_index, 0);
    return workers;
}

static void
report_index_progress(int total)
{
    pgstat_progress_update_multi_param(
        2, (int[]){PROGRESS_VACUUM_INDEXES_TOTAL, PROGRESS_VACUUM_INDEXES_PROCESSED},
        (int64[]){total, 0});
}

static void
process_all_indexes(Run *run, Phase phase)
{
    SharedRun *shared = run->self.shared;
    bool watch_failsafe = phase == PHASE_BULK_DELETE;
    int workers;

    report_index_progress(shared->index_count);
    workers = launch_workers(run, phase, share_out(run, phase));
    run->report->index_workers = Max(run->report->index_workers, workers);
    for (int i = 0; i < shared->index_count; i++)
        if (!shared->indexes[i].for_anyone && !(watch_failsafe && check_failsafe(run)))
            process_index(&run->self, i);
    for (int position;
         !(watch_failsafe && check_failsafe(run)) && (position = claim_index(shared)) >= 0;)
        process_index(&run->self, position);
    wait_for_workers(run);
    report_index_progress(0);
}

/* Keeps the contract of lazy_vacuum_all_indexes. */
bool
bulk_delete_from_indexes(Run *run)
{
    SharedRun *shared = run->self.shared;

    if (check_failsafe(run))
        return false;
    pgstat_progress_update_param(PROGRESS_VACUUM_PHASE, PROGRESS_VACUUM_PHASE_VACUUM_INDEX);
    shared->heap_tuples = run->self.heap.table->rd_rel->reltuples;
    shared->heap_tuples_estimated = true;
    process_all_indexes(run, PHASE_BULK_DELETE);
    pgstat_progress_update_param(PROGRESS_VACUUM_NUM_INDEX_VACUUMS, ++run->report->index_passes);
    if (check_failsafe(run))
        return false;
    for (int i = 0; i < shared->index_count; i++)
        if (!shared->indexes[i].done)
            elog(ERROR, "index \"%s\" was not vacuumed, so no item is freed",
                 RelationGetRelationName(run->self.indexes[i]));
    return true;
}

/* Keeps the contract of lazy_cleanup_all_indexes. */
void
clean_up_indexes(Run *run)
{
    SharedRun *shared = run->self.shared;

    pgstat_progress_update_param(PROGRESS_VACUUM_PHASE, PROGRESS_VACUUM_PHASE_INDEX_CLEANUP);
    shared->heap_tuples = remaining_tuples(run);
    shared->heap_tuples_estimated = run->totals.scanned_pages < run->pages;
    process_all_indexes(run, PHASE_CLEANUP);
}
