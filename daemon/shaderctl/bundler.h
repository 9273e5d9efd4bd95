/*
 * A bundle on its way to its file, for "bundle create" and "bundle merge".
 */
#ifndef DAEMON_SHADERCTL_BUNDLER_H
#define DAEMON_SHADERCTL_BUNDLER_H

#include "cache/bundle_draft.h"
#include "protocol/params.h"

typedef struct {
    const char *path;
    bool strips;
    BundleDraft *draft;
    bool has_fault;
    RpcError fault;
} Bundler;

/* Fails early if the file could not be written. Close it even then. */
bool bundler_open(Bundler *bundler, const char *path, bool strips, RpcError *error);
void bundler_close(Bundler *bundler);

/* The request must hold its modules. A failure shows when the bundle is finished. */
void bundler_add(Bundler *bundler, const char *compiler, const RpcCompile *compile, const RpcResult *result);

/* Replaces the file whole or not at all. */
bool bundler_finish(Bundler *bundler, RpcError *error);

#endif
