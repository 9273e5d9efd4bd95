/* Every atomic operation on every kind of memory: on a cell for each invocation, and on cells that all contend for. */
#include "tests/shaders/harness/script.h"

typedef enum { ADD, MIN, MAX, AND, OR, XOR, EXCHANGE, OPERATION_COUNT } Operation;

static const char *const operation_names[] = {"Add", "Min", "Max", "And", "Or", "Xor", "Exchange"};

enum { CELLS = 1024 };

/* In the texts, T is int or uint, IMAGE declares an image of T, and n is the number of the cell. */
typedef struct {
    const char *declaration, *cell;
    SimResourceType type;
    SimImage image;
    bool is_shared;
} Memory;

static const Memory buffer = {"layout(binding = 0) coherent buffer B { T cells[]; };", "cells[n]",
                              .type = SIM_STORAGE_BUFFER};
static const Memory shared = {"shared T cells[1024];", "cells[n]", .is_shared = true};
static const Memory texel_buffer = {"IMAGE(Buffer) cells;", "cells, n", .type = SIM_STORAGE_TEXEL_BUFFER};
static const Memory image_1d = {"IMAGE(1D) cells;", "cells, n", SIM_STORAGE_IMAGE, .image = {SIM_1D, .width = CELLS}};
static const Memory image_2d = {"IMAGE(2D) cells;", "cells, ivec2(n % 64, n / 64)", SIM_STORAGE_IMAGE,
                                .image = {SIM_2D, 64, .height = 16}};
static const Memory image_3d = {"IMAGE(3D) cells;", "cells, ivec3(n % 32, n / 32 % 8, n / 256)", SIM_STORAGE_IMAGE,
                                .image = {SIM_3D, 32, 8, .depth = 4}};
static const Memory image_array = {"IMAGE(2DArray) cells;", "cells, ivec3(n % 32, n / 32 % 8, n / 256)",
                                   SIM_STORAGE_IMAGE, .image = {SIM_2D_ARRAY, 32, 8, .layers = 4}};

typedef struct {
    const Memory *memory;
    bool is_signed;
} Row;

static uint32_t apply(Operation operation, uint32_t old, uint32_t value, bool is_signed)
{
    bool less = is_signed ? (int32_t)value < (int32_t)old : value < old;
    uint32_t results[] = {old + value, less ? value : old, less ? old : value, old & value, old | value, old ^ value,
                          value};
    return results[operation];
}

static const char *call(Script *s, const char *name, const char *arguments)
{
    const Memory *memory = ((const Row *)s->row)->memory;
    bool is_image = memory->type != SIM_STORAGE_BUFFER;
    return script_text(s, "uint(%stomic%s(%s, %s))", is_image ? "imageA" : "a", name, memory->cell, arguments);
}

static void declare_cells(Script *s)
{
    const Row *row = s->row;
    script_declare(s,
                   row->is_signed
                       ? "#define T int\n#define IMAGE(dim) layout(binding = 0, r32i) coherent uniform iimage##dim"
                       : "#define T uint\n#define IMAGE(dim) layout(binding = 0, r32ui) coherent uniform uimage##dim");
    script_declare(s, row->memory->declaration);
}

static void use_own_cell(Script *s, uint32_t *cell)
{
    const Row *row = s->row;
    const uint32_t values[] = {s->in.a, s->in.b, s->in.c};
    for (Operation operation = 0; operation < OPERATION_COUNT; operation++) {
        expect_uint(s, call(s, operation_names[operation], script_text(s, "T(%c)", "abc"[operation % 3])), *cell);
        *cell = apply(operation, *cell, values[operation % 3], row->is_signed);
    }
    /* The cell now holds a, so the exchange happens where d is even. */
    expect_uint(s, call(s, "CompSwap", "T(a + (d & 1u)), T(b)"), *cell);
    *cell = s->in.d & 1 ? *cell : s->in.b;

    script_if(s, "c > d", s->in.c > s->in.d);
    script_line(s, script_text(s, "%s;", call(s, "Add", "T(3)")));
    *cell += s->in.c > s->in.d ? 3 : 0;
    script_end_if(s);
    expect_uint(s, call(s, "Or", "T(0)"), *cell);
}

/* Leaves the contended cell of `operation` in n. Its result does not depend on the order of the invocations. */
static void contend(Script *s, Operation operation)
{
    script_line(s, script_text(s, "n = %d; if (b > c) %s;", CELLS - 1 - operation,
                               call(s, operation_names[operation], "T(a)")));
}

static void on_device_memory(Script *s)
{
    const Row *row = s->row;
    uint32_t *cells = script_bind(s, (SimResource){.type = row->memory->type,
                                                   .size = 4 * CELLS,
                                                   .image = row->memory->image,
                                                   .format = row->is_signed ? SIM_R32I : SIM_R32UI});
    declare_cells(s);
    script_line(s, "int n = int(id);");
    use_own_cell(s, &cells[s->id]);
    for (Operation operation = 0; operation < EXCHANGE; operation++) {
        contend(s, operation);
        if (s->in.b > s->in.c)
            cells[CELLS - 1 - operation] = apply(operation, cells[CELLS - 1 - operation], s->in.a, row->is_signed);
    }
}

