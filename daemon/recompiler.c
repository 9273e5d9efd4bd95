/*
 * One batch at a time is read off the loop, and then sent until each of its requests has an answer other than "busy".
 */
#include "daemon/recompiler.h"

#include "daemon/log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_BYTES = 4 << 20, /* of modules, beyond the last pipeline's */
    MOST_PASSED = 4096,    /* recipes that one reading looks at, so that stopping need not wait long for it */
    RETRY_MS = 100,
};

static void free_recompile(Recompile *recompile)
{
    free(recompile->recipe);
    for (size_t i = 0; i < RPC_MAX_STAGES; i++)
        free(recompile->modules[i]);
    *recompile = (Recompile){0};
}

static void empty_batch(Recompiler *recompiler)
{
    while (recompiler->count > 0)
        free_recompile(&recompiler->batch[--recompiler->count]);
    msgpack_zone_free(recompiler->zone);
    recompiler->zone = NULL;
}

static bool is_wanted(const Recompiler *recompiler, const Recipe *recipe)
{
    const char *target = recompiler->mount->target;
    return strcmp(recipe->compiler, recompiler->identity) != 0 &&
           (!*target || strcmp(recipe->compile.target, target) == 0);
}

/* Returns the bytes that they take, or 0 if one cannot be read. */
static size_t read_modules(const Recompiler *recompiler, const Recipe *recipe, Recompile *recompile)
{
    size_t bytes = 0;
    recompile->compile = recipe->compile;
    recompile->compile.stages = recompile->stages;
    recompile->compile.priority = RPC_BACKGROUND;

    for (size_t i = 0; i < recipe->compile.stage_count; i++) {
        CacheKey digest = recipe_module(recipe, i);
        CacheEntry *module = recompile->modules[i] =
            bundle_read_module(recompiler->mount->bundle, &digest, recompiler->jobs->settings->max_module_size);
        if (!module)
            return 0;
        recompile->stages[i] = recipe->compile.stages[i];
        recompile->stages[i].spirv = module->data;
        recompile->stages[i].spirv_size = module->size;
        bytes += sizeof *module + module->size;
    }
    return bytes;
}

static void read_batch(uv_work_t *work)
{
    Recompiler *recompiler = CONTAINER_OF(work, Recompiler, reading);
    BundleRange *unread = &recompiler->unread;
    recompiler->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);

    for (size_t passed = 0, bytes = 0; unread->begin < unread->end && recompiler->count < RECOMPILER_BATCH &&
                                       bytes < BATCH_BYTES && passed < MOST_PASSED;
         passed++) {
        Recompile *recompile = &recompiler->batch[recompiler->count];
        const CacheEntry *stored = recompile->recipe = bundle_read(recompiler->mount->bundle, unread->begin++);
        Recipe recipe;
        RpcError error;
        bool is_read =
            stored && recompiler->zone && recipe_read(stored->data, stored->size, recompiler->zone, &recipe, &error);
        bool is_passed = is_read && !is_wanted(recompiler, &recipe);
        size_t module_bytes = is_read && !is_passed ? read_modules(recompiler, &recipe, recompile) : 0;

        bytes += module_bytes + (stored ? stored->size : 0);
        recompiler->lost += !is_passed && module_bytes == 0;
        if (module_bytes > 0)
            recompiler->count++;
        else
            free_recompile(recompile);
    }
}

static void after_reading(uv_work_t *work, int status)
{
    (void)status;
    Recompiler *recompiler = CONTAINER_OF(work, Recompiler, reading);
    recompiler->is_reading = false;
    recompiler_wake(recompiler);
}

static void settle(Recompiler *recompiler, Recompile *recompile, const RpcError *error)
{
    recompile->is_settled = true;
    ++*(error ? &recompiler->lost : &recompiler->done);
    if (error)
        log_at(LOG_LEVEL_DEBUG, "cannot recompile a pipeline of %s: %s", recompiler->mount->path, error->message);
}

/* Returns whether any was "busy". A request's id is its place in the batch. */
static bool take_replies(Recompiler *recompiler)
{
    Buffer *replies = &recompiler->replies;
    bool was_busy = replies->failed;

    for (size_t at = 0; at < replies->size && !replies->failed;) {
        msgpack_object reply, value;
        RpcError error;
        uint64_t id;
        if (msgpack_unpack((const char *)replies->data, replies->size, &at, recompiler->zone, &reply) <= 0 ||
            !rpc_read_reply_id(&reply, &id))
            break;
        if (rpc_read_reply(&reply, &value, &error))
            settle(recompiler, &recompiler->batch[id], NULL);
        else if (error.code != RPC_BUSY)
            settle(recompiler, &recompiler->batch[id], &error);
        else
            was_busy = true;
    }
    buffer_clear(replies);
    return was_busy;
}

