#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "access/visibilitymap.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "commands/tablecmds.h"
#include "storage/bufmgr.h"
#include "storage/procarray.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "common/owner.h"
#include "common/versions.h"
#include "heap/dead_items.h"
#include "parallel/cost_delay.h"
#include "workload/table_reader.h"

void
jtid_check_may_prune(void)
{
    if (RecoveryInProgress())
        ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
                errmsg("jtid cannot read a table's dead tuples on a standby"),
                errdetail("Finding them prunes pages."), errhint("Connect to the primary."));
    if (XactReadOnly)
        ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
                errmsg("jtid cannot read a table's dead tuples in a read-only transaction"),
                errdetail("Finding them prunes pages."), errhint("Use a read-write transaction."));
}

static void __attribute__((noreturn))
report_missing(Oid relid)
{
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
            errmsg("relation with OID %u does not exist", relid),
            errhint("It may have been dropped meanwhile."));
    pg_unreachable();
}

static char
existing_relkind(Oid relid)
{
    char relkind = get_rel_relkind(relid);

    if (relkind == '\0')
        report_missing(relid);
    return relkind;
}

void
jtid_check_is_index(Oid relid, bool may_be_partitioned)
{
    char relkind = existing_relkind(relid);

    if (relkind == RELKIND_PARTITIONED_INDEX && !may_be_partitioned)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is a partitioned index", get_rel_name(relid)),
                errhint("Name the index of one partition, or use compare()."));
    if (relkind != RELKIND_INDEX && relkind != RELKIND_PARTITIONED_INDEX)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is not an index", get_rel_name(relid)),
                errhint("Name one of a table's indexes."));
}

void
jtid_check_is_table(Oid relid)
{
    char relkind = existing_relkind(relid);

    if (!RELKIND_HAS_TABLE_AM(relkind) && relkind != RELKIND_PARTITIONED_TABLE)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is not a table", get_rel_name(relid)),
                errhint("Name a table or a materialized view."));
}

void
jtid_check_may_maintain(Oid relid)
{
    if (pg_class_aclcheck(relid, GetUserId(), ACL_MAINTAIN) != ACLCHECK_OK)
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("permission denied for table %s", get_rel_name(relid)),
                errhint("Ask the table's owner for the MAINTAIN privilege."));
}

void
jtid_report_unready_index(Oid relid)
{
    existing_relkind(relid);
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("index \"%s\" is not ready", get_rel_name(relid)),
            errhint("Its build did not finish. Reindex it or drop it."));
    pg_unreachable();
}

static Relation
open_table(Oid relid)
{
    Relation table;

    /* Checked before the lock too, so that a stranger can't make others queue behind it. */
    jtid_check_may_maintain(relid);
    table = try_table_open(relid, ShareUpdateExclusiveLock);
    if (table == NULL)
        report_missing(relid);
    jtid_check_may_maintain(relid);
    if (RELATION_IS_OTHER_TEMP(table))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("\"%s\" is another connection's temporary table",
                       RelationGetRelationName(table)),
                errhint("Call jtid from that connection."));
    if (table->rd_tableam != GetHeapamTableAmRoutine())
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("\"%s\" is not a heap table", RelationGetRelationName(table)),
                errhint("Pass its TIDs to prepare(dead, probes)."));
    CheckTableNotInUse(table, "prune");
    return table;
}

void
jtid_read_table(Oid relid, void (*work)(JtidTableReader *, void *), void *argument)
{
    JtidTableReader reader = {.table = open_table(relid)};
    JtidSavedUser caller = jtid_become_owner(reader.table);

    vac_open_indexes(reader.table, RowExclusiveLock, &reader.index_count, &reader.indexes);
    reader.ring = GetAccessStrategyWithSize(BAS_VACUUM, VacuumBufferUsageLimit);
    PushActiveSnapshot(GetTransactionSnapshot());
    PG_TRY();
    {
        jtid_cost_delay_begin();
        work(&reader, argument);
    }
    PG_FINALLY();
    {
        jtid_cost_delay_end();
    }
    PG_END_TRY();
    PopActiveSnapshot();
    FreeAccessStrategy(reader.ring);
    vac_close_indexes(reader.index_count, reader.indexes, RowExclusiveLock);
    jtid_restore_user(caller);
    /* No catalog changed, so the lock need not last until the commit. */
    table_close(reader.table, ShareUpdateExclusiveLock);
}

static int
prune_and_list_dead(Relation table, Buffer buffer, GlobalVisState *horizon, OffsetNumber *dead)
{
    Page page = BufferGetPage(buffer);
    bool may_prune = ConditionalLockBufferForCleanup(buffer);

    if (!may_prune)
        LockBuffer(buffer, BUFFER_LOCK_SHARE);
    if (may_prune && !PageIsNew(page) && !PageIsEmpty(page))
    {
        PruneFreezeResult unused;
        OffsetNumber position;

        heap_page_prune_and_freeze(table, buffer, horizon, 0, NULL, &unused, PRUNE_ON_ACCESS,
                                   &position, NULL, NULL);
    }
    return jtid_list_dead_items(page, dead);
}

void
jtid_collect_dead_tids(JtidTableReader *reader, JtidWorkload *workload)
{
    Relation table = reader->table;
    BlockNumber blocks = RelationGetNumberOfBlocks(table);
    JtidRecords *records = jtid_records_create();
    Buffer map = InvalidBuffer;
    GlobalVisState *horizon;

    /* This brings the horizon up to date, which otherwise lags to save work. */
    GetOldestNonRemovableTransactionId(table);
    horizon = GlobalVisTestFor(table);
    for (BlockNumber block = 0; block < blocks; block++)
    {
        Buffer buffer;
        int count;

        jtid_cost_delay_point();
        if (VM_ALL_VISIBLE(table, block, &map))
            continue;
        buffer = ReadBufferExtended(table, MAIN_FORKNUM, block, RBM_NORMAL, reader->ring);
        count = prune_and_list_dead(table, buffer, horizon, jtid_records_next_offsets(records));
        UnlockReleaseBuffer(buffer);
        if (count > 0)
            jtid_records_add(records, block, count);
        if (jtid_records_full(records))
            jtid_workload_add_dead(workload, records);
    }
    if (BufferIsValid(map))
        ReleaseBuffer(map);
    jtid_workload_add_dead(workload, records);
    pfree(records);
}

void
jtid_scan_index(JtidTableReader *reader, Relation index, IndexBulkDeleteCallback callback,
                void *state)
{
    MemoryContext scan =
        AllocSetContextCreate(CurrentMemoryContext, "jtid index scan", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(scan);
    IndexVacuumInfo info = {
        .index = index,
        .heaprel = reader->table,
        .estimated_count = true,
        .message_level = DEBUG2,
        .num_heap_tuples = reader->table->rd_rel->reltuples,
        .strategy = reader->ring,
    };

    index_bulk_delete(&info, NULL, callback, state);
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(scan);
}
