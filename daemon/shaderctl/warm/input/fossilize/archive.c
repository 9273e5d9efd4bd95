/*
 * An entry is a tag and a hash in hex, four 32-bit numbers, and its payload. Nothing protects its header, so after a
 * damaged one the scan looks for the next bytes that can only be a header.
 */
#include "daemon/shaderctl/warm/input/fossilize/archive.h"

#include "daemon/shaderctl/files.h"
#include "daemon/shaderctl/warm/input/fossilize/encodings.h"
#include "daemon/shaderctl/warm/pipeline.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { ENCODING_PLAIN = 1, ENCODING_ZLIB = 2, LARGEST_PAYLOAD = LARGEST_MODULE };

static const char magic[ARCHIVE_HEADER_SIZE - 1] = "\x81"
                                                   "FOSSILIZEDB";

typedef struct {
    char unused[8], tag[HASH_DIGITS], hash[HASH_DIGITS];
    uint32_t stored_size, encoding, checksum, decoded_size;
} Header;

static Header read_header(const uint8_t *bytes)
{
    Header header;
    memcpy(&header, bytes, sizeof header);
    header.stored_size = le32toh(header.stored_size);
    header.encoding = le32toh(header.encoding);
    header.checksum = le32toh(header.checksum);
    header.decoded_size = le32toh(header.decoded_size);
    return header;
}

static bool is_oversized(const Header *header)
{
    return header->decoded_size > LARGEST_PAYLOAD || header->stored_size > LARGEST_PAYLOAD;
}

bool archive_has_magic(const uint8_t *bytes, size_t size)
{
    return size >= sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
}

/* NULL if the file does not have those bytes. */
static const uint8_t *look(ArchiveScan *scan, uint64_t offset, size_t size)
{
    if (scan->cause || offset + size > scan->size)
        return NULL;
    if (offset < scan->window_start || offset + size > scan->window_end) {
        scan->window_start = offset;
        scan->window_end = scan->size - offset < ARCHIVE_WINDOW ? scan->size : offset + ARCHIVE_WINDOW;
        if (!files_read_at(scan->fd, offset, scan->window, scan->window_end - offset)) {
            scan->cause = errno;
            return NULL;
        }
    }
    return scan->window + (offset - scan->window_start);
}

/* A recorder that was killed at once leaves nothing, or part of the header. */
bool archive_begin(ArchiveScan *scan, RpcError *error)
{
    size_t size = scan->size < ARCHIVE_HEADER_SIZE ? scan->size : ARCHIVE_HEADER_SIZE;
    const uint8_t *head = look(scan, 0, size);
    if (!head)
        return RPC_FAIL(error, RPC_NOT_FOUND, "cannot read it: %s", strerror(scan->cause));
    if (memcmp(head, magic, size < sizeof magic ? size : sizeof magic) != 0)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the file is not a Fossilize archive: it lacks the magic number");
    if (size < ARCHIVE_HEADER_SIZE)
        return true;

    int version = head[sizeof magic];
    scan->next = scan->last_payload = ARCHIVE_HEADER_SIZE;
    return (version >= ARCHIVE_OLDEST_VERSION && version <= ARCHIVE_NEWEST_VERSION) ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "the archive has version %d, and this shaderctl reads %d and %d",
                    version, ARCHIVE_OLDEST_VERSION, ARCHIVE_NEWEST_VERSION);
}

static bool read_names(const Header *header, ArchiveEntry *entry)
{
    return decode_hash(header->tag, &entry->tag) && decode_hash(header->hash, &entry->hash);
}

/* Moves to the first header from `offset` on, or else to the end. Every tag in use is zeros and then one digit. */
static bool find_header(ArchiveScan *scan, uint64_t offset)
{
    static const char zeros[] = "00000000000000000000000";
    for (const uint8_t *bytes; (bytes = look(scan, offset, sizeof(Header))); offset++) {
        if (bytes[0] != '0' || memcmp(bytes, zeros, sizeof zeros - 1) != 0)
            continue;
        Header header = read_header(bytes);
        if (read_names(&header, &(ArchiveEntry){0}) &&
            (header.encoding == ENCODING_PLAIN || header.encoding == ENCODING_ZLIB)) {
            scan->next = scan->last_payload = offset;
            return true;
        }
    }
    scan->next = scan->size;
    return false;
}

