/*
 * The memory of Java stores. A region reserves address space once and grows in place. To spill, its
 * settled front is written to a temporary file, which is then mapped read-only at the same address:
 * the store sees the same bytes, and a full disk is an error from write(), never a SIGBUS.
 */
#ifndef JTID_REGION_H
#define JTID_REGION_H

#include "storage/fd.h"

typedef struct JtidRegionSet JtidRegionSet;

typedef struct JtidRegion
{
    JtidRegionSet *set;
    struct JtidRegion *next;
    char *base; /* NULL once released */
    Size size;
    Size settled;
    Size spilled; /* whole pages that are mapped from the file */
    File file;    /* 0 until the first spill */
} JtidRegion;

struct JtidRegionSet
{
    JtidRegion *regions;
    Size address_bytes;
    Size spill_above; /* 0 for never */
    Size spilled_bytes;
    Size resident_bytes;
    char spill_failure[256];
};

/* None of these throws, as Java calls them. */
extern JtidRegion *jtid_region_create(JtidRegionSet *set);
extern bool jtid_region_resize(JtidRegion *region, Size bytes, bool add_room);
extern void jtid_region_release(JtidRegion *region);

/* Makes the region's file a whole copy of it. */
extern bool jtid_region_write_out(JtidRegion *region);

extern void jtid_regions_close_files(JtidRegionSet *set);
extern void jtid_regions_release(JtidRegionSet *set);

/* Lets HostedRegion.java call the above. */
extern void jtid_register_region_natives(void);

#endif
