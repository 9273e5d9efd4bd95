/*
 * A config file's syntax: lines of "key = value", and comments that start with # or ;. What the keys mean is for
 * settings.c.
 */
#ifndef DAEMON_CONFIG_H
#define DAEMON_CONFIG_H

#include "protocol/error.h"

/* The key is in lower case, with hyphens between its words. The value has lost its spaces and quotes. */
typedef bool ConfigSetter(void *context, const char *key, const char *value, RpcError *error);

/* Any error names the file and the line. */
bool config_read(const char *path, ConfigSetter *set, void *context, RpcError *error);

#endif
