/* Joins the JVM of PL/Java. */
#ifndef JTID_JOIN_H
#define JTID_JOIN_H

#include <jni.h>

/* Reads the catalogs, so it needs a transaction. */
extern bool jtid_database_has_pljava(void);

/* Starts PL/Java if need be. NULL if the process has no JVM and the database no PL/Java. */
extern JNIEnv *jtid_join_running_jvm(void);

#endif
