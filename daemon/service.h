/*
 * The methods of docs/protocol.md.
 */
#ifndef DAEMON_SERVICE_H
#define DAEMON_SERVICE_H

#include "daemon/farm/farm.h"
#include "daemon/identity.h"
#include "daemon/jobs.h"
#include "daemon/modules.h"
#include "daemon/mounts.h"
#include "daemon/request.h"

typedef struct {
    const Settings *settings;
    char identity[IDENTITY_SIZE];
    Codegen *codegen; /* only for keys */
    Modules modules;
    Jobs jobs;
    Mounts mounts;
    Farm *farm; /* NULL without --farm */
    Tally tally;
    size_t connections;
    bool stopping; /* by a signal or by "stop"; from then on new work is refused */
} Service;

bool service_init(Service *service, uv_loop_t *loop, const Settings *settings);

/* Ends the work that no client waits for. Call it once, before jobs_finish. */
void service_stop(Service *service);

/* Once the loop has run out. */
void service_free(Service *service);

/* Replies once, now or later, or else returns the error to refuse the message with. A notification gets nothing. */
bool service_call(Service *service, Caller *caller, const InboxMessage *message, RpcError *error);

/* Drops the requests and the bundles of a caller that is gone. */
void service_forget(Service *service, Caller *caller);

#endif
