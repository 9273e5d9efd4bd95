/* A compile to build IR in, a notation for expressions, and an interpreter of straight code. */
#ifndef TESTS_CODEGEN_FIXTURE_H
#define TESTS_CODEGEN_FIXTURE_H

#include <criterion/criterion.h>

#include "codegen/analysis/analysis.h"
#include "codegen/ir/build.h"
#include "codegen/machine/mir.h"

/* A test whose body has an empty shader in `b`. Any error of the compiler fails it. */
#define IR_TEST(suite, name)                \
    static void suite##_##name(Builder *b); \
    Test(suite, name)                       \
    {                                       \
        fixture_run(suite##_##name);        \
    }                                       \
    static void suite##_##name(Builder *b)

void fixture_run(void (*body)(Builder *b));

/* Frees all that was built, and starts an empty shader with every optimisation on. */
void fixture_restart(Builder *b);
void fixture_switch(Builder *b, Optimisation optimisation, bool on);
void fixture_start_program(Builder *b, Program *p, unsigned wave); /* for gfx1030 */
void fixture_retarget(Program *p, const char *target);

/*
 * Builds an expression such as "(select (ucmp.lt x 3) y 1.5)".
 *
 * x, y and z are uniform words and p and q uniform booleans, of which nothing is known. `lane` is a local id below 64.
 * The other atoms are numbers, true, false and undef. An operation may end in a relation, or in one of fixture.c's
 * other suffixes, such as .exact and .nowrap.
 *
 * (if p x y) is a branch if flattening is off, and else a select. (decoy 4 x) is x, as a node with 4 where a constant
 * has its bits: a rule that forgets to ask whether it is one takes it for 4.
 */
Value fixture_build(Builder *b, const char *expression);

/* The same, with these atoms before the usual ones. The last has no name. */
typedef struct {
    const char *name;
    Value value;
} Atom;
Value fixture_build_with(Builder *b, const char *expression, const Atom *atoms);

/* Just as it is written, but for constants and shared nodes. */
Value fixture_build_unfolded(Builder *b, const char *expression);

/* Accesses to the dword at `offset`, a value. */
Value fixture_load(Builder *b, Space space, Value offset, uint8_t flags);
Value fixture_store(Builder *b, Space space, Value offset, Value data);

/* Validates the shader, and runs the analyses. */
Analysis fixture_analyse(Builder *b);

typedef struct {
    uint32_t x, y, z, lane;
    bool p, q;
} Inputs;

/* Returns the bits of every value, good until the next call. Asserts that each has its facts. */
const uint32_t *fixture_interpret(Builder *b, Inputs inputs);
bool facts_allow(const Facts *facts, uint32_t bits);

/* For messages. They last until the next restart. */
const char *fixture_ir(Builder *b);
const char *fixture_mir(const Program *p);
const char *fixture_inputs(Builder *b, Inputs inputs);

/* The message with which a validator fails, or "". */
const char *fixture_ir_error(Builder *b);
const char *fixture_mir_error(const Program *p);

/* Each test draws the same numbers on every run. */
uint32_t random_bits(void);
uint32_t random_below(uint32_t limit);

/* Mostly what rules turn on: small numbers, masks, single bits, and their neighbours and negations. */
uint32_t random_edge(void);
Inputs random_inputs(void);

#endif
