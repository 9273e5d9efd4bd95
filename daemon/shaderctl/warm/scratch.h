/*
 * Tables that grow with the inputs. They live in a private SQLite database, which keeps a fixed number of pages in
 * memory and the rest in an unnamed temporary file. A failure stays, so a user checks once, at the end of a step.
 */
#ifndef DAEMON_SHADERCTL_WARM_SCRATCH_H
#define DAEMON_SHADERCTL_WARM_SCRATCH_H

#include "protocol/error.h"

#include <stdint.h>

typedef struct Scratch Scratch;
typedef struct sqlite3_stmt Row;

/* A parameter of a statement: the text if there is one, or else so many bytes, or else the number. */
typedef struct {
    const char *text;
    const void *bytes;
    int64_t number;
} Cell;

Scratch *scratch_open(const char *schema, RpcError *error);
void scratch_close(Scratch *scratch);
bool scratch_check(const Scratch *scratch, RpcError *error);

/* Returns the first row, or NULL. `sql` is a literal, and its rows are valid until it runs again. */
Row *scratch_run(Scratch *scratch, const char *sql, const Cell *cells);
#define SCRATCH_RUN(scratch, sql, ...) scratch_run(scratch, sql, (const Cell[]){__VA_ARGS__})
Row *scratch_next(Scratch *scratch, Row *row);

/* The id of the row that the last statement inserted, or 0 if it inserted none. */
int64_t scratch_inserted(const Scratch *scratch);

int64_t row_number(Row *row, int column);
const char *row_text(Row *row, int column);
const void *row_bytes(Row *row, int column, size_t *size);

#endif
