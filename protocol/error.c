/*
 * Errors, and the escaping that keeps their messages plain text.
 */
#include "protocol/error.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

const char *const rpc_code_names[RPC_CODE_COUNT] = {
    [RPC_INVALID_REQUEST] = "invalid_request",
    [RPC_INVALID_SPIRV] = "invalid_spirv",
    [RPC_UNSUPPORTED] = "unsupported",
    [RPC_LIMIT] = "limit",
    [RPC_NOT_FOUND] = "not_found",
    [RPC_MISSING_MODULE] = "missing_module",
    [RPC_CANCELLED] = "cancelled",
    [RPC_DEADLINE] = "deadline",
    [RPC_BUSY] = "busy",
    [RPC_CRASHED] = "crashed",
    [RPC_INTERNAL] = "internal",
};

/* Leaves out controls, line separators, changes of direction and surrogates. */
static bool is_printable(uint32_t code_point)
{
    static const uint32_t ranges[][2] = {
        {0x20, 0x7e}, {0xa0, 0x2027}, {0x202f, 0x2065}, {0x206a, 0xd7ff}, {0xe000, 0x10ffff}};

    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (code_point >= ranges[i][0] && code_point <= ranges[i][1])
            return true;
    return false;
}

/* The length of the printable character that `text` starts with, or 0. */
static size_t printable_length(const uint8_t *text, size_t size)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};

    if (text[0] < 0x80)
        return is_printable(text[0]);
    size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    if (text[0] < 0xc0 || text[0] >= 0xf8 || length > size)
        return 0;

    uint32_t code_point = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code_point = code_point << 6 | (text[i] & 0x3f);
    }
    return code_point >= least[length] && is_printable(code_point) ? length : 0;
}

void rpc_escape(char *out, size_t capacity, const char *text, size_t size)
{
    enum { ESCAPE_LENGTH = 4 };
    size_t used = 0;

    for (size_t at = 0; at < size;) {
        size_t length = printable_length((const uint8_t *)text + at, size - at);
        if (used + (length ? length : ESCAPE_LENGTH) >= capacity)
            break;
        if (length) {
            memcpy(out + used, text + at, length);
            used += length;
            at += length;
        } else {
            used += (size_t)snprintf(out + used, ESCAPE_LENGTH + 1, "\\x%02x", (uint8_t)text[at++]);
        }
    }
    out[used] = '\0';
}

void rpc_set_error(RpcError *error, RpcCode code, const char *format, ...)
{
    char raw[RPC_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    error->code = code;
    rpc_escape(error->message, sizeof error->message, raw, strlen(raw));
}

void rpc_list_in_error(RpcError *error, size_t index, const char *name)
{
    rpc_set_error(error, error->code, "%s%s %s", error->message, index ? "," : "", name);
}
