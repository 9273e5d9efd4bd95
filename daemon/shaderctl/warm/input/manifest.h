/*
 * Manifests: JSON files that list pipelines with their state and specializations.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_MANIFEST_H
#define DAEMON_SHADERCTL_WARM_INPUT_MANIFEST_H

#include "daemon/shaderctl/warm/input/catalog.h"

/* Fails, and lists nothing, if the file does not begin as a manifest does. */
bool manifest_list(Catalog *catalog, File file, int fd, RpcError *error);
void manifest_read(Catalog *catalog, const Item *item, Pipeline *pipeline);

#endif
