#include "postgres.h"

#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "commands/dbcommands.h"
#include "common/hashfn.h"
#include "common/string.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/fd.h"
#include "storage/procarray.h"

#include "common/build_id.h"
#include "common/settings.h"
#include "history/failures.h"
#include "history/report.h"
#include "history/shared_memory.h"

#define SECONDS_AFTER_ERROR SECS_PER_HOUR
#define SECONDS_AFTER_LOST_PROCESS SECS_PER_DAY

/* An attempt's file has its process's ID after this prefix. It is renamed if the process is lost.
 */
#define ATTEMPT_PREFIX "jtid_attempt_"
#define LOST_ATTEMPT_FILE PG_STAT_TMP_DIR "/jtid_lost_attempt"

#define RESUME_HINT "Once the cause is put right, call jtid.resume_autovacuum()."

/* If more tables than this are damaged, the oldest entry goes, and jtid tries that table again. */
#define FAILED_TABLES 32

typedef struct Failure
{
    time_t at; /* 0 if there is none */
    uint32 configuration;
    Oid database; /* this and the table are set only in "by_table" */
    Oid table;
    char cause[JTID_REASON_SIZE];
} Failure;

typedef struct Failures
{
    Failure for_all_tables;
    Failure by_table[FAILED_TABLES];
    uint64 tables_added;
} Failures;

static JtidSharedArea area = {.name = "jtid autovacuum failures", .bytes = sizeof(Failures)};

void
jtid_failures_init(void)
{
    jtid_request_shared_area(&area);
}

/*
 * A hash of all that a fix is likely to change. Settings made for a single database would differ
 * between autovacuum workers, so a mismatch is passed over but doesn't erase the failure.
 */
static uint32
current_configuration(void)
{
    const char *text =
        psprintf("%s\n%s\n%d\n%s\n%s\n%s\n%s", jtid_build_id, jtid_settings.autovacuum_store,
                 jtid_settings.autovacuum_workers, jtid_settings.libjvm, jtid_settings.jar,
                 jtid_settings.jvm_options, jtid_settings.store_jars);

    return hash_bytes((const unsigned char *) text, strlen(text));
}

static bool
still_counts(const Failure *failure, int seconds)
{
    return time(NULL) < failure->at + seconds && failure->configuration == current_configuration();
}

static char *
attempt_file(int pid)
{
    return psprintf(PG_STAT_TMP_DIR "/" ATTEMPT_PREFIX "%d", pid);
}

void
jtid_begin_attempt(const char *relation)
{
    const char *path = attempt_file(MyProcPid);
    const char *name = psprintf("%s.%s", get_database_name(MyDatabaseId), relation);
    FILE *file = AllocateFile(path, PG_BINARY_W);

    if (file == NULL ||
        fprintf(file, "%u %s\n", current_configuration(), pg_clean_ascii(name, 0)) < 0 ||
        FreeFile(file) != 0)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not write file \"%s\": %m", path));
}

void
jtid_end_attempt(void)
{
    unlink(attempt_file(MyProcPid));
}

/* The time is the file's, and the cause is the table's name. */
static Failure
read_lost_attempt(void)
{
    Failure lost = {0};
    FILE *file = AllocateFile(LOST_ATTEMPT_FILE, PG_BINARY_R);
    struct stat status;

    if (file == NULL)
        return lost;
    if (fscanf(file, "%u %200[^\n]", &lost.configuration, lost.cause) == 2 &&
        fstat(fileno(file), &status) == 0)
        lost.at = status.st_mtime;
    FreeFile(file);
    return lost;
}

