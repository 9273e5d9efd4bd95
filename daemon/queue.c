/*
 * A ring of lines for each priority.
 */
#include "daemon/queue.h"

size_t queue_rank(RpcPriority priority)
{
    static const size_t ranks[RPC_PRIORITY_COUNT] = {[RPC_URGENT] = 0, [RPC_NORMAL] = 1, [RPC_BACKGROUND] = 2};
    return ranks[priority];
}

void queue_init(Queue *queue)
{
    queue->count = 0;
    for (size_t rank = 0; rank < RPC_PRIORITY_COUNT; rank++)
        TAILQ_INIT(&queue->turns[rank]);
}

void queue_init_line(Line *line, RpcPriority priority)
{
    TAILQ_INIT(&line->tasks);
    line->priority = priority;
}

void queue_push(Queue *queue, Task *task)
{
    Line *line = task->line;
    if (TAILQ_EMPTY(&line->tasks))
        TAILQ_INSERT_TAIL(&queue->turns[queue_rank(line->priority)], line, in_turn);
    TAILQ_INSERT_TAIL(&line->tasks, task, in_line);
    task->queued = true;
    queue->count++;
}

void queue_push_first(Queue *queue, Task *task)
{
    Line *line = task->line;
    size_t rank = queue_rank(line->priority);
    if (!TAILQ_EMPTY(&line->tasks))
        TAILQ_REMOVE(&queue->turns[rank], line, in_turn);
    TAILQ_INSERT_HEAD(&queue->turns[rank], line, in_turn);
    TAILQ_INSERT_HEAD(&line->tasks, task, in_line);
    task->queued = true;
    queue->count++;
}

void queue_remove(Queue *queue, Task *task)
{
    Line *line = task->line;
    TAILQ_REMOVE(&line->tasks, task, in_line);
    if (TAILQ_EMPTY(&line->tasks))
        TAILQ_REMOVE(&queue->turns[queue_rank(line->priority)], line, in_turn);
    task->queued = false;
    queue->count--;
}

Task *queue_pop(Queue *queue)
{
    for (size_t rank = 0; rank < RPC_PRIORITY_COUNT; rank++) {
        Line *line = TAILQ_FIRST(&queue->turns[rank]);
        if (!line)
            continue;
        Task *task = TAILQ_FIRST(&line->tasks);
        TAILQ_REMOVE(&queue->turns[rank], line, in_turn);
        TAILQ_INSERT_TAIL(&queue->turns[rank], line, in_turn);
        queue_remove(queue, task);
        return task;
    }
    return NULL;
}
