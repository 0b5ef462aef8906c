/* Which relations a VACUUM statement means. The warnings are stock's, as scripts may match them. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_inherits.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "utils/syscache.h"

#include "common/versions.h"
#include "vacuum/command.h"

/* As get_all_vacuum_rels. */
static List *
whole_database(bits32 options)
{
    Relation catalog = table_open(RelationRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
    List *targets = NIL;

    for (HeapTuple row; (row = systable_getnext(scan)) != NULL;)
    {
        Form_pg_class relation = (Form_pg_class) GETSTRUCT(row);
        bool is_table = relation->relkind == RELKIND_RELATION ||
                        relation->relkind == RELKIND_MATVIEW ||
                        relation->relkind == RELKIND_PARTITIONED_TABLE;

        if (is_table && vacuum_is_permitted_for_relation(relation->oid, relation, options))
            targets = lappend(targets, makeVacuumRelation(NULL, relation->oid, NIL));
    }
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
    return targets;
}

static List *
named_and_children(const VacuumRelation *named, bits32 options)
{
    RangeVar *name = named->relation;
    Oid relid = RangeVarGetRelidExtended(name, AccessShareLock,
                                         (options & VACOPT_SKIP_LOCKED) != 0 ? RVR_SKIP_LOCKED : 0,
                                         NULL, NULL);
    List *targets = NIL;
    HeapTuple row;
    Form_pg_class relation;

    if (!OidIsValid(relid))
    {
        ereport(WARNING, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
                errmsg("skipping vacuum of \"%s\" --- lock not available", name->relname));
        return NIL;
    }
    row = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(relid));
    if (!HeapTupleIsValid(row))
        elog(ERROR, "relation %u vanished under a lock", relid);
    relation = (Form_pg_class) GETSTRUCT(row);
    if (vacuum_is_permitted_for_relation(relid, relation, options))
        targets = list_make1(makeVacuumRelation(name, relid, named->va_cols));

    /* Children are locked and checked when their turn comes, and may be gone by then. */
    if (jtid_vacuum_includes_children(name, relation->relkind))
    {
        List *children = list_delete_first(find_all_inheritors(relid, NoLock, NULL));

        foreach_oid(child, children)
            targets = lappend(targets, makeVacuumRelation(NULL, child, named->va_cols));
    }
    else if (relation->relkind == RELKIND_PARTITIONED_TABLE)
        ereport(WARNING,
                errmsg("VACUUM ONLY of partitioned table \"%s\" has no effect", name->relname));
    UnlockRelationOid(relid, AccessShareLock);
    return targets;
}

List *
list_vacuum_targets(const VacuumStmt *statement, bits32 options)
{
    List *targets = NIL;

    if (statement->rels == NIL)
        return whole_database(options);
    foreach_node(VacuumRelation, named, statement->rels)
        targets = list_concat(targets, named_and_children(named, options));
    return targets;
}
