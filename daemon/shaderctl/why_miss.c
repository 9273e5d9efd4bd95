/*
 * shaderctl why-miss: asks the daemon for the recipes that have a request's modules, and shows how the nearest differs.
 * The nearest has the fewest differences, and among those is the first that the daemon sent: the disk's newest.
 */
#include "daemon/shaderctl/command.h"
#include "daemon/shaderctl/differences.h"
#include "daemon/shaderctl/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_VALUE = 200 };

typedef struct {
    msgpack_zone *zone;
    Codegen *codegen;
    Request request;
    Recipe asked;

    size_t candidates, distance;
    Recipe nearest;
    Buffer differences; /* its own */
} Search;

static size_t count_of(const Buffer *differences)
{
    return differences->size / sizeof(Difference);
}

static bool has_same_modules(const Recipe *a, const Recipe *b)
{
    bool are_same = a->compile.stage_count == b->compile.stage_count;
    for (size_t i = 0; are_same && i < a->compile.stage_count; i++)
        are_same = memcmp(a->compile.stages[i].digest, b->compile.stages[i].digest, RPC_DIGEST_SIZE) == 0;
    return are_same;
}

/* Fails only when memory runs out. */
static bool consider(Search *search, const msgpack_object *stored)
{
    Recipe cached;
    RpcError error;
    if (stored->type != MSGPACK_OBJECT_BIN ||
        !recipe_read(stored->via.bin.ptr, stored->via.bin.size, search->zone, &cached, &error) ||
        !has_same_modules(&search->asked, &cached))
        return true;
    /* Only the request's own entry, if it is damaged, can be nearer than that. */
    bool is_own = memcmp(&cached.key, &search->asked.key, sizeof cached.key) == 0;
    if (search->candidates++ > 0 && search->distance <= 1 && !is_own)
        return true;

    Buffer differences = {0};
    bool is_compared = differences_find(&search->request, &search->asked, &cached, search->codegen, &differences);
    size_t distance = count_of(&differences) + (strcmp(cached.compiler, search->asked.compiler) != 0);
    if (search->candidates == 1 || distance < search->distance) {
        search->distance = distance;
        search->nearest = cached;
        buffer_swap(&search->differences, &differences);
    }
    buffer_free(&differences);
    return is_compared;
}

/* As --spec would take it. */
static void print_constant(const CodegenStage *stage, uint32_t id, msgpack_object_bin data)
{
    CodegenSpecType type = codegen_spec_type(stage->spirv, stage->spirv_size, id);
    CodegenSpecKind kind = type.size == data.size ? type.kind : CODEGEN_SPEC_ABSENT;
    union {
        uint64_t bits;
        float single;
        double twice;
    } value = {0};
    memcpy(&value, data.ptr, data.size);

    unsigned unused_bits = 64 - 8 * data.size;
    if (kind == CODEGEN_SPEC_BOOL)
        fputs(value.bits ? "true" : "false", stdout);
    else if (kind == CODEGEN_SPEC_UINT)
        printf("%" PRIu64, value.bits);
    else if (kind == CODEGEN_SPEC_INT)
        printf("%" PRId64, (int64_t)(value.bits << unused_bits) >> unused_bits);
    else if (kind == CODEGEN_SPEC_FLOAT && data.size >= sizeof(float))
        printf(data.size == sizeof(float) ? "%.9g" : "%.17g", data.size == sizeof(float) ? value.single : value.twice);
    else
        printf("0x%" PRIx64, value.bits);
}

static void print_shortened(const msgpack_object *value)
{
    char *text = NULL, line[LONGEST_VALUE];
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        json_print(out, value);
        fclose(out);
    }
    rpc_escape(line, sizeof line, text, text ? size : 0);
    printf("%s%s", line, strlen(line) < size ? "..." : "");
    free(text);
}

static void print_value(const Search *search, const Difference *difference, const msgpack_object *value)
{
    bool is_constant = strncmp(difference->path, "stages[", strlen("stages[")) == 0 && strstr(difference->path, "[id=");
    if (!value)
        fputs(is_constant ? "its default" : "none", stdout);
    else if (is_constant)
        print_constant(&search->request.input.stages[difference->stage],
                       (uint32_t)pack_find(value, "id", MSGPACK_OBJECT_POSITIVE_INTEGER)->via.u64,
                       pack_find(value, "data", MSGPACK_OBJECT_BIN)->via.bin);
    else
        print_shortened(value);
}

