/*
 * What passes from the readers of inputs to whoever compiles: a request that lacks only the caller's targets and
 * defaults, or else the reason why there is none.
 */
#ifndef DAEMON_SHADERCTL_WARM_PIPELINE_H
#define DAEMON_SHADERCTL_WARM_PIPELINE_H

#include "protocol/params.h"

enum { LARGEST_MODULE_MIB = 32, LARGEST_MODULE = LARGEST_MODULE_MIB << 20 };

/* SPIR-V, which pipelines share. */
typedef struct {
    size_t references;
    bool has_digest;
    bool has_travelled; /* a note for the sender: its bytes went to the daemon */
    uint8_t digest[RPC_DIGEST_SIZE];
    size_t size;
    uint8_t bytes[];
} Module;

/* Its maker fills the bytes. Returns NULL when out of memory. */
Module *module_new(size_t size);
Module *module_retain(Module *module);
void module_release(Module *module);

/* Its SHA-256. */
const uint8_t *module_digest(Module *module);

typedef struct {
    size_t references;
    uint64_t number;  /* its place among the inputs */
    const char *name; /* any bytes, so escape it */
    bool is_lost;
    RpcError fault; /* if it is lost; RPC_UNSUPPORTED makes it skipped, and any other code failed */

    const char *target;              /* NULL unless it is for this one alone */
    RpcStage stages[RPC_MAX_STAGES]; /* a wave of 0 is left to the caller */
    Module *modules[RPC_MAX_STAGES];
    const char *module_names[RPC_MAX_STAGES];
    size_t stage_count;
    msgpack_object state; /* nil without one */
    bool has_buffers;     /* if not, they are left to the caller */
    RpcBuffers buffers;

    msgpack_zone zone; /* holds all that the above point to, except the modules */
    size_t zone_bytes;
} Pipeline;

/* Returns NULL when out of memory. */
Pipeline *pipeline_new(void);
Pipeline *pipeline_retain(Pipeline *pipeline);
void pipeline_release(Pipeline *pipeline);

/* The first fault stays. Returns false. */
__attribute__((format(printf, 3, 4))) bool pipeline_lose(Pipeline *pipeline, RpcCode code, const char *format, ...);

/* Without memory, each loses the pipeline. The first then returns NULL, and the second an empty text. */
void *pipeline_allocate(Pipeline *pipeline, size_t size);
__attribute__((format(printf, 2, 3))) const char *pipeline_print(Pipeline *pipeline, const char *format, ...);

/* Keeps a reference to the module, and fills in the stage's `spirv`. */
void pipeline_add_stage(Pipeline *pipeline, RpcStage stage, Module *module, const char *module_name);

/* About how much memory it keeps alive. */
size_t pipeline_weight(const Pipeline *pipeline);

#endif
