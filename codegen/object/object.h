/* From finished machine code to bytes: the instruction words, and the ELF around them. */
#ifndef CODEGEN_OBJECT_OBJECT_H
#define CODEGEN_OBJECT_OBJECT_H

#include "codegen/machine/mir.h"

#define KERNEL_NAME "shader_main"
#define DESCRIPTOR_NAME KERNEL_NAME ".kd"

enum { ENTRY_ALIGNMENT = 256 };

/* Fills `words` with the padded code. Branches that cannot reach become jumps, in the program too. */
void object_encode(Program *p);

/* How many bytes before a kernel's first instruction its constant tables will start. */
uint32_t object_tables_below_code(const Interface *interface);

void object_write_amdhsa(const Program *p, Text *out);
void object_write_amdpal(const Program *programs, size_t count, Text *out);
void object_write_summary(const Program *p, Text *out); /* the first line of the next two */
void object_write_listing(const Program *p, Text *out);
void object_write_explanation(Program *p, Text *out);

static inline const char *object_entry_name(const Program *p)
{
    CodegenStageKind stage = p->interface->stage;
    return stage == CODEGEN_VERTEX ? "_amdgpu_gs_main" : stage == CODEGEN_FRAGMENT ? "_amdgpu_ps_main" : KERNEL_NAME;
}

/* These two are for a graphics stage. */
static inline const char *object_tables_name(const Program *p)
{
    return p->interface->stage == CODEGEN_VERTEX ? "_amdgpu_gs_tables" : "_amdgpu_ps_tables";
}

static inline uint32_t object_padded_table_words(const Program *p)
{
    return align_up(p->interface->tables.count, ENTRY_ALIGNMENT / sizeof(uint32_t));
}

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
