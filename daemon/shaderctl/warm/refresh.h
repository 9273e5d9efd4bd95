/*
 * The inputs of warm --refresh: all that a daemon's disk cache has kept, by whichever compiler.
 */
#ifndef DAEMON_SHADERCTL_WARM_REFRESH_H
#define DAEMON_SHADERCTL_WARM_REFRESH_H

#include "daemon/shaderctl/warm/input/inputs.h"
#include "daemon/shaderctl/warm/sender.h"

/*
 * Adds them to `inputs`, each with its own target. If there are `targets`, it takes only theirs, and otherwise it fills
 * in those that it finds. `unusable` gets the number of entries that cannot be made again.
 */
bool refresh_list(Link *link, Inputs *inputs, Targets *targets, uint64_t *unusable, RpcError *error);

#endif
