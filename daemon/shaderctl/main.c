/*
 * shaderctl: reads the command line, and runs one command.
 */
#include "daemon/arguments.h"
#include "daemon/identity.h"
#include "daemon/log.h"
#include "daemon/shaderctl/command.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    SERVER,
    TIMEOUT,
    TLS_CERT,
    TLS_KEY,
    TLS_CA,
    HELP,
    VERSION,
    TIME,
    OUTPUT,
    TARGET,
    WAVE,
    BUFFERS,
    ENTRY,
    FRAGMENT_ENTRY,
    STAGE,
    SPEC,
    STATE,
    EMIT,
    PRIORITY,
    NO_CACHE,
    STRICT,
    REPORT,
    JSON,
    PROMETHEUS,
    WATCH,
    INTERVAL,
    NODE,
    KEY,
    REFRESH,
    STRIP,
    FLAG_COUNT,
} Flag;

typedef uint64_t Flags;

#define FLAG(flag) (UINT64_C(1) << (flag))
#define FLAGS(first, last) (2 * FLAG(last) - FLAG(first))

static const Option options[FLAG_COUNT] = {
    [SERVER] = {"server", "ADDRESS", "unix:PATH, tcp:HOST:PORT or tls:HOST:PORT (default: your own, started on demand)",
                0},
    [TIMEOUT] = {"timeout", "TIME", "how long to wait for the daemon; 0 is for ever", 0},
    [TLS_CERT] = {"tls-cert", "FILE", "your certificate, for a tls: address", 0},
    [TLS_KEY] = {"tls-key", "FILE", "that certificate's key", 0},
    [TLS_CA] = {"tls-ca", "FILE", "the authority that signs the daemon's certificate", 0},
    [HELP] = {"help", NULL, "print this help", 'h'},
    [VERSION] = {"version", NULL, "print the versions and the compiler's identity", 0},
    [TIME] = {"time", NULL, "also print how long each pass of the compiler takes", 0},
    [OUTPUT] = {"output", "OUT", "the file to write; code is compressed if it ends in .zst; - is standard output", 'o'},
    [TARGET] = {"target", "NAME", "the GPU: a name or an alias that \"targets\" lists; warm takes several", 0},
    [WAVE] = {"wave", "32|64", "lanes in a wave (default: 32)", 0},
    [BUFFERS] = {"buffers", "descriptor|pointer", "how the code reaches buffers", 0},
    [ENTRY] = {"entry", "NAME", "the entry point (default: the module's only one)", 0},
    [FRAGMENT_ENTRY] = {"fragment-entry", "NAME", "the entry point of FRAGMENT.spv (default: as --entry)", 0},
    [STAGE] = {"stage", "NAME", "compute, vertex or fragment: chooses among SHADER.spv's entry points", 0},
    [SPEC] = {"spec", "ID=VALUE", "a specialization constant, such as 0=64, 1=0xff, 2=0.5 or 3=true; may repeat", 0},
    [STATE] = {"state", "FILE.json", "the pipeline state: set layouts, vertex input, targets and so on", 0},
    [EMIT] = {"emit", "object|asm|explain", "an ELF, or text, for which -o is optional", 0},
    [PRIORITY] = {"priority", "NAME", "urgent, normal or background", 0},
    [NO_CACHE] = {"no-cache", NULL, "neither read nor write the cache", 0},
    [STRICT] = {"strict", NULL, "count a skipped pipeline as failed", 0},
    [REPORT] = {"report", "FILE.html", "write a page of each pipeline's instructions, registers and compile time", 0},
    [JSON] = {"json", NULL, "print JSON", 0},
    [PROMETHEUS] = {"prometheus", NULL, "print the metrics in Prometheus's text format", 0},
    [WATCH] = {"watch", NULL, "print again and again, with rates, until interrupted", 0},
    [INTERVAL] = {"interval", "TIME", "the pause of --watch", 0},
    [NODE] = {"node", "NAME", "purge every result that this node compiled", 0},
    [KEY] = {"key", "HEX", "purge the result with this key", 0},
    [REFRESH] = {"refresh", NULL, "in place of PATH, compile the inputs that the cache has kept, as after an upgrade",
                 0},
    [STRIP] = {"strip", NULL, "leave the modules out of the bundle, which a later compiler then cannot use", 0},
};

static const char *const defaults[FLAG_COUNT] = {[TIMEOUT] = "2m",  [TARGET] = "gfx1030",  [BUFFERS] = "descriptor",
                                                 [EMIT] = "object", [PRIORITY] = "normal", [INTERVAL] = "1s"};

static const Flags common_flags = FLAGS(SERVER, VERSION);

typedef struct {
    const char *name, *synopsis, *help;
    bool (*run)(CommandLine *line, RpcError *error); /* NULL if the next word chooses one of the actions */
    size_t least_files, most_files;
    Flags flags; /* beyond the common ones */
} Command;

