/*
 * The store "auto": the stock code, builtin or radix, whichever should be fastest for a relation.
 *
 * With builtin, jtid's vacuum does nothing slower than stock's, so only a vacuum too short to gain
 * anything is left to stock. Any other begins with builtin. radix looks TIDs up faster and needs
 * only one index pass, but a new JVM costs time. So the vacuum changes to it when builtin is full,
 * or when the dead items that the scan has found show that it will pay. No page is read for this,
 * and the cumulative statistics, which a crash discards, play no part.
 *
 * The constants are rough measurements from "jtid bench", and need only be right near the point
 * where the two stores tie.
 */
#include "postgres.h"

#include <math.h>

#include "access/tableam.h"
#include "access/transam.h"
#include "catalog/catalog.h"
#include "catalog/pg_am_d.h"
#include "catalog/pg_statistic.h"
#include "miscadmin.h"
#include "postmaster/autovacuum.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "native-shim/jvm/jvm.h"
#include "vacuum/phases.h"

/* A vacuum that reads fewer pages than this takes a few milliseconds, whoever does it. */
#define TINY_PAGES (8 * 1024 * 1024 / BLCKSZ)

/* What radix costs beyond its lookups: the JVM's start, and compiling on a core workers want. */
#define NEW_JVM_MS 120.0
#define RUNNING_JVM_MS 15.0

/*
 * What radix saves on one lookup, in nanoseconds. Scattered lookups in builtin get slower as it
 * outgrows the CPU's caches.
 */
#define ORDERED_GAIN_NS 5.0
#define SCATTERED_GAIN_NS_PER_MB 8.0
#define MAX_GAIN_NS 45.0

/* TidStore keeps up to so many offsets in its tree's own slot, and more in a bitmap beside it. */
#define TIDSTORE_INLINE_OFFSETS 3
#define TIDSTORE_SLOT_BYTES 10
#define TIDSTORE_BITMAP_BYTES 24

/* The pages scanned so far stand for at most this many times their number. */
#define MAX_EXTRAPOLATION 8.0

/* For an index that has not been counted since it was empty. */
#define DEFAULT_ENTRIES_PER_PAGE 250

/* A key with so many rows fills a leaf with posting lists, which are in the heap's order. */
#define ROWS_TO_FILL_A_LEAF 1000
#define ORDERED_CORRELATION 0.9

/* Where the cluster's survival depends on a vacuum, it is left to the code that is best tried. */
const char *
jtid_why_only_stock(Relation table, const VacuumParams *params)
{
    struct VacuumCutoffs ages = {.relfrozenxid = table->rd_rel->relfrozenxid,
                                 .relminmxid = table->rd_rel->relminmxid};

    /* Another access method may have copied the heap's routine, or call its functions. */
    if (table->rd_tableam != GetHeapamTableAmRoutine())
        return "not a heap table";
    if (IsCatalogRelation(table))
        return "system catalog";
    if (vacuum_xid_failsafe_check(&ages))
        return "wraparound failsafe";
    return NULL;
}

/* vacuum_get_cutoffs would tell for certain, but would also repeat its warnings. */
static bool
is_likely_aggressive(Relation table, const VacuumParams *params)
{
    int limit = params->freeze_table_age >= 0 ? params->freeze_table_age : vacuum_freeze_table_age;
    int32 age = ReadNextTransactionId() - table->rd_rel->relfrozenxid;

    return params->is_wraparound || age >= Min(limit, autovacuum_freeze_max_age * 0.95);
}

const char *
jtid_why_auto_takes_stock(Relation table, const VacuumParams *params)
{
    JtidPageCounts pages = jtid_count_pages(table, params, is_likely_aggressive(table, params));
    double pages_to_read = pages.to_scan;
    Relation *indexes;
    int index_count;

    if (NBuffers < 2 * JTID_BUFFERS_PER_PROCESS)
        return "shared_buffers is too small";
    if (pages.to_scan > 0 && params->index_cleanup != VACOPTVALUE_DISABLED &&
        !jtid_bypasses_indexes(params->index_cleanup, pages.all, pages.to_scan, 0))
    {
        vac_open_indexes(table, RowExclusiveLock, &index_count, &indexes);
        for (int i = 0; i < index_count; i++)
            pages_to_read += RelationGetNumberOfBlocks(indexes[i]);
        vac_close_indexes(index_count, indexes, NoLock);
    }
    return pages_to_read < TINY_PAGES ? psprintf("only %u pages to scan", pages.to_scan) : NULL;
}

static double
entries_in(Relation index)
{
    Form_pg_class counted = index->rd_rel;
    double per_page =
        counted->reltuples > 0 && isfinite(counted->reltuples) && counted->relpages > 0
            ? counted->reltuples / counted->relpages
            : DEFAULT_ENTRIES_PER_PAGE;

    return per_page * RelationGetNumberOfBlocks(index);
}

