/* One relation's transaction: locks, privileges, and the choice between jtid and the stock code. */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/snapmgr.h"

#include "common/names.h"
#include "common/owner.h"
#include "common/settings.h"
#include "common/stopwatch.h"
#include "common/versions.h"
#include "jvm/jvm.h"
#include "vacuum/run.h"

#define VACUUM_LOCK ShareUpdateExclusiveLock

/* The flag lets other vacuums ignore our snapshot, so it must be set before we have one. */
static void
begin_vacuum_transaction(void)
{
    StartTransactionCommand();
    LWLockAcquire(ProcArrayLock, LW_EXCLUSIVE);
    ProcGlobal->statusFlags[MyProc->pgxactoff] = MyProc->statusFlags |= PROC_IN_VACUUM;
    LWLockRelease(ProcArrayLock);
    PushActiveSnapshot(GetTransactionSnapshot());
    CHECK_FOR_INTERRUPTS();
}

static void
commit_vacuum_transaction(void)
{
    PopActiveSnapshot();
    CommitTransactionCommand();
}

static bool
may_vacuum(Relation rel, Oid privileges_of, bits32 options)
{
    char relkind = rel->rd_rel->relkind;

    if (!vacuum_is_permitted_for_relation(privileges_of, rel->rd_rel, options & ~VACOPT_ANALYZE))
        return false;
    if (!RELKIND_HAS_TABLE_AM(relkind) && relkind != RELKIND_PARTITIONED_TABLE)
    {
        ereport(WARNING,
                errmsg("skipping \"%s\" --- cannot vacuum non-tables or special system tables",
                       RelationGetRelationName(rel)));
        return false;
    }
    return !RELATION_IS_OTHER_TEMP(rel);
}

/* Fills in what the statement left open from the table's storage parameters. */
static VacuumParams
params_for(const VacuumCommand *command, Relation rel)
{
    const StdRdOptions *options = (const StdRdOptions *) rel->rd_options;
    VacuumParams params = command->params;

    if (params.index_cleanup == VACOPTVALUE_UNSPECIFIED)
    {
        params.index_cleanup = VACOPTVALUE_AUTO;
        if (options != NULL &&
            options->vacuum_index_cleanup == STDRD_OPTION_VACUUM_INDEX_CLEANUP_ON)
            params.index_cleanup = VACOPTVALUE_ENABLED;
        if (options != NULL &&
            options->vacuum_index_cleanup == STDRD_OPTION_VACUUM_INDEX_CLEANUP_OFF)
            params.index_cleanup = VACOPTVALUE_DISABLED;
    }
    if (params.truncate == VACOPTVALUE_UNSPECIFIED)
        params.truncate =
            jtid_truncates_by_default(options) ? VACOPTVALUE_ENABLED : VACOPTVALUE_DISABLED;
    jtid_set_eager_freezing(&params, options);
    return params;
}

static const char *
reason_for_stock(const VacuumCommand *command, Relation rel, const VacuumParams *params)
{
    struct VacuumCutoffs ages = {.relfrozenxid = rel->rd_rel->relfrozenxid,
                                 .relminmxid = rel->rd_rel->relminmxid};
    Relation *indexes;
    int index_count;

    if (rel->rd_tableam != GetHeapamTableAmRoutine())
        return "not a heap table";
    if (IsCatalogRelation(rel))
        return "system catalog";
    vac_open_indexes(rel, RowExclusiveLock, &index_count, &indexes);
    vac_close_indexes(index_count, indexes, NoLock);
    if (index_count == 0)
        return "no indexes";
    if (params->index_cleanup == VACOPTVALUE_DISABLED)
        return "INDEX_CLEANUP is off";
    if (vacuum_xid_failsafe_check(&ages))
        return "wraparound failsafe";
    if (command->by_default &&
        RelationGetNumberOfBlocks(rel) < (BlockNumber) jtid_settings.vacuum_min_blocks)
        return "smaller than jtid.vacuum_min_size";
    return NULL;
}

static void
vacuum_storage(const VacuumCommand *command, Relation rel, Oid toast_parent)
{
    VacuumParams params = params_for(command, rel);
    bool verbose = (params.options & VACOPT_VERBOSE) != 0;
    VacuumReport report = {.relation = jtid_qualified_relation_name(RelationGetRelid(rel)),
                           .store = command->store->name,
                           .fallback_reason = reason_for_stock(command, rel, &params),
                           .measured = true};
    WalUsage wal_before = pgWalUsage;
    bool had_jvm = jtid_jvm_info() != NULL;
    double started = jtid_now_ms();
    StringInfoData text;
    JtidSavedUser caller;

    params.toast_parent = toast_parent;
    params.options |= VACOPT_PROCESS_MAIN;
    initStringInfo(&text);
    if (report.fallback_reason != NULL)
        announce(verbose, psprintf("jtid leaves \"%s\" to the stock vacuum: %s", report.relation,
                                   report.fallback_reason));
    else if (command->store->in_java)
        jtid_jvm_before_parallel_mode();

    caller = jtid_become_owner(rel);
    if (report.fallback_reason != NULL)
        table_relation_vacuum(rel, &params, command->ring);
    else
        vacuum_heap(command, rel, &params, &report, &text);
    VacuumFailsafeActive = false;
    jtid_restore_user(caller);

    WalUsageAccumDiff(&report.wal, &pgWalUsage, &wal_before);
    report.total_ms = jtid_now_ms() - started;
    report.jvm_start_ms = had_jvm || jtid_jvm_info() == NULL ? 0 : jtid_jvm_info()->start_ms;
    keep_vacuum_report(&report);
    if (report.fallback_reason == NULL)
    {
        describe_report(&report, &text);
        announce(verbose, text.data);
    }
}

static bool
vacuum_in_own_transaction(const VacuumCommand *command, Oid relid, RangeVar *name, Oid toast_parent)
{
    bits32 options = command->params.options;
    bool is_toast = OidIsValid(toast_parent);
    Relation rel;
    bool permitted;
    LockRelId lock;
    Oid toast;

    begin_vacuum_transaction();
    rel = vacuum_open_relation(relid, name, options, false, VACUUM_LOCK);
    permitted = rel != NULL && may_vacuum(rel, is_toast ? toast_parent : relid, options);
    if (!permitted || rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
    {
        if (rel != NULL)
            relation_close(rel, VACUUM_LOCK);
        commit_vacuum_transaction();
        return permitted;
    }

    /* This lock outlasts the commit, so that the table can't be dropped before its TOAST's turn. */
    lock = rel->rd_lockInfo.lockRelId;
    LockRelationIdForSession(&lock, VACUUM_LOCK);
    toast = (options & VACOPT_PROCESS_TOAST) != 0 ? rel->rd_rel->reltoastrelid : InvalidOid;
    if (is_toast || (options & VACOPT_PROCESS_MAIN) != 0)
        vacuum_storage(command, rel, toast_parent);
    relation_close(rel, NoLock);
    commit_vacuum_transaction();

    if (OidIsValid(toast))
        vacuum_in_own_transaction(command, toast, NULL, relid);
    UnlockRelationIdForSession(&lock, VACUUM_LOCK);
    return true;
}

bool
vacuum_relation(const VacuumCommand *command, Oid relid, RangeVar *name)
{
    return vacuum_in_own_transaction(command, relid, name, InvalidOid);
}
