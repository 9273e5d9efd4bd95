/* Subgroup operations, each with all lanes on and in divergent flow. The last wave of a workgroup is partial. */
#include "tests/shaders/harness/script.h"

/* One invocation's view of its wave. */
typedef struct {
    uint32_t lane, size;
    uint64_t active;
    Operands in[64];
} Wave;

static bool is_active(const Wave *wave, uint32_t lane)
{
    return lane < wave->size && wave->active >> lane & 1;
}

static bool takes_branch(uint32_t local)
{
    return (local * local + local / 16) % 5 < 2;
}

static void in_both_flows(Script *s, void (*body)(Script *, const Wave *))
{
    Wave wave = {.lane = s->local % s->wave, .size = s->wave};
    uint64_t taken = 0;
    for (uint32_t lane = 0, local = s->local - wave.lane; lane < s->wave && local < SCRIPT_GROUP_SIZE;
         lane++, local++) {
        wave.in[lane] = script_operands(s, local);
        wave.active |= 1ull << lane;
        taken |= (uint64_t)takes_branch(local) << lane;
    }
    script_line(s, "uint lane = gl_SubgroupInvocationID; {");
    body(s, &wave);
    script_line(s, "}");

    wave.active = taken;
    script_if(s, "(local * local + local / 16u) % 5u < 2u", takes_branch(s->local));
    body(s, &wave);
    script_end_if(s);
}

