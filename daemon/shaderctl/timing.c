/*
 * A first compile mostly waits for pages and caches, which says little about its passes. So the request is compiled
 * many times, and each pass keeps its least time. The clock is the wall's, since reading a CPU clock takes a system
 * call, which is as long as a small pass.
 */
#include "daemon/shaderctl/timing.h"

#include "daemon/request.h"

#include <stdio.h>
#include <sys/param.h>
#include <time.h>

enum { MOST_RUNS = 20, BUDGET_NS = 500 * 1000 * 1000 };

typedef struct {
    uint64_t least_ns[CODEGEN_MOST_PASSES];
    unsigned runs;
} Times;

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool measure(Request *request, Codegen *codegen, Times *times, RpcError *error)
{
    uint64_t end = now_ns() + BUDGET_NS;
    request->input.clock = now_ns;
    do {
        CodegenResult result;
        if (!request_compile(request, codegen, &result, error))
            return false;
        for (size_t pass = 0; codegen_pass_name(pass); pass++)
            if (times->runs == 0 || result.times[pass] < times->least_ns[pass])
                times->least_ns[pass] = result.times[pass];
    } while (++times->runs < MOST_RUNS && now_ns() < end);
    return true;
}

static void print_row(const char *name, uint64_t ns, uint64_t total_ns)
{
    fprintf(stderr, "%-20s %10.1f %5.1f%%\n", name, (double)ns / 1000, 100 * (double)ns / (double)MAX(total_ns, 1));
}

static void print_times(const Times *times)
{
    uint64_t total_ns = 0;
    for (size_t pass = 0; codegen_pass_name(pass); pass++)
        total_ns += times->least_ns[pass];

    fprintf(stderr, "%-20s %10s   (least of %u)\n", "pass", "us", times->runs);
    for (size_t pass = 0; codegen_pass_name(pass); pass++)
        print_row(codegen_pass_name(pass), times->least_ns[pass], total_ns);
    print_row("total", total_ns, total_ns);
}

bool timing_print(const RpcCompile *compile, msgpack_zone *zone, RpcError *error)
{
    Request request;
    Times times = {0};
    if (!request_make(compile, zone, UINT64_MAX, &request, error))
        return false;

    Codegen *codegen = codegen_create();
    bool measured =
        codegen ? measure(&request, codegen, &times, error) : RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    codegen_destroy(codegen);
    if (measured)
        print_times(&times);
    return measured;
}
