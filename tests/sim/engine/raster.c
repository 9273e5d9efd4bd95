/* Edge functions in exact integers, with the top-left rule. */
#include "tests/sim/engine/raster.h"

/* The pattern of a quad's first pixel serves all four. */
SamplePattern sim_sample_pattern(const Registers *registers)
{
    SamplePattern pattern = {.count = 1U << field(sim_get(registers, PA_SC_AA_CONFIG), 2, 0)};
    sim_expect(registers, PA_SC_AA_CONFIG, pattern.count <= SIM_MAX_SAMPLES, "has too many samples");
    for (unsigned i = 0; i < pattern.count; i++) {
        uint32_t nibbles = sim_get_at(registers, PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0, i / 4) >> i % 4 * 8;
        for (unsigned axis = 0; axis < 2; axis++)
            pattern.at[i][axis] = (int)(sign_extend(nibbles >> 4 * axis, 4) + 8) * (SUBPIXELS / 16);
    }
    return pattern;
}

/* Twice the area of the triangle that the place makes with the edge; positive inside the shape. */
static int64_t edge_function(const Corner *from, const Corner *to, const int64_t at[2])
{
    return (to->at[0] - from->at[0]) * (at[1] - from->at[1]) - (to->at[1] - from->at[1]) * (at[0] - from->at[0]);
}

static bool contains(const Shape *shape, const int64_t at[2])
{
    for (unsigned i = 0; i < shape->corner_count; i++) {
        const Corner *from = &shape->corners[i], *to = &shape->corners[(i + 1) % shape->corner_count];
        bool top_or_left = to->at[1] < from->at[1] || (to->at[1] == from->at[1] && to->at[0] > from->at[0]);
        if (edge_function(from, to, at) + top_or_left <= 0)
            return false;
    }
    return true;
}

static void locate(const Quad *quad, unsigned pixel, const int offset[2], int64_t at[2])
{
    at[0] = (int64_t)(quad->x + pixel % 2) * SUBPIXELS + offset[0];
    at[1] = (int64_t)(quad->y + pixel / 2) * SUBPIXELS + offset[1];
}

Raster sim_start_raster(const Shape *shape, const SamplePattern *pattern, uint32_t width, uint32_t height)
{
    Raster raster = {.shape = shape, .pattern = pattern};
    const Corner *corners = shape->corners;
    if (edge_function(&corners[0], &corners[1], corners[2].at) <= 0)
        return raster;

    for (unsigned axis = 0; axis < 2; axis++) {
        int64_t low = INT64_MAX, high = 0;
        for (unsigned i = 0; i < shape->corner_count; i++) {
            low = least(low, corners[i].at[axis]);
            high = greatest(high, corners[i].at[axis]);
        }
        raster.first[axis] = raster.next[axis] = greatest(low, 0) / SUBPIXELS / 2 * 2;
        raster.end[axis] = least(high / SUBPIXELS + 1, axis == 0 ? width : height);
    }
    return raster;
}

static bool cover(const Raster *raster, Quad *quad)
{
    unsigned any = 0;
    for (unsigned pixel = 0; pixel < 4; pixel++) {
        bool within = quad->x + pixel % 2 < raster->end[0] && quad->y + pixel / 2 < raster->end[1];
        for (unsigned sample = 0; within && sample < raster->pattern->count; sample++) {
            int64_t at[2];
            locate(quad, pixel, raster->pattern->at[sample], at);
            quad->coverage[pixel] |= contains(raster->shape, at) << sample;
        }
        any |= quad->coverage[pixel];
    }
    return any != 0;
}

bool sim_next_quad(Raster *raster, Quad *quad)
{
    for (; raster->next[1] < raster->end[1]; raster->next[1] += 2, raster->next[0] = raster->first[0])
        while (raster->next[0] < raster->end[0]) {
            *quad = (Quad){.x = (uint32_t)raster->next[0], .y = (uint32_t)raster->next[1]};
            raster->next[0] += 2;
            if (cover(raster, quad))
                return true;
        }
    return false;
}

/* A value that the three corners share comes out exactly. */
static double blend(double a, double b, double c, const double toward[2])
{
    return a + (b - a) * toward[0] + (c - a) * toward[1];
}

Varyings sim_varyings_at(const Shape *shape, const Quad *quad, unsigned pixel, const int offset[2])
{
    const Corner *corners = shape->corners;
    const Varyings *a = &corners[0].varyings, *b = &corners[1].varyings, *c = &corners[2].varyings;
    int64_t at[2];
    locate(quad, pixel, offset, at);

    double area = (double)edge_function(&corners[0], &corners[1], corners[2].at);
    const double toward[] = {(double)edge_function(&corners[2], &corners[0], at) / area,
                             (double)edge_function(&corners[0], &corners[1], at) / area};
    Varyings varyings = {.depth = blend(a->depth, b->depth, c->depth, toward),
                         .inverse_w = blend(a->inverse_w, b->inverse_w, c->inverse_w, toward)};
    for (unsigned i = 0; i < 3; i++) {
        varyings.weights_over_w[i] = blend(a->weights_over_w[i], b->weights_over_w[i], c->weights_over_w[i], toward);
        varyings.screen_weights[i] = blend(a->screen_weights[i], b->screen_weights[i], c->screen_weights[i], toward);
    }
    return varyings;
}
