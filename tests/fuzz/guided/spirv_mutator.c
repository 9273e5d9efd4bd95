/*
 * Mutations that know SPIR-V's shape. Those of libFuzzer shift bytes, and nearly all of their mutants are refused by
 * the first pass over the module. These keep instructions whole, so that many reach the back end.
 */
#define SPV_ENABLE_UTILITY_CODE
#include <stdbool.h>

#include <spirv/unified1/spirv.h>

#include "tests/fuzz/guided/finding.h"
#include "tests/fuzz/guided/parts.h"

enum { HEADER_WORDS = 5, BOUND_WORD = 3, SETTINGS_SIZE = 96, MOST_INSTRUCTIONS = 1 << 15, TRIES = 24, NEARBY = 24 };

/* The header's definition is inline, and so needs one that is not. */
void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType); // NOLINT(readability-*)

typedef struct {
    uint32_t *words;
    uint32_t starts[MOST_INSTRUCTIONS + 1];
    uint32_t count; /* of instructions */
    uint64_t random;
} Module;

static uint32_t below(Module *module, uint32_t bound)
{
    module->random = module->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((module->random >> 32) * bound >> 32);
}

static uint32_t *instruction(const Module *module, uint32_t index)
{
    return module->words + module->starts[index];
}

static uint32_t length_of(const uint32_t *words)
{
    return *words >> SpvWordCountShift;
}

/* The word that holds the result's id, or 0. */
static uint32_t result_word(const uint32_t *words)
{
    bool has_result, has_type;
    SpvHasResultAndType(*words & SpvOpCodeMask, &has_result, &has_type);
    uint32_t word = has_result + has_type;
    return word < length_of(words) ? word : 0;
}

static uint32_t *pick_operand(Module *module, uint32_t index)
{
    uint32_t *words = instruction(module, index);
    uint32_t word = 1 + below(module, length_of(words) - 1);
    if (word == result_word(words))
        word++;
    return word < length_of(words) ? words + word : NULL;
}

static const uint32_t *definition(const Module *module, uint32_t id)
{
    for (uint32_t i = 0; i < module->count; i++) {
        const uint32_t *words = instruction(module, i);
        if (result_word(words) && words[result_word(words)] == id)
            return words;
    }
    return NULL;
}

/* Values of one type are alike, and so are types or labels of one opcode. */
static bool are_alike(const uint32_t *a, const uint32_t *b)
{
    return result_word(a) == result_word(b) && (result_word(a) == 2 ? a[1] == b[1] : a[0] == b[0]);
}

static void use_a_like_id(Module *module, uint32_t index)
{
    uint32_t *operand = pick_operand(module, index);
    const uint32_t *old = operand ? definition(module, *operand) : NULL;
    for (unsigned i = 0; old && i < TRIES; i++) {
        uint32_t near = index + NEARBY / 4 - below(module, NEARBY);
        const uint32_t *other = instruction(module, i % 2 && near < module->count ? near : below(module, index + 1));
        if (other != old && are_alike(old, other)) {
            *operand = other[result_word(other)];
            return;
        }
    }
}

static void use_any_id(Module *module, uint32_t index)
{
    uint32_t *operand = pick_operand(module, index);
    if (operand)
        *operand = below(module, module->words[BOUND_WORD]);
}

static void change_a_literal(Module *module, uint32_t index)
{
    static const uint32_t extremes[] = {0, 1, 31, 32, 64, 0xffff, 0x10000, 0x40000000, 0x7fffffff, 0x80000000, ~0U};
    uint32_t *words = instruction(module, index), *last = words + length_of(words) - 1;
    uint32_t *operand = below(module, 2) ? last : pick_operand(module, index);
    switch (operand ? below(module, 5) : ~0U) {
    case 0: *operand = extremes[below(module, COUNT(extremes))]; break;
    case 1: *operand ^= 1U << below(module, 32); break;
    case 2: *operand += below(module, 9) - 4; break;
    case 3: *operand = below(module, 90); break;
    case 4: LLVMFuzzerMutate((uint8_t *)operand, sizeof *operand, sizeof *operand); break;
    default: break;
    }
}

