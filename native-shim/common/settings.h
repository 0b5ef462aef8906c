/* The jtid.* settings. */
#ifndef JTID_SETTINGS_H
#define JTID_SETTINGS_H

typedef struct JtidSettings
{
    char *libjvm;
    char *jar;
    char *jvm_options;
    char *store_jars;
    int workload_memory_kb;
    char *vacuum_store;
    int vacuum_min_blocks;
    bool log_vacuum;
} JtidSettings;

extern JtidSettings jtid_settings;

extern void jtid_define_settings(void);

#endif
