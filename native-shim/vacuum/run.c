/* The four steps in order: scan, indexes, free, finish. */
#include "postgres.h"

#include "storage/bufmgr.h"
#include "storage/freespace.h"
#include "utils/timestamp.h"

#include "common/fault.h"
#include "common/stopwatch.h"
#include "common/versions.h"
#include "vacuum/run.h"

/* Stock's limits for leaving a few dead items to a later vacuum. */
#define BYPASS_PAGE_FRACTION 0.02
#define BYPASS_BYTES (32 * 1024 * 1024)

/* Adds the time since the last lap to a phase. */
static void
lap(double *clock, double *phase_ms)
{
    double now = jtid_now_ms();

    *phase_ms += now - *clock;
    *clock = now;
}

/* Address space costs nothing: enough for a radix store of the whole table, or any full store. */
static Size
address_bytes(const Run *run)
{
    Size any_store = Min(4 * run->store_options.work_bytes, (Size) run->pages * BLCKSZ);

    return Max((Size) run->pages * 2 * sizeof(DeadItems), any_store) + 64 * 1024 * 1024;
}

static void
begin_run(Run *run, const VacuumCommand *command, Relation table)
{
    struct VacuumCutoffs cutoffs;
    bool aggressive;
    int index_count;

    vac_open_indexes(table, RowExclusiveLock, &index_count, &run->self.indexes);
    /* In this order: pages added later can hold no ID older than the cutoffs. */
    aggressive = vacuum_get_cutoffs(table, run->params, &cutoffs) ||
                 (run->params->options & VACOPT_DISABLE_PAGE_SKIPPING) != 0;
    run->pages = RelationGetNumberOfBlocks(table);
    run->self.heap.aggressive = aggressive; /* for choosing the workers */
    if ((run->params->options & VACOPT_VERBOSE) != 0)
        ereport(INFO,
                errmsg("%svacuuming \"%s\" with jtid's store %s", aggressive ? "aggressively " : "",
                       run->report->relation, run->store_kind->name));

    create_shared_run(run, table, index_count);
    run->self.shared->cutoffs = cutoffs;
    run->self.shared->aggressive = aggressive;
    run->self.shared->ring_kb = command->ring_kb;
    run->store_options.may_spill = true;
    run->store_options.address_bytes = address_bytes(run);
    begin_participant(&run->self, table, command->ring);
    pgstat_progress_update_multi_param(
        2, (int[]){PROGRESS_VACUUM_TOTAL_HEAP_BLKS, PROGRESS_VACUUM_MAX_DEAD_TUPLE_BYTES},
        (int64[]){run->pages, (int64) maintenance_work_mem * 1024});
}

static bool
too_few_for_a_pass(const Run *run)
{
    const JtidStore *store = run->self.store;

    return run->params->index_cleanup == VACOPTVALUE_AUTO && run->report->index_passes == 0 &&
           run->totals.dead_item_pages < (BlockNumber) (run->pages * BYPASS_PAGE_FRACTION) &&
           store->memory_bytes + store->spilled_bytes < BYPASS_BYTES;
}

/* Keeps the contract of lazy_vacuum: frees exactly the items that every index has let go of. */
static void
empty_store(Run *run, bool scan_finished, double *clock)
{
    VacuumReport *report = run->report;
    JtidStore *store = run->self.store;

    if (store->spill_failure != NULL && !scan_finished)
        announce((run->params->options & VACOPT_VERBOSE) != 0,
                 psprintf("jtid needs another index pass for \"%s\", as it could not spill: %s",
                          report->relation, store->spill_failure));
    run->bypassed_indexes = scan_finished && too_few_for_a_pass(run);
    if (!run->bypassed_indexes)
    {
        bool all_vacuumed;

        jtid_store_seal(store);
        note_store_size(run);
        lap(clock, &report->heap_scan_ms);
        all_vacuumed = bulk_delete_from_indexes(run);
        lap(clock, &report->index_vacuum_ms);
        JTID_FAULT_POINT("indexes-done");
        if (all_vacuumed)
            free_dead_items(run);
    }
    report->spilled_bytes += store->spilled_bytes;
    run->self.store = NULL;
    jtid_store_destroy(store);
    note_store_size(run);
}

void
vacuum_heap(const VacuumCommand *command, Relation table, const VacuumParams *params,
            VacuumReport *report, StringInfo text)
{
    Run run = {.store_kind = command->store,
               .params = params,
               .report = report,
               .records = jtid_records_create()};
    TimestampTz started = GetCurrentTimestamp();
    double clock = jtid_now_ms();
    BlockNumber space_known_until = 0;
    bool scan_finished = false;
    Scan *scan;

    pgstat_progress_start_command(PROGRESS_COMMAND_VACUUM, RelationGetRelid(table));
    begin_run(&run, command, table);
    scan = begin_scan(&run);
    while (!scan_finished)
    {
        scan_finished = continue_scan(scan);
        JTID_FAULT_POINT("scan-done");
        lap(&clock, &report->heap_scan_ms);
        if (run.self.store != NULL)
            empty_store(&run, scan_finished, &clock);
        /* Only this carries the freed space up to where an INSERT looks for it. */
        if (scanned_up_to(scan) > space_known_until)
            FreeSpaceMapVacuumRange(table, space_known_until, scanned_up_to(scan));
        space_known_until = scanned_up_to(scan);
        lap(&clock, &report->heap_vacuum_ms);
    }
    pgstat_progress_update_param(PROGRESS_VACUUM_HEAP_BLKS_VACUUMED, run.pages);

    run.live_tuples =
        vac_estimate_reltuples(table, run.pages, run.totals.scanned_pages, run.totals.live_tuples);
    /* BRIN's cleanup evaluates expressions, which may do what parallel mode forbids. */
    if (index_workers_wanted(run.self.indexes, run.self.shared->index_count, PHASE_CLEANUP,
                             report->index_passes > 0) == 0)
        end_parallel_mode(&run);
    lap(&clock, &report->heap_vacuum_ms);
    if (!in_failsafe(run.self.shared))
        clean_up_indexes(&run);
    lap(&clock, &report->index_vacuum_ms);

    end_parallel_mode(&run);
    finish_run(&run, started, text);
    end_participant(&run.self);
    vac_close_indexes(run.self.shared->index_count, run.self.indexes, NoLock);
    pgstat_progress_end_command();
    lap(&clock, &report->finish_ms);
}
