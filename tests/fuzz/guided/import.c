/*
 * The import target: a file, through warm-up's readers to pipelines, and those through the daemon's reader of requests.
 *
 * Few mutants of an archive keep its sizes and checksums, so an input may instead be bare entries, each a line break,
 * "@", a digit for its tag, its hash and its payload. These are dealt into two archives with sound headers. For the
 * same reason a bundle is read twice: as it is, and with its checksums made right.
 */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/shaderctl/files.h"
#include "daemon/shaderctl/warm/input/fossilize/blocks.h"
#include "daemon/shaderctl/warm/input/inputs.h"
#include "daemon/state.h"
#include "tests/fuzz/guided/bundles.h"
#include "tests/fuzz/guided/finding.h"

enum { PATH_SIZE = 64 };

static const char *const names[] = {"input", "sibling", "a.spv", "b.json"};
static char folder[] = "/tmp/shaderd-import-XXXXXX", paths[COUNT(names)][PATH_SIZE];

static void put_file(const char *path, const void *data, size_t size)
{
    unlink(path);
    FILE *file = fopen(path, "wb");
    require(file && (size == 0 || fwrite(data, size, 1, file) == 1) && fclose(file) == 0, "a file can be written",
            path);
}

static void remove_folder(void)
{
    for (size_t i = 0; i < COUNT(names); i++)
        unlink(paths[i]);
    rmdir(folder);
}

/* It holds a module and a state for manifests to name. */
static void make_folder(void)
{
    Buffer module = {0};
    RpcError error;
    require(mkdtemp(folder) && atexit(remove_folder) == 0, "there is a temporary folder", folder);
    for (size_t i = 0; i < COUNT(names); i++)
        snprintf(paths[i], PATH_SIZE, "%s/%s", folder, names[i]);
    require(files_read(BUILD_DIR "/spirv/service_specs.spv", &module, &error), "the module is built", error.message);
    put_file(paths[2], module.data, module.size);
    put_file(paths[3], "{}", 2);
    buffer_free(&module);
}

static void check_blocks(Payload text)
{
    Blocks blocks = {0};
    json_t *plain = json_loadb((const char *)text.data, text.size, 0, NULL), *quick = blocks_parse(&blocks, text);
    require(!quick || json_equal(plain, quick), "parsing by blocks gives Jansson's own tree", "");
    json_decref(plain);
    json_decref(quick);
    blocks_free(&blocks);
}

static void frame_entries(const uint8_t *data, size_t size, Buffer archives[2])
{
    enum { MARK_SIZE = 2, NAME_SIZE = 17 };
    const uint8_t *end = data + size;
    for (size_t i = 0; i < 2; i++)
        buffer_append(&archives[i],
                      "\x81"
                      "FOSSILIZEDB\0\0\0\6",
                      16);

    for (size_t count = 0; end - data >= MARK_SIZE + NAME_SIZE; count++) {
        const uint8_t *payload = data + MARK_SIZE + NAME_SIZE, *next = memmem(payload, end - payload, "\n@", MARK_SIZE);
        uint32_t length = (uint32_t)((next ? next : end) - payload), numbers[] = {length, 1, 0, length};
        Buffer *archive = &archives[count % 2];
        buffer_append(archive, "00000000000000000000000", 23);
        buffer_append(archive, data + MARK_SIZE, NAME_SIZE);
        buffer_append(archive, numbers, sizeof numbers);
        buffer_append(archive, payload, length);
        if (data[MARK_SIZE] == '6')
            check_blocks((Payload){payload, length});
        data = payload + length;
    }
}

static void check_fault(const RpcError *fault)
{
    require(fault->code != RPC_INTERNAL, "the reader finds no fault in itself", fault->message);
    require(fault->message[0], "a loss has a cause", "");
    for (const char *letter = fault->message; *letter; letter++)
        require((uint8_t)*letter >= ' ' && *letter != 0x7f, "a cause has no control character", "");
}

