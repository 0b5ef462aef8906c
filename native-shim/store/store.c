/* What all stores have in common: their memory context, their memory limit, and their phases. */
#include "postgres.h"

#include "commands/tablespace.h"
#include "utils/memutils.h"

#include "native-shim/store/private.h"

static void
release_store(void *argument)
{
    JtidStore *store = argument;

    if (store->kind->methods->release != NULL)
        store->kind->methods->release(store);
    jtid_store_memory_release(store->memory);
}

static JtidStore *
allocate_store(const JtidStoreKind *kind)
{
    MemoryContext context =
        AllocSetContextCreate(CurrentMemoryContext, "jtid store", ALLOCSET_DEFAULT_SIZES);
    JtidStore *store = MemoryContextAllocZero(context, kind->methods->struct_size);

    store->kind = kind;
    store->context = context;
    store->memory = MemoryContextAllocZero(context, sizeof(JtidStoreMemory));
    store->memory->store = store;
    store->memory->image.read_spilled = jtid_image_read_spilled;
    if (kind->methods->lookup != NULL)
        store->batch = MemoryContextAlloc(context, sizeof(JtidTidBatch));
    store->on_delete.func = release_store;
    store->on_delete.arg = store;
    MemoryContextRegisterResetCallback(context, &store->on_delete);
    return store;
}

static void
call_in_context(JtidStore *store, void (*method)(JtidStore *))
{
    MemoryContext caller = MemoryContextSwitchTo(store->context);

    if (method != NULL)
        method(store);
    MemoryContextSwitchTo(caller);
}

static JtidStore *
reference_of(const JtidStore *store)
{
    return store->verifier != NULL ? store->verifier->expected.reference : NULL;
}

static void
account_for(JtidStore *store)
{
    const JtidRegionSet *set = &store->memory->regions;
    Size on_disk = 0;

    for (const JtidRegion *region = set->regions; region != NULL; region = region->next)
        on_disk += region->base != NULL ? region->spilled : 0;
    store->memory_bytes = Max(store->allocated_bytes, on_disk) - on_disk;
    /* A plug-in may count too little. */
    if (store->kind->stamp != 0)
        store->memory_bytes = Max(store->memory_bytes, set->resident_bytes);
    if (reference_of(store) != NULL)
        store->memory_bytes += reference_of(store)->memory_bytes;
    store->spilled_bytes = set->spill.bytes;
    store->spill_failure = set->spill_failure[0] != '\0' ? set->spill_failure : NULL;
}

/* The regions get the part of the limit that is left by what can't spill, but never next to none.
 */
static void
spill_to_fit(JtidStore *store)
{
    JtidRegionSet *set = &store->memory->regions;
    Size limit = store->options.work_bytes;
    Size others = Max(store->memory_bytes, set->resident_bytes) - set->resident_bytes;

    set->spill_above = limit - Min(others, limit - limit / 8);
    jtid_regions_make_room(set, 0);
    store->memory->image.spilled = set->spill.bytes;
    account_for(store);
}

JtidStore *
jtid_store_create(const JtidStoreKind *kind, const JtidStoreOptions *options)
{
    JtidStore *store = allocate_store(kind);
    MemoryContext caller = MemoryContextSwitchTo(store->context);

    store->options = *options;
    store->memory->regions.max_bytes = options->address_bytes;
    if (options->may_spill && kind->has_image)
    {
        PrepareTempTablespaces();
        store->memory->regions.spill_above = options->work_bytes;
    }
    kind->methods->create(store);
    if (options->verified)
    {
        JtidStoreOptions plain = {.work_bytes = options->work_bytes,
                                  .for_workers = options->for_workers &&
                                                 (kind->has_image || kind->methods->share != NULL)};

        jtid_store_verify_with(store, jtid_store_create(jtid_find_store_kind("builtin"), &plain));
    }
    MemoryContextSwitchTo(caller);
    account_for(store);
    return store;
}

JtidStore *
jtid_store_attach(const JtidStoreKind *kind, const JtidStoreHandle *handle)
{
    JtidStore *store = allocate_store(kind);
    MemoryContext caller = MemoryContextSwitchTo(store->context);

    if (kind->stamp != handle->stamp)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the files of store \"%s\" have changed during the vacuum", kind->name));
    (kind->has_image ? jtid_image_attach : kind->methods->attach)(store, handle);
    if (handle->reference_segment != DSM_HANDLE_INVALID)
    {
        JtidStoreHandle plain = {.segment = handle->reference_segment,
                                 .tree = handle->reference_tree};

        jtid_store_verify_with(store, jtid_store_attach(jtid_find_store_kind("builtin"), &plain));
    }
    store->sealed = true;
    MemoryContextSwitchTo(caller);
    return store;
}

