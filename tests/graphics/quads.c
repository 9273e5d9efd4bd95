/*
 * Whole quad mode. Each draw has 16 by 16 quads: a quad's column is its coverage mask, and its row is the mask of the
 * lanes that `kill` removes. harness/quad_program.h has the language of the programs, and their model.
 */
#include <stdlib.h>

#include "tests/graphics/harness/quad_program.h"

enum { SIDE = 32, MASKS = 16 };

typedef struct {
    Draw *d;
    const char *const *programs;
    QuadInput inputs[QUAD_PIXELS];
    const QuadMemory *memory;
    const uint32_t *canvas;
    Quad models[QUAD_COUNT];
    unsigned known_colours, live_pixels; /* of all programs so far */
} Grid;

/* A triangle over just those pixel centres. Each primitive has one quad, so waves mix them. */
static void cover_quad(unsigned quad, Corner *corners)
{
    static const float shapes[MASKS][6] = {
        [1] = {-0.25F, -0.25F, 0.5F, -0.25F, -0.25F, 0.5F}, [2] = {1.25F, -0.25F, 0.5F, -0.25F, 1.25F, 0.5F},
        [4] = {-0.25F, 1.25F, 0.5F, 1.25F, -0.25F, 0.5F},   [8] = {1.25F, 1.25F, 0.5F, 1.25F, 1.25F, 0.5F},
        [3] = {-0.75F, -0.25F, 1.75F, -0.25F, 0.5F, 0.75F}, [12] = {-0.75F, 1.25F, 1.75F, 1.25F, 0.5F, 0.25F},
        [5] = {-0.25F, -0.75F, -0.25F, 1.75F, 0.75F, 0.5F}, [10] = {1.25F, -0.75F, 1.25F, 1.75F, 0.25F, 0.5F},
        [9] = {-0.5F, -0.25F, -0.25F, -0.5F, 1.5F, 1.5F},   [6] = {1.5F, -0.25F, 1.25F, -0.5F, -0.5F, 1.5F},
        [7] = {-0.25F, -0.25F, 1.5F, -0.25F, -0.25F, 1.5F}, [11] = {1.25F, -0.25F, -0.5F, -0.25F, 1.25F, 1.5F},
        [13] = {-0.25F, 1.25F, 1.5F, 1.25F, -0.25F, -0.5F}, [14] = {1.25F, 1.25F, -0.5F, 1.25F, 1.25F, -0.5F},
        [15] = {-1, -0.125F, 2, -0.125F, 0.5F, 1.875F},
    };
    unsigned column = quad % MASKS, row = quad / MASKS;
    for (size_t i = 0; i < 3; i++) {
        float x = 2 * column + 0.5F + shapes[column][2 * i], y = 2 * row + 0.5F + shapes[column][2 * i + 1];
        corners[i] = (Corner){x, y, 0.5F, 1, {x, y, 1.5F, 0}};
    }
}

static void bind_levels(Draw *d, uint32_t index)
{
    float texels[2 * SIDE * SIDE];
    size_t count = 0;
    for (unsigned level = 0; level < QUAD_LEVELS; level++)
        for (int i = 0; i < SIDE * SIDE >> 2 * level; i++)
            texels[count++] = (float)(level + 8 * index);
    draw_bind(d, (SimResource){0, 3, index, SIM_COMBINED_IMAGE_SAMPLER, texels, count * sizeof(float), SIM_R32F,
                               .image = {SIM_2D, SIDE, SIDE, .levels = QUAD_LEVELS}});
}

static uint32_t scramble(uint32_t x)
{
    x = (x ^ x >> 15) * 0x2C1B3C6D + 1;
    x = (x ^ x >> 12) * 0x297A2D39;
    return x ^ x >> 15;
}

static Grid *grid_new(const char *const *programs, size_t count)
{
    static Grid grid;
    Bytes glsl = quad_program_glsl(programs, count);
    Draw *d = grid.d = draw_new(NULL, glsl.data);
    free(glsl.data);
    grid.programs = programs;

    static Corner corners[3 * QUAD_COUNT];
    for (size_t quad = 0; quad < QUAD_COUNT; quad++)
        cover_quad(quad, corners + 3 * quad);
    draw_set_corners(d, SIDE, SIDE, corners, COUNT(corners));

    draw_bind(d, (SimResource){0, 0, 0, SIM_STORAGE_BUFFER, .size = sizeof grid.inputs});
    grid.memory = draw_bind(d, (SimResource){0, 1, 0, SIM_STORAGE_BUFFER, .size = QUAD_PIXELS * sizeof(QuadMemory)});
    grid.canvas = draw_bind(d, (SimResource){0, 2, 0, SIM_STORAGE_IMAGE, NULL, QUAD_PIXELS * sizeof(uint32_t), SIM_R32I,
                                             .image = {SIM_2D, SIDE, SIDE, .levels = 1}});
    bind_levels(d, 0);
    bind_levels(d, 1);
    d->push.u[0] = QUAD_UNIFORM_BITS;
    return &grid;
}