/* Returns whether there were any. */
static bool send_unsettled(Recompiler *recompiler)
{
    bool has_sent = false;
    for (size_t id = 0; id < recompiler->count; id++) {
        Recompile *recompile = &recompiler->batch[id];
        Request request;
        CacheKey key;
        RpcError error;
        if (recompile->is_settled)
            continue;
        if (request_make(&recompile->compile, recompiler->zone, UINT64_MAX, &request, &error) &&
            request_key(&request, recompiler->identity, recompiler->codegen, &key, &error)) {
            Ticket ticket = {&recompiler->caller, id, RPC_BACKGROUND, uv_hrtime()};
            jobs_compile(recompiler->jobs, ticket, &key, &recompile->compile);
            has_sent = true;
        } else {
            settle(recompiler, recompile, &error);
        }
    }
    return has_sent;
}

static void finish_mount(Recompiler *recompiler)
{
    Mount *mount = recompiler->mount;
    if (mount->awaits_recompiling)
        log_at(recompiler->lost ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO,
               "recompiled %s: %" PRIu64 " results are in the cache, and %" PRIu64 " could not be made", mount->path,
               recompiler->done, recompiler->lost);
    mount->awaits_recompiling = false;
    mount_release(mount);
    recompiler->mount = NULL;
}

/* Returns false if no mount has a recipe left. */
static bool choose_mount(Recompiler *recompiler)
{
    const Shelf *shelf = &recompiler->jobs->store.shelf;
    if (recompiler->mount &&
        (!recompiler->mount->awaits_recompiling || recompiler->unread.begin == recompiler->unread.end))
        finish_mount(recompiler);

    for (size_t i = 0; i < shelf->count && !recompiler->mount; i++)
        if (shelf->mounts[i]->awaits_recompiling) {
            recompiler->mount = mount_retain(shelf->mounts[i]);
            recompiler->unread = bundle_records(recompiler->mount->bundle, BUNDLE_RECIPE);
            recompiler->done = recompiler->lost = 0;
        }
    return recompiler->mount != NULL;
}

static void on_timer(uv_timer_t *timer)
{
    Recompiler *recompiler = CONTAINER_OF(timer, Recompiler, timer);
    if (recompiler->is_reading || recompiler->caller.in_flight > 0)
        return;

    /* Never 0 ms: libuv would run the timer again before it polls. */
    if (take_replies(recompiler)) {
        uv_timer_start(timer, on_timer, RETRY_MS, 0);
    } else if (send_unsettled(recompiler)) {
        uv_timer_start(timer, on_timer, 1, 0);
    } else {
        empty_batch(recompiler);
        recompiler->is_reading = choose_mount(recompiler);
        if (recompiler->is_reading)
            uv_queue_work(timer->loop, &recompiler->reading, read_batch, after_reading);
    }
}

void recompiler_wake(Recompiler *recompiler)
{
    if (!recompiler->is_stopped && recompiler->caller.in_flight == 0)
        uv_timer_start(&recompiler->timer, on_timer, 0, 0);
}

static void on_answer(Caller *caller)
{
    recompiler_wake(CONTAINER_OF(caller, Recompiler, caller));
}

void recompiler_init(Recompiler *recompiler, Jobs *jobs, Codegen *codegen, const char *identity)
{
    *recompiler = (Recompiler){.jobs = jobs, .codegen = codegen, .identity = identity};
    recompiler->caller = (Caller){.replies = &recompiler->replies, .tally = &recompiler->tally, .wake = on_answer};
    caller_init(&recompiler->caller);
    uv_timer_init(jobs->loop, &recompiler->timer);
}

void recompiler_stop(Recompiler *recompiler)
{
    recompiler->is_stopped = true;
    jobs_forget(&recompiler->caller);
    uv_close((uv_handle_t *)&recompiler->timer, NULL);
}

void recompiler_free(Recompiler *recompiler)
{
    empty_batch(recompiler);
    mount_release(recompiler->mount);
    buffer_free(&recompiler->replies);
}
