/*
 * A script states a stage's expressions and their expected values side by side:
 *
 *     EXPECT(p, "gl_FragCoord.xy", p->x + 0.5, p->y + 0.5);
 *
 * It is called once to collect the GLSL, and then for each sample of each run. So it must make the same calls every
 * time. Eight expressions at a time go to the targets, and specialization constant 0 chooses which.
 *
 * A vertex is drawn as a point, whose x is its vertex index and whose y is its instance index.
 */
#ifndef TESTS_GRAPHICS_HARNESS_PROBE_H
#define TESTS_GRAPHICS_HARNESS_PROBE_H

#include "tests/graphics/harness/triangle.h"

/* Each takes GLSL for one to four components, and as many values. A NaN stands for any value. */
#define EXPECT(p, glsl, ...) probe_expect(p, true, glsl, PROBE_VALUES(__VA_ARGS__))
#define EXPECT_INT(p, glsl, ...) probe_expect(p, false, glsl, PROBE_VALUES(__VA_ARGS__))
#define PROBE_VALUES(...) (const double[]){__VA_ARGS__}, sizeof(const double[]){__VA_ARGS__} / sizeof(double)

#define XY(array) (array)[0], (array)[1]
#define XYZW(array) XY(array), (array)[2], (array)[3]

enum { PROBE_VERTICES = 256, PROBE_INSTANCES = 8 };

typedef struct Probe {
    Draw *d;
    const void *row;  /* a parameter for the script */
    double tolerance; /* of floats, relative to 1 + |value| */

    unsigned x, y, sample;
    Point centre;
    bool is_drawn; /* by the first triangle or by a vertex; the script may correct it */

    void (*script)(struct Probe *p);
    unsigned stage, count, next, drawn_count;
    Bytes *source; /* while collecting */
} Probe;

/*
 * Gives the draw a stage made of the declarations and the script. If they define `void prepare()`, it runs first.
 * For vertices, the draw also becomes one of 70 points without attributes.
 */
Probe probe_new(Draw *d, unsigned stage, const char *declarations, void (*script)(Probe *p));

/* Runs the draw in every configuration, and compares. */
void probe_check(Probe *p);

/* Both of the above. */
void probe_once(Draw *d, unsigned stage, const char *declarations, void (*script)(Probe *p));

void probe_expect(Probe *p, bool is_float, const char *glsl, const double *values, size_t count);

#endif
