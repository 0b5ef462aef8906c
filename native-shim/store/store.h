/* One interface to every store, C or Java: load in ascending order, seal, then read. */
#ifndef JTID_STORE_H
#define JTID_STORE_H

#include "access/genam.h"
#include "access/htup_details.h"
#include "utils/dsa.h"

#include "store/records.h"

#define JTID_BATCH_CAPACITY 65536
#define JTID_BLOCK_BITMAP_WORDS (MaxHeapTuplesPerPage / 64 + 1)

/* One load and a rotation, where the server's accessor takes two loads. */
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
    uint64 tids[JTID_BATCH_CAPACITY + 1]; /* one more for an end mark */
    /* Bitmaps stay out of "tids", where a word of theirs could pass for a TID. */
    union
    {
        uint8 verdicts[JTID_BATCH_CAPACITY];
        uint64 bitmaps[JTID_BATCH_CAPACITY / sizeof(uint64)];
    };
} JtidTidBatch;

typedef struct JtidStoreOptions
{
    Size work_bytes;    /* the limit that the caller will hold the store to */
    Size address_bytes; /* no one piece of the store can grow beyond this */
    bool may_spill;     /* past work_bytes, into a temporary file */
    bool for_workers;   /* it is going to be shared */
} JtidStoreOptions;

/* Where another process finds a sealed store. */
typedef struct JtidStoreHandle
{
    char kind[NAMEDATALEN];
    dsm_handle segment;
    dsa_pointer tree;
    Size bytes;
    char file[MAXPGPATH];
} JtidStoreHandle;

typedef struct JtidStore JtidStore;

/* These run in the store's memory context, except the two lookups. */
typedef struct JtidStoreMethods
{
    Size struct_size;
    void (*create)(JtidStore *store);
    void (*load)(JtidStore *store, JtidRecords *records);
    void (*seal)(JtidStore *store); /* optional */

    /* Optional: for now and then between loads, until it returns false. Readies the lookups. */
    bool (*warm_up)(JtidStore *store);

    /* Takes the store as its state. */
    IndexBulkDeleteCallback contains;

    /* Optional: judges the TIDs in the store's batch and returns how many are dead. */
    int (*lookup)(JtidStore *store, int count);

    /* Optional, as a pair. The first fills the batch with JTID_BLOCK_BITMAP_WORDS words for each
     * block.
     */
    void (*bitmaps)(JtidStore *store, BlockNumber first, int blocks);
    bool (*holds_any_of)(JtidStore *store, BlockNumber first, int blocks);

    /* Optional: does what lookup can't do under a buffer lock. */
    void (*prepare_lookup)(JtidStore *store);

    void (*rewind)(JtidStore *store);
    void (*next)(JtidStore *store, JtidRecords *records);

    /* Optional, as a pair. */
    bool (*share)(JtidStore *store, JtidStoreHandle *handle);
    void (*attach)(JtidStore *store, const JtidStoreHandle *handle);

    /* Optional: frees what lies outside the context. Runs on abort too, so it must not throw. */
    void (*release)(JtidStore *store);

    /* Optional: closes files, which an abort closes by itself. */
    void (*close_files)(JtidStore *store);
} JtidStoreMethods;

typedef struct JtidStoreKind
{
    const char *name;
    const char *description;
    int max_offset;
    bool in_java;
    bool is_radix; /* and so can spill, and be probed from C */
    bool always_shared;
    const JtidStoreMethods *methods;
} JtidStoreKind;

struct JtidStore
{
    const JtidStoreKind *kind;
    JtidStoreOptions options;
    MemoryContext context;
    MemoryContextCallback on_delete;
    JtidTidBatch *batch; /* only where there is a lookup method */
    int64 tids;
    int64 blocks;
    int64 java_calls;  /* lookups that have crossed into Java */
    Size memory_bytes; /* what it has allocated now, without what it has spilled */
    Size spilled_bytes;
    bool spills;               /* it is keeping to work_bytes by itself */
    const char *spill_failure; /* why it no longer can */
};

/* The store lives in a child of the current memory context, and is cleaned up with it. */
extern JtidStore *jtid_store_create(const JtidStoreKind *kind, const JtidStoreOptions *options);
extern JtidStore *jtid_store_attach(const JtidStoreHandle *handle);
extern void jtid_store_destroy(JtidStore *store);

/* The records must have been summarized. */
extern void jtid_store_load(JtidStore *store, JtidRecords *records);
extern void jtid_store_seal(JtidStore *store);

/* Has it outgrown work_bytes, so that VACUUM must empty it with an index pass? */
extern bool jtid_store_is_full(const JtidStore *store);

/* False if this store can't be read by other processes. */
extern bool jtid_store_share(JtidStore *store, JtidStoreHandle *handle);

extern void jtid_store_prepare_lookup(JtidStore *store);

static inline bool
jtid_store_contains(JtidStore *store, ItemPointer tid)
{
    return store->kind->methods->contains(tid, store);
}

/* Iteration: jtid_store_next refills "records", and returns false at the end. */
extern void jtid_store_rewind(JtidStore *store);
extern bool jtid_store_next(JtidStore *store, JtidRecords *records);

/* Raises an error unless iteration gave as many TIDs as were loaded. */
extern void jtid_store_check_iterated_all(const JtidStore *store, int64 tids);

extern const JtidStoreMethods jtid_builtin_methods;
extern const JtidStoreMethods jtid_batched_methods;
extern const JtidStoreMethods jtid_intset_methods;
extern const JtidStoreMethods jtid_java_methods;
extern const JtidStoreMethods jtid_radix_methods;

/* The largest offsets that the server's TidStore, and our keys for its IntegerSet, have room for.
 */
#define JTID_BUILTIN_MAX_OFFSET Min(MaxOffsetNumber, 127 * 64 - 1)
#define JTID_INTSET_OFFSET_BITS 11

#endif
