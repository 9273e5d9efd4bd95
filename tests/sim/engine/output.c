/*
 * A pixel is shaded as seldom as DB_SHADER_CONTROL allows, so a shader that writes memory runs only where its registers
 * demand it. A channel that no export gave is junk.
 */
#include "tests/sim/engine/output.h"

#include "tests/sim/core/format.h"

enum { EXPORT_NOTHING, EXPORT_R, EXPORT_GR, EXPORT_AR, EXPORT_FP16, EXPORT_SINT16 = 8, EXPORT_ABGR };
enum { CHANNEL_DEPTH, CHANNEL_STENCIL, CHANNEL_MASK, CHANNEL_ALPHA };

/* The bits of DB_SHADER_CONTROL. */
enum {
    EXPORTS_DEPTH = 1 << 0,
    EXPORTS_STENCIL = 1 << 1,
    EARLY_ORDER = 1 << 4,
    KILLS = 1 << 6,
    EXPORTS_MASK = 1 << 8,
    RUNS_IF_HIDDEN = 1 << 9,
    RUNS_IF_UNSEEN = 1 << 10,
    IGNORES_ALPHA = 1 << 11,
    TESTS_FIRST = 1 << 12,
};

/* The channels that each format carries, and what a packed one holds. */
static const struct {
    uint8_t channels;
    Number number;
} formats[] = {
    {0x0, NUMBER_UINT},  {0x1, NUMBER_UINT},  {0x3, NUMBER_UINT}, {0x9, NUMBER_UINT}, {0xf, NUMBER_FLOAT},
    {0xf, NUMBER_UNORM}, {0xf, NUMBER_SNORM}, {0xf, NUMBER_UINT}, {0xf, NUMBER_SINT}, {0xf, NUMBER_UINT},
};

struct Output {
    Port port;
    Machine *machine;
    const SimDraw *draw;
    unsigned sample_count;
    uint32_t control, shader_mask, target_mask;
    uint8_t formats[TARGET_MRTZ + 1]; /* by export */
    bool plain;                       /* the valid mask is the EXEC of the export that has done */
    bool has_exports, tests_depth, writes_depth, rejects_early, alpha_covers;
    SimCompare comparison;

    unsigned exported; /* a bit for each target */
    bool done, has_valid_mask;
    uint64_t valid;
    SimColour colours[TARGET_MRTZ + 1][64];
};

static bool is_packed(unsigned format)
{
    return format >= EXPORT_FP16 && format <= EXPORT_SINT16;
}

/* The alpha of a red and alpha export comes second. */
static void unpack(const Wave *wave, const Instruction *instruction, unsigned format, unsigned lane, SimColour *colour)
{
    for (unsigned i = 0; i < 4; i++) {
        unsigned channel = format == EXPORT_AR ? 3 * i : i;
        unsigned source = is_packed(format) ? i / 2 : i;
        if (!bit(instruction->dmask, instruction->compressed ? i : source) || !bit(formats[format].channels, channel))
            continue;
        uint32_t bits = sim_lanes(wave, &instruction->sources[source], 0)[lane];
        colour->u[channel] =
            is_packed(format) ? sim_widen(bits >> i % 2 * 16 & 0xffff, 16, formats[format].number) : bits;
    }
}

static unsigned checked_format(const Output *output, const Instruction *instruction, unsigned target)
{
    unsigned format = output->formats[target];
    if (format == EXPORT_NOTHING)
        sim_fail(output->machine, "the registers give this export no format");
    if (output->plain ? is_packed(format) && instruction->dmask > 3 : instruction->compressed != is_packed(format))
        sim_fail(output->machine, "%s does not suit the export's format, which is %u", output->plain ? "en" : "compr",
                 format);
    return format;
}

/* A pair of lanes has the two sources of one of its pixels, and is read whole. */
static void take_blend_sources(Output *output, const Wave *wave, const Instruction *instruction)
{
    for (unsigned source = 0; source < 2; source++) {
        unsigned format = checked_format(output, instruction, source);
        for (unsigned lane = instruction->target - TARGET_EVEN_BLEND; lane < wave->size; lane += 2)
            if (bit(sim_exec(wave), lane))
                unpack(wave, instruction, format, lane / 2 * 2 + source, &output->colours[source][lane]);
    }
}

