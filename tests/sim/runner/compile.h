/* Compiles a job's shaders in this process, with the state that the job implies. */
#ifndef TESTS_SIM_RUNNER_COMPILE_H
#define TESTS_SIM_RUNNER_COMPILE_H

#include "tests/sim/runner/job.h"

typedef struct {
    const char *target;
    CodegenDebug debug;
    bool apart;    /* each stage alone, with explicit set layouts */
    bool pointers; /* in place of buffer descriptors */
    bool dynamic;  /* all state that can be */
} CompileOptions;

/* Returns the job's run with its code objects. */
SimJob sim_compile(Machine *machine, const Job *job, const CompileOptions *options);

#endif