#define WARM_FLAGS (FLAGS(TARGET, BUFFERS) | FLAGS(NO_CACHE, JSON))

static const Command commands[] = {
    {"compile", " SHADER.spv [FRAGMENT.spv] -o OUT",
     "Compile a SPIR-V shader, or link a vertex and a fragment shader, to an AMD code object.", command_compile, 1,
     RPC_MAX_STAGES, FLAGS(TIME, NO_CACHE)},
    {"explain", " SHADER.spv [FRAGMENT.spv]", "Print the code, with the reasons for each instruction.", command_explain,
     1, RPC_MAX_STAGES, FLAGS(OUTPUT, NO_CACHE) & ~FLAG(EMIT)},
    {"warm", " PATH...", "Fill the cache from SPIR-V files, folders, manifests and Fossilize archives.", command_warm,
     0, SIZE_MAX, WARM_FLAGS | FLAG(REFRESH)},
    {"bundle", " create|list|verify|merge ...", "Make and examine read-only files of results, for a game to ship.",
     NULL, 0, 0, WARM_FLAGS | FLAG(OUTPUT) | FLAG(STRIP)},
    {"why-miss", " SHADER.spv [FRAGMENT.spv]", "Say how a request differs from the nearest cached one for its modules.",
     command_why_miss, 1, RPC_MAX_STAGES, FLAGS(TARGET, STATE)},
    {"inspect", " OUT", "Describe a code object, compressed or not.", command_inspect, 1, 1, FLAG(JSON)},
    {"verify", " FILE...", "Check code objects against the hardware's rules.", command_verify, 1, SIZE_MAX, 0},
    {"targets", "", "List the GPUs, with their aliases and products.", command_targets, 0, 0, FLAG(JSON)},
    {"stats", "", "Print the daemon's counters.", command_stats, 0, 0, FLAGS(JSON, INTERVAL)},
    {"cache", " stats|verify|clear", "Measure the daemon's cache, check and repair it, or empty it.", command_cache, 0,
     1, FLAG(JSON)},
    {"farm", " status|purge", "Show the farm's nodes and backlog, or remove results from its store.", command_farm, 0,
     1, FLAG(JSON) | FLAGS(NODE, KEY)},
    {"replay", " FILE.crash", "Compile again what crashed a worker or overran, with the limits that it had.",
     command_replay, 1, 1, FLAG(OUTPUT)},
    {"stop", "", "Stop the daemon, and wait until its cache is on disk.", command_stop, 0, 0, 0},
};

static const Command actions[] = {
    {"bundle create", " PATH... -o OUT", "compile what warm would, into a bundle.", command_warm, 1, SIZE_MAX,
     WARM_FLAGS | FLAG(OUTPUT) | FLAG(STRIP)},
    {"bundle list", " FILE", "print its entries.", command_bundle_list, 1, 1, FLAG(JSON)},
    {"bundle verify", " FILE...", "check every byte.", command_bundle_verify, 1, SIZE_MAX, 0},
    {"bundle merge", " FILE... -o OUT", "join bundles, or strip one.", command_bundle_merge, 1, SIZE_MAX,
     FLAG(OUTPUT) | FLAG(STRIP)},
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands, ACTION_COUNT = sizeof actions / sizeof *actions };

/* The action's own word, or NULL if it is another command's. */
static const char *word_of(const Command *action, const Command *command)
{
    size_t length = strlen(command->name);
    return strncmp(action->name, command->name, length) == 0 && action->name[length] == ' ' ? action->name + length + 1
                                                                                            : NULL;
}

typedef struct {
    CommandLine line;
    const Command *command, *action; /* the same, unless the command has actions */
    Flags given;
} Invocation;

static void print_flags(Flags flags)
{
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        if (flags >> flag & 1)
            arguments_print_option(&options[flag], defaults[flag]);
}

static void print_help(const Command *only)
{
    puts("Usage: shaderctl [--server ADDRESS] COMMAND [OPTION]...");
    print_flags(common_flags);
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        if (!only || command == only) {
            printf("\nshaderctl %s%s\n  %s\n", command->name, command->synopsis, command->help);
            for (const Command *action = actions; action < actions + ACTION_COUNT; action++)
                if (word_of(action, command))
                    printf("  %s%s: %s\n", word_of(action, command), action->synopsis, action->help);
            print_flags(command->flags);
        }
    puts("\nExit status: 0 done, 1 failed, 2 wrong usage.");
}

