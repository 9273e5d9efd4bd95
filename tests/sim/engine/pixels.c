/* A wave takes quads in the order of their primitives until it is full. A quad is shaded once, or once a sample. */
#include "tests/sim/engine/pixels.h"

#include "tests/sim/engine/inputs.h"
#include "tests/sim/engine/output.h"
#include "tests/sim/engine/raster.h"

typedef struct {
    Shape shape; /* its primitive is `primitive`, whose vertices are gone */
    Primitive primitive;
    Quad quad;
    int sample;
    Pixel pixels[4];
} WaitingQuad;

struct Pixels {
    const SimDraw *draw;
    Crew *crew;
    Output *output;
    SamplePattern pattern;
    Inputs inputs;
    bool per_sample;
    unsigned wave_number;

    WaitingQuad quads[MAX_WAVE_QUADS];
    Attributes attributes[MAX_WAVE_QUADS]; /* at the first quad of each shape */
    Interpolants interpolants;
    unsigned quad_count;
    bool shape_is_new;
};

Pixels *sim_create_pixels(Gpu *gpu, const SimDraw *draw)
{
    const Registers *registers = &gpu->registers;
    Pixels *pixels = sim_allocate(&gpu->machine, 1, sizeof *pixels);
    pixels->draw = draw;
    pixels->pattern = sim_sample_pattern(registers);
    pixels->inputs = sim_inputs(registers, &pixels->pattern);
    pixels->output = sim_create_output(gpu, draw, pixels->pattern.count);

    unsigned iterations = 1U << field(sim_get(registers, DB_EQAA), 6, 4);
    pixels->per_sample = bit(sim_get(registers, PA_SC_MODE_CNTL_1), 16) && iterations > 1;
    sim_expect(registers, DB_EQAA, !pixels->per_sample || iterations == pixels->pattern.count,
               "shades only some samples");

    pixels->crew = sim_create_crew(gpu, STAGE_PIXEL, sim_wave_size(gpu, STAGE_PIXEL), pixels->inputs.vgpr_count);
    return pixels;
}

/* Where every quad is covered whole, the hardware saves itself the centroids and says so in the primitive mask. */
static bool skips_centroids(const Pixels *pixels)
{
    bool whole = pixels->inputs.may_skip_centroids && !pixels->per_sample;
    for (unsigned lane = 0; lane < 4 * pixels->quad_count; lane++)
        whole &= pixels->quads[lane / 4].quad.coverage[lane % 4] == low_bits(pixels->pattern.count);
    return whole;
}

/* For each quad, the place of the provoking vertex in the hardware's order. */
static uint32_t provoking_vertices(const Pixels *pixels)
{
    uint32_t places = 0;
    for (unsigned i = 0; i < pixels->quad_count; i++)
        places |= (3 - pixels->quads[i].primitive.start) % 3 << 2 * i;
    return places;
}

static void start_wave(Pixels *pixels, Wave *wave)
{
    bool skips = skips_centroids(pixels);
    uint64_t covered = 0;
    for (unsigned lane = 0; lane < 4 * pixels->quad_count; lane++)
        covered |= (uint64_t)(pixels->quads[lane / 4].pixels[lane % 4].samples != 0) << lane;

    /* The low half says where in LDS the coefficients are. */
    Interpolants *interpolants = &pixels->interpolants;
    interpolants->primitive_mask |= (sim_junk(wave->machine) & 0xff00) | 0x80 | (uint32_t)skips << 31;
    interpolants->attribute_count = pixels->inputs.attribute_count;

    uint32_t *next = sim_start_wave(pixels->crew, wave, covered, 0);
    *next++ = interpolants->primitive_mask;
    if (bit(sim_get(&pixels->crew->gpu->registers, SPI_SHADER_PGM_RSRC1_PS), LOADS_PROVOKING_VERTICES_BIT))
        *next++ = provoking_vertices(pixels);
    if (pixels->crew->gets_scratch_offset)
        *next = sim_scratch_offset(wave);
    wave->interpolants = interpolants;
    wave->port = sim_open_output(pixels->output);

    for (unsigned lane = 0; lane < 4 * pixels->quad_count; lane++) {
        const WaitingQuad *waiting = &pixels->quads[lane / 4];
        Operand all = {.code = OPERAND_VGPR, .count = pixels->inputs.vgpr_count};
        uint32_t vgprs[MAX_INPUT_VGPRS];
        sim_read_lane(wave, &all, lane, vgprs);
        sim_load_vgprs(&pixels->inputs, &waiting->shape, &waiting->quad, lane % 4, waiting->sample, skips, vgprs);
        sim_write_lane(wave, &all, lane, vgprs);
    }
}

