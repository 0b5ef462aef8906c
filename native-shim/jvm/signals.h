/* Keeping the server's signal handling intact in a process that has a JVM. */
#ifndef JTID_SIGNALS_H
#define JTID_SIGNALS_H

#include <pthread.h>
#include <signal.h>

#include "tcop/tcopprot.h"

/*
 * The server's handlers assume that they run on the backend's own thread. A new thread inherits its
 * creator's mask, so call this before anything that creates threads. Faults stay unblocked, as the
 * JVM uses them for null checks, safepoints and stack overflows.
 */
static inline void
jtid_block_asynchronous_signals(sigset_t *saved_mask)
{
    sigset_t blocked;

    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, saved_mask);
}

static inline void
jtid_restore_signal_mask(const sigset_t *saved_mask)
{
    pthread_sigmask(SIG_SETMASK, saved_mask, NULL);
}

/*
 * PL/Java's handlers set the same flags as the server's, but no latch, so a waiting backend would
 * ignore a cancel or a fast shutdown. Its SIGQUIT handler stays: it stops a JVM that hangs at exit.
 */
static inline void
jtid_restore_server_signal_handlers(void)
{
    pqsignal(SIGINT, StatementCancelHandler);
    pqsignal(SIGTERM, die);
}

#endif
