/*
 * The memory that stores are given.
 *
 * A store needs contiguous memory that grows to a size not known in advance, is counted against
 * maintenance_work_mem, and can move to disk. A region is one range of addresses, made of at most
 * two mappings:
 *
 *     base             spilled        immutable           size
 *      | read-only zeros  |  private anonymous memory      | spare page |
 *
 * Growth. The writable mapping is extended with mremap(). If the addresses behind it are taken, it
 * moves to a new range, which copies page tables but no data. So a region takes no more address
 * space than it uses, and works under "ulimit -v". Region.java requires a store to drop its old
 * pointers at every resize. The spare page is never touched; it keeps the mapping from becoming
 * empty, which mremap() could not extend.
 *
 * Spilling. A store with an image declares its bytes immutable as it goes. When growth would pass
 * the set's limit, the oldest of them move to a file (spill.c). If that fails, as on a full disk,
 * or if nothing is left to spill, the store outgrows its limit, and VACUUM falls back to several
 * index passes.
 *
 * Invariants:
 *  - spilled <= immutable <= size, and spilled is a multiple of the page size.
 *  - The bytes from size to the end of the mapping are zero, as new bytes must be.
 *  - Growth and spilling run below Java frames, over which an ERROR must not jump. So errors are
 *    caught here, and interrupts are held off, for one write of at most MAX_WRITE_BYTES at a time.
 */
#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "miscadmin.h"

#include "native-shim/store/private.h"

#define HUGE_PAGE ((Size) 2 * 1024 * 1024)
#define MAX_WRITE_BYTES (2 * HUGE_PAGE)
#define MAX_REGION_BYTES ((Size) 1 << 40) /* what a radix image can address */
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* Checking the JVM's room costs as much as a small growth, so it is done once for so many bytes. */
#define UNCHECKED_BYTES ((Size) 512 * 1024)

static Size
whole_pages(Size bytes)
{
    return TYPEALIGN(getpagesize(), bytes);
}

static Size
mapped_bytes(Size size)
{
    return whole_pages(size) + getpagesize();
}

/*
 * Returns a read-only range that begins on a huge page, or NULL. The addresses behind it are
 * left free, so that the next few growths will probably not have to move it.
 */
static char *
reserve_range(Size bytes)
{
    Size padded = bytes + whole_pages(bytes / 4) + 2 * HUGE_PAGE;
    char *mapped = mmap(NULL, padded, PROT_READ, ANONYMOUS, -1, 0);
    char *start = (char *) TYPEALIGN(HUGE_PAGE, mapped);

    if (mapped == MAP_FAILED)
        return NULL;
    if (start > mapped)
        munmap(mapped, start - mapped);
    munmap(start + bytes, mapped + padded - (start + bytes));
    return start;
}

