/*
 * A bundle's keys are only its author's word, and its code goes to every client. So the service lets only those mount
 * one who could also write to the cache's files. For the same reason its results never go to disk.
 */
#include "daemon/mounts.h"

#include "daemon/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Opening {
    Mounts *mounts;
    Mount *mount;
    char problem[BUNDLE_PROBLEM_SIZE];
    Waiter *waiter;
    bool is_unwanted;
    uv_work_t work;
    LIST_ENTRY(Opening) link;
} Opening;

static Mount *new_mount(const char *path, const void *owner)
{
    Mount *mount = malloc(sizeof *mount);
    if (mount) {
        *mount = (Mount){.references = 1, .owner = owner};
        snprintf(mount->path, sizeof mount->path, "%s", path);
    }
    return mount;
}

static bool has_compiler(const Bundle *bundle, const char *identity)
{
    CacheKey name = cache_key_digest(identity, strlen(identity));
    return bundle_find(bundle, BUNDLE_COMPILER, &name) != NULL;
}

/* Takes a mount whose bundle was opened, or failed to. `remark` gets what its user should know, or is empty. */
static bool shelve(Mounts *mounts, Mount *mount, const char *problem, RpcError *remark)
{
    Shelf *shelf = &mounts->store->shelf;
    const Bundle *bundle = mount->bundle;
    if (!bundle)
        return RPC_FAIL(remark, RPC_INVALID_REQUEST, "cannot mount %s: %s", mount->path, problem);
    if (shelf->count == SHELF_SIZE)
        return RPC_FAIL(remark, RPC_LIMIT, "cannot mount %s: the limit is %d bundles", mount->path, SHELF_SIZE);

    bool is_ours = has_compiler(bundle, mounts->identity), has_inputs = bundle_count(bundle, BUNDLE_MODULE) > 0;
    bool has_others = bundle_count(bundle, BUNDLE_COMPILER) > is_ours;
    remark->message[0] = '\0';
    if (*problem)
        rpc_set_error(remark, RPC_INVALID_REQUEST, "%s is mounted in part: %s", mount->path, problem);
    else if (has_others && !is_ours && !has_inputs)
        rpc_set_error(remark, RPC_INVALID_REQUEST, "%s is of no use: it is from another compiler, and has no inputs",
                      mount->path);
    else
        log_line("mounted %s, with %zu results%s", mount->path, bundle_count(bundle, BUNDLE_CODE),
                 has_others && !is_ours ? " from another compiler" : "");

    shelf_add(shelf, mount);
    mount->awaits_recompiling = has_others && has_inputs;
    recompiler_wake(&mounts->recompiler);
    return true;
}

void mounts_init(Mounts *mounts, Jobs *jobs, Codegen *codegen, const char *identity)
{
    *mounts = (Mounts){.store = &jobs->store, .identity = identity};
    recompiler_init(&mounts->recompiler, jobs, codegen, identity);

    for (size_t i = 0; i < jobs->settings->bundle_count; i++) {
        char problem[BUNDLE_PROBLEM_SIZE];
        RpcError remark = {RPC_INTERNAL, "cannot mount a bundle: out of memory"};
        Mount *mount = new_mount(jobs->settings->bundles[i], NULL);
        if (mount)
            mount->bundle = bundle_open(mount->path, problem);
        bool is_mounted = mount && shelve(mounts, mount, problem, &remark);
        if (*remark.message)
            log_at(is_mounted ? LOG_LEVEL_WARNING : LOG_LEVEL_ERROR, "%s", remark.message);
        mount_release(mount);
    }
}

void mounts_stop(Mounts *mounts)
{
    recompiler_stop(&mounts->recompiler);
}

void mounts_free(Mounts *mounts)
{
    recompiler_free(&mounts->recompiler);
    if (mounts->store)
        shelf_clear(&mounts->store->shelf);
}

static void open_bundle(uv_work_t *work)
{
    Opening *opening = CONTAINER_OF(work, Opening, work);
    opening->mount->bundle = bundle_open(opening->mount->path, opening->problem);
}

static void reply(Opening *opening)
{
    Ticket ticket = opening->waiter->ticket;
    RpcError remark;
    bool is_mounted = shelve(opening->mounts, opening->mount, opening->problem, &remark);
    if (*remark.message)
        log_at(LOG_LEVEL_WARNING, "%s", remark.message);
    if (!is_mounted) {
        caller_refuse(ticket.caller, &ticket.id, &remark);
        return;
    }
    msgpack_packer packer = rpc_begin_reply(ticket.caller->replies, ticket.id);
    msgpack_pack_map(&packer, 2);
    pack_uint_field(&packer, "results", bundle_count(opening->mount->bundle, BUNDLE_CODE));
    pack_text_field(&packer, "warning", remark.message);
}

static void after_opening(uv_work_t *work, int status)
{
    (void)status;
    Opening *opening = CONTAINER_OF(work, Opening, work);
    if (!opening->is_unwanted)
        reply(opening);
    LIST_REMOVE(opening, link);
    caller_release(opening->waiter);
    mount_release(opening->mount);
    free(opening);
}

bool mounts_call(Mounts *mounts, Ticket ticket, const RpcMount *params, RpcError *error)
{
    const CodegenChip *chip = params->target ? codegen_chip_named(params->target) : NULL;
    if (params->path[0] != '/' || strlen(params->path) >= PATH_MAX)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"path\" must be absolute, and shorter than %d bytes", PATH_MAX);

    Opening *opening = calloc(1, sizeof *opening);
    if (!opening || !(opening->mount = new_mount(params->path, ticket.caller))) {
        free(opening);
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    }
    snprintf(opening->mount->target, SHELF_TARGET_SIZE, "%s", chip ? chip->name : "");
    opening->mounts = mounts;
    opening->waiter = caller_wait(ticket, 0);
    if (opening->waiter) {
        LIST_INSERT_HEAD(&mounts->openings, opening, link);
        uv_queue_work(mounts->store->loop, &opening->work, open_bundle, after_opening);
    } else {
        mount_release(opening->mount);
        free(opening);
    }
    return true;
}

void mounts_forget(Mounts *mounts, const Caller *caller)
{
    for (Opening *opening = LIST_FIRST(&mounts->openings); opening; opening = LIST_NEXT(opening, link))
        opening->is_unwanted |= opening->mount->owner == caller;
    shelf_remove_owned(&mounts->store->shelf, caller);
}
