/*
 * A value ends where its brackets or quotes close. All else about it is left to Jansson.
 */
#include "daemon/shaderctl/warm/input/json_stream.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static void advance(JsonStream *stream)
{
    stream->line += stream->next == '\n';
    int first = stream->next = getc_unlocked(stream->file);
    if (stream->encoding != JSON_UTF8 && first != EOF) {
        int second = getc_unlocked(stream->file);
        bool is_big = stream->encoding == JSON_UTF16_BIG;
        stream->next = second == EOF ? EOF : is_big ? first << 8 | second : second << 8 | first;
    }
}

bool json_stream_open(JsonStream *stream, int fd, RpcError *error)
{
    int copy = dup(fd);
    *stream = (JsonStream){.file = copy < 0 ? NULL : fdopen(copy, "rb"), .line = 1};
    if (!stream->file) {
        rpc_set_error(error, RPC_NOT_FOUND, "cannot read it: %s", strerror(errno));
        if (copy >= 0)
            close(copy);
        return false;
    }

    char head[3] = "";
    bool has_mark = fread(head, 1, sizeof head, stream->file) == sizeof head && !memcmp(head, "\xef\xbb\xbf", 3);
    stream->encoding = !memcmp(head, "\xff\xfe", 2)   ? JSON_UTF16_LITTLE
                       : !memcmp(head, "\xfe\xff", 2) ? JSON_UTF16_BIG
                                                      : JSON_UTF8;
    fseek(stream->file, has_mark ? 3 : stream->encoding != JSON_UTF8 ? 2 : 0, SEEK_SET);
    advance(stream);
    return true;
}

void json_stream_close(JsonStream *stream)
{
    if (stream->file)
        fclose(stream->file);
    buffer_free(&stream->value);
}

static bool is_one_of(int unit, const char *marks)
{
    return unit > 0 && unit < 0x80 && strchr(marks, unit);
}

static void skip_space(JsonStream *stream)
{
    while (is_one_of(stream->next, " \t\r\n"))
        advance(stream);
}

bool json_stream_accept(JsonStream *stream, int mark)
{
    skip_space(stream);
    if (stream->next != mark)
        return false;
    advance(stream);
    return true;
}

static bool fail_at(const JsonStream *stream, const char *wanted, RpcError *error)
{
    return RPC_FAIL(error, RPC_INVALID_REQUEST, "line %" PRIu64 ": %s %s", stream->line,
                    stream->next == EOF ? "the file ends before" : "expected", wanted);
}

bool json_stream_expect(JsonStream *stream, int mark, RpcError *error)
{
    const char quoted[] = {'\'', (char)mark, '\'', '\0'};
    return json_stream_accept(stream, mark) || fail_at(stream, mark == EOF ? "the end of the file" : quoted, error);
}

/* JSON's own escapes are UTF-16, so no other conversion is needed. */
static void keep_unit(JsonStream *stream)
{
    char text[8] = {(char)stream->next};
    bool is_plain = stream->next != 0 && (stream->encoding == JSON_UTF8 || stream->next < 0x80);
    int length = is_plain ? 1 : snprintf(text, sizeof text, "\\u%04x", (uint16_t)stream->next);
    buffer_append(&stream->value, text, (size_t)length);
    advance(stream);
}

bool json_stream_cut(JsonStream *stream, RpcError *error)
{
    bool is_quoted = false, is_escaped = false;
    size_t depth = 0;

    skip_space(stream);
    buffer_clear(&stream->value);
    stream->value_line = stream->line;
    while (is_quoted || depth > 0 || (stream->next != EOF && !is_one_of(stream->next, ",:]} \t\r\n"))) {
        int unit = stream->next;
        if (unit == EOF || stream->value.size >= LARGEST_JSON_VALUE)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "line %" PRIu64 ": the value that starts here does not end %s",
                            stream->value_line, unit == EOF ? "before the file does" : "within the limit of 1 MiB");
        /* No string spans lines, so a lost quote need not spoil the elements that follow. */
        if (is_quoted)
            is_quoted = (is_escaped || unit != '"') && unit != '\n';
        else if (unit == '"')
            is_quoted = true;
        else
            depth += (size_t)((unit == '{' || unit == '[') - (unit == '}' || unit == ']'));
        is_escaped = is_quoted && !is_escaped && unit == '\\';
        keep_unit(stream);
        if (stream->value.failed)
            break;
        if (!is_quoted && depth == 0 && is_one_of(unit, "\"]}"))
            break;
    }

    buffer_append(&stream->value, "", 1);
    if (stream->value.failed)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    return stream->value.size > 1 || fail_at(stream, "a value", error);
}
