/*
 * A loader that knows only what the library tells it, with the simulator's engines for a GPU.
 */
#include "codegen/compile.h"
#include "tests/library/expect.h"
#include "tests/sim/engine/gpu.h"
#include "tests/sim/host/client.h"
#include "tests/sim/host/stage.h"

#define CODE_ADDRESS UINT64_C(0x612380000000)

static ShaderdClient *client;

/* What a front end needs, beside its job. */
static const ShaderdProgram *program;
static uint32_t *outputs;

static void set_up(void)
{
    fixture_set_up();
    fixture_start_daemon();
    client = fixture_open();
}

static void tear_down(void)
{
    shaderd_close(client);
    fixture_tear_down();
}

TestSuite(programs, .init = set_up, .fini = tear_down);

static uint64_t upload(Gpu *gpu, const void *data, size_t size)
{
    void *copy = memcpy(sim_allocate(&gpu->machine, size, 1), data, size);
    return sim_map(&gpu->machine, copy, size, 16, false, "an upload")->address;
}

static void *make_table(Gpu *gpu, ShaderdArguments *arguments, uint32_t set)
{
    void *table = sim_allocate(&gpu->machine, program->set_sizes[set], 1);
    arguments->set_tables[set] = sim_map(&gpu->machine, table, program->set_sizes[set], 16, false, "a set")->address;
    return table;
}

static void limit_stage(Gpu *gpu, Stage stage, const ShaderdShader *shader)
{
    gpu->limits[stage] = (Limits){.code_address = CODE_ADDRESS,
                                  .code_size = program->code_size,
                                  .vgpr_count = shader->vgprs,
                                  .sgpr_count = shader->sgprs,
                                  .lds_size = shader->lds_size,
                                  .scratch_size = shader->scratch_size,
                                  .scratch_base = SCRATCH_BASE};
}

static void write_registers(Gpu *gpu, const ShaderdRegister *registers, size_t count)
{
    cr_assert_gt(count, 0);
    for (size_t i = 0; i < count; i++)
        sim_write_offset(&gpu->registers, registers[i].offset, registers[i].value);
}

static void load(Gpu *gpu, ShaderdArguments *arguments)
{
    ShaderdRegister registers[SHADERD_MOST_REGISTERS];
    void *block = sim_allocate(&gpu->machine, program->block_size, 1);

    arguments->code = CODE_ADDRESS;
    arguments->block = CODE_ADDRESS + (1 << 20);
    arguments->scratch = SCRATCH_BASE;
    sim_map_at(&gpu->machine, arguments->code, (void *)program->code, program->code_size, false, "the code");
    sim_map_at(&gpu->machine, arguments->block, block, program->block_size, false, "the block");
    cr_assert(shaderd_write_block(program, arguments, block));
    write_registers(gpu, program->registers, program->register_count);
    write_registers(gpu, registers, shaderd_write_registers(program, arguments, registers, SHADERD_MOST_REGISTERS));
}

enum {
    LANES = 16,
    GROUPS = 3,
    ITEMS = LANES * GROUPS,
    GAIN = 5,
    BIAS = 70000,
    ADDEND = 900,
    PICK = 250,
    R32_UINT = 20
};

