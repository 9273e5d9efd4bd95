/* Buffer device addresses. Each shader is pushed the address of one buffer, its heap. */
#include "tests/shaders/harness/wide.h"

enum { FIXED_WORDS = 256, OWN_WORDS = 8, HEAP_WORDS = FIXED_WORDS + OWN_WORDS * SCRIPT_MAX_INVOCATIONS };

static uint32_t *bind_heap(Script *s)
{
    return script_bind(s, (SimResource){SCRIPT_HEAP_SET, .size = 4 * HEAP_WORDS});
}

SHADER_TEST(addresses, arithmetic_lists_and_atomics, WIDE_GLSL)
{
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c, d = s->in.d;
    uint32_t *heap = bind_heap(s), *own = heap + FIXED_WORDS + OWN_WORDS * s->id;
    const uint8_t *bytes = (const uint8_t *)heap;
    script_declare(s,
                   "#define REFERENCE(alignment) layout(buffer_reference, scalar, buffer_reference_align = alignment)\n"
                   "REFERENCE(4) buffer Word { uint value; };\n REFERENCE(4) buffer Words { uint at[]; };\n"
                   "REFERENCE(4) readonly buffer Row { uvec3 three; uint more[5]; };\n"
                   "REFERENCE(1) buffer Bytes { u8vec4 four; int8_t at[]; };\n"
                   "REFERENCE(8) buffer Cell { uint64_t whole; double real; float single; };\n"
                   "layout(buffer_reference) buffer Link;\n"
                   "REFERENCE(8) coherent buffer Link { Link next; uint value; };\n"
                   "layout(push_constant) uniform Pushed { Words heap; };");
    script_line(s, "uint64_t start = uint64_t(heap), own = start + 1024u + 32u * id;\n"
                   "Word middle = Word(start + 512u); int step = int(a) >> 25;");
    int step = (int32_t)a >> 25;
    expect_uint(s, "uvec3(heap.at[3], heap.at[a % 256u], heap.at[group])", heap[3], heap[a % 256], heap[s->group]);
    expect_uint(s, "uvec2(middle[step].value, (middle - 5).value)", heap[128 + step], heap[123]);
    expect_long(s, "uint64_t(middle + step) - start", 512 + 4 * step);
    expect_uint(s, "Word(uvec2(middle) + uvec2(4u * (b % 8u), 0u)).value", heap[128 + b % 8]);
    script_line(s, "Word lesser = middle + step; if (middle.value < lesser.value) lesser = middle;");
    expect_uint(s, "lesser.value", heap[128] < heap[128 + step] ? heap[128] : heap[128 + step]);
    /* The index is past 32 bits once it is scaled. */
    expect_uint(s, "Words(start - (1ul << 32)).at[(1u << 30) + b % 8u]", heap[b % 8]);

    /* No lane may load through these, though all agree on the address. */
    script_line(s, "Row nowhere = Row(start * (group >> 8)); uint guarded = 1u;\n"
                   "if (a == 12345u) guarded = nowhere.three.x;\n"
                   "if (uint64_t(nowhere) != 0ul) guarded += nowhere.three.y;\n"
                   "for (uint i = 0u; i < uint(b == 12345u); i++) guarded += nowhere.three.z;");
    expect_uint(s, "guarded", 1);

    const uint32_t *row = heap + c % 100;
    script_line(s, "Row row = Row(start + 4u * (c % 100u)); Bytes odd = Bytes(start + d % 100u);");
    expect_uint(s, "uvec4(row.three, row.more[a % 5u])", row[0], row[1], row[2], row[3 + a % 5]);
    bytes += d % 100;
    expect_uint(s, "uvec4(odd.four)", bytes[0], bytes[1], bytes[2], bytes[3]);
    expect_int(s, "int(odd.at[a % 9u])", (int8_t)bytes[4 + a % 9]);

    script_line(
        s, "Link head = Link(own), tail = Link(own + 16u);\n"
           "head.next = (a & 1u) != 0u ? tail : Link(0ul); head.value = b; tail.next = Link(0ul); tail.value = c;\n"
           "uint sum = 0u; for (Link at = head; uint64_t(at) != 0ul; at = at.next) sum = sum * 3u + at.value;");
    expect_uint(s, "sum", a & 1 ? b * 3 + c : b);

    script_line(s, "Cell cell = Cell(own); cell.whole = join(a, b); cell.real = x; cell.single = y;");
    expect_long(s, "atomicAdd(cell.whole, join(c, d))", join(a, b));
    expect_float(s, "vec2(atomicAdd(cell.real, z), atomicMax(cell.single, w))", s->in.x, s->in.y);
    expect_uint(s, "atomicCompSwap(Words(own).at[6], c + (d & 1u), a)", c);
    script_line(s, "Bytes(own + 25u).at[a % 3u] = int8_t(d); atomicXor(heap.at[255], 0u);");
    uint64_t longs[] = {join(a, b) + join(c, d), double_bits(s->in.x + s->in.z)};
    memcpy(own, longs, sizeof longs);
    own[4] = float_bits(fmaxf(s->in.y, s->in.w));
    own[5] = 0;
    own[6] = d & 1 ? c : a;
    ((uint8_t *)own)[29 + a % 3] = d;
}

SHADER_TEST(addresses, instructions_that_glslang_never_emits, .file = "assembly/addresses.spvasm",
            .environment = "vulkan1.2")
{
    uint32_t *heap = bind_heap(s), *own = heap + FIXED_WORDS + OWN_WORDS * s->id;
    int step = (int32_t)s->in.a >> 27;
    script_line(s, "%pushed_heap = OpAccessChain %push_address %pushed %u0\n %heap = OpLoad %far_uint %pushed_heap\n"
                   "%middle = OpPtrAccessChain %far_uint %heap %u128\n %step = OpShiftRightArithmetic %int %a %u27\n"
                   "%step16 = OpSConvert %short %step\n %step64 = OpSConvert %long %step\n"
                   "%pair = OpBitcast %far_Pair %middle\n %own_first = OpIMul %uint %id %u8\n"
                   "%own_index = OpIAdd %uint %own_first %u256\n %own = OpPtrAccessChain %far_uint %heap %own_index");
    static const char *const steps[] = {"%step", "%step16", "%step64"};
    for (size_t i = 0; i < COUNT(steps); i++) {
        const char *word = script_define(s, "OpPtrAccessChain %%far_uint %%middle %s", steps[i]);
        expect_uint(s, script_text(s, "OpLoad %%uint %s Aligned 4", word), heap[128 + step]);
        word = script_define(s, "OpPtrAccessChain %%far_uint %%pair %s %%u1", steps[i]);
        expect_uint(s, script_text(s, "OpLoad %%uint %s Aligned 4", word), heap[128 + 3 * step + 2]);
    }
    script_line(s, "%member = OpAccessChain %far_uint %pair %u1\n %back = OpPtrAccessChain %far_uint %member %step\n"
                   "%low = OpConvertPtrToU %ulong %heap\n %high = OpConvertPtrToU %ulong %back\n"
                   "%less = OpULessThan %bool %b %c\n %either = OpSelect %far_uint %less %back %heap\n"
                   "OpCopyMemory %own %either Aligned 4");
    expect_bits(s, script_define(s, "OpISub %%ulong %%high %%low"), 64, 4 * (130 + step));
    *own = heap[s->in.b < s->in.c ? 130 + step : 0];
}