static void print_nearest(const Search *search, bool has_more)
{
    const char *modules = search->asked.compile.stage_count == 1 ? "this module" : "these modules together";
    const char *ours = search->asked.compiler, *theirs = search->nearest.compiler;
    if (search->candidates == 0) {
        printf("miss: the cache has never seen %s, or has dropped every entry\n", modules);
        return;
    }
    if (search->distance == 0) {
        puts("miss: its entry is known, but the code is damaged");
        return;
    }

    if (search->candidates == 1)
        printf("miss: the only entry for %s differs in\n", modules);
    else
        printf("miss: the nearest of %s%zu entries for %s differs in\n", has_more ? "the first " : "",
               search->candidates, modules);
    if (strcmp(ours, theirs) != 0) {
        fputs("  compiler: ", stdout);
        json_print_text(stdout, ours, strlen(ours));
        fputs(" asked, ", stdout);
        json_print_text(stdout, theirs, strlen(theirs));
        puts(" cached");
    }
    for (size_t i = 0; i < count_of(&search->differences); i++) {
        const Difference *each = (const Difference *)search->differences.data + i;
        printf("  %s: ", each->path);
        print_value(search, each, each->asked);
        fputs(" asked, ", stdout);
        print_value(search, each, each->cached);
        puts(" cached");
    }
}

static bool explain(Search *search, const RpcCompile *compile, const msgpack_object *answer, RpcError *error)
{
    const msgpack_object *source = pack_find(answer, "source", MSGPACK_OBJECT_STR);
    const msgpack_object *compiler = pack_find(answer, "compiler", MSGPACK_OBJECT_STR);
    const msgpack_object *given_key = pack_find(answer, "key", MSGPACK_OBJECT_BIN);
    const msgpack_object *recipes = pack_find(answer, "recipes", MSGPACK_OBJECT_ARRAY);
    const msgpack_object *more = pack_find(answer, "more", MSGPACK_OBJECT_BOOLEAN);
    if (source && pack_is_word(source)) {
        printf("hit: from the %.*s cache\n", (int)source->via.str.size, source->via.str.ptr);
        return true;
    }
    if (!compiler || !given_key || given_key->via.bin.size != CACHE_KEY_SIZE || !recipes || !more)
        return RPC_FAIL(error, RPC_INTERNAL, "the daemon's answer lacks its compiler, the key or the recipes");

    char identity[RPC_MESSAGE_SIZE];
    CacheKey key;
    CacheInputs inputs;
    rpc_escape(identity, sizeof identity, compiler->via.str.ptr, compiler->via.str.size);
    memcpy(key.bytes, given_key->via.bin.ptr, sizeof key.bytes);
    if (!request_make(compile, search->zone, UINT64_MAX, &search->request, error))
        return false;
    if (!recipe_write(&search->request, identity, &key, search->zone, &inputs))
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    if (!recipe_read(inputs.recipe, inputs.recipe_size, search->zone, &search->asked, error))
        return false;

    for (uint32_t i = 0; i < recipes->via.array.size; i++)
        if (!consider(search, &recipes->via.array.ptr[i]))
            return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    print_nearest(search, more->via.boolean);
    return true;
}

static bool probe(CommandLine *line, msgpack_zone *zone, RpcError *error)
{
    Search search = {.zone = zone, .codegen = codegen_create()};
    Buffer call = {0};
    msgpack_object answer;
    msgpack_packer packer = rpc_begin_call(&call, 1, "probe");
    rpc_pack_compile(&packer, &line->request);

    bool done = search.codegen
                    ? link_call(&line->link, &call, &answer, error) && explain(&search, &line->request, &answer, error)
                    : RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    if (done)
        command_warn_of_unused_specs(line);
    buffer_free(&call);
    buffer_free(&search.differences);
    codegen_destroy(search.codegen);
    return done;
}

bool command_why_miss(CommandLine *line, RpcError *error)
{
    return command_with_request(line, probe, error);
}
