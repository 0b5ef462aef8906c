/* Loading the library defines the settings and hooks VACUUM. It starts no JVM. */
#include "postgres.h"

#include "fmgr.h"

#include "common/fault.h"
#include "common/settings.h"
#include "vacuum/command.h"

PG_MODULE_MAGIC;

void
_PG_init(void)
{
#ifdef JTID_FAULTS
    jtid_fault_init();
#endif
    jtid_define_settings();
    install_vacuum_hook();
}
