/*
 * What became of each pipeline for each target, and the names of those that were lost, by cause.
 */
#ifndef DAEMON_SHADERCTL_WARM_TALLY_H
#define DAEMON_SHADERCTL_WARM_TALLY_H

#include "daemon/shaderctl/warm/scratch.h"
#include "daemon/shaderctl/warm/sender.h"

typedef enum { VERDICT_COMPILED, VERDICT_CACHED, VERDICT_SKIPPED, VERDICT_FAILED, VERDICT_COUNT } Verdict;

extern const char *const verdict_names[VERDICT_COUNT];

typedef struct {
    Scratch *scratch;
    const Targets *targets;
    bool is_strict; /* a skip counts as a failure */
    uint64_t counts[VERDICT_COUNT];
    uint64_t stored; /* distinct results that came from the disk cache, or went into it */
} Tally;

bool tally_open(Tally *tally, const Targets *targets, bool is_strict, RpcError *error);
void tally_close(Tally *tally);

void tally_add(Tally *tally, const Outcome *outcome);
uint64_t tally_done(const Tally *tally);

/* Messages that differ only in numbers, and of a failure in what they quote, have one cause. */
typedef struct {
    Verdict verdict;
    const char *text;
    uint64_t count; /* in pipelines times targets */
} Cause;

typedef struct {
    const char *name;
    const char *message; /* NULL if the cause says it all */
    const char *targets; /* NULL if it was lost for all */
} Loss;

/* Each cause, and after it its pipelines in the order of the inputs. Skips come first. All texts are safe to print. */
typedef struct {
    void (*cause)(void *context, const Cause *cause);
    void (*loss)(void *context, const Loss *loss);
    void *context;
} TallyVisitor;

bool tally_visit(const Tally *tally, TallyVisitor visitor, RpcError *error);

#endif