JtidRegion *
jtid_region_create(JtidRegionSet *set)
{
    JtidRegion *region = calloc(1, sizeof(JtidRegion));

    if (region == NULL)
        return NULL;
    region->base = mmap(NULL, mapped_bytes(0), PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0);
    if (region->base == MAP_FAILED)
    {
        free(region);
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    madvise(region->base, mapped_bytes(0), MADV_HUGEPAGE);
#endif
    region->set = set;
    region->next = set->regions;
    set->regions = region;
    return region;
}

/*
 * Extends the file to "end", and records an error instead of raising it. Catching it
 * needs no subtransaction: the file is the only thing acquired, and its resource owner stays valid.
 */
static bool
try_write(JtidRegion *region, Size end)
{
    JtidRegionSet *set = region->set;
    MemoryContext context = CurrentMemoryContext;
    uint32 holdoff = InterruptHoldoffCount;

    if (set->spill_failure[0] != '\0')
        return false;
    HOLD_INTERRUPTS();
    PG_TRY();
    {
        jtid_spill_write(&set->spill, region->base, end);
    }
    PG_CATCH();
    {
        MemoryContextSwitchTo(context);
        strlcpy(set->spill_failure, CopyErrorData()->message, sizeof(set->spill_failure));
        FlushErrorState();
    }
    PG_END_TRY();
    InterruptHoldoffCount = holdoff;
    return set->spill_failure[0] == '\0';
}

/* Larger than a step of with_room(), so that one write makes up for one growth. */
static Size
bytes_per_write(const JtidRegionSet *set)
{
    return set->spill_above > 0 ? Min(whole_pages(set->spill_above / 4), MAX_WRITE_BYTES)
                                : MAX_WRITE_BYTES;
}

void
jtid_regions_make_room(JtidRegionSet *set, Size growth)
{
    for (JtidRegion *region = set->regions; region != NULL; region = region->next)
    {
        Size spillable = TYPEALIGN_DOWN(getpagesize(), region->immutable);

        while (region->base != NULL && region->spilled < spillable &&
               region->spilled == set->spill.bytes &&
               set->resident_bytes + growth > set->spill_above)
        {
            char *start = region->base + region->spilled;
            Size length = Min(spillable - region->spilled, bytes_per_write(set));

            if (!try_write(region, region->spilled + length))
                return;
            /* A new mapping also gives back the kernel's commit charge. */
            if (mmap(start, length, PROT_READ, ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
                madvise(start, length, MADV_DONTNEED);
            region->spilled += length;
            set->resident_bytes -= length;
        }
    }
}

bool
jtid_region_write_out(JtidRegion *region)
{
    JtidRegionSet *set = region->set;

    while (set->spill.bytes < region->size)
    {
        CHECK_FOR_INTERRUPTS();
        if (!try_write(region, Min(region->size, set->spill.bytes + bytes_per_write(set))))
            return false;
    }
    return true;
}

/* Rounds a size up by a sixteenth, or to whole huge pages unless the memory limit is too small. */
static Size
with_room(const JtidRegionSet *set, Size bytes)
{
    Size room = set->spill_above > 0 ? Min(bytes, set->spill_above) / 16 : bytes / 16;

    if (bytes >= 2 * HUGE_PAGE && (set->spill_above == 0 || set->spill_above >= 16 * HUGE_PAGE))
        return TYPEALIGN(HUGE_PAGE, bytes);
    return whole_pages(bytes + room);
}

/* Makes the mapping long enough for "size" bytes, or leaves it as it was and returns false. */
static bool
extend_mapping(JtidRegion *region, Size size)
{
    const int move = MREMAP_MAYMOVE | MREMAP_FIXED;
    Size spilled = region->spilled;
    char *anonymous = region->base + spilled;
    Size old_length = mapped_bytes(region->size) - spilled;
    Size new_length = mapped_bytes(size) - spilled;
    bool misaligned = size >= HUGE_PAGE && (uintptr_t) region->base % HUGE_PAGE != 0;
    char *base;

    if (size / UNCHECKED_BYTES > region->size / UNCHECKED_BYTES &&
        !jtid_leaves_room_for_jvm(new_length - old_length + UNCHECKED_BYTES))
        return false;
    if (!misaligned && mremap(anonymous, old_length, new_length, 0) != MAP_FAILED)
        return true;
    base = reserve_range(mapped_bytes(size));
    /* A failed move may have unmapped the range, and another thread reused it: don't free it. */
    if (base == NULL ||
        mremap(anonymous, old_length, new_length, move, base + spilled) == MAP_FAILED)
        return false;
    if (spilled > 0)
        munmap(region->base, spilled);
    region->base = base;
    return true;
}

bool
jtid_region_resize(JtidRegion *region, Size bytes, bool add_room)
{
    JtidRegionSet *set = region->set;
    Size old_end = whole_pages(region->size);
    Size new_end;

    if (bytes > MAX_REGION_BYTES || bytes < region->immutable)
        return false;
    if (add_room && set->resident_bytes + with_room(set, bytes) <= set->max_bytes + old_end)
        bytes = with_room(set, bytes);
    new_end = whole_pages(bytes);
    if (new_end > old_end)
    {
        if (set->spill_above > 0)
            jtid_regions_make_room(set, new_end - old_end);
        set->excess_bytes =
            Max(set->resident_bytes + new_end - old_end, set->max_bytes) - set->max_bytes;
        if (set->excess_bytes > 0 || !extend_mapping(region, bytes))
            return false;
#ifdef MADV_POPULATE_WRITE
        /* One call costs less than a fault for each page. */
        madvise(region->base + old_end, new_end - old_end, MADV_POPULATE_WRITE);
#endif
    }
    else if (bytes < region->size)
    {
        /* Zero the rest of the last page, and what becomes the spare page. */
        memset(region->base + bytes, 0, new_end - bytes);
        madvise(region->base + new_end, getpagesize(), MADV_DONTNEED);
        if (new_end < old_end)
            munmap(region->base + mapped_bytes(bytes), old_end - new_end);
    }
    set->resident_bytes += new_end - old_end;
    region->size = bytes;
    Assert(region->spilled <= region->immutable && region->immutable <= region->size);
    return true;
}

void
jtid_region_release(JtidRegion *region)
{
    if (region->base == NULL)
        return;
    munmap(region->base, mapped_bytes(region->size));
    region->set->resident_bytes -= whole_pages(region->size) - region->spilled;
    region->base = NULL;
}

void
jtid_regions_release(JtidRegionSet *set)
{
    while (set->regions != NULL)
    {
        JtidRegion *region = set->regions;

        set->regions = region->next;
        jtid_region_release(region);
        free(region);
    }
}
