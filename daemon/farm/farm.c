/*
 * Joins the parts: it routes the broker's news to them, and gives them one clock.
 */
#include "daemon/farm/farm.h"

#include "daemon/container.h"
#include "daemon/farm/node.h"
#include "daemon/farm/query.h"
#include "daemon/farm/submitter.h"
#include "protocol/fields.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { TICKS_PER_TIMEOUT = 16, LONGEST_TICK_MS = 100 };

struct Farm {
    Broker broker;
    Roster roster;
    Submitter submitter;
    Node node;
    bool has_node;
    STAILQ_HEAD(, Query) queries; /* that wait for the roster to form */
    uv_timer_t clock;
};

static void start_queries(Farm *farm)
{
    for (Query *query; !roster_is_forming(&farm->roster) && (query = STAILQ_FIRST(&farm->queries));) {
        STAILQ_REMOVE_HEAD(&farm->queries, link);
        if (farm->broker.state == BROKER_UP)
            query->start(query);
        else
            query_end(query, farm->broker.trouble.message);
    }
}

static void on_changed(Broker *broker)
{
    Farm *farm = CONTAINER_OF(broker, Farm, broker);
    roster_reset(&farm->roster);
    if (farm->has_node)
        node_reset(&farm->node);
    submitter_reset(&farm->submitter);
    start_queries(farm);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void on_received(Broker *broker, const Event *event)
{
    Farm *farm = CONTAINER_OF(broker, Farm, broker);
    if (starts_with(event->subject, FARM_SUBJECT("report."))) {
        submitter_hear_report(&farm->submitter, event->body);
    } else if (starts_with(event->subject, FARM_SUBJECT("heartbeat"))) {
        roster_hear(&farm->roster, event->body);
        submitter_review(&farm->submitter);
    } else if (farm->has_node && starts_with(event->subject, FARM_SUBJECT("roll"))) {
        node_hear_roll_call(&farm->node);
    } else if (farm->has_node) {
        node_hear_queue(&farm->node, event);
    }
}

static void on_tick(uv_timer_t *timer)
{
    Farm *farm = CONTAINER_OF(timer, Farm, clock);
    broker_tick(&farm->broker);
    roster_tick(&farm->roster);
    if (farm->has_node)
        node_tick(&farm->node);
    submitter_review(&farm->submitter);
    start_queries(farm);
}

Farm *farm_create(uv_loop_t *loop, const Settings *settings, Jobs *jobs, const char *identity)
{
    Farm *farm = calloc(1, sizeof *farm);
    if (!farm)
        return NULL;
    farm->has_node = settings->farm.is_node;
    STAILQ_INIT(&farm->queries);
    if (!broker_init(&farm->broker, loop, settings, (BrokerHooks){on_changed, on_received}) ||
        !submitter_init(&farm->submitter, &farm->broker, &farm->roster, jobs_take_order) ||
        (farm->has_node && !node_init(&farm->node, &farm->broker, jobs, identity))) {
        free(farm);
        return NULL;
    }
    roster_init(&farm->roster, &farm->broker, identity);
    jobs->submitter = &farm->submitter;
    uv_timer_init(loop, &farm->clock);
    uv_timer_start(&farm->clock, on_tick, 0, MIN(settings->farm.timeout / TICKS_PER_TIMEOUT, LONGEST_TICK_MS));
    return farm;
}

bool farm_finish(Farm *farm, bool is_late)
{
    if (!farm->submitter.is_stopped)
        submitter_stop(&farm->submitter);
    if (farm->has_node && !node_drain(&farm->node) && !is_late)
        return false;
    if (farm->has_node)
        node_close(&farm->node);
    broker_close(&farm->broker);
    uv_close((uv_handle_t *)&farm->clock, NULL);
    return true;
}

void farm_destroy(Farm *farm)
{
    if (!farm)
        return;
    if (farm->has_node)
        node_free(&farm->node);
    submitter_free(&farm->submitter);
    roster_free(&farm->roster);
    free(farm);
}

typedef enum { ACTION_STATUS, ACTION_PURGE } Action;

typedef struct {
    Action action;
    const char *node;
    msgpack_object_bin key;
} Params;

static bool read_params(const msgpack_object *map, msgpack_zone *zone, Params *params, RpcError *error)
{
    static const char *const actions[] = {[ACTION_STATUS] = "status", [ACTION_PURGE] = "purge"};
    static const Field fields[] = {
        {"action", fields_name, FIELD_AT(Params, action), .required = true, FIELD_NAMES(actions)},
        {"node", fields_text, FIELD_AT(Params, node)},
        {"key", fields_binary, FIELD_AT(Params, key)},
    };
    Input root = {.value = map, .name = "the request", .zone = zone, .error = error};
    if (!FIELDS_READ(&root, fields, params))
        return false;
    if ((params->node != NULL) + (params->key.ptr != NULL) != (params->action == ACTION_PURGE))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a purge takes \"node\" or \"key\", and a status neither");
    if (params->key.ptr && params->key.size != CACHE_KEY_SIZE)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"key\" must have %d bytes", CACHE_KEY_SIZE);
    return !params->node || names_is_node(params->node) ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "no node can have the name \"%.80s\"", params->node);
}

bool farm_call(Farm *farm, Ticket ticket, const msgpack_object *map, msgpack_zone *zone, RpcError *error)
{
    Params params = {0};
    CacheKey key;
    if (!read_params(map, zone, &params, error))
        return false;
    if (!farm)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the daemon has no farm; start it with --farm URL");
    if (params.action == ACTION_PURGE && !ticket.caller->is_owner)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "only root and the daemon's own user, on its machine, may purge");
    if (params.key.ptr)
        memcpy(key.bytes, params.key.ptr, sizeof key.bytes);

    Query *query =
        params.action == ACTION_STATUS ? status_create() : purge_create(params.node ? NULL : &key, params.node);
    if (!query)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    query->roster = &farm->roster;
    if ((query->waiter = caller_wait(ticket, 0))) {
        STAILQ_INSERT_TAIL(&farm->queries, query, link);
        start_queries(farm);
    } else {
        free(query);
    }
    return true;
}

FarmFigures farm_figures(const Farm *farm)
{
    if (!farm)
        return (FarmFigures){0};
    const Submitter *submitter = &farm->submitter;
    return (FarmFigures){.is_connected = farm->broker.state == BROKER_UP,
                         .nodes = farm->roster.able,
                         .compiles = submitter->compiled,
                         .hits = submitter->hits,
                         .given_up = submitter->given_up,
                         .checks = submitter->audit.checks,
                         .mismatches = submitter->audit.mismatches};
}
