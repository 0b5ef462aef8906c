#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "miscadmin.h"
#include "utils/wait_event.h"

#include "common/fault.h"
#include "store/region.h"

#define HUGE_PAGE ((Size) 2 * 1024 * 1024)
#define RESERVE_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static Size
whole_pages(Size bytes)
{
    return TYPEALIGN(getpagesize(), bytes);
}

static Size
reserved_bytes(const JtidRegionSet *set)
{
    return TYPEALIGN(HUGE_PAGE, set->address_bytes);
}

JtidRegion *
jtid_region_create(JtidRegionSet *set)
{
    Size bytes = reserved_bytes(set);
    char *mapped = mmap(NULL, bytes + HUGE_PAGE, PROT_NONE, RESERVE_FLAGS, -1, 0);
    JtidRegion *region;

    if (mapped == MAP_FAILED)
        return NULL;
    region = calloc(1, sizeof(JtidRegion));
    if (region == NULL)
    {
        munmap(mapped, bytes + HUGE_PAGE);
        return NULL;
    }
    region->base = (char *) TYPEALIGN(HUGE_PAGE, mapped);
    if (region->base > mapped)
        munmap(mapped, region->base - mapped);
    munmap(region->base + bytes, mapped + HUGE_PAGE - region->base);
#ifdef MADV_HUGEPAGE
    madvise(region->base, bytes, MADV_HUGEPAGE);
#endif
    region->set = set;
    region->next = set->regions;
    set->regions = region;
    return region;
}

static void
write_to_file(JtidRegion *region, Size end)
{
    JTID_FAULT_POINT("spill-write");
    if (region->file == 0)
        region->file = OpenTemporaryFile(false);
    for (Size at = region->spilled; at < end;)
    {
        ssize_t written = FileWrite(region->file, region->base + at, Min(end - at, 8 * HUGE_PAGE),
                                    at, WAIT_EVENT_BUFFILE_WRITE);

        if (written <= 0)
            ereport(
                ERROR, errcode_for_file_access(),
                errmsg("could not write to temporary file \"%s\": %m", FilePathName(region->file)));
        at += written;
    }
}

static void
map_from_file(JtidRegion *region, Size end)
{
    int descriptor = OpenTransientFile(FilePathName(region->file), O_RDONLY | PG_BINARY);
    void *mapped;

    if (descriptor < 0)
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not open temporary file \"%s\": %m", FilePathName(region->file)));
    /* From the start each time, so that a long spill remains one mapping. */
    mapped = mmap(region->base, end, PROT_READ, MAP_SHARED | MAP_FIXED, descriptor, 0);
    CloseTransientFile(descriptor);
    /* A failed MAP_FIXED may have unmapped the old pages, so the store must not be read again. */
    if (mapped == MAP_FAILED)
        ereport(FATAL, errcode(ERRCODE_OUT_OF_MEMORY),
                errmsg("could not map temporary file \"%s\"", FilePathName(region->file)));
    region->set->resident_bytes -= end - region->spilled;
    region->spilled = end;
}

/*
 * Java frames may be below us, so an error ends here. That needs no subtransaction, as the file is
 * the only thing acquired, and its resource owner stays valid.
 */
static bool
try_spill(JtidRegion *region, Size end, bool release_memory)
{
    JtidRegionSet *set = region->set;
    MemoryContext context = CurrentMemoryContext;
    uint32 holdoff = InterruptHoldoffCount;
    Size before = region->spilled;

    if (set->spill_failure[0] != '\0')
        return false;
    HOLD_INTERRUPTS();
    PG_TRY();
    {
        write_to_file(region, end);
        if (release_memory)
            map_from_file(region, end);
        set->spilled_bytes += end - before;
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

static void
spill_settled_pages(JtidRegionSet *set)
{
    for (JtidRegion *region = set->regions; region != NULL; region = region->next)
    {
        Size end = TYPEALIGN_DOWN(getpagesize(), region->settled);

        if (region->base != NULL && end > region->spilled)
            try_spill(region, end, true);
    }
}

bool
jtid_region_write_out(JtidRegion *region)
{
    return try_spill(region, region->size, false);
}

/* Steps stay small beside a memory limit, and otherwise fill whole huge pages. */
static Size
with_room(const JtidRegionSet *set, Size bytes)
{
    Size room = set->spill_above > 0 ? Min(bytes, set->spill_above) / 16 : bytes / 16;

    if (bytes >= 2 * HUGE_PAGE && (set->spill_above == 0 || set->spill_above >= 16 * HUGE_PAGE))
        return TYPEALIGN(HUGE_PAGE, bytes);
    return whole_pages(bytes + room);
}

bool
jtid_region_resize(JtidRegion *region, Size bytes, bool add_room)
{
    JtidRegionSet *set = region->set;
    Size old_end = whole_pages(region->size);
    Size new_end;

    if (bytes > reserved_bytes(set) || bytes < region->settled)
        return false;
    if (add_room)
        bytes = Min(with_room(set, bytes), reserved_bytes(set));
    new_end = whole_pages(bytes);
    if (new_end > old_end)
    {
        if (set->spill_above > 0 && set->resident_bytes + new_end - old_end > set->spill_above)
            spill_settled_pages(set);
        if (mprotect(region->base + old_end, new_end - old_end, PROT_READ | PROT_WRITE) != 0)
            return false;
#ifdef MADV_POPULATE_WRITE
        /* One call costs less than a fault for each page. */
        madvise(region->base + old_end, new_end - old_end, MADV_POPULATE_WRITE);
#endif
    }
    else if (bytes < region->size)
    {
        /* What a later growth uncovers must be zero. */
        memset(region->base + bytes, 0, new_end - bytes);
        madvise(region->base + new_end, old_end - new_end, MADV_DONTNEED);
        mprotect(region->base + new_end, old_end - new_end, PROT_NONE);
    }
    set->resident_bytes += new_end - old_end;
    region->size = bytes;
    return true;
}

void
jtid_region_release(JtidRegion *region)
{
    if (region->base == NULL)
        return;
    munmap(region->base, reserved_bytes(region->set));
    region->set->resident_bytes -= whole_pages(region->size) - region->spilled;
    region->base = NULL;
}

void
jtid_regions_close_files(JtidRegionSet *set)
{
    for (JtidRegion *region = set->regions; region != NULL; region = region->next)
    {
        File file = region->file;

        region->file = 0;
        if (file != 0)
            FileClose(file);
    }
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
