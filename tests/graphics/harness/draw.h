/*
 * A draw is a pair of shaders with their state and resources. A test sets one up, and then looks at what each
 * configuration of the compiler makes of it:
 *
 *     Draw *d = draw_new(NULL, "layout(location = 0) out vec4 o; void main() { o = gl_FragCoord; }");
 *     while (draw_next(d))
 *         CHECK(d, draw_colour(d, 0, 3, 1)->f[0] == 3.5F);
 *
 * After the loop it may change the draw and loop again, which costs no further run of glslang.
 */
#ifndef TESTS_GRAPHICS_HARNESS_DRAW_H
#define TESTS_GRAPHICS_HARNESS_DRAW_H

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "codegen/compile.h"
#include "tests/shaders/harness/tools.h"
#include "tests/sim/sim.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Ends the test, naming the configuration, unless the condition holds. */
#define CHECK(d, condition) CHECK_THAT(d, condition, "%s", #condition)
#define CHECK_THAT(d, condition, format, ...)                                               \
    do {                                                                                    \
        if (!(condition))                                                                   \
            cr_assert_fail("%s; %s: " format, (d)->configuration, (d)->label, __VA_ARGS__); \
    } while (0)

enum { VERTEX, FRAGMENT, STAGE_COUNT };
enum {
    DRAW_UNWRITTEN = 0x5eed5eed, /* each channel of each target starts as this */
    DRAW_MAX_SAMPLES = 2048,     /* in the whole framebuffer */
    DRAW_MAX_CORNERS = 1536,
    DRAW_MAX_ITEMS = 32,
    DRAW_SPECS = 3,
};

/* A vertex of the standard vertex shader. x and y are in pixels, and z is the depth. */
typedef struct {
    float x, y, z, w;
    float value[4];
} Corner;

typedef struct Draw {
    /* The request. */
    Bytes modules[STAGE_COUNT];
    const char *entries[STAGE_COUNT];
    uint32_t specs[DRAW_SPECS]; /* by id, for both stages */
    CodegenState state;         /* stages that are compiled apart always get the layout of the resources */
    CodegenBinding bindings[DRAW_MAX_ITEMS];
    CodegenVertexBuffer buffer_states[DRAW_MAX_ITEMS];
    CodegenAttribute attribute_states[DRAW_MAX_ITEMS];
    CodegenTarget target_states[SIM_MAX_TARGETS];

    /* The job. A `depth_test` other than SIM_NEVER gives it depth and stencil. */
    SimDraw sim;
    SimVertexBuffer buffers[DRAW_MAX_ITEMS];
    SimAttribute attributes[DRAW_MAX_ITEMS];
    Corner corners[DRAW_MAX_CORNERS], clip_corners[DRAW_MAX_CORNERS];
    SimResource resources[DRAW_MAX_ITEMS];
    void *first_contents[DRAW_MAX_ITEMS];
    size_t resource_count;
    union {
        uint32_t u[64];
        float f[64];
    } push;
    float clear_depth;

    /* If set, it may damage the object that has the fragment stage, and the simulator may then fail. The code is
     * RDNA2's. */
    void (*patch)(struct Draw *d, Bytes object);
    char label[256]; /* the test's case, for messages */

    /* The last run. */
    const char *configuration;
    unsigned waves[STAGE_COUNT];
    bool has_run;
    SimResult result;
    SimColour colours[SIM_MAX_TARGETS][DRAW_MAX_SAMPLES];
    float depth[DRAW_MAX_SAMPLES];
    uint8_t stencil[DRAW_MAX_SAMPLES];

    Codegen *codegen;
    size_t next_configuration;
    bool has_checked_listings;
} Draw;

/*
 * Each stage is GLSL without its version and extensions, or NULL for the one in shaders/. The framebuffer is 8 by 8,
 * and one triangle covers it, whose value is (x, y, 1, 2). A draw lasts until the test ends.
 */
Draw *draw_new(const char *vertex, const char *fragment);
void draw_set_stage(Draw *d, unsigned stage, const char *glsl);

/* Sets the size, the vertices, and the two attributes that carry them. */
void draw_set_corners(Draw *d, uint32_t width, uint32_t height, const Corner *corners, size_t count);

/* Each of these tells both the compiler and the simulator. */
void draw_set_samples(Draw *d, uint32_t samples);
void draw_clear_vertex_input(Draw *d);
void draw_add_buffer(Draw *d, SimVertexBuffer buffer);
void draw_add_attribute(Draw *d, SimAttribute attribute);

/* Returns the memory that the shaders see. Each run starts with a copy of the resource's data, or with zeros. */
void *draw_bind(Draw *d, SimResource resource);

/* Compiles and runs the next configuration, or returns false and starts over. */
bool draw_next(Draw *d);

/* Compiles the stages from `first` to `last` as one request, whatever comes of it. */
CodegenResult draw_attempt(Draw *d, unsigned first, unsigned last);

/* The pixel's first sample. */
const SimColour *draw_colour(const Draw *d, unsigned target, unsigned x, unsigned y);

#endif
