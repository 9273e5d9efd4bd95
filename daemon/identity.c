/*
 * The identity. zstd's version is asked for at run time, since a shared library can be upgraded under us.
 */
#include "daemon/identity.h"

#include "codegen/compile.h"
#include "protocol/message.h"

#include <stdio.h>
#include <zstd.h>

const char *identity_format(char text[IDENTITY_SIZE])
{
    snprintf(text, IDENTITY_SIZE, "%s-zstd%s-%d", identity_source_hash, ZSTD_versionString(), IDENTITY_ZSTD_LEVEL);
    return text;
}

void identity_print_version(const char *program)
{
    char identity[IDENTITY_SIZE];
    printf("%s %s (protocol %d, ABI %d, compiler %s)\n", program, SHADERD_VERSION, RPC_PROTOCOL_VERSION,
           CODEGEN_ABI_VERSION, identity_format(identity));
}
