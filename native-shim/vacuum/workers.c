/* The server's parallel workers: how many, what they share, and their main function. */
#include "postgres.h"

#include <dlfcn.h>

#include "access/amapi.h"
#include "access/table.h"
#include "access/visibilitymap.h"
#include "access/xact.h"
#include "optimizer/paths.h"
#include "storage/bufmgr.h"
#include "tcop/tcopprot.h"
#include "utils/inval.h"

#include "common/versions.h"
#include "vacuum/run.h"

enum
{
    KEY_RUN = 1,
    KEY_QUERY,
    KEY_BUFFER_USAGE,
    KEY_WAL_USAGE
};

/* The two job rings take about this share of maintenance_work_mem at most. */
#define RING_SHARE 8

/* Enough for the workers to go on while the leader starts its JVM. */
#define MOST_BLOCKS_AHEAD 131072
#define MOST_BLOCKS_PER_JOB 1024

extern PGDLLEXPORT void jtid_worker_main(dsm_segment *segment, shm_toc *toc);

typedef struct RingSizes
{
    int blocks_per_job;
    int scan_slots;
    int free_slots;
} RingSizes;

/* A table that is mostly all-visible is a small job, however large it is. */
static bool
is_worth_heap_workers(const Run *run, Relation table)
{
    BlockNumber all_visible;
    BlockNumber all_frozen;

    if (run->params->nworkers > 0)
        return true;
    visibilitymap_count(table, &all_visible, &all_frozen);
    if ((run->params->options & VACOPT_DISABLE_PAGE_SKIPPING) != 0)
        all_visible = 0;
    else if (run->self.heap.aggressive)
        all_visible = all_frozen;
    return (int64) run->pages - all_visible >= min_parallel_table_scan_size;
}

/* Stock calls such an index in parallel mode only where other indexes have workers. */
static bool
any_index_shuns_workers(Relation *indexes, int count)
{
    for (int i = 0; i < count; i++)
        if (indexes[i]->rd_indam->amparallelvacuumoptions == VACUUM_OPTION_NO_PARALLEL)
            return true;
    return false;
}

static void
choose_workers(Run *run, Relation table, int index_count)
{
    Relation *indexes = run->self.indexes;
    int asked = run->params->nworkers;
    int limit =
        asked > 0 ? Min(asked, max_parallel_maintenance_workers) : max_parallel_maintenance_workers;
    int for_deleting;
    int for_cleanup;

    if (asked > 0 && RelationUsesLocalBuffers(table) && !OidIsValid(run->params->toast_parent))
        ereport(WARNING, errmsg("temporary table \"%s\" is vacuumed without parallel workers",
                                RelationGetRelationName(table)));
    if (asked < 0 || limit == 0 || run->pages == 0 || RelationUsesLocalBuffers(table) ||
        !IsUnderPostmaster)
        return;
    for_deleting = index_workers_wanted(indexes, index_count, PHASE_BULK_DELETE, false);
    for_cleanup = index_workers_wanted(indexes, index_count, PHASE_CLEANUP, false);
    if (for_deleting == 0 && for_cleanup == 0 && any_index_shuns_workers(indexes, index_count))
        return;
    run->heap_workers = is_worth_heap_workers(run, table) ? limit : 0;
    run->worker_limit = Min(limit, Max(run->heap_workers, Max(for_deleting, for_cleanup)));
    run->store_options.for_workers = for_deleting > 0;
}

static RingSizes
choose_ring_sizes(const Run *run, Size budget)
{
    int participants = run->heap_workers + 1;
    int few_slots = participants > 1 ? 3 * participants : 1;
    /* Short jobs also keep a store that can't spill close to its limit. */
    int64 by_budget = budget / sizeof(DeadItems) / Max(3 * few_slots, 16);
    int64 by_table = run->pages / (4 * participants);
    RingSizes sizes = {.blocks_per_job = Max(Min(Min(by_budget, by_table), MOST_BLOCKS_PER_JOB), 1),
                       .scan_slots = 1,
                       .free_slots = 1};

    if (participants > 1)
    {
        Size job_bytes = job_ring_bytes(1, sizes.blocks_per_job) - job_ring_bytes(0, 0);
        int64 affordable = Max(budget / job_bytes, 2);
        int64 useful = Min(run->pages, MOST_BLOCKS_AHEAD) / sizes.blocks_per_job + 1;

        sizes.free_slots = Min(few_slots, affordable / 2);
        sizes.scan_slots = Min(affordable - sizes.free_slots, useful);
    }
    return sizes;
}

