/*
 * Drives a Java store through HostedStore.java. Records and batches stay in the backend's memory,
 * and only their addresses cross JNI, so a call costs the same whatever their size.
 */
#include "postgres.h"

#include "storage/ipc.h"

#include "native-shim/store/private.h"

static struct
{
    jclass type;
    jmethodID use_vector_kernel, used_vectors, begin, load, warm_up, seal, open, open_plug_in,
        lookup, contains, rewind, next, close;
} hosted;

static void
bind_methods(void)
{
    jclass type = jtid_jvm_bridge_class("HostedStore");

    jtid_register_region_natives();
    hosted.begin = jtid_jvm_method(type, "begin", "(Ljava/lang/String;J)V");
    hosted.load = jtid_jvm_method(type, "load", "(JI)J");
    hosted.warm_up = jtid_jvm_method(type, "warmUp", "()Z");
    hosted.seal = jtid_jvm_method(type, "seal", "()J");
    hosted.open = jtid_jvm_method(type, "open", "(JJ)V");
    hosted.open_plug_in = jtid_jvm_method(type, "openPlugIn", "(Ljava/lang/String;JJJJ)V");
    hosted.use_vector_kernel = jtid_jvm_method(type, "useVectorKernel", "()Ljava/lang/String;");
    hosted.used_vectors = jtid_jvm_method(type, "usedVectors", "()Z");
    hosted.lookup = jtid_jvm_method(type, "lookup", "(I)I");
    hosted.contains = jtid_jvm_method(type, "contains", "(J)Z");
    hosted.rewind = jtid_jvm_method(type, "rewind", "()V");
    hosted.next = jtid_jvm_method(type, "next", "(J)I");
    hosted.close = jtid_jvm_method(type, "close", "()V");
    hosted.type = type;
}

static JtidJavaStore *
with_java_object(JtidStore *store)
{
    JtidJavaStore *self = (JtidJavaStore *) store;

    if (self->hosted != NULL)
        return self;
    self->env = jtid_jvm_env();
    if (hosted.type == NULL)
        bind_methods();
    self->hosted = jtid_jvm_new_object(hosted.type, "(JJI)V", (jlong) store->batch->tids,
                                       (jlong) store->batch->results, (jint) JTID_BATCH_CAPACITY);
    return self;
}

/* Raises the real cause of what Java knows only as a lack of memory, or as a failed read. */
static inline void
check_call(JtidJavaStore *self)
{
    JtidStoreMemory *memory = self->base.memory;

    if (unlikely(memory->failure != NULL))
    {
        (*self->env)->ExceptionClear(self->env);
        /* Under a buffer lock, ReThrowError would leave interrupts held off for good. */
        memory->failure->context = NULL;
        ThrowErrorData(memory->failure);
    }
    if (unlikely(memory->regions.excess_bytes > 0) && self->base.options.report_excess != NULL)
    {
        (*self->env)->ExceptionClear(self->env);
        self->base.options.report_excess(memory->regions.excess_bytes);
    }
    jtid_jvm_check(self->env);
}

/* The method's first parameter is the name of the store's provider. */
static void
call_with_name(JtidJavaStore *self, jmethodID method, jvalue *arguments)
{
    const JtidStoreKind *kind = self->base.kind;
    JNIEnv *env = self->env;

    arguments[0].l = (*env)->NewStringUTF(env, kind->is_radix ? "radix" : kind->name);
    if (arguments[0].l != NULL)
        (*env)->CallVoidMethodA(env, self->hosted, method, arguments);
    (*env)->DeleteLocalRef(env, arguments[0].l);
    check_call(self);
}

void
jtid_java_store_create(JtidStore *store)
{
    JtidJavaStore *self = with_java_object(store);

    call_with_name(self, hosted.begin, (jvalue[]){{0}, {.j = (jlong) &store->memory->regions}});
}

static void
open_plug_in(JtidStore *store)
{
    JtidJavaStore *self = with_java_object(store);
    const JtidImage *image = &store->memory->image;

    call_with_name(self, hosted.open_plug_in,
                   (jvalue[]){{0},
                              {.j = (jlong) store->memory},
                              {.j = (jlong) image->base},
                              {.j = image->spilled},
                              {.j = image->size}});
}

void
jtid_java_store_open_image(JtidStore *store, const char *image, Size bytes)
{
    JtidJavaStore *self = with_java_object(store);

    (*self->env)
        ->CallVoidMethod(self->env, self->hosted, hosted.open, (jlong) image, (jlong) bytes);
    jtid_jvm_check(self->env);
}

