#ifndef JTID_SIGNALS_H
#define JTID_SIGNALS_H

#include <signal.h>

#include "tcop/tcopprot.h"

/*
 * PL/Java's handlers set the same flags as the server's, but no latch, so a waiting backend would
 * ignore a cancel or a fast shutdown. Its SIGQUIT handler stays: that stops a JVM that hangs at
 * exit.
 */
static inline void
jtid_restore_server_signal_handlers(void)
{
    pqsignal(SIGINT, StatementCancelHandler);
    pqsignal(SIGTERM, die);
}

#endif
