/*
 * Modules, folders, manifests, Fossilize archives and recipes, as one stream of pipelines: see docs/warm.md. It needs
 * no daemon, and its memory does not grow with the inputs, but for a bundle's index. They may be anything at all: what
 * is wrong with one comes out of the stream as a lost pipeline, in its place.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_INPUTS_H
#define DAEMON_SHADERCTL_WARM_INPUT_INPUTS_H

#include "cache/memory.h"
#include "daemon/shaderctl/warm/pipeline.h"

typedef struct Inputs Inputs;

/* Either may be NULL. */
typedef struct {
    bool (*pulse)(void *context, uint64_t found); /* called often while inputs are listed; false stops that */
    void (*warn)(void *context, const char *path, const char *message);
    void *context;
} InputWatcher;

/* Lists the pipelines of all paths, which end in NULL. It fails only for lack of memory or temporary space. */
Inputs *inputs_open(const char *const *paths, InputWatcher watcher, RpcError *error);
void inputs_close(Inputs *inputs);

typedef struct {
    const char *name;
    bool keeps_targets; /* if not, its pipelines are for the caller's targets, like any others */
    CacheEntry *(*read_module)(void *context, const CacheKey *digest); /* a new entry that holds it packed, or NULL */
    void *context;
} RecipeSource;

/* Before the first pipeline is taken, and all from one source. Returns false once listing should stop. */
bool inputs_add_recipe(Inputs *inputs, const CacheEntry *stored, const RecipeSource *source);

/* How many pipelines are listed in all. It drops as libraries turn out to hold no shader. */
uint64_t inputs_count(const Inputs *inputs);

/* Whether a file is at `path` that was listed, or that is named as inputs are. It should not be written over. */
bool inputs_may_include(Inputs *inputs, const char *path);

/* Gives NULL at the end. The caller releases the pipeline. It fails as inputs_open does. */
bool inputs_next(Inputs *inputs, Pipeline **pipeline, RpcError *error);

#endif
