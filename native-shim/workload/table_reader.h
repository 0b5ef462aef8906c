/*
 * Reading a real table's dead TIDs and scanning its indexes, as VACUUM would, but removing no row
 * and no index entry. Pages do get pruned, so this needs VACUUM's lock and privilege.
 */
#ifndef JTID_TABLE_READER_H
#define JTID_TABLE_READER_H

#include "storage/buf.h"
#include "utils/relcache.h"

#include "workload/workload.h"

typedef struct JtidTableReader
{
    Relation table;
    Relation *indexes; /* those that VACUUM would scan */
    int index_count;
    BufferAccessStrategy ring;
} JtidTableReader;

/* Refuses a standby and a read-only transaction. */
extern void jtid_check_may_prune(void);

extern void jtid_check_is_index(Oid relid, bool may_be_partitioned);
extern void jtid_check_is_table(Oid relid);
extern void jtid_check_may_maintain(Oid relid);
extern void jtid_report_unready_index(Oid relid) __attribute__((noreturn));

/* Calls "work" with the table locked, as its owner, and under the vacuum cost delay. */
extern void jtid_read_table(Oid relid, void (*work)(JtidTableReader *, void *), void *argument);

extern void jtid_collect_dead_tids(JtidTableReader *reader, JtidWorkload *workload);

/* The callback must always return false. */
extern void jtid_scan_index(JtidTableReader *reader, Relation index,
                            IndexBulkDeleteCallback callback, void *state);

#endif
