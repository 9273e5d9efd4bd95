/*
 * The farm's messages, all MessagePack maps. Whoever may publish on the broker can send anything, so reading bounds and
 * checks all of it. Unknown keys are ignored: a change that old readers must not ignore needs a new version of names.h.
 */
#ifndef DAEMON_FARM_MESSAGES_H
#define DAEMON_FARM_MESSAGES_H

#include "daemon/farm/names.h"
#include "protocol/params.h"

enum { FARM_BATCH_SIZE = 32, FARM_BATCH_MODULES = FARM_BATCH_SIZE * RPC_MAX_STAGES, FARM_RELEASE_SIZE = 24 };

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

/* A node's word that it is there. */
typedef struct {
    char token[FARM_TOKEN_SIZE], name[FARM_NAME_SIZE], compiler[IDENTITY_SIZE], release[FARM_RELEASE_SIZE];
    uint64_t workers, batches, compiled;
    uint64_t valid_ms; /* 0 when it leaves */
    bool is_draining;
} Heartbeat;

/* A batch of requests, for any node of one compiler. */
typedef struct {
    char submitter[FARM_TOKEN_SIZE];
    uint64_t batch;
    size_t count;
    CacheKey keys[FARM_BATCH_SIZE];
    Bytes calls[FARM_BATCH_SIZE]; /* each a "compile" call with digests for modules */
} Assignment;

typedef struct {
    uint64_t compile_ns; /* 0 if there is an error in place of a result */
    RpcError error;
} Verdict;

/* What became of an assignment. The results themselves are in the store. */
typedef struct {
    uint64_t batch;
    char node[FARM_NAME_SIZE];
    uint64_t losses; /* if not 0, it was not tried again after so many deliveries, and has no verdicts */
    size_t count;
    Verdict verdicts[FARM_BATCH_SIZE];
} Report;

/* The first message of a module or a result. The bytes are in it, or else in chunks after it. */
typedef struct {
    CacheKey key, digest;
    char node[FARM_NAME_SIZE]; /* empty for a module */
    uint64_t size, chunk_size; /* the latter is 0 if `data` has it all */
    const uint8_t *data;
} Head;

void heartbeat_write(Buffer *out, const Heartbeat *heartbeat);
void assignment_write(Buffer *out, const Assignment *assignment);
void report_write(Buffer *out, const Report *report);
void head_write(Buffer *out, const Head *head);

/* What they read may point into the message. */
bool heartbeat_read(Bytes message, Heartbeat *heartbeat);
bool assignment_read(Bytes message, Assignment *assignment);
bool report_read(Bytes message, Report *report);
bool head_read(Bytes message, Head *head);

/* Reads one of an assignment's calls. The request points into the call and the zone. */
bool assignment_read_call(Bytes call, const ScanLimits *limits, msgpack_zone *zone, RpcCompile *compile,
                          RpcError *error);

#endif
