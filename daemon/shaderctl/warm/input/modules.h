/*
 * SPIR-V files. One gives a pipeline without state for each of its entry points.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_MODULES_H
#define DAEMON_SHADERCTL_WARM_INPUT_MODULES_H

#include "daemon/shaderctl/warm/input/catalog.h"

bool modules_has_magic(const uint8_t *bytes, size_t size);

/* The module is valid until the catalog next decodes something. The error does not name the file. */
Module *modules_load(Catalog *catalog, const char *path, RpcError *error);

/* `head` is the start of the file, which most often is all that this needs. */
void modules_list(Catalog *catalog, File file, const uint8_t *head, size_t head_size);
void modules_read(Catalog *catalog, const Item *item, Pipeline *pipeline);

#endif
