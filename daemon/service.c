/*
 * The methods. Each one replies, or hands its ticket to a job, or returns false with an error.
 */
#include "daemon/service.h"

#include "daemon/chores.h"
#include "daemon/figures.h"
#include "daemon/inquiries.h"

#include <string.h>

typedef struct {
    Ticket ticket;
    const msgpack_object *params;
    const InboxMessage *message;
} Call;

static bool read_request(Service *service, const Call *call, Request *request, RpcError *error)
{
    const Settings *settings = service->settings;
    msgpack_zone *zone = call->message->zone;
    RpcCompile compile;
    return rpc_read_compile(call->params, zone, &compile, error) &&
           modules_resolve(&service->modules, &compile, settings->max_message.bytes, zone, error) &&
           request_make(&compile, zone, settings->max_module_size, request, error);
}

static bool make_key(Service *service, const Request *request, CacheKey *key, RpcError *error)
{
    return request_key(request, service->identity, service->codegen, key, error);
}

static bool call_compile(Service *service, const Call *call, RpcError *error)
{
    Request request;
    CacheKey key;
    if (!read_request(service, call, &request, error))
        return false;

    Ticket ticket = call->ticket;
    ticket.priority = request.given.priority;
    if (request.given.skip_cache) {
        /* Only the reply needs this key, so it is made while a worker compiles. */
        jobs_compile(&service->jobs, ticket, &(CacheKey){0}, &request.given);
        jobs_rename(ticket, make_key(service, &request, &key, error) ? &key : NULL, error);
        return true;
    }
    if (!make_key(service, &request, &key, error))
        return false;
    jobs_compile(&service->jobs, ticket, &key, &request.given);
    modules_keep(&service->modules, &request.given);
    return true;
}

static bool call_probe(Service *service, const Call *call, RpcError *error)
{
    Request request;
    CacheKey key;
    if (!read_request(service, call, &request, error) || !make_key(service, &request, &key, error))
        return false;
    inquiries_probe(&service->jobs.store, call->ticket, &request, &key);
    return true;
}

static bool act_on_request(const Call *call, bool (*act)(Caller *caller, uint64_t id), RpcError *error)
{
    uint64_t subject;
    if (!rpc_read_about(call->params, &subject, error))
        return false;
    bool found = act(call->ticket.caller, subject);

    msgpack_packer packer = rpc_begin_reply(call->ticket.caller->replies, call->ticket.id);
    msgpack_pack_map(&packer, 1);
    pack_text(&packer, "found");
    (found ? msgpack_pack_true : msgpack_pack_false)(&packer);
    return true;
}

static bool call_cancel(Service *service, const Call *call, RpcError *error)
{
    (void)service;
    return act_on_request(call, jobs_cancel, error);
}

static bool call_promote(Service *service, const Call *call, RpcError *error)
{
    (void)service;
    return act_on_request(call, jobs_promote, error);
}

static bool call_get(Service *service, const Call *call, RpcError *error)
{
    CacheKey key;
    if (!rpc_read_get(call->params, key.bytes, error))
        return false;
    jobs_get(&service->jobs, call->ticket, &key);
    return true;
}

/* For a method without parameters, whose result is a map. */
static bool begin_map(const Call *call, size_t size, msgpack_packer *packer, RpcError *error)
{
    if (!rpc_read_nothing(call->params, error))
        return false;
    *packer = rpc_begin_reply(call->ticket.caller->replies, call->ticket.id);
    msgpack_pack_map(packer, size);
    return true;
}

static bool call_hello(Service *service, const Call *call, RpcError *error)
{
    static const char *const features[] = {"compute",  "asm",    "explain", "vertex", "fragment", "state", "digest",
                                           "deadline", "cancel", "promote", "mount",  "recipes",  "probe"};
    msgpack_packer packer;
    if (!begin_map(call, 7, &packer, error))
        return false;

    pack_uint_field(&packer, "protocol", RPC_PROTOCOL_VERSION);
    pack_uint_field(&packer, "abi", CODEGEN_ABI_VERSION);
    pack_text_field(&packer, "version", SHADERD_VERSION);
    pack_text_field(&packer, "compiler", service->identity);

    size_t target_count = 0;
    while (codegen_target_name(target_count))
        target_count++;
    pack_text(&packer, "targets");
    msgpack_pack_array(&packer, target_count);
    for (size_t i = 0; i < target_count; i++)
        pack_text(&packer, codegen_target_name(i));

    pack_text(&packer, "features");
    msgpack_pack_array(&packer, sizeof features / sizeof *features + (service->farm != NULL));
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        pack_text(&packer, features[i]);
    if (service->farm)
        pack_text(&packer, "farm");

    pack_text(&packer, "limits");
    settings_pack_limits(service->settings, &packer);
    return true;
}

static bool call_stats(Service *service, const Call *call, RpcError *error)
{
    if (!rpc_read_nothing(call->params, error))
        return false;
    msgpack_packer packer = rpc_begin_reply(call->ticket.caller->replies, call->ticket.id);
    figures_pack(service, &packer);
    return true;
}

