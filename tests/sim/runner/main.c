/* shaderd-sim: compiles a referee job's shader in this process, and runs the code object on the simulator. */
#include "tests/sim/runner/job.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *target, *job_path, *result_path;
    unsigned wave;
    CodegenDebug debug;
    bool trace, help;
} Options;

static void print_usage(FILE *stream)
{
    fputs("usage: shaderd-sim [OPTION]... JOB RESULT\n"
          "Compiles the shader of a referee job, simulates it, and writes the result.\n\n"
          "  --target NAME          the chip to compile for (gfx1030)\n"
          "  --wave 32|64           the wave size, unless the job requires one (32)\n"
          "  --buffers descriptor   how the code reaches buffers\n"
          "  --compiler shaderd     whose code to run\n"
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
    case 't': options->target = value; return is_target(value);
    case 'w':
        options->wave = strcmp(value, "32") == 0 ? 32 : 64;
        return options->wave == 32 || strcmp(value, "64") == 0;
    case 'b': return strcmp(value, "descriptor") == 0;
    case 'c': return strcmp(value, "shaderd") == 0;
    case 'v': return parse_limit(value, &options->debug.max_vgprs);
    case 's': return parse_limit(value, &options->debug.max_sgprs);
    case 'd': return disable(value, &options->debug.disabled);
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
    if (argc - optind != 2)
        return options->help;
    options->job_path = argv[optind];
    options->result_path = argv[optind + 1];
    return true;
}

static void destroy_codegen(void *codegen)
{
    codegen_destroy(codegen);
}

static bool complain(const char *what, const char *cause)
{
    fprintf(stderr, "shaderd-sim: %s%s\n", what, cause);
    return false;
}

static bool run_job(Machine *machine, const Options *options)
{
    if (setjmp(machine->escape))
        return complain("", machine->cause);

    Job job = sim_read_job(machine, options->job_path);
    if (job.stage.wave == 0)
        job.stage.wave = options->wave;

    Codegen *codegen = sim_adopt(machine, codegen_create(), destroy_codegen);
    CodegenRequest request = {
        .target = options->target, .stages = &job.stage, .stage_count = 1, .debug = options->debug};
    CodegenResult compiled;
    if (codegen_compile(codegen, &request, &compiled) != CODEGEN_OK)
        return complain("compiling failed: ", compiled.message);

    job.dispatch.elf = compiled.data;
    job.dispatch.elf_size = compiled.size;
    job.dispatch.trace = options->trace ? stdout : NULL;
    SimResult result;
    if (!sim_run(&job.dispatch, &result)) {
        fflush(stdout); /* so that the error follows the trace */
        return complain("", result.message);
    }
    sim_write_result(machine, options->result_path, &job.dispatch, result.executed);
    return true;
}

int main(int argc, char **argv)
{
    Options options = {.target = "gfx1030", .wave = CODEGEN_DEFAULT_WAVE, .debug.validate = true};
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
