/*
 * The daemon's counters and gauges, for "stats" and for Prometheus.
 */
#ifndef DAEMON_FIGURES_H
#define DAEMON_FIGURES_H

#include "daemon/service.h"

/* The map of "stats". */
void figures_pack(const Service *service, msgpack_packer *packer);

/* Prometheus's text format, version 0.0.4. */
void figures_print(const Service *service, Buffer *text);

#endif
