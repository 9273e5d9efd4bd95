/*
 * Vulkan divides a graphics pipeline into four parts. A pipeline holds each itself, or takes it from a library.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_PARTS_H
#define DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_PARTS_H

#include "daemon/shaderctl/warm/input/fossilize/capture.h"

/* In the order of Vulkan's bits. */
typedef enum { PART_VERTEX_INPUT, PART_PRE_RASTER, PART_FRAGMENT, PART_OUTPUT, PART_COUNT } Part;

typedef struct {
    const json_t *pipeline;
    const json_t *owners[PART_COUNT]; /* the pipeline or library that holds each; NULL for a part that it lacks */
    bool is_library;
} Parts;

Parts parts_gather(Capture *capture, const json_t *pipeline, uint64_t hash);

/* Whether the owner of that part lists the VkDynamicState. Vulkan ignores what any other lists. */
bool parts_is_dynamic(Capture *capture, const Parts *parts, Part part, uint32_t state);

#endif
