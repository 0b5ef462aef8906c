/*
 * Loading the library defines the settings and installs the hooks. It starts no JVM. The vacuum is
 * explained at the top of vacuum/vacuum.c, and the folders in docs/architecture.md.
 */
#include "postgres.h"

#include "fmgr.h"

#include "common/fault.h"
#include "common/settings.h"
#include "history/failures.h"
#include "history/history.h"
#include "hook/dispatch.h"

PG_MODULE_MAGIC;

void
_PG_init(void)
{
#ifdef JTID_FAULTS
    jtid_fault_init();
#endif
    jtid_define_settings();
    jtid_history_init();
    jtid_failures_init();
    jtid_dispatch_init();
}
