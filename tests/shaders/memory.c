/* Buffers, push constants, shared and private memory: layouts, indexing, copies and robust access. */
#include "tests/shaders/harness/script.h"

SHADER_TEST(memory, std140_and_std430_nest)
{
    const float *u = script_bind(s, (SimResource){.type = SIM_UNIFORM_BUFFER, .size = 4 * 68});
    const float *b = script_bind(s, (SimResource){3, 5, .size = 4 * 44});
    script_declare(s, "struct Inner { float f; vec2 v; float list[2]; };\n"
                      "struct Outer { vec3 p; float q; Inner inner[2]; };\n"
                      "layout(binding = 0, std140) uniform U { float first; Outer outer[2]; vec4 unused; } u;\n"
                      "layout(set = 3, binding = 5, std430) readonly buffer B { float first; Outer outer[2]; } t;");
    uint32_t i = s->in.a & 1, j = s->in.b & 1, k = s->in.c & 1;
    const float *wide = u + 4 + i * 28, *wide_inner = wide + 4 + j * 12;
    const float *tight = b + 4 + i * 16, *tight_inner = tight + 4 + j * 6;
    script_line(s, "uint i = a & 1u, j = b & 1u, k = c & 1u;");
    expect_float(s, "vec4(u.outer[i].p, u.outer[i].q)", wide[0], wide[1], wide[2], wide[3]);
    expect_float(s, "vec3(u.outer[i].inner[j].v[k], u.outer[i].inner[j].list[k], u.first)", wide_inner[2 + k],
                 wide_inner[4 + 4 * k], u[0]);
    expect_float(s, "vec3(t.outer[i].inner[j].v[k], t.outer[i].inner[j].list[k], t.outer[i].q)", tight_inner[2 + k],
                 tight_inner[4 + k], tight[3]);
    script_line(s, "Outer from_u = u.outer[i], from_t[2] = t.outer;");
    expect_float(s, "vec2(from_u.inner[j].list[k], from_t[i].inner[j].list[k])", wide_inner[4 + 4 * k],
                 tight_inner[4 + k]);
    expect_bool(s, "bvec2(from_u == u.outer[0], from_t[i].inner[j] != t.outer[0].inner[0])", i == 0, i || j);
}

/* Up to SPIR-V 1.3 glslang copies member by member, and from 1.4 on it uses OpCopyLogical. */
static void copy_structures(Script *s)
{
    const uint32_t *from =
        script_bind(s, (SimResource){.type = SIM_UNIFORM_BUFFER, .format = SIM_R32UI, .size = 4 * 4 * 20});
    uint32_t *to =
        script_bind(s, (SimResource){.binding = 1, .format = SIM_R32UI, .size = 4 * 8 * SCRIPT_MAX_INVOCATIONS});
    script_declare(s, "struct Item { uvec3 key; uint tag; uint parts[3]; };\n"
                      "layout(binding = 0, std140) uniform From { Item from[4]; };\n"
                      "layout(binding = 1, std430) buffer To { Item to[]; };\n"
                      "shared Item staged[GROUP_SIZE];");
    script_line(s, "Item item = from[a & 3u]; item.parts[b % 3u] = c; staged[local] = item; to[id] = staged[local];");
    from += (s->in.a & 3) * 16;
    to += s->id * 8;
    memcpy(to, from, 16);
    for (uint32_t i = 0; i < 3; i++)
        to[4 + i] = i == s->in.b % 3 ? s->in.c : from[4 + 4 * i];
}

Test(memory, structures_copy_between_layouts_in_spirv_1_3)
{
    shader_check(&(Shader){.script = copy_structures});
}

Test(memory, structures_copy_between_layouts_in_spirv_1_6)
{
    shader_check(&(Shader){.script = copy_structures, .environment = "vulkan1.3"});
}

