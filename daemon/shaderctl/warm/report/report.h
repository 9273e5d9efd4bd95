/*
 * One self-contained HTML page of a warm-up's results.
 */
#ifndef DAEMON_SHADERCTL_WARM_REPORT_REPORT_H
#define DAEMON_SHADERCTL_WARM_REPORT_REPORT_H

#include "daemon/shaderctl/warm/tally.h"

#include <stdio.h>

/* All zeros may be closed. */
typedef struct {
    const char *path;
    const Targets *targets;
    FILE *draft;
    bool has_fault;
    RpcError fault; /* of the first result that could not be measured */
} Report;

/* Fails at once if the page could not be written in the end. */
bool report_open(Report *report, const char *path, const Targets *targets, RpcError *error);
void report_close(Report *report);

/* Takes an outcome that has a result. */
void report_add(Report *report, const Outcome *outcome);

/* Only this touches the file. */
bool report_finish(Report *report, const Tally *tally, uint64_t total, RpcError *error);

#endif
