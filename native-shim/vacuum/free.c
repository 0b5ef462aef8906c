/* Step 3, the leader's part: handing out the store's contents. As lazy_vacuum_heap_rel. */
#include "postgres.h"

#include "optimizer/paths.h"

#include "common/versions.h"
#include "vacuum/run.h"

typedef struct Freeing
{
    Run *run;
    int position; /* of the next record in run->records */
    int64 tids;
    BlockNumber next_block;
} Freeing;

static JtidRecord *
next_record(Freeing *freeing)
{
    Run *run = freeing->run;
    JtidRecord *record;

    if (freeing->position >= run->records->length)
    {
        freeing->position = 0;
        if (!jtid_store_next(run->self.store, run->records))
            return NULL;
    }
    record = (JtidRecord *) (run->records->words + freeing->position);
    freeing->position += JTID_RECORD_HEADER + record->count;
    return record;
}

static bool
plan_job(void *state, Job *job, int capacity)
{
    Freeing *freeing = state;

    for (JtidRecord *record; job->count < capacity && (record = next_record(freeing)) != NULL;)
    {
        DeadItems *dead = &job->blocks[job->count++];

        dead->block = jtid_record_block(record);
        if (dead->block < freeing->next_block || dead->block >= freeing->run->pages)
            elog(ERROR, "store \"%s\" gave back block %u out of turn",
                 freeing->run->store_kind->name, dead->block);
        set_dead_items(dead, record->offsets, record->count);
        freeing->tids += record->count;
        freeing->next_block = dead->block + 1;
    }
    job->end_block = freeing->next_block;
    return job->count > 0;
}

static void
work_on_job(void *state, Job *job)
{
    free_job(&((Freeing *) state)->run->self, job);
}

static bool
collect_job(void *state, Job *job)
{
    pgstat_progress_update_param(PROGRESS_VACUUM_HEAP_BLKS_VACUUMED, job->end_block);
    return true;
}

void
free_dead_items(Run *run)
{
    static const JobSteps steps = {plan_job, work_on_job, collect_job};
    JtidStore *store = run->self.store;
    JobRing *jobs = free_jobs(run->self.shared);
    Freeing freeing = {.run = run};
    bool worth_workers = run->params->nworkers > 0 || store->blocks >= min_parallel_table_scan_size;

    pgstat_progress_update_param(PROGRESS_VACUUM_PHASE, PROGRESS_VACUUM_PHASE_VACUUM_HEAP);
    run->records->length = 0;
    jtid_store_rewind(store);
    job_ring_clear(jobs);
    launch_workers(run, PHASE_FREE, worth_workers ? run->heap_workers : 0);
    job_ring_lead(jobs, &steps, &freeing);
    wait_for_workers(run);
    jtid_store_check_iterated_all(store, freeing.tids);
}
