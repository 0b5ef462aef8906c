/* Reads the sealed bytes that Java built, for index types whose TIDs can't be had a page at once.
 */
#ifndef JTID_RADIX_PROBE_H
#define JTID_RADIX_PROBE_H

typedef struct JtidRadixProbe
{
    const char *image;
    Size bytes;
    uint64 root;
    uint64 first_key;
    uint64 root_nodes;
    int depth;

    /* The block last asked about, and its container, which is NULL if it has none. */
    uint64 block;
    const uint8 *container;
    uint32 container_bytes;
    int container_kind;
} JtidRadixProbe;

extern void jtid_radix_probe_open(JtidRadixProbe *probe, const char *image, Size bytes);
extern bool jtid_radix_probe_contains(JtidRadixProbe *probe, uint64 packed_tid);

#endif
