/* The functions of GLSL.std.450 that work on one component at a time. `x` holds their arguments. */
#ifndef CODEGEN_SPIRV_ELEMENTARY_H
#define CODEGEN_SPIRV_ELEMENTARY_H

#include "codegen/spirv/translator.h"

typedef struct {
    uint8_t argument_count;
    uint8_t leaf; /* a TypeKind */
    uint8_t op;   /* if one operation does it */
    bool is_signed;
    Value (*expand)(Builder *b, const Value *x);
} Elementary;

/* Returns NULL for any other instruction. */
const Elementary *elementary_function(uint32_t instruction);

#endif
