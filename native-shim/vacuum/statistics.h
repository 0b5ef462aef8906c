#ifndef JTID_STATISTICS_H
#define JTID_STATISTICS_H

#include "vacuum/state.h"

typedef struct JtidAdvancedHorizons
{
    bool relfrozenxid;
    bool relminmxid;
} JtidAdvancedHorizons;

extern void jtid_update_index_statistics(JtidVacuum *vacuum);

/* Updates pg_class and the cumulative statistics. Tells which of the two horizons it advanced. */
extern JtidAdvancedHorizons jtid_update_table_statistics(JtidVacuum *vacuum, TimestampTz started);

#endif
