#ifndef JTID_HEAP_SCAN_H
#define JTID_HEAP_SCAN_H

#include "vacuum/state.h"

typedef struct JtidHeapScan
{
    JtidVacuum *vacuum;
    Buffer vm_buffer;
    bool store_is_warming_up;

    /* The blocks from next_block on are a run of skippable ones, and then one that isn't. */
    BlockNumber next_block;
    BlockNumber after_unskippable;
    BlockNumber skip_until;          /* not past next_block if the run is too short to skip */
    BlockNumber after_last_unfrozen; /* of the skippable ones */

    BlockNumber collected_until;
    BlockNumber fsm_vacuumed_until;
    BlockNumber pages_at_failsafe_check;
} JtidHeapScan;

extern void jtid_heap_scan_init(JtidHeapScan *scan, JtidVacuum *vacuum);

/* Returns true at the table's end, and false if it pauses because the store is full. */
extern bool jtid_heap_scan_continue(JtidHeapScan *scan);

/* Makes the space freed so far known to the upper levels of the free space map. */
extern void jtid_heap_scan_vacuum_fsm(JtidHeapScan *scan);

#endif