static bool choose(Flag flag, const char *text, const char *const *names, size_t count, size_t *index, RpcError *error)
{
    for (*index = 0; *index < count; ++*index)
        if (strcmp(text, names[*index]) == 0)
            return true;
    rpc_set_error(error, RPC_INVALID_REQUEST, "--%s cannot be \"%s\"; the choices are", options[flag].name, text);
    for (size_t i = 0; i < count; i++)
        rpc_list_in_error(error, i, names[i]);
    return false;
}

static bool add_spec(CommandLine *line, const char *text, RpcError *error)
{
    SpecText *spec = &line->specs[line->spec_count];
    if (!spec_parse(text, spec, error))
        return false;
    for (size_t i = 0; i < line->spec_count; i++)
        if (line->specs[i].id == spec->id)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "--spec %u is given twice", spec->id);
    line->spec_count++;
    return true;
}

static bool set_flag(CommandLine *line, Flag flag, const char *text, RpcError *error)
{
    static const char *const waves[] = {"32", "64"};
    static const Range timeouts = {QUANTITY_MILLISECONDS, 0, UINT32_MAX},
                       intervals = {QUANTITY_MILLISECONDS, 1, UINT32_MAX};
    size_t index = 0;
    bool valid = true;

    switch (flag) {
    case SERVER: line->link.is_named = true; return address_parse(text, &line->link.address, error);
    case TIMEOUT: return arguments_read_quantity(&options[flag], text, &timeouts, &line->link.timeout_ms, error);
    case INTERVAL: return arguments_read_quantity(&options[flag], text, &intervals, &line->interval_ms, error);
    case SPEC: return add_spec(line, text, error);
    case TLS_CERT: line->link.tls.certificate = text; break;
    case TLS_KEY: line->link.tls.key = text; break;
    case TLS_CA: line->link.tls.authority = text; break;
    case PROMETHEUS: line->prometheus = true; break;
    case WATCH: line->watch = true; break;
    case OUTPUT: line->output = text; break;
    case TARGET: line->request.target = text; break;
    case ENTRY: line->entry = text; break;
    case FRAGMENT_ENTRY: line->fragment_entry = text; break;
    case STATE: line->state = text; break;
    case NO_CACHE: line->request.skip_cache = true; break;
    case TIME: line->time = true; break;
    case REFRESH: line->refresh = true; break;
    case STRIP: line->strip = true; break;
    case STRICT: line->strict = true; break;
    case REPORT: line->report = text; break;
    case NODE: line->node = text; break;
    case KEY: line->key = text; break;
    case JSON: line->json = true; break;
    case WAVE:
        valid = choose(flag, text, waves, sizeof waves / sizeof *waves, &index, error);
        line->wave = 32U << index;
        break;
    case STAGE:
        valid = choose(flag, text, rpc_stage_names, RPC_STAGE_NAME_COUNT, &index, error);
        line->kind = (RpcStageKind)(RPC_COMPUTE + index);
        break;
    case BUFFERS:
        valid = choose(flag, text, rpc_buffers_names, RPC_BUFFERS_COUNT, &index, error);
        line->request.buffers = (RpcBuffers)index;
        break;
    case EMIT:
        valid = choose(flag, text, rpc_emit_names, RPC_EMIT_COUNT, &index, error);
        line->request.emit = (RpcEmit)index;
        break;
    case PRIORITY:
        valid = choose(flag, text, rpc_priority_names, RPC_PRIORITY_COUNT, &index, error);
        line->request.priority = (RpcPriority)index;
        break;
    default: break;
    }
    return valid;
}

static bool refuse_action(const Command *command, RpcError *error)
{
    size_t count = 0;
    rpc_set_error(error, RPC_INVALID_REQUEST, "%s needs one of", command->name);
    for (const Command *action = actions; action < actions + ACTION_COUNT; action++)
        if (word_of(action, command))
            rpc_list_in_error(error, count++, word_of(action, command));
    return false;
}

static bool add_operand(Invocation *invocation, const char *text, RpcError *error)
{
    CommandLine *line = &invocation->line;

    if (!invocation->command) {
        for (size_t i = 0; i < COMMAND_COUNT; i++)
            if (strcmp(text, commands[i].name) == 0)
                invocation->command = &commands[i];
        if (invocation->command && invocation->command->run)
            invocation->action = invocation->command;
        return invocation->command || RPC_FAIL(error, RPC_INVALID_REQUEST, "unknown command \"%s\"", text);
    }
    if (!invocation->action) {
        for (const Command *action = actions; action < actions + ACTION_COUNT; action++)
            if (word_of(action, invocation->command) && strcmp(text, word_of(action, invocation->command)) == 0)
                invocation->action = action;
        return invocation->action || refuse_action(invocation->command, error);
    }
    if (line->file_count == invocation->action->most_files)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "unexpected argument \"%s\"", text);
    line->files[line->file_count++] = text;
    return true;
}

