/*
 * Runs every rule on one stage.
 */
#include "daemon/shaderctl/verify/rules/rules.h"

#define CODE_END UINT32_C(0xbf9f0000)

enum { LARGEST_STAGE_MIB = 64, PREFETCHED_LINES = 3 };

static void check_padding(const Program *p)
{
    size_t line = p->family->cache_line, wanted = ((p->end + line - 1) / line + PREFETCHED_LINES) * line, at = p->end;
    while (at < wanted && at < p->stage->word_count && p->stage->words[at] == CODE_END)
        at++;
    if (at < wanted)
        report(&p->reporter, NULL, "padding", "%zu bytes of s_code_end follow the code, and prefetch needs %zu",
               4 * (at - p->end), 4 * (wanted - p->end));
}

static bool check(const Program *p, RpcError *error)
{
    Instruction inst;
    for (uint32_t at = 0; at < p->end; at += inst.length) {
        program_read(p, at, &inst);
        check_operands(p, &inst);
        check_resources(p, &inst);
        check_clause(p, &inst);
    }
    if (p->stage->needs_padding)
        check_padding(p);
    if (p->end == 0) {
        report(&p->reporter, NULL, "end", "the stage has no code");
        return true;
    }
    return flow_run(p, &wait_analysis, error) && flow_run(p, &ending_analysis, error) &&
           (!p->family->has_hazards || flow_run(p, &hazard_analysis, error));
}

bool verify_stage(const VerifyStage *stage, VerifyReport *report, RpcError *error)
{
    const Chip *chip = chips_by_name(stage->target);
    if (!chip)
        return RPC_FAIL(error, RPC_UNSUPPORTED, "the checker does not know the target \"%s\"", stage->target);
    if (stage->wave != 32 && stage->wave != 64)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a wave has 32 or 64 lanes, not %u", stage->wave);
    if (stage->word_count > (size_t)LARGEST_STAGE_MIB << 18)
        return RPC_FAIL(error, RPC_LIMIT, "the code is past the limit of %d MiB for a stage", LARGEST_STAGE_MIB);

    Program *program = program_new(stage, chip->family, report);
    bool done = program ? check(program, error) : RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    program_free(program);
    return done;
}