/* With `flip` all ones, each quad and each lane takes the other way at its branches. */
static void grid_choose(Grid *grid, uint32_t program, KillKind kind, bool demotes, uint32_t flip)
{
    Draw *d = grid->d;
    d->specs[0] = program;
    d->specs[1] = kind;
    snprintf(d->label, sizeof d->label, "program %u, kill kind %d, \"%s\"", program, kind, grid->programs[program]);
    for (uint32_t pixel = 0; pixel < QUAD_PIXELS; pixel++) {
        uint32_t quad = pixel / QUAD_LANES, is_doomed = quad / MASKS >> pixel % QUAD_LANES & 1;
        grid->inputs[pixel] =
            (QuadInput){is_doomed, scramble(pixel) ^ flip, scramble(~quad) ^ flip, is_doomed ? -1 : NAN};
    }
    memcpy(d->first_contents[0], grid->inputs, sizeof grid->inputs);

    for (unsigned number = 0; number < QUAD_COUNT; number++) {
        Quad *quad = &grid->models[number];
        *quad = (Quad){grid->inputs, number, demotes, .live = number % MASKS};
        quad_program_run(grid->programs[program], quad);
        for (unsigned lane = 0; lane < QUAD_LANES; lane++) {
            bool is_live = quad->live >> lane & 1;
            grid->live_pixels += is_live;
            grid->known_colours += is_live && !quad->is_undefined && !isnan(quad->lanes[lane].a);
        }
    }
}

/* Returns NULL, or the first difference from the model. */
static const char *grid_difference(const Grid *grid)
{
    static char text[128];
    for (unsigned pixel = 0; pixel < QUAD_PIXELS; pixel++) {
        unsigned number = pixel / QUAD_LANES, lane = pixel % QUAD_LANES;
        const Quad *quad = &grid->models[number];
        const QuadLane *want = &quad->lanes[lane];
        const QuadMemory *memory = &grid->memory[pixel];
        const uint32_t *colour =
            draw_colour(grid->d, 0, number % MASKS * 2 + lane % 2, number / MASKS * 2 + lane / 2)->u;
        bool is_live = quad->live >> lane & 1, is_covered = number % MASKS >> lane & 1;
        const struct {
            const char *name;
            double got, want;
        } pairs[] = {
            {"a", colour[0], is_live ? want->a : DRAW_UNWRITTEN},
            {"b", colour[1], is_live ? want->b : DRAW_UNWRITTEN},
            {"e", colour[2], is_live ? want->e : DRAW_UNWRITTEN},
            {"stored", memory->stored, want->stored},
            {"added", memory->added, want->added},
            {"painted", grid->canvas[pixel], want->painted},
            {"swapped", memory->swapped,
             lane                 ? 0
             : quad->is_undefined ? NAN
                                  : quad->swapped},
        };
        for (size_t i = 0; i < COUNT(pairs) && !(quad->is_undefined && is_covered); i++)
            if (!isnan(pairs[i].want) && pairs[i].got != pairs[i].want) {
                snprintf(text, sizeof text, "%s is %.0f, not %.0f, in lane %u of coverage 0x%x and kill mask 0x%x",
                         pairs[i].name, pairs[i].got, pairs[i].want, lane, number % MASKS, number / MASKS);
                return text;
            }
    }
    return NULL;
}

static void grid_check(Grid *grid)
{
    while (draw_next(grid->d)) {
        const char *difference = grid_difference(grid);
        CHECK_THAT(grid->d, !difference, "%s", difference);
    }
}