/*
 * Does ANALYZE show that neighbouring entries point to neighbouring blocks? If they do although it
 * doesn't, that costs one JVM. The other mistake costs more.
 */
static bool
follows_heap(Relation index)
{
    AttrNumber column = index->rd_index->indkey.values[0];
    HeapTuple statistics;
    AttStatsSlot correlation;
    double distinct;
    bool follows;

    if (index->rd_rel->relam != BTREE_AM_OID)
        return false;
    /* An expression's statistics are the index's own. */
    statistics = SearchSysCache3(
        STATRELATTINH,
        ObjectIdGetDatum(column != 0 ? index->rd_index->indrelid : RelationGetRelid(index)),
        Int16GetDatum(column != 0 ? column : 1), BoolGetDatum(false));
    if (!HeapTupleIsValid(statistics))
        return false;
    distinct = ((Form_pg_statistic) GETSTRUCT(statistics))->stadistinct;
    follows = IndexRelationGetNumberOfKeyAttributes(index) == 1 && distinct > 0 &&
              entries_in(index) / distinct >= ROWS_TO_FILL_A_LEAF;
    if (get_attstatsslot(&correlation, statistics, STATISTIC_KIND_CORRELATION, InvalidOid,
                         ATTSTATSSLOT_NUMBERS))
    {
        follows |= fabs(correlation.numbers[0]) >= ORDERED_CORRELATION;
        free_attstatsslot(&correlation);
    }
    ReleaseSysCache(statistics);
    return follows;
}

void
jtid_begin_choice(JtidVacuum *vacuum)
{
    vacuum->choice.is_open = true;
    for (int i = 0; i < vacuum->leader.shared->index_count; i++)
    {
        Relation index = vacuum->leader.indexes[i];

        if (follows_heap(index))
            vacuum->choice.ordered_entries += entries_in(index);
        else if (index->rd_rel->relam != BRIN_AM_OID)
            vacuum->choice.scattered_entries += entries_in(index);
    }
}

static double
radix_cost_ms(void)
{
    return jtid_jvm_info() != NULL ? RUNNING_JVM_MS : NEW_JVM_MS;
}

/* 0 if there will be no index pass. */
static double
radix_gain_ms(const JtidVacuum *vacuum, bool scan_is_finished)
{
    const JtidHeapCounts *counts = &vacuum->counts;
    double scale = (double) vacuum->pages_to_scan / Max(counts->scanned_pages, 1);
    double dead_pages =
        counts->dead_item_pages * (scan_is_finished ? 1 : Max(Min(scale, MAX_EXTRAPOLATION), 1));
    bool has_bitmaps =
        counts->dead_items > (int64) counts->dead_item_pages * TIDSTORE_INLINE_OFFSETS;
    double builtin_mb =
        dead_pages * (TIDSTORE_SLOT_BYTES + has_bitmaps * TIDSTORE_BITMAP_BYTES) / (1024 * 1024);
    double scattered_ns = Min(ORDERED_GAIN_NS + SCATTERED_GAIN_NS_PER_MB * builtin_mb, MAX_GAIN_NS);

    if (vacuum->leader.store == NULL || !vacuum->leader.heap.heap_vacuum_follows ||
        jtid_bypasses_indexes(vacuum->request->params->index_cleanup, vacuum->pages, dead_pages, 0))
        return 0;
    /* The block filter answers for the pages without dead items as fast as radix would. */
    return (vacuum->choice.ordered_entries * ORDERED_GAIN_NS +
            vacuum->choice.scattered_entries * scattered_ns) /
           1e6 * Min(dead_pages / vacuum->pages, 1);
}

bool
jtid_radix_would_pay(const JtidVacuum *vacuum, bool scan_is_finished)
{
    return vacuum->choice.is_open && radix_gain_ms(vacuum, scan_is_finished) > radix_cost_ms();
}

bool
jtid_choose_radix(JtidVacuum *vacuum, bool scan_is_finished)
{
    bool pays = jtid_radix_would_pay(vacuum, scan_is_finished);
    bool is_full = !scan_is_finished && !pays;
    double gain_ms = radix_gain_ms(vacuum, scan_is_finished);
    const char *reason = is_full ? "builtin is full" : "it has no index entries to look up";

    if (!vacuum->choice.is_open)
        return false;
    vacuum->choice.is_open = false;
    if (!is_full && gain_ms > 0)
        reason =
            psprintf("on %.0f index entries radix should save %.0f ms, and %s JVM costs %.0f ms",
                     vacuum->choice.ordered_entries + vacuum->choice.scattered_entries, gain_ms,
                     jtid_jvm_info() != NULL ? "the running" : "a new", radix_cost_ms());
    jtid_emit_message(jtid_is_verbose(vacuum), psprintf("jtid chooses the store %s for \"%s\": %s",
                                                        pays || is_full ? "radix" : "builtin",
                                                        vacuum->report->relation, reason));
    return pays || is_full;
}
