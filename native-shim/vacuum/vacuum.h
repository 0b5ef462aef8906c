#ifndef JTID_VACUUM_H
#define JTID_VACUUM_H

#include "commands/vacuum.h"

#include "history/report.h"
#include "store/store.h"

typedef struct JtidVacuumRequest
{
    /* The arguments of the table access method's relation_vacuum. */
    Relation table;
    VacuumParams *params;
    BufferAccessStrategy strategy;

    bool has_buffer_usage_limit; /* the statement has that option */
    const JtidStoreKind *store;
    bool store_is_automatic; /* "auto" chose it, so the vacuum may change it */
} JtidVacuumRequest;

/* Does what heap_vacuum_rel does, under the same lock and in the same transaction. */
extern void jtid_vacuum_relation(const JtidVacuumRequest *request, JtidVacuumReport *report);

#endif
