/* Takes the JTID option out of a VACUUM statement, and runs the statement if it is ours. */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/namespace.h"
#include "commands/defrem.h"
#include "commands/extension.h"
#include "storage/bufmgr.h"
#include "tcop/utility.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "common/names.h"
#include "common/settings.h"
#include "store/catalog.h"
#include "vacuum/command.h"
#include "vacuum/cost.h"
#include "vacuum/report.h"

static ProcessUtility_hook_type previous_hook;
static bool vacuuming;

static void
analyze_relation(const VacuumCommand *command, const VacuumRelation *target)
{
    VacuumParams params = command->params;

    StartTransactionCommand();
    PushActiveSnapshot(GetTransactionSnapshot());
    analyze_rel(target->oid, target->relation, &params, target->va_cols, false, command->ring);
    PopActiveSnapshot();
    CommandCounterIncrement();
    CommitTransactionCommand();
}

/* Keeps the contract of vacuum(): it begins and ends in a transaction, but not the same one. */
static void
run_command(VacuumCommand *command, const VacuumStmt *statement)
{
    bits32 options = command->params.options;
    /* The portal's memory outlasts the transactions, and is freed after an error too. */
    MemoryContext caller = MemoryContextSwitchTo(PortalContext);
    List *targets = list_vacuum_targets(statement, options);

    command->ring = GetAccessStrategyWithSize(BAS_VACUUM, command->ring_kb);
    MemoryContextSwitchTo(caller);
    forget_vacuum_reports();
    if (ActiveSnapshotSet())
        PopActiveSnapshot();
    CommitTransactionCommand();
    PG_TRY();
    {
        vacuuming = true;
        begin_cost_accounting();
        foreach_node(VacuumRelation, target, targets)
            if (vacuum_relation(command, target->oid, target->relation) &&
                (options & VACOPT_ANALYZE) != 0)
                analyze_relation(command, target);
    }
    PG_FINALLY();
    {
        vacuuming = false;
        end_cost_accounting();
    }
    PG_END_TRY();
    StartTransactionCommand();
    if ((options & VACOPT_SKIP_DATABASE_STATS) == 0)
        vac_update_datfrozenxid();
    CommandCounterIncrement();
}

/* The value of the last JTID option, or NULL if there is none. */
static const char *
jtid_option(const VacuumStmt *statement)
{
    const char *value = NULL;

    foreach_node(DefElem, option, statement->options)
        if (strcmp(option->defname, "jtid") == 0)
            value = option->arg == NULL ? "on" : defGetString(option);
    return value;
}

/* The original may belong to a cached plan. The copy outlasts the transactions of a VACUUM. */
static PlannedStmt *
without_jtid_option(const PlannedStmt *plan)
{
    MemoryContext caller =
        MemoryContextSwitchTo(PortalContext ? PortalContext : CurrentMemoryContext);
    PlannedStmt *copy = copyObjectImpl(plan);
    VacuumStmt *statement = (VacuumStmt *) copy->utilityStmt;

    MemoryContextSwitchTo(caller);
    foreach_node(DefElem, option, statement->options)
        if (strcmp(option->defname, "jtid") == 0)
            statement->options = foreach_delete_current(statement->options, option);
    return copy;
}

/* An option's value may be any of the words that VACUUM takes for a boolean. */
static bool
means(bool truth, const char *word)
{
    return pg_strcasecmp(word, truth ? "on" : "off") == 0 ||
           pg_strcasecmp(word, truth ? "true" : "false") == 0 ||
           strcmp(word, truth ? "1" : "0") == 0;
}

/* The stock code ran the whole statement; last_vacuum must not show an earlier one. */
static void
report_stock_statement(const VacuumStmt *statement, const char *reason)
{
    forget_vacuum_reports();
    foreach_node(VacuumRelation, named, statement->rels)
    {
        VacuumReport report = {.relation = jtid_qualified_relation_name(
                                   RangeVarGetRelid(named->relation, NoLock, true)),
                               .fallback_reason = reason};

        if (report.relation != NULL)
            keep_vacuum_report(&report);
    }
}

/* Returns NULL if it ran the statement, and otherwise why the stock code must. */
static const char *
try_vacuum(const VacuumStmt *statement, const char *option, bool top_level)
{
    const char *store = option != NULL ? option : jtid_settings.vacuum_store;
    VacuumCommand command = {.by_default = option == NULL};
    bool ours;

    if (means(false, store))
        return "JTID is off";
    if (RecoveryInProgress())
        return "the server is a standby";
    ours = read_vacuum_options(statement, &command);
    if ((command.params.options & VACOPT_FULL) != 0 && option != NULL)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("VACUUM FULL cannot use JTID"),
                errdetail("FULL rewrites the table, and keeps no dead TIDs."),
                errhint("Leave out one of the two options."));
    if (!ours)
        return "FULL needs no store";
    PreventInTransactionBlock(top_level, "VACUUM");
    /* These pass VACUUM on to chunks or shards, from a hook that our own run would never reach. */
    if (OidIsValid(get_extension_oid("timescaledb", true)) ||
        OidIsValid(get_extension_oid("citus", true)))
        return "TimescaleDB or Citus handles VACUUM";
    command.store = jtid_find_store_kind(means(true, store) ? "radix" : store);
    run_command(&command, statement);
    return NULL;
}

static void
process_utility(PlannedStmt *plan, const char *query, bool read_only_tree,
                ProcessUtilityContext context, ParamListInfo parameters,
                QueryEnvironment *query_env, DestReceiver *receiver, QueryCompletion *completion)
{
    ProcessUtility_hook_type next = previous_hook ? previous_hook : standard_ProcessUtility;
    const char *stock_reason = NULL;

    if (IsA(plan->utilityStmt, VacuumStmt))
    {
        const VacuumStmt *statement = (VacuumStmt *) plan->utilityStmt;
        const char *option = jtid_option(statement);

        /* An index expression could try this. The server's own guard doesn't know of our vacuum. */
        if (vacuuming)
            ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                    errmsg("%s cannot be executed from VACUUM or ANALYZE",
                           statement->is_vacuumcmd ? "VACUUM" : "ANALYZE"));
        if (statement->is_vacuumcmd &&
            (option != NULL || !means(false, jtid_settings.vacuum_store)))
        {
            plan = without_jtid_option(plan);
            stock_reason = try_vacuum((VacuumStmt *) plan->utilityStmt, option,
                                      context == PROCESS_UTILITY_TOPLEVEL);
            if (stock_reason == NULL)
                return;
        }
    }
    next(plan, query, read_only_tree, context, parameters, query_env, receiver, completion);
    if (stock_reason != NULL)
        report_stock_statement((VacuumStmt *) plan->utilityStmt, stock_reason);
}

void
install_vacuum_hook(void)
{
    previous_hook = ProcessUtility_hook;
    ProcessUtility_hook = process_utility;
}
