/*
 * Answers one ambulkdelete call from a store.
 *
 * The server asks about one TID at a time, but hands over a pointer into the locked index page. On
 * a page's first TID we gather all its TIDs and ask the store once; the following calls are
 * answered from those verdicts. A verdict is used only for the very TID it was given for, so
 * correctness never rests on the order of the calls.
 */
#ifndef JTID_INDEX_LOOKUP_H
#define JTID_INDEX_LOOKUP_H

#include "utils/relcache.h"

#include "index/page_tids.h"
#include "index/span.h"
#include "store/store.h"

typedef struct JtidIndexLookup
{
    /* To pass to index_bulk_delete. */
    IndexBulkDeleteCallback callback;
    void *state;

    const char *path; /* which way the answers go, in words */
    int64 batches;

    JtidStore *store;
    JtidTidBatch *batch;
    JtidPageDecoder decode;
    Size next;

    bool may_span;
    JtidSpan span;

    ptrdiff_t to_next_page; /* only for prefetching */
} JtidIndexLookup;

/* Can its TIDs be had a page at a time? */
extern bool jtid_is_read_by_page(Relation index);

/* Must precede each ambulkdelete call: verdicts never outlive one. */
extern void jtid_index_lookup_begin(JtidIndexLookup *lookup, JtidStore *store, Relation index);

#endif
