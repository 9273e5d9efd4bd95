/*
 * One table serves both forms. Prometheus also gets what needs labels: errors by code, and the histograms.
 */
#include "daemon/figures.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { FIGURE_COUNT = 30 };

typedef struct {
    const char *key;    /* in "stats" */
    const char *metric; /* a counter's ends in _total; NULL if labelled metrics have the figure */
    const char *help;
    uint64_t value;
} Figure;

typedef struct {
    Figure each[FIGURE_COUNT];
} Figures;

static size_t count_workers(const Pool *pool)
{
    size_t count = 0;
    for (size_t i = 0; i < pool->options.size; i++)
        count += pool_pid(pool, i) != 0;
    return count;
}

static Figures gather(const Service *service)
{
    const Tally *tally = &service->tally;
    const Jobs *jobs = &service->jobs;
    const Store *store = &jobs->store;
    const Pool *foreground = &jobs->pools[POOL_FOREGROUND], *background = &jobs->pools[POOL_BACKGROUND];
    uint64_t memory_hits = tally_results_from(tally, RPC_MEMORY), disk_hits = tally_results_from(tally, RPC_DISK);
    uint64_t bundle_hits = tally_results_from(tally, RPC_BUNDLE);
    FarmFigures farm = farm_figures(service->farm);

    return (Figures){{
        {"compiles", "compiles_total", "Compiles that gave a binary.", tally->compiles.count},
        {"hits", "hits_total", "Results that came from a cache.", memory_hits + disk_hits + bundle_hits + farm.hits},
        {"memory_hits", NULL, NULL, memory_hits},
        {"disk_hits", NULL, NULL, disk_hits},
        {"bundle_hits", NULL, NULL, bundle_hits},
        {"farm_hits", NULL, NULL, farm.hits},
        {"errors", NULL, NULL, tally_errors(tally)},
        {"promotions", "promotions_total", "Jobs that left the background.", tally->promotions},
        {"cache_bytes", "cache_bytes", "The size of the cache's folder.", store->disk_bytes},
        {"cache_writable", "cache_writable", "1 if the last write to the disk cache worked.", store->is_writable},
        {"cache_problems", "cache_problems_total", "Batches of disk work that met damage or an error.",
         store->disk_problems},
        {"memory_bytes", "memory_cache_bytes", "What the memory cache holds.", store->memory.bytes},
        {"memory_entries", "memory_cache_entries", "Results in the memory cache.", store->memory.table.count},
        {"module_bytes", "module_cache_bytes", "Modules kept for requests by digest.",
         service->modules.foreground.bytes + service->modules.background.bytes},
        {"bundles", "bundles", "Bundles that are mounted.", store->shelf.count},
        {"connections", "connections", "Clients now.", service->connections},
        {"dropped_clients", "dropped_clients_total", "Connections closed for being slow, idle or expired.",
         tally->dropped_clients},
        {"refused_clients", "refused_clients_total", "TLS handshakes that failed.", tally->refused_handshakes},
        {"jobs", "jobs", "Keys being worked on.", jobs->count},
        {"queued", "queued_jobs", "Jobs that wait for a worker.", foreground->queue.count + background->queue.count},
        {"queued_background", "queued_background_jobs", "Of those, the background's.", background->queue.count},
        {"workers", "workers", "Compiler processes.", count_workers(foreground) + count_workers(background)},
        {"workers_replaced", "workers_replaced_total", "Workers that died or overran.",
         foreground->replaced + background->replaced},
        {"farm_connected", "farm_connected", "1 while the farm's broker is there.", farm.is_connected},
        {"farm_nodes", "farm_nodes", "Nodes with this daemon's compiler.", farm.nodes},
        {"farm_compiles", "farm_compiles_total", "Compiles that nodes did for this daemon.", farm.compiles},
        {"farm_given_up", "farm_given_up_total", "Jobs that the farm could not do.", farm.given_up},
        {"farm_checks", "farm_checks_total", "Results of the farm that were compiled here too.", farm.checks},
        {"farm_mismatches", "farm_mismatches_total", "Of those, the ones that differed.", farm.mismatches},
        {"pid", NULL, NULL, (uint64_t)getpid()},
    }};
}