static void dispatch(Gpu *gpu, const SimJob *job)
{
    uint32_t numbers[ITEMS], biases[8] = {[4] = BIAS}, offsets[64] = {0};
    for (uint32_t i = 0; i < ITEMS; i++)
        numbers[i] = i * i;
    offsets[program->bindings[2].dynamic_offset / 4] = 4 * sizeof *biases;

    gpu->machine.chip = sim_chip_named(&gpu->machine, program->target);
    ShaderdArguments arguments = {.struct_size = sizeof arguments,
                                  .push_constants = (uint32_t[]){ADDEND, PICK},
                                  .push_size = 8,
                                  .dynamic_offsets = upload(gpu, offsets, sizeof offsets),
                                  .groups = {GROUPS, 1, 1}};
    uint64_t input = upload(gpu, numbers, sizeof numbers), bias = upload(gpu, biases, sizeof biases);
    uint64_t output = sim_map(&gpu->machine, outputs, sizeof numbers, 4, true, "the results")->address;
    char *first = make_table(gpu, &arguments, 0);

    cr_assert(shaderd_write_buffer(program, first, 0, 2, 1, input, sizeof numbers));
    cr_assert(shaderd_write_formatted_buffer(program, first + program->bindings[1].offset, input, 4, LANES, R32_UINT,
                                             SHADERD_SELECT_XYZW));
    cr_assert(shaderd_write_buffer(program, make_table(gpu, &arguments, 1), 1, 0, 0, bias, 4));
    cr_assert(shaderd_write_buffer(program, make_table(gpu, &arguments, 3), 3, 1, 0, output, sizeof numbers));
    load(gpu, &arguments);
    limit_stage(gpu, STAGE_COMPUTE, program->compute);
    sim_set(&gpu->registers, COMPUTE_DISPATCH_INITIATOR,
            (uint32_t)(program->compute->wave == 32) << sim_stages[STAGE_COMPUTE].wave32_bit);
    sim_dispatch(gpu, job->groups);
}

static void check_kernel(const char *target, uint32_t wave, uint32_t flags)
{
    ShaderdStage stage = fixture_stage("library_gather");
    stage.wave = wave, stage.specs = &(ShaderdSpec){0, 4, GAIN}, stage.spec_count = 1;
    ShaderdRequest request = fixture_request(&stage, 1);
    request.target = target, request.flags = flags;
    request.state =
        "{\"sets\": [{\"set\": 0, \"bindings\": [{\"binding\": 2, \"type\": \"storage_buffer\", \"count\": 2},"
        "{\"binding\": 3, \"type\": \"uniform_texel_buffer\"}]},"
        "{\"set\": 1, \"bindings\": [{\"binding\": 0, \"type\": \"uniform_buffer_dynamic\"}]},"
        "{\"set\": 3, \"bindings\": [{\"binding\": 1, \"type\": \"storage_buffer\"}]}]}";
    ShaderdResult *result = expect_success(shaderd_compile(client, &request));
    program = result->program;
    cr_assert(program->compute->scratch_size > 0 && program->compute->lds_size == 800);
    cr_assert(program->registers[4].offset == 0x2e13 && program->registers[4].value >> 15 == 2, "granules of LDS");

    int64_t entry;
    memcpy(&entry, (const char *)program->code + program->kernel_descriptor + 16, sizeof entry);
    cr_assert_eq(program->kernel_descriptor + entry, program->compute->entry);

    uint32_t got[ITEMS] = {0};
    SimResult outcome;
    outputs = got;
    cr_assert(sim_with_gpu(&(SimJob){.groups = {GROUPS, 1, 1}}, &outcome, dispatch), "%s: %s", target, outcome.message);
    for (uint32_t i = 0; i < ITEMS; i++) {
        uint32_t lane = i % LANES, mirrored = i - lane + LANES - 1 - lane;
        uint32_t want =
            mirrored * mirrored * GAIN + (PICK - lane) * lane + lane * lane + BIAS + ADDEND + GROUPS + ITEMS;
        cr_assert_eq(got[i], want, "%s, wave%u, flags %u: item %u is %u, not %u", target, wave, flags, i, got[i], want);
    }
    shaderd_free(result);
}

Test(programs, a_kernel_computes_the_right_values_on_every_target)
{
    for (size_t i = 0; codegen_target_name(i); i++) {
        check_kernel(codegen_target_name(i), 32 << i % 2, 0);
        check_kernel(codegen_target_name(i), 64 >> i % 2, SHADERD_POINTER_BUFFERS);
    }
}

enum { SIDE = 4, CHOICE = 61, BASE_INSTANCE = 7 };

