#include "postgres.h"

#include "utils/rel.h"

#include "common/stopwatch.h"
#include "workload/index_comparison.h"

/* The verdicts of the first scan, a bit each. */
typedef struct Replay
{
    uint8 *bits;
    int64 capacity;
    int64 length;
    int64 next;
} Replay;

typedef struct Agreement
{
    JtidIndexComparison *contest;
    Relation index;
    Replay *replay; /* NULL unless the floor takes part */
} Agreement;

/* A timed scan asks as VACUUM does, and counts in place of deleting. */
typedef struct Tally
{
    IndexBulkDeleteCallback callback;
    void *state;
    int64 matched;
} Tally;

static void
record_verdict(Replay *replay, bool dead)
{
    if (replay->length == replay->capacity)
    {
        replay->bits = repalloc_huge(replay->bits, replay->capacity / 4);
        memset(replay->bits + replay->capacity / 8, 0, replay->capacity / 8);
        replay->capacity *= 2;
    }
    replay->bits[replay->length / 8] |= dead << replay->length % 8;
    replay->length++;
}

static bool
replay_verdict(ItemPointer tid, void *state)
{
    Replay *replay = state;
    uint64 next = replay->next++;

    return next < (uint64) replay->length && (replay->bits[next / 8] >> next % 8 & 1);
}

static bool
ask_every_store(ItemPointer tid, void *state)
{
    Agreement *agreement = state;
    JtidIndexComparison *contest = agreement->contest;
    JtidComparedStore *first = &contest->contestants[0];
    bool dead = first->lookup.callback(tid, first->lookup.state);

    for (JtidComparedStore *other = first + 1; other < first + contest->size; other++)
        if (other->store != NULL && other->lookup.callback(tid, other->lookup.state) != dead)
            ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
                    errmsg("stores \"%s\" and \"%s\" disagree about TID (%u,%u) of index \"%s\"",
                           first->store->kind->name, other->store->kind->name,
                           ItemPointerGetBlockNumberNoCheck(tid), tid->ip_posid,
                           RelationGetRelationName(agreement->index)),
                    errdetail("Only \"%s\" takes it for dead. Nothing was deleted.",
                              (dead ? first : other)->store->kind->name),
                    errhint("One of them has a bug: vacuum with neither until it is found."));
    contest->index_tids++;
    contest->matched += dead;
    if (agreement->replay != NULL)
        record_verdict(agreement->replay, dead);
    return false;
}

static bool
count_match(ItemPointer tid, void *state)
{
    Tally *tally = state;

    tally->matched += tally->callback(tid, tally->state);
    return false;
}

static void
begin_lookup(JtidComparedStore *contestant, Relation index, Replay *replay)
{
    replay->next = 0;
    if (contestant->store != NULL)
    {
        contestant->store->java_calls = 0;
        jtid_index_lookup_begin(&contestant->lookup, contestant->store, index);
    }
    else
        contestant->lookup =
            (JtidIndexLookup){.callback = replay_verdict, .state = replay, .path = "replay"};
}

static int
compare_doubles(const void *left, const void *right)
{
    double a = *(const double *) left;
    double b = *(const double *) right;

    return (a > b) - (a < b);
}

/* Sorts the values. */
static JtidSpread
spread_of(double *values, int count)
{
    qsort(values, count, sizeof(double), compare_doubles);
    return (JtidSpread){.median = (values[(count - 1) / 2] + values[count / 2]) / 2,
                        .lowest = values[0],
                        .highest = values[count - 1]};
}

static void
summarize(JtidIndexComparison *contest, double *times)
{
    int runs = contest->runs;
    double *ratios = palloc_array(double, runs);

    for (int i = 0; i < contest->size; i++)
    {
        for (int run = 0; run < runs; run++)
            ratios[run] = times[run] / Max(times[i * runs + run], 1e-6);
        contest->contestants[i].speedup = spread_of(ratios, runs);
    }
    for (int i = 0; i < contest->size; i++)
    {
        JtidComparedStore *contestant = &contest->contestants[i];

        contestant->scan_ms = spread_of(times + i * runs, runs);
        /* The headline figure is the ratio of the two medians that are shown beside it. */
        contestant->speedup.median =
            contest->contestants[0].scan_ms.median / Max(contestant->scan_ms.median, 1e-6);
    }
    pfree(ratios);
}

void
jtid_compare_on_index(JtidIndexComparison *contest, JtidTableReader *reader, Relation index)
{
    Replay replay = {.bits = palloc0(1024), .capacity = 1024 * 8};
    Agreement agreement = {.contest = contest, .index = index};
    double *times = palloc_array(double, contest->size * contest->runs);

    contest->index_tids = 0;
    contest->matched = 0;
    for (int i = 0; i < contest->size; i++)
    {
        begin_lookup(&contest->contestants[i], index, &replay);
        if (contest->contestants[i].store == NULL)
            agreement.replay = &replay;
    }
    jtid_scan_index(reader, index, ask_every_store, &agreement);

    for (int run = 0; run < contest->runs; run++)
        for (int turn = 0; turn < contest->size; turn++)
        {
            /* Rotating the order spreads the luck of a warm cache. */
            int i = (run + turn) % contest->size;
            JtidComparedStore *contestant = &contest->contestants[i];

            begin_lookup(contestant, index, &replay);

            Tally tally = {.callback = contestant->lookup.callback,
                           .state = contestant->lookup.state};
            double started = jtid_now_ms();

            jtid_scan_index(reader, index, count_match, &tally);
            times[i * contest->runs + run] = jtid_now_ms() - started;
        }
    summarize(contest, times);
    pfree(times);
    pfree(replay.bits);
}
