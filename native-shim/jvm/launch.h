/* Getting hold of a JVM: our own, or the one that PL/Java runs in this process. */
#ifndef JTID_LAUNCH_H
#define JTID_LAUNCH_H

#include <jni.h>

extern bool jtid_database_has_pljava(void);

/* NULL if the process has no JVM and the database no PL/Java. */
extern JNIEnv *jtid_join_running_jvm(void);

extern JNIEnv *jtid_launch_jvm(const char *jar);

/* A file in jtid's folder of the installation. */
extern char *jtid_installed_path(const char *name);

#endif
