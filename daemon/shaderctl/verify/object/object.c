#include "daemon/shaderctl/verify/object/containers.h"

enum { ABI_AMDHSA = 64, ABI_AMDPAL = 65 };

static bool check(const Binary *binary, VerifyReport *report, RpcError *error)
{
    switch (binary->header.e_ident[EI_OSABI]) {
    case ABI_AMDHSA: return amdhsa_check(binary, report, error);
    case ABI_AMDPAL: return amdpal_check(binary, report, error);
    default: return RPC_FAIL(error, RPC_UNSUPPORTED, "the code object is neither amdhsa nor amdpal");
    }
}

bool verify_object(const uint8_t *data, size_t size, VerifyReport *report, RpcError *error)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    if (!zone)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    Binary binary;
    bool done = binary_open(data, size, zone, &binary, error) && check(&binary, report, error);
    msgpack_zone_free(zone);
    return done;
}
