/* Code that asserts its facts runs through where they hold, and traps where one is wrong. */
#include "tests/codegen/kernel.h"

static Facts claim;

static void claim_facts(Builder *b, Value result)
{
    b->shader->facts[result] = claim;
}

IR_TEST(assertions, trap_at_each_kind_of_wrong_fact)
{
    /* The values are 2, 6, 10 and so on up to 126; and -8 to 7. */
    static const char even[] = "(add (shl lane 2) 2)", small[] = "(sbfe lane 0 4)";
    static const struct {
        const char *expression;
        Facts facts;
        bool traps;
    } cases[] = {
        {even, {.zeros = 0xFFFFFF81, .ones = 2, .max = 126, .sign_bits = 25}, false},
        {even, {.zeros = 4, .max = UINT32_MAX, .sign_bits = 1}, true},
        {even, {.ones = 4, .max = UINT32_MAX, .sign_bits = 1}, true},
        {even, {.max = 126, .sign_bits = 1}, false},
        {even, {.max = 125, .sign_bits = 1}, true},
        {small, {.max = UINT32_MAX, .sign_bits = 29}, false},
        {small, {.max = UINT32_MAX, .sign_bits = 30}, true},
        {"(shr x 1)", {.max = UINT32_MAX, .sign_bits = 2}, true},
    };
    for (size_t i = 0; i < 4 * COUNT_OF(cases); i++) {
        claim = cases[i / 4].facts;
        KernelCase c = {cases[i / 4].expression, .target = i % 2 ? "gfx1030" : "gfx1100"};
        KernelOptions options = {.wave = i % 4 < 2 ? 32 : 64, .debug.asserts_facts = true, .meddle = claim_facts};
        const char *fault = kernel_run(b, &c, options);
        cr_expect(cases[i / 4].traps ? strstr(fault, "the code traps") != NULL : !*fault, "case %zu: \"%s\"", i / 4,
                  fault);

        options.debug.asserts_facts = false;
        cr_expect_str_eq(kernel_run(b, &c, options), "");
    }
}
