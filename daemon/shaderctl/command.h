/*
 * shaderctl's commands, and the command line that they share.
 */
#ifndef DAEMON_SHADERCTL_COMMAND_H
#define DAEMON_SHADERCTL_COMMAND_H

#include "daemon/shaderctl/link.h"
#include "daemon/shaderctl/spec.h"

typedef struct {
    Link link;
    const char **files; /* ends in NULL */
    size_t file_count;
    bool json;

    /* Of "compile". */
    RpcCompile request; /* without its stages and its state */
    const char *entry, *fragment_entry, *state, *output;
    RpcStageKind kind; /* of the first file */
    unsigned wave;
    SpecText *specs;
    size_t spec_count;
    bool time;

    /* Of "warm", which also takes the wave and part of the request. */
    const char **targets; /* each --target that was given */
    size_t target_count;
    const char *report;
    bool strict, refresh;

    /* Of "bundle", which also takes the output and all of warm's. */
    bool strip;

    /* Of "stats". */
    bool prometheus, watch;
    uint64_t interval_ms;

    /* Of "farm". */
    const char *node, *key;
} CommandLine;

/* One that fails with an empty message has said all there is to say. */
bool command_compile(CommandLine *line, RpcError *error);
bool command_explain(CommandLine *line, RpcError *error);
bool command_warm(CommandLine *line, RpcError *error);
bool command_bundle_list(CommandLine *line, RpcError *error);
bool command_bundle_verify(CommandLine *line, RpcError *error);
bool command_bundle_merge(CommandLine *line, RpcError *error);
bool command_why_miss(CommandLine *line, RpcError *error);
bool command_inspect(CommandLine *line, RpcError *error);
bool command_verify(CommandLine *line, RpcError *error);
bool command_targets(CommandLine *line, RpcError *error);
bool command_stats(CommandLine *line, RpcError *error);
bool command_cache(CommandLine *line, RpcError *error);
bool command_farm(CommandLine *line, RpcError *error);
bool command_replay(CommandLine *line, RpcError *error);
bool command_stop(CommandLine *line, RpcError *error);

/* A failure is wrong usage. */
bool command_check_farm(const CommandLine *line, RpcError *error);

/* Reads the modules and the state into the line's request, which lasts, as the zone does, while `use` runs. */
typedef bool RequestUser(CommandLine *line, msgpack_zone *zone, RpcError *error);
bool command_with_request(CommandLine *line, RequestUser *use, RpcError *error);
void command_warn_of_unused_specs(const CommandLine *line);

/* Writes the ELF, or its frame if the path ends in .zst. Either way, `contents` gets the ELF. */
bool command_write_result(const char *path, const RpcResult *result, Buffer *contents, RpcError *error);

#endif
