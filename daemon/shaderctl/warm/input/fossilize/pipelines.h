/*
 * From a captured pipeline to the request that an engine would make for it.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_PIPELINES_H
#define DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_PIPELINES_H

#include "daemon/shaderctl/warm/input/fossilize/objects.h"

/* A library without a shader gives neither a stage nor a fault. */
void pipelines_read(Objects *objects, const Item *item, Pipeline *pipeline);

#endif
