/* The radix store: a Java store whose sealed image can also be shared, and probed from C. */
#include "postgres.h"

#include <sys/mman.h>

#include "storage/dsm.h"

#include "store/java_store.h"
#include "store/radix_probe.h"

typedef struct RadixStore
{
    JtidJavaStore java;
    JtidRadixProbe probe;
    JtidRegion *image_region; /* the image is in one of these three */
    dsm_segment *segment;
    void *mapped_file;
} RadixStore;

static void
radix_create(JtidStore *store)
{
    jtid_java_store_begin(store, "radix");
}

static void
keep_segment(RadixStore *self, dsm_segment *segment)
{
    dsm_pin_mapping(segment);
    self->segment = segment;
}

/* The image exists twice while it is copied, which must fit the limit too. */
static bool
move_to_shared_memory(RadixStore *self)
{
    JtidStore *store = &self->java.base;
    Size bytes = self->probe.bytes;
    dsm_segment *segment;

    if (store->options.may_spill &&
        (store->spilled_bytes > 0 || 2 * bytes > store->options.work_bytes))
        return false;
    segment = dsm_create(bytes, store->options.may_spill ? DSM_CREATE_NULL_IF_MAXSEGMENTS : 0);
    if (segment == NULL)
        return false;
    keep_segment(self, segment);
#ifdef MADV_HUGEPAGE
    madvise(dsm_segment_address(segment), bytes, MADV_HUGEPAGE);
#endif
    memcpy(dsm_segment_address(segment), self->probe.image, bytes);
    jtid_radix_probe_open(&self->probe, dsm_segment_address(segment), bytes);
    self->image_region = NULL;
    jtid_java_store_open_image(store, self->probe.image, bytes);
    return true;
}

static void
radix_seal(JtidStore *store)
{
    RadixStore *self = (RadixStore *) store;

    jtid_java_store_seal(store);
    /* The image is the only region that a sealed store keeps. */
    for (JtidRegion *region = self->java.regions.regions; region != NULL; region = region->next)
        if (region->base != NULL)
            self->image_region = region;
    jtid_radix_probe_open(&self->probe, self->image_region->base, self->image_region->size);
    if (store->kind->always_shared)
        move_to_shared_memory(self);
}

static bool
radix_contains(ItemPointer tid, void *store)
{
    return jtid_radix_probe_contains(&((RadixStore *) store)->probe, jtid_pack_tid(tid));
}

static bool
radix_share(JtidStore *store, JtidStoreHandle *handle)
{
    RadixStore *self = (RadixStore *) store;

    handle->bytes = self->probe.bytes;
    if (self->segment != NULL || move_to_shared_memory(self))
    {
        handle->segment = dsm_segment_handle(self->segment);
        return true;
    }
    if (!jtid_region_write_out(self->image_region))
        return false;
    store->spilled_bytes = self->java.regions.spilled_bytes;
    strlcpy(handle->file, FilePathName(self->image_region->file), sizeof(handle->file));
    return true;
}

static void *
map_file(const char *path, Size bytes)
{
    int descriptor = OpenTransientFile(path, O_RDONLY | PG_BINARY);
    void *mapped =
        descriptor < 0 ? MAP_FAILED : mmap(NULL, bytes, PROT_READ, MAP_SHARED, descriptor, 0);

    if (mapped == MAP_FAILED)
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not map temporary file \"%s\": %m", path));
    CloseTransientFile(descriptor);
    return mapped;
}

static void
radix_attach(JtidStore *store, const JtidStoreHandle *handle)
{
    RadixStore *self = (RadixStore *) store;
    dsm_segment *segment;

    if (handle->file[0] != '\0')
    {
        self->mapped_file = map_file(handle->file, handle->bytes);
        jtid_radix_probe_open(&self->probe, self->mapped_file, handle->bytes);
        return;
    }
    segment = dsm_attach(handle->segment);
    if (segment == NULL)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("could not attach to the shared radix store"));
    keep_segment(self, segment);
    jtid_radix_probe_open(&self->probe, dsm_segment_address(segment), handle->bytes);
}

/* A worker starts its JVM only for an index that it can batch. */
static void
radix_prepare_lookup(JtidStore *store)
{
    RadixStore *self = (RadixStore *) store;

    if (self->java.hosted == NULL)
        jtid_java_store_open_image(store, self->probe.image, self->probe.bytes);
}

static void
radix_release(JtidStore *store)
{
    RadixStore *self = (RadixStore *) store;

    jtid_java_store_release(store);
    if (self->segment != NULL)
        dsm_detach(self->segment);
    if (self->mapped_file != NULL)
        munmap(self->mapped_file, self->probe.bytes);
}

const JtidStoreMethods jtid_radix_methods = {
    .struct_size = sizeof(RadixStore),
    .create = radix_create,
    .load = jtid_java_store_load,
    .warm_up = jtid_java_store_warm_up,
    .seal = radix_seal,
    .contains = radix_contains,
    .lookup = jtid_java_store_lookup,
    .bitmaps = jtid_java_store_bitmaps,
    .holds_any_of = jtid_java_store_holds_any_of,
    .prepare_lookup = radix_prepare_lookup,
    .rewind = jtid_java_store_rewind,
    .next = jtid_java_store_next,
    .share = radix_share,
    .attach = radix_attach,
    .release = radix_release,
    .close_files = jtid_java_store_close_files,
};
