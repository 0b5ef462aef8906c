/*
 * The backend's JVM. Only the backend's own thread may call it, and an ERROR must never jump over a
 * Java frame. The calls don't come from a native method, so nothing frees local references: the
 * caller must delete them.
 */
#ifndef JTID_JVM_H
#define JTID_JVM_H

#include <jni.h>

typedef struct JtidJvmSettings
{
    char *libjvm;
    char *jar;
    char *jvm_options;
    char *store_jars;
} JtidJvmSettings;

extern JtidJvmSettings jtid_jvm_settings;

extern void jtid_define_jvm_settings(void);

typedef struct JtidJvmInfo
{
    char java_version[64];
    double start_ms;
    bool borrowed;
} JtidJvmInfo;

/*
 * Starts or joins the JVM if need be. The first call needs a transaction, and no buffer lock may be
 * held. A subtransaction or an autovacuum worker is fine. Failure is an ERROR, and cheap to repeat.
 */
extern JNIEnv *jtid_jvm_env(void);

/* Raises the error that a start would, as far as a child process can tell. It starts no JVM here.
 */
extern void jtid_jvm_try(void);

/* NULL until the JVM is up. */
extern const JtidJvmInfo *jtid_jvm_info(void);

/* Joins PL/Java's JVM now if the database has one, which can't be started in parallel mode. */
extern void jtid_jvm_before_parallel_mode(void);

/* Has the JVM open jtid's jar, and raises an error unless that is still the right one. */
extern void jtid_jvm_check_jar(void);

/* The same, for a caller that can do without the jar. */
extern bool jtid_jvm_has_right_jar(void);

/* A global reference to a class of the package jtid.bridge. */
extern jclass jtid_jvm_bridge_class(const char *simple_name);

extern jmethodID jtid_jvm_method(jclass owner, const char *name, const char *signature);
extern jmethodID jtid_jvm_static_method(jclass owner, const char *name, const char *signature);

/* A global reference to a new object. */
extern jobject jtid_jvm_new_object(jclass type, const char *signature, ...);

/* Turns the pending exception into an error. */
extern void jtid_jvm_rethrow(JNIEnv *env) __attribute__((noreturn));

static inline void
jtid_jvm_check(JNIEnv *env)
{
    if (unlikely((*env)->ExceptionCheck(env)))
        jtid_jvm_rethrow(env);
}

/* Copies up to 4 kB of a string as ASCII, valid in any encoding, and deletes the reference. */
extern char *jtid_jvm_take_string(JNIEnv *env, jobject string);

/* Adds a module of the runtime, if it has it, to the running JVM. */
extern void jtid_jvm_load_module(const char *name);

/* Could the process allocate so many more bytes, and leave a running JVM some for itself? */
extern bool jtid_leaves_room_for_jvm(Size bytes);

/* Takes SIGINT, SIGTERM and SIGQUIT back from PL/Java. */
extern void jtid_restore_server_signal_handlers(void);

#endif
