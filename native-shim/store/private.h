/* What the files of this folder share. */
#ifndef JTID_STORE_PRIVATE_H
#define JTID_STORE_PRIVATE_H

#include "storage/fd.h"

#include "native-shim/jvm/jvm.h"
#include "native-shim/store/store.h"

extern const JtidStoreMethods jtid_radix_methods;
extern const JtidStoreMethods jtid_java_methods; /* for a store that only Java can read */
extern const JtidStoreMethods jtid_builtin_methods;
extern const JtidStoreMethods jtid_routine_methods;
extern const JtidStoreMethods jtid_batch_routine_methods; /* for a routine with "lookup" */
extern const JtidStoreRoutine jtid_batched_routine;
extern const JtidStoreRoutine jtid_intset_routine;

/* A TidStore entry counts its bitmap words in an int8. */
#define JTID_BUILTIN_MAX_OFFSET Min(MaxOffsetNumber, 127 * 64 - 1)

/* IntegerSet compresses the gaps between keys, so a key gives the offset as few bits as it can. */
#define JTID_INTSET_OFFSET_BITS 11

/* ---- spill.c ---- */

#define JTID_SPILL_LINE 64

typedef struct JtidSpillLine JtidSpillLine;

/* A file with the first so many bytes of an image. To map it takes only the first three fields. */
typedef struct JtidSpill
{
    char path[MAXPGPATH];
    uint32 seed;
    Size bytes;
    File file; /* 0 until the first write */
    const JtidSpillLine *lines;
    Size mapped;
} JtidSpill;

/* A checked copy of some lines of the file, which is kept until other lines are needed. */
typedef struct JtidSpillWindow
{
    uint64 start;
    uint64 end;
    char *copy;
} JtidSpillWindow;

/* Extends the file to "end". The image must be readable to the end of that line. */
extern void jtid_spill_write(JtidSpill *spill, const char *image, Size end);

extern void jtid_spill_map(JtidSpill *spill);
extern void jtid_spill_unmap(JtidSpill *spill);

/* Copies the whole lines from "start", where one begins, to "end". Damage is an error. */
extern void jtid_spill_read(const JtidSpill *spill, Size start, Size end, char *copy);
extern void jtid_spill_prefetch(const JtidSpill *spill, Size address);

/* ---- region.c ---- */

typedef struct JtidRegionSet JtidRegionSet;

typedef struct JtidRegion
{
    JtidRegionSet *set;
    struct JtidRegion *next;
    char *base;     /* may change when the region grows; NULL once it is released */
    Size size;      /* as the store sees it */
    Size immutable; /* length of the prefix that the store has finished with */
    Size spilled;   /* length of the prefix that is only in the file, in whole pages */
    bool is_image;  /* it has passed to image.c, and Java can no longer change it */
} JtidRegion;

/* The regions of one store. */
struct JtidRegionSet
{
    JtidRegion *regions;
    Size max_bytes;          /* resident_bytes never passes this */
    Size excess_bytes;       /* by how much the last growth would have */
    Size spill_above;        /* the limit on resident_bytes, or 0 never to spill */
    JtidSpill spill;         /* for the first region that spills; no other does */
    Size resident_bytes;     /* anonymous memory in use */
    char spill_failure[256]; /* the error that ended spilling, or empty */
};

/* Java calls these three, so they report failure by their result and never raise an ERROR. */
extern JtidRegion *jtid_region_create(JtidRegionSet *set);
extern bool jtid_region_resize(JtidRegion *region, Size bytes, bool add_room);
extern void jtid_region_release(JtidRegion *region);

/*
 * Completes the set's file with this region, so that other processes can map it. Returns false if
 * it can't be written. Checks for interrupts, so no Java frame may be on the stack.
 */
extern bool jtid_region_write_out(JtidRegion *region);

/* Spills until so many more bytes fit the limit, or nothing more can be spilled. */
extern void jtid_regions_make_room(JtidRegionSet *set, Size growth);

extern void jtid_regions_release(JtidRegionSet *set);

/* ---- image.c ---- */

/* What a store is given, as opposed to what it pallocs. */
typedef struct JtidStoreMemory
{
    JtidImage image; /* must come first */
    JtidStore *store;
    JtidRegionSet regions;
    JtidRegion *region; /* the image's */
    dsm_segment *segment;
    JtidSpillWindow window;
    Size window_capacity;
    ErrorData *failure; /* of a read for Java, to be raised once no Java frame is on the stack */
} JtidStoreMemory;

