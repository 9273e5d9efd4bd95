/*
 * Tasks that wait for a worker. Priority comes first. Within one, clients take turns, so a client with a thousand tasks
 * delays another's by one.
 */
#ifndef DAEMON_QUEUE_H
#define DAEMON_QUEUE_H

#include "protocol/params.h"

#include <sys/queue.h>

/* One client's tasks of one priority, the oldest first. It must outlive them. */
typedef struct Line {
    TAILQ_HEAD(, Task) tasks;
    TAILQ_ENTRY(Line) in_turn;
    RpcPriority priority;
} Line;

typedef struct Task {
    const uint8_t *message; /* a "compile" call */
    size_t size;
    Line *line;

    /* The queue's and the pool's own. */
    TAILQ_ENTRY(Task) in_line;
    bool queued;
    bool goes_alone; /* it was in a batch that ended its worker */
    size_t attempts;
} Task;

typedef struct {
    TAILQ_HEAD(, Line) turns[RPC_PRIORITY_COUNT]; /* of the lines that have tasks */
    size_t count;
} Queue;

/* Lower is more urgent. */
size_t queue_rank(RpcPriority priority);

void queue_init(Queue *queue);
void queue_init_line(Line *line, RpcPriority priority);

void queue_push(Queue *queue, Task *task);

/* For a task that has had its turn, and lost it through no fault of its own. */
void queue_push_first(Queue *queue, Task *task);

void queue_remove(Queue *queue, Task *task);

/* NULL if it is empty. */
Task *queue_pop(Queue *queue);

#endif
