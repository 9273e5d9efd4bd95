/*
 * A crash file is two MessagePack-RPC messages: a notification that says what happened, and the "compile" call with its
 * modules. So a worker, or any daemon, can read one as it is.
 */
#ifndef DAEMON_CRASH_FILE_H
#define DAEMON_CRASH_FILE_H

#include "daemon/identity.h"
#include "daemon/settings.h"

#define CRASH_FILE_SUFFIX ".crash"

typedef struct {
    char compiler[IDENTITY_SIZE];
    char cause[RPC_MESSAGE_SIZE];
    Settings settings; /* only the limits on one compile */
    Buffer call;       /* points into the file's contents */
} CrashFile;

void crash_file_write(Buffer *out, const Settings *settings, const char *cause, const Buffer *call);
bool crash_file_read(const Buffer *contents, CrashFile *file, RpcError *error);

#endif
