/*
 * The JSON becomes MessagePack objects, so that the daemon has one way to look into a message.
 */
#include "daemon/farm/jetstream.h"

#include "protocol/json.h"

#include <string.h>

uint64_t answer_number(const Answer *answer, const char *section, const char *key)
{
    const msgpack_object *map = pack_find(&answer->value, section, MSGPACK_OBJECT_MAP);
    const msgpack_object *number = map ? pack_find(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER) : NULL;
    return number ? number->via.u64 : 0;
}

bool answer_read(Answer *answer, Round *round, const Event *event, uint64_t harmless)
{
    RpcError error = {RPC_INTERNAL, "out of memory"};
    *answer = (Answer){.zone = msgpack_zone_new(2048)};
    if (event->status == STATUS_NO_RESPONDERS) {
        round_fail(round, "the broker lacks JetStream (nats-server -js), or the farm's streams");
        return false;
    }
    if (!answer->zone ||
        !json_parse((const char *)event->body.data, event->body.size, answer->zone, &answer->value, &error)) {
        round_fail(round, "cannot read the broker's answer: %s", error.message);
        return false;
    }

    const msgpack_object *refusal = pack_find(&answer->value, "error", MSGPACK_OBJECT_MAP);
    const msgpack_object *text = refusal ? pack_find(refusal, "description", MSGPACK_OBJECT_STR) : NULL;
    if (refusal && (harmless == 0 || answer_number(answer, "error", "err_code") != harmless))
        round_fail(round, "the broker says: %.*s", text ? (int)text->via.str.size : 0, text ? text->via.str.ptr : "");
    return !refusal;
}

void answer_free(Answer *answer)
{
    msgpack_zone_free(answer->zone);
}

/* There is one of these for every module and result, so the usual answer is not parsed. */
void jetstream_expect_stored(Round *round, uint64_t tag, const Event *event)
{
    static const char stored[] = "{\"stream\":";
    (void)tag;
    if (event->body.size >= strlen(stored) && memcmp(event->body.data, stored, strlen(stored)) == 0)
        return;
    Answer answer;
    answer_read(&answer, round, event, 0);
    answer_free(&answer);
}