static void draw(Gpu *gpu, const SimJob *job)
{
    static const float positions[][2] = {{9, 9}, {-1, -1}, {3, -1}, {-1, 3}};
    const uint32_t ring[] = {(uint32_t)RING_BASE, (uint32_t)(RING_BASE >> 32) | 16 << 16 | 3U << 30, 1 << 16,
                             SHADERD_SELECT_XYZW | 63 << 12 | 2 << 21};
    uint32_t words[64], vertex_table[4];
    for (uint32_t i = 0; i < 64; i++)
        words[i] = 1000 + i;

    gpu->machine.chip = sim_chip_named(&gpu->machine, program->target);
    cr_assert(shaderd_write_formatted_buffer(program, vertex_table, upload(gpu, positions, sizeof positions), 8, 4,
                                             SHADERD_VERTEX_BUFFER_FORMAT, SHADERD_SELECT_XYZW));
    ShaderdArguments arguments = {.struct_size = sizeof arguments,
                                  .push_constants = words,
                                  .push_size = sizeof words,
                                  .base_vertex = 1,
                                  .base_instance = BASE_INSTANCE,
                                  .vertex_table = upload(gpu, vertex_table, sizeof vertex_table),
                                  .global_table = CODE_ADDRESS + (2 << 20)};
    char *global_table = sim_allocate(&gpu->machine, 192, 1);
    memcpy(global_table + 176, ring, sizeof ring);
    sim_map_at(&gpu->machine, arguments.global_table, global_table, 192, false, "the global table");
    cr_assert(
        shaderd_write_buffer(program, make_table(gpu, &arguments, 2), 2, 0, 0, upload(gpu, &(uint32_t){CHOICE}, 4), 4));

    load(gpu, &arguments);
    limit_stage(gpu, STAGE_VERTEX, program->vertex);
    limit_stage(gpu, STAGE_PIXEL, program->fragment);
    sim_set_client_state(&gpu->registers, job->draw, arguments.sample_locations);
    sim_draw(gpu, job->draw);
}

Test(programs, a_pipeline_draws_the_right_colours_on_every_target)
{
    ShaderdStage stages[] = {fixture_stage("library_quad_vertex"), fixture_stage("library_quad_fragment")};
    ShaderdRequest request = fixture_request(stages, 2);

    for (size_t i = 0; (request.target = codegen_target_name(i)); i++) {
        ShaderdResult *result = expect_success(shaderd_compile(client, &request));
        program = result->program;
        cr_assert(program->vertex_table == SHADERD_TABLE_OF_BUFFERS && program->block_size > 0 && !program->compute);

        SimColour pixels[SIDE * SIDE] = {0};
        SimDraw call = {.vertex_count = 3, .instance_count = 1, .width = SIDE, .height = SIDE, .targets = {pixels}};
        SimResult outcome;
        cr_assert(sim_with_gpu(&(SimJob){.draw = &call}, &outcome, draw), "%s: %s", request.target, outcome.message);
        for (size_t at = 0; at < SIDE * SIDE; at++)
            cr_assert(pixels[at].u[0] == 1001 + BASE_INSTANCE && pixels[at].u[1] == 1000 + CHOICE, "%s: %u, %u",
                      request.target, pixels[at].u[0], pixels[at].u[1]);
        shaderd_free(result);
    }
}

