/* Shaders that are large in one way, and so take paths that small ones never do. */
#include "tests/shaders/harness/script.h"

/* Each edge changes one more variable, and only some of them are read afterwards. */
SHADER_TEST(size, a_loop_can_have_hundreds_of_exits_and_variables, .groups = {1, 1, 1})
{
    enum { EXITS = 300, KEPT_EVERY = 50 };
    uint32_t values[EXITS] = {0}, state = s->in.a, sum = 0;
    for (uint32_t i = 0; i < EXITS; i++)
        script_line(s, script_text(s, "uint v%u = 0u;", i));
    script_line(s, "uint state = a, sum = 0u; for (uint round = 0u; round <= b % 3u; round++) {");
    for (uint32_t i = 0; i < EXITS; i++)
        script_line(s, script_text(s, "v%u += state = state * 29u + %uu; if (state >> 24 == 7u) %s;", i, 0x9E3779B9 * i,
                                   i % 2 ? "break" : "continue"));
    script_line(s, "}");

    bool has_left = false;
    for (uint32_t round = 0; round <= s->in.b % 3 && !has_left; round++)
        for (uint32_t i = 0; i < EXITS; i++) {
            values[i] += state = state * 29 + 0x9E3779B9 * i;
            has_left = state >> 24 == 7 && i % 2;
            if (state >> 24 == 7)
                break;
        }
    for (uint32_t i = 0; i < EXITS; i += KEPT_EVERY) {
        script_line(s, script_text(s, "sum = sum * 3u + v%u;", i));
        sum = sum * 3 + values[i];
    }
    expect_uint(s, "uvec2(state, sum)", state, sum);
}

/* A workgroup of this size has 128 VGPRs a wave, whose lanes cannot hold so many SGPRs in wave32. */
SHADER_TEST(size, more_uniform_values_can_be_live_than_vgprs_have_lanes, .size = {1024, 1, 1}, .groups = {1, 1, 1})
{
    enum { VALUES = 4300 };
    uint32_t values[VALUES + 1] = {1}, sum = 0;
    script_line(s, "uint v0 = gl_NumWorkGroups.x, sum = 0u;");
    for (uint32_t i = 1; i <= VALUES; i++) {
        script_line(s, script_text(s, "uint v%u = v%u * 27u ^ %uu;", i, i - 1, i));
        values[i] = values[i - 1] * 27 ^ i;
    }
    for (uint32_t i = VALUES; i > 0; i--) {
        script_line(s, script_text(s, "sum = (sum + v%u) * 11u;", i));
        sum = (sum + values[i]) * 11;
    }
    expect_uint(s, "sum", sum);
}

/* The loop's entry copies them all in one step, from uniform values into variables that differ among lanes. */
SHADER_TEST(size, more_variables_can_start_uniform_than_there_are_sgprs, .groups = {1, 1, 1})
{
    enum { VALUES = 130 };
    uint32_t sum = 0;
    for (uint32_t i = 0; i < VALUES; i++)
        script_line(s, script_text(s, "uint v%u = gl_NumWorkGroups.x * %uu;", i, 1000 + i));
    script_line(s, "uint sum = 0u; for (uint round = 0u; round < b % 3u; round++) {");
    for (uint32_t i = 0; i < VALUES; i++)
        script_line(s, script_text(s, "v%u += a;", i));
    script_line(s, "}");
    for (uint32_t i = 0; i < VALUES; i++) {
        script_line(s, script_text(s, "sum = sum * 3u + v%u;", i));
        sum = sum * 3 + 1000 + i + s->in.b % 3 * s->in.a;
    }
    expect_uint(s, "sum", sum);
}