static bool is_note(ArchiveScan *scan, const Header *header)
{
    enum { TIME_SIZE = 8 };
    const uint8_t *time = header->stored_size == TIME_SIZE ? look(scan, scan->last_payload, TIME_SIZE) : NULL;
    return header->encoding == ENCODING_PLAIN && header->stored_size == header->decoded_size &&
           (header->stored_size == 0 || (time && time[TIME_SIZE - 1] == 0));
}

ArchiveStep archive_next(ArchiveScan *scan, ArchiveEntry *entry)
{
    *entry = (ArchiveEntry){.offset = scan->next};
    if (scan->next >= scan->size)
        return ARCHIVE_END;

    /* If no header is here, the size in the last one may be what is wrong. */
    const uint8_t *bytes = look(scan, scan->next, sizeof(Header));
    Header header = bytes ? read_header(bytes) : (Header){0};
    if (!read_names(&header, entry))
        return find_header(scan, scan->last_payload) ? ARCHIVE_DAMAGE : scan->cause ? ARCHIVE_END : ARCHIVE_CUT;

    entry->size = header.stored_size;
    scan->last_payload = scan->next + sizeof header;
    scan->next = scan->last_payload + header.stored_size;
    if (scan->next > scan->size)
        return find_header(scan, scan->last_payload) ? ARCHIVE_DAMAGE : scan->cause ? ARCHIVE_END : ARCHIVE_CUT_ENTRY;
    return is_note(scan, &header) ? ARCHIVE_NOTE : is_oversized(&header) ? ARCHIVE_OVERSIZED : ARCHIVE_ENTRY;
}

static bool reset_inflater(ArchiveReader *reader)
{
    if (reader->inflater)
        return inflateReset(reader->inflater) == Z_OK;
    reader->inflater = calloc(1, sizeof *reader->inflater);
    return reader->inflater && inflateInit(reader->inflater) == Z_OK;
}

/* There is room for one byte too many, and no more, however much the stream holds. */
static bool inflate_payload(ArchiveReader *reader, uint32_t size, Payload *payload, RpcError *error)
{
    if (!buffer_reserve(&reader->inflated, size + 1) || !reset_inflater(reader))
        return RPC_FAIL(error, RPC_INTERNAL, "cannot be inflated: out of memory");
    z_stream *stream = reader->inflater;
    stream->next_in = (Bytef *)payload->data;
    stream->avail_in = (uInt)payload->size;
    stream->next_out = reader->inflated.data;
    stream->avail_out = size + 1;

    int status = inflate(stream, Z_FINISH);
    *payload = (Payload){reader->inflated.data, stream->total_out};
    if (payload->size > size)
        return RPC_FAIL(error, RPC_LIMIT,
                        "is refused as a decompression bomb: it inflates past its stated size of %" PRIu32 " bytes",
                        size);
    return status == Z_STREAM_END || RPC_FAIL(error, RPC_INVALID_REQUEST, "cannot be inflated: %s",
                                              stream->msg ? stream->msg : "its stream ends early");
}

bool archive_read(ArchiveReader *reader, int fd, const ArchiveEntry *entry, Payload *payload, RpcError *error)
{
    size_t size = entry->size > LARGEST_PAYLOAD ? 0 : entry->size;
    buffer_clear(&reader->stored);
    buffer_clear(&reader->inflated);
    if (!buffer_reserve(&reader->stored, sizeof(Header) + size) ||
        !files_read_at(fd, entry->offset, reader->stored.data, sizeof(Header) + size))
        return RPC_FAIL(error, RPC_NOT_FOUND, "cannot be read: %s", strerror(errno));

    Header header = read_header(reader->stored.data);
    *payload = (Payload){reader->stored.data + sizeof header, size};
    if (is_oversized(&header))
        return RPC_FAIL(error, RPC_LIMIT, "is refused as a decompression bomb: its size is past the limit of %d MiB",
                        LARGEST_MODULE_MIB);
    if (header.checksum != 0 && header.checksum != crc32(0, payload->data, (uInt)size))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "has a bad checksum");
    if (header.encoding != ENCODING_PLAIN && header.encoding != ENCODING_ZLIB)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "has the unknown encoding %" PRIu32, header.encoding);
    if (header.encoding == ENCODING_ZLIB && !inflate_payload(reader, header.decoded_size, payload, error))
        return false;
    return payload->size == header.decoded_size ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "has %zu bytes, not its stated %" PRIu32, payload->size,
                    header.decoded_size);
}

void archive_free_reader(ArchiveReader *reader)
{
    if (reader->inflater)
        inflateEnd(reader->inflater);
    free(reader->inflater);
    buffer_free(&reader->stored);
    buffer_free(&reader->inflated);
}
