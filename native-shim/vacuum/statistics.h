#ifndef JTID_STATISTICS_H
#define JTID_STATISTICS_H

#include "vacuum/state.h"

typedef struct JtidAdvanced
{
    bool relfrozenxid;
    bool relminmxid;
} JtidAdvanced;

extern void jtid_update_index_statistics(JtidVacuum *vacuum);

/* Updates pg_class and the cumulative statistics. Tells which of the two horizons it advanced. */
extern JtidAdvanced jtid_update_table_statistics(JtidVacuum *vacuum, TimestampTz started);

#endif
