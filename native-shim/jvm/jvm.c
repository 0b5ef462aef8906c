/*
 * The backend's JVM: getting one on first use, finding jtid's classes in it, and turning Java
 * exceptions into errors.
 *
 * The library and the jar share memory layouts and method signatures, so they must come from the
 * same sources. They can differ when jtid is installed again while a process holds the old library.
 * So the jar has a file with the hash of its sources, which start() compares with the one in this
 * library.
 *
 * The jar may also be replaced after that. A JVM without the ahead-of-time cache has it open by
 * then. One with the cache finds there all that the radix store needs, and opens the jar only to
 * look for other stores or to load the vector kernel. jtid_jvm_check_jar or jtid_jvm_has_right_jar
 * must precede that.
 *
 * start() can fail at each step, and may then be called again. Its state is static and belongs to
 * no transaction or memory context, and each step is recorded only once it is complete.
 */
#include "postgres.h"

#include <unistd.h>

#include "common/string.h"

#include "native-shim/base/base.h"
#include "native-shim/jvm/private.h"

#define JAR_HINT                                                                                   \
    (info.borrowed                                                                                 \
         ? "Install jtid again or correct jtid.jar, point pljava.libjvm_location at Java 25 or "   \
           "later, then reconnect."                                                                \
         : "Install jtid again or correct jtid.jar, use Java 25 or later, then reconnect.")

#define UPGRADE_HINT                                                                               \
    "After an upgrade, reconnect, or restart the server if jtid is in "                            \
    "shared_preload_libraries. Otherwise install jtid again, or correct jtid.jar."

/* Room for the local references of any one function here. */
#define LOCAL_REFERENCES 16

/* An exception's message can be of any length. */
#define MAX_STRING_BYTES 4096

static JNIEnv *backend_env;
static jobject class_loader;
static jclass bridge;
static jmethodID describe_failure;
static jmethodID trace_failure;
static JtidJvmInfo info;
static bool ready;

char *
jtid_jvm_take_string(JNIEnv *env, jobject string)
{
    const char *chars = string == NULL ? NULL : (*env)->GetStringUTFChars(env, string, NULL);
    char *copy;

    if (chars == NULL)
    {
        (*env)->ExceptionClear(env);
        return pstrdup("(no text)");
    }
    copy = pg_clean_ascii(jtid_abridge(chars, MAX_STRING_BYTES), 0);
    (*env)->ReleaseStringUTFChars(env, string, chars);
    (*env)->DeleteLocalRef(env, string);
    return copy;
}

static char *
stack_of(JNIEnv *env, jthrowable failure)
{
    jobjectArray lines = trace_failure == NULL
                             ? NULL
                             : (*env)->CallStaticObjectMethod(env, bridge, trace_failure, failure);
    StringInfoData stack;

    (*env)->ExceptionClear(env);
    if (lines == NULL)
        return NULL;
    initStringInfo(&stack);
    for (int i = 0; i < (*env)->GetArrayLength(env, lines); i++)
        appendStringInfo(&stack, "%s%s", i > 0 ? "\n" : "",
                         jtid_jvm_take_string(env, (*env)->GetObjectArrayElement(env, lines, i)));
    (*env)->DeleteLocalRef(env, lines);
    return stack.data;
}

/*
 * Clears the pending exception and describes it. "stack" gets NULL if that can't be had. A lack of
 * memory is raised here, as it has the same cure whatever the caller was doing.
 */
static char *
take_exception(JNIEnv *env, char **stack)
{
    jthrowable failure = (*env)->ExceptionOccurred(env);
    jclass memory_error;
    bool out_of_memory;
    jobject text = NULL;
    char *description;

    (*env)->ExceptionClear(env);
    memory_error = (*env)->FindClass(env, "java/lang/OutOfMemoryError");
    out_of_memory = memory_error == NULL || (*env)->IsInstanceOf(env, failure, memory_error);
    if (memory_error != NULL && describe_failure != NULL)
        text = (*env)->CallStaticObjectMethod(env, bridge, describe_failure, failure);
    else if (memory_error != NULL)
    {
        jclass type = (*env)->GetObjectClass(env, failure);

        text = (*env)->CallObjectMethod(
            env, failure, (*env)->GetMethodID(env, type, "toString", "()Ljava/lang/String;"));
        (*env)->DeleteLocalRef(env, type);
    }
    (*env)->ExceptionClear(env);
    *stack = stack_of(env, failure);
    (*env)->DeleteLocalRef(env, memory_error);
    (*env)->DeleteLocalRef(env, failure);
    description = jtid_jvm_take_string(env, text);
    if (out_of_memory)
        ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory in Java"),
                errdetail("%s", description), errdetail_log("%s", *stack ?: description),
                errhint("Call jtid.reset(), or raise -Xmx in jtid.jvm_options and reconnect."));
    return description;
}

