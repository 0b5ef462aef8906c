/* A process can have one JVM, and PL/Java can't share ours, so it starts first and we join it. */
#include "postgres.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "fmgr.h"
#include "libpq/pqsignal.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/syscache.h"

#include "jvm/launch.h"
#include "jvm/signals.h"

#define TOOL_OPTIONS "JAVA_TOOL_OPTIONS"

typedef jint (*GetCreatedVms)(JavaVM **, jsize, jsize *);

static bool
find_pljava(FormData_pg_language *found)
{
    static const char *const names[] = {"java", "javau"};

    for (size_t i = 0; i < lengthof(names); i++)
    {
        HeapTuple language = SearchSysCache1(LANGNAME, CStringGetDatum(names[i]));

        if (HeapTupleIsValid(language))
        {
            *found = *(Form_pg_language) GETSTRUCT(language);
            ReleaseSysCache(language);
            return true;
        }
    }
    return false;
}

bool
jtid_database_has_pljava(void)
{
    FormData_pg_language language;

    return find_pljava(&language);
}

/*
 * In a background worker PL/Java starts only when it is used, and an index may use it after we have
 * started. Validating one of its own functions is a use that runs nothing, though it takes a
 * superuser. An abort undoes the switch of user and setting.
 */
static void
wake_pljava(Oid validator)
{
    Oid varchar = VARCHAROID;
    Oid function =
        GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum("get_classpath"),
                        PointerGetDatum(buildoidvector(&varchar, 1)),
                        ObjectIdGetDatum(get_namespace_oid("sqlj", true)));
    Oid user;
    int context;
    int level;

    if (!OidIsValid(function) || !OidIsValid(validator))
        return;
    GetUserIdAndSecContext(&user, &context);
    SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID, context | SECURITY_LOCAL_USERID_CHANGE);
    level = NewGUCNestLevel();
    set_config_option("check_function_bodies", "off", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
                      true, 0, false);
    OidFunctionCall1(validator, ObjectIdGetDatum(function));
    AtEOXact_GUC(true, level);
    SetUserIdAndSecContext(user, context);
}

/*
 * With Java's default stack size, runaway recursion would crash a connection that never asked for
 * PL/Java. pljava.vmoptions is no way to pass another: until PL/Java has loaded, anyone may set it.
 */
static bool
add_missing_stack_size(void)
{
    const char *options = GetConfigOption("pljava.vmoptions", true, false);
    int kb = Min(Max(max_stack_depth, 4 * 1024), 512 * 1024) * 2;

    if (getenv(TOOL_OPTIONS) != NULL || (options != NULL && strstr(options, "-Xss") != NULL))
        return false;
    return setenv(TOOL_OPTIONS, psprintf("-Xss%dk", kb), false) == 0;
}

static void
start_pljava(const FormData_pg_language *language)
{
    char *locale = pstrdup(setlocale(LC_ALL, NULL));
    bool added_stack_size = add_missing_stack_size();
    sigset_t mask;

    /* The JVM's threads inherit this mask, so the server's handlers never run on them. */
    pthread_sigmask(SIG_BLOCK, &BlockSig, &mask);
    PG_TRY();
    {
        FmgrInfo unused;

        /* Looking the handler up loads PL/Java's library, which starts its JVM. */
        fmgr_info(language->lanplcallfoid, &unused);
        if (AmBackgroundWorkerProcess())
            wake_pljava(language->lanvalidator);
    }
    PG_FINALLY();
    {
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
        setlocale(LC_ALL, locale);
        if (added_stack_size)
            unsetenv(TOOL_OPTIONS);
    }
    PG_END_TRY();
}

static JavaVM *
running_jvm(void)
{
    GetCreatedVms get_created_vms = (GetCreatedVms) dlsym(RTLD_DEFAULT, "JNI_GetCreatedJavaVMs");
    JavaVM *vm;
    jsize count = 0;

    if (get_created_vms == NULL || get_created_vms(&vm, 1, &count) != JNI_OK || count == 0)
        return NULL;
    return vm;
}

JNIEnv *
jtid_join_running_jvm(void)
{
    FormData_pg_language language;
    bool has_pljava = find_pljava(&language);
    JavaVM *vm;
    JNIEnv *env;

    if (has_pljava && running_jvm() == NULL)
        start_pljava(&language);
    vm = running_jvm();
    if (vm == NULL)
        return NULL;
    if (has_pljava)
        jtid_restore_server_signal_handlers();
    if ((*vm)->AttachCurrentThread(vm, (void **) &env, NULL) != JNI_OK)
        ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_INVOCATION_EXCEPTION),
                errmsg("could not join the JVM that runs in this connection"),
                errhint("Reconnect."));
    return env;
}