SHADER_TEST(memory, aggregates_copy_whole, .file = "assembly/copies.spvasm", .environment = "vulkan1.2")
{
    enum { STRIDE = 16, KEY = 13, LIST = 2, LIST_STRIDE = 3 };
    const uint32_t *from = script_bind(s, (SimResource){.format = SIM_R32UI, .size = 4 * STRIDE * 8});
    uint32_t *to =
        script_bind(s, (SimResource){.binding = 1, .format = SIM_R32UI, .size = 4 * STRIDE * SCRIPT_MAX_INVOCATIONS});
    from += (s->in.a & 7) * STRIDE;
    to += s->id * STRIDE;
    uint32_t k = s->in.b % 3;
    script_line(s, "%which = OpBitwiseAnd %uint %a %u7\n %k = OpUMod %uint %b %u3");
    script_line(s, "%source = OpAccessChain %buffer_Laid %from %u0 %which\n %target = OpInBoundsAccessChain "
                   "%buffer_Laid %to %u0 %id");
    script_line(s, "OpCopyMemory %target %source Aligned 4 Aligned 4");
    to[KEY] = from[KEY];
    for (uint32_t i = 0; i < 3; i++)
        memcpy(to + LIST + i * LIST_STRIDE, from + LIST + i * LIST_STRIDE, 8);

    script_line(s, "%laid = OpLoad %Laid %source Volatile\n %plain = OpCopyLogical %Plain %laid");
    expect_uint(s, "OpFunctionCall %uint %through_memory %plain %k", from[KEY] + from[LIST + k * LIST_STRIDE + 1]);
    /* A chain may have no index, may continue another, and its pointer may be copied. */
    script_line(s, "%same = OpAccessChain %buffer_Laid %source\n %alias = OpCopyObject %buffer_Laid %same");
    script_line(s, "%pair = OpAccessChain %buffer_pair %alias %i1 %k\n %word = OpAccessChain %buffer_uint %pair %i0");
    expect_uint(s, "OpLoad %uint %word Nontemporal", from[LIST + k * LIST_STRIDE]);
    expect_uint(s, "OpArrayLength %uint %from 0", 8);
}

SHADER_TEST(memory, variables_start_with_their_initialisers, .file = "assembly/initialisers.spvasm")
{
    static const uint32_t primes[] = {2, 3, 5, 7, 11};
    uint32_t i = s->in.a % 5, j = s->in.b % 5;
    script_line(s, "%i = OpUMod %uint %a %u5\n %j = OpUMod %uint %b %u5");
    /* Twice, since each call initialises the function's variables afresh. */
    for (int call = 0; call < 2; call++)
        expect_uint(s, "OpFunctionCall %uint %bump_and_read %i %j", primes[j] + (i == j ? 100 : 0));
    script_line(s,
                "%entry_i = OpAccessChain %private_uint %table %i\n %entry_j = OpAccessChain %private_uint %zeros %j");
    expect_uint(s, "OpLoad %uint %entry_i", primes[i]);
    expect_uint(s, "OpLoad %uint %entry_j", i == j ? 200 : 0);
    expect_uint(s, "OpLoad %uint %step", 100);
}

SHADER_TEST(memory, two_indices_step_over_members_of_another_type)
{
    uint32_t i = s->in.a & 1, j = s->in.b & 1, k = s->in.c & 1, l = s->in.d & 1;
    bool is_same = i == k && j == l;
    script_declare(s, "struct Mixed { bvec2 flags; uvec2 numbers; };");
    script_line(s, "Mixed list[2] = {Mixed(bvec2(a < b), uvec2(a, b)), Mixed(bvec2(c < d), uvec2(c, d))};");
    script_line(s, "list[a & 1u].numbers[b & 1u] = 7u; list[a & 1u].flags[b & 1u] = true;");
    expect_uint(s, "list[c & 1u].numbers[d & 1u]", is_same ? 7 : k ? (l ? s->in.d : s->in.c) : (l ? s->in.b : s->in.a));
    expect_bool(s, "list[c & 1u].flags[d & 1u]", is_same || (k ? s->in.c < s->in.d : s->in.a < s->in.b));
}

SHADER_TEST(memory, shared_memory_can_start_as_zeros, .file = "assembly/zeroed.spvasm", .environment = "vulkan1.3")
{
    script_line(s, "%at = OpUMod %uint %a %u301\n %cell = OpAccessChain %shared_uint %cells %at");
    expect_uint(s, "OpLoad %uint %cell", 0);
    script_line(s, "OpControlBarrier %u2 %u2 %u264\n OpAtomicStore %cell %u2 %u0 %u9");
}

