/* Pointers into buffers and shared memory that the shader chooses as it runs. */
#include "tests/shaders/harness/script.h"

/* Each buffer starts with words that only get read. Then come two for each invocation. */
enum { FIXED = 64, WORDS = FIXED + 2 * SCRIPT_MAX_INVOCATIONS };

static void into_buffers(Script *s)
{
    uint32_t a = s->in.a, b = s->in.b, i = 16 + b % 16, k = 16 + s->in.c % 16;
    uint32_t *first = script_bind(s, (SimResource){0, 0, .size = 4 * WORDS});
    uint32_t *second = script_bind(s, (SimResource){0, 1, .size = 4 * (WORDS + 1)});
    uint32_t *chosen = a & 1 ? first : second, *p = a & 1 ? first + i : second + k;
    script_line(s,
                "%bit = OpBitwiseAnd %uint %a %u1\n %odd = OpIEqual %bool %bit %u1\n"
                "%i = OpBitFieldInsert %uint %u16 %b %u0 %u4\n %k = OpBitFieldInsert %uint %u16 %c %u0 %u4\n"
                "%at_i = OpAccessChain %buffer_uint %first %u0 %i\n"
                "%at_k = OpAccessChain %buffer_uint %second %u0 %k\n"
                "%p = OpSelect %buffer_uint %odd %at_i %at_k\n %chosen = OpSelect %buffer_Words %odd %first %second\n"
                "%step = OpBitFieldSExtract %uint %d %u0 %u4\n %near = OpPtrAccessChain %buffer_uint %p %step\n"
                "%least = OpFunctionCall %buffer_uint %lesser %at_i %at_k\n"
                "%or_null = OpSelect %buffer_uint %odd %no_word %near\n OpStore %kept %near");
    int step = (int32_t)(s->in.d << 28) >> 28;
    expect_uint(s, "OpLoad %uint %p", *p);
    expect_uint(s, "OpLoad %uint %least", first[i] < second[k] ? first[i] : second[k]);
    expect_uint(s, script_text(s, "OpLoad %%uint %s", script_define(s, "OpLoad %%buffer_uint %%kept")), p[step]);
    expect_uint(s, "OpArrayLength %uint %chosen 0", WORDS + !(a & 1));
    expect_int(s, "OpPtrDiff %int %near %p", step);
    script_line(s,
                "%narrow_step = OpUConvert %ushort %step\n %as_near = OpPtrAccessChain %buffer_uint %p %narrow_step");
    expect_uint(s, "OpLoad %uint %as_near", p[step]);
    expect_bool(s, "OpPtrEqual %bool %p %at_i", a & 1);
    expect_bool(s, "OpPtrNotEqual %bool %p %near", step != 0);
    expect_bool(s, "OpPtrEqual %bool %or_null %no_word", a & 1);

    script_line(s, "OpBranch %before\n %before = OpLabel\n OpBranch %walk\n %walk = OpLabel\n"
                   "%cursor = OpPhi %buffer_uint %p %before %next %walk\n %spare = OpPhi %buffer_uint %at_k %before "
                   "%cursor %walk\n"
                   "%count = OpPhi %uint %u1 %before %more %walk\n %word = OpLoad %uint %cursor\n"
                   "%next = OpPtrAccessChain %buffer_uint %spare %u1\n %more = OpIAdd %uint %count %u1\n"
                   "%laps = OpBitwiseAnd %uint %b %u7\n %again = OpULessThan %bool %count %laps\n"
                   "OpLoopMerge %walked %walk None\n OpBranchConditional %again %walk %walked\n %walked = OpLabel");
    const uint32_t *cursor = p, *spare = second + k;
    for (uint32_t count = 1; count < (b & 7); count++) {
        const uint32_t *next = spare + 1;
        spare = cursor;
        cursor = next;
    }
    expect_uint(s, "OpCopyObject %uint %word", *cursor);

    /* A store through a chosen pointer must show in a load that names the buffer. */
    uint32_t own = FIXED + 2 * s->id;
    script_line(s, "%twice = OpIAdd %uint %id %id\n %own = OpIAdd %uint %twice %u64\n"
                   "%named = OpAccessChain %buffer_uint %first %u0 %own\n"
                   "%target = OpAccessChain %buffer_uint %chosen %u0 %own\n"
                   "%beside = OpPtrAccessChain %buffer_uint %target %u1");
    expect_uint(s, "OpLoad %uint %named", first[own]);
    script_line(s, "OpStore %target %c");
    chosen[own] = s->in.c;
    expect_uint(s, "OpLoad %uint %named", first[own]);
    expect_uint(s, "OpAtomicIAdd %uint %beside %u1 %u0 %d", chosen[own + 1]);
    chosen[own + 1] += s->in.d;
}

