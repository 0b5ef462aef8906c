/* Creates a JVM that leaves the backend's signals, stack and locale as the server expects them. */
#include "postgres.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "storage/fd.h"
#include "storage/ipc.h"
#include "tcop/tcopprot.h"

#include "common/settings.h"
#include "jvm/launch.h"

#define OPTIONS_HINT "Check jtid.jvm_options and jtid.libjvm (Java 25 or later), then reconnect."

/* The runtime image, our jar, and one to spare. */
#define FILES_KEPT_OPEN 3

typedef jint (*CreateVm)(JavaVM **, void **, void *);

/* Once, and not again inside each caller: that takes the JIT longer, and spills more registers. */
#define COMPILE_APART(methods) "-XX:CompileCommand=dontinline,jtid.store.radix." methods

/* After the few calls that Rehearsal.java makes. */
#define COMPILE_EARLY(methods)                                                                     \
    "-XX:CompileCommand=CompileThresholdScaling,jtid.store.radix." methods ",0.03"

static const char *const fixed_options[] = {
    "-Xrs", /* leaves SIGINT, SIGTERM, SIGHUP and SIGQUIT to the server */
    "-XX:-UsePerfData",
    "-XX:-MaxFDLimit",
    "-XX:+DisableAttachMechanism",
    "-XX:+UseSerialGC",
    "-XX:-UseFPUForSpilling", /* moves to and from vector registers slow the lookup loops */
    "-XX:CompileCommand=quiet",
    COMPILE_APART("ScatteredLookup::*"),
    COMPILE_APART("SieveLookup::*"),
    COMPILE_APART("ClusteredLookup::in*"),
    COMPILE_APART("*::markDead"),
    COMPILE_APART("ContainerBitmap::write"),
    COMPILE_APART("RadixBuilder::flushLeaf"),
    COMPILE_APART("PendingLeaf::add"),
    COMPILE_APART("PendingLeaf::flushTo"),
    COMPILE_APART("PendingLeaf::set*"),
    COMPILE_APART("PendingLeaf::write*"),
    COMPILE_APART("PendingLeaf::moveWords"),
    COMPILE_APART("RadixCursor::decode*"),
    COMPILE_APART("RadixCursor::nextLeaf"),
    COMPILE_EARLY("ScatteredLookup::*"),
    COMPILE_EARLY("SieveLookup::*"),
    COMPILE_EARLY("*::markDead"),
    COMPILE_EARLY("ContainerBitmap::write"),
    /* Methods with a profile in the cache: their short loops aren't worth compiling as they run. */
    "-XX:Tier2BackedgeNotifyFreqLog=24",
    "-XX:Tier2InvokeNotifyFreqLog=9",
    "-Xms12m",
    "-Xmn4m",
    "-Xmx256m",
    "--enable-native-access=ALL-UNNAMED",
};

static bool attempted;
static volatile bool starting;
static pthread_t backend_thread;
static sigset_t backend_signal_mask;
static char startup_output[1024];

char *
jtid_installed_path(const char *name)
{
    return psprintf("%s/jtid/%s", pkglib_path, name);
}

static bool
starting_on_this_thread(void)
{
    return starting && pthread_equal(pthread_self(), backend_thread);
}

/* The JVM's formats need the C library's printf, not the server's. */
#undef vsnprintf
#undef vfprintf

static jint JNICALL __attribute__((format(printf, 2, 0)))
on_output(FILE *stream, const char *format, va_list arguments)
{
    size_t used = strlen(startup_output);

    if (!starting_on_this_thread())
        return vfprintf(stream == stdout ? stderr : stream, format, arguments);
    return vsnprintf(startup_output + used, sizeof(startup_output) - used, format, arguments);
}

static void
report_failed_start(int level)
{
    for (char *c = startup_output; *c != '\0'; c++)
        if (*c < ' ' || *c > '~')
            *c = ' ';
    ereport(level, errcode(ERRCODE_EXTERNAL_ROUTINE_INVOCATION_EXCEPTION),
            errmsg("could not start the JVM"), errdetail("The JVM said: %s", startup_output),
            errhint(OPTIONS_HINT));
}

/*
 * A JVM that gives up while starting would take the cluster down with it; end only the connection.
 * A later abort is a real crash, after which the postmaster must reset shared memory.
 */
static void JNICALL
on_abort(void)
{
    if (!starting_on_this_thread())
        return;
    starting = false;
    pthread_sigmask(SIG_SETMASK, &backend_signal_mask, NULL);
    report_failed_start(FATAL);
}

static void JNICALL
on_jvm_exit(jint status)
{
    on_abort();
}

/*
 * The JVM puts guard pages into the backend's stack at this depth. They must lie beyond any
 * max_stack_depth, which can be raised later up to the process's limit.
 */
