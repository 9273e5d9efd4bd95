/*
 * Builds kernels with LLVM and runs them. Every kernel has a storage buffer for its output at set 0, binding 0, and may
 * have one more resource at binding 1.
 *
 * Assembly starts with the local id from v0, the workgroup id in s[4:6], the output's descriptor in s[12:15], the
 * resource's from s16 and its sampler in s[24:27]. `put X` stores X, for each active lane, in the next row of the
 * output; it uses s9, v30 and v31.
 */
#ifndef TESTS_SIM_SUITE_HARNESS_H
#define TESTS_SIM_SUITE_HARNESS_H

#include "tests/sim/bits.h"
#include "tests/sim/sim.h"

#include <criterion/criterion.h>

enum { MAX_ROWS = 200, ROW_LANES = 128 };

#define V2(value) "v_mov_b32 v2, " #value "\n"
#define V3(value) "v_mov_b32 v3, " #value "\n"
#define OLD(value) "v_mov_b32 v1, " #value "\n"
#define VCC(code) code "\n v_cndmask_b32 v1, 0, 1, vcc_lo"

typedef struct {
    bool rdna3;      /* gfx1100, not gfx1030 */
    bool pointers;   /* in place of buffer descriptors; `put` then cannot be used */
    unsigned wave;   /* 0 for 32 */
    unsigned lanes;  /* in a workgroup, along x; 0 for one wave */
    unsigned groups; /* 0 for 1 */
    unsigned lds, scratch;
    const char *directives; /* of the kernel descriptor, in place of the ABI's float mode */
    const SimResource *resource;
    uint64_t push;
    const SimAddress *address;
    uint64_t budget;
    FILE *trace;
} Setup;

typedef struct {
    uint8_t bytes[32768];
    size_t size;
} Object;

typedef struct {
    bool finished;
    SimResult result;
    uint32_t rows[MAX_ROWS][ROW_LANES];
} Outcome;

/* Code that leaves `want` in every lane of v1. */
typedef struct {
    const char *code;
    uint32_t want;
} Example;

/* Code that must be rejected, and a part of the message. */
typedef struct {
    const char *code, *cause;
} Offence;

/* An assembly file that is being written. */
typedef struct {
    char path[32];
    FILE *source;
} Build;

Build start_build(void);

/* `os` is amdhsa, which is then linked, or amdpal. */
Object finish_build(Build build, const char *os, bool rdna3, unsigned wave);

Object assemble(Setup setup, const char *code);
Outcome run_object(Setup setup, const Object *object);

/* Both assert that the kernel finishes. The second compiles suite/kernels/NAME.ll. */
Outcome run_assembly(Setup setup, const char *code);
Outcome run_llvm(Setup setup, const char *name);

void expect_examples(Setup setup, const Example *examples, size_t count);
void expect_offences(Setup setup, const Offence *offences, size_t count);

#endif
