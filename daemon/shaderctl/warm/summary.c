/*
 * A file or a pipe gets every name. A terminal gets the first few of each cause, so that the causes stay in view.
 */
#include "daemon/shaderctl/warm/summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { NAMES_ON_TERMINAL = 10 };

typedef struct {
    uint64_t names, most_names; /* of the present cause */
} Printer;

static void end_cause(Printer *printer)
{
    if (printer->names > printer->most_names)
        fprintf(stderr, "    and %" PRIu64 " more, which 2>FILE or --report would name\n",
                printer->names - printer->most_names);
    printer->names = 0;
}

static void print_cause(void *printer, const Cause *cause)
{
    end_cause(printer);
    fprintf(stderr, "%" PRIu64 " %s: %s\n", cause->count, verdict_names[cause->verdict], cause->text);
}

static void print_loss(void *context, const Loss *loss)
{
    Printer *printer = context;
    if (printer->names++ < printer->most_names)
        fprintf(stderr, "    %s%s%s%s%s\n", loss->name, loss->targets ? " for " : "",
                loss->targets ? loss->targets : "", loss->message ? ": " : "", loss->message ? loss->message : "");
}

bool summary_print_losses(const Tally *tally, RpcError *error)
{
    Printer printer = {.most_names = isatty(STDERR_FILENO) ? NAMES_ON_TERMINAL : UINT64_MAX};
    bool done = tally_visit(tally, (TallyVisitor){print_cause, print_loss, &printer}, error);
    end_cause(&printer);
    return done;
}

void summary_print_counts(const Tally *tally, uint64_t pipelines, uint64_t total, uint64_t elapsed_ms)
{
    uint64_t targets = tally->targets->count, left = total - tally_done(tally);
    printf("%" PRIu64 " pipeline%s for ", pipelines, pipelines == 1 ? "" : "s");
    if (targets == 1)
        printf("%s", tally->targets->names[0]);
    else
        printf("%" PRIu64 " targets", targets);
    printf(" in %.1f s", (double)elapsed_ms / 1000);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        printf("%s %" PRIu64 " %s", verdict == 0 ? ":" : ",", tally->counts[verdict], verdict_names[verdict]);
    if (left > 0)
        printf(", %" PRIu64 " left", left);
    putchar('\n');
}

void summary_print_json(const Tally *tally, uint64_t total)
{
    printf("{\"total\": %" PRIu64, total);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        printf(", \"%s\": %" PRIu64, verdict_names[verdict], tally->counts[verdict]);
    puts("}");
}
