/* Layout.java defines the format. */
#include "postgres.h"

#include "store/radix_probe.h"

#define LEVEL_BITS 6
#define KIND_MASK 0x7f
#define MAGIC UINT64CONST(0x317864726469746a)

enum
{
    BITMAP,
    RUN,
    ARRAY,
    WIDE_RUN,
    WIDE_ARRAY
};

typedef struct TreeNode
{
    uint64 mask;
    uint64 word;
} TreeNode;

typedef struct Footer
{
    uint64 root;
    uint64 first_key;
    uint64 root_nodes;
    uint64 depth;
    uint64 tids;
    uint64 magic;
} Footer;

/* A wild read would restart the cluster, so every address is checked. */
static inline const void *
at(const JtidRadixProbe *probe, uint64 address, Size bytes)
{
    if (unlikely(address > probe->bytes || bytes > probe->bytes - address))
        ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("the radix store is damaged"));
    return probe->image + address;
}

void
jtid_radix_probe_open(JtidRadixProbe *probe, const char *image, Size bytes)
{
    const Footer *footer;

    *probe = (JtidRadixProbe){.image = image, .bytes = bytes, .block = PG_UINT64_MAX};
    footer = at(probe, bytes - sizeof(Footer), sizeof(Footer));
    if (footer->magic != MAGIC)
        ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("the radix store is damaged"));
    probe->root = footer->root;
    probe->first_key = footer->first_key;
    probe->root_nodes = footer->root_nodes;
    probe->depth = (int) footer->depth;
}

/* Servers are built for processors without a population count, and call a function instead. */
static inline uint64
count_bits(uint64 bits)
{
    bits -= bits >> 1 & UINT64CONST(0x5555555555555555);
    bits = (bits & UINT64CONST(0x3333333333333333)) + (bits >> 2 & UINT64CONST(0x3333333333333333));
    bits = (bits + (bits >> 4)) & UINT64CONST(0x0f0f0f0f0f0f0f0f);
    return bits * UINT64CONST(0x0101010101010101) >> 56;
}

static inline const uint8 *
find_container(JtidRadixProbe *probe, uint64 block)
{
    uint64 index = (block >> (probe->depth + 1) * LEVEL_BITS) - probe->first_key;
    uint64 address = probe->root + index * sizeof(TreeNode);

    if (index >= probe->root_nodes)
        return NULL;
    for (int level = probe->depth;; level--)
    {
        const TreeNode *node = at(probe, address, sizeof(TreeNode));
        uint64 bit = UINT64CONST(1) << (block >> level * LEVEL_BITS) % 64;
        uint64 rank = count_bits(node->mask & (bit - 1));

        if ((node->mask & bit) == 0)
            return NULL;
        if (level == 0)
        {
            probe->container_kind = node->word & KIND_MASK;
            probe->container_bytes = (uint16) (node->word >> 8);
            return at(probe, (node->word >> 24) + rank * probe->container_bytes,
                      probe->container_bytes);
        }
        address = node->word + rank * sizeof(TreeNode);
    }
}

static inline uint32
wide_offset(const uint8 *container, uint32 index)
{
    return container[2 * index] | container[2 * index + 1] << 8;
}

static bool
in_array(const uint8 *container, uint32 count, uint32 offset)
{
    bool found = false;

    for (uint32 i = 0; i < count; i++)
        found |= container[i] == offset;
    return found;
}

static bool
in_wide_array(const uint8 *container, uint32 count, uint32 offset)
{
    uint32 low = 0;

    for (; count > 1; count -= count / 2)
        low += wide_offset(container, low + count / 2) <= offset ? count / 2 : 0;
    return wide_offset(container, low) == offset;
}

bool
jtid_radix_probe_contains(JtidRadixProbe *probe, uint64 packed_tid)
{
    uint32 offset = (uint16) packed_tid;
    const uint8 *container;

    if (packed_tid >> 16 != probe->block)
    {
        probe->container = find_container(probe, packed_tid >> 16);
        probe->block = packed_tid >> 16;
    }
    container = probe->container;
    if (container == NULL)
        return false;
    if (probe->container_kind == BITMAP)
        return offset / 8 < probe->container_bytes && (container[offset / 8] >> offset % 8 & 1);
    if (probe->container_kind == RUN)
        return (container[0] <= offset) & (offset <= container[1]);
    if (probe->container_kind == ARRAY)
        return in_array(container, probe->container_bytes, offset);
    if (probe->container_kind == WIDE_RUN)
        return (wide_offset(container, 0) <= offset) & (offset <= wide_offset(container, 1));
    return in_wide_array(container, probe->container_bytes / 2, offset);
}