/* What a manifest says is passed on unjudged. Of a capture, the daemon may refuse values, but never our spelling. */
static void check_request(const Pipeline *pipeline, bool is_captured)
{
    RpcCompile request = {.target = "gfx1030",
                          .stages = pipeline->stages,
                          .stage_count = pipeline->stage_count,
                          .state = pipeline->state.type == MSGPACK_OBJECT_NIL ? NULL : &pipeline->state};
    Buffer message = {0};
    rpc_write_compile(&message, 1, &request);
    require(pipeline->stage_count > 0, "a pipeline has a stage", "");

    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object object;
    RpcCall call;
    RpcError error = {0};
    if (is_captured) {
        require(msgpack_unpack((const char *)message.data, message.size, NULL, zone, &object) ==
                        MSGPACK_UNPACK_SUCCESS &&
                    rpc_read_call(&object, &call, &error) && rpc_read_compile(&call.params, zone, &request, &error),
                "the daemon reads a captured request", error.message);
        require(state_read(request.state, zone, &(CodegenState){0}, &error) ||
                    !(strstr(error.message, "unknown") || strstr(error.message, "choices") ||
                      strstr(error.message, "lacks")),
                "the daemon knows each name in a captured state", error.message);
    }
    msgpack_zone_free(zone);
    buffer_free(&message);
}

static void import(bool is_captured)
{
    RpcError error;
    Inputs *inputs = inputs_open((const char *[]){paths[0], paths[1], NULL}, (InputWatcher){0}, &error);
    require(inputs, "the inputs can be listed", error.message);

    uint64_t given = 0, most = inputs_count(inputs);
    for (Pipeline *pipeline;; given++) {
        require(inputs_next(inputs, &pipeline, &error), "the stream goes on", error.message);
        require(inputs_count(inputs) <= most, "the total never grows", "");
        most = inputs_count(inputs);
        if (!pipeline)
            break;
        require(pipeline->number == given && pipeline->name[0], "a pipeline has its number and a name", "");
        if (pipeline->is_lost)
            check_fault(&pipeline->fault);
        else
            check_request(pipeline, is_captured);
        pipeline_release(pipeline);
    }
    require(given == most, "the total is what the stream gives", "");
    inputs_close(inputs);
}

/* A manifest's paths must not lead out of the folder, where the outcome would depend on the machine. */
static bool may_name_other_files(const uint8_t *data, size_t size)
{
    return memchr(data, '/', size) || memchr(data, '\\', size);
}

static void import_bundle(const uint8_t *data, size_t size)
{
    uint8_t *bytes = exact_copy(data, size);
    put_file(paths[1], NULL, 0);
    put_file(paths[0], bytes, size);
    bundles_examine(paths[0]);

    bundles_reseal(bytes, size);
    put_file(paths[0], bytes, size);
    bundles_examine(paths[0]);
    import(false);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool is_bare = size >= 2 && memcmp(data, "\n@", 2) == 0;
    bool is_archive = size >= 15 && memcmp(data,
                                           "\x81"
                                           "FOSSILIZEDB\0\0",
                                           15) == 0;
    bool is_module = size >= 4 && memcmp(data, "\x03\x02\x23\x07", 4) == 0;
    bool is_bundle = bundle_has_magic(data, size);
    if (!is_bare && !is_archive && !is_module && !is_bundle && may_name_other_files(data, size))
        return 0;
    if (!paths[0][0])
        make_folder();
    if (is_bundle) {
        import_bundle(data, size);
        return 0;
    }

    Buffer files[2] = {{0}};
    if (is_bare)
        frame_entries(data, size, files);
    else
        buffer_append(&files[0], data, size);
    for (size_t i = 0; i < COUNT(files); i++) {
        put_file(paths[i], files[i].data, files[i].size);
        buffer_free(&files[i]);
    }
    import(is_bare || is_archive);
    return 0;
}
