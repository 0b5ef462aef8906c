/* Off-heap memory for Java stores, which can move to a temporary file. region.c has the design. */
#ifndef JTID_REGION_H
#define JTID_REGION_H

#include "storage/fd.h"

typedef struct JtidRegionSet JtidRegionSet;

typedef struct JtidRegion
{
    JtidRegionSet *set;
    struct JtidRegion *next;
    char *base;     /* may change when the region grows; NULL once it is released */
    Size size;      /* as the store sees it */
    Size immutable; /* length of the prefix that the store will not write again */
    Size spilled;   /* length of the prefix that is mapped from the file, in whole pages */
    File file;      /* 0 until the first write */
} JtidRegion;

/* The regions of one store. */
struct JtidRegionSet
{
    JtidRegion *regions;
    Size max_region_bytes;
    Size spill_above;        /* the limit on resident_bytes, or 0 never to spill */
    Size spilled_bytes;      /* written to files so far */
    Size resident_bytes;     /* anonymous memory in use */
    char spill_failure[256]; /* the error that ended spilling, or empty */
};

/* Java calls these three, so they report failure by their result and never raise an ERROR. */
extern JtidRegion *jtid_region_create(JtidRegionSet *set);
extern bool jtid_region_resize(JtidRegion *region, Size bytes, bool add_room);
extern void jtid_region_release(JtidRegion *region);

/*
 * Completes the region's file, so that other processes can map it. Returns false if it can't be
 * written. Checks for interrupts, so no Java frame may be on the stack.
 */
extern bool jtid_region_write_out(JtidRegion *region);

extern void jtid_regions_close_files(JtidRegionSet *set);
extern void jtid_regions_release(JtidRegionSet *set);

#endif
