/*
 * Cuts a JSON file into values without parsing them, so that a list of any length takes the memory of one element, and
 * a mistake in an element costs only that one. The file is UTF-8, or UTF-16 if it starts with a byte order mark.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_JSON_STREAM_H
#define DAEMON_SHADERCTL_WARM_INPUT_JSON_STREAM_H

#include "protocol/buffer.h"
#include "protocol/error.h"

#include <stdio.h>

enum { LARGEST_JSON_VALUE = 1 << 20 };

typedef struct {
    FILE *file;
    enum { JSON_UTF8, JSON_UTF16_LITTLE, JSON_UTF16_BIG } encoding;
    int next; /* a code unit, or EOF */
    uint64_t line;
    Buffer value; /* the last one cut, as a C string */
    uint64_t value_line;
} JsonStream;

/* It reads from a copy of the descriptor. Close it even if this fails. */
bool json_stream_open(JsonStream *stream, int fd, RpcError *error);
void json_stream_close(JsonStream *stream);

/* Steps over white space, and then over `mark` if that comes next. EOF is a mark too. */
bool json_stream_accept(JsonStream *stream, int mark);
bool json_stream_expect(JsonStream *stream, int mark, RpcError *error);

bool json_stream_cut(JsonStream *stream, RpcError *error);

#endif
