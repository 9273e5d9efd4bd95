/*
 * Just enough HTTP for Prometheus: GET /metrics, and one request to a connection.
 */
#ifndef DAEMON_SCRAPE_H
#define DAEMON_SCRAPE_H

#include "daemon/service.h"

typedef struct Scrape Scrape;

typedef struct {
    const Service *service;
    TAILQ_HEAD(, Scrape) open; /* the oldest first */
    size_t count;
    uv_timer_t timer;
} Scrapes;

void scrapes_init(Scrapes *scrapes, uv_loop_t *loop, const Service *service);
void scrapes_accept(Scrapes *scrapes, Peer peer);
void scrapes_close(Scrapes *scrapes);

#endif
