/*
 * Errors, as the wire carries them. A message may quote anything that a user sent, and is always safe to print.
 */
#ifndef PROTOCOL_ERROR_H
#define PROTOCOL_ERROR_H

#include <stdbool.h>
#include <stddef.h>

enum { RPC_MESSAGE_SIZE = 768 };

typedef enum {
    RPC_INVALID_REQUEST,
    RPC_INVALID_SPIRV,
    RPC_UNSUPPORTED,
    RPC_LIMIT,
    RPC_NOT_FOUND,
    RPC_MISSING_MODULE,
    RPC_CANCELLED,
    RPC_DEADLINE,
    RPC_BUSY,
    RPC_CRASHED,
    RPC_INTERNAL,
    RPC_CODE_COUNT,
} RpcCode;

extern const char *const rpc_code_names[RPC_CODE_COUNT];

typedef struct {
    RpcCode code;
    char message[RPC_MESSAGE_SIZE];
} RpcError;

/* The arguments may point into the error's present message. */
__attribute__((format(printf, 3, 4))) void rpc_set_error(RpcError *error, RpcCode code, const char *format, ...);

/* Adds the next name of a list to the message. */
void rpc_list_in_error(RpcError *error, size_t index, const char *name);

/* For `return RPC_FAIL(...)`. A macro, so that static analysis sees the value. */
#define RPC_FAIL(error, code, ...) (rpc_set_error(error, code, __VA_ARGS__), false)

/*
 * Copies text as one line of valid UTF-8, with \xNN for each byte of anything else or of a control character. It is
 * cut to fit, and ends in a zero. Escaping twice changes nothing.
 */
void rpc_escape(char *out, size_t capacity, const char *text, size_t size);

#endif