void
jtid_java_store_load(JtidStore *store, JtidRecords *records)
{
    JtidJavaStore *self = (JtidJavaStore *) store;
    JNIEnv *env = self->env;
    jlong allocated;

#ifdef USE_ASSERT_CHECKING
    /* Like TidStore, radix relies on this order, and would hold other TIDs without it. */
    jtid_foreach_record(record, records)
        for (int i = 0; i < record->count; i++)
            Assert(record->offsets[i] > (i > 0 ? record->offsets[i - 1] : InvalidOffsetNumber));
#endif
    allocated = (*env)->CallLongMethod(env, self->hosted, hosted.load, (jlong) records->words,
                                       (jint) records->length);
    check_call(self);
    store->allocated_bytes = Max(allocated, 0);
}

bool
jtid_java_store_warm_up(JtidStore *store)
{
    JtidJavaStore *self = (JtidJavaStore *) store;
    jboolean more = (*self->env)->CallBooleanMethod(self->env, self->hosted, hosted.warm_up);

    jtid_jvm_check(self->env);
    return more;
}

void
jtid_java_store_seal(JtidStore *store)
{
    JtidJavaStore *self = (JtidJavaStore *) store;
    jlong allocated = (*self->env)->CallLongMethod(self->env, self->hosted, hosted.seal);

    check_call(self);
    store->allocated_bytes = Max(allocated, 0);
}

char *
jtid_java_store_use_vector_kernel(JtidStore *store)
{
    JtidJavaStore *self = (JtidJavaStore *) store;
    jobject kernel =
        (*self->env)->CallObjectMethod(self->env, self->hosted, hosted.use_vector_kernel);

    jtid_jvm_check(self->env);
    return jtid_jvm_take_string(self->env, kernel);
}

bool
jtid_java_store_used_vectors(JtidStore *store)
{
    JtidJavaStore *self = (JtidJavaStore *) store;
    jboolean used = (*self->env)->CallBooleanMethod(self->env, self->hosted, hosted.used_vectors);

    jtid_jvm_check(self->env);
    return used;
}

static bool
java_store_contains(ItemPointer tid, void *store)
{
    JtidJavaStore *self = store;
    jvalue packed = {.j = (jlong) jtid_pack_tid(tid)};
    jboolean dead = (*self->env)
                        ->CallNonvirtualBooleanMethodA(self->env, self->hosted, hosted.type,
                                                       hosted.contains, &packed);

    self->base.java_calls++;
    self->base.java_lookups++;
    check_call(self);
    return dead;
}

int
jtid_java_store_lookup(JtidStore *store, int count)
{
    JtidJavaStore *self = (JtidJavaStore *) store;
    jvalue argument = {.i = count};
    jint dead = (*self->env)
                    ->CallNonvirtualIntMethodA(self->env, self->hosted, hosted.type, hosted.lookup,
                                               &argument);

    self->base.java_calls++;
    self->base.java_lookups += count;
    check_call(self);
    return dead;
}

void
jtid_java_store_rewind(JtidStore *store)
{
    JtidJavaStore *self = (JtidJavaStore *) store;

    (*self->env)->CallVoidMethod(self->env, self->hosted, hosted.rewind);
    check_call(self);
}

void
jtid_java_store_next(JtidStore *store, JtidRecords *records)
{
    JtidJavaStore *self = (JtidJavaStore *) store;
    JNIEnv *env = self->env;
    jint length = (*env)->CallIntMethod(env, self->hosted, hosted.next, (jlong) records->words);

    check_call(self);
    records->length = length;
}

void
jtid_java_store_release(JtidStore *store)
{
    JtidJavaStore *self = (JtidJavaStore *) store;

    /* A FATAL error may have been raised below a Java frame. Exiting frees it all anyway. */
    if (self->hosted == NULL || proc_exit_inprogress)
        return;
    (*self->env)->CallVoidMethod(self->env, self->hosted, hosted.close);
    /* This prints any exception to the server's stderr, and clears it. */
    (*self->env)->ExceptionDescribe(self->env);
    (*self->env)->DeleteGlobalRef(self->env, self->hosted);
}

const JtidStoreMethods jtid_java_methods = {
    .struct_size = sizeof(JtidJavaStore),
    .create = jtid_java_store_create,
    .load = jtid_java_store_load,
    .seal = jtid_java_store_seal,
    .open = open_plug_in,
    .contains = java_store_contains,
    .lookup = jtid_java_store_lookup,
    .rewind = jtid_java_store_rewind,
    .next = jtid_java_store_next,
    .release = jtid_java_store_release,
};
