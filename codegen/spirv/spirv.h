/* The front end: one walk over a SPIR-V module that leaves optimised scalar IR. */
#ifndef CODEGEN_SPIRV_SPIRV_H
#define CODEGEN_SPIRV_SPIRV_H

#include "codegen/ir/ir.h"

/* Fills `shader` and its interface, of which only the context and the wave size are set. */
void spirv_translate(Shader *shader, const CodegenStage *stage);

#endif
