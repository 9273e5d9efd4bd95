/*
 * The objects of all archives as one set, since a pipeline may refer to what another archive holds. Of the copies of an
 * object, the first that is sound counts.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_OBJECTS_H
#define DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_OBJECTS_H

#include "daemon/shaderctl/warm/input/catalog.h"
#include "daemon/shaderctl/warm/input/fossilize/payload.h"

enum { OBJECTS_OPEN_FILES = 16 };

/* Set the catalog, and zero the rest. */
typedef struct {
    Catalog *catalog;
    ArchiveReader reader;
    Blocks blocks;
    struct {
        int64_t id; /* 0 if none is open */
        int fd;
    } files[OBJECTS_OPEN_FILES];
} Objects;

void objects_close(Objects *objects);

/* Indexes an archive's objects, and lists each pipeline that no earlier archive had. */
void objects_list(Catalog *catalog, File file, int fd, uint64_t size);

/* The caller owns what it gets. An error names the object. */
bool objects_decode(Objects *objects, Tag tag, uint64_t hash, Decoded *decoded, RpcError *error);

/* The same for an object that others may need too. It is valid until the catalog next decodes something. */
const Decoded *objects_find(Objects *objects, Tag tag, uint64_t hash, RpcError *error);

#endif
