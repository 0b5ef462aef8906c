/*
 * The batched IndexBulkDeleteCallback: answers one ambulkdelete call from a store.
 *
 * The server asks about one TID at a time, and a call into Java for each would cost more than the
 * scan. But btree, hash, GiST and SP-GiST hand over a pointer into the index page. On a page's
 * first TID we list all its TIDs and look them up as one batch; the following calls are answered
 * from the results.
 *
 * Locks: none of our own. The index holds a lock on the page while it calls us. WAL: none.
 *
 * The index deletes each entry that we call dead, and two rules make that safe. A result is used
 * only after comparing the TID that it was given for, so nothing rests on the order of the calls or
 * on the page being listed correctly. And results last no longer than one index scan, in which the
 * store doesn't change.
 */
#ifndef JTID_LOOKUP_H
#define JTID_LOOKUP_H

#include "storage/bufpage.h"
#include "utils/relcache.h"

#include "native-shim/base/base.h"
#include "native-shim/store/store.h"

/* ---- page_tids.c ---- */

/*
 * Writes an index page's heap TIDs, packed, in the order in which its ambulkdelete asks about them,
 * and returns their number. On a damaged page the list may be incomplete.
 */
typedef int (*JtidPageDecoder)(Page page, uint64 *tids);

/* NULL if the index hands its callback copies of TIDs, or pointers that lead to no page. */
extern JtidPageDecoder jtid_page_decoder_for(Relation index);

/* ---- lookup.c ---- */

typedef struct JtidIndexLookup
{
    /* To pass to index_bulk_delete. */
    IndexBulkDeleteCallback callback;
    void *state;

    /* The caller may set these three before the scan. */
    void (*on_new_page)(void); /* runs under the page's lock */
    bool without_prefetch;     /* of the index's next page */

    const char *path; /* how the store is asked, as compare() shows it */
    int64 batches;
    int64 lookups; /* of the store, where "decode" is set */

    JtidStore *store;
    JtidTidBatch *batch;
    JtidPageDecoder decode; /* NULL if the store is asked one TID at a time */
    Size next;              /* where in the batch the next TID is expected */
    ptrdiff_t to_next_page; /* only for prefetching */
} JtidIndexLookup;

/*
 * One of these must precede each ambulkdelete call. The first uses batches wherever it can. Both
 * begin the store's counts of its lookups in Java anew.
 */
extern void jtid_index_lookup_begin(JtidIndexLookup *lookup, JtidStore *store, Relation index);
extern void jtid_index_lookup_begin_singly(JtidIndexLookup *lookup, JtidStore *store);

/*
 * For a caller that lists a page itself, where "decode" is set. Sets a byte of "dead" for each TID,
 * and counts the dead.
 */
extern int jtid_index_lookup_batch(JtidIndexLookup *lookup, const uint64 *packed_tids, int count,
                                   uint8 *dead);

/* For radix this compares Java's answer with that of radix_probe.c, and so their two layouts. */
static inline bool
jtid_checked_answer(JtidStore *store, ItemPointer tid, bool dead)
{
#ifdef USE_ASSERT_CHECKING
    int64 calls = store->java_calls;
    int64 lookups = store->java_lookups;

    Assert(dead == jtid_store_contains(store, tid));
    store->java_calls = calls;
    store->java_lookups = lookups;
#endif
    return dead;
}

/* ---- next_page.c ---- */

/* The page of shared buffers that the pointer points into, or NULL. */
extern Page jtid_shared_page_of(const void *pointer);

/*
 * Takes a pinned page of shared buffers, and prefetches the header and line pointers of the block
 * that follows it. Returns the distance in memory to that block, or 0 if it isn't in a buffer.
 */
extern ptrdiff_t jtid_prefetch_next_page(Page page);

/* The next page is laid out much like this one, so this prefetches its tuples one by one. */
static inline void
jtid_prefetch_on_next_page(const void *on_this_page, ptrdiff_t to_next_page)
{
    jtid_prefetch((const void *) ((uintptr_t) on_this_page + to_next_page));
}

#endif
