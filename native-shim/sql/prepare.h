#ifndef JTID_PREPARE_H
#define JTID_PREPARE_H

#include "fmgr.h"

#include "workload/workload.h"

/* Makes it the connection's workload, and returns the row that every prepare function returns. */
extern Datum jtid_finish_prepare(FunctionCallInfo fcinfo, JtidWorkload *workload);

#endif
