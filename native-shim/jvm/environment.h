/* The environment variables and the locale under which a JVM starts. */
#ifndef JTID_ENVIRONMENT_H
#define JTID_ENVIRONMENT_H

#include "nodes/pg_list.h"

typedef struct JtidSavedEnvironment
{
    List *variables;
    char *locale;
} JtidSavedEnvironment;

/*
 * Hides the variables through which the server's environment would pass options to a JVM. With
 * "utf8_paths", the JVM will also take file names for UTF-8, whatever the database's LC_CTYPE.
 */
extern JtidSavedEnvironment jtid_enter_jvm_environment(bool utf8_paths);

/* Sets one more variable until jtid_leave_jvm_environment. */
extern void jtid_override_variable(JtidSavedEnvironment *saved, const char *name,
                                   const char *value);

/* Restores the variables, and the locale, which a starting JVM changes. */
extern void jtid_leave_jvm_environment(const JtidSavedEnvironment *saved);

#endif
