/* Lists the heap TIDs of an index page in the order in which its ambulkdelete asks about them. */
#ifndef JTID_PAGE_TIDS_H
#define JTID_PAGE_TIDS_H

#include "storage/bufpage.h"

/* Writes packed TIDs, at most JTID_BATCH_CAPACITY, and returns their number. */
typedef int (*JtidPageDecoder)(Page page, uint64 *tids);

/* NULL for an access method whose callback arguments don't point into its pages. */
extern JtidPageDecoder jtid_page_decoder_for(Oid access_method);

/* The heap blocks that a btree leaf seems to point into, judging by three of its entries. */
typedef struct JtidBlockSpan
{
    BlockNumber first;
    uint32 blocks; /* 0 for a page without entries */
    int tuples;
    bool of_one_key; /* posting lists in the table's order, so the span is likely exact */
} JtidBlockSpan;

extern JtidBlockSpan jtid_btree_block_span(Page page);

#endif
