/*
 * Sends an expression in the fixture's notation through the whole back end, runs it on the simulator, and compares the
 * results with the interpreter's. No outside program takes part, so a case costs a few milliseconds.
 *
 * A kernel's x, y and z are loaded from memory, and dx, dy and dz are the same numbers as doubles.
 */
#ifndef TESTS_CODEGEN_KERNEL_H
#define TESTS_CODEGEN_KERNEL_H

#include "tests/codegen/fixture.h"

typedef enum {
    ANY_BITS,     /* the result must be the same bits */
    ANY_FLOATS,   /* or both must be NaNs */
    SHORT_FLOATS, /* whose sums and products are exact; the result must be close */
    SHORT_HALVES, /* two such in each operand; each half of the result must be within one step */
} Numbers;

typedef struct {
    const char *expression;

    /*
     * What the explanation of its instructions must hold, between semicolons. An item is a whole row's name if it
     * starts with that of a pattern table, and else an extended regular expression. One after a ! must be absent.
     */
    const char *code;

    /*
     * Where x, y and z are: v in a VGPR, s in an SGPR, u in a VGPR but uniform, m in memory for a load that may be
     * narrowed, i in an inline constant, and l in a literal. NULL is "vvv".
     */
    const char *units;

    const char *meaning; /* for the interpreter, if it does not know the expression's operations */
    const char *target;  /* that `code` describes; NULL is gfx1030 */
} KernelCase;

typedef struct {
    Numbers numbers;
    unsigned wave; /* 0 is 32 */
    CodegenDebug debug;
    FloatMode float_mode;
    void (*meddle)(Builder *b, Value result); /* before the result is stored */
} KernelOptions;

/* Returns "" or the first fault, and checks `code`. The interpreter uses `b`. */
const char *kernel_run(Builder *b, const KernelCase *c, KernelOptions options);

/* Runs each case as it is, and then for its results alone in other units, targets and wave sizes. */
void kernel_check(Builder *b, const KernelCase *cases, size_t count, Numbers numbers);
#define KERNEL_CHECK(b, cases, numbers) kernel_check(b, cases, COUNT_OF(cases), numbers)

/* Whether `code` has this item. */
bool kernel_names(const KernelCase *c, const char *item);

#endif