void figures_pack(const Service *service, msgpack_packer *packer)
{
    const Pool *pools = service->jobs.pools;
    Figures figures = gather(service);

    msgpack_pack_map(packer, FIGURE_COUNT + 1);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        pack_uint_field(packer, figures.each[i].key, figures.each[i].value);

    pack_text(packer, "worker_pids");
    msgpack_pack_array(packer, count_workers(&pools[POOL_FOREGROUND]) + count_workers(&pools[POOL_BACKGROUND]));
    for (const Pool *pool = pools; pool < pools + POOL_COUNT; pool++)
        for (size_t i = 0; i < pool->options.size; i++)
            if (pool_pid(pool, i))
                msgpack_pack_int(packer, pool_pid(pool, i));
}

/* Nothing that a client sent is ever printed, so no line is long or needs escaping. */
__attribute__((format(printf, 2, 3))) static void print(Buffer *text, const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    buffer_append(text, line, strlen(line));
}

static void describe(Buffer *text, const char *metric, const char *type, const char *help)
{
    print(text, "# HELP shaderd_%s %s\n", metric, help);
    print(text, "# TYPE shaderd_%s %s\n", metric, type);
}

static void print_histogram(Buffer *text, const char *metric, const char *labels, const Histogram *histogram)
{
    const char *comma = *labels ? "," : "", *open = *labels ? "{" : "", *close = *labels ? "}" : "";
    uint64_t count = 0;

    for (size_t i = 0; i < HISTOGRAM_BOUND_COUNT; i++) {
        count += histogram->counts[i];
        print(text, "shaderd_%s_bucket{%s%sle=\"%g\"} %" PRIu64 "\n", metric, labels, comma,
              (double)histogram_bounds_us[i] / 1e6, count);
    }
    print(text, "shaderd_%s_bucket{%s%sle=\"+Inf\"} %" PRIu64 "\n", metric, labels, comma, histogram->count);
    print(text, "shaderd_%s_sum%s%s%s %.9f\n", metric, open, labels, close, (double)histogram->sum_ns / 1e9);
    print(text, "shaderd_%s_count%s%s%s %" PRIu64 "\n", metric, open, labels, close, histogram->count);
}

static void print_tally(Buffer *text, const Tally *tally)
{
    describe(text, "errors_total", "counter", "Replies that were errors.");
    for (RpcCode code = 0; code < RPC_CODE_COUNT; code++)
        print(text, "shaderd_errors_total{code=\"%s\"} %" PRIu64 "\n", rpc_code_names[code], tally->errors[code]);

    describe(text, "compile_cpu_seconds", "histogram", "A worker's CPU time for one compile.");
    print_histogram(text, "compile_cpu_seconds", "", &tally->compiles);

    describe(text, "request_seconds", "histogram", "From reading a request to having its result.");
    for (RpcPriority priority = 0; priority < RPC_PRIORITY_COUNT; priority++)
        for (RpcSource source = 0; source < RPC_SOURCE_COUNT; source++) {
            char labels[64];
            snprintf(labels, sizeof labels, "priority=\"%s\",source=\"%s\"", rpc_priority_names[priority],
                     rpc_source_names[source]);
            print_histogram(text, "request_seconds", labels, &tally->results[priority][source]);
        }
}

void figures_print(const Service *service, Buffer *text)
{
    Figures figures = gather(service);

    describe(text, "build_info", "gauge", "The release and the compiler's identity.");
    print(text, "shaderd_build_info{version=\"%s\",compiler=\"%s\"} 1\n", SHADERD_VERSION, service->identity);
    for (const Figure *figure = figures.each; figure < figures.each + FIGURE_COUNT; figure++) {
        if (!figure->metric)
            continue;
        describe(text, figure->metric, strstr(figure->metric, "_total") ? "counter" : "gauge", figure->help);
        print(text, "shaderd_%s %" PRIu64 "\n", figure->metric, figure->value);
    }
    print_tally(text, &service->tally);
}
