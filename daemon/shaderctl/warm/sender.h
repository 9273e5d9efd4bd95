/*
 * Sends pipelines to a daemon at background priority, a bounded number at a time, and reports each one's outcome. It
 * rides out a busy daemon and a restart. It knows nothing of where pipelines come from.
 */
#ifndef DAEMON_SHADERCTL_WARM_SENDER_H
#define DAEMON_SHADERCTL_WARM_SENDER_H

#include "daemon/shaderctl/link.h"
#include "daemon/shaderctl/warm/pipeline.h"
#include "daemon/shaderctl/warm/stopwatch.h"

enum { SENDER_WINDOW = 128, SENDER_FARM_WINDOW = 1000, SENDER_COMPILER_SIZE = 128, MOST_TARGETS = 32 };

typedef struct {
    const char *names[MOST_TARGETS];
    size_t count;
} Targets;

/* Whether the pipeline is to be compiled for that one. */
bool targets_suit(const Targets *targets, size_t index, const Pipeline *pipeline);

/* It is valid during the call that it is given to. */
typedef struct {
    const Pipeline *pipeline;
    size_t target;
    const RpcResult *result; /* or else NULL, and an error */
    const RpcError *error;
} Outcome;

typedef struct {
    Link *link;
    Targets targets;
    unsigned wave; /* this and the next are for a pipeline that does not choose */
    RpcBuffers buffers;
    bool skip_cache;
    void (*finished)(void *context, const Outcome *outcome);
    void *context;
} SenderOptions;

typedef struct {
    Pipeline *pipeline; /* NULL if the slot is free */
    size_t target;
    bool is_sent, needs_bytes;
} Slot;

typedef struct {
    SenderOptions options;
    char compiler[SENDER_COMPILER_SIZE];
    size_t most_sent; /* below the number at which it stops reading, so that it still hears a "hello" */
    bool takes_digests;

    Slot slots[SENDER_FARM_WINDOW]; /* a request's id is its slot */
    size_t window;                  /* the slots in use: a farm's nodes need more in flight than one machine does */
    size_t count, weight;
    size_t sent, allowance; /* the latter shrinks to what a busy daemon takes, and grows back */
    Buffer outbox;
    size_t written;

    Stopwatch watch;
    uint64_t heard_at, resume_at, failing_since;
    int nap_ms; /* between looks for replies: about what a quarter of the window takes */
    bool is_pinging, is_failing;
} Sender;

/* Connects, checks the targets, and gives them their own names without repeats. Close it even if this fails. */
bool sender_open(Sender *sender, const SenderOptions *options, RpcError *error);

/* Drops what is in flight. */
void sender_close(Sender *sender);

bool sender_has_room(const Sender *sender);

/* What it asks the daemon for, with the modules. The request points at `stages`. */
RpcCompile sender_request(const Sender *sender, const Pipeline *pipeline, size_t target,
                          RpcStage stages[RPC_MAX_STAGES]);

/* For every target that suits it. It keeps its own references to the pipeline, which is not a lost one. */
void sender_submit(Sender *sender, Pipeline *pipeline);

/* Moves what it can, and waits at most that long for more. It fails once the daemon is out of reach for good. */
bool sender_step(Sender *sender, int timeout_ms, RpcError *error);

#endif
