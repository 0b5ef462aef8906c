/*
 * Dead TIDs on their way into or out of a store, in ascending order. Records.java has the same
 * layout.
 *
 *   record   u16 block high | u16 block low | u16 count | u16 offset, count times
 */
#ifndef JTID_RECORDS_H
#define JTID_RECORDS_H

#include "storage/itemptr.h"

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

#endif