/* Returns true in the one process that manages to rename a lost attempt's file. */
static bool
find_lost_attempt(void)
{
    DIR *directory = AllocateDir(PG_STAT_TMP_DIR);
    bool found = false;
    int pid;

    for (struct dirent *entry; (entry = ReadDirExtended(directory, PG_STAT_TMP_DIR, DEBUG1));)
        if (sscanf(entry->d_name, ATTEMPT_PREFIX "%d", &pid) == 1 &&
            (pid == MyProcPid || BackendPidGetProc(pid) == NULL) &&
            rename(attempt_file(pid), LOST_ATTEMPT_FILE) == 0)
            found = true;
    FreeDir(directory);
    /* The attempt may have run for longer than the suspension lasts. */
    if (found)
        utimes(LOST_ATTEMPT_FILE, NULL);
    return found;
}

static const char *
reason_from_lost_attempt(void)
{
    bool is_news = find_lost_attempt();
    Failure lost = read_lost_attempt();

    if (!still_counts(&lost, SECONDS_AFTER_LOST_PROCESS))
        return NULL;
    if (is_news)
        ereport(WARNING, errmsg("autovacuum will not use jtid for a day"),
                errdetail("A process was lost while jtid was vacuuming \"%s\". The log before this "
                          "message has the FATAL error, crash or shutdown.",
                          lost.cause),
                errhint(RESUME_HINT));
    return psprintf("suspended, as a process was lost while vacuuming %s", lost.cause);
}

const char *
jtid_suspension_reason(Oid table)
{
    const Failures *failures = area.address;
    Failure failure;

    LWLockAcquire(area.lock, LW_SHARED);
    failure = failures->for_all_tables;
    for (const Failure *own = failures->by_table; own < failures->by_table + FAILED_TABLES; own++)
        if (own->database == MyDatabaseId && own->table == table && own->at > failure.at)
            failure = *own;
    LWLockRelease(area.lock);
    if (still_counts(&failure, SECONDS_AFTER_ERROR))
        return psprintf("suspended after an error: %s", failure.cause);
    return reason_from_lost_attempt();
}

void
jtid_suspend(const ErrorData *error, const char *relation)
{
    Failures *failures = area.address;
    Failure failure = {.at = time(NULL), .configuration = current_configuration()};
    bool is_news;

    /* Databases of any encoding will read it. */
    strlcpy(failure.cause, pg_clean_ascii(error->message, 0), sizeof(failure.cause));
    LWLockAcquire(area.lock, LW_EXCLUSIVE);
    is_news = !still_counts(&failures->for_all_tables, SECONDS_AFTER_ERROR);
    if (is_news)
        failures->for_all_tables = failure;
    LWLockRelease(area.lock);
    if (is_news)
        ereport(WARNING, errcode(error->sqlerrcode),
                relation == NULL
                    ? errmsg("autovacuum will not use jtid: %s", error->message)
                    : errmsg("autovacuum will not use jtid for an hour, as it failed on \"%s\": %s",
                             relation, error->message),
                error->detail != NULL ? errdetail_internal("%s", error->detail) : 0,
                errhint("%s%s" RESUME_HINT, error->hint != NULL ? error->hint : "",
                        error->hint != NULL ? " " : ""));
}

void
jtid_narrow_suspension(Oid table)
{
    Failures *failures = area.address;
    Failure *own;

    LWLockAcquire(area.lock, LW_EXCLUSIVE);
    own = &failures->by_table[failures->tables_added++ % FAILED_TABLES];
    *own = failures->for_all_tables;
    own->database = MyDatabaseId;
    own->table = table;
    failures->for_all_tables.at = 0;
    LWLockRelease(area.lock);
}

bool
jtid_resume(void)
{
    Failures *failures = area.address;
    time_t latest;

    jtid_require_preloading("jtid.resume_autovacuum()");
    LWLockAcquire(area.lock, LW_EXCLUSIVE);
    latest = failures->for_all_tables.at;
    for (int i = 0; i < FAILED_TABLES; i++)
        latest = Max(latest, failures->by_table[i].at);
    memset(failures, 0, sizeof(*failures));
    LWLockRelease(area.lock);
    find_lost_attempt();
    return unlink(LOST_ATTEMPT_FILE) == 0 || time(NULL) < latest + SECONDS_AFTER_ERROR;
}
