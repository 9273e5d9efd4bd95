/*
 * A script is a C function that states a shader and its expected results side by side:
 *
 *     expect_uint(s, "a * 3u + b", s->in.a * 3 + s->in.b);
 *
 * It is called once to record the shader's text, then once for each invocation, in order, to compute that
 * invocation's results. So it must make the same calls every time, and only the values may differ.
 *
 * The text is GLSL, or SPIR-V instructions if the shader has an assembly file. Either sees the operands a, b, c, d
 * and x, y, z, w, and the invocation's number, id. Descriptor set 7 belongs to the harness.
 */
#ifndef TESTS_SHADERS_HARNESS_SCRIPT_H
#define TESTS_SHADERS_HARNESS_SCRIPT_H

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "codegen/compile.h"
#include "tests/sim/sim.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    SCRIPT_GROUP_SIZE = 76, /* leaves a partial wave at either size */
    SCRIPT_MAX_GROUPS = 12,
    SCRIPT_MAX_INVOCATIONS = SCRIPT_GROUP_SIZE * SCRIPT_MAX_GROUPS, /* unless the Shader sets its own shape */
    SCRIPT_PUSH_WORDS = 32,
    SCRIPT_HEAP_SET = 6, /* the address of a buffer that is bound here replaces the first two push constants */
};

typedef struct {
    uint32_t a, b, c, d; /* edge cases and random bits */
    float x, y, z, w;    /* multiples of 1/16 in [-4, 4] but never 0, so short sums of products are exact */
} Operands;

typedef struct {
    uint32_t id, local, group; /* flattened; id counts through the whole dispatch */
    uint32_t wave;
    Operands in;
    const void *row; /* from the Shader */
    float push[SCRIPT_PUSH_WORDS];
    struct Recording *recording;
} Script;

/* Only `script` is required. */
typedef struct {
    void (*script)(Script *s);
    const void *row;         /* a parameter for the script */
    const char *file;        /* declarations, under tests/shaders: GLSL, or assembly if it ends in .spvasm */
    const char *environment; /* vulkan1.1 */
    const char *entry;       /* main */
    uint32_t size[3];        /* of a workgroup */
    uint32_t groups[3];      /* a shader that sets these gets only operands that differ by lane */
    CodegenSpec specs[8];    /* up to the first of size 0 */
    bool debug_info;         /* have glslang add lines and non-semantic instructions */
    bool byte_swapped;
    bool buffers_are_pointers;
    bool asserts_facts;    /* in the form that spirv-opt has been through */
    bool skips_validation; /* for assembly that we accept and spirv-val does not */
} Shader;

/* Compiles and runs the shader in every configuration, and fails the test at the first wrong value. */
void shader_check(const Shader *shader);

/* A test whose body is a script. What follows the name initialises its Shader. */
#define SHADER_TEST(suite, ...) SHADER_TEST_WITH(suite, __VA_ARGS__, )
#define SHADER_TEST_WITH(suite, name, ...)                    \
    static void name(Script *s);                              \
    Test(suite, name)                                         \
    {                                                         \
        shader_check(&(Shader){.script = name, __VA_ARGS__}); \
    }                                                         \
    static void name(Script *s)

/* Formats text that stays valid for the next few calls. It is empty, and free, unless the shader is being recorded. */
__attribute__((format(printf, 2, 3))) const char *script_text(Script *s, const char *format, ...);

/* Add text outside, and inside, the shader's main function. */
void script_declare(Script *s, const char *text);
void script_line(Script *s, const char *text);

/* Adds an instruction to an assembly test. Returns its result's name, which lasts as script_text's does. */
__attribute__((format(printf, 2, 3))) const char *script_define(Script *s, const char *format, ...);

/* Bracket a GLSL `if`. An invocation that does not take it must leave the results inside unwritten. */
void script_if(Script *s, const char *condition, bool taken);
void script_end_if(Script *s);

/*
 * Binds a resource, filled with arbitrary values of its format, and returns a model of its memory. The script makes
 * the shader's stores to the model, and the two must be equal in the end. An image's size is computed.
 */
void *script_bind(Script *s, SimResource resource);

/* The operands of another invocation of this workgroup. */
Operands script_operands(const Script *s, uint32_t local);

typedef enum { KIND_UINT, KIND_INT, KIND_FLOAT, KIND_BOOL } Kind;

/* A scalar or vector. A float passes if it is within tolerance * (1 + |want|). */
void script_expect(Script *s, const char *expression, Kind kind, double tolerance, const double *want, size_t count);

#define EXPECT_LIST(...) (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double)
#define expect_uint(s, expression, ...) script_expect(s, expression, KIND_UINT, 0, EXPECT_LIST(__VA_ARGS__))
#define expect_int(s, expression, ...) script_expect(s, expression, KIND_INT, 0, EXPECT_LIST(__VA_ARGS__))
#define expect_bool(s, expression, ...) script_expect(s, expression, KIND_BOOL, 0, EXPECT_LIST(__VA_ARGS__))
#define expect_float(s, expression, ...) script_expect(s, expression, KIND_FLOAT, 0, EXPECT_LIST(__VA_ARGS__))
#define expect_near(s, expression, tolerance, ...) \
    script_expect(s, expression, KIND_FLOAT, tolerance, EXPECT_LIST(__VA_ARGS__))

static inline uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float bits_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Turns a counter into repeatable random bits. */
static inline uint32_t scramble(uint32_t n)
{
    n = (n ^ n >> 15 ^ 0x5bd1e995u) * 0x9e3779b1u;
    n = (n ^ n >> 13) * 0x85ebca77u;
    return n ^ n >> 16;
}

#endif