static void take_export(Port *port, Wave *wave, const Instruction *instruction)
{
    Output *output = (Output *)port;
    unsigned target = instruction->target;
    if (!is_pixel_target(target))
        sim_fail(wave->machine, "this is a vertex shader's export");
    if (output->done || bit(output->exported, target))
        sim_fail(wave->machine, "exports after done, or to one target twice");

    output->exported |= 1U << target;
    output->done = instruction->done;
    if (output->plain ? instruction->done : instruction->valid_mask) {
        output->has_valid_mask = true;
        output->valid = sim_exec(wave);
    }
    if (target == TARGET_NULL || instruction->dmask == 0)
        return;

    if (target >= TARGET_EVEN_BLEND) {
        take_blend_sources(output, wave, instruction);
        return;
    }

    unsigned format = checked_format(output, instruction, target);
    for (unsigned lane = 0; lane < wave->size; lane++)
        if (bit(sim_exec(wave), lane))
            unpack(wave, instruction, format, lane, &output->colours[target][lane]);
}

static void take_end(Port *port, Wave *wave)
{
    const Output *output = (Output *)port;
    if ((output->has_exports || output->exported) && !(output->done && output->has_valid_mask))
        sim_fail(wave->machine, "the wave ends without an export that has done, or without one that has vm");

    bool discards = wave->invocations & ~output->valid;
    if (discards && !(output->control & KILLS))
        sim_fail(wave->machine, "the valid mask drops a pixel, but DB_SHADER_CONTROL lacks KILL_ENABLE");
    if (discards && !output->has_exports)
        sim_fail(wave->machine, "the valid mask drops a pixel, which is ignored since no export has a format");
}

static void read_formats(Output *output, const Registers *registers)
{
    uint32_t colours = sim_get(registers, SPI_SHADER_COL_FORMAT), depth = sim_get(registers, SPI_SHADER_Z_FORMAT);
    unsigned format_count = 0, target_count = 0;
    for (unsigned i = 0; i < SIM_MAX_TARGETS; i++) {
        output->formats[i] = colours >> 4 * i & 15;
        format_count += output->formats[i] != EXPORT_NOTHING;
        target_count += (output->shader_mask >> 4 * i & 15) != 0;
        sim_expect(registers, SPI_SHADER_COL_FORMAT, output->formats[i] <= EXPORT_ABGR, "has an unknown format");
    }
    sim_expect(registers, SPI_SHADER_COL_FORMAT, colours <= low_bits(4 * format_count), "has a gap");
    sim_expect(registers, CB_SHADER_MASK, target_count == format_count || (target_count == 0 && format_count == 1),
               "has not one target for each format of SPI_SHADER_COL_FORMAT");

    unsigned needed = (output->control & (EXPORTS_DEPTH | EXPORTS_STENCIL)) |
                      (output->control & EXPORTS_MASK ? 1 << CHANNEL_MASK : 0);
    sim_expect(registers, SPI_SHADER_Z_FORMAT, depth <= EXPORT_ABGR && !(needed & ~formats[depth].channels),
               "lacks a channel that DB_SHADER_CONTROL takes");
    output->formats[TARGET_MRTZ] = depth;
    output->has_exports = colours != 0 || depth != 0;
}

/* Whether a pixel that is hidden at its interpolated depth may go unshaded. */
static bool may_reject_early(const Output *output)
{
    enum { ONLY_NEARER = 1, ONLY_FARTHER = 2 };
    SimCompare comparison = output->comparison;
    unsigned promise = field(output->control, 14, 13);

    if (!output->tests_depth || comparison == SIM_NOT_EQUAL)
        return false;
    if (output->control & RUNS_IF_HIDDEN && !(output->control & EARLY_ORDER))
        return false;
    if (!(output->control & EXPORTS_DEPTH))
        return true;
    return promise == ONLY_FARTHER
               ? comparison == SIM_LESS || comparison == SIM_LESS_EQUAL
               : promise == ONLY_NEARER && (comparison == SIM_GREATER || comparison == SIM_GREATER_EQUAL);
}

Output *sim_create_output(Gpu *gpu, const SimDraw *draw, unsigned sample_count)
{
    const Registers *registers = &gpu->registers;
    uint32_t depth_control = sim_get(registers, DB_DEPTH_CONTROL);
    if (sample_count != greatest(draw->samples, 1))
        sim_fail(&gpu->machine, "the framebuffer does not have %u samples", sample_count);

    Output *output = sim_allocate(&gpu->machine, 1, sizeof *output);
    output->port = (Port){take_export, NULL, take_end};
    output->machine = &gpu->machine;
    output->plain = sim_features(&gpu->machine)->has_plain_exports;
    output->draw = draw;
    output->sample_count = sample_count;
    output->control = sim_get(registers, DB_SHADER_CONTROL);
    output->shader_mask = sim_get(registers, CB_SHADER_MASK);
    output->target_mask = sim_get(registers, CB_TARGET_MASK);
    output->tests_depth = draw->depth && bit(depth_control, 1);
    output->writes_depth = output->tests_depth && bit(depth_control, 2);
    output->comparison = (SimCompare)field(depth_control, 6, 4);
    output->rejects_early = may_reject_early(output);
    output->alpha_covers = bit(sim_get(registers, DB_ALPHA_TO_MASK), 0) && !(output->control & IGNORES_ALPHA);
    read_formats(output, registers);
    return output;
}

