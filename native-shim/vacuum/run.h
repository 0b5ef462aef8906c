/* The vacuum of one heap: what its participants share, and what only the leader keeps. */
#ifndef JTID_RUN_H
#define JTID_RUN_H

#include "access/parallel.h"

#include "vacuum/command.h"
#include "vacuum/cost.h"
#include "vacuum/job_ring.h"
#include "vacuum/report.h"

typedef enum Phase
{
    PHASE_SCAN,
    PHASE_BULK_DELETE,
    PHASE_FREE,
    PHASE_CLEANUP
} Phase;

typedef struct SharedIndex
{
    Oid oid;
    bool for_anyone; /* in this phase; if not, it is the leader's */
    bool done;       /* in this phase */
    bool has_result;
    IndexBulkDeleteResult result;
    int by_size; /* the position of the index that has this place by size, largest first */
} SharedIndex;

/* The leader changes the plain fields only while no worker runs. */
typedef struct SharedRun
{
    Oid table;
    uint64 query_id;
    struct VacuumCutoffs cutoffs;
    bool aggressive;
    int ring_kb;
    Phase phase;
    pg_atomic_uint32 failsafe;
    SharedCost cost;
    Size scan_jobs_at; /* this and the next: where the job rings start */
    Size free_jobs_at;

    JtidStoreHandle store;
    double heap_tuples;
    bool heap_tuples_estimated;
    int worker_memory_kb;
    pg_atomic_uint32 next_index;
    int index_count;
    SharedIndex indexes[FLEXIBLE_ARRAY_MEMBER];
} SharedRun;

/* The leader or a worker. */
typedef struct Participant
{
    SharedRun *shared;
    HeapWork heap;
    BufferAccessStrategy ring;
    Relation *indexes;
    JtidStore *store; /* NULL until it is needed */

    /* By index. An access method that can't work in parallel may keep more here than it shows. */
    IndexBulkDeleteResult **private_results;

    Relation current_index; /* for error messages */
    ErrorContextCallback error_context;
} Participant;

typedef struct Run
{
    Participant self;
    const JtidStoreKind *store_kind;
    JtidStoreOptions store_options;
    const VacuumParams *params;
    VacuumReport *report;
    BlockNumber pages;
    JtidRecords *records;

    ParallelContext *parallel; /* NULL if the leader works alone */
    int heap_workers;
    int worker_limit;
    bool workers_were_launched;
    bool workers_are_running;

    ScanTotals totals;
    bool skipped_unfrozen_pages;
    bool bypassed_indexes;
    double live_tuples; /* estimated for the whole table, after the scan */
    BlockNumber truncated_pages;
} Run;

static inline JobRing *
scan_jobs(SharedRun *shared)
{
    return (JobRing *) ((char *) shared + shared->scan_jobs_at);
}

static inline JobRing *
free_jobs(SharedRun *shared)
{
    return (JobRing *) ((char *) shared + shared->free_jobs_at);
}

static inline bool
in_failsafe(SharedRun *shared)
{
    return pg_atomic_read_u32(&shared->failsafe) != 0;
}

/* The live tuples and the dead ones that had to stay. */
static inline double
remaining_tuples(const Run *run)
{
    return Max(run->live_tuples, 0) + run->totals.recently_dead_tuples +
           run->totals.missed_dead_tuples;
}

/* run.c. Keeps the contract of heap_vacuum_rel, and appends its counts to "text". */
extern void vacuum_heap(const VacuumCommand *command, Relation table, const VacuumParams *params,
                        VacuumReport *report, StringInfo text);

/* participant.c */
extern void begin_participant(Participant *self, Relation table, BufferAccessStrategy ring);
extern void end_participant(Participant *self);
extern bool check_failsafe(Run *run);
extern void scan_job(void *participant, Job *job);
extern void free_job(void *participant, Job *job);

/* workers.c */
extern void create_shared_run(Run *run, Relation table, int index_count);
extern void end_parallel_mode(Run *run);
extern int launch_workers(Run *run, Phase phase, int wanted);
extern void wait_for_workers(Run *run);

/* scan.c. The scan returns false when it pauses with a full store, and true at the table's end. */
typedef struct Scan Scan;
extern Scan *begin_scan(Run *run);
extern bool continue_scan(Scan *scan);
extern BlockNumber scanned_up_to(const Scan *scan);
extern void note_store_size(Run *run);

/* indexes.c. The bulk delete returns true only if every index was vacuumed. */
extern int index_workers_wanted(Relation *indexes, int count, Phase phase, bool after_bulk_delete);
extern bool bulk_delete_from_indexes(Run *run);
extern void clean_up_indexes(Run *run);
extern void serve_indexes(Participant *self);
extern IndexBulkDeleteResult *index_result(Participant *self, int position);

/* free.c */
extern void free_dead_items(Run *run);

/* truncate.c */
extern void truncate_empty_tail(Run *run);

/* finish.c */
extern void finish_run(Run *run, TimestampTz started, StringInfo text);

#endif
