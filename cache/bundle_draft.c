/*
 * A private SQLite database sorts the records, and holds each piece of data once, by its SHA-256. A piece takes its
 * place in the file when the first record that points to it is written.
 */
#include "cache/bundle_draft.h"

#include "cache/bundle_format.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char setup[] = "PRAGMA journal_mode = OFF; PRAGMA secure_delete = OFF; BEGIN;"
                            "CREATE TABLE pieces (digest UNIQUE, data);"
                            "CREATE TABLE records (kind, name, piece, PRIMARY KEY (kind, name)) WITHOUT ROWID;"
                            "CREATE TABLE places (piece INTEGER PRIMARY KEY, offset)";

typedef enum { FIND_RECORD, PUT_RECORD, PUT_PIECE, LIST_RECORDS, PUT_PLACE, STATEMENT_COUNT } Statement;

static const char *const texts[STATEMENT_COUNT] = {
    [FIND_RECORD] = "SELECT piece FROM records WHERE kind = ?1 AND name = ?2",
    [PUT_RECORD] = "REPLACE INTO records VALUES (?1, ?2, ?3)",
    [PUT_PIECE] = "INSERT OR IGNORE INTO pieces VALUES (?1, ?2)",
    [LIST_RECORDS] = ("SELECT kind, name, pieces.rowid, data FROM records CROSS JOIN pieces ON digest = piece"
                      " ORDER BY kind, name"),
    /* Gives the place that the piece has, which is the one offered unless it had another. */
    [PUT_PLACE] = "INSERT INTO places VALUES (?1, ?2) ON CONFLICT DO UPDATE SET offset = offset RETURNING offset",
};

struct BundleDraft {
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    CachePacker packer;
    uint32_t record_count;
    char problem[BUNDLE_PROBLEM_SIZE];
};

static bool fail(BundleDraft *draft, const char *what, const char *cause)
{
    if (!draft->problem[0])
        snprintf(draft->problem, sizeof draft->problem, "%s%s", what, cause);
    return false;
}

static bool succeeds(BundleDraft *draft, int code)
{
    if (code != SQLITE_OK)
        fail(draft, "cannot keep a temporary file in TMPDIR or /var/tmp: ", sqlite3_errstr(code));
    return !draft->problem[0];
}

static bool run(BundleDraft *draft, sqlite3_stmt *statement)
{
    sqlite3_step(statement);
    return succeeds(draft, sqlite3_reset(statement));
}

BundleDraft *bundle_draft_create(void)
{
    enum { FLAGS = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX };
    BundleDraft *draft = calloc(1, sizeof *draft);
    if (draft && succeeds(draft, sqlite3_open_v2("", &draft->database, FLAGS, NULL)) &&
        succeeds(draft, sqlite3_exec(draft->database, setup, NULL, NULL, NULL)))
        for (Statement each = 0; each < STATEMENT_COUNT; each++)
            succeeds(draft, sqlite3_prepare_v2(draft->database, texts[each], -1, &draft->statements[each], NULL));
    return draft;
}

void bundle_draft_destroy(BundleDraft *draft)
{
    if (!draft)
        return;
    for (Statement each = 0; each < STATEMENT_COUNT; each++)
        sqlite3_finalize(draft->statements[each]);
    sqlite3_close(draft->database);
    cache_packer_free(&draft->packer);
    free(draft);
}

const char *bundle_draft_problem(const BundleDraft *draft)
{
    return draft->problem;
}

static sqlite3_stmt *with_name(BundleDraft *draft, Statement which, BundleKind kind, const CacheKey *name)
{
    sqlite3_bind_int(draft->statements[which], 1, (int)kind);
    sqlite3_bind_blob(draft->statements[which], 2, name, sizeof *name, SQLITE_STATIC);
    return draft->statements[which];
}

static bool find_piece(BundleDraft *draft, BundleKind kind, const CacheKey *name, CacheKey *piece)
{
    sqlite3_stmt *row = with_name(draft, FIND_RECORD, kind, name);
    bool found = sqlite3_step(row) == SQLITE_ROW;
    if (found)
        memcpy(piece, sqlite3_column_blob(row, 0), sizeof *piece);
    return succeeds(draft, sqlite3_reset(row)) && found;
}