static bool call_metrics(Service *service, const Call *call, RpcError *error)
{
    Buffer text = {0};
    msgpack_packer packer;
    figures_print(service, &text);
    bool valid = text.failed ? RPC_FAIL(error, RPC_INTERNAL, "out of memory") : begin_map(call, 1, &packer, error);
    if (valid) {
        pack_text(&packer, "text");
        msgpack_pack_str_with_body(&packer, text.data, text.size);
    }
    buffer_free(&text);
    return valid;
}

static bool check_owner(const Call *call, const char *deed, RpcError *error)
{
    return call->ticket.caller->is_owner ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "only root and the daemon's own user, on its machine, may %s", deed);
}

static bool call_cache(Service *service, const Call *call, RpcError *error)
{
    RpcCacheAction action;
    if (!rpc_read_cache(call->params, &action, error) ||
        (action != RPC_CACHE_STATS && !check_owner(call, "verify or clear its cache", error)))
        return false;
    if (action == RPC_CACHE_CLEAR)
        modules_clear(&service->modules);
    chores_start(&service->jobs.store, call->ticket, action);
    return true;
}

static bool check_own_user(const Call *call, const char *deed, RpcError *error)
{
    return call->ticket.caller->is_own_user ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "only root and the daemon's own user, on a Unix socket, may %s", deed);
}

static bool call_mount(Service *service, const Call *call, RpcError *error)
{
    RpcMount mount;
    return rpc_read_mount(call->params, call->message->zone, &mount, error) &&
           check_own_user(call, "mount a bundle", error) && mounts_call(&service->mounts, call->ticket, &mount, error);
}

static bool call_recipes(Service *service, const Call *call, RpcError *error)
{
    uint64_t cursor;
    if (!rpc_read_recipes(call->params, &cursor, error) ||
        !check_own_user(call, "read the inputs that it keeps", error))
        return false;
    inquiries_list_recipes(&service->jobs.store, call->ticket, cursor);
    return true;
}

static bool call_module(Service *service, const Call *call, RpcError *error)
{
    const uint8_t *given;
    CacheKey digest;
    if (!rpc_read_module(call->params, &given, error) || !check_own_user(call, "read the inputs that it keeps", error))
        return false;
    memcpy(digest.bytes, given, sizeof digest.bytes);
    inquiries_read_module(&service->jobs.store, call->ticket, &digest);
    return true;
}

static bool call_farm(Service *service, const Call *call, RpcError *error)
{
    return farm_call(service->farm, call->ticket, call->params, call->message->zone, error);
}

static bool call_stop(Service *service, const Call *call, RpcError *error)
{
    msgpack_packer packer;
    service->stopping = check_owner(call, "stop it", error) && begin_map(call, 0, &packer, error);
    return service->stopping;
}

static bool dispatch(Service *service, Caller *caller, const InboxMessage *message, RpcError *error)
{
    static const struct {
        const char *name;
        bool (*run)(Service *service, const Call *call, RpcError *error);
        bool works_while_stopping;
    } methods[] = {
        {"get", call_get, false},         {"compile", call_compile, false}, {"cancel", call_cancel, true},
        {"promote", call_promote, true},  {"hello", call_hello, false},     {"stats", call_stats, false},
        {"metrics", call_metrics, false}, {"cache", call_cache, false},     {"stop", call_stop, false},
        {"mount", call_mount, false},     {"probe", call_probe, false},     {"recipes", call_recipes, false},
        {"module", call_module, false},   {"farm", call_farm, false},
    };

    RpcCall call;
    if (!rpc_read_call(&message->object, &call, error))
        return false;

    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        if (!pack_is_text(&call.method, methods[i].name))
            continue;
        if (service->stopping && !methods[i].works_while_stopping)
            return RPC_FAIL(error, RPC_BUSY, "the daemon is stopping");
        Ticket ticket = {.caller = caller, .id = call.id, .priority = RPC_NORMAL, .read_at_ns = uv_hrtime()};
        return methods[i].run(service, &(Call){ticket, &call.params, message}, error);
    }

    char name[64];
    rpc_escape(name, sizeof name, call.method.via.str.ptr, call.method.via.str.size);
    return RPC_FAIL(error, RPC_INVALID_REQUEST, "unknown method \"%s\"", name);
}

bool service_init(Service *service, uv_loop_t *loop, const Settings *settings)
{
    *service = (Service){.settings = settings, .codegen = codegen_create()};
    identity_format(service->identity);
    if (!service->codegen || !modules_init(&service->modules, settings->module_cache_size) ||
        !jobs_init(&service->jobs, loop, settings, &service->tally))
        return false;
    mounts_init(&service->mounts, &service->jobs, service->codegen, service->identity);
    if (*settings->farm.url)
        service->farm = farm_create(loop, settings, &service->jobs, service->identity);
    return service->farm || !*settings->farm.url;
}

void service_stop(Service *service)
{
    mounts_stop(&service->mounts);
}

void service_free(Service *service)
{
    mounts_free(&service->mounts);
    farm_destroy(service->farm);
    jobs_free(&service->jobs);
    modules_free(&service->modules);
    codegen_destroy(service->codegen);
}

bool service_call(Service *service, Caller *caller, const InboxMessage *message, RpcError *error)
{
    return rpc_is_notification(&message->object) || dispatch(service, caller, message, error);
}

void service_forget(Service *service, Caller *caller)
{
    jobs_forget(caller);
    mounts_forget(&service->mounts, caller);
}
