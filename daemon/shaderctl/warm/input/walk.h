/*
 * From a path to its files, and from a file to its reader.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_WALK_H
#define DAEMON_SHADERCTL_WARM_INPUT_WALK_H

#include "daemon/shaderctl/warm/input/catalog.h"

void walk_path(Catalog *catalog, const char *path);

bool walk_knows_extension(const char *path);

#endif
