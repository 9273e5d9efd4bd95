/* A quick look at the head of a module, which is safe on any bytes and judges nothing. */
#ifndef CODEGEN_REQUEST_HEAD_H
#define CODEGEN_REQUEST_HEAD_H

#include <spirv/unified1/spirv.h>

#include "codegen/compile.h"

typedef struct {
    const uint8_t *bytes;
    size_t word_count; /* 0 if this is no module */
    bool swapped;
} Module;

typedef struct {
    size_t at;
    uint32_t opcode, length;
} Instruction;

Module head_open(const void *spirv, size_t size);
uint32_t head_word(const Module *module, size_t index);

/* Steps from the header, or from an instruction, to the next one that is whole and precedes the functions. */
bool head_advance(const Module *module, Instruction *instruction);
bool head_next_entry_point(const Module *module, Instruction *instruction);

/* A word that is missing reads as 0, which is no id. */
uint32_t head_operand(const Module *module, const Instruction *instruction, uint32_t index);
bool head_has_name(const Module *module, const Instruction *entry_point, const char *name);

/* CODEGEN_ANY_STAGE for a model that we lack. */
CodegenStageKind head_stage_kind(uint32_t execution_model);

#endif
