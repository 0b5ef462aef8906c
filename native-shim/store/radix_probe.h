/*
 * Reads the sealed image that Java built, one TID at a time. It serves the indexes whose TIDs can't
 * be had a page at once, and processes that have no JVM.
 */
#ifndef JTID_RADIX_PROBE_H
#define JTID_RADIX_PROBE_H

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
    const char *image;
    Size bytes;
    JtidRadixTree leaves;
    JtidRadixTree groups;
    const uint64 *filter;
    uint64 filter_words;

    /* The block last asked about, and what the image has for it. */
    uint64 block;
    const uint8 *container; /* NULL if it has none */
    uint32 container_bytes;
    int container_kind;
    uint32 full_offset; /* 0 unless its leaf is full */
    uint64 list;        /* its group's word, or 0 if the block can't have list entries */
} JtidRadixProbe;

extern void jtid_radix_probe_open(JtidRadixProbe *probe, const char *image, Size bytes);
extern bool jtid_radix_probe_contains(JtidRadixProbe *probe, uint64 packed_tid);

#endif