static void on_shared_memory(Script *s)
{
    const Row *row = s->row;
    declare_cells(s);
    script_line(s, "int n = int(local); cells[n] = T(d); cells[1023 - n] = T(0x0ff00ff0); barrier();");
    use_own_cell(s, &(uint32_t){s->in.d});
    for (Operation operation = 0; operation < EXCHANGE; operation++) {
        contend(s, operation);
        script_line(s, "barrier();");
        uint32_t cell = 0x0ff00ff0;
        for (uint32_t local = 0; local < SCRIPT_GROUP_SIZE; local++) {
            Operands in = script_operands(s, local);
            cell = in.b > in.c ? apply(operation, cell, in.a, row->is_signed) : cell;
        }
        expect_uint(s, "uint(cells[n])", cell);
    }
}

#define ATOMIC_TEST(name, memory, is_signed)                                                                           \
    Test(atomics, name)                                                                                                \
    {                                                                                                                  \
        shader_check(                                                                                                  \
            &(Shader){(memory).is_shared ? on_shared_memory : on_device_memory, .row = &(Row){&(memory), is_signed}}); \
    }

ATOMIC_TEST(unsigned_buffer, buffer, false)
ATOMIC_TEST(signed_buffer, buffer, true)
ATOMIC_TEST(unsigned_shared, shared, false)
ATOMIC_TEST(signed_shared, shared, true)
ATOMIC_TEST(unsigned_texel_buffer, texel_buffer, false)
ATOMIC_TEST(signed_texel_buffer, texel_buffer, true)
ATOMIC_TEST(unsigned_image_1d, image_1d, false)
ATOMIC_TEST(signed_image_2d, image_2d, true)
ATOMIC_TEST(unsigned_image_3d, image_3d, false)
ATOMIC_TEST(signed_image_array, image_array, true)

SHADER_TEST(atomics, a_counter_hands_out_each_ticket_once)
{
    script_declare(s, "shared uint next, holders[GROUP_SIZE];");
    script_line(s, "if (local == 0u) next = 0u; barrier();\n"
                   "uint ticket = atomicAdd(next, 1u); holders[ticket] = local; barrier();");
    expect_uint(s, "uvec2(holders[ticket], next)", s->local, SCRIPT_GROUP_SIZE);
}

SHADER_TEST(atomics, a_plain_barrier_orders_buffer_stores_too)
{
    uint32_t *totals = script_bind(s, (SimResource){.format = SIM_R32UI, .size = sizeof(uint32_t[SCRIPT_MAX_GROUPS])});
    script_declare(s, "layout(binding = 0) buffer B { uint totals[]; };");
    script_line(s,
                "uint at = id / GROUP_SIZE; if (local == 0u) totals[at] = 7u; barrier(); atomicAdd(totals[at], 1u);");
    totals[s->id / SCRIPT_GROUP_SIZE] = 7 + SCRIPT_GROUP_SIZE;
}

SHADER_TEST(atomics, a_compare_and_swap_loop_makes_progress)
{
    uint32_t *product = script_bind(s, (SimResource){.format = SIM_R32UI, .size = 4});
    script_declare(s, "layout(binding = 0) coherent buffer B { uint product; };");
    script_line(s,
                "if (local % 8u == 0u) { uint seen = 0u, old;\n"
                "    do { old = seen; seen = atomicCompSwap(product, old, old * (a | 1u)); } while (seen != old); }");
    *product *= s->local % 8 ? 1 : s->in.a | 1;
}

SHADER_TEST(atomics, instructions_that_glslang_never_emits, .file = "assembly/atomics.spvasm")
{
    static const char *const pointers[] = {
        "OpAccessChain %buffer_uint %buffer %u0 %id",
        "OpAccessChain %shared_uint %shared %local",
        "OpImageTexelPointer %image_uint %image %id %u0",
    };
    uint32_t a = s->in.a, b = s->in.b;
    uint32_t *buffer_cells = script_bind(s, (SimResource){.format = SIM_R32UI, .size = 4 * CELLS});
    uint32_t *image_cells =
        script_bind(s, (SimResource){0, 1, 0, SIM_STORAGE_IMAGE, .format = SIM_R32UI, .image = image_1d.image});
    for (size_t i = 0; i < COUNT(pointers); i++) {
        script_line(s, script_text(s, "%%cell%zu = %s\n OpAtomicStore %%cell%zu %%u1 %%u0 %%a", i, pointers[i], i));
        expect_uint(s, script_text(s, "OpAtomicIIncrement %%uint %%cell%zu %%u1 %%u0", i), a);
        expect_uint(s, script_text(s, "OpAtomicISub %%uint %%cell%zu %%u1 %%u2376 %%b", i), a + 1);
        expect_uint(s, script_text(s, "OpAtomicIDecrement %%uint %%cell%zu %%u1 %%u0", i), a + 1 - b);
        script_line(s, "OpMemoryBarrier %u1 %u2376");
        expect_uint(s, script_text(s, "OpAtomicLoad %%uint %%cell%zu %%u1 %%u2370", i), a - b);
    }
    buffer_cells[s->id] = image_cells[s->id] = a - b;
}
