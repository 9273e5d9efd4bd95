/*
 * A module is judged here only as far as finding its entry points needs. The rest is the compiler's to say.
 */
#include "daemon/shaderctl/warm/input/modules.h"

#include "codegen/compile.h"
#include "daemon/shaderctl/files.h"
#include "daemon/shaderctl/warm/input/stages.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spirv/unified1/spirv.h>
#include <string.h>
#include <unistd.h>

bool modules_has_magic(const uint8_t *bytes, size_t size)
{
    return size >= 4 && (memcmp(bytes, "\x03\x02\x23\x07", 4) == 0 || memcmp(bytes, "\x07\x23\x02\x03", 4) == 0);
}

static bool check_file(const struct stat *status, RpcError *error)
{
    if (!S_ISREG(status->st_mode))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "it is not a regular file");
    return status->st_size <= LARGEST_MODULE ||
           RPC_FAIL(error, RPC_LIMIT, "it is past the limit of %d MiB for a module", LARGEST_MODULE_MIB);
}

static Module *read_file(const char *path, size_t size, RpcError *error)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    Module *module = fd < 0 ? NULL : module_new(size);
    if (!module || !files_read_at(fd, 0, module->bytes, size)) {
        rpc_set_error(error, RPC_NOT_FOUND, "cannot read it: %s", strerror(errno));
        module_release(module);
        module = NULL;
    }
    if (fd >= 0)
        close(fd);
    return module;
}

Module *modules_load(Catalog *catalog, const char *path, RpcError *error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        rpc_set_error(error, RPC_NOT_FOUND, "cannot read it: %s", strerror(errno));
        return NULL;
    }
    RecentKey key = {.is_file = true, .space = status.st_dev, .id = status.st_ino};
    const Decoded *known = recent_find(&catalog->recent, key);
    if (known && known->module)
        return known->module;

    Module *module = check_file(&status, error) ? read_file(path, (size_t)status.st_size, error) : NULL;
    if (module)
        recent_keep(&catalog->recent, key, (Decoded){.module = module, .weight = module->size});
    return module;
}

static const char *why_no_entry_point(const Module *module)
{
    if (module->size == 0)
        return "the file is empty";
    if (!modules_has_magic(module->bytes, module->size))
        return "the file is not SPIR-V: it lacks the magic number";
    return module->size % sizeof(uint32_t) ? "the module's size is not a multiple of four bytes"
                                           : "the module has no entry point";
}

/* Returns whether there are any. */
static bool list_entry_points(Catalog *catalog, File file, const uint8_t *bytes, size_t size)
{
    size_t previous = 0;
    for (CodegenEntryPoint entry = {0}; codegen_next_entry_point(bytes, size, &entry); previous = entry.word)
        catalog_add(catalog, ITEM_ENTRY_POINT, file, previous, NULL);
    return previous != 0;
}

/* Entry points stand in a row, so it has all if it has one and shows that the next instruction is none. */
static bool has_all_entry_points(const uint8_t *head, size_t size)
{
    CodegenEntryPoint last = {0};
    uint32_t word;
    while (codegen_next_entry_point(head, size, &last))
        continue;
    if (last.word == 0 || head[0] != (uint8_t)SpvMagicNumber)
        return false;

    memcpy(&word, head + last.word * sizeof word, sizeof word);
    size_t next = (last.word + (le32toh(word) >> SpvWordCountShift)) * sizeof word;
    if (next >= size)
        return false;
    memcpy(&word, head + next, sizeof word);
    return (le32toh(word) & SpvOpCodeMask) != SpvOpEntryPoint;
}

void modules_list(Catalog *catalog, File file, const uint8_t *head, size_t head_size)
{
    if (has_all_entry_points(head, head_size)) {
        list_entry_points(catalog, file, head, head_size);
        return;
    }

    RpcError error;
    const Module *module = modules_load(catalog, file.path, &error);
    if (!module)
        catalog_add_loss(catalog, file, error.code, "%s", error.message);
    else if (!list_entry_points(catalog, file, module->bytes, module->size))
        catalog_add_loss(catalog, file, RPC_INVALID_SPIRV, "%s", why_no_entry_point(module));
}

void modules_read(Catalog *catalog, const Item *item, Pipeline *pipeline)
{
    const char *path = pipeline->name;
    CodegenEntryPoint entry = {.word = item->number};
    Module *module = modules_load(catalog, path, &pipeline->fault);
    pipeline->is_lost = !module;
    if (!module)
        return;
    if (!codegen_next_entry_point(module->bytes, module->size, &entry)) {
        pipeline_lose(pipeline, RPC_INVALID_SPIRV, "%s", why_no_entry_point(module));
        return;
    }

    const StageInfo *stage = stage_of_model(entry.model);
    CodegenEntryPoint next = {.word = entry.word};
    bool has_others = item->number != 0 || codegen_next_entry_point(module->bytes, module->size, &next);
    if (has_others)
        pipeline->name = pipeline_print(pipeline, "%s:%s (%s)", path, entry.name, stage ? stage->name : "unknown");

    if (!stage) {
        pipeline_lose(pipeline, RPC_INVALID_SPIRV, "the execution model %" PRIu32 " is unknown", entry.model);
    } else if (stage_check(stage, pipeline)) {
        const char *name = has_others ? pipeline_print(pipeline, "%s", entry.name) : NULL;
        pipeline_add_stage(pipeline, (RpcStage){.entry = name, .kind = stage->kind}, module, path);
    }
}
