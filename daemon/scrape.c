/*
 * Only a request's first line matters. The reply waits for the end of the headers, so that closing resets nothing.
 */
#include "daemon/scrape.h"

#include "daemon/figures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPEN = 32, LARGEST_REQUEST = 16 << 10 };

struct Scrape {
    Scrapes *all;
    Channel channel;
    uint64_t deadline;
    bool is_answered;
    TAILQ_ENTRY(Scrape) link;
};

static void end(Scrape *scrape)
{
    TAILQ_REMOVE(&scrape->all->open, scrape, link);
    scrape->all->count--;
    channel_close(&scrape->channel);
}

static bool starts_with(const Buffer *request, const char *text)
{
    return request->size >= strlen(text) && memcmp(request->data, text, strlen(text)) == 0;
}

static bool contains(const Buffer *request, const char *text)
{
    return request->size > 0 && memmem(request->data, request->size, text, strlen(text));
}

static void answer(Scrape *scrape, const Buffer *request)
{
    static const char hint[] = "Only GET /metrics is served here.\n";
    const char *status = "200 OK";
    Buffer body = {0};

    if (request->size > LARGEST_REQUEST)
        status = "431 Request Header Fields Too Large";
    else if (!starts_with(request, "GET "))
        status = "501 Not Implemented";
    else if (!starts_with(request, "GET /metrics ") && !starts_with(request, "GET /metrics?"))
        status = "404 Not Found";
    if (status[0] == '2')
        figures_print(scrape->all->service, &body);
    else
        buffer_append(&body, hint, strlen(hint));

    char head[256];
    snprintf(head, sizeof head,
             "HTTP/1.1 %s\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: %zu\r\n"
             "Connection: close\r\n\r\n",
             status, body.size);
    Buffer *output = &scrape->channel.output;
    buffer_append(output, head, strlen(head));
    buffer_append(output, body.data, body.size);
    output->failed |= body.failed;
    buffer_free(&body);

    scrape->is_answered = true;
    channel_set_reading(&scrape->channel, false);
    channel_flush(&scrape->channel);
}

static void on_event(Channel *channel)
{
    Scrape *scrape = CONTAINER_OF(channel, Scrape, channel);
    const Buffer *request = &channel->inbox.buffer;

    if (channel->state == CHANNEL_CLOSED) {
        channel_free(channel);
        free(scrape);
        return;
    }
    if (!scrape->is_answered &&
        (request->size > LARGEST_REQUEST || contains(request, "\r\n\r\n") || contains(request, "\n\n")))
        answer(scrape, request);

    if (channel->error || channel->ended) {
        end(scrape);
    } else if (scrape->is_answered && channel_backlog(channel) == 0) {
        channel_finish(channel);
        end(scrape);
    }
}

static void on_timer(uv_timer_t *timer)
{
    Scrapes *scrapes = CONTAINER_OF(timer, Scrapes, timer);
    uint64_t now = uv_now(timer->loop);
    Scrape *oldest;

    while ((oldest = TAILQ_FIRST(&scrapes->open)) && oldest->deadline <= now)
        end(oldest);
    if (oldest)
        uv_timer_start(timer, on_timer, oldest->deadline - now, 0);
}

void scrapes_init(Scrapes *scrapes, uv_loop_t *loop, const Service *service)
{
    *scrapes = (Scrapes){.service = service};
    TAILQ_INIT(&scrapes->open);
    uv_timer_init(loop, &scrapes->timer);
}

void scrapes_accept(Scrapes *scrapes, Peer peer)
{
    uv_timer_t *timer = &scrapes->timer;
    uint64_t timeout = scrapes->service->settings->client_timeout;
    Scrape *scrape = malloc(sizeof *scrape);
    if (!scrape) {
        peer_close(peer);
        return;
    }
    *scrape = (Scrape){.all = scrapes, .deadline = uv_now(timer->loop) + timeout};
    if (!channel_open(&scrape->channel, timer->loop, peer, &inbox_wide_limits, on_event)) {
        free(scrape);
        return;
    }

    if (scrapes->count == MOST_OPEN)
        end(TAILQ_FIRST(&scrapes->open));
    TAILQ_INSERT_TAIL(&scrapes->open, scrape, link);
    scrapes->count++;
    channel_set_reading(&scrape->channel, true);
    if (!uv_is_active((uv_handle_t *)timer))
        uv_timer_start(timer, on_timer, timeout, 0);
}

void scrapes_close(Scrapes *scrapes)
{
    for (Scrape *oldest; (oldest = TAILQ_FIRST(&scrapes->open));)
        end(oldest);
    uv_close((uv_handle_t *)&scrapes->timer, NULL);
}
