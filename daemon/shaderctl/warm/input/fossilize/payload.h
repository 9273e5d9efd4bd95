/*
 * An entry's payload: JSON that holds one object, and perhaps a zero and the SPIR-V of a module.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_PAYLOAD_H
#define DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_PAYLOAD_H

#include "daemon/shaderctl/warm/input/fossilize/blocks.h"
#include "daemon/shaderctl/warm/input/recent.h"

typedef enum {
    TAG_SAMPLER = 1,
    TAG_SET_LAYOUT = 2,
    TAG_PIPELINE_LAYOUT = 3,
    TAG_MODULE = 4,
    TAG_RENDER_PASS = 5,
    TAG_GRAPHICS = 6,
    TAG_COMPUTE = 7,
    TAG_RAY_TRACING = 9,
} Tag;

/* Such as "shader module". NULL for a tag that no pipeline needs. */
const char *payload_kind(uint64_t tag);

/* Gives a module for that tag, and an object for any other. An error's subject is "it". */
bool payload_decode(Blocks *blocks, const ArchiveEntry *entry, Payload payload, Decoded *decoded, RpcError *error);

#endif
