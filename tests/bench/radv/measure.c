/* Times one pipeline, reads its code's statistics and prints its rows. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include "tests/bench/radv/peer.h"

static const struct {
    const char *column, *driver_name;
} statistic_names[] = {
    {"instructions", "Instructions"},
    {"code_bytes", "Code size"},
    {"vgprs", "VGPRs"},
    {"sgprs", "SGPRs"},
    {"spilled_vgprs", "Spilled VGPRs"},
    {"spilled_sgprs", "Spilled SGPRs"},
    {"scratch_bytes", "Scratch size"},
    {"lds_bytes", "LDS size"},
    {"waves_per_simd", "Subgroups per SIMD"},
    {"latency", "Latency"},
    {"inverse_throughput", "Inverse Throughput"},
};

typedef struct {
    size_t spirv_instructions;
    uint32_t wave;
    uint64_t values[COUNT(statistic_names)];
    bool known[COUNT(statistic_names)];
} StageResult;

typedef struct {
    double first_us, min_us;
    StageResult stages[2];
} Result;

static double thread_cpu_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* SIGVTALRM ends a worker whose next compilation does not. */
static void restart_watchdog(long seconds)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

static bool measure_time(VkDevice device, const Options *options, const Recipe *recipe, Result *result)
{
    double total = 0;
    for (long i = 0; i < options->repeat && total < REPEAT_BUDGET_US; i++) {
        VkPipeline pipeline;
        restart_watchdog(options->limit_seconds);
        double start = thread_cpu_us();
        if (!pipeline_create(device, recipe, 0, &pipeline))
            return false;
        double spent = thread_cpu_us() - start;
        vkDestroyPipeline(device, pipeline, NULL);
        total += spent;
        if (i == 0)
            result->first_us = spent;
        if (i == 0 || spent < result->min_us)
            result->min_us = spent;
    }
    return true;
}

static void read_statistics(const Driver *driver, const VkPipelineExecutableInfoKHR *executable, StageResult *out)
{
    VkPipelineExecutableStatisticKHR list[64] = {0};
    uint32_t count = COUNT(list);
    for (uint32_t i = 0; i < count; i++)
        list[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    driver_check(driver->statistics(driver->device, executable, &count, list), "reading statistics");
    for (uint32_t i = 0; i < count; i++)
        for (size_t n = 0; n < COUNT(statistic_names); n++)
            if (!strcmp(list[i].name, statistic_names[n].driver_name)) {
                out->values[n] = list[i].value.u64;
                out->known[n] = true;
            }
}

/* Returns the driver's listing, to be freed, or NULL if it has none. */
static char *read_assembly(const Driver *driver, const VkPipelineExecutableInfoKHR *executable)
{
    VkPipelineExecutableInternalRepresentationKHR list[8] = {0};
    uint32_t count = COUNT(list);
    char *assembly = NULL;
    for (uint32_t i = 0; i < count; i++)
        list[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR;
    driver_check(driver->representations(driver->device, executable, &count, list), "sizing the listing");
    for (uint32_t i = 0; i < count && !assembly; i++)
        if (!strcmp(list[i].name, "Assembly"))
            list[i].pData = assembly = peer_need(calloc(list[i].dataSize + 1, 1));
    driver_check(driver->representations(driver->device, executable, &count, list), "reading the listing");
    return assembly;
}

static void save_assembly(const char *dir, const Job *job, uint32_t stage, const char *assembly)
{
    char *path = peer_text("%s/%s.%s.s", dir, job->name, job->modules[stage].stage);
    for (char *slash = path + strlen(dir) + 1; (slash = strchr(slash, '/'));)
        *slash = '_';
    FILE *file = fopen(path, "w");
    if (!file || fputs(assembly, file) < 0 || fclose(file))
        peer_die("%s: %s", path, strerror(errno));
    free(path);
}

static bool measure_code(const Driver *driver, const Options *options, const Job *job, const Recipe *recipe,
                         Result *result)
{
    bool listing = options->asm_dir;
    VkPipelineCreateFlags flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    if (listing)
        flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    VkPipelineInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR};
    restart_watchdog(options->limit_seconds * CAPTURE_SLACK);
    if (!pipeline_create(driver->device, recipe, flags, &info.pipeline))
        return false;

    VkPipelineExecutablePropertiesKHR list[4] = {0};
    uint32_t count = COUNT(list);
    for (uint32_t i = 0; i < count; i++)
        list[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR;
    driver_check(driver->executables(driver->device, &info, &count, list), "listing executables");

    for (uint32_t i = 0; i < count; i++) {
        VkPipelineExecutableInfoKHR executable = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = info.pipeline, .executableIndex = i};
        uint32_t stage = list[i].stages & VK_SHADER_STAGE_FRAGMENT_BIT ? 1 : 0;
        StageResult *out = &result->stages[stage];
        out->wave = list[i].subgroupSize;
        read_statistics(driver, &executable, out);

        char *assembly = listing ? read_assembly(driver, &executable) : NULL;
        if (assembly)
            save_assembly(options->asm_dir, job, stage, assembly);
        free(assembly);
    }
    vkDestroyPipeline(driver->device, info.pipeline, NULL);
    return true;
}

void measure_print_header(void)
{
    printf("pipeline\tstage\tstatus\tspirv_instructions\tcpu_us\tfirst_cpu_us\twave");
    for (size_t n = 0; n < COUNT(statistic_names); n++)
        printf("\t%s", statistic_names[n].column);
    putchar('\n');
    fflush(stdout);
}

static void print_cell(bool known, uint64_t value)
{
    putchar('\t');
    if (known)
        printf("%ju", (uintmax_t)value);
}

static void print_rows(const Job *job, const char *status, const Result *result)
{
    for (uint32_t i = 0; i < job->stage_count; i++) {
        const StageResult *stage = &result->stages[i];
        printf("%s\t%s\t%s", job->name, job->modules[i].stage, status);
        print_cell(stage->spirv_instructions, stage->spirv_instructions);
        if (i == 0 && !strcmp(status, "ok"))
            printf("\t%.1f\t%.1f", result->min_us, result->first_us);
        else
            printf("\t\t");
        print_cell(stage->wave, stage->wave);
        for (size_t n = 0; n < COUNT(statistic_names); n++)
            print_cell(stage->known[n], stage->values[n]);
        putchar('\n');
    }
    if (fflush(stdout))
        peer_die("cannot write the table: %s", strerror(errno));
}

void measure_job(const Driver *driver, const Options *options, const Job *job)
{
    Recipe *recipe = peer_need(calloc(1, sizeof *recipe));
    Result result = {0};
    const char *status = "ok";
    if (!pipeline_prepare(recipe, driver, options, job))
        status = "interface";
    else if (!measure_time(driver->device, options, recipe, &result) ||
             !measure_code(driver, options, job, recipe, &result))
        status = "error";
    for (uint32_t i = 0; i < job->stage_count; i++)
        result.stages[i].spirv_instructions = recipe->spirv[i].instructions;
    pipeline_release(recipe, driver->device);
    free(recipe);
    print_rows(job, status, &result);
}

/* For timing the whole process. */
void measure_once(const Options *options, const Job *job)
{
    Driver driver = driver_open(options, false);
    Recipe *recipe = peer_need(calloc(1, sizeof *recipe));
    VkPipeline pipeline;
    if (!pipeline_prepare(recipe, &driver, options, job) || !pipeline_create(driver.device, recipe, 0, &pipeline))
        peer_die("cannot create the pipeline %s", job->name);
    free(recipe);
}

void measure_print_failure(const Job *job, const char *status)
{
    print_rows(job, status, &(Result){0});
}
