/* Checks that the process has the memory and threads that a JVM needs. */
#ifndef JTID_RESOURCES_H
#define JTID_RESOURCES_H

typedef struct JtidJvmNeeds
{
    Size heap_bytes;
    Size code_cache_bytes;
    Size class_space_bytes;
    Size stack_bytes; /* of each Java thread */
    Size file_bytes;  /* libraries and images that it will map */
} JtidJvmNeeds;

/* Raises an error that names the limit, unless such a JVM could start now. */
extern void jtid_check_jvm_resources(const JtidJvmNeeds *needs);

/* Could the process allocate so many more bytes, and leave a running JVM some for itself? */
extern bool jtid_leaves_room_for_jvm(Size bytes);

#endif