/* With demotion, these programs leave nothing undefined. */
static void check_programs(const char *const *programs, size_t count)
{
    Grid *grid = grid_new(programs, count);
    for (uint32_t program = 0; program < count; program++) {
        bool branches = strchr(programs[program], '{'),
             kills = strstr(programs[program], "kill") || strstr(programs[program], "die");
        grid->known_colours = grid->live_pixels = 0;
        for (int flip = 0; flip <= branches; flip++) {
            grid_choose(grid, program, KILL_BY_DEMOTE, true, -flip);
            CHECK(grid->d, grid->known_colours == grid->live_pixels);
            grid_check(grid);
        }
        for (KillKind kind = KILL_BY_DISCARD; kills && kind < KILL_KIND_COUNT; kind++) {
            grid_choose(grid, program, kind, false, -((program + kind) % 2));
            grid_check(grid);
        }
    }
}

#define PROGRAMS_TEST(name, ...)                        \
    Test(quads, name)                                   \
    {                                                   \
        static const char *const all[] = {__VA_ARGS__}; \
        check_programs(all, COUNT(all));                \
    }

// clang-format off
PROGRAMS_TEST(helpers_feed_derivatives_and_never_write,
    "kill store add paint",
    "load sample store kill dx add paint",
    "store paint dy swap kill_unless add sample_chosen store across",
    "helper kill helper swap helper width sum broadcast scan",
    "dx store die store")

PROGRAMS_TEST(kills_inside_branches,
    "lane{ kill } store dx store",
    "quad{ sample kill store dy }else{ add kill_negative across } paint",
    "doomed{ store die paint }else{ add } helper width",
    "uniform{ kill dx } uniform{ kill store }else{ dy kill } helper sample")

PROGRAMS_TEST(kills_inside_loops_and_calls,
    "loop{ sample store lane{ kill } helper } dx add",
    "lane_loop{ add lane{ kill continue } odd{ break } mix } dy store",
    "loop{ call{ dx quad{ kill return } store lane{ return } kill_unless mix } across } paint")

PROGRAMS_TEST(private_stores_and_conditions_reach_helpers,
    "store put swap mix get sample store",
    "kill store lane_loop{ put mix swap } get dx",
    "store odd{ swap mix } sample",
    "store load odd{ paint mix }else{ add load } dy")

PROGRAMS_TEST(masks_neither_revive_nor_lose_lanes,
    "lane{ lane{ doomed{ die } store } add } paint",
    "lane{ kill_unless }else{ mix } store sample",
    "kill_negative store dx",
    "doomed{ die } lane_loop{ loop{ add } } live{ lane_loop{ store } } dx")

PROGRAMS_TEST(reductions_spare_the_other_lanes,
    "lane{ swap sum mix }else{ scan mix sum } kill swap dx sum",
    "loop{ dx lane{ scan kill }else{ sum } swap } sample")

PROGRAMS_TEST(exact_constructs_nest_in_whole_quads,
    "loop{ dx kill swap_loop dy } store",
    "quad{ sample lane{ kill swap_loop } live{ swap_loop } across }",
    "loop{ add exact{ store kill }else{ lane_loop{ add } } width }")
// clang-format on

/* Vulkan leaves this undefined, but games rely on it. */
Test(quads, a_discard_keeps_its_quad_where_no_loop_or_atomic_could_hang)
{
    static const char *const programs[] = {"kill sample store", "quad{ lane{ kill } dx } call{ kill_negative } dy"};
    Grid *grid = grid_new(programs, COUNT(programs));
    for (uint32_t program = 0; program < COUNT(programs); program++) {
        grid_choose(grid, program, KILL_BY_DISCARD, true, 0);
        grid_check(grid);
    }
}

/* SHADERD_QUAD_PROGRAMS sets the count. */
Test(quads, random_programs)
{
    enum { BATCH = 16 };
    const char *given = getenv("SHADERD_QUAD_PROGRAMS");
    unsigned long total = given ? strtoul(given, NULL, 10) : BATCH;
    Grid *grid = NULL;
    for (uint32_t first = 0; first < total; first += BATCH) {
        char *programs[BATCH];
        for (uint32_t i = 0; i < BATCH; i++) {
            Bytes text = {0};
            quad_program_generate(first + i, &text);
            programs[i] = text.data;
        }
        if (grid) {
            Bytes glsl = quad_program_glsl((const char **)programs, BATCH);
            draw_set_stage(grid->d, FRAGMENT, glsl.data);
            free(glsl.data);
        } else {
            grid = grid_new((const char **)programs, BATCH);
        }
        grid->programs = (const char **)programs;
        for (uint32_t i = 0; i < BATCH; i++) {
            KillKind kind = i % 2 ? KILL_BY_DEMOTE : KILL_BY_DISCARD + i / 2 % 2;
            grid_choose(grid, i, kind, kind == KILL_BY_DEMOTE, 0);
            grid_check(grid);
        }
        for (uint32_t i = 0; i < BATCH; i++)
            free(programs[i]);
    }
    cr_assert(grid && 2 * grid->known_colours > grid->live_pixels, "most results are undefined");
}

