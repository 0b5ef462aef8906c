/* compare(): finds the tables and indexes that were asked for, and reports a contest on each. */
#include "postgres.h"

#include "catalog/index.h"
#include "catalog/pg_inherits.h"
#include "commands/defrem.h"
#include "funcapi.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "common/names.h"
#include "common/stopwatch.h"
#include "sql/arguments.h"
#include "store/catalog.h"
#include "workload/index_comparison.h"

#define FLOOR "floor"
#define MAX_RUNS 1000

PG_FUNCTION_INFO_V1(jtid_compare);

typedef struct Comparison
{
    FunctionCallInfo fcinfo;
    List *kinds; /* of JtidStoreKind, with NULL for the floor */
    int runs;
    bool all_indexes;
    List *indexes; /* the named ones that have not been met yet */
    int indexes_compared;
} Comparison;

/* What is measured once for a table, not for each index. */
typedef struct TableFigures
{
    const char *name;
    const JtidWorkload *workload;
    BlockNumber blocks;
    double heap_scan_ms;
    double *build_ms;
    int *index_passes;
} TableFigures;

static List *
store_kinds_from(ArrayType *names)
{
    List *kinds = NIL;
    Datum *elements;
    int count;

    jtid_reject_null_elements(names, "stores");
    deconstruct_array_builtin(names, TEXTOID, &elements, NULL, &count);
    for (int i = 0; i < count; i++)
    {
        char *name = TextDatumGetCString(elements[i]);
        const JtidStoreKind *kind =
            pg_strcasecmp(name, FLOOR) == 0 ? NULL : jtid_find_store_kind(name);

        if (list_member_ptr(kinds, kind))
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("store \"%s\" is named twice", name), errhint("Name each store once."));
        kinds = lappend(kinds, unconstify(JtidStoreKind *, kind));
    }
    if (kinds == NIL || linitial(kinds) == NULL)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("stores must begin with a real store"),
                errhint("The others are measured against the first, as in '{builtin,radix}'."));
    return kinds;
}

/* A partitioned index stands for the indexes of its partitions. */
static List *
indexes_from(ArrayType *array, List *tables)
{
    const Oid *named = (const Oid *) ARR_DATA_PTR(array);
    int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
    List *indexes = NIL;

    jtid_reject_null_elements(array, "indexes");
    for (int i = 0; i < count; i++)
    {
        jtid_check_is_index(named[i], true);
        if (!list_member_oid(tables, IndexGetRelation(named[i], false)))
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("\"%s\" is not an index of \"%s\"", get_rel_name(named[i]),
                           get_rel_name(linitial_oid(tables))),
                    errhint("Name only its own indexes, or pass NULL for all of them."));
        indexes = list_concat_unique_oid(indexes, find_all_inheritors(named[i], NoLock, NULL));
    }
    return indexes;
}

static void
report_contest(Comparison *comparison, const TableFigures *table, Relation index,
               const JtidIndexComparison *contest)
{
    for (int i = 0; i < contest->size; i++)
    {
        const JtidComparedStore *contestant = &contest->contestants[i];
        const JtidStore *store = contestant->store;

        jtid_add_result_row(
            comparison->fcinfo,
            (Datum[]){
                CStringGetTextDatum(table->name),
                CStringGetTextDatum(jtid_qualified_relation_name(RelationGetRelid(index))),
                CStringGetTextDatum(get_am_name(index->rd_rel->relam)),
                CStringGetTextDatum(store != NULL ? store->kind->name : FLOOR),
                CStringGetTextDatum(contest->index_tids == 0 ? "none" : contestant->lookup.path),
                Int64GetDatum(contest->index_tids),
                Int64GetDatum(table->workload->dead_tids),
                Int64GetDatum(contest->matched),
                Int64GetDatum(store != NULL ? store->memory_bytes : 0),
                jtid_measured_datum(table->build_ms[i]),
                jtid_measured_datum(contestant->scan_ms.median),
                jtid_measured_datum(contestant->scan_ms.lowest),
                jtid_measured_datum(contestant->scan_ms.highest),
                jtid_measured_datum(contestant->speedup.median),
                Int32GetDatum(table->index_passes[i]),
                jtid_measured_datum(contestant->speedup.lowest),
                jtid_measured_datum(contestant->speedup.highest),
                Int64GetDatum(store != NULL ? store->java_calls : 0),
                jtid_measured_datum(table->heap_scan_ms),
                Int64GetDatum(table->blocks),
                Int64GetDatum(table->workload->dead_blocks),
            },
            NULL);
    }
}