/* By the path that it was loaded from, so that a worker can't find another copy. */
static const char *
library_path(void)
{
    Dl_info library;

    return dladdr(jtid_worker_main, &library) != 0 ? library.dli_fname : "jtid";
}

static void *
allocate_in_segment(ParallelContext *parallel, uint64 key, Size bytes)
{
    void *space = shm_toc_allocate(parallel->toc, bytes);

    shm_toc_insert(parallel->toc, key, space);
    return space;
}

static SharedRun *
begin_parallel_mode(Run *run, Size run_bytes)
{
    const char *query = debug_query_string != NULL ? debug_query_string : "";
    Size bytes[] = {run_bytes, strlen(query) + 1, run->worker_limit * sizeof(BufferUsage),
                    run->worker_limit * sizeof(WalUsage)};
    ParallelContext *parallel;

    EnterParallelMode();
    parallel = CreateParallelContext(library_path(), "jtid_worker_main", run->worker_limit);
    for (size_t i = 0; i < lengthof(bytes); i++)
        shm_toc_estimate_chunk(&parallel->estimator, bytes[i]);
    shm_toc_estimate_keys(&parallel->estimator, lengthof(bytes));
    InitializeParallelDSM(parallel);
    run->parallel = parallel;

    memcpy(allocate_in_segment(parallel, KEY_QUERY, bytes[1]), query, bytes[1]);
    allocate_in_segment(parallel, KEY_BUFFER_USAGE, bytes[2]);
    allocate_in_segment(parallel, KEY_WAL_USAGE, bytes[3]);
    return allocate_in_segment(parallel, KEY_RUN, run_bytes);
}

static Size
header_bytes(int index_count)
{
    return CACHELINEALIGN(offsetof(SharedRun, indexes) + index_count * sizeof(SharedIndex));
}

/* Also sets the store's limit: what the rings leave of maintenance_work_mem. */
void
create_shared_run(Run *run, Relation table, int index_count)
{
    Size memory = (Size) maintenance_work_mem * 1024;

    choose_workers(run, table, index_count);

    RingSizes sizes = choose_ring_sizes(run, memory / RING_SHARE);
    Size header = header_bytes(index_count);
    Size scan_bytes = job_ring_bytes(sizes.scan_slots, sizes.blocks_per_job);
    Size free_bytes = job_ring_bytes(sizes.free_slots, sizes.blocks_per_job);
    Size bytes = header + scan_bytes + free_bytes;
    SharedRun *shared = run->worker_limit > 0 ? begin_parallel_mode(run, bytes) : palloc(bytes);

    memset(shared, 0, header);
    shared->table = RelationGetRelid(table);
    shared->query_id = pgstat_get_my_query_id();
    shared->index_count = index_count;
    for (int i = 0; i < index_count; i++)
        shared->indexes[i].oid = RelationGetRelid(run->self.indexes[i]);
    pg_atomic_init_u32(&shared->failsafe, 0);
    pg_atomic_init_u32(&shared->next_index, 0);
    pg_atomic_init_u32(&shared->cost.balance, 0);
    pg_atomic_init_u32(&shared->cost.participants, 0);
    shared->scan_jobs_at = header;
    shared->free_jobs_at = header + scan_bytes;
    job_ring_init(scan_jobs(shared), sizes.scan_slots, sizes.blocks_per_job);
    job_ring_init(free_jobs(shared), sizes.free_slots, sizes.blocks_per_job);
    run->self.shared = shared;
    run->store_options.work_bytes = memory - scan_bytes - free_bytes;
}

