/* A driver's code has no file, so the rules on its padding and its entry SGPRs do not apply. */
#include "tests/sim/runner/check.h"

#include "daemon/shaderctl/verify/verify.h"

static void judge(Machine *machine, bool finished, const VerifyReport *report, const RpcError *error)
{
    const VerifyFinding *first = report->findings;
    if (!finished)
        sim_fail(machine, "the checker could not finish: %s", error->message);
    if (report->count > 0)
        sim_fail(machine, "the checker objects to %s+0x%x: %s: %s [%s]", verify_kind_names[first->stage], first->offset,
                 first->instruction ? first->instruction : "its description", first->detail, first->rule);
}

static void check_object(Machine *machine, const void *elf, size_t size)
{
    VerifyReport *report = sim_allocate(machine, 1, sizeof *report);
    RpcError error;
    judge(machine, verify_object(elf, size, report, &error), report, &error);
}

void sim_check_objects(Machine *machine, const SimJob *job)
{
    check_object(machine, job->elf, job->elf_size);
    if (job->draw && job->draw->fragment_elf)
        check_object(machine, job->draw->fragment_elf, job->draw->fragment_elf_size);
}

void sim_check_captured_stage(Gpu *gpu, Stage stage)
{
    static const VerifyKind kinds[] = {
        [STAGE_COMPUTE] = VERIFY_COMPUTE, [STAGE_VERTEX] = VERIFY_VERTEX, [STAGE_PIXEL] = VERIFY_FRAGMENT};
    uint64_t entry = sim_code_address(gpu, stage);
    const Region *code = sim_region_at(&gpu->machine, entry, 4);

    VerifyStage checked = {
        .target = gpu->machine.chip->name,
        .kind = kinds[stage],
        .wave = sim_wave_size(gpu, stage),
        .words = (const uint32_t *)(code->bytes + (entry - code->address)),
        .word_count = (code->address + code->size - entry) / 4,
    };
    VerifyReport *report = sim_allocate(&gpu->machine, 1, sizeof *report);
    RpcError error;
    judge(&gpu->machine, verify_stage(&checked, report, &error), report, &error);
}
