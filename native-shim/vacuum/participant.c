/* What the leader and the workers do alike: heap jobs, the failsafe, and context for errors. */
#include "postgres.h"

#include "access/heapam.h"
#include "utils/snapmgr.h"

#include "common/fault.h"
#include "common/versions.h"
#include "vacuum/page_stream.h"
#include "vacuum/run.h"

/* Names no shared memory, which is gone by the time some errors are reported. */
static void
describe_position(void *participant)
{
    Participant *self = participant;
    const char *table = RelationGetRelationName(self->heap.table);

    if (self->current_index != NULL)
        errcontext("while jtid was vacuuming index \"%s\" of \"%s\"",
                   RelationGetRelationName(self->current_index), table);
    else if (self->heap.block != InvalidBlockNumber)
        errcontext("while jtid was vacuuming block %u of \"%s\"", self->heap.block, table);
}

void
begin_participant(Participant *self, Relation table, BufferAccessStrategy ring)
{
    self->heap = (HeapWork){.table = table,
                            .cutoffs = self->shared->cutoffs,
                            .horizon = GlobalVisTestFor(table),
                            .aggressive = self->shared->aggressive,
                            .will_free = true,
                            .map = InvalidBuffer,
                            .block = InvalidBlockNumber};
    self->ring = ring;
    self->private_results = palloc0_array(IndexBulkDeleteResult *, self->shared->index_count);
    self->error_context = (ErrorContextCallback){
        .previous = error_context_stack, .callback = describe_position, .arg = self};
    error_context_stack = &self->error_context;
}

void
end_participant(Participant *self)
{
    error_context_stack = self->error_context.previous;
}

/* In an emergency, only freezing counts: no delay, no ring, and no more index work. */
static void
obey_failsafe(Participant *self)
{
    if (!in_failsafe(self->shared))
        return;
    VacuumFailsafeActive = true;
    VacuumCostActive = false;
    VacuumCostBalance = 0;
    self->ring = NULL;
    self->heap.will_free = false;
}

/* Keeps the contract of lazy_check_wraparound_failsafe. */
bool
check_failsafe(Run *run)
{
    SharedRun *shared = run->self.shared;

    if (!in_failsafe(shared) && vacuum_xid_failsafe_check(&shared->cutoffs))
    {
        pg_atomic_write_u32(&shared->failsafe, 1);
        ereport(WARNING,
                errmsg("the wraparound failsafe ends index vacuuming of \"%s\" after %d passes",
                       run->report->relation, run->report->index_passes),
                errdetail("Its oldest transaction or multixact ID is so old that only freezing "
                          "goes on."),
                errhint("Vacuum the table again afterwards, and more often from now on."));
    }
    obey_failsafe(&run->self);
    return in_failsafe(shared);
}

static void
visit_pages(Participant *self, Job *job, Phase phase)
{
    HeapWork *heap = &self->heap;
    PageStream stream;

    obey_failsafe(self);
    /* Pruning moves tuples about. Freeing gains only from having the line pointers early. */
    page_stream_begin(&stream, heap->table, self->ring, job,
                      phase == PHASE_SCAN ? BLCKSZ : BLCKSZ / 8);
    for (int i = 0; i < job->count; i++)
    {
        Buffer buffer;

        jtid_cost_delay_point();
        heap->block = job->blocks[i].block;
        JTID_FAULT_POINT(phase == PHASE_SCAN ? "scan-page" : "free-page");
        buffer = page_stream_next(&stream);
        if (phase == PHASE_SCAN)
            scan_page(heap, buffer, &job->blocks[i], &job->totals);
        else
            free_page(heap, buffer, &job->blocks[i]);
    }
    heap->block = InvalidBlockNumber;
    page_stream_end(&stream);
    if (BufferIsValid(heap->map))
        ReleaseBuffer(heap->map);
    heap->map = InvalidBuffer;
}

void
scan_job(void *participant, Job *job)
{
    Participant *self = participant;

    job->totals = (ScanTotals){.oldest_xid = self->heap.cutoffs.OldestXmin,
                               .oldest_multi = self->heap.cutoffs.OldestMxact};
    visit_pages(self, job, PHASE_SCAN);
}

void
free_job(void *participant, Job *job)
{
    visit_pages(participant, job, PHASE_FREE);
}