static long
stack_kb(void)
{
    const long most_kb = 1024 * 1024;
    struct rlimit limit;

    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return (long) Min(limit.rlim_cur / 1024, (rlim_t) most_kb);
    return Min(Max(2L * max_stack_depth, 128 * 1024L), most_kb);
}

static List *
add_option(List *options, const char *text, void *hook)
{
    JavaVMOption *option = palloc(sizeof(JavaVMOption));

    option->optionString = pstrdup(text);
    option->extraInfo = hook;
    return lappend(options, option);
}

static JavaVMInitArgs
startup_arguments(const char *jar)
{
    JavaVMInitArgs arguments = {.version = JNI_VERSION_10, .ignoreUnrecognized = JNI_FALSE};
    const char *cache = jtid_installed_path("jtid.aot");
    bool as_installed = jtid_settings.libjvm[0] == '\0' && jtid_settings.jar[0] == '\0';
    List *options = NIL;
    char *rest;

    options = add_option(options, "vfprintf", (void *) on_output);
    options = add_option(options, "abort", on_abort);
    options = add_option(options, "exit", on_jvm_exit);
    for (size_t i = 0; i < lengthof(fixed_options); i++)
        options = add_option(options, fixed_options[i], NULL);
    options = add_option(options, psprintf("-Xss%ldk", stack_kb()), NULL);
    options = add_option(options, psprintf("-Djava.class.path=%s", jar), NULL);
    if (as_installed && access(cache, R_OK) == 0)
        options = add_option(options, psprintf("-XX:AOTCache=%s", cache), NULL);
    for (char *word = strtok_r(pstrdup(jtid_settings.jvm_options), " \t\n", &rest); word != NULL;
         word = strtok_r(NULL, " \t\n", &rest))
        options = add_option(options, word, NULL);

    arguments.options = palloc_array(JavaVMOption, list_length(options));
    foreach_ptr(JavaVMOption, option, options)
        arguments.options[arguments.nOptions++] = *option;
    return arguments;
}

static CreateVm
load_libjvm(void)
{
    const char *path = jtid_settings.libjvm[0] != '\0'
                           ? jtid_settings.libjvm
                           : jtid_installed_path("runtime/lib/server/libjvm.so");
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    CreateVm create = library == NULL ? NULL : (CreateVm) dlsym(library, "JNI_CreateJavaVM");

    if (create == NULL)
    {
        const char *reason = pstrdup(dlerror());

        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
                errmsg("could not load the JVM library \"%s\"", path), errdetail("%s", reason),
                errhint("Set jtid.libjvm to lib/server/libjvm.so of Java 25 or later, or install "
                        "jtid again."));
    }
    return create;
}

/* The JVM's threads inherit this mask, so the server's handlers never run on them. */
static void
block_asynchronous_signals(void)
{
    sigset_t blocked;

    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &backend_signal_mask);
}

/*
 * exit() would run libjvm's destructors under the feet of its threads, and a crash there restarts
 * the cluster. By now the server has done all its cleaning up.
 */
static void
leave_without_destructors(int status, void *unused)
{
    if (!proc_exit_inprogress)
        return;
    fflush(NULL);
    _exit(status);
}

JNIEnv *
jtid_launch_jvm(const char *jar)
{
    CreateVm create = load_libjvm();
    JavaVMInitArgs arguments = startup_arguments(jar);
    char *locale = pstrdup(setlocale(LC_ALL, NULL));
    struct sigaction on_broken_pipe;
    JavaVM *vm;
    JNIEnv *env;
    jint status;

    /* A JVM that failed half way can't be trusted with a second try. */
    if (attempted)
        report_failed_start(ERROR);
    attempted = true;
    for (int i = 0; i < FILES_KEPT_OPEN; i++)
        ReserveExternalFD();

    backend_thread = pthread_self();
    sigaction(SIGPIPE, NULL, &on_broken_pipe);
    block_asynchronous_signals();
    /* The last handler registered runs first, and a starting JVM registers more of its own. */
    on_exit(leave_without_destructors, NULL);
    /* Options such as -Xlog:help make the JVM call exit() without its hook. */
    atexit(on_abort);
    starting = true;
    status = create(&vm, (void **) &env, &arguments);
    starting = false;
    on_exit(leave_without_destructors, NULL);
    /* The JVM keeps SIGFPE, which it needs, and passes the server's own on to the old handler. */
    sigaction(SIGPIPE, &on_broken_pipe, NULL);
    pthread_sigmask(SIG_SETMASK, &backend_signal_mask, NULL);
    setlocale(LC_ALL, locale);

    if (status != JNI_OK)
        report_failed_start(ERROR);
    if (startup_output[0] != '\0')
        ereport(LOG, errmsg("the JVM said while starting: %s", startup_output));
    return env;
}
