/* From finished machine code to bytes: the instruction words, and the ELF around them. */
#ifndef CODEGEN_OBJECT_OBJECT_H
#define CODEGEN_OBJECT_OBJECT_H

#include "codegen/machine/mir.h"

#define KERNEL_NAME "shader_main"
#define DESCRIPTOR_NAME KERNEL_NAME ".kd"

/* Returns the padded code. Branches that cannot reach become jumps, in the program too. */
WordList object_encode(Program *p, uint32_t tables_below_code);

/* How many bytes before the first instruction the constant tables will start. */
uint32_t object_tables_below_code(const Interface *interface);

void object_write_metadata(const Program *p, Text *out);
void object_write_elf(const Program *p, WordList code, Text *out);
void object_write_listing(const Program *p, Text *out);

/* What the descriptor and the metadata declare. */
static inline uint32_t object_vgpr_count(const Program *p)
{
    return max_u32(mir_vgpr_count(p), 1);
}

static inline uint32_t object_sgpr_count(const Program *p)
{
    enum { VCC_SGPRS = 2 };
    return p->used[BANK_SGPR] + VCC_SGPRS;
}

#endif
