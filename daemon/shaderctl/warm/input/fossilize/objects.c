/*
 * The index says only where each entry is. An entry is checked and decoded when a pipeline needs it, so damage costs
 * just the pipelines that it touches.
 */
#include "daemon/shaderctl/warm/input/fossilize/objects.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CUT_SIZE = -1 }; /* in the index, of an entry that the end of its file cuts short */

static void index_entry(Catalog *catalog, File file, const ArchiveEntry *entry, int64_t size)
{
    SCRATCH_RUN(catalog->scratch, "INSERT INTO entries VALUES(?, ?, ?, ?, ?)", {.number = (int64_t)entry->tag},
                {.number = (int64_t)entry->hash}, {.number = file.id}, {.number = (int64_t)entry->offset},
                {.number = size});
}

static void list_entry(Catalog *catalog, File file, const ArchiveEntry *entry)
{
    if (entry->tag >= TAG_GRAPHICS &&
        !SCRATCH_RUN(catalog->scratch, "SELECT 1 FROM entries WHERE tag = ? AND hash = ? AND size >= 0",
                     {.number = (int64_t)entry->tag}, {.number = (int64_t)entry->hash})) {
        ItemKind kind = entry->tag == TAG_GRAPHICS  ? ITEM_GRAPHICS
                        : entry->tag == TAG_COMPUTE ? ITEM_COMPUTE
                                                    : ITEM_RAY_TRACING;
        catalog_add(catalog, kind, file, entry->hash, NULL);
    }
    index_entry(catalog, file, entry, entry->size);
}

/* It may be that no pipeline needs it, and then nothing else would tell. */
static void warn_of_bomb(const Catalog *catalog, File file, const ArchiveEntry *entry)
{
    char message[RPC_MESSAGE_SIZE];
    snprintf(message, sizeof message, "the entry at byte %" PRIu64 " is refused: its size is past the limit of %d MiB",
             entry->offset, LARGEST_MODULE_MIB);
    if (catalog->watcher.warn)
        catalog->watcher.warn(catalog->watcher.context, file.path, message);
}

static void list_step(Catalog *catalog, File file, ArchiveStep step, const ArchiveEntry *entry)
{
    const char *kind = payload_kind(entry->tag);
    if (step == ARCHIVE_OVERSIZED)
        warn_of_bomb(catalog, file, entry);

    if (kind && (step == ARCHIVE_ENTRY || step == ARCHIVE_OVERSIZED)) {
        list_entry(catalog, file, entry);
    } else if (kind && step == ARCHIVE_CUT_ENTRY) {
        index_entry(catalog, file, entry, CUT_SIZE);
        catalog_add_loss(catalog, file, RPC_UNSUPPORTED, "the archive's tail is cut short, in %s %016" PRIx64, kind,
                         entry->hash);
    } else if (step == ARCHIVE_CUT_ENTRY || step == ARCHIVE_CUT) {
        catalog_add_loss(catalog, file, RPC_UNSUPPORTED, "the archive's tail is cut short, at byte %" PRIu64,
                         entry->offset);
    } else if (step == ARCHIVE_DAMAGE) {
        catalog_add_loss(catalog, file, RPC_INVALID_REQUEST, "the archive has a damaged entry near byte %" PRIu64,
                         entry->offset);
    }
}

void objects_list(Catalog *catalog, File file, int fd, uint64_t size)
{
    ArchiveScan scan = {.fd = fd, .size = size};
    ArchiveEntry entry;
    RpcError error;
    if (!archive_begin(&scan, &error)) {
        catalog_add_loss(catalog, file, error.code, "%s", error.message);
        return;
    }
    for (ArchiveStep step; catalog_pulse(catalog) && (step = archive_next(&scan, &entry)) != ARCHIVE_END;)
        list_step(catalog, file, step, &entry);
    if (scan.cause)
        catalog_add_loss(catalog, file, RPC_NOT_FOUND, "cannot read all of it: %s", strerror(scan.cause));
}

void objects_close(Objects *objects)
{
    for (size_t i = 0; i < OBJECTS_OPEN_FILES; i++)
        if (objects->files[i].id != 0)
            close(objects->files[i].fd);
    archive_free_reader(&objects->reader);
    blocks_free(&objects->blocks);
}

/* Returns -1 with errno set. There may be more archives than a process can have open. */
static int open_file(Objects *objects, int64_t id)
{
    size_t slot = (size_t)id % OBJECTS_OPEN_FILES;
    if (objects->files[slot].id == id)
        return objects->files[slot].fd;
    if (objects->files[slot].id != 0)
        close(objects->files[slot].fd);
    int fd = objects->files[slot].fd = open(catalog_path(objects->catalog, id), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    objects->files[slot].id = fd < 0 ? 0 : id;
    return fd;
}

static bool decode_copy(Objects *objects, int64_t file, const ArchiveEntry *entry, Decoded *decoded, RpcError *error)
{
    Payload payload;
    int fd = open_file(objects, file);
    if (fd < 0)
        return RPC_FAIL(error, RPC_NOT_FOUND, "cannot be read: %s", strerror(errno));
    return archive_read(&objects->reader, fd, entry, &payload, error) &&
           payload_decode(&objects->blocks, entry, payload, decoded, error);
}

bool objects_decode(Objects *objects, Tag tag, uint64_t hash, Decoded *decoded, RpcError *error)
{
    static const char query[] =
        "SELECT file, offset, size FROM entries WHERE tag = ? AND hash = ? ORDER BY file, offset LIMIT 8";
    Scratch *scratch = objects->catalog->scratch;
    bool has_fault = false, is_cut = false;
    RpcError later;

    for (Row *row = SCRATCH_RUN(scratch, query, {.number = tag}, {.number = (int64_t)hash}); row;
         row = scratch_next(scratch, row)) {
        ArchiveEntry entry = {tag, hash, (uint64_t)row_number(row, 1), (uint32_t)row_number(row, 2)};
        if (row_number(row, 2) == CUT_SIZE)
            is_cut = true;
        else if (decode_copy(objects, row_number(row, 0), &entry, decoded, has_fault ? &later : error))
            return true;
        else
            has_fault = true;
    }

    if (!has_fault && is_cut)
        rpc_set_error(error, RPC_UNSUPPORTED, "is in an archive's cut tail");
    else if (!has_fault)
        rpc_set_error(error, RPC_NOT_FOUND, "is missing from the archives");
    return RPC_FAIL(error, error->code, "%s %016" PRIx64 " %s", payload_kind(tag), hash, error->message);
}

const Decoded *objects_find(Objects *objects, Tag tag, uint64_t hash, RpcError *error)
{
    Recent *recent = &objects->catalog->recent;
    RecentKey key = {.space = tag, .id = hash};
    const Decoded *known = recent_find(recent, key);
    if (known && known->fault)
        *error = *known->fault;
    if (known)
        return known->fault ? NULL : known;

    Decoded decoded;
    if (objects_decode(objects, tag, hash, &decoded, error))
        return recent_keep(recent, key, decoded);
    RpcError *fault = malloc(sizeof *fault);
    if (fault)
        recent_keep(recent, key, (Decoded){.fault = memcpy(fault, error, sizeof *fault), .weight = sizeof *fault});
    return NULL;
}
