/*
 * The radix store.
 *
 * Java builds it, and sealing leaves an image (image.c, Layout.java) that C can read too. Batched
 * lookups and iteration go to Java. Single lookups use radix_probe.c, since a JNI call would cost
 * more than the lookup. So a parallel worker that only makes single lookups needs no JVM.
 *
 * What comes from a file must be checked (spill.c), so there the C probe answers batches and
 * iterates too, and Java is not asked. The two always point at the same copy of the image.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "native-shim/base/base.h"
#include "native-shim/store/private.h"

typedef struct RadixStore
{
    JtidJavaStore java;
    JtidRadixProbe probe;
    uint64 next_block; /* for iterating in C */
} RadixStore;

static bool
reads_file(const JtidStore *store)
{
    return ((const RadixStore *) store)->probe.spilled > 0;
}

static void
radix_open(JtidStore *store)
{
    RadixStore *self = (RadixStore *) store;
    const JtidImage *image = &store->memory->image;

    jtid_radix_probe_open(&self->probe, &store->memory->regions.spill, image->spilled,
                          image->base + image->spilled, image->size - image->spilled);
    if (self->java.hosted != NULL && store->memory->segment != NULL)
        jtid_java_store_open_image(store, image->base, image->size);
}

static bool
radix_contains(ItemPointer tid, void *store)
{
    return jtid_radix_probe_contains(&((RadixStore *) store)->probe, jtid_pack_tid(tid));
}

static int
radix_lookup(JtidStore *store, int count)
{
    if (reads_file(store))
        return jtid_radix_probe_batch(&((RadixStore *) store)->probe, store->batch, count);
    return jtid_java_store_lookup(store, count);
}

static bool
radix_warm_up(JtidStore *store)
{
    return !reads_file(store) && jtid_java_store_warm_up(store);
}

static void
radix_rewind(JtidStore *store)
{
    ((RadixStore *) store)->next_block = 0;
    if (!reads_file(store))
        jtid_java_store_rewind(store);
}

static void
radix_next(JtidStore *store, JtidRecords *records)
{
    RadixStore *self = (RadixStore *) store;

    if (!reads_file(store))
    {
        jtid_java_store_next(store, records);
        return;
    }
    for (; self->next_block < store->end_block && !jtid_records_full(records); self->next_block++)
    {
        int count = jtid_radix_probe_block(&self->probe, self->next_block,
                                           jtid_records_next_offsets(records));

        if (count > 0)
            jtid_records_add(records, self->next_block, count);
        CHECK_FOR_INTERRUPTS();
    }
}

/*
 * Starting the vector kernel costs a JVM 0.2 to 0.4 s. It then saves under 1 ns a lookup in the
 * table's order, and 3 to 5 ns on scattered TIDs.
 */
#define LOOKUPS_TO_REPAY_VECTORS 170e6

static void
radix_prepare_lookup(JtidStore *store, double count)
{
    static double in_this_process;
    RadixStore *self = (RadixStore *) store;
    char *kernel;

    if (reads_file(store))
        return;
    /* An attached store has no Java object until its first batched lookup. */
    if (self->java.hosted == NULL)
        jtid_java_store_open_image(store, self->probe.memory, self->probe.memory_bytes);
    in_this_process += Max(count, 0);
    /* The kernel of a jar that was installed since might read images in another format. */
    if (in_this_process < LOOKUPS_TO_REPAY_VECTORS || !jtid_jvm_has_right_jar())
        return;
    jtid_jvm_load_module("jdk.incubator.vector");
    kernel = jtid_java_store_use_vector_kernel(store);
    ereport(DEBUG1, errmsg_internal("the radix store uses the %s", kernel));
    pfree(kernel);
}

JtidKernel
jtid_radix_kernel(JtidStore *store)
{
    if (!store->kind->is_radix || store->java_lookups == 0)
        return JTID_NO_KERNEL;
    return jtid_java_store_used_vectors(store) ? JTID_VECTOR_KERNEL : JTID_SCALAR_KERNEL;
}

const JtidStoreMethods jtid_radix_methods = {
    .struct_size = sizeof(RadixStore),
    .create = jtid_java_store_create,
    .load = jtid_java_store_load,
    .warm_up = radix_warm_up,
    .seal = jtid_java_store_seal,
    .open = radix_open,
    .contains = radix_contains,
    .lookup = radix_lookup,
    .prepare_lookup = radix_prepare_lookup,
    .rewind = radix_rewind,
    .next = radix_next,
    .release = jtid_java_store_release,
};