static bool is_cache_action(const char *word)
{
    for (size_t i = 0; word && i < RPC_CACHE_ACTION_COUNT; i++)
        if (strcmp(word, rpc_cache_action_names[i]) == 0)
            return true;
    return false;
}

static bool check_command(Invocation *invocation, RpcError *error)
{
    const Command *command = invocation->action;
    CommandLine *line = &invocation->line;

    if (!command)
        return invocation->command ? refuse_action(invocation->command, error)
                                   : RPC_FAIL(error, RPC_INVALID_REQUEST, "a command is missing");
    Flags foreign = invocation->given & ~(command->flags | common_flags);
    /* So that a line of compile's can be tried as it is. */
    if (command->run == command_why_miss)
        foreign &= ~(FLAG(OUTPUT) | FLAG(PRIORITY));
    if (foreign)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s has no option --%s", command->name,
                        options[__builtin_ctzll(foreign)].name);
    if (line->refresh && (line->file_count > 0 || invocation->given & FLAGS(WAVE, BUFFERS)))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "--refresh takes no PATH, --wave or --buffers");
    if (line->file_count < command->least_files || (command->run == command_warm && !line->refresh && !line->files[0]))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s needs a file", command->name);
    if (line->fragment_entry && line->file_count < 2)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "--fragment-entry needs a second file");
    if (line->json && line->prometheus)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "--json and --prometheus exclude each other");
    if (command->run == command_cache && !is_cache_action(line->files[0]))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "cache needs stats, verify or clear");
    if (command->run == command_farm && !command_check_farm(line, error))
        return false;
    const TlsFiles *tls = &line->link.tls;
    if (line->link.address.is_tls ? !tls->certificate || !tls->key || !tls->authority
                                  : invocation->given & FLAGS(TLS_CERT, TLS_CA))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a tls: address, --tls-cert, --tls-key and --tls-ca go together");

    if (!line->output && line->request.emit != RPC_OBJECT)
        line->output = "-";
    if (!line->output && strstr(command->synopsis, "-o OUT"))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s needs -o OUT", command->name);
    if (line->output && command->run == command_warm && strcmp(line->output, "-") == 0)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s prints its counts, so OUT cannot be standard output",
                        command->name);
    return true;
}

static bool parse(Invocation *invocation, char *const *words, RpcError *error)
{
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        if (defaults[flag] && !set_flag(&invocation->line, flag, defaults[flag], error))
            return false;

    Arguments rest = {.next = words};
    const char *text;
    for (int flag; (flag = arguments_next(&rest, options, FLAG_COUNT, &text, error)) != ARGUMENTS_END;) {
        if (flag == ARGUMENTS_WRONG)
            return false;
        if (flag != ARGUMENTS_OPERAND)
            invocation->given |= FLAG(flag);
        if (flag == TARGET)
            invocation->line.targets[invocation->line.target_count++] = text;
        if (!(flag == ARGUMENTS_OPERAND ? add_operand(invocation, text, error)
                                        : set_flag(&invocation->line, (Flag)flag, text, error)))
            return false;
    }
    return invocation->given & FLAGS(HELP, VERSION) || check_command(invocation, error);
}

static bool run(Invocation *invocation, RpcError *error)
{
    if (invocation->given >> HELP & 1)
        print_help(invocation->command);
    else if (invocation->given >> VERSION & 1)
        identity_print_version("shaderctl");
    else if (!invocation->action->run(&invocation->line, error))
        return false;

    if (fflush(stdout) != 0 || ferror(stdout))
        return RPC_FAIL(error, RPC_INTERNAL, "cannot write to standard output: %s", strerror(errno));
    return true;
}

int main(int argc, char **argv)
{
    Invocation invocation = {.line.specs = calloc((size_t)argc + 1, sizeof(SpecText)),
                             .line.files = calloc((size_t)argc + 1, sizeof(char *)),
                             .line.targets = calloc((size_t)argc + 1, sizeof(char *))};
    bool has_memory = invocation.line.specs && invocation.line.files && invocation.line.targets;
    RpcError error = {RPC_INTERNAL, "out of memory"};
    int status = EXIT_SUCCESS;

    /* A limit on the size of files should fail the write, so that we can clean up after it. */
    signal(SIGXFSZ, SIG_IGN);
    log_reserve_streams();
    client_init(&invocation.line.link.client, -1);

    if (has_memory && !parse(&invocation, argv + (argc > 0), &error)) {
        log_line("%s; see --help", error.message);
        status = EXIT_USAGE;
    } else if (!has_memory || !run(&invocation, &error)) {
        if (*error.message)
            log_line("%s", error.message);
        status = EXIT_FAILURE;
    }
    client_close(&invocation.line.link.client);
    free(invocation.line.specs);
    free(invocation.line.files);
    free(invocation.line.targets);
    return status;
}