void
jtid_store_destroy(JtidStore *store)
{
    /* An abort closes the file by itself. */
    if (store->memory->regions.spill.file != 0)
        FileClose(store->memory->regions.spill.file);
    MemoryContextDelete(store->context);
}

/* To merge a late block in, a store would read what has spilled, and see zeros. */
static void
check_order(JtidStore *store, JtidRecords *records)
{
    jtid_foreach_record(record, records)
    {
        if (jtid_record_block(record) < store->end_block)
            elog(ERROR, "dead TIDs of block %u came out of order", jtid_record_block(record));
        store->end_block = (uint64) jtid_record_block(record) + 1;
    }
}

void
jtid_store_load(JtidStore *store, JtidRecords *records)
{
    const JtidStoreKind *kind = store->kind;
    bool may_spill = store->memory->regions.spill_above > 0;
    MemoryContext caller;

    Assert(!store->sealed);
    if (records->highest_offset > kind->max_offset)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("store \"%s\" cannot hold this workload", kind->name),
                errdetail("It holds offsets up to %d, and a dead TID has offset %d.",
                          kind->max_offset, records->highest_offset),
                errhint("jtid.stores() lists each store's largest offset."));
    if (may_spill)
        check_order(store, records);
    /* The reference goes first, as the other may spoil the records. */
    if (reference_of(store) != NULL)
        jtid_store_load(reference_of(store), records);
    store->tids += records->tids;
    store->blocks += records->blocks;
    caller = MemoryContextSwitchTo(store->context);
    kind->methods->load(store, records);
    account_for(store);
    if (may_spill)
        spill_to_fit(store);
    MemoryContextSwitchTo(caller);
}

void
jtid_store_seal(JtidStore *store)
{
    call_in_context(store, store->kind->methods->seal);
    account_for(store);
    if (store->kind->has_image)
        call_in_context(store, jtid_image_seal);
    store->sealed = true;
    if (reference_of(store) != NULL)
    {
        jtid_store_seal(reference_of(store));
        /* Otherwise a wrong iteration would show only after the index passes. */
        jtid_store_check_iteration(store, reference_of(store));
    }
}

bool
jtid_store_is_full(const JtidStore *store)
{
    return store->tids > 0 && store->memory_bytes > store->options.work_bytes;
}

bool
jtid_store_share(JtidStore *store, JtidStoreHandle *handle)
{
    const JtidStoreKind *kind = store->kind;
    JtidStoreHandle plain = {0};
    MemoryContext caller;
    bool shared;

    Assert(store->sealed);
    if (reference_of(store) != NULL && !jtid_store_share(reference_of(store), &plain))
        return false;
    *handle = (JtidStoreHandle){
        .stamp = kind->stamp, .reference_segment = plain.segment, .reference_tree = plain.tree};
    strlcpy(handle->kind, kind->name, sizeof(handle->kind));
    caller = MemoryContextSwitchTo(store->context);
    shared = kind->has_image ? jtid_image_share(store, handle)
                             : kind->methods->share != NULL && kind->methods->share(store, handle);
    MemoryContextSwitchTo(caller);
    return shared;
}

void
jtid_store_prepare_lookup(JtidStore *store, double count)
{
    if (store->kind->methods->prepare_lookup != NULL)
        store->kind->methods->prepare_lookup(store, count);
}

void
jtid_check_store_can_iterate(const JtidStoreKind *kind)
{
    if (kind->only_looks_up)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("store \"%s\" can only look TIDs up", kind->name),
                errhint("It works in bench and compare. For more it needs rewind and next."));
}

void
jtid_store_rewind(JtidStore *store)
{
    Assert(store->sealed);
    jtid_check_store_can_iterate(store->kind);
    call_in_context(store, store->kind->methods->rewind);
}

bool
jtid_store_next(JtidStore *store, JtidRecords *records)
{
    MemoryContext caller = MemoryContextSwitchTo(store->context);

    records->length = 0;
    store->kind->methods->next(store, records);
    MemoryContextSwitchTo(caller);
    return records->length > 0;
}

void
jtid_store_check_iterated_all(const JtidStore *store, int64 tids)
{
    if (tids != store->tids)
        ereport(ERROR, jtid_errwrongstore(),
                errmsg("store \"%s\" was given " INT64_FORMAT " TIDs but gave back " INT64_FORMAT,
                       store->kind->name, store->tids, tids),
                errhint("The store has a bug. Do not vacuum with it."));
}