static size_t first_sample(const Output *output, const Pixel *pixel)
{
    return (((size_t)pixel->layer * output->draw->height + pixel->y) * output->draw->width + pixel->x) *
           output->sample_count;
}

/* Returns the samples that pass. `exported` is NULL before the shader. */
static unsigned test(const Output *output, const Pixel *pixel, unsigned samples, const SimColour *exported, bool writes)
{
    const SimDraw *draw = output->draw;
    uint32_t replaced = exported ? output->control : 0;

    for (unsigned sample = 0; sample < output->sample_count; sample++) {
        if (!bit(samples, sample))
            continue;
        size_t at = first_sample(output, pixel) + sample;
        float depth = fminf(fmaxf(replaced & EXPORTS_DEPTH ? exported->f[CHANNEL_DEPTH] : pixel->depths[sample], 0), 1);
        if (output->tests_depth && !bit(output->comparison, depth < draw->depth[at]    ? 0
                                                            : depth == draw->depth[at] ? 1
                                                                                       : 2)) {
            samples &= ~(1U << sample);
            continue;
        }
        if (writes && output->writes_depth)
            draw->depth[at] = depth;
        if (writes && draw->stencil)
            draw->stencil[at] = replaced & EXPORTS_STENCIL ? exported->u[CHANNEL_STENCIL] : draw->stencil_reference;
    }
    return samples;
}

void sim_test_early(Output *output, Pixel *pixel)
{
    bool seen = output->target_mask || output->tests_depth || output->draw->stencil;
    if (!seen && !(output->control & (RUNS_IF_HIDDEN | RUNS_IF_UNSEEN)))
        pixel->samples = 0;
    else if (output->control & TESTS_FIRST)
        pixel->samples = test(output, pixel, pixel->samples, NULL, true);
    else if (output->rejects_early && test(output, pixel, pixel->samples, NULL, false) == 0)
        pixel->samples = 0;
}

Port *sim_open_output(Output *output)
{
    output->exported = 0;
    output->done = output->has_valid_mask = false;
    output->valid = UINT64_MAX;
    for (unsigned target = 0; target <= TARGET_MRTZ; target++)
        if (output->formats[target] != EXPORT_NOTHING)
            sim_fill_junk(output->machine, output->colours[target], sizeof output->colours[target]);
    return &output->port;
}

static unsigned surviving_samples(const Output *output, const Pixel *pixel, unsigned lane)
{
    const SimColour *exported = &output->colours[TARGET_MRTZ][lane];
    unsigned samples = bit(output->valid, lane) ? pixel->samples : 0;
    if (output->control & EXPORTS_MASK)
        samples &= exported->u[CHANNEL_MASK];
    unsigned alpha = output->plain && output->formats[TARGET_MRTZ] != EXPORT_NOTHING ? TARGET_MRTZ : TARGET_MRT0;
    if (output->alpha_covers && output->formats[alpha] != EXPORT_NOTHING)
        samples &= low_bits(sim_to_normalised(output->colours[alpha][lane].f[CHANNEL_ALPHA], 0, output->sample_count));
    return output->control & TESTS_FIRST ? samples : test(output, pixel, samples, exported, true);
}

void sim_write_pixel(Output *output, const Pixel *pixel, unsigned lane)
{
    unsigned samples = surviving_samples(output, pixel, lane), source = 0;
    for (unsigned target = 0; samples != 0 && target < SIM_MAX_TARGETS; target++) {
        if ((output->shader_mask >> 4 * target & 15) == 0)
            continue;
        const SimColour *colour = &output->colours[source++][lane];
        unsigned channels = (output->shader_mask & output->target_mask) >> 4 * target & 15;
        SimColour *stored = output->draw->targets[target];

        for (unsigned sample = 0; stored && sample < output->sample_count; sample++)
            for (unsigned i = 0; i < 4 && bit(samples, sample); i++)
                if (bit(channels, i))
                    stored[first_sample(output, pixel) + sample].u[i] = colour->u[i];
    }
}