/* A test whose body runs in both flows. A broadcast from a computed lane needs SPIR-V 1.5. */
#define WAVE_TEST(name)                                      \
    static void name##_body(Script *s, const Wave *wave);    \
    SHADER_TEST(subgroups, name, .environment = "vulkan1.2") \
    {                                                        \
        in_both_flows(s, name##_body);                       \
    }                                                        \
    static void name##_body(Script *s, const Wave *wave)

typedef enum { ADD, MUL, MIN, MAX, AND, OR, XOR } Operation;

static const char *const operation_names[] = {"Add", "Mul", "Min", "Max", "And", "Or", "Xor"};

/* The floats of products are 1, -1 or 2, so that no order of evaluation rounds. */
static double operand(Kind kind, Operation operation, Operands in)
{
    switch (kind) {
    case KIND_UINT: return operation == MUL ? in.a | 1 : operation == AND ? in.a | in.b | ~in.c : in.a;
    case KIND_INT: return (int32_t)in.a;
    case KIND_FLOAT: return operation != MUL ? in.x : in.x > 2 ? 2 : in.x < 0 ? -1 : 1;
    default: return operation == AND ? in.x < 3.75 : in.x > 3.5;
    }
}

static const char *operand_text(Kind kind, Operation operation)
{
    switch (kind) {
    case KIND_UINT: return operation == MUL ? "a | 1u" : operation == AND ? "a | b | ~c" : "a";
    case KIND_INT: return "int(a)";
    case KIND_FLOAT: return operation != MUL ? "x" : "x > 2.0 ? 2.0 : x < 0.0 ? -1.0 : 1.0";
    default: return operation == AND ? "x < 3.75" : "x > 3.5";
    }
}

static double combine(Kind kind, Operation operation, double left, double right)
{
    if (operation == MIN || operation == MAX)
        return operation == MIN ? fmin(left, right) : fmax(left, right);
    if (kind == KIND_FLOAT)
        return operation == ADD ? left + right : left * right;
    uint32_t p = (uint32_t)(int64_t)left, q = (uint32_t)(int64_t)right;
    return (uint32_t[]){[ADD] = p + q, [MUL] = p * q, [AND] = p & q, [OR] = p | q, [XOR] = p ^ q}[operation];
}

/* Combines the active lanes from `first` up to `end`. */
static double reduce(const Wave *wave, Kind kind, Operation operation, uint32_t first, uint32_t end)
{
    static const double identities[][7] = {
        [KIND_UINT] = {0, 1, UINT32_MAX, 0, UINT32_MAX, 0, 0},
        [KIND_INT] = {0, 1, INT32_MAX, INT32_MIN, -1, 0, 0},
        [KIND_FLOAT] = {0, 1, INFINITY, -INFINITY},
        [KIND_BOOL] = {[AND] = true},
    };
    double total = identities[kind][operation];
    for (uint32_t lane = first; lane < end; lane++)
        if (is_active(wave, lane))
            total = combine(kind, operation, total, operand(kind, operation, wave->in[lane]));
    return total;
}

typedef struct {
    Kind kind;
    Operation first, last;
} Family;

static void expect_scans(Script *s, const Wave *wave)
{
    static const char *const forms[] = {"", "Inclusive", "Exclusive"};
    const Family *family = s->row;
    for (Operation operation = family->first; operation <= family->last; operation++) {
        const uint32_t ends[] = {wave->size, wave->lane + 1, wave->lane};
        for (size_t form = 0; form < COUNT(forms); form++) {
            double want = reduce(wave, family->kind, operation, 0, ends[form]);
            script_expect(s,
                          script_text(s, "subgroup%s%s(%s)", forms[form], operation_names[operation],
                                      operand_text(family->kind, operation)),
                          family->kind, 0, &want, 1);
        }
    }
}

static void expect_clusters(Script *s, const Wave *wave)
{
    const Family *family = s->row;
    for (Operation operation = family->first; operation <= family->last; operation++)
        for (uint32_t size = 1; size <= 64; size *= 2) {
            script_if(s, script_text(s, "%uu <= gl_SubgroupSize", size), size <= wave->size);
            uint32_t first = wave->lane & -size;
            double want = reduce(wave, family->kind, operation, first, first + size);
            script_expect(s,
                          script_text(s, "subgroupClustered%s(%s, %uu)", operation_names[operation],
                                      operand_text(family->kind, operation), size),
                          family->kind, 0, &want, 1);
            script_end_if(s);
        }
}

static void scans(Script *s)
{
    in_both_flows(s, expect_scans);
}

static void clusters(Script *s)
{
    in_both_flows(s, expect_clusters);
}

#define FAMILY_TESTS(name, ...)                                           \
    Test(subgroups, name##_reduce_and_scan)                               \
    {                                                                     \
        shader_check(&(Shader){scans, .row = &(Family){__VA_ARGS__}});    \
    }                                                                     \
    Test(subgroups, name##_reduce_in_clusters)                            \
    {                                                                     \
        shader_check(&(Shader){clusters, .row = &(Family){__VA_ARGS__}}); \
    }

FAMILY_TESTS(unsigned_integers, KIND_UINT, ADD, XOR)
FAMILY_TESTS(signed_integers, KIND_INT, MIN, MAX)
FAMILY_TESTS(floats, KIND_FLOAT, ADD, MAX)
FAMILY_TESTS(booleans, KIND_BOOL, AND, XOR)

WAVE_TEST(vectors_scan_by_component)
{
    uint32_t sums[2] = {0};
    for (uint32_t lane = 0; lane < wave->lane; lane++)
        if (is_active(wave, lane)) {
            sums[0] += wave->in[lane].a;
            sums[1] += 3;
        }
    expect_uint(s, "subgroupExclusiveAdd(uvec2(a, 3u))", sums[0], sums[1]);
}

static uint64_t lanes_below(uint32_t lane)
{
    return lane < 64 ? (1ull << lane) - 1 : ~0ull;
}

static void expect_mask(Script *s, const char *expression, uint64_t mask)
{
    expect_uint(s, expression, (uint32_t)mask, mask >> 32, 0, 0);
}

SHADER_TEST(subgroups, built_ins)
{
    uint32_t lane = s->local % s->wave, index = s->local / s->wave, count = (SCRIPT_GROUP_SIZE + s->wave - 1) / s->wave;
    expect_uint(s, "uvec4(gl_SubgroupSize, gl_SubgroupInvocationID, gl_SubgroupID, gl_NumSubgroups)", s->wave, lane,
                index, count);
    expect_mask(s, "gl_SubgroupEqMask", 1ull << lane);
    expect_mask(s, "gl_SubgroupLtMask", lanes_below(lane));
    expect_mask(s, "gl_SubgroupLeMask", lanes_below(lane + 1));
    expect_mask(s, "gl_SubgroupGtMask", lanes_below(s->wave) & ~lanes_below(lane + 1));
    expect_mask(s, "gl_SubgroupGeMask", lanes_below(s->wave) & ~lanes_below(lane));
}

WAVE_TEST(votes_and_ballots)
{
    uint32_t first = wave->active ? (uint32_t)__builtin_ctzll(wave->active) : 0;
    uint64_t ballot = 0, same_integer = 0, same_float = 0;
    for (uint32_t lane = 0; lane < wave->size; lane++) {
        Operands in = wave->in[lane];
        ballot |= (uint64_t)(in.x > 0) << lane;
        same_integer |= (uint64_t)(in.a == wave->in[first].a) << lane;
        same_float |= (uint64_t)(in.x == wave->in[first].x && in.y == wave->in[first].y) << lane;
    }
    ballot &= wave->active;
    expect_bool(s, "bvec3(subgroupElect(), subgroupAny(x > 0.0), subgroupAll(x > 0.0))", wave->lane == first,
                ballot != 0, ballot == wave->active);
    expect_bool(s, "bvec2(subgroupAll(x < 5.0), subgroupAny(!(x < 5.0)))", true, false);
    expect_bool(s, "bvec3(subgroupAllEqual(a), subgroupAllEqual(vec2(x, y)), subgroupAllEqual(x > 0.0))",
                !(wave->active & ~same_integer), !(wave->active & ~same_float), !ballot || ballot == wave->active);
    expect_uint(s, "subgroupBroadcastFirst(uvec2(a, b))", wave->in[first].a, wave->in[first].b);
    expect_bool(s, "subgroupBroadcastFirst(x > 0.0)", wave->in[first].x > 0);
    expect_mask(s, "subgroupBallot(true)", wave->active);
    expect_mask(s, "subgroupBallot(x > 0.0)", ballot);
    expect_mask(s, "subgroupBallot(!(x > 0.0))", wave->active & ~ballot);
    expect_bool(s, "subgroupInverseBallot(subgroupBallot(x > 0.0))", ballot >> wave->lane & 1);
    expect_uint(s, "subgroupBallotExclusiveBitCount(subgroupBallot(x > 0.0))",
                __builtin_popcountll(ballot & lanes_below(wave->lane)));

    /* Bits beyond the subgroup's size do not count. */
    uint64_t mask = ((uint64_t)s->in.b << 32 | s->in.a | 16) & lanes_below(wave->size);
    script_line(s, "uvec4 mask = uvec4(a | 16u, b, c, d);");
    expect_uint(s,
                "uvec3(subgroupBallotBitCount(mask), subgroupBallotInclusiveBitCount(mask), "
                "subgroupBallotExclusiveBitCount(mask))",
                __builtin_popcountll(mask), __builtin_popcountll(mask & lanes_below(wave->lane + 1)),
                __builtin_popcountll(mask & lanes_below(wave->lane)));
    expect_uint(s, "uvec2(subgroupBallotFindLSB(mask), subgroupBallotFindMSB(mask))", __builtin_ctzll(mask),
                63 - __builtin_clzll(mask));
    expect_bool(s, "subgroupBallotBitExtract(mask, c % gl_SubgroupSize)", mask >> (s->in.c & (wave->size - 1)) & 1);
}

/* Reading an inactive lane is undefined, so the shader keeps only what came from an active one. */
static void expect_moves(Script *s, const Wave *wave, const char *function, const char *argument,
                         const char *source_text, uint32_t source)
{
    bool defined = is_active(wave, source);
    Operands in = wave->in[defined ? source : 0];
    script_line(s, script_text(s, "{ uvec2 pair = %s(uvec2(a, b)%s); bool flag = %s(x > 0.0%s); uint source = %s;",
                               function, argument, function, argument, source_text));
    script_if(s, "source < gl_SubgroupSize && subgroupBallotBitExtract(active_lanes, source)", defined);
    expect_uint(s, script_text(s, "uvec3(pair, flag) /* %s%s */", function, argument), in.a, in.b, in.x > 0);
    script_end_if(s);
    script_line(s, "}");
}

WAVE_TEST(shuffles)
{
    static const uint32_t distances[] = {1, 2, 3, 7, 8, 16, 21, 32};
    uint32_t lane = wave->lane, uniform = (s->group * 11 + 5) % wave->size;
    script_line(s, "uvec4 active_lanes = subgroupBallot(true); uint chosen = (group * 11u + 5u) % gl_SubgroupSize;");
    expect_moves(s, wave, "subgroupShuffle", ", c % gl_SubgroupSize", "c % gl_SubgroupSize", s->in.c % wave->size);
    expect_moves(s, wave, "subgroupShuffle", ", chosen", "chosen", uniform);
    expect_moves(s, wave, "subgroupBroadcast", ", chosen", "chosen", uniform);
    expect_moves(s, wave, "subgroupBroadcast", ", 6u", "6u", 6);
    expect_moves(s, wave, "subgroupShuffleXor", ", chosen", "lane ^ chosen", lane ^ uniform);
    expect_moves(s, wave, "subgroupShuffleUp", ", chosen", "lane - chosen", lane - uniform);
    expect_moves(s, wave, "subgroupShuffleDown", ", chosen", "lane + chosen", lane + uniform);
    for (size_t i = 0; i < COUNT(distances); i++) {
        uint32_t n = distances[i];
        expect_moves(s, wave, "subgroupShuffleXor", script_text(s, ", %uu", n), script_text(s, "lane ^ %uu", n),
                     lane ^ n);
        if (i % 3 == 0) {
            expect_moves(s, wave, "subgroupShuffleUp", script_text(s, ", %uu", n), script_text(s, "lane - %uu", n),
                         lane - n);
            expect_moves(s, wave, "subgroupShuffleDown", script_text(s, ", %uu", n), script_text(s, "lane + %uu", n),
                         lane + n);
        }
    }
}

WAVE_TEST(quads)
{
    uint32_t lane = wave->lane;
    script_line(s, "uvec4 active_lanes = subgroupBallot(true);");
    expect_moves(s, wave, "subgroupQuadSwapHorizontal", "", "lane ^ 1u", lane ^ 1);
    expect_moves(s, wave, "subgroupQuadSwapVertical", "", "lane ^ 2u", lane ^ 2);
    expect_moves(s, wave, "subgroupQuadSwapDiagonal", "", "lane ^ 3u", lane ^ 3);
    expect_moves(s, wave, "subgroupQuadBroadcast", ", 2u", "lane & ~3u | 2u", (lane & ~3u) | 2);
    expect_moves(s, wave, "subgroupQuadBroadcast", ", group + 1u & 3u", "lane & ~3u | group + 1u & 3u",
                 (lane & ~3u) | ((s->group + 1) & 3));
}

/* The first lane reads an inactive one. Its result is undefined, and must not reach the others. */
SHADER_TEST(subgroups, a_uniform_value_diverges_when_it_is_swapped)
{
    uint32_t lane = s->local % s->wave, quotient = lane < 4 ? 0 : s->in.a / (s->group * 2 + 3);
    script_line(s, "uint lane = gl_SubgroupInvocationID, odd = group * 2u + 3u;");
    script_if(s, "lane != 1u", lane != 1);
    script_line(s, "uint swapped = a / (subgroupShuffleXor(odd, 1u) | 1u);");
    script_line(s, "uint broadcast = a / (subgroupQuadBroadcast(odd, 1u) | 1u);");
    expect_uint(s, "lane < 4u ? uvec2(0) : uvec2(swapped, broadcast)", quotient, quotient);
    script_end_if(s);
}

WAVE_TEST(loops_see_only_the_lanes_that_remain)
{
    uint32_t sum = 0, peers = 0;
    for (uint32_t lane = 0; lane < wave->size; lane++) {
        if (!is_active(wave, lane))
            continue;
        sum += (uint32_t)fmin(wave->in[lane].a % 5, s->in.a % 5) * wave->in[lane].b;
        peers += wave->in[lane].c % 4 == s->in.c % 4;
    }
    script_line(s, "uint sum = 0u; for (uint i = 0u; i < a % 5u; i++) sum += subgroupAdd(b);");
    expect_uint(s, "sum", sum);

    /* The loop that engines use to make a value uniform. Its result is uniform inside and divergent after it. */
    script_line(s, "uint peers = 0u, key; bool done = false;\n"
                   "while (!done) { key = subgroupBroadcastFirst(c % 4u);\n"
                   "    if (key == c % 4u) { peers = subgroupAdd(1u); done = true; } }");
    expect_uint(s, "uvec2(peers, key)", peers, s->in.c % 4);
}

SHADER_TEST(subgroups, a_subgroup_barrier_orders_shared_memory)
{
    script_declare(s, "shared uint cells[GROUP_SIZE];");
    script_line(s, "cells[local] = a; subgroupMemoryBarrierShared(); subgroupBarrier();");
    expect_uint(s, "cells[local ^ 3u]", script_operands(s, s->local ^ 3).a);
}
