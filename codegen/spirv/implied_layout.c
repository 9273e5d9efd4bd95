/*
 * Whether a layout is the one that a module implies, from the module's head alone. A wrong yes would give a client code
 * for another layout than its own, so anything out of the ordinary is a no: unsized arrays, lengths that specialization
 * can change, decoration groups, variables that share a binding but not a type, and capabilities that we lack, for
 * whose sake the compiler passes over declarations.
 *
 * bindings.c makes the layout that this must agree with.
 */
#include <string.h>

#include "codegen/request/head.h"
#include "codegen/spirv/spirv.h"

enum { BOUND_WORD = 3, MOST_IDS = 1 << 16, MOST_BINDINGS = 64, USED_WITHOUT_SAMPLER = 2 };

typedef enum { NOTHING, VARIABLE, INT32, CONSTANT, STRUCT, DESCRIPTOR } Meaning;

/* What is known of an id. An array or a pointer has the meaning of its element. */
typedef struct {
    uint32_t number; /* a constant's value, or how many elements a type has */
    uint16_t binding;
    uint8_t set, type;
    uint8_t meaning : 3, is_pointer : 1, has_binding : 1, has_set : 1, is_buffer_block : 1;
} Known;

typedef struct {
    Module module;
    Instruction instruction;
    Known *ids;
    uint32_t bound;
    const CodegenState *state;
    uint64_t matched; /* a bit for each of the state's bindings */
} Reflection;

static uint32_t bound_of(const Module *module)
{
    uint32_t bound = module->word_count ? head_word(module, BOUND_WORD) : 0;
    return bound <= MOST_IDS ? bound : 0;
}

static uint32_t operand(const Reflection *r, uint32_t index)
{
    return head_operand(&r->module, &r->instruction, index);
}

/* Any id out of bounds is 0, which makes the module invalid whatever we say. */
static Known *known_at(const Reflection *r, uint32_t index)
{
    return &r->ids[operand(r, index) < r->bound ? operand(r, index) : 0];
}

/* Fails for one that is repeated, or that comes after its target. */
static bool note_decoration(const Reflection *r)
{
    Known *target = known_at(r, 1);
    uint32_t value = operand(r, 3);
    bool is_new = true;

    if (operand(r, 2) == SpvDecorationBufferBlock) {
        target->is_buffer_block = true;
    } else if (operand(r, 2) == SpvDecorationDescriptorSet) {
        is_new = !target->has_set && value < ABI_SET_COUNT;
        target->has_set = true;
        target->set = (uint8_t)value;
    } else if (operand(r, 2) == SpvDecorationBinding) {
        is_new = !target->has_binding && value <= UINT16_MAX;
        target->has_binding = true;
        target->binding = (uint16_t)value;
    }
    return is_new && target->meaning == NOTHING;
}

static void define(const Reflection *r, uint32_t index, Meaning meaning, CodegenDescriptorType type, uint32_t number)
{
    Known *known = known_at(r, index);
    known->meaning = meaning;
    known->type = (uint8_t)type;
    known->number = number;
}

static CodegenDescriptorType type_of_image(const Reflection *r)
{
    bool is_storage = operand(r, 7) == USED_WITHOUT_SAMPLER;
    if (operand(r, 3) == SpvDimSubpassData)
        return CODEGEN_INPUT_ATTACHMENT;
    if (operand(r, 3) == SpvDimBuffer)
        return is_storage ? CODEGEN_STORAGE_TEXEL_BUFFER : CODEGEN_UNIFORM_TEXEL_BUFFER;
    return is_storage ? CODEGEN_STORAGE_IMAGE : CODEGEN_SAMPLED_IMAGE;
}

static void note_sampled_image(const Reflection *r)
{
    Known image = *known_at(r, 2);
    if (image.meaning == DESCRIPTOR && image.type == CODEGEN_SAMPLED_IMAGE)
        define(r, 1, DESCRIPTOR, CODEGEN_COMBINED_IMAGE_SAMPLER, 1);
    else if (image.meaning == DESCRIPTOR && image.type == CODEGEN_UNIFORM_TEXEL_BUFFER)
        define(r, 1, DESCRIPTOR, CODEGEN_UNIFORM_TEXEL_BUFFER, 1);
}

