/*
 * The backend's JVM. Only the backend's own thread calls it, and no error is ever thrown through a
 * Java frame. That thread is in no native method, so a local reference lives until it is deleted.
 */
#ifndef JTID_JVM_H
#define JTID_JVM_H

#include <jni.h>

typedef struct JtidJvmInfo
{
    char java_version[64];
    double start_ms;
    bool borrowed;
} JtidJvmInfo;

/* Starts or joins the JVM if need be. Don't hold a buffer lock on the first call. */
extern JNIEnv *jtid_jvm_env(void);

/* NULL until the JVM is up. */
extern const JtidJvmInfo *jtid_jvm_info(void);

/* Joins PL/Java's JVM now if the database has one, which can't be started in parallel mode. */
extern void jtid_jvm_before_parallel_mode(void);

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

/* Copies a string as ASCII, which every server encoding takes, and deletes the reference. */
extern char *jtid_jvm_take_string(JNIEnv *env, jobject string);

/* Adds a module of the runtime, if it has it, to the running JVM. */
extern void jtid_jvm_load_module(const char *name);

#endif
