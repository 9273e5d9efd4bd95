/*
 * From the parts of a graphics pipeline to the state of docs/pipelines.md.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_GRAPHICS_H
#define DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_GRAPHICS_H

#include "daemon/shaderctl/warm/input/fossilize/parts.h"

/* Whether rasterization is turned off for good, so that no fragment shader runs. */
bool graphics_discards_all(Capture *capture, const Parts *parts);

/* Reads only what bears on the stages that the pipeline has by now. */
Value graphics_read_state(Capture *capture, const Parts *parts);

#endif
