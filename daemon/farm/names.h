/*
 * What the farm calls things on the broker. Every name holds the version of the farm's messages, so that another
 * version can share the broker. docs/farm.md is the reference.
 */
#ifndef DAEMON_FARM_NAMES_H
#define DAEMON_FARM_NAMES_H

#include "cache/key.h"
#include "daemon/identity.h"

#include <stdbool.h>

#define FARM_SUBJECT(rest) "shaderd.v1." rest
#define FARM_STREAMS "SHADERD_V1_"
#define FARM_JOBS FARM_STREAMS "JOBS"
#define FARM_MODULES FARM_STREAMS "MODULES"
#define FARM_RESULTS FARM_STREAMS "RESULTS"

enum {
    FARM_SUBJECT_SIZE = 192,
    FARM_NAME_SIZE = 64,  /* of a node */
    FARM_TOKEN_SIZE = 17, /* tells one run of a daemon from every other */
    FARM_KEY_TEXT_SIZE = 2 * CACHE_KEY_SIZE + 1,
};

/* Each returns `text`. */
const char *names_key(const CacheKey *key, char text[FARM_KEY_TEXT_SIZE]);
const char *names_new_token(char text[FARM_TOKEN_SIZE]);
const char *names_of_host(char text[FARM_NAME_SIZE]);

/* A subject's part cannot hold the dots of a compiler's identity, so each version's queue has underscores for them. */
const char *names_queue(const char *identity, char text[IDENTITY_SIZE]);
const char *names_identity(const char *queue, char text[IDENTITY_SIZE]);

/* Whether it is one or more letters, digits, dots, hyphens and underscores, which can be printed as they are. */
bool names_is_plain(const char *text, size_t size);
bool names_is_node(const char *name);

#endif
