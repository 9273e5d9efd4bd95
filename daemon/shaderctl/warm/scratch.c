/*
 * One transaction that is never committed, and statements that are prepared at their first use.
 */
#include "daemon/shaderctl/warm/scratch.h"

#include <assert.h>
#include <sqlite3.h>
#include <stdlib.h>

enum { MOST_STATEMENTS = 24 };

struct Scratch {
    sqlite3 *database;
    int status; /* of the first failure */
    const char *texts[MOST_STATEMENTS];
    sqlite3_stmt *statements[MOST_STATEMENTS];
};

static bool succeeds(Scratch *scratch, int status)
{
    if (scratch->status == SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
        scratch->status = status;
    return scratch->status == SQLITE_OK;
}

bool scratch_check(const Scratch *scratch, RpcError *error)
{
    return scratch->status == SQLITE_OK ||
           RPC_FAIL(error, RPC_INTERNAL, "cannot keep a temporary file in TMPDIR or /var/tmp: %s",
                    sqlite3_errstr(scratch->status));
}

Scratch *scratch_open(const char *schema, RpcError *error)
{
    static const char setup[] =
        "PRAGMA journal_mode = OFF; PRAGMA secure_delete = OFF; PRAGMA cache_size = -768; BEGIN";
    enum { FLAGS = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX };

    Scratch *scratch = calloc(1, sizeof *scratch);
    if (!scratch) {
        rpc_set_error(error, RPC_INTERNAL, "out of memory");
        return NULL;
    }
    if (succeeds(scratch, sqlite3_open_v2("", &scratch->database, FLAGS, NULL)) &&
        succeeds(scratch, sqlite3_exec(scratch->database, setup, NULL, NULL, NULL)) &&
        succeeds(scratch, sqlite3_exec(scratch->database, schema, NULL, NULL, NULL)))
        return scratch;
    scratch_check(scratch, error);
    scratch_close(scratch);
    return NULL;
}

void scratch_close(Scratch *scratch)
{
    if (!scratch)
        return;
    for (size_t i = 0; i < MOST_STATEMENTS; i++)
        sqlite3_finalize(scratch->statements[i]);
    sqlite3_close(scratch->database);
    free(scratch);
}

static sqlite3_stmt *prepare(Scratch *scratch, const char *sql)
{
    size_t i = 0;
    while (scratch->texts[i] && scratch->texts[i] != sql) {
        i++;
        assert(i < MOST_STATEMENTS);
    }
    if (!scratch->texts[i])
        succeeds(scratch, sqlite3_prepare_v2(scratch->database, sql, -1, &scratch->statements[i], NULL));
    scratch->texts[i] = sql;
    return scratch->statements[i];
}

static int bind_cell(sqlite3_stmt *statement, int place, const Cell *cell)
{
    if (cell->text)
        return sqlite3_bind_text(statement, place, cell->text, -1, SQLITE_TRANSIENT);
    if (cell->bytes)
        return sqlite3_bind_blob64(statement, place, cell->bytes, (uint64_t)cell->number, SQLITE_TRANSIENT);
    return sqlite3_bind_int64(statement, place, cell->number);
}

Row *scratch_run(Scratch *scratch, const char *sql, const Cell *cells)
{
    sqlite3_stmt *statement = prepare(scratch, sql);
    sqlite3_reset(statement);
    for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++)
        succeeds(scratch, bind_cell(statement, i + 1, &cells[i]));
    return scratch_next(scratch, statement);
}

Row *scratch_next(Scratch *scratch, Row *row)
{
    int status = scratch->status == SQLITE_OK ? sqlite3_step(row) : scratch->status;
    return succeeds(scratch, status) && status == SQLITE_ROW ? row : NULL;
}

int64_t scratch_inserted(const Scratch *scratch)
{
    bool has_inserted = scratch->status == SQLITE_OK && sqlite3_changes(scratch->database) > 0;
    return has_inserted ? sqlite3_last_insert_rowid(scratch->database) : 0;
}

int64_t row_number(Row *row, int column)
{
    return sqlite3_column_int64(row, column);
}

const char *row_text(Row *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

const void *row_bytes(Row *row, int column, size_t *size)
{
    const void *bytes = sqlite3_column_blob(row, column);
    *size = (size_t)sqlite3_column_bytes(row, column);
    return bytes;
}