/* Damaged code, which shows that the tests above can fail */

enum { SOP1 = 0xBE800000, S_MOV = 3, S_WQM = 9, S_AND_SAVEEXEC_64 = 0x24, S_AND_SAVEEXEC_32 = 0x3C, EXEC = 126 };

static uint32_t sop1(uint32_t opcode, uint32_t destination, uint32_t source)
{
    return SOP1 | destination << 16 | opcode << 8 | source;
}

/* The 64-bit opcode follows the 32-bit one. */
static uint32_t sized(const Draw *d, uint32_t opcode)
{
    return opcode + (d->waves[FRAGMENT] == 64);
}

static void replace_words(Bytes object, uint32_t from, uint32_t to, uint32_t kept_bits)
{
    uint32_t *words = (uint32_t *)object.data;
    for (size_t i = 0; i < object.size / sizeof *words; i++)
        if ((words[i] & ~kept_bits) == from)
            words[i] = to | (words[i] & kept_bits);
}

static void never_enter(Draw *d, Bytes object)
{
    replace_words(object, sop1(sized(d, S_WQM), EXEC, 0), sop1(sized(d, S_MOV), EXEC, 0), 0xff);
}

/* The move before s_wqm saves the live lanes. Restoring them becomes a no-op, and an island only saves exec. */
static void never_leave(Draw *d, Bytes object)
{
    const uint32_t *words = (const uint32_t *)object.data;
    uint32_t move = sized(d, S_MOV), island = d->waves[FRAGMENT] == 64 ? S_AND_SAVEEXEC_64 : S_AND_SAVEEXEC_32;
    for (size_t i = 1; i < object.size / sizeof *words; i++) {
        uint32_t live = words[i - 1] >> 16 & 0x7f;
        if (words[i] != sop1(sized(d, S_WQM), EXEC, EXEC) || words[i - 1] != sop1(move, live, EXEC))
            continue;
        replace_words(object, sop1(move, EXEC, live), sop1(move, EXEC, EXEC), 0);
        replace_words(object, sop1(island, 0, live), sop1(move, 0, EXEC), 0x7f0000);
    }
}

Test(quads, code_that_never_enters_or_never_leaves_wqm_fails)
{
    static const char *const programs[] = {"sample store", "kill dx add", "loop{ dy store } dx",
                                           "quad{ across paint dx }"};
    Grid *grid = grid_new(programs, COUNT(programs));
    Draw *d = grid->d;
    for (uint32_t program = 0; program < COUNT(programs); program++) {
        grid_choose(grid, program, KILL_BY_DEMOTE, true, 0);
        d->patch = NULL;
        grid_check(grid);
        for (d->patch = never_enter; draw_next(d);)
            CHECK(d, !d->has_run || grid_difference(grid));
        for (d->patch = never_leave; draw_next(d);)
            CHECK(d, !d->has_run || grid_difference(grid));
    }
}

/* Every lane dies, and the loop would never end. */
Test(quads, a_wave_without_live_lanes_ends_early)
{
    Draw *d = draw_new(NULL, "layout(constant_id = 0) const int PLACE = 0;\n"
                             "layout(location = 0) in vec4 v;\n"
                             "layout(location = 0) out float o;\n"
                             "void main() {\n"
                             "    float x = v.x;\n"
                             "    if (PLACE == 0 && v.z > 0) demote;\n"
                             "    if (PLACE == 1) { if (v.x < 3) demote; else discard; }\n"
                             "    for (int i = 0; v.w > 0; i++) { x += dFdx(x); if (PLACE == 2 && i > v.y) demote; }\n"
                             "    o = x;\n"
                             "}");
    for (d->specs[0] = 0; d->specs[0] < 3; d->specs[0]++)
        while (draw_next(d))
            for (unsigned pixel = 0; pixel < 64; pixel++)
                CHECK(d, d->colours[0][pixel].u[0] == DRAW_UNWRITTEN);
}
