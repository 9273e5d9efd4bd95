#include "codegen/request/head.h"

#include <string.h>

enum { HEADER_WORDS = 5, NAME_WORD = 3 };

uint32_t head_word(const Module *module, size_t index)
{
    uint32_t word;
    memcpy(&word, module->bytes + index * sizeof word, sizeof word);
    return module->swapped ? __builtin_bswap32(word) : word;
}

Module head_open(const void *spirv, size_t size)
{
    Module module = {.bytes = spirv};
    if (size % sizeof(uint32_t) != 0 || size < HEADER_WORDS * sizeof(uint32_t))
        return module;
    module.swapped = head_word(&module, 0) == __builtin_bswap32(SpvMagicNumber);
    if (head_word(&module, 0) == SpvMagicNumber)
        module.word_count = size / sizeof(uint32_t);
    return module;
}

bool head_advance(const Module *module, Instruction *instruction)
{
    size_t at = instruction->at ? instruction->at + instruction->length : HEADER_WORDS;
    if (at >= module->word_count)
        return false;
    uint32_t word = head_word(module, at);
    *instruction = (Instruction){.at = at, .opcode = word & SpvOpCodeMask, .length = word >> SpvWordCountShift};
    return instruction->length > 0 && instruction->length <= module->word_count - at &&
           instruction->opcode != SpvOpFunction;
}

uint32_t head_operand(const Module *module, const Instruction *instruction, uint32_t index)
{
    return index < instruction->length ? head_word(module, instruction->at + index) : 0;
}

static uint8_t name_byte(const Module *module, const Instruction *entry_point, uint32_t index)
{
    return (uint8_t)(head_operand(module, entry_point, NAME_WORD + index / 4) >> index % 4 * 8);
}

bool head_has_name(const Module *module, const Instruction *entry_point, const char *name)
{
    for (uint32_t i = 0; NAME_WORD + i / 4 < entry_point->length; i++) {
        if (name_byte(module, entry_point, i) != (uint8_t)name[i])
            return false;
        if (name[i] == '\0')
            return true;
    }
    return false;
}

bool head_next_entry_point(const Module *module, Instruction *instruction)
{
    bool has_begun = instruction->opcode == SpvOpEntryPoint;
    while (head_advance(module, instruction))
        if (instruction->opcode == SpvOpEntryPoint || has_begun)
            return instruction->opcode == SpvOpEntryPoint;
    return false;
}

CodegenStageKind head_stage_kind(uint32_t execution_model)
{
    switch (execution_model) {
    case SpvExecutionModelGLCompute: return CODEGEN_COMPUTE;
    case SpvExecutionModelVertex: return CODEGEN_VERTEX;
    case SpvExecutionModelFragment: return CODEGEN_FRAGMENT;
    default: return CODEGEN_ANY_STAGE;
    }
}

bool codegen_next_entry_point(const void *spirv, size_t spirv_size, CodegenEntryPoint *entry)
{
    Module module = head_open(spirv, spirv_size);
    Instruction instruction = {.at = entry->word};
    if (entry->word >= module.word_count || (entry->word && !head_advance(&module, &instruction)) ||
        !head_next_entry_point(&module, &instruction))
        return false;

    *entry = (CodegenEntryPoint){.word = instruction.at, .model = head_operand(&module, &instruction, 1)};
    for (uint32_t i = 0; i + 1 < sizeof entry->name && (i == 0 || entry->name[i - 1]); i++)
        entry->name[i] = (char)name_byte(&module, &instruction, i);
    return true;
}
