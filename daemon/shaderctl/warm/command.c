/*
 * shaderctl warm, and with an output "bundle create": draws pipelines from the inputs as fast as the sender has room
 * for them. It keeps no record of its own progress, since the cache is one: a run that is started again passes over
 * what is done as hits.
 */
#include "daemon/shaderctl/command.h"

#include "daemon/log.h"
#include "daemon/shaderctl/bundler.h"
#include "daemon/shaderctl/warm/input/inputs.h"
#include "daemon/shaderctl/warm/progress.h"
#include "daemon/shaderctl/warm/refresh.h"
#include "daemon/shaderctl/warm/report/report.h"
#include "daemon/shaderctl/warm/retention.h"
#include "daemon/shaderctl/warm/summary.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct {
    const CommandLine *line;
    Inputs *inputs;
    Sender sender;
    Tally tally;
    Report report;
    Bundler bundler;
    Progress progress;
    Stopwatch watch;
    uint64_t next_look;
    int signals; /* readable after SIGINT or SIGTERM */
    sigset_t mask_before;
    uint64_t unusable; /* entries that a refresh cannot make again */
    char cache_warning[RPC_MESSAGE_SIZE];
    bool is_listed, is_interrupted;
} Warm;

static void catch_signals(Warm *warm)
{
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    warm->signals = signalfd(-1, &ending, SFD_CLOEXEC | SFD_NONBLOCK);
    sigprocmask(SIG_BLOCK, warm->signals < 0 ? NULL : &ending, &warm->mask_before);
}

/* From here on, another signal ends the process at once. */
static void release_signals(Warm *warm)
{
    for (struct signalfd_siginfo signal; read(warm->signals, &signal, sizeof signal) > 0;)
        warm->is_interrupted = true;
    if (warm->signals >= 0)
        close(warm->signals);
    sigprocmask(SIG_SETMASK, &warm->mask_before, NULL);
}

static Standing standing_of(const Warm *warm, uint64_t pipelines)
{
    return (Standing){.total = pipelines * (warm->line->refresh ? 1 : warm->sender.options.targets.count),
                      .done = tally_done(&warm->tally),
                      .lost = warm->tally.counts[VERDICT_SKIPPED] + warm->tally.counts[VERDICT_FAILED],
                      .is_listing = !warm->is_listed};
}

/* Now and then, this draws the bar and looks for a signal. Returns whether to go on. */
static bool look_up(void *context, uint64_t pipelines)
{
    Warm *warm = context;
    uint64_t now = stopwatch_read(&warm->watch);
    if (now >= warm->next_look) {
        warm->next_look = now + PROGRESS_PERIOD_MS;
        warm->is_interrupted = poll(&(struct pollfd){.fd = warm->signals, .events = POLLIN}, 1, 0) > 0;
        progress_draw(&warm->progress, standing_of(warm, pipelines), now);
    }
    return !warm->is_interrupted;
}

static void warn(void *context, const char *path, const char *message)
{
    progress_erase(&((Warm *)context)->progress);
    log_line("warning: %s: %s", path, message);
}

static void record(void *context, const Outcome *outcome)
{
    Warm *warm = context;
    tally_add(&warm->tally, outcome);
    if (warm->line->report && outcome->result)
        report_add(&warm->report, outcome);
    if (warm->line->output && outcome->result) {
        RpcStage stages[RPC_MAX_STAGES];
        RpcCompile request = sender_request(&warm->sender, outcome->pipeline, outcome->target, stages);
        for (size_t i = 0; i < request.stage_count; i++)
            stages[i].digest = module_digest(outcome->pipeline->modules[i]);
        bundler_add(&warm->bundler, warm->sender.compiler, &request, outcome->result);
    }
}

static void submit(Warm *warm, Pipeline *pipeline)
{
    const Targets *targets = &warm->sender.options.targets;
    if (!pipeline->is_lost)
        sender_submit(&warm->sender, pipeline);
    for (size_t target = 0; pipeline->is_lost && target < targets->count; target++)
        if (targets_suit(targets, target, pipeline))
            record(warm, &(Outcome){.pipeline = pipeline, .target = target, .error = &pipeline->fault});
    pipeline_release(pipeline);
}

static bool send_all(Warm *warm, RpcError *error)
{
    Sender *sender = &warm->sender;
    bool has_more = true;

    while ((has_more || sender->count > 0) && look_up(warm, inputs_count(warm->inputs))) {
        Pipeline *pipeline;
        if (!has_more || !sender_has_room(sender)) {
            if (!sender_step(sender, PROGRESS_PERIOD_MS, error))
                return false;
        } else if (!inputs_next(warm->inputs, &pipeline, error)) {
            return false;
        } else if ((has_more = pipeline != NULL)) {
            submit(warm, pipeline);
        }
    }
    progress_draw(&warm->progress, standing_of(warm, inputs_count(warm->inputs)), stopwatch_read(&warm->watch));
    return true;
}

static bool choose_targets(const CommandLine *line, Targets *targets, RpcError *error)
{
    if (line->target_count > MOST_TARGETS)
        return RPC_FAIL(error, RPC_LIMIT, "--target may be given at most %d times", MOST_TARGETS);
    *targets = (Targets){.names = {line->request.target}, .count = line->target_count ? line->target_count : 1};
    memcpy(targets->names, line->targets, line->target_count * sizeof *line->targets);
    return true;
}

