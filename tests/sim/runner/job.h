/* The referee's files: a job in, a result out. */
#ifndef TESTS_SIM_RUNNER_JOB_H
#define TESTS_SIM_RUNNER_JOB_H

#include "codegen/compile.h"
#include "tests/sim/machine.h"
#include "tests/sim/sim.h"

typedef struct {
    CodegenStage stages[2]; /* compute, or vertex and fragment; a wave size is 0 unless the job requires one */
    size_t stage_count;
    SimJob run;               /* without a code object; its targets hold their clear values */
    CodegenBinding *bindings; /* the layout that its resources imply */
    size_t binding_count;
    bool *compares; /* whether each resource has a sampler that compares */
    CodegenFormat *attribute_formats, target_formats[SIM_MAX_TARGETS]; /* these are VkFormats */
    size_t target_count;
} Job;

Job sim_read_job(Machine *machine, const char *path);

/* `counts` may be NULL. */
void sim_write_result(Machine *machine, const char *path, const Job *job, const SimResult *counts);

#endif
