/* Where the hardware puts what a wave starts with. */
#ifndef CODEGEN_MACHINE_ENTRY_H
#define CODEGEN_MACHINE_ENTRY_H

#include "codegen/machine/mir.h"

static inline bool entry_has(const Program *p, StageInput input)
{
    return p->entry.inputs >> input & 1;
}

uint32_t entry_user_sgprs(const Program *p);
uint32_t entry_input_register(const Program *p, StageInput input);

/* The register of P_ENTRY's result `index`. */
uint32_t entry_register(const Program *p, unsigned index);

/* How many registers of a bank the hardware and the scratch set-up write. */
uint32_t entry_register_count(const Program *p, Bank bank);

/* The value of SPI_PS_INPUT_ENA. */
uint32_t entry_pixel_fields(const Program *p);

/* Appends the code that makes scratch instructions work, after allocation. */
void entry_set_up_scratch(Program *p);

#endif