void sim_flush_pixels(Pixels *pixels)
{
    if (pixels->quad_count == 0)
        return;

    Gpu *gpu = pixels->crew->gpu;
    const Quad *first = &pixels->quads[0].quad;
    snprintf(gpu->group_name, sizeof gpu->group_name, "pixel group %u from %u,%u", pixels->wave_number++, first->x,
             first->y);
    start_wave(pixels, pixels->crew->waves);
    sim_run_crew(pixels->crew, 1, false);

    for (unsigned lane = 0; lane < 4 * pixels->quad_count; lane++)
        sim_write_pixel(pixels->output, &pixels->quads[lane / 4].pixels[lane % 4], lane);
    pixels->quad_count = 0;
    pixels->interpolants = (Interpolants){0};
}

/* Returns whether any of the quad's pixels is left to shade. */
static bool test_quad(Pixels *pixels, WaitingQuad *waiting)
{
    const Quad *quad = &waiting->quad;
    unsigned shaded = waiting->sample == EVERY_SAMPLE ? ~0U : 1U << waiting->sample, left = 0;
    for (unsigned i = 0; i < 4; i++) {
        Pixel *pixel = &waiting->pixels[i];
        *pixel = (Pixel){.x = quad->x + i % 2,
                         .y = quad->y + i / 2,
                         .layer = waiting->primitive.layer,
                         .samples = quad->coverage[i] & shaded};
        for (unsigned sample = 0; pixels->draw->depth && sample < pixels->pattern.count; sample++)
            pixel->depths[sample] = (float)sim_varyings_at(&waiting->shape, quad, i, pixels->pattern.at[sample]).depth;
        sim_test_early(pixels->output, pixel);
        left |= pixel->samples;
    }
    return left != 0;
}

static void add_quad(Pixels *pixels, const Shape *shape, const Quad *quad, int sample)
{
    unsigned index = pixels->quad_count;
    WaitingQuad *waiting = &pixels->quads[index];
    *waiting = (WaitingQuad){*shape, *shape->primitive, *quad, .sample = sample};
    waiting->shape.primitive = &waiting->primitive;
    if (!test_quad(pixels, waiting))
        return;

    /* The primitive mask has a bit for each quad after the first that starts a primitive. */
    Interpolants *interpolants = &pixels->interpolants;
    if (index == 0 || pixels->shape_is_new) {
        sim_load_attributes(&pixels->inputs, shape->primitive, &pixels->attributes[index]);
        interpolants->quads[index] = &pixels->attributes[index];
        interpolants->primitive_mask |= (uint32_t)(index > 0) << (15 + index);
    } else {
        interpolants->quads[index] = interpolants->quads[index - 1];
    }
    pixels->shape_is_new = false;
    if (++pixels->quad_count == pixels->crew->program.wave_size / 4)
        sim_flush_pixels(pixels);
}

void sim_shade(Pixels *pixels, const Shape *shape)
{
    Raster raster = sim_start_raster(shape, &pixels->pattern, pixels->draw->width, pixels->draw->height);
    pixels->shape_is_new = true;
    for (Quad quad; sim_next_quad(&raster, &quad);)
        for (unsigned sample = 0; sample < (pixels->per_sample ? pixels->pattern.count : 1); sample++)
            add_quad(pixels, shape, &quad, pixels->per_sample ? (int)sample : EVERY_SAMPLE);
}
