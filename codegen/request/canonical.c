/*
 * The canonical form of a stage, which requests that mean the same have in common.
 *
 * This reads only the module's head, and judges nothing: it changes a field only where the module proves that the
 * change makes no difference. Whatever is doubtful stays as it is, for the compiler to accept or refuse.
 */
#include <stdlib.h>
#include <string.h>

#include "codegen/request/head.h"

enum {
    MAX_SCALAR_TYPES = 16, /* SPIR-V has eleven numeric ones, and forbids declaring one twice */
    USES_PER_SPEC = 4,     /* constants may share an id; glslang does that for the workgroup size */
};

/* A SpecId decoration whose id the request sets. */
typedef struct {
    uint32_t target;
    uint32_t spec; /* an index into the request's list */
} Use;

/* What the module says of one spec: how many constants take it, and how many of those are this or that. */
typedef struct {
    uint32_t uses, booleans, unchanged;
    CodegenSpecType type;
} Facts;

typedef struct {
    const CodegenSpec *specs; /* sorted by id */
    Facts *facts;
    size_t spec_count;
    Use *uses;
    size_t use_count;
    uint32_t type_ids[MAX_SCALAR_TYPES];
    CodegenSpecType types[MAX_SCALAR_TYPES];
    size_t type_count;
} Survey;

static bool is_only_entry_point(const Module *module, const char *name)
{
    Instruction entry = {0};
    return head_next_entry_point(module, &entry) && head_has_name(module, &entry, name) &&
           !head_next_entry_point(module, &entry);
}

/* Orders specs, and uses, by their first member. */
static int compare_ids(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* A use that finds no room is still counted, so its spec will not look fully known. */
static void find_uses(const Module *module, Survey *survey)
{
    for (Instruction instruction = {0}; head_advance(module, &instruction);) {
        if (instruction.opcode != SpvOpDecorate || head_operand(module, &instruction, 2) != SpvDecorationSpecId)
            continue;
        uint32_t id = head_operand(module, &instruction, 3);
        const CodegenSpec *spec = bsearch(&id, survey->specs, survey->spec_count, sizeof *spec, compare_ids);
        if (!spec)
            continue;
        uint32_t index = (uint32_t)(spec - survey->specs);
        if (survey->facts[index].uses++ < USES_PER_SPEC)
            survey->uses[survey->use_count++] = (Use){.target = head_operand(module, &instruction, 1), .spec = index};
    }
    qsort(survey->uses, survey->use_count, sizeof *survey->uses, compare_ids);
}

static void note_type(const Module *module, const Instruction *instruction, Survey *survey)
{
    uint32_t width = head_operand(module, instruction, 2);
    if (survey->type_count == MAX_SCALAR_TYPES || (width != 8 && width != 16 && width != 32 && width != 64))
        return;
    CodegenSpecKind integer = head_operand(module, instruction, 3) ? CODEGEN_SPEC_INT : CODEGEN_SPEC_UINT;
    survey->type_ids[survey->type_count] = head_operand(module, instruction, 1);
    survey->types[survey->type_count++] = (CodegenSpecType){
        .kind = instruction->opcode == SpvOpTypeFloat ? CODEGEN_SPEC_FLOAT : integer, .size = width / 8};
}

static CodegenSpecType find_type(const Survey *survey, uint32_t id)
{
    for (size_t i = 0; i < survey->type_count; i++)
        if (survey->type_ids[i] == id)
            return survey->types[i];
    return (CodegenSpecType){.kind = CODEGEN_SPEC_ABSENT};
}

static uint64_t low_bytes(uint64_t bits, uint32_t size)
{
    return size < sizeof bits ? bits & ((UINT64_C(1) << size * 8) - 1) : bits;
}

static void note_constant(const Module *module, const Instruction *instruction, Survey *survey)
{
    uint32_t result = head_operand(module, instruction, 2);
    const Use *use = bsearch(&result, survey->uses, survey->use_count, sizeof *use, compare_ids);
    if (!use)
        return;

    const CodegenSpec *spec = &survey->specs[use->spec];
    Facts *facts = &survey->facts[use->spec];
    uint64_t given = low_bytes(spec->bits, spec->size);
    if (instruction->opcode == SpvOpSpecConstant) {
        uint64_t initial = (uint64_t)head_operand(module, instruction, 4) << 32 | head_operand(module, instruction, 3);
        facts->type = find_type(survey, head_operand(module, instruction, 1));
        facts->unchanged += facts->type.size == spec->size && given == low_bytes(initial, spec->size);
    } else {
        facts->type = (CodegenSpecType){.kind = CODEGEN_SPEC_BOOL, .size = sizeof(uint32_t)};
        facts->booleans++;
        facts->unchanged +=
            facts->type.size == spec->size && (given != 0) == (instruction->opcode == SpvOpSpecConstantTrue);
    }
}

static void survey_module(const Module *module, Survey *survey)
{
    memset(survey->facts, 0, survey->spec_count * sizeof *survey->facts);
    find_uses(module, survey);

    for (Instruction instruction = {0}; survey->use_count > 0 && head_advance(module, &instruction);) {
        if (instruction.opcode == SpvOpTypeInt || instruction.opcode == SpvOpTypeFloat)
            note_type(module, &instruction, survey);
        else if (instruction.opcode >= SpvOpSpecConstantTrue && instruction.opcode <= SpvOpSpecConstant)
            note_constant(module, &instruction, survey);
    }
}

/* Keeps those that change a constant. Returns how many. */
static size_t reduce_specs(const Module *module, CodegenSpec *specs, size_t count)
{
    Facts *facts = (Facts *)(specs + count);
    Survey survey = {.specs = specs, .facts = facts, .spec_count = count, .uses = (Use *)(facts + count)};
    survey_module(module, &survey);

    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        CodegenSpec spec = specs[i];
        spec.bits = low_bytes(spec.bits, spec.size);
        if (facts[i].booleans == facts[i].uses)
            spec.bits = spec.bits != 0;
        if (facts[i].unchanged != facts[i].uses)
            specs[kept++] = spec;
    }
    return kept;
}