Test(programs, a_wrong_argument_writes_nothing)
{
    ShaderdStage stages[] = {fixture_stage("service_vertex"), fixture_stage("service_fragment")};
    ShaderdRequest request = fixture_request(stages, 2);
    ShaderdResult *result = expect_success(shaderd_compile(client, &request));
    ShaderdRegister out[SHADERD_MOST_REGISTERS] = {0}, untouched[SHADERD_MOST_REGISTERS] = {0};
    program = result->program;

    cr_assert(!shaderd_write_buffer(program, out, 1, 0, 0, 256, 4), "no such set");
    cr_assert(!shaderd_write_buffer(program, out, 0, 1, 0, 256, 4), "an image");
    cr_assert(!shaderd_write_buffer(program, out, 0, 0, 1, 256, 4), "no such element");
    cr_assert(!shaderd_write_buffer(program, out, 0, 0, 0, 258, 4), "misaligned");
    cr_assert(!shaderd_write_buffer(program, out, 0, 0, 0, UINT64_C(1) << 50, 4), "no address");
    cr_assert(!shaderd_write_formatted_buffer(program, out, 256, 1 << 14, 1, 22, 0), "too long a stride");
    cr_assert(!shaderd_write_formatted_buffer(program, out, 256, 4, 1, 128, 0), "no such format");

    const size_t size = sizeof(ShaderdArguments);
    const ShaderdArguments wrong[] = {{0},
                                      {size, .push_size = 4},
                                      {size, out, .push_size = 260},
                                      {size, .code = 128},
                                      {size, .global_table = UINT64_C(1) << 32}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        cr_assert_eq(shaderd_write_registers(program, &wrong[i], out, SHADERD_MOST_REGISTERS), 0, "case %zu", i);
    cr_assert_eq(shaderd_write_registers(program, &(ShaderdArguments){.struct_size = size}, out, 2), 0);
    cr_assert_arr_eq(out, untouched, sizeof out);

    /* The upper half of the address space, which amdgpu hands out with its top bit extended. */
    cr_assert(shaderd_write_buffer(program, out, 0, 0, 0, UINT64_C(0xffff800000000100), 64));
    cr_assert_arr_eq(out, ((uint32_t[]){0x100, 0x8000, 64, 0x31016fac}), 16);
    shaderd_free(result);
}

/* Under the sanitizers, this finds any access outside what the program says that it needs. */
static void use_all_of(const ShaderdProgram *loaded)
{
    ShaderdArguments arguments = {.struct_size = sizeof arguments};
    const ShaderdShader *shaders[] = {loaded->compute, loaded->vertex, loaded->fragment};
    for (size_t i = 0; i < 3; i++)
        REQUIRE(!shaders[i] || shaders[i]->entry + (uint64_t)shaders[i]->code_size <= loaded->code_size);
    for (const ShaderdBinding *at = loaded->bindings; at < loaded->bindings + loaded->binding_count; at++) {
        void *table = malloc(loaded->set_sizes[at->set]);
        shaderd_write_buffer(loaded, table, at->set, at->binding, at->count - 1, 0, 0);
        free(table);
    }
    void *block = malloc(loaded->block_size);
    shaderd_write_block(loaded, &arguments, block);
    free(block);
    shaderd_write_registers(loaded, &arguments, (ShaderdRegister[SHADERD_MOST_REGISTERS]){0}, SHADERD_MOST_REGISTERS);
}

Test(programs, a_kept_file_loads_and_any_damage_to_it_gives_an_error_or_a_sound_program)
{
    ShaderdStage stages[] = {fixture_stage("service_plain"), fixture_stage("library_quad_vertex"),
                             fixture_stage("library_quad_fragment")};

    for (size_t count = 1; count <= 2; count++) {
        ShaderdRequest request = fixture_request(stages + count - 1, count);
        ShaderdResult *result = expect_success(shaderd_compile(client, &request));
        ShaderdResult *kept = expect_success(shaderd_load(result->data, result->size));
        cr_assert_arr_eq(kept->program->code, result->program->code, result->program->code_size);
        expect_status(shaderd_load(result->data, result->size - 1), SHADERD_INTERNAL, "damaged");

        uint8_t *bytes = (uint8_t *)result->data;
        for (size_t bit = 0; bit < 8 * result->size; bit += 3) {
            bytes[bit / 8] ^= 1 << bit % 8;
            ShaderdResult *damaged = shaderd_load(bytes, result->size);
            bytes[bit / 8] ^= 1 << bit % 8;
            if (damaged->status == SHADERD_OK)
                use_all_of(damaged->program);
            else if (!*damaged->message || damaged->program)
                cr_assert_fail("bit %zu gives no clear error", bit);
            shaderd_free(damaged);
        }
        shaderd_free(kept);
        shaderd_free(result);
    }
    expect_status(shaderd_load(NULL, 0), SHADERD_INTERNAL, "not a code object");
}
