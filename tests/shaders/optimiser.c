/* Shaders on which a rule of the optimiser would go wrong if it asked too little. Their code also asserts its facts. */
#include "tests/shaders/harness/script.h"

enum { TABLE_WORDS = 64, OWN_WORDS = 4 };

SHADER_TEST(optimiser, constants_leave_an_index_only_where_nothing_wraps, .asserts_facts = true)
{
    uint32_t a = s->in.a % 8, b = s->in.b % 8;
    const uint32_t *table = script_bind(s, (SimResource){0, 0, .size = 4 * TABLE_WORDS});
    const uint32_t *heap = script_bind(s, (SimResource){SCRIPT_HEAP_SET, .size = 4 * TABLE_WORDS});
    script_declare(s, "#extension GL_EXT_buffer_reference : require\n"
                      "layout(binding = 0) readonly buffer Table { uint table[]; };\n"
                      "layout(buffer_reference, buffer_reference_align = 4) buffer Heap { uint at[64]; };\n"
                      "layout(push_constant) uniform Pushed { Heap heap; };\n"
                      "shared uint words[GROUP_SIZE];");
    script_line(s,
                "uint low = a % 8u - 4u, high = b % 8u + 40u, odd = b % 8u;\n words[local] = 3u * local;\n barrier();");
    expect_uint(s, "uvec2(table[low + 4u], table[low + 5u])", table[a], table[a + 1]);
    expect_uint(s, "uvec2(table[high - 40u], table[high - 39u])", table[b], table[b + 1]);
    expect_uint(s, "table[(low + 4u) * 3u + (odd + 1u)]", table[3 * a + b + 1]);
    expect_uint(s, "uvec2(table[odd << 2 | 3u], table[odd | 3u])", table[b << 2 | 3], table[b | 3]);
    expect_uint(s, "table[(odd + 0x40000000u) * 4u + 1u]", table[4 * b + 1]);
    expect_uint(s, "table[(odd + 1u) * odd]", table[(b + 1) * b]);
    expect_uint(s, "uvec2(heap.at[low + 4u], heap.at[high - 39u])", heap[a], heap[b + 1]);
    expect_uint(s, "uvec2(words[low + 4u], words[low + 5u])", 3 * a, 3 * a + 3);
    expect_uint(s, "uvec2(words[(low ^ 1u) + 4u], words[(high ^ 1u) - 40u])", 3 * (a ^ 1), 3 * (b ^ 1));
    expect_uint(s, "uvec2(words[(low + 4u) << 1 | 1u], words[odd | 5u])", 3 * (2 * a + 1), 3 * (b | 5));
    expect_uint(s, "uvec3(words[high] >> 8, table[high] >> 16, int(table[odd + 20u]) >> 24)", 0, table[b + 40] >> 16,
                (uint32_t)((int32_t)table[b + 20] >> 24));
}

/* Each load's address is ready long before the write that it may see. */
SHADER_TEST(optimiser, no_load_rises_above_a_write_that_it_may_see)
{
    uint32_t i = s->in.a % OWN_WORDS, k = s->in.b % OWN_WORDS, c = s->in.c, d = s->in.d;
    uint32_t *own = script_bind(s, (SimResource){0, 0, .size = 4 * OWN_WORDS * SCRIPT_MAX_INVOCATIONS});
    own += OWN_WORDS * s->id;
    script_declare(s, "layout(binding = 0) buffer Own { uint own[]; };\n"
                      "layout(binding = 0) readonly buffer Again { uint again[]; };\n"
                      "shared uint words[4u * GROUP_SIZE];");
    script_line(s, "uint i = a % 4u, k = b % 4u, scratch[100];\n own[4u * id + i] = c / (d | 1u);");
    own[i] = c / (d | 1);
    expect_uint(s, "uvec2(own[4u * id + k], again[4u * id + k])", own[k], own[k]);
    script_line(s, "atomicAdd(own[4u * id + i], d);");
    own[i] += d;
    expect_uint(s, "own[4u * id + k] >> 24", own[k] >> 24);

    script_line(s, "words[4u * local + k] = 1u; words[4u * local + i] = c; uint before = words[4u * local + k];\n"
                   "atomicXor(words[4u * local + i], d); uint after = words[4u * local + k];\n"
                   "barrier(); words[4u * local] = local; barrier(); uint other = words[4u * (local ^ 3u)];\n"
                   "scratch[30u * k] = 2u; scratch[30u * i] = d;");
    expect_uint(s, "uvec4(before, after, other, scratch[30u * k])", i == k ? c : 1, i == k ? c ^ d : 1, s->local ^ 3,
                i == k ? d : 2);
}