void
jtid_jvm_rethrow(JNIEnv *env)
{
    char *stack;
    const char *text = take_exception(env, &stack);

    ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION), errmsg("Java exception: %s", text),
            errdetail_log("%s", stack ?: "Its stack is not known."),
            errhint("Check jtid.store_jars. VACUUM (JTID off) works without Java."));
    pg_unreachable();
}

/* If something is missing from the jar, it isn't the one that this library was built with. */
static void
check_found(JNIEnv *env, const char *what)
{
    char *stack;
    const char *text;

    if (!(*env)->ExceptionCheck(env))
        return;
    text = take_exception(env, &stack);
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("could not load %s from jtid's jar", what), errdetail("%s", text),
            errhint("%s", JAR_HINT));
}

jmethodID
jtid_jvm_method(jclass owner, const char *name, const char *signature)
{
    jmethodID method = (*backend_env)->GetMethodID(backend_env, owner, name, signature);

    check_found(backend_env, name);
    return method;
}

jmethodID
jtid_jvm_static_method(jclass owner, const char *name, const char *signature)
{
    jmethodID method = (*backend_env)->GetStaticMethodID(backend_env, owner, name, signature);

    check_found(backend_env, name);
    return method;
}

static jobject
make_global(JNIEnv *env, jobject local)
{
    jobject global = (*env)->NewGlobalRef(env, local);

    (*env)->DeleteLocalRef(env, local);
    if (global == NULL)
        ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory in Java"));
    return global;
}

static jclass
load_class(JNIEnv *env, const char *simple_name)
{
    jclass found;

    if (class_loader == NULL)
        found = (*env)->FindClass(env, psprintf("jtid/bridge/%s", simple_name));
    else
    {
        jclass type = (*env)->GetObjectClass(env, class_loader);
        jmethodID load =
            jtid_jvm_method(type, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
        jstring name = (*env)->NewStringUTF(env, psprintf("jtid.bridge.%s", simple_name));

        found = name == NULL ? NULL : (*env)->CallObjectMethod(env, class_loader, load, name);
        (*env)->DeleteLocalRef(env, name);
        (*env)->DeleteLocalRef(env, type);
    }
    check_found(env, simple_name);
    return make_global(env, found);
}

jclass
jtid_jvm_bridge_class(const char *simple_name)
{
    return load_class(jtid_jvm_env(), simple_name);
}

jobject
jtid_jvm_new_object(jclass type, const char *signature, ...)
{
    jmethodID constructor = jtid_jvm_method(type, "<init>", signature);
    va_list arguments;
    jobject object;

    va_start(arguments, signature);
    object = (*backend_env)->NewObjectV(backend_env, type, constructor, arguments);
    va_end(arguments);
    jtid_jvm_check(backend_env);
    return make_global(backend_env, object);
}

static jclass
runtime_class(JNIEnv *env, const char *name)
{
    jclass found = (*env)->FindClass(env, name);

    jtid_jvm_check(env);
    return found;
}

/* A borrowed JVM need not have our jar on its class path. */
static jobject
new_jar_loader(JNIEnv *env, const char *jar)
{
    jclass file_type = runtime_class(env, "java/io/File");
    jclass url_type = runtime_class(env, "java/net/URL");
    jobject file =
        jtid_jvm_new_object(file_type, "(Ljava/lang/String;)V", (*env)->NewStringUTF(env, jar));
    jobject uri = (*env)->CallObjectMethod(env, file,
                                           jtid_jvm_method(file_type, "toURI", "()Ljava/net/URI;"));

    jtid_jvm_check(env);

    jobject url = (*env)->CallObjectMethod(
        env, uri, jtid_jvm_method(runtime_class(env, "java/net/URI"), "toURL", "()Ljava/net/URL;"));

    jtid_jvm_check(env);

    jobject urls = (*env)->NewObjectArray(env, 1, url_type, url);

    jtid_jvm_check(env);
    return jtid_jvm_new_object(runtime_class(env, "java/net/URLClassLoader"), "([Ljava/net/URL;)V",
                               urls);
}

static char *
ask_bridge(JNIEnv *env, const char *method)
{
    jobject answer = (*env)->CallStaticObjectMethod(
        env, bridge, jtid_jvm_static_method(bridge, method, "()Ljava/lang/String;"));

    jtid_jvm_check(env);
    return jtid_jvm_take_string(env, answer);
}

static char *
expected_jar_version(void)
{
    return psprintf("%s (build %s)", JTID_VERSION, jtid_jar_id);
}

static void
check_jar_version(JNIEnv *env)
{
    const char *version = ask_bridge(env, "version");

    if (strcmp(version, expected_jar_version()) != 0)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("jtid's jar is version %s, but its library is version %s", version,
                       expected_jar_version()),
                errhint("%s", UPGRADE_HINT));
}

