/*
 * A small language for fragment shaders that stress whole quad mode, as in "lane{ kill } dx store". A program becomes
 * GLSL, and also runs on a model of a quad's four invocations, in which whatever Vulkan leaves undefined is a NaN.
 *
 * An invocation has the numbers a and b, which helpers must compute too, and e, which only live invocations know. Its
 * colour is (a, b, e). The table in quad_program.c has each word's meaning.
 */
#ifndef TESTS_GRAPHICS_HARNESS_QUAD_PROGRAM_H
#define TESTS_GRAPHICS_HARNESS_QUAD_PROGRAM_H

#include "tests/graphics/harness/draw.h"

enum { QUAD_LANES = 4, QUAD_COUNT = 256, QUAD_PIXELS = QUAD_LANES * QUAD_COUNT, QUAD_LIST = 32, QUAD_LEVELS = 6 };

enum { QUAD_UNIFORM_BITS = 0xB6DB }; /* the push constant */

/* Specialization constant 0 is the program's number, and 1 is this. */
typedef enum { KILL_BY_DEMOTE, KILL_BY_DISCARD, KILL_BY_TERMINATE, KILL_KIND_COUNT } KillKind;

/* Binding 0 has one for each pixel. A pixel's number is 4 * quad + lane. */
typedef struct {
    uint32_t is_doomed, lane_bits, quad_bits;
    float nan_or_negative; /* negative if it is doomed */
} QuadInput;

/* Binding 1 has one for each pixel. `swapped` is shared by a quad, in its first lane. */
typedef struct {
    uint32_t stored, added, swapped;
} QuadMemory;

typedef struct {
    double a, b, e, list[QUAD_LIST];
    double stored, added, painted; /* the last is its texel of binding 2 */
} QuadLane;

/* The masks have a bit for each lane. */
typedef struct {
    const QuadInput *inputs;
    unsigned number;
    bool kills_by_demoting;
    unsigned live;

    QuadLane lanes[QUAD_LANES];
    double swapped;
    bool is_undefined; /* a live lane has branched on an undefined value */

    unsigned active, unsure, lost; /* a helper is unsure in such a branch, and lost once it may have jumped from it */
    unsigned broken, continued, returned, terminated;
} Quad;

/* Binding 3 is two textures, whose texels are their level, plus 8 in the second. The caller frees the text. */
Bytes quad_program_glsl(const char *const *programs, size_t count);

/* The first four fields of the quad must be set, and the others zero. */
void quad_program_run(const char *text, Quad *quad);

/* Appends a program that depends only on the seed. */
void quad_program_generate(uint32_t seed, Bytes *program);

#endif