SHADER_TEST(optimiser, counters_keep_their_facts_and_invariants_their_lanes, .asserts_facts = true)
{
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c, want[4] = {0}, last = 0;
    script_line(s,
                "uint sum = 0u, wrapped = 0u, skipped = 0u, steady = 0u, inner = 0u, last = 0u, i = 1u;\n"
                "for (; i < a % 16u; i += 4u) { sum += i * (b >> 8) + c * c; last = i + 3u; }\n"
                "for (int k = 0x7FFFFFF0; k > int(b % 4u); k += int(c % 8u + 4u)) wrapped += uint(k) >> 24;\n"
                "for (uint k = 0u, n = 0u; n < a % 8u; k += 0x900000u, n++) { if (k >= 9u) continue; skipped++; }\n"
                "for (uint k = 0u; k < 1u; k += 0u) { if (steady > b % 4u) break; steady += 1u + k; }\n"
                "for (uint k = 0u; k < b % 4u; k++) for (uint n = k; n < c % 4u; n++) inner += (k + a) * (k ^ b) + n;");
    for (want[3] = 1; want[3] < a % 16; want[3] += 4) {
        want[0] += want[3] * (b >> 8) + c * c;
        last = want[3] + 3;
    }
    for (uint32_t k = 0x7FFFFFF0; (int32_t)k > 0; k += c % 8 + 4)
        want[1] += k >> 24;
    for (uint32_t k = 0; k < b % 4; k++)
        for (uint32_t n = k; n < c % 4; n++)
            want[2] += (k + a) * (k ^ b) + n;
    expect_uint(s, "uvec3(sum, last, i)", want[0], last, want[3]);
    expect_uint(s, "uvec4(wrapped, skipped, steady, inner)", want[1], a % 8 > 0, b % 4 + 1, want[2]);

    /* Uniform tests that branch one by one. */
    script_line(s, "uint taken = 0u; bool p = (a & 1u) != 0u, q = (b & 6u) == 0u, r = int(c) < 0;\n"
                   "[[dont_flatten]] if (p && q || r) taken += subgroupMax(1u);\n"
                   "[[dont_flatten]] if ((p || q) && (c & 2u) == 0u) taken += subgroupMax(2u);\n"
                   "[[dont_flatten]] if (x > y) taken += subgroupMax(4u);");
    bool p = a & 1, q = !(b & 6);
    expect_uint(s, "taken", ((p && q) || (int32_t)c < 0) + 2 * ((p || q) && !(c & 2)) + 4 * (s->in.x > s->in.y));
}

/* The hardware packs the channels that are read into neighbouring registers. */
SHADER_TEST(optimiser, a_texel_keeps_its_channels_under_each_of_the_15_masks)
{
    enum { WIDTH = 16, CHANNELS = 4 };
    const uint32_t *texels = script_bind(
        s, (SimResource){0, 0, 0, SIM_SAMPLED_IMAGE, .format = SIM_RGBA32UI, .image = {SIM_1D, WIDTH, .levels = 1}});
    script_declare(s, "layout(binding = 0) uniform utexture1D texels;");
    script_line(s, "uvec4 texel;");
    for (uint32_t mask = 1; mask < WIDTH; mask++) {
        uint32_t want = 0;
        for (uint32_t i = 0; i < CHANNELS; i++)
            want += (mask >> i & 1) * texels[CHANNELS * ((s->in.a + mask) % WIDTH) + i] << i;
        script_line(
            s,
            script_text(s, "texel = texelFetch(texels, int((a + %uu) %% 16u), 0) * (uvec4(%uu) & uvec4(1, 2, 4, 8));",
                        mask, mask));
        expect_uint(s, "texel.x + texel.y + texel.z + texel.w", want);
    }
}
