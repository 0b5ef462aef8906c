/* Everything that differs between PostgreSQL 17 and 18. */
#ifndef JTID_VERSIONS_H
#define JTID_VERSIONS_H

#include "access/tidstore.h"
#include "commands/progress.h"
#include "commands/vacuum.h"
#include "pgstat.h"
#include "utils/rel.h"

#if PG_VERSION_NUM < 170000 || PG_VERSION_NUM >= 190000
#error "jtid needs PostgreSQL 17 or 18"
#endif
#if defined(WORDS_BIGENDIAN) || SIZEOF_VOID_P != 8
#error "jtid needs a little-endian 64-bit machine"
#endif

#define JTID_SINCE_18 (PG_VERSION_NUM >= 180000)

static inline void
jtid_cost_delay_point(void)
{
#if JTID_SINCE_18
    vacuum_delay_point(false);
#else
    vacuum_delay_point();
#endif
}

/* "offsets" has room for MaxOffsetNumber entries. */
static inline int
jtid_tidstore_block_offsets(TidStoreIterResult *block, OffsetNumber *offsets)
{
#if JTID_SINCE_18
    return TidStoreGetBlockOffsets(block, offsets, MaxOffsetNumber);
#else
    memcpy(offsets, block->offsets, block->num_offsets * sizeof(OffsetNumber));
    return block->num_offsets;
#endif
}

/* Does VACUUM of this relation go on to its partitions or inheritance children? */
static inline bool
jtid_vacuum_includes_children(const RangeVar *name, char relkind)
{
#if JTID_SINCE_18
    return name->inh;
#else
    return relkind == RELKIND_PARTITIONED_TABLE;
#endif
}

/* Is a table's empty tail cut off when the command doesn't say? */
static inline bool
jtid_truncates_by_default(const StdRdOptions *options)
{
#if JTID_SINCE_18
    return options != NULL && options->vacuum_truncate_set ? options->vacuum_truncate
                                                           : vacuum_truncate;
#else
    return options == NULL || options->vacuum_truncate;
#endif
}

/* Only the stock code scans eagerly, but it must be told how much. */
static inline void
jtid_set_eager_freezing(VacuumParams *params, const StdRdOptions *options)
{
#if JTID_SINCE_18
    params->max_eager_freeze_failure_rate =
        options != NULL && options->vacuum_max_eager_freeze_failure_rate >= 0
            ? options->vacuum_max_eager_freeze_failure_rate
            : vacuum_max_eager_freeze_failure_rate;
#endif
}

typedef struct JtidRelationFigures
{
    BlockNumber pages;
    double tuples;
    BlockNumber all_visible_pages;
    BlockNumber all_frozen_pages;
    bool has_index;
    TransactionId frozen_xid; /* this and the next stay as they are if invalid */
    MultiXactId min_multi;
} JtidRelationFigures;

static inline void
jtid_update_pg_class(Relation rel, const JtidRelationFigures *figures, bool *frozen_xid_moved,
                     bool *min_multi_moved)
{
    vac_update_relstats(rel, figures->pages, figures->tuples, figures->all_visible_pages,
#if JTID_SINCE_18
                        figures->all_frozen_pages,
#endif
                        figures->has_index, figures->frozen_xid, figures->min_multi,
                        frozen_xid_moved, min_multi_moved, false);
}

static inline void
jtid_report_vacuum_statistics(Relation rel, int64 live, int64 dead, TimestampTz started)
{
#if JTID_SINCE_18
    pgstat_report_vacuum(RelationGetRelid(rel), rel->rd_rel->relisshared, live, dead, started);
#else
    pgstat_report_vacuum(RelationGetRelid(rel), rel->rd_rel->relisshared, live, dead);
#endif
}

/* A worker reports its delays at intervals; this sends the remainder. */
static inline void
jtid_flush_worker_delay_time(void)
{
#if JTID_SINCE_18
    if (track_cost_delay_timing)
        pgstat_progress_parallel_incr_param(PROGRESS_VACUUM_DELAY_TIME,
                                            parallel_vacuum_worker_delay_ns);
#endif
}

#endif
