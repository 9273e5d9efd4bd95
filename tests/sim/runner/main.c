/* shaderd-sim: compiles a referee job's shaders, and runs their code on the simulator. */
#include "tests/sim/radv/replay.h"
#include "tests/sim/runner/aco.h"
#include "tests/sim/runner/check.h"
#include "tests/sim/runner/compile.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *job_path, *result_path;
    unsigned wave;
    CompileOptions compile;
    bool aco, trace, help;
} Options;

static void print_usage(FILE *stream)
{
    fputs("usage: shaderd-sim [OPTION]... JOB RESULT\n"
          "Compiles the shaders of a referee job, simulates them, and writes the result.\n\n"
          "  --target NAME          the chip to compile for (gfx1030)\n"
          "  --wave 32|64           the wave size, unless the job requires one (32)\n"
          "  --buffers FORM         descriptor or pointer: how the code reaches buffers (descriptor)\n"
          "  --compiler shaderd|aco whose code to run (shaderd)\n"
          "  --apart                compile each stage alone, with explicit set layouts\n"
          "  --dynamic              leave all state that can be dynamic to the draw\n"
          "  --assert-facts         make the code trap where a value breaks its known bits\n"
          "  --max-vgprs N          spill beyond N vector registers\n"
          "  --max-sgprs N          spill beyond N scalar registers\n"
          "  --disable NAME|all     turn an optimisation off; may be repeated\n"
          "  --trace                print each instruction and the values that it wrote\n\n"
          "Optimisations:",
          stream);
    for (size_t i = 0; codegen_optimisation_name(i); i++)
        fprintf(stream, " %s", codegen_optimisation_name(i));
    fputc('\n', stream);
}

static bool parse_limit(const char *text, uint16_t *limit)
{
    char *end;
    long value = strtol(text, &end, 10);
    *limit = (uint16_t)value;
    return *end == '\0' && value > 0 && value <= UINT16_MAX;
}

static bool disable(const char *name, uint32_t *disabled)
{
    bool all = strcmp(name, "all") == 0, found = all;
    for (size_t i = 0; codegen_optimisation_name(i); i++)
        if (all || strcmp(name, codegen_optimisation_name(i)) == 0) {
            *disabled |= UINT32_C(1) << i;
            found = true;
        }
    return found;
}

static bool is_target(const char *name)
{
    size_t i = 0;
    while (codegen_target_name(i) && strcmp(name, codegen_target_name(i)) != 0)
        i++;
    return codegen_target_name(i) != NULL;
}

/* Returns whether the option can have this value. */
static bool apply_option(Options *options, int option, const char *value)
{
    switch (option) {
    case 't': options->compile.target = value; return is_target(value);
    case 'w':
        options->wave = strcmp(value, "32") == 0 ? 32 : 64;
        return options->wave == 32 || strcmp(value, "64") == 0;
    case 'b':
        options->compile.pointers = strcmp(value, "pointer") == 0;
        return options->compile.pointers || strcmp(value, "descriptor") == 0;
    case 'c': options->aco = strcmp(value, "aco") == 0; return options->aco || strcmp(value, "shaderd") == 0;
    case 'f': return options->compile.debug.asserts_facts = true;
    case 'v': return parse_limit(value, &options->compile.debug.max_vgprs);
    case 's': return parse_limit(value, &options->compile.debug.max_sgprs);
    case 'd': return disable(value, &options->compile.debug.disabled);
    case 'a': options->compile.apart = true; return true;
    case 'y': options->compile.dynamic = true; return true;
    case 'r': options->trace = true; return true;
    default: options->help = true; return true;
    }
}

static bool parse_options(int argc, char **argv, Options *options)
{
    static const struct option known[] = {
        {"target", required_argument, NULL, 't'},
        {"wave", required_argument, NULL, 'w'},
        {"buffers", required_argument, NULL, 'b'},
        {"compiler", required_argument, NULL, 'c'},
        {"apart", no_argument, NULL, 'a'},
        {"dynamic", no_argument, NULL, 'y'},
        {"assert-facts", no_argument, NULL, 'f'},
        {"max-vgprs", required_argument, NULL, 'v'},
        {"max-sgprs", required_argument, NULL, 's'},
        {"disable", required_argument, NULL, 'd'},
        {"trace", no_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option, row = 0; (option = getopt_long(argc, argv, "", known, &row)) != -1;) {
        if (option == '?')
            return false;
        if (!apply_option(options, option, optarg)) {
            fprintf(stderr, "shaderd-sim: --%s cannot be \"%s\"\n", known[row].name, optarg);
            return false;
        }
    }
    const CompileOptions *ours = &options->compile;
    if (options->aco && (ours->apart || ours->dynamic || ours->pointers || ours->debug.disabled ||
                         ours->debug.asserts_facts || ours->debug.max_vgprs || ours->debug.max_sgprs)) {
        fputs("shaderd-sim: --compiler aco takes only --target, --wave and --trace\n", stderr);
        return false;
    }
    if (argc - optind != 2)
        return options->help;
    options->job_path = argv[optind];
    options->result_path = argv[optind + 1];
    return true;
}

static bool complain(const char *cause)
{
    fflush(stdout); /* so that the error follows the trace */
    fprintf(stderr, "shaderd-sim: %s\n", cause);
    return false;
}

static bool simulate(Machine *machine, const Options *options, const Job *job, SimResult *result)
{
    if (options->aco) {
        Packed capture = sim_record_on_radv(machine, options->job_path, options->compile.target, job->stages->wave);
        return sim_replay(capture, options->compile.target, sim_check_captured_stage, &job->run, result);
    }
    SimJob compiled = sim_compile(machine, job, &options->compile);
    if (!sim_run(&compiled, result))
        return false;
    sim_check_objects(machine, &compiled);
    return true;
}

static bool run_job(Machine *machine, const Options *options)
{
    if (setjmp(machine->escape))
        return complain(machine->cause);

    Job job = sim_read_job(machine, options->job_path);
    job.run.trace = options->trace ? stdout : NULL;
    for (size_t i = 0; i < job.stage_count; i++)
        if (job.stages[i].wave == 0)
            job.stages[i].wave = options->wave;

    SimResult result;
    if (!simulate(machine, options, &job, &result))
        return complain(result.message);
    sim_write_result(machine, options->result_path, &job, &result);
    return true;
}

int main(int argc, char **argv)
{
    Options options = {.wave = CODEGEN_DEFAULT_WAVE, .compile = {.target = "gfx1030", .debug.validate = true}};
    bool understood = parse_options(argc, argv, &options);
    if (!understood || options.help) {
        print_usage(understood ? stdout : stderr);
        return understood ? EXIT_SUCCESS : EXIT_USAGE;
    }

    Machine machine = {0};
    bool done = run_job(&machine, &options);
    sim_release(&machine);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
