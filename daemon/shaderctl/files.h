/*
 * Whole files, in and out. The path "-" is standard input or output.
 */
#ifndef DAEMON_SHADERCTL_FILES_H
#define DAEMON_SHADERCTL_FILES_H

#include "protocol/buffer.h"
#include "protocol/error.h"

bool files_read(const char *path, Buffer *contents, RpcError *error);

/* A regular file is replaced whole or not at all. A device, a FIFO or an open descriptor is written to. */
bool files_write(const char *path, const uint8_t *data, size_t size, RpcError *error);

/* The same, for contents that need not fit in memory: all of the file `source`. */
bool files_copy(const char *path, int source, RpcError *error);

/* Fails as a later write most likely would, and changes nothing. */
bool files_check_writable(const char *path, RpcError *error);

/* Exactly those bytes. Sets errno, which is ENODATA if the file ends before them. */
bool files_read_at(int fd, uint64_t offset, void *out, size_t size);

bool files_are_same(const char *a, const char *b);

#endif
