#include "postgres.h"

#include "utils/memutils.h"

#include "common/settings.h"
#include "vacuum/report.h"

static MemoryContext context;
static List *reports;

void
forget_vacuum_reports(void)
{
    if (context == NULL)
        context = AllocSetContextCreate(TopMemoryContext, "jtid reports", ALLOCSET_SMALL_SIZES);
    MemoryContextReset(context);
    reports = NIL;
}

void
keep_vacuum_report(const VacuumReport *report)
{
    MemoryContext caller = MemoryContextSwitchTo(context);
    VacuumReport *copy = palloc_object(VacuumReport);

    *copy = *report;
    copy->relation = pstrdup(report->relation);
    reports = lappend(reports, copy);
    MemoryContextSwitchTo(caller);
}

List *
last_vacuum_reports(void)
{
    return reports;
}

void
announce(bool verbose, const char *text)
{
    if (verbose)
        ereport(INFO, errmsg_internal("%s", text), errhidecontext(true));
    if (jtid_settings.log_vacuum)
        ereport(LOG_SERVER_ONLY, errmsg_internal("%s", text), errhidecontext(true),
                errhidestmt(true));
}

void
describe_report(const VacuumReport *report, StringInfo text)
{
    appendStringInfo(text,
                     "store: %s, " INT64_FORMAT " dead TIDs, %zu bytes in memory, %zu spilled\n",
                     report->store, report->dead_tids, report->memory_bytes, report->spilled_bytes);
    appendStringInfo(text, "workers: %d, %d for indexes\n", report->workers, report->index_workers);
    appendStringInfo(text,
                     "WAL usage: " INT64_FORMAT " records, " INT64_FORMAT
                     " full page images, " UINT64_FORMAT " bytes\n",
                     report->wal.wal_records, report->wal.wal_fpi, report->wal.wal_bytes);
    appendStringInfo(text,
                     "time: heap scan %.1f ms (JVM start %.1f ms), index vacuum %.1f ms, "
                     "heap vacuum %.1f ms, finish %.1f ms, total %.1f ms",
                     report->heap_scan_ms, report->jvm_start_ms, report->index_vacuum_ms,
                     report->heap_vacuum_ms, report->finish_ms, report->total_ms);
}