SHADER_TEST(variable_pointers, into_buffers_and_shared_memory, .file = "assembly/variable_pointers.spvasm",
            .environment = "vulkan1.2")
{
    into_buffers(s);
    script_line(s,
                "%past = OpPtrAccessChain %buffer_uint %p %u1888\n OpStore %past %a\n"
                "%minus = OpSNegate %int %i32\n %ahead = OpPtrAccessChain %buffer_uint %p %minus\n OpStore %ahead %a");
    expect_uint(s, "OpLoad %uint %past", 0);
    expect_uint(s, "OpLoad %uint %ahead", 0);

    script_line(s, "%own_left = OpAccessChain %shared_uint %left %local\n OpStore %own_left %c\n"
                   "%own_right = OpAccessChain %shared_uint %right %local\n OpStore %own_right %c\n"
                   "%cell = OpSelect %shared_uint %odd %own_left %own_right\n OpStore %cell %b\n"
                   "OpControlBarrier %u2 %u2 %u264\n"
                   "%back = OpSNegate %int %local\n %start = OpPtrAccessChain %shared_uint %cell %back\n"
                   "%fifth = OpPtrAccessChain %shared_uint %start %u5");
    bool is_odd = s->in.a & 1;
    Operands fifth = script_operands(s, 5);
    expect_uint(s, "OpLoad %uint %own_left", is_odd ? s->in.b : s->in.c);
    expect_uint(s, "OpLoad %uint %fifth", is_odd == (fifth.a & 1) ? fifth.b : fifth.c);
    expect_int(s, "OpPtrDiff %int %fifth %cell", 5 - (int)s->local);
    expect_bool(s, "OpPtrEqual %bool %cell %own_right", !is_odd);
    expect_bool(s, "OpPtrEqual %bool %start %no_cell", false);
}

Test(variable_pointers, into_buffers_as_pointers)
{
    shader_check(&(Shader){into_buffers, .file = "assembly/variable_pointers.spvasm", .environment = "vulkan1.2",
                           .buffers_are_pointers = true});
}

SHADER_TEST(variable_pointers, a_difference_needs_no_stride, .file = "assembly/variable_pointers.spvasm",
            .environment = "vulkan1.2")
{
    script_bind(s, (SimResource){0, 0, .size = 4 * WORDS});
    script_bind(s, (SimResource){0, 1, .size = 4 * WORDS});
    script_line(
        s, "%i = OpBitwiseAnd %uint %a %u3\n %k = OpBitwiseAnd %uint %b %u3\n"
           "%row_i = OpAccessChain %buffer_Row %by_rows %u0 %i\n %row_k = OpAccessChain %buffer_Row %by_rows %u0 %k\n"
           "%at_i = OpAccessChain %plain_uint %first %u0 %i\n %at_k = OpAccessChain %plain_uint %first %u0 %k");
    int distance = (int)(s->in.a & 3) - (int)(s->in.b & 3);
    expect_int(s, "OpPtrDiff %int %row_i %row_k", distance);
    expect_int(s, "OpPtrDiff %int %at_i %at_k", distance);
}
