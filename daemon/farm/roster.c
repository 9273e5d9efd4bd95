/*
 * A draining node still counts, since it will answer for the batches that it has. Its last heartbeat holds for no time.
 */
#include "daemon/farm/roster.h"

#include "daemon/log.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_MEMBERS = 4096, LONGEST_ROLL_CALL_MS = 500, LONGEST_VALIDITY_MS = 60 * 60 * 1000 };

static uint64_t now(const Roster *roster)
{
    return uv_now(roster->broker->loop);
}

static bool is_able(const Roster *roster, const Heartbeat *heartbeat)
{
    return strcmp(heartbeat->compiler, roster->identity) == 0;
}

void roster_init(Roster *roster, Broker *broker, const char *identity)
{
    *roster = (Roster){.broker = broker, .identity = identity, .able_at = uv_now(broker->loop)};
}

void roster_free(Roster *roster)
{
    free(roster->members);
}

static void dismiss(Roster *roster, Member *member)
{
    if (is_able(roster, &member->heartbeat)) {
        roster->able--;
        roster->able_at = now(roster);
    }
    *member = roster->members[--roster->count];
}

void roster_reset(Roster *roster)
{
    while (roster->count > 0)
        dismiss(roster, roster->members);
    if (roster->broker->state == BROKER_UP) {
        roster->called_at = now(roster);
        broker_tell(roster->broker, FARM_SUBJECT("roll"), (Bytes){0});
    }
}

static bool make_room(Roster *roster)
{
    if (roster->count < roster->capacity)
        return true;
    size_t capacity = MAX(2 * roster->capacity, 4);
    Member *members = capacity <= MOST_MEMBERS ? reallocarray(roster->members, capacity, sizeof *members) : NULL;
    if (members) {
        roster->members = members;
        roster->capacity = capacity;
    }
    return members;
}

void roster_hear(Roster *roster, Bytes message)
{
    Heartbeat heartbeat;
    if (!heartbeat_read(message, &heartbeat))
        return;

    size_t index = 0;
    while (index < roster->count && strcmp(roster->members[index].heartbeat.token, heartbeat.token) != 0)
        index++;
    bool is_new = index == roster->count;
    if (!is_new)
        dismiss(roster, &roster->members[index]);
    if (heartbeat.valid_ms == 0 || !make_room(roster))
        return;

    roster->members[roster->count++] = (Member){heartbeat, now(roster) + MIN(heartbeat.valid_ms, LONGEST_VALIDITY_MS)};
    roster->able += is_able(roster, &heartbeat);
    if (is_new && !is_able(roster, &heartbeat))
        log_at(LOG_LEVEL_WARNING, "farm: node %s has compiler %s and this daemon has %s, so it gets none of our jobs",
               heartbeat.name, heartbeat.compiler, roster->identity);
}

void roster_tick(Roster *roster)
{
    for (size_t i = roster->count; i-- > 0;)
        if (roster->members[i].expires_at < now(roster)) {
            log_at(LOG_LEVEL_WARNING, "farm: node %s has gone silent", roster->members[i].heartbeat.name);
            dismiss(roster, &roster->members[i]);
        }
}

bool roster_is_forming(const Roster *roster)
{
    const Broker *broker = roster->broker;
    return broker->state == BROKER_FIRST_ATTEMPT ||
           (broker->state == BROKER_UP &&
            now(roster) - roster->called_at < MIN(broker->settings->farm.timeout / 4, LONGEST_ROLL_CALL_MS));
}

void roster_explain(const Roster *roster, RpcError *error)
{
    if (roster->broker->state != BROKER_UP)
        *error = roster->broker->trouble;
    else if (roster->count == 0)
        rpc_set_error(error, RPC_INTERNAL, "the farm has no node");
    else
        rpc_set_error(error, RPC_INTERNAL, "no node has this daemon's compiler, %s; node %s has %s", roster->identity,
                      roster->members->heartbeat.name, roster->members->heartbeat.compiler);
}
