/*
 * Fossilize's container: a header, and then entries up to the end of the file, with no index.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_ARCHIVE_H
#define DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_ARCHIVE_H

#include "protocol/buffer.h"
#include "protocol/error.h"

enum { ARCHIVE_HEADER_SIZE = 16, ARCHIVE_OLDEST_VERSION = 5, ARCHIVE_NEWEST_VERSION = 6, ARCHIVE_WINDOW = 16 << 10 };

typedef struct {
    uint64_t tag, hash;
    uint64_t offset; /* of its header */
    uint32_t size;   /* as stored */
} ArchiveEntry;

typedef enum {
    ARCHIVE_ENTRY,
    ARCHIVE_NOTE,      /* an entry of a usage log, which holds a time or nothing */
    ARCHIVE_OVERSIZED, /* an entry that says it is past the limit */
    ARCHIVE_CUT_ENTRY, /* the file ends in its payload */
    ARCHIVE_CUT,       /* the file ends in what is no whole header; of this and the next, only the offset is given */
    ARCHIVE_DAMAGE,    /* bytes that are no entry, with entries after them */
    ARCHIVE_END,
} ArchiveStep;

/* Set the first two members, and zero the rest. */
typedef struct {
    int fd;
    uint64_t size;
    uint64_t next, last_payload;
    int cause; /* the errno of a read that failed, which ends the scan */
    uint64_t window_start, window_end;
    uint8_t window[ARCHIVE_WINDOW];
} ArchiveScan;

bool archive_has_magic(const uint8_t *bytes, size_t size);

bool archive_begin(ArchiveScan *scan, RpcError *error);
ArchiveStep archive_next(ArchiveScan *scan, ArchiveEntry *entry);

/* All zeros is ready for use. */
typedef struct {
    Buffer stored, inflated;
    struct z_stream_s *inflater;
} ArchiveReader;

typedef struct {
    const uint8_t *data;
    size_t size;
} Payload;

/* Checks and inflates an entry. The payload is valid until the reader's next use. An error's subject is "it". */
bool archive_read(ArchiveReader *reader, int fd, const ArchiveEntry *entry, Payload *payload, RpcError *error);
void archive_free_reader(ArchiveReader *reader);

#endif
