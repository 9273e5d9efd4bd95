/* Structured control flow and calls, as glslang shapes them and as other producers do. */
#include "tests/shaders/harness/script.h"

#define uint uint32_t
#include "tests/shaders/flow_programs.h"

#define FLOW_TEST(name)                                                                   \
    SHADER_TEST(flow, check_##name, .file = "flow_programs.h")                            \
    {                                                                                     \
        expect_uint(s, #name "(a, b, local)", name(s->in.a, s->in.b, s->local));          \
        expect_uint(s, #name "(c, d, group * 5u)", name(s->in.c, s->in.d, s->group * 5)); \
    }

FLOW_TEST(nested_selections)
FLOW_TEST(switches_fall_through)
FLOW_TEST(switch_in_a_loop)
FLOW_TEST(exits_from_nested_loops)
FLOW_TEST(uniform_values_leave_a_divergent_loop)
FLOW_TEST(values_rotate)
FLOW_TEST(counted_loops)
FLOW_TEST(calls_in_a_loop_header)

SHADER_TEST(flow, many_values_stay_live_through_a_loop)
{
    enum { LIVE = 120 }; /* more than there are SGPRs */
    uint32_t values[LIVE], trail = s->in.a;
    script_line(s, "uint trail = a;");
    for (unsigned i = 0; i < LIVE; i++) {
        script_line(s, script_text(s, "uint v%u = trail = trail * 31u + b;", i));
        values[i] = trail = mark(trail, s->in.b);
    }
    script_line(s, "for (uint i = 0u; i <= c % 3u; i++) {");
    for (unsigned i = 0; i < LIVE; i++)
        script_line(s, script_text(s, "v%u += v%u;", i, (i * 7 + 1) % LIVE));
    script_line(s, "}");
    for (uint32_t round = 0; round <= s->in.c % 3; round++)
        for (unsigned i = 0; i < LIVE; i++)
            values[i] += values[(i * 7 + 1) % LIVE];

    script_if(s, "local % 3u != 0u", s->local % 3);
    for (unsigned i = 0; i < LIVE; i++) {
        script_line(s, script_text(s, "trail = trail * 31u + v%u;", i));
        trail = mark(trail, values[i]);
    }
    expect_uint(s, "trail", trail);
    script_end_if(s);
}

/* A branch instruction reaches 128 KiB, and each statement takes at least 12 bytes. */
SHADER_TEST(flow, a_loop_can_be_longer_than_a_branch_reaches, .groups = {1, 1, 1})
{
    enum { STATEMENTS = 12000 };
    uint32_t trail = s->in.a;
    script_line(s, "uint trail = a; for (uint i = 0u; i < b % 3u; i++) {");
    for (uint32_t i = 0; i < STATEMENTS; i++)
        script_line(s, script_text(s, "trail = trail * 27u ^ %uu;", scramble(i)));
    script_line(s, "}");
    for (uint32_t i = 0; i < s->in.b % 3 * STATEMENTS; i++)
        trail = trail * 27 ^ scramble(i % STATEMENTS);
    expect_uint(s, "trail", trail);
}

SHADER_TEST(flow, parameters_can_point_at_globals, .file = "assembly/pointers.spvasm")
{
    script_line(s, "OpStore %total %a\n %called = OpFunctionCall %void %exchange %cells %total %local");
    expect_uint(s, "OpLoad %uint %total", script_operands(s, s->local ^ 1).a);
}

SHADER_TEST(flow, parameters_copy_in_and_out)
{
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c, list[] = {a, b, c};
    script_declare(s,
                   "struct Pair { uint low, high; }; uint calls = 0u;\n"
                   "void order(inout uint p, inout uint q) { calls++; if (p <= q) return; uint t = p; p = q; q = t; }\n"
                   "Pair span(uint list[3], out uint middle) {\n"
                   "    order(list[0], list[1]); order(list[1], list[2]); order(list[0], list[1]);\n"
                   "    middle = list[1]; return Pair(list[0], list[2]); }");
    script_line(s, "uint list[3] = {a, b, c}; Pair ends = span(list, list[d % 3u]);");
    uint32_t low = (uint32_t)fmin(a, fmin(b, c)), high = (uint32_t)fmax(a, fmax(b, c));
    list[s->in.d % 3] = a + b + c - low - high;
    expect_uint(s, "uvec3(list[0], list[1], list[2])", list[0], list[1], list[2]);
    expect_uint(s, "uvec3(ends.low, ends.high, calls)", low, high, 3);
}

SHADER_TEST(flow, loop_hints_change_nothing)
{
    script_line(s, "uint sum = 0u;\n"
                   "[[unroll]] for (uint i = 0u; i < 40u; i++) [[flatten]] if ((a >> (i & 31u) & 1u) != 0u) sum += i;\n"
                   "[[unroll]] for (uint i = 0u; i < b % 4u; i++) sum += 1000u;\n"
                   "[[dont_unroll]] for (uint i = 0u; i < 2u; i++) [[dont_flatten]] if (c > d) sum += 100000u;");
    uint32_t sum = s->in.b % 4 * 1000 + (s->in.c > s->in.d ? 200000 : 0);
    for (uint32_t i = 0; i < 40; i++)
        sum += (s->in.a >> (i & 31) & 1) * i;
    expect_uint(s, "sum", sum);
}

SHADER_TEST(flow, invocations_that_return_store_no_more)
{
    bool stays = s->in.a % 4 != 0 && s->local < 64;
    script_line(s, "if (local >= 64u) return; for (uint i = 0u; i < b % 3u + 1u; i++) if (a % 4u == 0u) return;");
    script_if(s, "true", stays);
    expect_uint(s, "c", s->in.c);
    script_end_if(s);
}

/* Nothing uniform may run in a branch that no lane takes. */
SHADER_TEST(flow, a_branch_without_lanes_has_no_effect)
{
    uint32_t *cells = script_bind(s, (SimResource){.format = SIM_R32UI, .size = 16});
    script_declare(s, "layout(binding = 0) buffer Cells { uint cells[]; };");
    script_line(s, "if (local > 100u + a % 2u) { cells[0] = 1u; atomicAdd(cells[1], 1u); while (cells[2] != 5u) "
                   "atomicAdd(cells[3], 2u); }\n"
                   "else atomicAdd(cells[3], 1u);");
    cells[3]++;
}

/* What each function of assembly/flow.spvasm computes. */

static uint32_t single_block_loop(uint32_t a, uint32_t b)
{
    uint32_t p = a, q = b;
    for (uint32_t i = 1; i < a % 8; i++) {
        uint32_t held = p;
        p = q;
        q = held;
    }
    return p - 3 * q;
}

static uint32_t branches_without_merges(uint32_t a, uint32_t b)
{
    uint32_t trail = b;
    for (uint32_t i = 0; i < 8; i++) {
        if (a >> i & 1)
            continue;
        trail = mark(trail, i);
        if (trail % 5 == 0)
            return trail + 1;
        if (trail % 5 == 1)
            return trail;
    }
    return trail + 2;
}

static uint32_t branching_continue(uint32_t a, uint32_t b)
{
    uint32_t trail = 1, i = 0;
    do {
        trail = mark(trail, a >> i & 1 ? 0 : i);
        for (uint32_t j = 0; b >> i & 1 && j <= i % 3; j++)
            trail = mark(trail, j);
    } while (++i < b % 6);
    return trail;
}

static uint32_t switch_as_a_block(uint32_t a, uint32_t b)
{
    if (a < b)
        return a & 1 ? 11 : b;
    for (uint32_t i = 0; i < 4; i++)
        if (b >> i & 1)
            return i + 100;
    return a;
}

static uint32_t switch_with_phis(uint32_t a, uint32_t b)
{
    switch (a % 6) {
    case 4: return b * 3 + 1;
    case 0:
    case 1: return 5 * 3 + 1;
    case 2: return 7;
    case 5: return 9;
    default: return b;
    }
}

static uint32_t unreachable_blocks(uint32_t a, uint32_t b)
{
    return a < b ? a + 1 : b & 1 ? 2 : b;
}

static uint32_t early_selection_exit(uint32_t a, uint32_t b)
{
    return a & 1 ? (b & 1 ? 1 : b & 2 ? 2 : a) : 3;
}

#define SHAPE_TEST(name)                                                                      \
    SHADER_TEST(flow, check_##name, .file = "assembly/flow.spvasm")                           \
    {                                                                                         \
        expect_uint(s, "OpFunctionCall %uint %" #name " %a %b", name(s->in.a, s->in.b));      \
        expect_uint(s, "OpFunctionCall %uint %" #name " %c %local", name(s->in.c, s->local)); \
        expect_uint(s, "OpFunctionCall %uint %" #name " %local %d", name(s->local, s->in.d)); \
    }

SHAPE_TEST(single_block_loop)
SHAPE_TEST(branches_without_merges)
SHAPE_TEST(branching_continue)
SHAPE_TEST(switch_as_a_block)
SHAPE_TEST(switch_with_phis)
SHAPE_TEST(unreachable_blocks)
SHAPE_TEST(early_selection_exit)
