/* A VACUUM statement that jtid has taken on. */
#ifndef JTID_COMMAND_H
#define JTID_COMMAND_H

#include "commands/vacuum.h"

#include "store/store.h"

typedef struct VacuumCommand
{
    const JtidStoreKind *store;
    bool by_default; /* jtid.vacuum chose the store, not the JTID option */
    VacuumParams params;
    int ring_kb;
    BufferAccessStrategy ring;
} VacuumCommand;

extern void install_vacuum_hook(void);

/*
 * Reads the options other than JTID, as ExecVacuum does. Returns false if the statement is for the
 * stock code: FULL, ONLY_DATABASE_STATS, or a mistake that the stock code should report.
 */
extern bool read_vacuum_options(const VacuumStmt *statement, VacuumCommand *command);

/* The VacuumRelations to process, each with its OID, as in expand_vacuum_rel. */
extern List *list_vacuum_targets(const VacuumStmt *statement, bits32 options);

/*
 * Vacuums a relation and its TOAST table, each in a transaction of its own, as vacuum_rel does.
 * Returns false if the relation was skipped.
 */
extern bool vacuum_relation(const VacuumCommand *command, Oid relid, RangeVar *name);

#endif