static void
compare_on_table(JtidTableReader *reader, void *argument)
{
    Comparison *comparison = argument;
    int size = list_length(comparison->kinds);
    List *indexes = NIL;

    for (int i = 0; i < reader->index_count; i++)
    {
        Oid index = RelationGetRelid(reader->indexes[i]);

        if (comparison->all_indexes || list_member_oid(comparison->indexes, index))
            indexes = lappend(indexes, reader->indexes[i]);
        comparison->indexes = list_delete_oid(comparison->indexes, index);
    }
    if (indexes == NIL)
        return;

    JtidWorkload *workload = jtid_workload_create();
    MemoryContext caller = MemoryContextSwitchTo(workload->context);
    JtidIndexComparison contest = {.contestants = palloc0_array(JtidComparedStore, size),
                                   .size = size,
                                   .runs = comparison->runs};
    TableFigures table = {.name = jtid_qualified_relation_name(RelationGetRelid(reader->table)),
                          .workload = workload,
                          .blocks = RelationGetNumberOfBlocks(reader->table),
                          .build_ms = palloc0_array(double, size),
                          .index_passes = palloc0_array(int, size)};
    double started = jtid_now_ms();

    jtid_collect_dead_tids(reader, workload);
    table.heap_scan_ms = jtid_now_ms() - started;
    for (int i = 0; i < size; i++)
    {
        const JtidStoreKind *kind = list_nth(comparison->kinds, i);

        if (kind == NULL)
            continue;
        contest.contestants[i].store = jtid_workload_attach(workload, kind, &table.build_ms[i]);
        table.index_passes[i] = jtid_workload_index_passes(workload, contest.contestants[i].store);
    }
    foreach_ptr(RelationData, index, indexes)
    {
        jtid_compare_on_index(&contest, reader, index);
        report_contest(comparison, &table, index, &contest);
        comparison->indexes_compared++;
    }
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(workload->context);
}

Datum
jtid_compare(PG_FUNCTION_ARGS)
{
    jtid_reject_null_arguments(fcinfo, 3);

    Oid root = PG_GETARG_OID(0);
    Comparison comparison = {
        .fcinfo = fcinfo, .runs = PG_GETARG_INT32(2), .all_indexes = PG_ARGISNULL(3)};
    List *tables = list_make1_oid(root);

    jtid_check_may_prune();
    jtid_check_is_table(root);
    jtid_check_may_maintain(root);
    jtid_check_range("runs", comparison.runs, 1, MAX_RUNS);
    comparison.kinds = store_kinds_from(PG_GETARG_ARRAYTYPE_P(1));
    if (get_rel_relkind(root) == RELKIND_PARTITIONED_TABLE)
    {
        /* Each partition is locked only while it is read. */
        LockRelationOid(root, AccessShareLock);
        tables = find_all_inheritors(root, NoLock, NULL);
    }
    if (!comparison.all_indexes)
        comparison.indexes = indexes_from(PG_GETARG_ARRAYTYPE_P(3), tables);

    InitMaterializedSRF(fcinfo, 0);
    foreach_oid(table, tables)
    {
        char relkind = get_rel_relkind(table);

        if (RELKIND_HAS_TABLE_AM(relkind))
            jtid_read_table(table, compare_on_table, &comparison);
    }
    foreach_oid(left_over, comparison.indexes)
        if (get_rel_relkind(left_over) == RELKIND_INDEX)
            jtid_report_unready_index(left_over);
    if (comparison.indexes_compared == 0)
        ereport(NOTICE, errmsg("\"%s\" has no index to compare on", get_rel_name(root)));
    return (Datum) 0;
}
