/*
 * docs/operations.md has the format.
 */
#include "daemon/crash_file.h"

#include "daemon/worker_command.h"
#include "protocol/message.h"

#include <inttypes.h>

enum { VERSION = 1, TYPE_NOTIFICATION = 2 };

void crash_file_write(Buffer *out, const Settings *settings, const char *cause, const Buffer *call)
{
    char identity[IDENTITY_SIZE];
    msgpack_packer packer = pack_into(out);
    msgpack_pack_array(&packer, 3);
    msgpack_pack_int(&packer, TYPE_NOTIFICATION);
    pack_text(&packer, "crash");
    msgpack_pack_array(&packer, 1);

    msgpack_pack_map(&packer, 4);
    pack_uint_field(&packer, "version", VERSION);
    pack_text_field(&packer, "compiler", identity_format(identity));
    pack_text_field(&packer, "cause", cause);
    pack_text(&packer, "limits");
    worker_pack_limits(settings, &packer);
    buffer_append(out, call->data, call->size);
}

static bool refuse(RpcError *error)
{
    return RPC_FAIL(error, RPC_INVALID_REQUEST, "not a crash file of shaderd's, or a damaged one");
}

static bool read_note(const msgpack_object *message, CrashFile *file, RpcError *error)
{
    const msgpack_object *elements = rpc_is_notification(message) ? message->via.array.ptr : NULL;
    if (!elements || !pack_is_text(&elements[1], "crash") || elements[2].type != MSGPACK_OBJECT_ARRAY ||
        elements[2].via.array.size != 1)
        return refuse(error);

    const msgpack_object *note = elements[2].via.array.ptr;
    const msgpack_object *version = pack_find(note, "version", MSGPACK_OBJECT_POSITIVE_INTEGER);
    const msgpack_object *compiler = pack_find(note, "compiler", MSGPACK_OBJECT_STR);
    const msgpack_object *cause = pack_find(note, "cause", MSGPACK_OBJECT_STR);
    const msgpack_object *limits = pack_find(note, "limits", MSGPACK_OBJECT_MAP);
    if (version && version->via.u64 != VERSION)
        return RPC_FAIL(error, RPC_UNSUPPORTED, "a crash file of version %" PRIu64 "; this shaderctl reads version %d",
                        version->via.u64, VERSION);
    if (!version || !compiler || !cause || !limits || !worker_read_limits(limits, &file->settings))
        return refuse(error);
    rpc_escape(file->compiler, sizeof file->compiler, compiler->via.str.ptr, compiler->via.str.size);
    rpc_escape(file->cause, sizeof file->cause, cause->via.str.ptr, cause->via.str.size);
    return true;
}

/* The size of the message at `offset`, or 0 if no whole one is there. */
static size_t measure(const Buffer *contents, size_t offset)
{
    Scan scan;
    scan_start(&scan);
    bool is_whole = offset < contents->size && scan_resume(&scan, contents->data + offset, contents->size - offset,
                                                           &inbox_wide_limits) == SCAN_COMPLETE;
    return is_whole ? scan.size : 0;
}

bool crash_file_read(const Buffer *contents, CrashFile *file, RpcError *error)
{
    size_t note_size = measure(contents, 0);
    msgpack_unpacked note;
    msgpack_unpacked_init(&note);
    bool has_note = note_size > 0 &&
                    msgpack_unpack_next(&note, (const char *)contents->data, note_size, NULL) == MSGPACK_UNPACK_SUCCESS;
    bool valid = has_note ? read_note(&note.data, file, error) : refuse(error);
    msgpack_unpacked_destroy(&note);
    if (!valid)
        return false;

    file->call = (Buffer){.data = contents->data + note_size, .size = measure(contents, note_size)};
    return rpc_peek_id(file->call.data, file->call.size, &(uint64_t){0}) || refuse(error);
}
