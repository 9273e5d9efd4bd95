/*
 * Modules, folders, manifests and Fossilize archives, as one stream of pipelines: see docs/warm.md. It needs no daemon,
 * and its memory does not grow with the inputs. They may be anything at all: what is wrong with one comes out of the
 * stream as a lost pipeline, in its place.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_INPUTS_H
#define DAEMON_SHADERCTL_WARM_INPUT_INPUTS_H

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

/* How many pipelines the stream has in all. It never grows, and drops as libraries turn out to hold no shader. */
uint64_t inputs_count(const Inputs *inputs);

/* Whether a file is at `path` that was listed, or that is named as inputs are. It should not be written over. */
bool inputs_may_include(Inputs *inputs, const char *path);

/* Gives NULL at the end. The caller releases the pipeline. It fails as inputs_open does. */
bool inputs_next(Inputs *inputs, Pipeline **pipeline, RpcError *error);

#endif