void bundle_draft_add(BundleDraft *draft, BundleKind kind, const CacheKey *name, const void *data, size_t size)
{
    if (size > BUNDLE_LARGEST_DATA || draft->record_count == UINT32_MAX)
        fail(draft, "the bundle would pass the limits of its format", "");
    if (draft->problem[0])
        return;

    /* Two versions of zstd may pack one module differently. Which stays must not depend on which came first. */
    CacheKey piece = cache_key_digest(data, size), known;
    bool is_known = find_piece(draft, kind, name, &known);
    int order = is_known ? memcmp(&piece, &known, sizeof piece) : -1;
    if (is_known && order != 0 && kind == BUNDLE_CODE) {
        char key[CACHE_KEY_TEXT_SIZE];
        fail(draft, "there are two different results for the key ", cache_key_format(name, key));
    }
    if (order >= 0 || draft->problem[0])
        return;

    sqlite3_stmt *put = draft->statements[PUT_PIECE];
    sqlite3_bind_blob(put, 1, &piece, sizeof piece, SQLITE_STATIC);
    sqlite3_bind_blob64(put, 2, data, size, SQLITE_STATIC);
    sqlite3_bind_blob(draft->statements[PUT_RECORD], 3, &piece, sizeof piece, SQLITE_STATIC);
    if (run(draft, put) && run(draft, with_name(draft, PUT_RECORD, kind, name)))
        draft->record_count += !is_known;
}

void bundle_draft_add_compiler(BundleDraft *draft, const char *identity)
{
    CacheKey name = cache_key_digest(identity, strlen(identity));
    bundle_draft_add(draft, BUNDLE_COMPILER, &name, identity, strlen(identity));
}

static void add_module(BundleDraft *draft, const CacheModule *module)
{
    if (draft->problem[0] || find_piece(draft, BUNDLE_MODULE, &module->digest, &(CacheKey){0}))
        return;
    CacheEntry *packed = cache_pack_module(&draft->packer, module);
    if (packed)
        bundle_draft_add(draft, BUNDLE_MODULE, &module->digest, packed->data, packed->size);
    else
        fail(draft, "out of memory", "");
    free(packed);
}

void bundle_draft_add_inputs(BundleDraft *draft, const CacheInputs *inputs)
{
    CacheKey name = bundle_family(inputs), own = cache_key_digest(inputs->recipe, inputs->recipe_size);
    memcpy(name.bytes + BUNDLE_FAMILY_SIZE, own.bytes, CACHE_KEY_SIZE - BUNDLE_FAMILY_SIZE);
    bundle_draft_add(draft, BUNDLE_RECIPE, &name, inputs->recipe, inputs->recipe_size);
    for (size_t i = 0; i < inputs->module_count; i++)
        if (inputs->modules[i].spirv)
            add_module(draft, &inputs->modules[i]);
}

static bool write_at(BundleDraft *draft, int fd, uint64_t offset, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, (const uint8_t *)data + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            return fail(draft, "cannot write a temporary file: ", strerror(errno));
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static uint64_t place_piece(BundleDraft *draft, int64_t piece, uint64_t offered)
{
    sqlite3_stmt *row = draft->statements[PUT_PLACE];
    sqlite3_bind_int64(row, 1, piece);
    sqlite3_bind_int64(row, 2, (int64_t)offered);
    uint64_t place = sqlite3_step(row) == SQLITE_ROW ? (uint64_t)sqlite3_column_int64(row, 0) : 0;
    succeeds(draft, sqlite3_reset(row));
    return place;
}

/* Also writes its data at the file's end, unless that is there already. */
static void write_record(BundleDraft *draft, int fd, sqlite3_stmt *row, BundleHeader *header)
{
    const void *data = sqlite3_column_blob(row, 3);
    BundleRecord record = {.kind = (uint32_t)sqlite3_column_int(row, 0),
                           .size = (uint32_t)sqlite3_column_bytes(row, 3),
                           .offset = place_piece(draft, sqlite3_column_int64(row, 2), header->size)};
    memcpy(&record.name, sqlite3_column_blob(row, 1), sizeof record.name);
    record.checksum = XXH3_64bits(data, record.size);
    record.seal = bundle_seal(&record);

    if (record.offset == header->size && write_at(draft, fd, record.offset, data, record.size))
        header->size += record.size;
    write_at(draft, fd, (uint64_t)++header->record_count * BUNDLE_ROW_SIZE, &record, sizeof record);
}

bool bundle_draft_write(BundleDraft *draft, int fd)
{
    BundleHeader header = {.version = BUNDLE_VERSION, .size = (UINT64_C(1) + draft->record_count) * BUNDLE_ROW_SIZE};
    sqlite3_stmt *row = draft->statements[LIST_RECORDS];

    while (!draft->problem[0] && sqlite3_step(row) == SQLITE_ROW)
        write_record(draft, fd, row, &header);
    if (!succeeds(draft, sqlite3_reset(row)))
        return false;
    if (!bundle_digest_file(fd, &header.digest))
        return fail(draft, "cannot read a temporary file: ", strerror(errno));
    memcpy(header.magic, BUNDLE_MAGIC, sizeof header.magic);
    header.seal = bundle_seal(&header);
    return write_at(draft, fd, 0, &header, sizeof header);
}
