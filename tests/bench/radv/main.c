/* Runs the pipelines in a worker process, so that a crash or a hang in RADV costs only one. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/radv/peer.h"

/* Shared with the worker, so that a new one can go on after the job that killed the last. */
typedef struct {
    size_t next;
    bool is_open;
} Progress;

static void run_all(const Options *options, const Job *jobs, size_t count)
{
    volatile Progress *progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED)
        peer_die("mmap: %s", strerror(errno));

    while (progress->next < count) {
        size_t first = progress->next;
        progress->is_open = false;
        pid_t worker = fork();
        if (worker == 0) {
            Driver driver = driver_open(options, progress->next == 0);
            pipeline_hold_code_arena(driver.device);
            progress->is_open = true;
            for (; progress->next < count; progress->next++)
                measure_job(&driver, options, &jobs[progress->next]);
            _exit(0);
        }
        int status;
        if (worker < 0 || waitpid(worker, &status, 0) < 0)
            peer_die("cannot run a worker: %s", strerror(errno));
        if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FATAL)
            exit(EXIT_FATAL);
        if (!progress->is_open)
            peer_die("the driver crashed while starting for %s", options->family);
        /* A crash is charged to a job only when a fresh worker suffers it too. */
        bool timeout = WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM;
        if (progress->next < count && (timeout || progress->next == first))
            measure_print_failure(&jobs[progress->next++], timeout ? "timeout" : "crash");
    }
}

static _Noreturn void usage(void)
{
    peer_die("usage: radv-peer [--backend aco|llvm] [--wave 32|64] [--color fp32|fp16] [--repeat N] [--limit SECONDS] "
             "[--asm DIR] [--once] CORPUS_DIR");
}

static bool is_second(const char *value, const char *first, const char *second)
{
    if (strcmp(value, first) != 0 && strcmp(value, second) != 0)
        usage();
    return !strcmp(value, second);
}

static long positive(const char *value)
{
    char *end;
    long number = strtol(value, &end, 10);
    if (*end || number < 1 || number > INT32_MAX)
        usage();
    return number;
}

static Options parse_options(int argc, char **argv)
{
    static const struct option names[] = {
        {"wave", required_argument, NULL, 'w'},   {"color", required_argument, NULL, 'c'},
        {"repeat", required_argument, NULL, 'r'}, {"limit", required_argument, NULL, 'l'},
        {"asm", required_argument, NULL, 'a'},    {"backend", required_argument, NULL, 'b'},
        {"once", no_argument, NULL, 'o'},         {0},
    };
    Options options = {.family = getenv("RADV_PEER_FAMILY"), .repeat = 3, .limit_seconds = 3};
    for (int option; (option = getopt_long(argc, argv, "", names, NULL)) != -1;) {
        switch (option) {
        case 'w': options.wave = is_second(optarg, "32", "64") ? 64 : 32; break;
        case 'c': options.fp16 = is_second(optarg, "fp32", "fp16"); break;
        case 'r': options.repeat = positive(optarg); break;
        case 'l': options.limit_seconds = positive(optarg); break;
        case 'a': options.asm_dir = optarg; break;
        case 'b': options.llvm = is_second(optarg, "aco", "llvm"); break;
        case 'o': options.once = true; break;
        default: usage();
        }
    }
    if (optind != argc - 1 || !options.family)
        usage();
    options.corpus = argv[optind];
    return options;
}

int main(int argc, char **argv)
{
    Options options = parse_options(argc, argv);
    size_t count;
    Job *jobs = corpus_read(&options, &count);
    if (!count)
        peer_die("no pipelines to compile");
    if (options.asm_dir && mkdir(options.asm_dir, 0777) && errno != EEXIST)
        peer_die("%s: %s", options.asm_dir, strerror(errno));
    driver_configure(&options);
    if (options.once) {
        measure_once(&options, jobs);
        _exit(0);
    }
    measure_print_header();
    run_all(&options, jobs, count);
    return 0;
}
