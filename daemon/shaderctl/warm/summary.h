/*
 * The end of a warm-up: what was lost, on standard error, and one line of counts on standard output.
 */
#ifndef DAEMON_SHADERCTL_WARM_SUMMARY_H
#define DAEMON_SHADERCTL_WARM_SUMMARY_H

#include "daemon/shaderctl/warm/tally.h"

bool summary_print_losses(const Tally *tally, RpcError *error);
void summary_print_counts(const Tally *tally, uint64_t pipelines, uint64_t total, uint64_t elapsed_ms);
void summary_print_json(const Tally *tally, uint64_t total);

#endif
