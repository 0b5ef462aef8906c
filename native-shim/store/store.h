/*
 * The interface to every dead-TID store, whether it is written in C or in Java. What a store in C
 * itself implements is in include/store.h.
 *
 * A store takes the place of the server's TidStore. It goes through two phases, and never back:
 *
 *  1. Loading. jtid_store_load adds chunks of records, in ascending block order and with each block
 *     at most once. Nothing may be looked up yet.
 *  2. Sealed. After jtid_store_seal the contents are fixed. The store answers lookups, can be
 *     iterated any number of times, and may be shared with other processes, which take no locks.
 *
 * VACUUM relies on the store being exact: each kind of lookup, and iteration, must give precisely
 * the TIDs that were loaded. A false positive deletes a live row's index entry. A false negative
 * leaves an entry that points to a line pointer which will be reused.
 *
 * Lookups run while an index page is locked, so they must not start a JVM or take a lock;
 * jtid_store_prepare_lookup does such work beforehand. There are two kinds, for one TID and for a
 * batch of TIDs, and only the first is mandatory.
 *
 * A store owns a memory context, and deleting that context frees everything else that it holds, in
 * Java or in shared memory. So an error needs no cleanup by the caller.
 */
#ifndef JTID_STORE_H
#define JTID_STORE_H

#include "access/genam.h"
#include "access/htup_details.h"
#include "nodes/pg_list.h"
#include "utils/dsa.h"

#include "native-shim/include/store.h"

/*
 * Records: dead TIDs on their way into or out of a store, in ascending order. Records.java has the
 * same layout.
 *
 *   record   u16 block high | u16 block low | u16 count | u16 offset, count times
 */
#define JTID_RECORD_HEADER 3

/* A chunk takes no further record once it is this long. */
#define JTID_RECORDS_FULL 32768
#define JTID_RECORDS_CAPACITY (JTID_RECORDS_FULL + JTID_RECORD_HEADER + PG_UINT16_MAX)

typedef struct JtidRecord
{
    BlockIdData block;
    uint16 count;
    OffsetNumber offsets[FLEXIBLE_ARRAY_MEMBER];
} JtidRecord;

typedef struct JtidRecords
{
    int length;

    /* Valid after jtid_records_summarize. */
    int blocks;
    int tids;
    int highest_offset;

    uint16 words[FLEXIBLE_ARRAY_MEMBER];
} JtidRecords;

#define jtid_foreach_record(record, records)                                                       \
    for (JtidRecord *record = (JtidRecord *) (records)->words;                                     \
         (uint16 *) record < (records)->words + (records)->length;                                 \
         record = (JtidRecord *) (record->offsets + record->count))

static inline Size
jtid_records_bytes(int length)
{
    return offsetof(JtidRecords, words) + length * sizeof(uint16);
}

static inline JtidRecords *
jtid_records_create(void)
{
    JtidRecords *records = palloc(jtid_records_bytes(JTID_RECORDS_CAPACITY));

    records->length = 0;
    return records;
}

static inline bool
jtid_records_full(const JtidRecords *records)
{
    return records->length >= JTID_RECORDS_FULL;
}

/* Where the next record's offsets go. */
static inline OffsetNumber *
jtid_records_next_offsets(JtidRecords *records)
{
    return records->words + records->length + JTID_RECORD_HEADER;
}

/* Completes the record whose offsets were just written. */
static inline void
jtid_records_add(JtidRecords *records, BlockNumber block, int count)
{
    JtidRecord *record = (JtidRecord *) (records->words + records->length);

    BlockIdSet(&record->block, block);
    record->count = (uint16) count;
    records->length += JTID_RECORD_HEADER + count;
}

/* The producer of the records calls this, while they are still in the CPU cache. */
static inline void
jtid_records_summarize(JtidRecords *records)
{
    records->blocks = records->tids = records->highest_offset = 0;
    jtid_foreach_record(record, records)
    {
        records->blocks++;
        records->tids += record->count;
        records->highest_offset = Max(records->highest_offset, record->offsets[record->count - 1]);
    }
}

static inline BlockNumber
jtid_record_block(const JtidRecord *record)
{
    return BlockIdGetBlockNumber(&record->block);
}

#define JTID_BATCH_CAPACITY 65536

/* ItemPointerGetBlockNumberNoCheck, but with one load instead of two. */
static inline BlockNumber
jtid_tid_block(const ItemPointerData *tid)
{
    uint32 halves;

    memcpy(&halves, &tid->ip_blkid, sizeof(halves));
    return halves << 16 | halves >> 16;
}

