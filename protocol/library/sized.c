/*
 * Each such struct starts with its size.
 */
#include "protocol/library/sized.h"

#include <string.h>

enum { LARGEST_STRUCT = 4096 };

bool sized_read(const char *name, size_t least, size_t size, void *out, const void *given, RpcError *error)
{
    size_t given_size;
    memset(out, 0, size);
    if (!given)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the %s is NULL", name);

    memcpy(&given_size, given, sizeof given_size);
    if (given_size < least || given_size > LARGEST_STRUCT)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "struct_size is %zu: set it to sizeof(%s)", given_size, name);
    memcpy(out, given, given_size < size ? given_size : size);
    for (size_t at = size; at < given_size; at++)
        if (((const uint8_t *)given)[at])
            return RPC_FAIL(error, RPC_INVALID_REQUEST,
                            "the %s sets a member that libshaderd " SHADERD_VERSION " lacks", name);
    return true;
}
