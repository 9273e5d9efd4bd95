/*
 * Libraries may list libraries. Four parts need few, so the walk is bounded in all, and not only in depth.
 */
#include "daemon/shaderctl/warm/input/fossilize/parts.h"

#include <inttypes.h>

enum { FLAG_LIBRARY = 0x800, ALL_PARTS = (1 << PART_COUNT) - 1, MOST_LIBRARIES = 64 };

/* The pipelines that are being visited, innermost first. */
typedef struct Chain {
    uint64_t hash;
    const struct Chain *outer;
} Chain;

typedef struct {
    Capture *capture;
    Parts parts;
    size_t visited;
} Walk;

static bool is_library(Capture *capture, const json_t *pipeline)
{
    const json_t *wide = capture_extension(capture, pipeline, EXTENSION_FLAGS);
    return json_integer_value(json_object_get(wide ? wide : pipeline, "flags")) & FLAG_LIBRARY;
}

static bool closes_cycle(const Chain *chain, uint64_t hash)
{
    while (chain && chain->hash != hash)
        chain = chain->outer;
    return chain != NULL;
}

static void visit(Walk *walk, const json_t *pipeline, const Chain *chain)
{
    Capture *capture = walk->capture;
    const json_t *listed = capture_extension(capture, pipeline, EXTENSION_LIBRARIES);
    const json_t *libraries = capture_list(capture, listed, "libraries");

    for (size_t i = 0; i < json_array_size(libraries) && capture_is_sound(capture); i++) {
        const json_t *handle = json_array_get(libraries, i);
        Chain inner = {capture_hash(capture, handle, "a library"), chain};
        if (closes_cycle(chain, inner.hash))
            CAPTURE_REFUSES(capture, "its libraries form a cycle, through %016" PRIx64, inner.hash);
        if (++walk->visited > MOST_LIBRARIES)
            pipeline_lose(capture->pipeline, RPC_LIMIT, "it is past the limit of %d libraries", MOST_LIBRARIES);
        const json_t *library = capture_follow(capture, TAG_GRAPHICS, handle, "a library");
        if (library)
            visit(walk, library, &inner);
    }

    /* Without a mask, a pipeline holds whatever its libraries do not, and a library that lists others holds nothing. */
    const json_t *mask = capture_extension(capture, pipeline, EXTENSION_LIBRARY_PARTS);
    bool only_links = json_array_size(libraries) > 0 && is_library(capture, pipeline);
    uint32_t held = mask ? capture_number(capture, mask, "flags") : only_links ? 0 : ALL_PARTS;
    for (Part part = 0; part < PART_COUNT; part++)
        if (held >> part & 1 && !walk->parts.owners[part])
            walk->parts.owners[part] = pipeline;
}

Parts parts_gather(Capture *capture, const json_t *pipeline, uint64_t hash)
{
    Walk walk = {.capture = capture, .parts = {.pipeline = pipeline, .is_library = is_library(capture, pipeline)}};
    visit(&walk, pipeline, &(Chain){.hash = hash});
    return walk.parts;
}

bool parts_is_dynamic(Capture *capture, const Parts *parts, Part part, uint32_t state)
{
    const json_t *block = capture_block(capture, parts->owners[part], "dynamicState");
    const json_t *states = capture_list(capture, block, "dynamicState");
    for (size_t i = 0; i < json_array_size(states); i++)
        if (capture_element(capture, states, i, "a dynamic state") == state)
            return true;
    return false;
}