/* A TID as Java sees it: the block above 16 bits of offset. */
static inline uint64
jtid_pack_tid(const ItemPointerData *tid)
{
    return (uint64) jtid_tid_block(tid) << 16 | tid->ip_posid;
}

static inline void
jtid_pack_tids(const ItemPointerData *tids, int count, uint64 *packed)
{
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        packed[i] = jtid_pack_tid(&tids[i]);
}

static inline ItemPointerData
jtid_unpack_tid(uint64 packed)
{
    ItemPointerData tid = {.ip_posid = (OffsetNumber) packed};

    BlockIdSet(&tid.ip_blkid, (BlockNumber) (packed >> 16));
    return tid;
}

typedef struct JtidTidBatch
{
    uint64 tids[JTID_BATCH_CAPACITY + 1]; /* the extra one is for a sentinel */
    uint8 results[JTID_BATCH_CAPACITY];
} JtidTidBatch;

typedef struct JtidStoreOptions
{
    Size work_bytes;    /* the memory limit; see jtid_store_is_full */
    Size address_bytes; /* the most that its regions may ever hold at once */
    bool may_spill;     /* may move what exceeds work_bytes to a temporary file */
    bool for_workers;   /* it is going to be shared */
    bool verified;      /* see verify.c */

    /* Optional: raises the error for a store that asked for so much more than address_bytes. */
    void (*report_excess)(Size bytes);
} JtidStoreOptions;

/* Where another process finds a sealed store. */
typedef struct JtidStoreHandle
{
    char kind[NAMEDATALEN];
    uint64 stamp;
    dsm_handle segment;
    dsa_pointer tree;
    Size bytes;
    char file[MAXPGPATH]; /* empty if it is in the segment */
    uint32 file_seed;
    Size left_in_file; /* the length of the prefix that a reader doesn't copy to its memory */
    dsm_handle reference_segment; /* these two are 0 unless it is verified */
    dsa_pointer reference_tree;
} JtidStoreHandle;

typedef struct JtidStore JtidStore;

/* These run in the store's memory context, except warm_up and those for lookups. */
typedef struct JtidStoreMethods
{
    Size struct_size;
    void (*create)(JtidStore *store);
    void (*load)(JtidStore *store, JtidRecords *records);
    void (*seal)(JtidStore *store); /* optional */
    void (*open)(JtidStore *store); /* with has_image: the sealed image is in a new place */

    /*
     * Optional: gets the lookups compiled. Call it until it returns false, after at least one load
     * and before any iteration.
     */
    bool (*warm_up)(JtidStore *store);

    /* Looks up one TID. The callback's "state" is the store. */
    IndexBulkDeleteCallback contains;

    /* Optional: looks up the TIDs in the store's batch, and returns how many are dead. */
    int (*lookup)(JtidStore *store, int count);

    /* Optional: work that about so many lookups need, but can't do under a buffer lock. */
    void (*prepare_lookup)(JtidStore *store, double count);

    void (*rewind)(JtidStore *store);
    void (*next)(JtidStore *store, JtidRecords *records);

    /* Optional, as a pair, for a store without an image. */
    bool (*share)(JtidStore *store, JtidStoreHandle *handle);
    void (*attach)(JtidStore *store, const JtidStoreHandle *handle);

    /* Optional: frees what lies outside the context. Runs on abort too, so it must not throw. */
    void (*release)(JtidStore *store);
} JtidStoreMethods;

typedef struct JtidStoreKind
{
    const char *name;
    const char *description;
    int max_offset;
    bool in_java;
    bool is_radix;  /* and so can be probed from C */
    bool has_image; /* and so can spill and be shared: see image.c */
    bool always_shared;
    bool only_looks_up;
    uint64 stamp; /* of a plug-in's files; 0 for a store that ships with jtid */
    const JtidStoreMethods *methods;
    const JtidStoreRoutine *routine; /* for routine_store.c */
} JtidStoreKind;

struct JtidStore
{
    const JtidStoreKind *kind;
    JtidStoreOptions options;
    MemoryContext context;
    MemoryContextCallback on_delete;
    struct JtidStoreMemory *memory;
    struct JtidVerifier *verifier; /* NULL unless it is verified */
    bool sealed;
    uint64 end_block;    /* after the last one loaded, if it may spill */
    JtidTidBatch *batch; /* only where there is a lookup method */
    int64 tids;
    int64 blocks;
    int64 java_calls;     /* for lookups */
    int64 java_lookups;   /* the TIDs that those calls answered */
    Size allocated_bytes; /* as its methods report it */
    Size memory_bytes;    /* without what it has spilled, and with what verifies it */
    Size spilled_bytes;
    const char *spill_failure; /* why it stopped spilling, or NULL */
};

