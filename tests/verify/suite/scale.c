/* Code that no compiler makes: random words, and graphs that would keep a naive fixpoint busy. */
#include "tests/verify/suite/harness.h"

#define S_ENDPGM 0xbf810000U
#define S_BRANCH(words) (0xbf820000U | ((words)&0xffff))
#define S_CBRANCH_SCC0(words) (0xbf840000U | ((words)&0xffff))
#define DS_READ(vgpr) 0xd8d80000U, (uint32_t)(vgpr) << 24 | 255
#define V_MOV_V254(vgpr) (0x7ffc0300U | (vgpr))
#define PUSH(code, ...) buffer_append(code, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

static bool check(Buffer *code, VerifyReport *report, RpcError *error)
{
    VerifyStage stage = harness_stage("gfx1030", VERIFY_COMPUTE, 32);
    stage.words = (const uint32_t *)code->data;
    stage.word_count = code->size / 4;
    bool done = verify_stage(&stage, report, error);
    buffer_free(code);
    return done;
}

Test(scale, random_words_get_findings_in_order)
{
    uint64_t seed = 1;
    for (unsigned round = 0; round < 2000; round++) {
        uint32_t words[64];
        for (size_t i = 0; i < COUNT(words); i++)
            words[i] = harness_random(&seed);
        VerifyStage stage = harness_stage(round & 1 ? "gfx1100" : "gfx1030", round % 3, round & 2 ? 64 : 32);
        stage.words = words + round % 8;
        stage.word_count = COUNT(words) - round % 8;

        VerifyReport report = {0};
        RpcError error;
        cr_assert(verify_stage(&stage, &report, &error) && report.count > 0, "round %u", round);
        for (size_t i = 1; i < report.count; i++)
            cr_assert(report.findings[i - 1].offset <= report.findings[i].offset, "round %u", round);
    }
}

Test(scale, a_load_is_followed_through_a_long_chain_of_backward_jumps)
{
    enum { LINKS = 30000 };
    Buffer code = {0};
    PUSH(&code, DS_READ(1), S_BRANCH(LINKS + 1), V_MOV_V254(1), S_ENDPGM, S_BRANCH(-3));
    for (unsigned link = 1; link < LINKS; link++)
        PUSH(&code, S_BRANCH(-2));

    VerifyReport report = {0};
    RpcError error;
    cr_assert(check(&code, &report, &error), "%s", error.message);
    cr_expect_str_eq(harness_summary(&report).text, "lgkmcnt v_mov_b32");
}

Test(scale, a_load_is_followed_out_of_the_deepest_loops)
{
    enum { DEPTH = 1023 };
    Buffer code = {0};
    PUSH(&code, V_MOV_V254(1));
    for (unsigned loop = 0; loop < DEPTH; loop++)
        PUSH(&code, S_CBRANCH_SCC0(-2));
    PUSH(&code, DS_READ(1), S_BRANCH(-4));

    VerifyReport report = {0};
    RpcError error;
    cr_assert(check(&code, &report, &error), "%s", error.message);
    cr_expect_str_eq(harness_summary(&report).text, "lgkmcnt v_mov_b32");
}

Test(scale, a_report_keeps_the_first_findings)
{
    Buffer code = {0};
    PUSH(&code, DS_READ(1), V_MOV_V254(1));
    for (unsigned i = 0; i < VERIFY_MOST_FINDINGS; i++)
        PUSH(&code, 0);

    VerifyReport report = {0};
    RpcError error;
    cr_assert(check(&code, &report, &error), "%s", error.message);
    cr_expect(report.has_more && report.count == VERIFY_MOST_FINDINGS);
    cr_expect_str_eq(report.findings[0].rule, "lgkmcnt");
}

Test(scale, too_much_in_flight_on_too_many_paths_is_refused)
{
    Buffer code = {0};
    for (unsigned vgpr = 0; vgpr < 250; vgpr++)
        PUSH(&code, DS_READ(vgpr));
    for (unsigned block = 0; block < 40000; block++)
        PUSH(&code, S_BRANCH(0));
    PUSH(&code, S_ENDPGM);

    VerifyReport report = {0};
    RpcError error;
    cr_expect(!check(&code, &report, &error) && error.code == RPC_LIMIT);
}
