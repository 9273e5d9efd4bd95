/* The hardware registers that describe a stage. docs/abi-graphics.md lists them. */
#ifndef CODEGEN_OBJECT_REGISTERS_H
#define CODEGEN_OBJECT_REGISTERS_H

#include "codegen/object/object.h"

enum { NGG_GROUP_SIZE = 128 };

typedef struct {
    uint32_t offset, value;
} Register;

typedef struct {
    Context *context;
    LIST(Register) list;
} Registers;

/* The fields that all stages have in the same places. */
uint32_t registers_common_rsrc1(const Program *p);
uint32_t registers_common_rsrc2(const Program *p);

void registers_of_stage(const Program *p, Registers *registers);

#endif
