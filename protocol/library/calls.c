/*
 * The client's public calls, each of which only passes a letter.
 */
#include "protocol/library/session.h"

#include <pthread.h>
#include <stdlib.h>

struct ShaderdClient {
    Session *session;
    _Atomic uint64_t last_id;
};

ShaderdClient *shaderd_open(const ShaderdOptions *options)
{
    ShaderdClient *client = calloc(1, sizeof *client);
    if (client && (client->session = session_start(options)))
        return client;
    free(client);
    return NULL;
}

void shaderd_close(ShaderdClient *client)
{
    if (client)
        session_end(client->session);
    free(client);
}

ShaderdResult *shaderd_compile(ShaderdClient *client, const ShaderdRequest *request)
{
    Request *copy = request_create(request, ++client->last_id);
    if (!copy)
        return NULL;

    /* The session will post to our stack, so this thread must outlive the wait. */
    Result *result = copy->result;
    sem_t done;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    sem_init(&done, 0, 0);
    copy->waiter = &done;
    session_post(client->session, &copy->order);
    while (sem_wait(&done) != 0)
        continue;
    sem_destroy(&done);
    pthread_setcancelstate(cancel_state, NULL);
    return &result->shown;
}

uint64_t shaderd_submit(ShaderdClient *client, const ShaderdRequest *request)
{
    uint64_t id = ++client->last_id;
    Request *copy = request_create(request, id);
    if (!copy)
        return 0;
    session_post(client->session, &copy->order);
    return id;
}

ShaderdResult *shaderd_poll(ShaderdClient *client)
{
    Result *result = session_take(client->session);
    return result ? &result->shown : NULL;
}

int shaderd_descriptor(const ShaderdClient *client)
{
    return session_descriptor(client->session);
}

static bool post_order(ShaderdClient *client, OrderKind kind, uint64_t id)
{
    Order *order = malloc(sizeof *order);
    if (!order)
        return false;
    *order = (Order){.kind = kind, .id = id};
    session_post(client->session, order);
    return true;
}

bool shaderd_cancel(ShaderdClient *client, uint64_t id)
{
    return post_order(client, ORDER_CANCEL, id);
}

bool shaderd_promote(ShaderdClient *client, uint64_t id)
{
    return post_order(client, ORDER_PROMOTE, id);
}