static size_t spec_scratch_size(const CodegenStage *stage)
{
    return stage->spec_count * (sizeof(CodegenSpec) + sizeof(Facts) + USES_PER_SPEC * sizeof(Use));
}

size_t codegen_canonical_scratch(const CodegenStage *stage)
{
    return spec_scratch_size(stage) + (head_open(stage->spirv, stage->spirv_size).swapped ? stage->spirv_size : 0);
}

const CodegenSpec *codegen_canonicalise(CodegenStage *stage, void *scratch)
{
    Module module = head_open(stage->spirv, stage->spirv_size);

    if (module.swapped) {
        uint32_t *words = (uint32_t *)((uint8_t *)scratch + spec_scratch_size(stage));
        for (size_t i = 0; i < module.word_count; i++)
            words[i] = head_word(&module, i);
        stage->spirv = words;
    }
    if (stage->wave == 0)
        stage->wave = CODEGEN_DEFAULT_WAVE;
    if (stage->entry && is_only_entry_point(&module, stage->entry))
        stage->entry = NULL;
    if (stage->spec_count == 0)
        return NULL;

    CodegenSpec *specs = memcpy(scratch, stage->specs, stage->spec_count * sizeof *specs);
    qsort(specs, stage->spec_count, sizeof *specs, compare_ids);
    for (size_t i = 1; i < stage->spec_count; i++)
        if (specs[i].id == specs[i - 1].id)
            return &specs[i];
    stage->specs = specs;
    stage->spec_count = reduce_specs(&module, specs, stage->spec_count);
    return NULL;
}

CodegenSpecType codegen_spec_type(const void *spirv, size_t spirv_size, uint32_t id)
{
    Module module = head_open(spirv, spirv_size);
    CodegenSpec spec = {.id = id};
    Facts facts;
    Use uses[USES_PER_SPEC];

    survey_module(&module, &(Survey){.specs = &spec, .facts = &facts, .spec_count = 1, .uses = uses});
    return facts.type;
}