static void note_container(const Reflection *r, Known element, uint64_t length)
{
    if (element.meaning >= STRUCT && !element.is_pointer && length > 0 && element.number * length <= UINT32_MAX)
        define(r, 1, element.meaning, element.type, (uint32_t)(element.number * length));
}

static bool match_variable(Reflection *r)
{
    uint32_t storage = operand(r, 3);
    bool is_buffer = storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer;
    if (!is_buffer && storage != SpvStorageClassUniformConstant)
        return true;

    Known type = *known_at(r, 1), variable = *known_at(r, 2);
    if (!variable.has_binding || type.meaning != (is_buffer ? STRUCT : DESCRIPTOR))
        return false;
    define(r, 2, VARIABLE, 0, 0);
    for (size_t i = 0; i < r->state->binding_count; i++) {
        const CodegenBinding *given = &r->state->bindings[i];
        if (given->set != variable.set || given->binding != variable.binding)
            continue;
        r->matched |= UINT64_C(1) << i;
        return given->type == (storage == SpvStorageClassStorageBuffer ? CODEGEN_STORAGE_BUFFER : type.type) &&
               given->count == type.number && !given->samplers;
    }
    return false;
}

/* Returns false once the answer is no. */
static bool note_instruction(Reflection *r)
{
    switch (r->instruction.opcode) {
    case SpvOpCapability: return spirv_has_capability(operand(r, 1));
    case SpvOpDecorate: return note_decoration(r);
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate: return false;
    case SpvOpMemberDecorate: return operand(r, 3) != SpvDecorationBufferBlock && operand(r, 2) <= UINT16_MAX;
    case SpvOpVariable: return match_variable(r);
    case SpvOpTypeInt: define(r, 1, operand(r, 2) == 32 ? INT32 : NOTHING, 0, 0); break;
    case SpvOpConstant: define(r, 2, known_at(r, 1)->meaning == INT32 ? CONSTANT : NOTHING, 0, operand(r, 3)); break;
    case SpvOpTypeSampler: define(r, 1, DESCRIPTOR, CODEGEN_SAMPLER, 1); break;
    case SpvOpTypeImage: define(r, 1, DESCRIPTOR, type_of_image(r), 1); break;
    case SpvOpTypeSampledImage: note_sampled_image(r); break;
    case SpvOpTypeStruct:
        define(r, 1, STRUCT, known_at(r, 1)->is_buffer_block ? CODEGEN_STORAGE_BUFFER : CODEGEN_UNIFORM_BUFFER, 1);
        break;
    case SpvOpTypeArray:
        note_container(r, *known_at(r, 2), known_at(r, 3)->meaning == CONSTANT ? known_at(r, 3)->number : 0);
        break;
    case SpvOpTypePointer:
        note_container(r, *known_at(r, 3), 1);
        known_at(r, 1)->is_pointer = true;
        break;
    default: break;
    }
    return true;
}

size_t codegen_layout_scratch(const CodegenStage *stage)
{
    Module module = head_open(stage->spirv, stage->spirv_size);
    return bound_of(&module) * sizeof(Known);
}

bool codegen_implies_layout(const CodegenStage *stage, const CodegenState *state, void *scratch)
{
    Reflection r = {.module = head_open(stage->spirv, stage->spirv_size), .ids = scratch, .state = state};
    r.bound = bound_of(&r.module);
    if (r.bound == 0 || state->binding_count >= MOST_BINDINGS)
        return false;

    memset(scratch, 0, r.bound * sizeof *r.ids);
    while (head_advance(&r.module, &r.instruction))
        if (!note_instruction(&r))
            return false;
    return r.instruction.opcode == SpvOpFunction && r.matched == (UINT64_C(1) << state->binding_count) - 1;
}
