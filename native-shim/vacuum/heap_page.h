/* What VACUUM does to one heap page. */
#ifndef JTID_HEAP_PAGE_H
#define JTID_HEAP_PAGE_H

#include "access/heapam.h"
#include "access/htup_details.h"
#include "commands/vacuum.h"
#include "port/pg_bitutils.h"
#include "utils/rel.h"

#include "store/store.h"

/* The hints of a tuple whose insertion has committed, and which nobody has deleted. */
#define HINTED_LIVE (HEAP_XMIN_COMMITTED | HEAP_XMAX_INVALID)

/* A block's dead items. As bits they have a fixed size and need no sorting. */
typedef struct DeadItems
{
    BlockNumber block;
    uint32 count;
    uint64 bits[JTID_BLOCK_BITMAP_WORDS];
} DeadItems;

/* What some of a table's pages were found to hold. */
typedef struct ScanTotals
{
    BlockNumber scanned_pages;
    BlockNumber dead_item_pages;
    BlockNumber nonempty_pages; /* the last page that can't be cut off, plus 1 */
    int64 removed_tuples;
    int64 frozen_tuples;
    int64 live_tuples;
    int64 recently_dead_tuples;
    int64 missed_dead_tuples; /* dead, but on a page that someone else had pinned */
    int64 dead_items;
    TransactionId oldest_xid; /* this and the next: the oldest left on the pages */
    MultiXactId oldest_multi;
} ScanTotals;

/* One process's means of working on a table's pages. */
typedef struct HeapWork
{
    Relation table;
    struct VacuumCutoffs cutoffs;
    struct GlobalVisState *horizon;
    bool aggressive;
    bool will_free;    /* false once the failsafe has ruled out the freeing step */
    Buffer map;        /* the pinned page of the visibility map, if any */
    BlockNumber block; /* the one being worked on */
} HeapWork;

static inline void
set_dead_items(DeadItems *dead, const OffsetNumber *offsets, int count)
{
    memset(dead->bits, 0, sizeof(dead->bits));
    for (int i = 0; i < count; i++)
    {
        if (unlikely(offsets[i] < FirstOffsetNumber || offsets[i] > MaxHeapTuplesPerPage))
            elog(ERROR, "no heap page has an item (%u,%u)", dead->block, offsets[i]);
        dead->bits[offsets[i] / 64] |= UINT64CONST(1) << offsets[i] % 64;
    }
    dead->count = count;
}

/* Writes the offsets in ascending order, and returns their number. */
static inline int
get_dead_items(const DeadItems *dead, OffsetNumber *offsets)
{
    int count = 0;

    for (int word = 0; word < JTID_BLOCK_BITMAP_WORDS; word++)
        for (uint64 bits = dead->bits[word]; bits != 0; bits &= bits - 1)
            offsets[count++] = word * 64 + pg_rightmost_one_pos64(bits);
    return count;
}

/* The LP_DEAD items of a locked page, ascending. "dead" has room for all its items. */
extern int list_dead_items(Page page, OffsetNumber *dead);

/* If a locked page needs neither, gives what pruning and freezing would. If not, keeps "totals". */
extern bool page_is_settled(const HeapWork *work, Page page, PruneFreezeResult *result,
                            ScanTotals *totals);

/* Under its cleanup lock, prunes a page of plainly deleted tuples. Leaves any other as it is. */
extern bool prune_deleted_page(const HeapWork *work, Buffer buffer, PruneFreezeResult *result);

/* Prunes and freezes a pinned page, sets its maps, notes its dead items, and releases it. */
extern void scan_page(HeapWork *work, Buffer buffer, DeadItems *dead, ScanTotals *totals);

/* Makes dead items reusable and releases the page. No index may have an entry for them. */
extern void free_page(HeapWork *work, Buffer buffer, const DeadItems *dead);

/* Sets the page's flag and its bits in the map. The page is locked exclusively, the map pinned. */
extern void mark_all_visible(HeapWork *work, Buffer buffer, TransactionId newest_xmin, bool frozen);

/* Unlocks and releases the page, and then tells the free space map about it. */
extern void release_and_record_space(HeapWork *work, Buffer buffer);

static inline HeapTupleData
tuple_at(const HeapWork *work, Page page, OffsetNumber offset)
{
    ItemId item = PageGetItemId(page, offset);
    HeapTupleData tuple = {.t_len = ItemIdGetLength(item),
                           .t_tableOid = RelationGetRelid(work->table),
                           .t_data = (HeapTupleHeader) PageGetItem(page, item)};

    ItemPointerSet(&tuple.t_self, work->block, offset);
    return tuple;
}

#endif
