/*
 * A daemon's part as a node: it says that it is there, and pulls batches from its compiler's queue while it has room.
 */
#ifndef DAEMON_FARM_NODE_H
#define DAEMON_FARM_NODE_H

#include "daemon/farm/shift.h"

typedef enum { NODE_WITHOUT_QUEUE, NODE_SETTING_UP, NODE_READY } NodeState;

typedef struct {
    Broker *broker;
    char name[FARM_NAME_SIZE];
    Shifts shifts;
    NodeState state;
    Round setup;
    RpcError complaint; /* the last one logged */
    bool is_pulling, is_draining;
    uint64_t pulled_at, beaten_at;
    size_t roll_calls; /* since the last tick */
} Node;

bool node_init(Node *node, Broker *broker, Jobs *jobs, const char *identity);

/* It takes no more batches. Returns whether it has none left. */
bool node_drain(Node *node);

/* Gives back what it still has, and says that it is leaving. Free it once the loop has run out. */
void node_close(Node *node);
void node_free(Node *node);

/* When the broker has come up or gone down. */
void node_reset(Node *node);

/* Call it several times within the farm's timeout. */
void node_tick(Node *node);

void node_hear_roll_call(Node *node);

/* A batch, or the broker's word that there is none. */
void node_hear_queue(Node *node, const Event *event);

#endif
