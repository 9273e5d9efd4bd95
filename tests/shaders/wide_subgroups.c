/* Subgroup operations on wide types, and rotation. */
#include "tests/shaders/harness/wide.h"

/* Of the operands of some lanes. */
typedef struct {
    uint64_t sum, product, least, all_bits;
    int64_t most;
    uint16_t short_product, short_least;
    int8_t byte_least, byte_most;
    double real_sum, real_least, real_most, small_sum;
} Totals;

static bool is_active(uint32_t local)
{
    return local % 5 != 2;
}

static Totals totals(const Script *s, uint32_t first, uint32_t end)
{
    Totals t = {0, 1, UINT64_MAX, UINT64_MAX, INT64_MIN, 1, UINT16_MAX, INT8_MAX, INT8_MIN, 0, INFINITY, -INFINITY, 0};
    for (uint32_t local = first; local < end && local < SCRIPT_GROUP_SIZE; local++) {
        if (!is_active(local))
            continue;
        Operands in = script_operands(s, local);
        uint64_t p = join(in.a, in.b);
        int8_t byte = (int8_t)in.c;
        t.sum += p;
        t.product *= p | 1;
        t.least = p < t.least ? p : t.least;
        t.all_bits &= p;
        t.most = (int64_t)p > t.most ? (int64_t)p : t.most;
        t.short_product *= in.d | 1;
        t.short_least = (uint16_t)in.d < t.short_least ? in.d : t.short_least;
        t.byte_least = byte < t.byte_least ? byte : t.byte_least;
        t.byte_most = byte > t.byte_most ? byte : t.byte_most;
        t.real_sum += in.x * (double)in.a;
        t.real_least = fmin(t.real_least, in.y);
        t.real_most = fmax(t.real_most, in.y);
        t.small_sum += in.a & 7;
    }
    return t;
}

/* In the GLSL, OF(Add, x) is the operation over these lanes. */
static void expect_totals(Script *s, const char *definition, Totals t)
{
    script_line(s, script_text(s, "#undef OF\n#define OF(op, value) %s", definition));
    expect_long(s, "OF(Add, p)", t.sum);
    expect_long(s, "OF(Mul, p | 1ul)", t.product);
    expect_long(s, "OF(Min, p)", t.least);
    expect_long(s, "OF(And, p)", t.all_bits);
    expect_long(s, "OF(Max, int64_t(p))", t.most);
    expect_uint(s, "uvec2(OF(Mul, uint16_t(d | 1u)), OF(Min, uint16_t(d)))", t.short_product, t.short_least);
    expect_int(s, "ivec2(OF(Min, int8_t(c)), OF(Max, int8_t(c)))", t.byte_least, t.byte_most);
    expect_double(s, "abs(OF(Add, x * double(a)))", fabs(t.real_sum));
    expect_float(s, "vec3(OF(Min, double(y)), OF(Max, float16_t(y)), OF(Add, float16_t(a & 7u)))", t.real_least,
                 t.real_most, t.small_sum);
}

SHADER_TEST(wide_subgroups, reductions_scans_and_shuffles, WIDE_GLSL, .groups = {1, 1, 1})
{
    uint32_t first = s->local & -s->wave, cluster = s->local & -4u;
    Operands next = script_operands(s, s->local ^ 1), third = script_operands(s, s->local ^ 3);
    Operands leader = script_operands(s, first);
    script_line(s, "uint64_t p = join(a, b);");
    expect_long(s, "subgroupShuffle(p, gl_SubgroupInvocationID ^ 1u)", join(next.a, next.b));
    expect_double(s, "subgroupBroadcastFirst(double(x))", leader.x);
    expect_float(s, "vec3(subgroupQuadSwapDiagonal(f16vec3(x, y, z)))", third.x, third.y, third.z);
    expect_int(s, "ivec2(subgroupShuffleXor(i8vec2(a, b), 1u))", (int8_t)next.a, (int8_t)next.b);
    expect_bool(s,
                "bvec3(subgroupAllEqual(join(7u, local)), subgroupAllEqual(join(7u, 9u) + gl_SubgroupID),"
                " subgroupAllEqual(uint8_t(local << 8)))",
                false, true, true);
    expect_bool(s, "bvec2(subgroupAllEqual(0.0lf * x), subgroupAllEqual(float16_t(local)))", true, false);

    script_if(s, "local % 5u != 2u", is_active(s->local));
    expect_totals(s, "subgroup##op(value)", totals(s, first, first + s->wave));
    expect_totals(s, "subgroupExclusive##op(value)", totals(s, first, s->local));
    expect_totals(s, "subgroupClustered##op(value, 4u)", totals(s, cluster, cluster + 4));
    Totals inclusive = totals(s, first, s->local + 1);
    expect_long(s, "subgroupInclusiveAdd(p)", inclusive.sum);
    expect_float(s, "float(subgroupInclusiveMin(float16_t(y)))", inclusive.real_least);
    script_end_if(s);
}

SHADER_TEST(wide_subgroups, rotation, WIDE_ASSEMBLY, .size = {128, 1, 1}, .groups = {3, 1, 1})
{
    script_declare(s, "OpCapability GroupNonUniformRotateKHR\n OpExtension \"SPV_KHR_subgroup_rotate\"");
    script_line(s,
                "%ab = OpCompositeConstruct %uvec2 %a %b\n %p = OpBitcast %ulong %ab\n"
                "%byte = OpUConvert %uchar %c\n %delta = OpIMul %uint %group %u37\n %less = OpULessThan %bool %a %b");
    for (uint32_t cluster = 0; cluster <= 32; cluster = cluster ? cluster * 4 : 2) {
        uint32_t size = cluster ? cluster : s->wave, first = s->local & -size;
        const char *last = cluster ? script_text(s, "%%u%u", cluster) : "";
        Operands near = script_operands(s, first + (s->local + 5) % size);
        Operands far = script_operands(s, first + (s->local + 37 * s->group) % size);
        expect_float(s, script_text(s, "OpGroupNonUniformRotateKHR %%float %%u3 %%x %%u5 %s", last), near.x);
        expect_bool(s, script_text(s, "OpGroupNonUniformRotateKHR %%bool %%u3 %%less %%u5 %s", last), near.a < near.b);
        expect_bits(s, script_define(s, "OpGroupNonUniformRotateKHR %%ulong %%u3 %%p %%delta %s", last), 64,
                    join(far.a, far.b));
        expect_bits(s, script_define(s, "OpGroupNonUniformRotateKHR %%uchar %%u3 %%byte %%delta %s", last), 8, far.c);
    }
}
