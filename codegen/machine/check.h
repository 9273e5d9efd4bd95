/* What the two halves of the allocation checker share. */
#ifndef CODEGEN_MACHINE_CHECK_H
#define CODEGEN_MACHINE_CHECK_H

#include "codegen/machine/mir.h"

typedef struct {
    const Program *p;
    uint8_t *modes;   /* in force at each instruction */
    SpillNote *notes; /* of each instruction; `temp` is 0 unless it accesses a slot */
} Checked;

static inline void check_require(const Checked *code, uint32_t at, bool holds, const char *rule)
{
    if (!holds)
        context_fail(code->p->context, CODEGEN_INTERNAL, "machine instruction %u (%s) breaks a rule: %s", at,
                     isa_instructions[code->p->code.items[at].op].mnemonic, rule);
}

void check_lane_modes(const Checked *code);

#endif
