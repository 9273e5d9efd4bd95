#include "daemon/shaderctl/verify/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const verify_kind_names[VERIFY_KIND_COUNT] = {"compute", "vertex", "fragment"};

static uint64_t place(const VerifyFinding *finding)
{
    return (uint64_t)finding->stage << 33 | (uint64_t)(finding->instruction != NULL) << 32 | finding->offset;
}

void report(const Reporter *reporter, const Instruction *inst, const char *rule, const char *format, ...)
{
    VerifyReport *all = reporter->report;
    VerifyFinding finding = {reporter->stage, inst ? 4 * inst->at : 0, inst ? inst->name : NULL, rule, ""};

    size_t at = all->count;
    while (at > 0 && place(&all->findings[at - 1]) > place(&finding))
        at--;
    for (size_t same = at; inst && same > 0 && place(&all->findings[same - 1]) == place(&finding); same--)
        if (strcmp(all->findings[same - 1].rule, rule) == 0)
            return;
    if (all->count == VERIFY_MOST_FINDINGS)
        all->has_more = true;
    if (at == VERIFY_MOST_FINDINGS)
        return;

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.detail, sizeof finding.detail, format, arguments);
    va_end(arguments);
    all->count += all->count < VERIFY_MOST_FINDINGS;
    memmove(&all->findings[at + 1], &all->findings[at], (all->count - 1 - at) * sizeof finding);
    all->findings[at] = finding;
}

RegisterName report_register(unsigned reg)
{
    RegisterName name;
    if (reg >= REG_VGPR)
        snprintf(name.text, sizeof name.text, "v%u", reg - REG_VGPR);
    else if (reg < REG_SGPRS)
        snprintf(name.text, sizeof name.text, "s%u", reg);
    else if (reg >= REG_TRAP && reg < REG_M0)
        snprintf(name.text, sizeof name.text, "ttmp%u", reg - REG_TRAP);
    else
        snprintf(name.text, sizeof name.text, "%s", reg < REG_TRAP ? "vcc" : reg == REG_M0 ? "m0" : "exec");
    return name;
}
