/* The functions that describe this installation and this connection. */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"

#include "jvm/jvm.h"
#include "sql/arguments.h"
#include "store/catalog.h"
#include "vacuum/report.h"
#include "workload/workload.h"

PG_FUNCTION_INFO_V1(jtid_stores);
PG_FUNCTION_INFO_V1(jtid_jvm);
PG_FUNCTION_INFO_V1(jtid_version);
PG_FUNCTION_INFO_V1(jtid_last_vacuum_rows);

Datum
jtid_stores(PG_FUNCTION_ARGS)
{
    JtidWorkload *workload = jtid_prepared_workload();

    InitMaterializedSRF(fcinfo, 0);
    foreach_ptr(JtidStoreKind, kind, jtid_all_store_kinds())
        jtid_add_result_row(
            fcinfo,
            (Datum[]){CStringGetTextDatum(kind->name),
                      CStringGetTextDatum(kind->in_java ? "Java" : "C"),
                      Int32GetDatum(kind->max_offset),
                      BoolGetDatum(workload != NULL && jtid_workload_store(workload, kind)),
                      CStringGetTextDatum(kind->description)},
            NULL);
    return (Datum) 0;
}

Datum
jtid_jvm(PG_FUNCTION_ARGS)
{
    const JtidJvmInfo *info = jtid_jvm_info();

    if (info == NULL)
        PG_RETURN_NULL();
    return jtid_result_row(fcinfo, (Datum[]){CStringGetTextDatum(info->java_version),
                                             jtid_measured_datum(info->start_ms),
                                             BoolGetDatum(info->borrowed)});
}

Datum
jtid_version(PG_FUNCTION_ARGS)
{
    PG_RETURN_TEXT_P(cstring_to_text(JTID_VERSION));
}

Datum
jtid_last_vacuum_rows(PG_FUNCTION_ARGS)
{
    InitMaterializedSRF(fcinfo, 0);
    foreach_ptr(VacuumReport, report, last_vacuum_reports())
    {
        bool stock = report->fallback_reason != NULL;

        /* The stock code tells nothing of its phases, so those figures are NULL. */
        const struct
        {
            Datum value;
            bool null;
        } columns[] = {
            {CStringGetTextDatum(report->relation), false},
            {CStringGetTextDatum(stock ? "stock" : report->store), false},
            {CStringGetTextDatum(stock ? report->fallback_reason : ""), !stock},
            {Int32GetDatum(report->workers), stock},
            {Int64GetDatum(report->dead_tids), stock},
            {Int64GetDatum(report->memory_bytes), stock},
            {Int64GetDatum(report->spilled_bytes), stock},
            {Int32GetDatum(report->index_passes), stock},
            {jtid_measured_datum(report->jvm_start_ms), stock},
            {jtid_measured_datum(report->heap_scan_ms), stock},
            {jtid_measured_datum(report->index_vacuum_ms), stock},
            {jtid_measured_datum(report->heap_vacuum_ms), stock},
            {jtid_measured_datum(report->finish_ms), stock},
            {jtid_measured_datum(report->total_ms), !report->measured},
            {Int32GetDatum(report->index_workers), stock},
            {Int64GetDatum(report->pages_scanned), stock},
            {Int64GetDatum(report->tuples_removed), stock},
            {Int64GetDatum(report->wal.wal_bytes), !report->measured},
        };
        Datum values[lengthof(columns)];
        bool nulls[lengthof(columns)];

        for (size_t i = 0; i < lengthof(columns); i++)
        {
            values[i] = columns[i].value;
            nulls[i] = columns[i].null;
        }
        jtid_add_result_row(fcinfo, values, nulls);
    }
    return (Datum) 0;
}
