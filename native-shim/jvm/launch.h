/* Starts jtid's own JVM. */
#ifndef JTID_LAUNCH_H
#define JTID_LAUNCH_H

#include <jni.h>

/* For a process without a JVM. Raises an ERROR, or FATAL if the JVM itself exits or aborts. */
extern JNIEnv *jtid_launch_jvm(void);

#endif