SHADER_TEST(memory, push_constants_take_any_index)
{
    script_declare(
        s, "layout(push_constant) uniform P { layout(offset = 8) vec2 head; float list[12]; vec4 quads[4]; } p;");
    const float *quad = s->push + 16 + (s->in.b & 3) * 4;
    expect_float(s, "vec4(p.head, p.list[11], p.quads[3].w)", s->push[2], s->push[3], s->push[15], s->push[31]);
    expect_float(s, "vec2(p.list[a % 12u], p.quads[b & 3u][c & 3u])", s->push[4 + s->in.a % 12], quad[s->in.c & 3]);
    expect_float(s, "p.quads[b & 3u]", quad[0], quad[1], quad[2], quad[3]);
}

SHADER_TEST(memory, arrays_of_buffers_take_a_uniform_index)
{
    const float *uniforms[3];
    uint32_t *storage[3];
    for (uint32_t i = 0; i < 3; i++) {
        uniforms[i] = script_bind(s, (SimResource){1, 2, i, SIM_UNIFORM_BUFFER, .size = 64});
        storage[i] =
            script_bind(s, (SimResource){1, 9, i, .format = SIM_R32UI, .size = 16 + 12 * (SCRIPT_MAX_INVOCATIONS + i)});
    }
    script_declare(s, "layout(set = 1, binding = 0) uniform sampler never_used[2];\n"
                      "layout(set = 1, binding = 2) uniform U { vec4 v[4]; } uniforms[3];\n"
                      "struct Triple { uint p, q, r; };\n"
                      "layout(set = 1, binding = 9) buffer S { uvec4 head; Triple tail[]; } storage[3];");
    uint32_t which = (s->group + 1) % 3;
    script_line(s, "uint which = (group + 1u) % 3u; storage[which].tail[id].q += a;");
    storage[which][4 + 3 * s->id + 1] += s->in.a;
    expect_float(s, "vec2(uniforms[which].v[a & 3u].y, uniforms[2].v[1].x)", uniforms[which][(s->in.a & 3) * 4 + 1],
                 uniforms[2][4]);
    expect_int(s, "ivec2(storage[which].tail.length(), storage[1].tail.length())", SCRIPT_MAX_INVOCATIONS + which,
               SCRIPT_MAX_INVOCATIONS + 1);
    script_line(s, "uint sum = 0u; for (uint i = 0u; i <= which; i++) sum += storage[i].head.z;");
    expect_uint(s, "sum", storage[0][2] + (which > 0 ? storage[1][2] : 0) + (which > 1 ? storage[2][2] : 0));
}

SHADER_TEST(memory, a_load_sees_a_store_through_an_alias, .environment = "vulkan1.0")
{
    uint32_t *words = script_bind(s, (SimResource){.format = SIM_R32UI, .size = 16 * SCRIPT_MAX_INVOCATIONS});
    words += 4 * s->id;
    script_declare(s, "layout(binding = 0) coherent buffer AsWords { uint words[]; };\n"
                      "layout(binding = 0) coherent buffer AsQuads { uvec4 quads[]; };");
    expect_uint(s, "quads[id]", words[0], words[1], words[2], words[3]);
    script_line(s, "words[4u * id + (a & 3u)] = b; memoryBarrierBuffer();");
    words[s->in.a & 3] = s->in.b;
    expect_uint(s, "quads[id]", words[0], words[1], words[2], words[3]);
}

SHADER_TEST(memory, a_uniform_load_sees_an_earlier_store)
{
    uint32_t *cells = script_bind(s, (SimResource){.format = SIM_R32UI, .size = 8 * SCRIPT_MAX_GROUPS});
    script_declare(s, "layout(binding = 0) buffer B { uvec2 cells[]; };");
    script_line(s, "uint before = cells[group].x; groupMemoryBarrier(); barrier();\n"
                   "if (local == 70u) cells[group].x = cells[group].y + a;\n"
                   "groupMemoryBarrier(); barrier();\n"
                   "if (local == 0u) cells[group].y = before;");
    uint32_t *cell = cells + 2 * s->group;
    if (s->local == 0) {
        uint32_t before = cell[0];
        cell[0] = cell[1] + script_operands(s, 70).a;
        cell[1] = before;
    }
    expect_uint(s, "cells[group].x", cell[0]);
}