/* Opcodes that are close in number mostly take the same operands. */
static void change_the_opcode(Module *module, uint32_t index)
{
    uint32_t *words = instruction(module, index);
    uint32_t opcode = below(module, 4) ? *words + below(module, 17) - 8 : below(module, SpvOpPtrDiff + 1);
    *words = (*words & ~SpvOpCodeMask) | (opcode & SpvOpCodeMask);
}

static void swap_with_the_next(Module *module, uint32_t index)
{
    if (index + 1 == module->count)
        return;
    uint32_t *words = instruction(module, index);
    size_t first = length_of(words), second = length_of(words + first);
    uint32_t *saved = exact_copy(words, first * sizeof *words);
    memmove(words, words + first, second * sizeof *words);
    memcpy(words + second, saved, first * sizeof *words);
    free(saved);
}

static void find_instructions(Module *module, size_t word_count)
{
    module->count = 0;
    for (size_t at = HEADER_WORDS; at < word_count && module->count < MOST_INSTRUCTIONS;) {
        uint32_t length = length_of(module->words + at);
        if (length == 0 || at + length > word_count)
            break;
        module->starts[module->count++] = (uint32_t)at;
        at += length;
    }
}

/* Replaces `removed` bytes at `at` with room for `added`, and returns the new size. */
static size_t splice(uint8_t *data, size_t size, const void *at, size_t removed, size_t added)
{
    size_t offset = (size_t)((const uint8_t *)at - data);
    memmove(data + offset + added, data + offset + removed, size - offset - removed);
    return size + added - removed;
}

static size_t resize_an_instruction(Module *module, uint32_t index, uint8_t *data, size_t size, size_t capacity)
{
    uint32_t *words = instruction(module, index), length = length_of(words);
    size_t bytes = length * sizeof *words;
    switch (size + bytes <= capacity ? below(module, 4) : 0) {
    case 0: return splice(data, size, words, bytes, 0);
    case 1:
        size = splice(data, size, words, 0, bytes); /* which leaves a copy in the room */
        if (result_word(words))
            words[result_word(words)] = module->words[BOUND_WORD]++;
        return size;
    case 2: *words -= 1U << SpvWordCountShift; return splice(data, size, words + length - 1, sizeof *words, 0);
    default: *words += 1U << SpvWordCountShift; return splice(data, size, words + length - 1, 0, sizeof *words);
    }
}

static size_t change_the_settings(Module *module, uint8_t *data, size_t size, size_t capacity, size_t settings_size)
{
    if (settings_size < SETTINGS_SIZE && size + SETTINGS_SIZE <= capacity) {
        size = splice(data, size, data + settings_size, 0, SETTINGS_SIZE);
        memset(data + settings_size, 0, SETTINGS_SIZE);
    }
    for (uint32_t left = 1 + below(module, 8); left > 0; left--)
        data[below(module, 1 + below(module, size < SETTINGS_SIZE ? (uint32_t)size : SETTINGS_SIZE))] =
            (uint8_t)below(module, 256);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static void (*const edits[])(Module *, uint32_t) = {
        use_a_like_id,    use_a_like_id,     use_a_like_id,     use_any_id,         change_a_literal,
        change_a_literal, change_the_opcode, change_the_opcode, swap_with_the_next,
    };
    static Module module;
    module.random = seed;

    Parts parts = parts_find(data, size);
    size_t chosen = below(&module, (uint32_t)parts.module_count);
    module.words = (uint32_t *)(void *)(data + parts.starts[chosen]);
    find_instructions(&module, (parts.starts[chosen + 1] - parts.starts[chosen]) / sizeof *module.words);

    uint32_t choice = below(&module, COUNT(edits) + 5), index = below(&module, module.count);
    if (module.count == 0 || choice == COUNT(edits))
        return LLVMFuzzerMutate(data, size, capacity);
    if (choice > COUNT(edits) + 2)
        return change_the_settings(&module, data, size, capacity, parts.starts[0]);
    if (choice > COUNT(edits))
        return resize_an_instruction(&module, index, data, size, capacity);
    edits[choice](&module, index);
    return size;
}
