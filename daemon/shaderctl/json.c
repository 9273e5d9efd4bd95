#include "daemon/shaderctl/json.h"

#include "daemon/shaderctl/files.h"
#include "protocol/json.h"

bool json_read_file(const char *path, msgpack_zone *zone, msgpack_object *object, RpcError *error)
{
    Buffer file = {0};
    bool done =
        files_read(path, &file, error) && (json_parse((const char *)file.data, file.size, zone, object, error) ||
                                           RPC_FAIL(error, error->code, "%s: %s", path, error->message));
    buffer_free(&file);
    return done;
}