extern const void *jtid_image_read_spilled(JtidImage *image, Size offset, Size bytes);
extern void jtid_image_seal(JtidStore *store);
extern bool jtid_image_share(JtidStore *store, JtidStoreHandle *handle);
extern void jtid_image_attach(JtidStore *store, const JtidStoreHandle *handle);
extern void jtid_store_memory_release(JtidStoreMemory *memory);

/* ---- verify.c ---- */

/* A place in a reference's iteration. */
typedef struct JtidExpected
{
    JtidStore *reference;
    JtidRecords *records;
    int position;
} JtidExpected;

typedef struct JtidVerifier
{
    JtidExpected expected;
    uint64 *asked; /* a copy of the batch */
    const JtidStoreMethods *unchecked;
    JtidStoreKind kind; /* the store's, but with the next as its methods */
    JtidStoreMethods methods;
} JtidVerifier;

/* From now on each of the store's lookups and iterations is checked against the reference. */
extern void jtid_store_verify_with(JtidStore *store, JtidStore *reference);

/* ---- plug_ins.c: lists of JtidStoreKind, which last as long as the process ---- */

/* Changes with jtid.store_jars, and with any file that it names. Never 0. */
extern uint64 jtid_stamp_of_jars(void);

/* All Java stores but radix. Starts the JVM. */
extern List *jtid_load_jars(void);

extern List *jtid_load_libraries(const char *paths);

/* ---- region_natives.c ---- */

/* Binds the native methods of HostedRegion.java and HostedImage.java. Starts the JVM. */
extern void jtid_register_region_natives(void);

/* ---- java_store.c ---- */

typedef struct JtidJavaStore
{
    JtidStore base;
    JNIEnv *env;
    jobject hosted; /* NULL until Java is first needed */
} JtidJavaStore;

extern void jtid_java_store_create(JtidStore *store);

/* Points Java at a radix image. */
extern void jtid_java_store_open_image(JtidStore *store, const char *image, Size bytes);

/* For a sealed radix store. Returns which kernel it then uses, in words. */
extern char *jtid_java_store_use_vector_kernel(JtidStore *store);
extern bool jtid_java_store_used_vectors(JtidStore *store);

extern void jtid_java_store_load(JtidStore *store, JtidRecords *records);
extern bool jtid_java_store_warm_up(JtidStore *store);
extern void jtid_java_store_seal(JtidStore *store);
extern int jtid_java_store_lookup(JtidStore *store, int count);
extern void jtid_java_store_rewind(JtidStore *store);
extern void jtid_java_store_next(JtidStore *store, JtidRecords *records);
extern void jtid_java_store_release(JtidStore *store);

/* ---- radix_probe.c ---- */

/* As in the image's footer. */
typedef struct JtidRadixTree
{
    uint64 root;
    uint64 first_key;
    uint64 root_nodes;
    uint64 depth;
} JtidRadixTree;

typedef struct JtidRadixProbe
{
    const char *memory; /* the image, but for what is spilled */
    Size memory_bytes;
    Size spilled;
    JtidRadixTree leaves;
    JtidRadixTree groups;
    const uint64 *filter;
    uint64 filter_words;
    uint64 highest_offset;

    /* The block last asked about, and what the image has for it. */
    uint64 block;
    const uint8 *container; /* NULL if it has none */
    uint32 container_bytes;
    int container_kind;
    uint32 full_offset; /* 0 unless its leaf is full */
    uint64 list;        /* its group's word, or 0 if the block can't have list entries */

    const JtidSpill *spill;
    JtidSpillWindow container_window;
    JtidSpillWindow bounds_window;
    JtidSpillWindow bucket_window;
} JtidRadixProbe;

/* The image's first "spilled" bytes, whole lines without any of its trees, are in a mapped file. */
extern void jtid_radix_probe_open(JtidRadixProbe *probe, const JtidSpill *spill, Size spilled,
                                  const char *memory, Size memory_bytes);
extern bool jtid_radix_probe_contains(JtidRadixProbe *probe, uint64 packed_tid);

/* These two are for an image that has spilled, which Java can't read. Both return a count. */
extern int jtid_radix_probe_batch(JtidRadixProbe *probe, JtidTidBatch *batch, int count);
extern int jtid_radix_probe_block(JtidRadixProbe *probe, BlockNumber block, OffsetNumber *offsets);

#endif
