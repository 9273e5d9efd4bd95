#include "daemon/shaderctl/json.h"

#include "daemon/shaderctl/files.h"
#include "protocol/json.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

bool json_read_file(const char *path, msgpack_zone *zone, msgpack_object *object, RpcError *error)
{
    Buffer file = {0};
    bool done =
        files_read(path, &file, error) && (json_parse((const char *)file.data, file.size, zone, object, error) ||
                                           RPC_FAIL(error, error->code, "%s: %s", path, error->message));
    buffer_free(&file);
    return done;
}

void json_print_text(FILE *out, const char *text, size_t size)
{
    char escaped[4 * PATH_MAX];
    rpc_escape(escaped, sizeof escaped, text, size);
    putc('"', out);
    for (const char *letter = escaped; *letter; letter++)
        fprintf(out, *letter == '"' || *letter == '\\' ? "\\%c" : "%c", *letter);
    putc('"', out);
}

static void print_map(FILE *out, msgpack_object_map map)
{
    putc('{', out);
    for (uint32_t i = 0; i < map.size; i++) {
        const msgpack_object *key = &map.ptr[i].key;
        fputs(i ? ", " : "", out);
        json_print_text(out, key->via.str.ptr, key->type == MSGPACK_OBJECT_STR ? key->via.str.size : 0);
        fputs(": ", out);
        json_print(out, &map.ptr[i].val);
    }
    putc('}', out);
}

static void print_list(FILE *out, msgpack_object_array list)
{
    putc('[', out);
    for (uint32_t i = 0; i < list.size; i++) {
        fputs(i ? ", " : "", out);
        json_print(out, &list.ptr[i]);
    }
    putc(']', out);
}

static void print_hex(FILE *out, msgpack_object_bin bytes)
{
    putc('"', out);
    for (uint32_t i = 0; i < bytes.size; i++)
        fprintf(out, "%02x", (uint8_t)bytes.ptr[i]);
    putc('"', out);
}

void json_print(FILE *out, const msgpack_object *value)
{
    switch (value->type) {
    case MSGPACK_OBJECT_BOOLEAN: fputs(value->via.boolean ? "true" : "false", out); break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER: fprintf(out, "%" PRIu64, value->via.u64); break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: fprintf(out, "%" PRId64, value->via.i64); break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: fprintf(out, isfinite(value->via.f64) ? "%.9g" : "null", value->via.f64); break;
    case MSGPACK_OBJECT_STR: json_print_text(out, value->via.str.ptr, value->via.str.size); break;
    case MSGPACK_OBJECT_BIN: print_hex(out, value->via.bin); break;
    case MSGPACK_OBJECT_ARRAY: print_list(out, value->via.array); break;
    case MSGPACK_OBJECT_MAP: print_map(out, value->via.map); break;
    default: fputs("null", out); break;
    }
}
