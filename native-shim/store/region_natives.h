/* The native methods of HostedRegion.java. */
#ifndef JTID_REGION_NATIVES_H
#define JTID_REGION_NATIVES_H

/* Binds them to the functions of region.h. Starts the JVM. */
extern void jtid_register_region_natives(void);

#endif
