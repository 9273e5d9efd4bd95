/*
 * A request and its copies are one allocation. The same walk first measures it and then fills it.
 */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "protocol/library/request.h"

#include "protocol/clock.h"
#include "protocol/json.h"
#include "protocol/library/sized.h"

#include <inttypes.h>
#include <openssl/sha.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    KNOWN_FLAGS = SHADERD_NO_CACHE | SHADERD_POINTER_BUFFERS | SHADERD_EMIT_ASM | SHADERD_BORROW_MODULES,
    MOST_SPECS = 1 << 20,
    LARGEST_MODULE = 1 << 30,
    ZONE_SIZE = 4 << 10,
};

_Static_assert((int)SHADERD_URGENT == RPC_URGENT && (int)SHADERD_BACKGROUND == RPC_BACKGROUND, "priorities are cast");
_Static_assert((int)SHADERD_COMPUTE == RPC_COMPUTE && (int)SHADERD_FRAGMENT == RPC_FRAGMENT, "stages are cast");

typedef struct {
    uint8_t *memory; /* NULL while measuring */
    size_t size;
} Block;

static void *reserve(Block *block, size_t size)
{
    size_t start = (block->size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    block->size = start + size;
    return block->memory ? block->memory + start : NULL;
}

static const void *keep(Block *block, const void *data, size_t size)
{
    void *copy = data ? reserve(block, size) : NULL;
    return copy ? memcpy(copy, data, size) : NULL;
}

static const char *keep_text(Block *block, const char *text)
{
    return keep(block, text, text ? strlen(text) + 1 : 0);
}

static bool check_stage(const ShaderdStage *stage, RpcError *error)
{
    if (!stage->spirv && !stage->digest)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a stage has neither spirv nor a digest");
    if (stage->spirv && stage->spirv_size > LARGEST_MODULE)
        return RPC_FAIL(error, RPC_LIMIT, "a module has %zu bytes, more than any daemon takes", stage->spirv_size);
    if ((unsigned)stage->kind > SHADERD_FRAGMENT)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a stage has the unknown kind %d", (int)stage->kind);
    if (stage->spec_count > (stage->specs ? MOST_SPECS : 0))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a stage's specs cannot be %zu constants", stage->spec_count);

    for (size_t i = 0; i < stage->spec_count; i++)
        if (stage->specs[i].size == 0 || stage->specs[i].size > sizeof stage->specs[i].bits)
            return RPC_FAIL(error, RPC_INVALID_REQUEST,
                            "specialization constant %" PRIu32 " has a size of %" PRIu32 "; 1 to 8 are possible",
                            stage->specs[i].id, stage->specs[i].size);
    return true;
}

/* The first one's size is the stride, since the caller's struct may not be ours. */
static bool read_stage(const ShaderdRequest *given, size_t index, ShaderdStage *stage, RpcError *error)
{
    const char *at = (const char *)given->stages + index * given->stages->struct_size;
    return SIZED_READ(ShaderdStage, stage, at, error) && check_stage(stage, error);
}

static bool check_request(const ShaderdRequest *given, RpcError *error)
{
    if (given->flags & ~KNOWN_FLAGS)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the flags %#x are unknown", given->flags & ~KNOWN_FLAGS);
    if ((unsigned)given->priority > SHADERD_BACKGROUND)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the priority %d is unknown", (int)given->priority);
    if (given->key)
        return given->stage_count == 0 || RPC_FAIL(error, RPC_INVALID_REQUEST, "a request has both stages and a key");
    if (!given->stages || given->stage_count == 0 || given->stage_count > REQUEST_MOST_STAGES)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a request needs one or two stages, or a key");

    ShaderdStage stage;
    for (size_t i = 0; i < given->stage_count; i++)
        if (!read_stage(given, i, &stage, error))
            return false;
    return true;
}

static RpcStage copy_stage(Block *block, const ShaderdStage *given, bool borrows)
{
    RpcSpec *specs = reserve(block, given->spec_count * sizeof *specs);
    for (size_t i = 0; specs && i < given->spec_count; i++)
        specs[i] = (RpcSpec){given->specs[i].id, given->specs[i].size, given->specs[i].bits};

    RpcStage stage = {.spirv_size = given->spirv ? given->spirv_size : 0,
                      .wave = given->wave,
                      .specs = specs,
                      .spec_count = given->spec_count,
                      .kind = (RpcStageKind)given->kind};
    stage.entry = keep_text(block, given->entry);
    stage.digest = given->spirv ? reserve(block, RPC_DIGEST_SIZE) : keep(block, given->digest, RPC_DIGEST_SIZE);
    stage.spirv = borrows ? given->spirv : keep(block, given->spirv, given->spirv_size);
    return stage;
}

static Request *copy_request(Block *block, const ShaderdRequest *given)
{
    Request *place = reserve(block, sizeof *place);
    Request request = {.stages = reserve(block, given->stage_count * sizeof(RpcStage))};

    for (size_t i = 0; i < given->stage_count; i++) {
        ShaderdStage stage;
        RpcError unused;
        read_stage(given, i, &stage, &unused);
        RpcStage copy = copy_stage(block, &stage, given->flags & SHADERD_BORROW_MODULES);
        request.module_bytes += copy.spirv_size;
        if (request.stages)
            request.stages[i] = copy;
    }
    request.key = keep(block, given->key, RPC_KEY_SIZE);
    request.state = keep_text(block, given->state);
    request.compile = (RpcCompile){.target = keep_text(block, given->target),
                                   .stages = request.stages,
                                   .stage_count = given->stage_count,
                                   .buffers = given->flags & SHADERD_POINTER_BUFFERS ? RPC_POINTER : RPC_DESCRIPTOR,
                                   .emit = given->flags & SHADERD_EMIT_ASM ? RPC_ASM : RPC_OBJECT,
                                   .priority = (RpcPriority)given->priority,
                                   .skip_cache = given->flags & SHADERD_NO_CACHE};
    request.deadline = given->deadline_ms ? clock_after(given->deadline_ms) : CLOCK_NEVER;
    if (place)
        *place = request;
    return place;
}

Request *request_create(const ShaderdRequest *given, uint64_t id)
{
    ShaderdRequest ours;
    RpcError error;
    Result *result = result_create();
    if (!result)
        return NULL;

    bool is_valid = SIZED_READ(ShaderdRequest, &ours, given, &error) && check_request(&ours, &error);
    result->shown.id = id;
    result->shown.user = ours.user;
    if (!is_valid) {
        result_fail(result, result_status(error.code), error.message);
        ours = (ShaderdRequest){0};
    }

    Block block = {0};
    copy_request(&block, &ours);
    Request *request = copy_request(&(Block){.memory = malloc(block.size)}, &ours);
    if (!request) {
        result_destroy(result);
        return NULL;
    }
    request->order = (Order){.kind = ORDER_SUBMIT, .id = id};
    request->result = result;
    return request;
}

static bool parse_state(Request *request, RpcError *error)
{
    if (!(request->zone = msgpack_zone_new(ZONE_SIZE)))
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    request->compile.state = &request->parsed_state;
    return json_parse(request->state, strlen(request->state), request->zone, &request->parsed_state, error) ||
           RPC_FAIL(error, error->code, "the state: %s", error->message);
}

/* OpenSSL's newer calls use global state, which exit would free under us if a game did not close its client. */
static void hash_module(const RpcStage *stage)
{
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, stage->spirv, stage->spirv_size);
    SHA256_Final((uint8_t *)stage->digest, &context);
}

bool request_prepare(Request *request, RpcError *error)
{
    if (request->is_prepared || request->key)
        return true;
    request->is_prepared = true;

    for (const RpcStage *stage = request->stages; stage < request->stages + request->compile.stage_count; stage++)
        if (stage->spirv)
            hash_module(stage);
    return !request->state || parse_state(request, error);
}

void request_destroy(Request *request)
{
    msgpack_zone_free(request->zone);
    free(request);
}
