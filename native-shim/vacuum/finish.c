/* Step 4, outside parallel mode: the catalog, the statistics, and the counts for the report. */
#include "postgres.h"

#include "access/multixact.h"
#include "access/visibilitymap.h"

#include "common/fault.h"
#include "common/versions.h"
#include "vacuum/run.h"

/* Keeps the contract of update_relstats_all_indexes. */
static void
update_index_figures(Run *run)
{
    for (int i = 0; i < run->self.shared->index_count; i++)
    {
        const IndexBulkDeleteResult *result = index_result(&run->self, i);

        if (result != NULL && !result->estimated_count)
            jtid_update_pg_class(run->self.indexes[i],
                                 &(JtidRelationFigures){.pages = result->num_pages,
                                                        .tuples = result->num_index_tuples},
                                 NULL, NULL);
    }
}

static void
update_table_figures(Run *run, StringInfo text)
{
    Relation table = run->self.heap.table;
    JtidRelationFigures figures = {
        .pages = run->pages, .tuples = run->live_tuples, .has_index = true};
    bool xid_moved;
    bool multi_moved;

    /* A skipped page that isn't frozen may hold IDs older than any we saw. */
    if (!run->skipped_unfrozen_pages)
    {
        figures.frozen_xid = run->totals.oldest_xid;
        figures.min_multi = run->totals.oldest_multi;
    }
    visibilitymap_count(table, &figures.all_visible_pages, &figures.all_frozen_pages);
    figures.all_visible_pages = Min(figures.all_visible_pages, figures.pages);
    figures.all_frozen_pages = Min(figures.all_frozen_pages, figures.all_visible_pages);
    jtid_update_pg_class(table, &figures, &xid_moved, &multi_moved);

    appendStringInfo(text, "visibility map: %u pages all-visible, %u all-frozen\n",
                     figures.all_visible_pages, figures.all_frozen_pages);
    if (xid_moved)
        appendStringInfo(text, "new relfrozenxid: %u\n", figures.frozen_xid);
    if (multi_moved)
        appendStringInfo(text, "new relminmxid: %u\n", figures.min_multi);
}

static void
describe_heap(const Run *run, StringInfo text)
{
    const ScanTotals *totals = &run->totals;
    const char *fate = in_failsafe(run->self.shared) ? "left to a later vacuum by the failsafe"
                       : run->bypassed_indexes       ? "too few for an index scan"
                                                     : "removed";

    appendStringInfo(text, "finished vacuuming \"%s\" with jtid: index scans: %d\n",
                     run->report->relation, run->report->index_passes);
    appendStringInfo(text, "pages: %u removed, %u remain, %u scanned\n", run->truncated_pages,
                     run->pages, totals->scanned_pages);
    appendStringInfo(text,
                     "tuples: " INT64_FORMAT " removed, %.0f remain, " INT64_FORMAT
                     " are dead but not yet removable, " INT64_FORMAT " frozen\n",
                     totals->removed_tuples, remaining_tuples(run), totals->recently_dead_tuples,
                     totals->frozen_tuples);
    if (totals->missed_dead_tuples > 0)
        appendStringInfo(text, "tuples missed: " INT64_FORMAT " dead on pinned pages\n",
                         totals->missed_dead_tuples);
    appendStringInfo(text, "dead items: " INT64_FORMAT " in %u pages, %s\n", totals->dead_items,
                     totals->dead_item_pages, fate);
    appendStringInfo(text, "removable cutoff: %u\n", run->self.heap.cutoffs.OldestXmin);
}

static void
describe_indexes(Run *run, StringInfo text)
{
    for (int i = 0; i < run->self.shared->index_count; i++)
    {
        const IndexBulkDeleteResult *result = index_result(&run->self, i);

        if (result != NULL)
            appendStringInfo(text,
                             "index \"%s\": %.0f entries removed; pages: %u in total, %u newly "
                             "deleted, %u reusable\n",
                             RelationGetRelationName(run->self.indexes[i]), result->tuples_removed,
                             result->num_pages, result->pages_newly_deleted, result->pages_free);
    }
}

void
finish_run(Run *run, TimestampTz started, StringInfo text)
{
    JTID_FAULT_POINT("finish");
    if (!in_failsafe(run->self.shared))
    {
        update_index_figures(run);
        if (run->params->truncate == VACOPTVALUE_ENABLED)
            truncate_empty_tail(run);
    }
    pgstat_progress_update_param(PROGRESS_VACUUM_PHASE, PROGRESS_VACUUM_PHASE_FINAL_CLEANUP);
    describe_heap(run, text);
    update_table_figures(run, text);
    describe_indexes(run, text);
    jtid_report_vacuum_statistics(run->self.heap.table, Max(run->live_tuples, 0),
                                  run->totals.recently_dead_tuples + run->totals.missed_dead_tuples,
                                  started);
    run->report->dead_tids = run->totals.dead_items;
    run->report->pages_scanned = run->totals.scanned_pages;
    run->report->tuples_removed = run->totals.removed_tuples;
}