static bool list_paths(Warm *warm, RpcError *error)
{
    warm->inputs = inputs_open(warm->line->files, (InputWatcher){look_up, warn, warm}, error);
    return warm->inputs != NULL;
}

/* Without --target, it is the entries that choose the targets. */
static bool list_cache(Warm *warm, SenderOptions *options, RpcError *error)
{
    options->targets.count = warm->line->target_count;
    if (!list_paths(warm, error) ||
        !refresh_list(options->link, warm->inputs, &options->targets, &warm->unusable, error))
        return false;
    options->targets.count += options->targets.count == 0;
    client_close(&options->link->client);
    return true;
}

static bool spares_inputs(Warm *warm, const char *noun, const char *path, RpcError *error)
{
    return !path || !inputs_may_include(warm->inputs, path) ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "the %s would overwrite an input, %s", noun, path);
}

static bool prepare(Warm *warm, Link *link, RpcError *error)
{
    const CommandLine *line = warm->line;
    const Targets *targets = &warm->sender.options.targets;
    SenderOptions options = {.link = link,
                             .wave = line->wave,
                             .buffers = line->request.buffers,
                             .skip_cache = line->request.skip_cache,
                             .finished = record,
                             .context = warm};

    look_up(warm, 0);
    warm->is_listed =
        choose_targets(line, &options.targets, error) &&
        (!line->report || report_open(&warm->report, line->report, targets, error)) &&
        (!line->output || bundler_open(&warm->bundler, line->output, line->strip, error)) &&
        (!line->refresh || list_cache(warm, &options, error)) && sender_open(&warm->sender, &options, error) &&
        tally_open(&warm->tally, targets, line->strict, error) && (line->refresh || list_paths(warm, error));
    return warm->is_listed && spares_inputs(warm, "report", line->report, error) &&
           spares_inputs(warm, "bundle", line->output, error);
}

static bool log_if_failed(bool done, const RpcError *error)
{
    if (!done)
        log_line("%s", error->message);
    return done;
}

/* A capture often has a few pipelines that fail, so only --strict makes that a reason to have no bundle. */
static bool finish_bundle(Warm *warm, bool is_sent, RpcError *error)
{
    const uint64_t *counts = warm->tally.counts;
    const char *reason = !is_sent || warm->is_interrupted                         ? "the run did not end"
                         : warm->line->strict && counts[VERDICT_FAILED] > 0       ? "pipelines failed under --strict"
                         : counts[VERDICT_COMPILED] + counts[VERDICT_CACHED] == 0 ? "it would be empty"
                                                                                  : NULL;
    return reason ? RPC_FAIL(error, RPC_INVALID_REQUEST, "%s was not written, since %s", warm->line->output, reason)
                  : bundler_finish(&warm->bundler, error);
}

/* The counts come last, whatever else there is to say. */
static bool conclude(Warm *warm, bool is_sent, RpcError *error)
{
    const Tally *tally = &warm->tally;
    uint64_t total = standing_of(warm, inputs_count(warm->inputs)).total, elapsed_ms = stopwatch_read(&warm->watch);
    RpcError other;

    bool done = log_if_failed(summary_print_losses(tally, &other), &other);
    if (warm->line->report)
        done &= log_if_failed(report_finish(&warm->report, tally, total, &other), &other);
    if (warm->line->output)
        done &= log_if_failed(finish_bundle(warm, is_sent, &other), &other);
    if (warm->unusable > 0)
        log_line("warning: %" PRIu64 " of the cache's entries came without inputs that can be compiled again",
                 warm->unusable);
    if (*warm->cache_warning)
        log_line("warning: %s", warm->cache_warning);

    if (warm->is_interrupted)
        log_line("interrupted; the same command goes on from here");
    else if (log_if_failed(is_sent, error) && total == 0)
        log_line("warning: the inputs hold no pipelines");
    if (warm->line->json)
        summary_print_json(tally, total);
    else
        summary_print_counts(tally, inputs_count(warm->inputs), total, elapsed_ms);

    *error->message = '\0';
    return done && is_sent && !warm->is_interrupted && tally->counts[VERDICT_FAILED] == 0;
}

bool command_warm(CommandLine *line, RpcError *error)
{
    Warm warm = {.line = line};
    progress_init(&warm.progress);
    catch_signals(&warm);
    line->link.client.interrupt = warm.signals;

    bool is_prepared = prepare(&warm, &line->link, error), is_sent = is_prepared && send_all(&warm, error);
    sender_close(&warm.sender);
    if (is_sent && !warm.is_interrupted && !line->request.skip_cache && !line->output)
        retention_check(&line->link, warm.tally.stored, warm.cache_warning);
    line->link.client.interrupt = -1;
    release_signals(&warm);
    progress_erase(&warm.progress);
    bool done = is_prepared && conclude(&warm, is_sent, error);

    inputs_close(warm.inputs);
    tally_close(&warm.tally);
    report_close(&warm.report);
    bundler_close(&warm.bundler);
    return done;
}
