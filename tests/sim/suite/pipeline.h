/*
 * Assembles graphics pipelines with LLVM and draws with them, on a framebuffer of SIDE by SIDE pixels.
 *
 * Vertex code starts with EXEC set to the vertices, its primitives exported, the Point's position in v[0:3] and its
 * value in v[12:15]. Without code of its own it exports them, as pos0 and param0. Pixel code starts with M0 set and
 * the perspective weights in v[0:1]. Both have the descriptor of the outcome's `words` in s[20:23].
 */
#ifndef TESTS_SIM_SUITE_PIPELINE_H
#define TESTS_SIM_SUITE_PIPELINE_H

#include "tests/sim/suite/harness.h"

enum { SIDE = 8, MAX_SETTINGS = 8, UNTOUCHED = 0x5eed };

/* Register offsets. */
enum {
    RSRC2_PS = 0x2c0b,
    USER_DATA_PS = 0x2c0c,
    RSRC2_GS = 0x2c8b,
    USER_DATA_GS = 0x2c8c,
    SHADER_MASK = 0xa08f,
    INPUT_CNTL = 0xa191,
    VS_OUT_CONFIG = 0xa1b1,
    INPUT_ENA = 0xa1b3,
    INPUT_ADDR = 0xa1b4,
    INTERP_CONTROL = 0xa1b5,
    BARYC_CNTL = 0xa1b8,
    POS_FORMAT = 0xa1c3,
    Z_FORMAT = 0xa1c4,
    COL_FORMAT = 0xa1c5,
    SHADER_CONTROL = 0xa203,
    VS_OUT_CNTL = 0xa207,
    MODE_CNTL_1 = 0xa293,
    OUT_PRIM_TYPE = 0xa29b,
};

/* The settings that give a pixel shader these inputs. */
/* clang-format off */
#define INPUTS(bits) {INPUT_ENA, bits}, {INPUT_ADDR, bits}
/* clang-format on */

/* Interpolates a channel of attribute 0 with the weights in two VGPRs. */
#define INTERPOLATE(result, i, j, channel)                                                                           \
    "v_interp_p1_f32 " #result ", " #i ", attr0." #channel "\n v_interp_p2_f32 " #result ", " #j ", attr0." #channel \
    "\n"

#define EXPORT(registers) "exp mrt0 " registers " done vm\n"

typedef struct {
    uint32_t offset, value;
} Setting;

typedef struct {
    float position[4], value[4];
} Point;

typedef struct {
    bool rdna3;    /* the code then has no default, and the vertex prologue sends no message */
    unsigned wave; /* 0 for 32 */
    const char *vertex, *pixel;
    bool bare_vertex;               /* the vertex code gets no prologue */
    bool apart;                     /* an ELF for each stage */
    Setting settings[MAX_SETTINGS]; /* they replace the registers of a plain pipeline, or add to them */
    const char *vertex_table;       /* NULL for "buffers" */
    unsigned scratch;

    const Point *points; /* NULL for a triangle that covers the framebuffer, at depth 0.5 */
    unsigned point_count;
    SimDraw draw; /* a count of 0 is worked out; the targets and the vertex input are filled in */
    uint32_t push[4];
    uint32_t dynamic_offset; /* `words` is a dynamic buffer */
} Scene;

typedef struct {
    bool finished;
    SimResult result;
    uint32_t words[SIDE * SIDE];
    SimColour targets[3][SIDE * SIDE * SIM_MAX_SAMPLES]; /* they start as UNTOUCHED */
} Picture;

/* A scene that must be rejected, and a part of the message. */
typedef struct {
    Scene scene;
    const char *cause;
} Misdraw;

/* A point at a place in pixels. */
Point at_pixel(float x, float y, float w);

/* `stages` has bit 0 for the vertex stage and bit 1 for the pixel stage. */
Object assemble_pipeline(const Scene *scene, unsigned stages);
Picture draw_objects(const Scene *scene, const Object *first, const Object *fragment);

/* Asserts that the draw finishes. */
Picture draw(Scene scene);

void expect_misdraws(const Misdraw *misdraws, size_t count);

#endif