static bool
is_expected_jar(const char *jar)
{
    return jtid_jar_entry_is(jar, "jtid/bridge/version.txt",
                             psprintf("%s\n", expected_jar_version()));
}

void
jtid_jvm_check_jar(void)
{
    check_jar_version(jtid_jvm_env());
}

bool
jtid_jvm_has_right_jar(void)
{
    return strcmp(ask_bridge(jtid_jvm_env(), "version"), expected_jar_version()) == 0;
}

static void
connect_to_bridge(JNIEnv *env, const char *jar)
{
    static bool tried;
    bool first_try = !tried;

    tried = true;
    if (info.borrowed && class_loader == NULL)
        class_loader = new_jar_loader(env, jar);
    if (bridge == NULL)
        bridge = load_class(env, "Bridge");
    /* After a failed try, the JVM may hold another jar than the one that now has this path. */
    if (!first_try || !is_expected_jar(jar))
        check_jar_version(env);
    describe_failure =
        jtid_jvm_static_method(bridge, "describe", "(Ljava/lang/Throwable;)Ljava/lang/String;");
    trace_failure =
        jtid_jvm_static_method(bridge, "trace", "(Ljava/lang/Throwable;)[Ljava/lang/String;");
    strlcpy(info.java_version, ask_bridge(env, "javaVersion"), sizeof(info.java_version));
}

static const char *
readable_jar(void)
{
    const char *jar = jtid_jar_path();

    if (access(jar, R_OK) != 0)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
                errmsg("could not read jtid's jar \"%s\": %m", jtid_abridge(jar, MAXPGPATH)),
                errhint("Install jtid again, or correct jtid.jar."));
    return jar;
}

void
jtid_jvm_try(void)
{
    if (!is_expected_jar(readable_jar()))
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("\"%s\" is not jtid's jar of version %s", jtid_jar_path(),
                       expected_jar_version()),
                errhint("%s", UPGRADE_HINT));
    if (!jtid_try_joining())
        jtid_try_launch();
}

static void
start(void)
{
    double started = jtid_now_ms();
    const char *jar = readable_jar();

    if (backend_env == NULL)
    {
        backend_env = jtid_join_running_jvm();
        info.borrowed = backend_env != NULL;
    }
    if (backend_env == NULL)
        backend_env = jtid_launch_jvm();
    connect_to_bridge(backend_env, jar);
    info.start_ms = jtid_now_ms() - started;
    ready = true;
}

JNIEnv *
jtid_jvm_env(void)
{
    if (unlikely(!ready))
        start();
    return backend_env;
}

const JtidJvmInfo *
jtid_jvm_info(void)
{
    return ready ? &info : NULL;
}

void
jtid_jvm_before_parallel_mode(void)
{
    if (!ready && jtid_database_has_pljava())
        start();
}

/*
 * With an incubating module on its command line, the JVM would refuse the ahead-of-time cache. So
 * we add the module later, as the JDK does for its agents. If that fails, stores use scalar code.
 */
void
jtid_jvm_load_module(const char *name)
{
    JNIEnv *env = jtid_jvm_env();
    jclass modules;
    jmethodID load = NULL;
    jstring module = NULL;

    if ((*env)->PushLocalFrame(env, LOCAL_REFERENCES) != JNI_OK)
        jtid_jvm_rethrow(env);
    modules = (*env)->FindClass(env, "jdk/internal/module/Modules");
    if (modules != NULL)
        load = (*env)->GetStaticMethodID(env, modules, "loadModule",
                                         "(Ljava/lang/String;)Ljava/lang/Module;");
    if (load != NULL)
        module = (*env)->NewStringUTF(env, name);
    if (module != NULL)
        (*env)->CallStaticObjectMethod(env, modules, load, module);
    (*env)->ExceptionClear(env);
    (*env)->PopLocalFrame(env, NULL);
}