/* The leader goes on with a private copy of all but the rings. */
void
end_parallel_mode(Run *run)
{
    Size bytes = header_bytes(run->self.shared->index_count);

    if (run->parallel == NULL)
        return;
    run->self.shared = memcpy(palloc(bytes), run->self.shared, bytes);
    DestroyParallelContext(run->parallel);
    run->parallel = NULL;
    ExitParallelMode();
    /* A worker may have extended the visibility map, whose size we have cached. */
    AcceptInvalidationMessages();
}

/* Returns how many were launched, which may be none. */
int
launch_workers(Run *run, Phase phase, int wanted)
{
    ParallelContext *parallel = run->parallel;

    run->self.shared->phase = phase;
    if (parallel == NULL || parallel->nworkers == 0 || wanted == 0)
        return 0;
    if (run->workers_were_launched)
        ReinitializeParallelDSM(parallel);
    ReinitializeParallelWorkers(parallel, Min(wanted, parallel->nworkers));
    join_shared_cost(&run->self.shared->cost);
    LaunchParallelWorkers(parallel);
    run->workers_were_launched = run->workers_are_running = true;
    run->report->workers = Max(run->report->workers, parallel->nworkers_launched);
    return parallel->nworkers_launched;
}

void
wait_for_workers(Run *run)
{
    ParallelContext *parallel = run->parallel;
    SharedCost *cost = &run->self.shared->cost;

    if (!run->workers_are_running)
        return;
    run->workers_are_running = false;
    leave_shared_cost(cost);
    WaitForParallelWorkersToFinish(parallel);
    VacuumCostBalance = pg_atomic_exchange_u32(&cost->balance, 0);
    for (int i = 0; i < parallel->nworkers_launched; i++)
        InstrAccumParallelQuery(
            (BufferUsage *) shm_toc_lookup(parallel->toc, KEY_BUFFER_USAGE, false) + i,
            (WalUsage *) shm_toc_lookup(parallel->toc, KEY_WAL_USAGE, false) + i);
}

/* The leader's lock keeps the set of indexes from changing. */
static void
work_on_indexes(Participant *self)
{
    SharedRun *shared = self->shared;

    self->indexes = palloc_array(Relation, shared->index_count);
    for (int i = 0; i < shared->index_count; i++)
        self->indexes[i] = index_open(shared->indexes[i].oid, RowExclusiveLock);
    maintenance_work_mem = shared->worker_memory_kb;
    serve_indexes(self);
    if (self->store != NULL)
        jtid_store_destroy(self->store);
    for (int i = 0; i < shared->index_count; i++)
        index_close(self->indexes[i], RowExclusiveLock);
}

/* Keeps the contract of parallel_vacuum_main. A worker serves one phase. */
void
jtid_worker_main(dsm_segment *segment, shm_toc *toc)
{
    SharedRun *shared = shm_toc_lookup(toc, KEY_RUN, false);
    Participant self = {.shared = shared};
    Relation table;

    debug_query_string = shm_toc_lookup(toc, KEY_QUERY, false);
    pgstat_report_activity(STATE_RUNNING, debug_query_string);
    pgstat_report_query_id(shared->query_id, false);
    table = table_open(shared->table, ShareUpdateExclusiveLock);
    begin_participant(&self, table, GetAccessStrategyWithSize(BAS_VACUUM, shared->ring_kb));
    begin_cost_accounting();
    join_shared_cost(&shared->cost);
    InstrStartParallelQuery();

    if (shared->phase == PHASE_SCAN)
        job_ring_serve(scan_jobs(shared), scan_job, &self);
    else if (shared->phase == PHASE_FREE)
        job_ring_serve(free_jobs(shared), free_job, &self);
    else
        work_on_indexes(&self);

    InstrEndParallelQuery(
        (BufferUsage *) shm_toc_lookup(toc, KEY_BUFFER_USAGE, false) + ParallelWorkerNumber,
        (WalUsage *) shm_toc_lookup(toc, KEY_WAL_USAGE, false) + ParallelWorkerNumber);
    jtid_flush_worker_delay_time();
    leave_shared_cost(&shared->cost);
    end_participant(&self);
    table_close(table, ShareUpdateExclusiveLock);
}