/* ---- store.c ---- */

/* The store lives in a child of the current memory context, and is cleaned up with it. */
extern JtidStore *jtid_store_create(const JtidStoreKind *kind, const JtidStoreOptions *options);
extern JtidStore *jtid_store_attach(const JtidStoreKind *kind, const JtidStoreHandle *handle);
extern void jtid_store_destroy(JtidStore *store);

/* The records must have been summarized. */
extern void jtid_store_load(JtidStore *store, JtidRecords *records);
extern void jtid_store_seal(JtidStore *store);

/* Has it outgrown work_bytes, so that VACUUM must empty it with an index pass? */
extern bool jtid_store_is_full(const JtidStore *store);

/* False if this store can't be read by other processes. */
extern bool jtid_store_share(JtidStore *store, JtidStoreHandle *handle);

/* Lets the store pick its fastest way for about so many batched lookups. Hold no buffer lock. */
extern void jtid_store_prepare_lookup(JtidStore *store, double count);

static inline bool
jtid_store_contains(JtidStore *store, ItemPointer tid)
{
    return store->kind->methods->contains(tid, store);
}

/* Raises an error if the kind can only look TIDs up. */
extern void jtid_check_store_can_iterate(const JtidStoreKind *kind);

/* Iteration: jtid_store_next refills "records", and returns false at the end. */
extern void jtid_store_rewind(JtidStore *store);
extern bool jtid_store_next(JtidStore *store, JtidRecords *records);

/* Marks, in ereport, an error which proves that a store isn't exact. Workers pass the mark on. */
#define JTID_STORE_IS_EXACT "jtid_store_is_exact"
#define jtid_errwrongstore()                                                                       \
    (errcode(ERRCODE_DATA_CORRUPTED),                                                              \
     err_generic_string(PG_DIAG_CONSTRAINT_NAME, JTID_STORE_IS_EXACT))

/* Raises an error unless iteration gave as many TIDs as were loaded. */
extern void jtid_store_check_iterated_all(const JtidStore *store, int64 tids);

/* ---- radix_store.c ---- */

/* What has answered radix's lookups in Java. These are bits, so that two can be combined. */
typedef enum JtidKernel
{
    JTID_NO_KERNEL = 0,
    JTID_SCALAR_KERNEL = 1,
    JTID_VECTOR_KERNEL = 3 /* which leaves some TIDs to the scalar one */
} JtidKernel;

extern JtidKernel jtid_radix_kernel(JtidStore *store);

static inline const char *
jtid_kernel_name(JtidKernel kernel)
{
    return kernel == JTID_NO_KERNEL ? "" : kernel == JTID_SCALAR_KERNEL ? "scalar" : "vector";
}

/* ---- verify.c: errors that name the TID about which a store differs from a reference ---- */

extern void jtid_store_check_answer(JtidStore *store, JtidStore *reference, ItemPointer tid,
                                    int answer);

/* For the results in the store's batch, and the count that its lookup returned. */
extern void jtid_store_check_batch(JtidStore *store, JtidStore *reference, int count, int dead);

/* Iterates over both, from their start. */
extern void jtid_store_check_iteration(JtidStore *store, JtidStore *reference);

/* ---- catalog.c: the stores by name ---- */

extern char *jtid_store_libraries;

extern void jtid_define_store_settings(void);

/* Does jtid.store_jars or jtid.store_libraries name anything? */
extern bool jtid_has_plug_ins(void);

/* What jtid.verify_store says for a vacuum with this kind. */
extern bool jtid_wants_verification(const JtidStoreKind *kind);

/* Ignores letter case. Starts the JVM unless the store is one of C's or radix. */
extern const JtidStoreKind *jtid_find_store_kind(const char *name);

/* The same, but an unknown name gives NULL. */
extern const JtidStoreKind *jtid_try_store_kind(const char *name);

/*
 * These two load nothing, so where there are plug-ins they may have to take any name for a store.
 * The first returns a hint, or NULL if there may be such a store. The second raises an error.
 */
extern const char *jtid_why_no_store(const char *name);
extern void jtid_check_store_name(const char *name);

/* Lists of JtidStoreKind. The first loads jtid.store_libraries, and the second starts the JVM too.
 */
extern List *jtid_library_kinds(void);
extern List *jtid_all_store_kinds(void);

#endif
