/*
 * The compiler's identity: all that shapes a result, apart from the request. It is part of every key.
 */
#ifndef DAEMON_IDENTITY_H
#define DAEMON_IDENTITY_H

enum { IDENTITY_SIZE = 48, IDENTITY_ZSTD_LEVEL = 1 };

/* Of codegen/'s sources. The build defines it. */
extern const char identity_source_hash[];

/* Such as "3f9c0a6e51b7d248-zstd1.5.4-1", which is fit for a file name. Returns `text`. */
const char *identity_format(char text[IDENTITY_SIZE]);

/* For --version. */
void identity_print_version(const char *program);

#endif