SHADER_TEST(memory, offsets_can_be_large_or_negative)
{
    const uint32_t *words = script_bind(s, (SimResource){.format = SIM_R32UI, .size = 4 * 20000});
    script_declare(s, "layout(binding = 0) readonly buffer B { uint near[1023]; uint edge[2]; uint far[]; };");
    uint32_t i = s->in.a % 1000 + 8;
    script_line(s, "uint i = a % 1000u + 8u, below = i - 5000u;");
    expect_uint(s, "uvec4(edge[0], edge[1], far[i + 17000u], near[i - 8u])", words[1023], words[1024],
                words[1025 + i + 17000], words[i - 8]);
    /* The sum wraps, so its constant cannot move to an offset field that does not. */
    expect_uint(s, "uvec2(near[below + 5000u], near[int(a % 7u) - 7 + 9])", words[i], words[s->in.a % 7 + 2]);
}

/* docs/abi.md promises more than Vulkan does. */
SHADER_TEST(memory, out_of_bounds_loads_give_zero_and_stores_vanish)
{
    uint32_t *words = script_bind(s, (SimResource){.format = SIM_R32UI, .size = 4 * 100});
    const uint32_t *fixed = script_bind(s, (SimResource){.binding = 1, .format = SIM_R32UI, .size = 4 * 10});
    script_declare(s, "layout(binding = 0) buffer B { uint words[]; };\n"
                      "layout(binding = 1) readonly buffer R { uint fixed_words[]; };");
    script_line(s, "words[id] = a;");
    if (s->id < 100)
        words[s->id] = s->in.a;
    uint32_t i = s->in.b % 20;
    expect_uint(s, "uvec2(fixed_words[b % 20u], fixed_words[1000])", i < 10 ? fixed[i] : 0, 0);
}

SHADER_TEST(memory, shared_memory_passes_values_across_barriers)
{
    script_declare(s, "struct Cell { vec3 v; bool odd; mat2 m; };\n"
                      "shared Cell cells[GROUP_SIZE]; shared uint far[6000], sums[GROUP_SIZE], single;");
    script_line(s, "cells[local] = Cell(vec3(x, y, z), (a & 1u) != 0u, mat2(w)); far[5999u - 70u * local] = b;\n"
                   "if (local == 75u) single = c;\n"
                   "barrier(); uint other = d % GROUP_SIZE;");
    Operands other = script_operands(s, s->in.d % SCRIPT_GROUP_SIZE);
    expect_float(s, "vec4(cells[other].v, cells[other].m[1][1])", other.x, other.y, other.z, other.w);
    expect_uint(s, "uvec3(cells[other].odd, far[5999u - 70u * other], single)", other.a & 1, other.b,
                script_operands(s, 75).c);

    script_line(s, "sums[local] = a;\n"
                   "for (uint step = 1u; step < GROUP_SIZE; step *= 2u) {\n"
                   "    barrier(); uint left = local >= step ? sums[local - step] : 0u;\n"
                   "    barrier(); sums[local] += left;\n"
                   "}");
    uint32_t sum = 0;
    for (uint32_t i = 0; i <= s->local; i++)
        sum += script_operands(s, i).a;
    expect_uint(s, "sums[local]", sum);
}

SHADER_TEST(memory, local_arrays_take_any_index)
{
    static const uint32_t lengths[] = {2, 5, 16, 70, 300};
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c;
    for (size_t i = 0; i < COUNT(lengths); i++) {
        uint32_t n = lengths[i];
        script_line(s, script_text(s, "{ const uint N = %uu; uint list[N];", n));
        script_line(s, "for (uint i = 0u; i < N; i++) list[i] = a + i; list[b % N] = 7u; if (c > d) list[1]++;");
        uint32_t at[] = {c % n, b % n, 1}, want[3];
        for (size_t k = 0; k < 3; k++)
            want[k] = (at[k] == b % n ? 7 : a + at[k]) + (at[k] == 1 && c > s->in.d);
        expect_uint(s, "uvec3(list[c % N], list[b % N], list[1])", want[0], want[1], want[2]);
        script_line(s, "}");
    }
    script_declare(s, "bool flags[3][4]; const ivec2 steps[5] = {{1, -1}, {2, -4}, {3, -9}, {4, -16}, {5, -25}};");
    script_line(s, "for (int i = 0; i < 12; i++) flags[i / 4][i % 4] = (a >> i & 1u) != 0u;");
    expect_bool(s, "flags[b % 3u][c & 3u]", a >> (b % 3 * 4 + (c & 3)) & 1);
    int step = (int)(a % 5) + 1;
    expect_int(s, "steps[a % 5u]", step, -step * step);
}
