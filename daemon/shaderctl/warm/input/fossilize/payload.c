/*
 * The JSON is {"version": 6, KEY: {HASH: object}}.
 */
#include "daemon/shaderctl/warm/input/fossilize/payload.h"

#include "daemon/shaderctl/warm/input/fossilize/encodings.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_VALUES = 1 << 16,
    TEXT_BYTES_PER_VALUE = 12, /* this and the next are typical */
    TREE_BYTES_PER_VALUE = 128,
};

static const struct {
    const char *kind, *key, *other_key;
} tags[] = {
    [TAG_SAMPLER] = {"sampler", "samplers", NULL},
    [TAG_SET_LAYOUT] = {"set layout", "setLayouts", NULL},
    [TAG_PIPELINE_LAYOUT] = {"pipeline layout", "pipelineLayouts", NULL},
    [TAG_MODULE] = {"shader module", "shaderModules", NULL},
    [TAG_RENDER_PASS] = {"render pass", "renderPasses", "renderPasses2"},
    [TAG_GRAPHICS] = {"graphics pipeline", "graphicsPipelines", NULL},
    [TAG_COMPUTE] = {"compute pipeline", "computePipelines", NULL},
    [TAG_RAY_TRACING] = {"ray-tracing pipeline", "raytracingPipelines", NULL},
};

const char *payload_kind(uint64_t tag)
{
    return tag < sizeof tags / sizeof *tags ? tags[tag].kind : NULL;
}

/* No fewer than the text has. A tree is up to a hundred times as large as its text, so this is bounded first. */
static size_t count_values(Payload text)
{
    size_t count = 1;
    for (size_t i = 0; i < text.size; i++)
        count += (text.data[i] == ',') | (text.data[i] == '[') | (text.data[i] == '{');
    return count;
}

static json_t *find_object(const json_t *root, const ArchiveEntry *entry, RpcError *error)
{
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version < ARCHIVE_OLDEST_VERSION || version > ARCHIVE_NEWEST_VERSION) {
        rpc_set_error(error, RPC_INVALID_REQUEST, "has no \"version\" that this shaderctl reads");
        return NULL;
    }

    json_t *objects = json_object_get(root, tags[entry->tag].key), *object;
    if (!objects && tags[entry->tag].other_key)
        objects = json_object_get(root, tags[entry->tag].other_key);
    const char *digits;
    uint64_t hash;
    json_object_foreach(objects, digits, object) if (strlen(digits) == HASH_DIGITS && decode_hash(digits, &hash) &&
                                                     hash == entry->hash && json_is_object(object)) return object;
    rpc_set_error(error, RPC_INVALID_REQUEST, "has an entry that holds something else");
    return NULL;
}

static bool fill_module(const json_t *object, Payload binary, Module *module)
{
    const json_t *offset = json_object_get(object, "varintOffset"), *size = json_object_get(object, "varintSize");
    const json_t *code = json_object_get(object, "code");
    if (!offset || !size)
        return decode_base64(json_string_value(code), json_string_length(code), module->bytes, module->size);

    uint64_t start = (uint64_t)json_integer_value(offset), length = (uint64_t)json_integer_value(size);
    return start <= binary.size && length <= binary.size - start &&
           decode_varints(binary.data + start, length, module->bytes, module->size);
}

static bool decode_module(const json_t *object, Payload whole, Payload binary, Decoded *decoded, RpcError *error)
{
    uint64_t size = (uint64_t)json_integer_value(json_object_get(object, "codeSize"));
    if (size > LARGEST_MODULE)
        return RPC_FAIL(error, RPC_LIMIT, "is past the limit of %d MiB for a module", LARGEST_MODULE_MIB);
    if (size == 0 || size > sizeof(uint32_t) * whole.size)
        return RPC_FAIL(error, RPC_INVALID_SPIRV, "has a \"codeSize\" that does not fit its code");

    Module *module = module_new(size);
    if (!module)
        return RPC_FAIL(error, RPC_INTERNAL, "cannot be decoded: out of memory");
    if (!fill_module(object, binary, module)) {
        module_release(module);
        return RPC_FAIL(error, RPC_INVALID_SPIRV, "has code that cannot be decoded to its \"codeSize\"");
    }
    *decoded = (Decoded){.module = module, .weight = size};
    return true;
}

bool payload_decode(Blocks *blocks, const ArchiveEntry *entry, Payload payload, Decoded *decoded, RpcError *error)
{
    const uint8_t *zero = memchr(payload.data, 0, payload.size), *end = payload.data + payload.size;
    Payload text = {payload.data, (size_t)((zero ? zero : end) - payload.data)};
    Payload binary = {zero ? zero + 1 : end, zero ? (size_t)(end - zero - 1) : 0};
    size_t values = text.size < MOST_VALUES ? text.size / TEXT_BYTES_PER_VALUE : count_values(text);
    if (values > MOST_VALUES)
        return RPC_FAIL(error, RPC_LIMIT, "is past the limit of %d JSON values", MOST_VALUES);

    json_error_t fault;
    json_t *root = entry->tag == TAG_GRAPHICS ? blocks_parse(blocks, text) : NULL;
    if (!root && !(root = json_loadb((const char *)text.data, text.size, 0, &fault)))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "is not valid JSON: %s", fault.text);

    json_t *object = find_object(root, entry, error);
    bool is_decoded = object && (entry->tag != TAG_MODULE || decode_module(object, payload, binary, decoded, error));
    if (object && entry->tag != TAG_MODULE)
        *decoded = (Decoded){.object = json_incref(object), .weight = text.size + values * TREE_BYTES_PER_VALUE};
    json_decref(root);
    return is_decoded;
}
