/*
 * Every pipeline of an input may be lost, so their names are kept in a scratch table.
 */
#include "daemon/shaderctl/warm/tally.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

const char *const verdict_names[VERDICT_COUNT] = {"compiled", "cached", "skipped", "failed"};

bool tally_open(Tally *tally, const Targets *targets, bool is_strict, RpcError *error)
{
    static const char schema[] =
        "CREATE TABLE stored(key INTEGER PRIMARY KEY);"
        "CREATE TABLE causes(id INTEGER PRIMARY KEY, verdict, pattern, message, count, UNIQUE(verdict, pattern));"
        "CREATE TABLE losses(cause, number, name, message, targets, PRIMARY KEY(cause, number)) WITHOUT ROWID";
    *tally = (Tally){.scratch = scratch_open(schema, error), .targets = targets, .is_strict = is_strict};
    return tally->scratch != NULL;
}

void tally_close(Tally *tally)
{
    scratch_close(tally->scratch);
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* Puts # for each number or hash, and perhaps for each quotation. It is never longer than the message. */
static void find_pattern(const char *message, bool hides_quotes, char pattern[RPC_MESSAGE_SIZE])
{
    enum { HASH_LENGTH = 16 };
    while (*message) {
        const char *closing = hides_quotes && *message == '"' ? strchr(message + 1, '"') : NULL;
        size_t length = closing ? (size_t)(closing + 1 - message) : word_length(message);
        bool is_hash = length == HASH_LENGTH && strspn(message, "0123456789abcdef") == length;
        bool is_hidden = closing || is_hash || (length > 0 && strspn(message, "0123456789") == length);
        length += length == 0;
        pattern = is_hidden ? mempcpy(pattern, "#", 1) : mempcpy(pattern, message, length);
        message += length;
    }
    *pattern = '\0';
}

static void add_loss(Tally *tally, const Outcome *outcome, Verdict verdict)
{
    /* A cause keeps its message for as long as all of its pipelines have the same one. */
    static const char add_cause[] =
        "INSERT INTO causes VALUES(NULL, ?1, ?2, ?3, 1) "
        "ON CONFLICT DO UPDATE SET count = count + 1, message = iif(message = ?3, message, pattern)";
    static const char add_name[] =
        "INSERT INTO losses SELECT id, ?3, ?4, ?5, ?6 FROM causes "
        "WHERE verdict = ?1 AND pattern = ?2 ON CONFLICT DO UPDATE SET targets = targets | ?6";

    const char *message = outcome->error->message;
    char pattern[RPC_MESSAGE_SIZE], name[PATH_MAX];
    find_pattern(message, outcome->error->code != RPC_UNSUPPORTED, pattern);
    rpc_escape(name, sizeof name, outcome->pipeline->name, strlen(outcome->pipeline->name));
    SCRATCH_RUN(tally->scratch, add_cause, {.number = verdict}, {.text = pattern}, {.text = message});
    SCRATCH_RUN(tally->scratch, add_name, {.number = verdict}, {.text = pattern},
                {.number = (int64_t)outcome->pipeline->number}, {.text = name}, {.text = message},
                {.number = INT64_C(1) << outcome->target});
}

/* A hit in memory is left out, since it may be a bundle's. */
static void count_stored(Tally *tally, const RpcResult *result)
{
    if (result->source == RPC_MEMORY || result->source == RPC_BUNDLE)
        return;
    int64_t key;
    memcpy(&key, result->key, sizeof key);
    SCRATCH_RUN(tally->scratch, "INSERT OR IGNORE INTO stored VALUES(?)", {.number = key});
    tally->stored += scratch_inserted(tally->scratch) != 0;
}

void tally_add(Tally *tally, const Outcome *outcome)
{
    Verdict verdict;
    if (outcome->result) {
        verdict = rpc_was_compiled(outcome->result) ? VERDICT_COMPILED : VERDICT_CACHED;
        count_stored(tally, outcome->result);
    } else {
        verdict = outcome->error->code == RPC_UNSUPPORTED && !tally->is_strict ? VERDICT_SKIPPED : VERDICT_FAILED;
        add_loss(tally, outcome, verdict);
    }
    tally->counts[verdict]++;
}

uint64_t tally_done(const Tally *tally)
{
    uint64_t done = 0;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        done += tally->counts[verdict];
    return done;
}

static const char *name_targets(const Targets *targets, uint64_t bits, char text[RPC_MESSAGE_SIZE])
{
    *text = '\0';
    for (size_t i = 0; i < targets->count; i++)
        if (bits >> i & 1)
            snprintf(text + strlen(text), RPC_MESSAGE_SIZE - strlen(text), "%s%s", *text ? ", " : "",
                     targets->names[i]);
    return (size_t)__builtin_popcountll(bits) == targets->count ? NULL : text;
}

bool tally_visit(const Tally *tally, TallyVisitor visitor, RpcError *error)
{
    static const char causes[] = "SELECT id, verdict, message, count FROM causes ORDER BY verdict, count DESC, pattern";
    static const char losses[] = "SELECT name, message, targets FROM losses WHERE cause = ? ORDER BY number";
    Scratch *scratch = tally->scratch;

    for (Row *group = scratch_run(scratch, causes, NULL); group; group = scratch_next(scratch, group)) {
        Cause cause = {(Verdict)row_number(group, 1), row_text(group, 2), (uint64_t)row_number(group, 3)};
        visitor.cause(visitor.context, &cause);
        for (Row *row = SCRATCH_RUN(scratch, losses, {.number = row_number(group, 0)}); row;
             row = scratch_next(scratch, row)) {
            char targets[RPC_MESSAGE_SIZE];
            Loss loss = {.name = row_text(row, 0),
                         .message = strcmp(row_text(row, 1), cause.text) == 0 ? NULL : row_text(row, 1),
                         .targets = name_targets(tally->targets, (uint64_t)row_number(row, 2), targets)};
            visitor.loss(visitor.context, &loss);
        }
    }
    return scratch_check(scratch, error);
}
