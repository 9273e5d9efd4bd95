/*
 * The parameters of each method, which are read as strictly as fields.h says.
 */
#ifndef PROTOCOL_PARAMS_H
#define PROTOCOL_PARAMS_H

#include "protocol/message.h"

enum { RPC_MAX_STAGES = 2, RPC_STAGE_NAME_COUNT = 3, RPC_DIGEST_SIZE = 32 };

/* The first value of each is the default. */
typedef enum { RPC_DESCRIPTOR, RPC_POINTER, RPC_BUFFERS_COUNT } RpcBuffers;
typedef enum { RPC_OBJECT, RPC_ASM, RPC_EXPLAIN, RPC_EMIT_COUNT } RpcEmit;
typedef enum { RPC_NORMAL, RPC_URGENT, RPC_BACKGROUND, RPC_PRIORITY_COUNT } RpcPriority;
typedef enum { RPC_ANY_STAGE, RPC_COMPUTE, RPC_VERTEX, RPC_FRAGMENT } RpcStageKind;
typedef enum { RPC_CACHE_STATS, RPC_CACHE_VERIFY, RPC_CACHE_CLEAR, RPC_CACHE_ACTION_COUNT } RpcCacheAction;

extern const char *const rpc_buffers_names[RPC_BUFFERS_COUNT];
extern const char *const rpc_emit_names[RPC_EMIT_COUNT];
extern const char *const rpc_priority_names[RPC_PRIORITY_COUNT];
extern const char *const rpc_cache_action_names[RPC_CACHE_ACTION_COUNT];
extern const char *const rpc_stage_names[RPC_STAGE_NAME_COUNT]; /* from RPC_COMPUTE on */

typedef struct {
    uint32_t id;
    uint32_t size; /* 1 to 8 bytes */
    uint64_t bits;
} RpcSpec;

typedef struct {
    const void *spirv; /* NULL if the digest stands for it */
    size_t spirv_size;
    const uint8_t *digest; /* the module's SHA-256, or NULL; travels only in place of the module */
    const char *entry;     /* NULL if left out */
    unsigned wave;         /* 0 if left out */
    const RpcSpec *specs;
    size_t spec_count;
    RpcStageKind kind;
    bool was_sent; /* set in reading: it came as bytes */
} RpcStage;

typedef struct {
    const char *target;
    const RpcStage *stages; /* any number, so that a stage that we lack can be refused by name */
    size_t stage_count;
    const msgpack_object *state; /* NULL if left out */
    RpcBuffers buffers;
    RpcEmit emit;
    RpcPriority priority;
    bool skip_cache;
    bool has_deadline;
    uint64_t deadline_ms;
} RpcCompile;

typedef struct {
    const char *path;
    const char *target; /* NULL if left out */
} RpcMount;

/* The first writes only the map of parameters, and the second the whole call. */
void rpc_pack_compile(msgpack_packer *packer, const RpcCompile *compile);
void rpc_write_compile(Buffer *out, uint64_t id, const RpcCompile *compile);

void rpc_write_cache(Buffer *out, uint64_t id, RpcCacheAction action);
void rpc_write_mount(Buffer *out, uint64_t id, const RpcMount *mount);

/* "cancel" or "promote", for the request `subject`. */
void rpc_write_about(Buffer *out, uint64_t id, const char *method, uint64_t subject);

/* The outcome points into `params` and `zone`. */
bool rpc_read_compile(const msgpack_object *params, msgpack_zone *zone, RpcCompile *compile, RpcError *error);
bool rpc_read_get(const msgpack_object *params, uint8_t key[RPC_KEY_SIZE], RpcError *error);
bool rpc_read_about(const msgpack_object *params, uint64_t *subject, RpcError *error);
bool rpc_read_cache(const msgpack_object *params, RpcCacheAction *action, RpcError *error);
bool rpc_read_mount(const msgpack_object *params, msgpack_zone *zone, RpcMount *mount, RpcError *error);
bool rpc_read_recipes(const msgpack_object *params, uint64_t *cursor, RpcError *error);
bool rpc_read_module(const msgpack_object *params, const uint8_t **digest, RpcError *error);
bool rpc_read_nothing(const msgpack_object *params, RpcError *error);

#endif
