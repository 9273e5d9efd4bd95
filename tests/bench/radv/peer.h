/*
 * radv-peer times Mesa RADV's pipeline compilation over a corpus, and prints a row of code statistics for each stage.
 * tests/bench/peer.py starts it with the driver and chip selected.
 */
#ifndef TESTS_BENCH_RADV_PEER_H
#define TESTS_BENCH_RADV_PEER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    MAX_SETS = 32,
    MAX_BINDINGS = 128,
    MAX_ATTRIBUTES = 32,
    MAX_TARGETS = 8,
    UNSIZED_ARRAY_LENGTH = 1024,
    REPEAT_BUDGET_US = 500000, /* no further repeats of a pipeline after this much */
    CAPTURE_SLACK = 5,         /* the untimed compilation may take this many times the limit */
    EXIT_FATAL = 2,
};

typedef struct {
    const char *corpus, *asm_dir;
    const char *family; /* the chip that the script asked RADV to pretend to be */
    bool fp16, llvm;
    bool once;     /* create one pipeline, and measure nothing */
    uint32_t wave; /* 0: the driver chooses */
    long repeat, limit_seconds;
} Options;

/* One row of manifest.tsv. */
typedef struct {
    char *path, *stage, *entry;
} Module;

/* A compute module, or a vertex module followed by a fragment module. */
typedef struct {
    char *name;
    uint32_t stage_count;
    Module modules[2];
} Job;

typedef struct {
    const uint32_t *words; /* the defining instruction: types, constants and variables only */
    uint32_t set, binding, location;
    bool has_binding, has_location, buffer_block;
} Id;

typedef struct {
    uint32_t *words;
    size_t size, instructions;
    Id *ids;
    uint32_t bound;
    bool writes_depth;
} Spirv;

typedef struct {
    VkDescriptorSetLayoutBinding bindings[MAX_SETS][MAX_BINDINGS];
    uint32_t binding_count[MAX_SETS], set_count;
    VkVertexInputBindingDescription buffers[MAX_ATTRIBUTES];
    VkVertexInputAttributeDescription attributes[MAX_ATTRIBUTES];
    uint32_t attribute_count;
    VkFormat targets[MAX_TARGETS];
    uint32_t target_count;
    bool depth;
} Interface;

typedef struct {
    VkDevice device;
    uint32_t push_constant_bytes;
    PFN_vkGetPipelineExecutablePropertiesKHR executables;
    PFN_vkGetPipelineExecutableStatisticsKHR statistics;
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR representations;
} Driver;

/* Everything that exists before the clock starts. */
typedef struct {
    uint32_t stage_count;
    Spirv spirv[2];
    Interface io;
    VkPipelineShaderStageCreateInfo stages[2];
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup_size;
    VkDescriptorSetLayout sets[MAX_SETS];
    VkPipelineLayout layout;
} Recipe;

_Noreturn __attribute__((format(printf, 1, 2))) void peer_die(const char *format, ...);
void *peer_need(void *memory);
__attribute__((format(printf, 1, 2))) char *peer_text(const char *format, ...);

/* Returns the file's bytes followed by a zero. */
void *peer_read_file(const char *dir, const char *name, size_t *size);

Job *corpus_read(const Options *options, size_t *job_count);
Spirv reflect_load(const char *dir, const char *path);

/* Adds one stage's resources, vertex inputs and colour outputs; false if they cannot be expressed. */
bool reflect_stage(Interface *io, const Spirv *spirv, VkShaderStageFlagBits stage, bool fp16);

void driver_check(VkResult result, const char *what);
void driver_configure(const Options *options);
Driver driver_open(const Options *options, bool announce);
bool pipeline_prepare(Recipe *recipe, const Driver *driver, const Options *options, const Job *job);
void pipeline_release(Recipe *recipe, VkDevice device);
bool pipeline_create(VkDevice device, const Recipe *recipe, VkPipelineCreateFlags flags, VkPipeline *pipeline);

/* Creates an empty pipeline that is never destroyed. Without one, RADV maps and unmaps its code
 * arena around every timed compilation, which no real application pays for. */
void pipeline_hold_code_arena(VkDevice device);

void measure_once(const Options *options, const Job *job);
void measure_print_header(void);
void measure_job(const Driver *driver, const Options *options, const Job *job);
void measure_print_failure(const Job *job, const char *status);

#endif
