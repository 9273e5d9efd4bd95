/* The state that sim.h describes, as register values. */
#include "tests/sim/host/client.h"

#include "tests/sim/bits.h"
#include "tests/sim/chip.h"

/* Vulkan's, for 1, 2, 4 and 8 samples. Those of n samples start at n - 1. */
static const SimLocation standard_locations[] = {
    {0, 0},  {4, 4}, {-4, -4}, {-2, -6}, {6, -2},  {-6, 2}, {2, 6},  {1, -3},
    {-1, 3}, {5, 1}, {-3, -5}, {-5, 5},  {-7, -1}, {3, 7},  {7, -7},
};

static void set_samples(Registers *registers, const SimDraw *draw, uint8_t locations[SIM_MAX_SAMPLES])
{
    uint32_t count = (uint32_t)greatest(draw->samples, 1);
    if (count > SIM_MAX_SAMPLES || count & (count - 1))
        sim_fail(registers->machine, "a draw cannot have %u samples", count);

    const SimLocation *chosen = draw->sample_locations ? draw->sample_locations : &standard_locations[count - 1];
    for (unsigned i = 0; i < SIM_MAX_SAMPLES; i++)
        if (i < count)
            locations[i] = (chosen[i].x & 15) | (chosen[i].y & 15) << 4;
    for (unsigned i = 0; i < SIM_MAX_SAMPLES / 4; i++)
        sim_set_at(registers, PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0, i, load_word(locations + 4 * i));
    sim_set(registers, PA_SC_AA_CONFIG, __builtin_ctz(count));
    sim_set(registers, DB_EQAA, __builtin_ctz(count) << 4);
    sim_set(registers, DB_ALPHA_TO_MASK, draw->alpha_to_coverage);
}

static void set_topology(Registers *registers, SimTopology topology)
{
    static const struct {
        uint32_t input, output;
    } types[] = {[SIM_TRIANGLES] = {4, 2}, [SIM_LINES] = {2, 1}, [SIM_POINTS] = {1, 0}};

    if (topology >= COUNT_OF(types))
        sim_fail(registers->machine, "unknown topology");
    sim_set(registers, VGT_PRIMITIVE_TYPE, types[topology].input);
    if (!sim_has(registers, VGT_GS_OUT_PRIM_TYPE, 0))
        sim_set(registers, VGT_GS_OUT_PRIM_TYPE, types[topology].output);
}

static void set_viewports(Registers *registers, const SimDraw *draw)
{
    SimViewport whole = {0, 0, (float)draw->width, (float)draw->height};
    for (size_t n = 0; n < (draw->viewports ? draw->viewport_count : 1); n++) {
        SimViewport v = draw->viewports ? draw->viewports[n] : whole;
        const float values[] = {v.width / 2, v.x + v.width / 2, v.height / 2, v.y + v.height / 2, 1, 0};
        for (unsigned i = 0; i < COUNT_OF(values); i++)
            sim_set_at(registers, PA_CL_VPORT_XSCALE, n * COUNT_OF(values) + i, as_bits(values[i]));
    }
}

static void set_geometry(Registers *registers)
{
    const Features *features = sim_features(registers->machine);
    uint32_t sizes = sim_get(registers, VGT_GS_ONCHIP_CNTL);
    if (features->sizes_groups_in_ge)
        sim_set(registers, GE_CNTL,
                (uint32_t)(least(field(sizes, 21, 11), 511) | least(field(sizes, 10, 0), 511) << 9));
    if (features->has_attribute_ring)
        sim_set(registers, SPI_ATTRIBUTE_RING_BASE, RING_BASE >> 16);
}

void sim_set_client_state(Registers *registers, const SimDraw *draw, uint8_t locations[SIM_MAX_SAMPLES])
{
    enum { TEST_AND_WRITE_DEPTH = 6 };
    set_samples(registers, draw, locations);
    set_topology(registers, draw->topology);
    set_viewports(registers, draw);
    set_geometry(registers);

    uint32_t target_mask = 0;
    for (unsigned i = 0; i < SIM_MAX_TARGETS; i++)
        target_mask |= (draw->targets[i] ? 15U : 0) << 4 * i;
    sim_set(registers, CB_TARGET_MASK, target_mask);
    sim_set(registers, PA_SU_SC_MODE_CNTL, 0);
    sim_set(registers, DB_DEPTH_CONTROL, draw->depth ? TEST_AND_WRITE_DEPTH | draw->depth_test % 8 << 4 : 0);
}
