/*
 * The first look at a module. It checks each instruction's length and result id, and the nesting of functions and
 * blocks. It notes decorations, entry points, and what each block writes, which a loop must know before its body.
 */

#include "codegen/spirv/translator.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { TYPICAL_WORDS_PER_ENTRY = 16 };

typedef struct {
    Function *function;
    Label *label;
    bool has_capability, has_memory_model;
} Position;

/* A word count that is too large hides the instructions that follow. Arithmetic is checked with its operands. */
static const struct {
    uint8_t result_word, length; /* 0 if there is no result, or the length varies */
} forms[] = {
#define RESULT(op, has_type) [op].result_word = 1 + (has_type),
#include "spirv_results.def" /* which the build takes from spirv.h */
#undef RESULT
    [SpvOpNop].length = 1,
    [SpvOpUndef].length = 3,
    [SpvOpLine].length = 4,
    [SpvOpNoLine].length = 1,
    [SpvOpMemoryModel].length = 3,
    [SpvOpCapability].length = 2,
    [SpvOpTypeVoid].length = 2,
    [SpvOpTypeBool].length = 2,
    [SpvOpTypeInt].length = 4,
    [SpvOpTypeVector].length = 4,
    [SpvOpTypeMatrix].length = 4,
    [SpvOpTypeArray].length = 4,
    [SpvOpTypeRuntimeArray].length = 3,
    [SpvOpTypePointer].length = 4,
    [SpvOpConstantTrue].length = 3,
    [SpvOpConstantFalse].length = 3,
    [SpvOpConstantNull].length = 3,
    [SpvOpFunction].length = 5,
    [SpvOpFunctionParameter].length = 3,
    [SpvOpFunctionEnd].length = 1,
    [SpvOpArrayLength].length = 5,
    [SpvOpCopyObject].length = 4,
    [SpvOpBitcast].length = 4,
    [SpvOpSelect].length = 6,
    [SpvOpControlBarrier].length = 4,
    [SpvOpMemoryBarrier].length = 3,
    [SpvOpSelectionMerge].length = 3,
    [SpvOpLabel].length = 2,
    [SpvOpBranch].length = 2,
    [SpvOpReturn].length = 1,
    [SpvOpReturnValue].length = 2,
    [SpvOpUnreachable].length = 1,
};

static void decorate(Translator *t, uint32_t target, Decoration decoration)
{
    Id *id = spirv_id(t, target);
    decoration.next = id->decorations;
    id->decorations = t->decorations.count;
    LIST_PUSH(t->context, t->decorations, decoration);
}

/* Of the decorations that we read. */
static bool has_operand(uint32_t kind)
{
    return kind == SpvDecorationSpecId || kind == SpvDecorationFPRoundingMode || kind == SpvDecorationArrayStride ||
           kind == SpvDecorationMatrixStride || kind == SpvDecorationBuiltIn ||
           (kind >= SpvDecorationLocation && kind <= SpvDecorationOffset);
}

static void read_decoration(Translator *t, uint32_t member, uint32_t index)
{
    Decoration decoration = {.kind = spirv_word(t, index), .member = member};
    decoration.operand = has_operand(decoration.kind) ? spirv_word(t, index + 1) : 0;
    t->has_non_uniform |= decoration.kind == SpvDecorationNonUniform;
    t->has_coherent |= spirv_access_bits(decoration.kind) == ACCESS_COHERENT;
    decorate(t, t->instruction[1], decoration);
}

static void apply_group(Translator *t, bool to_members)
{
    uint32_t first = spirv_id(t, spirv_word(t, 1))->decorations;
    for (uint32_t index = 2; index < t->length; index += 1 + to_members)
        for (uint32_t i = first; i; i = t->decorations.items[i].next) {
            Decoration decoration = t->decorations.items[i];
            if (to_members)
                decoration.member = spirv_word(t, index + 1);
            context_spend(t->context, 1);
            decorate(t, t->instruction[index], decoration);
        }
}

static IdKind instruction_set(const char *name)
{
    static const char non_semantic[] = "NonSemantic.";
    if (strcmp(name, "GLSL.std.450") == 0)
        return ID_GLSL_SET;
    bool is_debug = strcmp(name, "OpenCL.DebugInfo.100") == 0 || strcmp(name, "DebugInfo") == 0;
    return is_debug || strncmp(name, non_semantic, sizeof non_semantic - 1) == 0 ? ID_NON_SEMANTIC_SET : ID_UNKNOWN_SET;
}

static void note_variable(const Translator *t)
{
    Id *id = &t->ids[t->instruction[2]];
    uint32_t storage = t->length > 3 ? t->instruction[3] : SpvStorageClassMax;
    id->root = t->instruction[2];
    id->is_local =
        storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate || storage == SpvStorageClassOutput;
}

static void note_parameter(const Translator *t)
{
    t->ids[t->instruction[2]].root = t->instruction[2];
    t->ids[t->instruction[2]].is_local = true;
}

static void index_declaration(Translator *t, Position *position)
{
    switch (t->op) {
    case SpvOpCapability:
        spirv_note_capability(t);
        position->has_capability = true;
        break;
    case SpvOpExtInstImport: t->ids[t->instruction[1]].kind = instruction_set(spirv_string(t, 2)); break;
    case SpvOpMemoryModel:
        if (position->has_memory_model || !position->has_capability)
            spirv_invalid(t, "a module has just one, and OpCapability Shader comes before it");
        if ((spirv_word(t, 1) != SpvAddressingModelLogical &&
             t->instruction[1] != SpvAddressingModelPhysicalStorageBuffer64) ||
            (spirv_word(t, 2) > SpvMemoryModelGLSL450 && t->instruction[2] != SpvMemoryModelVulkan))
            spirv_unsupported(t, "only Vulkan's addressing and memory models are supported");
        position->has_memory_model = true;
        break;
    case SpvOpEntryPoint: LIST_PUSH(t->context, t->entry_points, t->at); break;
    case SpvOpSource: LIST_PUSH(t->context, t->sources, t->at); break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: LIST_PUSH(t->context, t->execution_modes, t->at); break;
    case SpvOpDecorate: read_decoration(t, NO_MEMBER, 2); break;
    case SpvOpMemberDecorate: read_decoration(t, spirv_word(t, 2), 3); break;
    case SpvOpGroupDecorate: apply_group(t, false); break;
    case SpvOpGroupMemberDecorate: apply_group(t, true); break;
    case SpvOpVariable: note_variable(t); break;
    default: break;
    }
}

/* A loop would miss a write through a pointer that is defined further on, or carry another function's variable. */
static uint32_t root_of(const Translator *t, uint32_t index)
{
    const Id *id = spirv_id(t, spirv_word(t, index));
    if (!id->at || (id->at >= t->functions_start && id->at < t->frame.start))
        spirv_invalid(t, "id %u is not defined here", t->instruction[index]);
    return id->root;
}

static bool is_local(const Translator *t, uint32_t root)
{
    return t->ids[root].is_local;
}

static void note_write(Translator *t, uint32_t index, uint32_t value)
{
    uint32_t root = root_of(t, index);
    if (!root)
        return;
    Write write = {.target = root, .value = root == t->instruction[index] ? value : 0};
    Id *id = &t->ids[root];
    id->only_store = !id->write_count || id->only_store == write.value ? write.value : 0;
    id->write_count += id->write_count < UINT8_MAX;
    if (is_local(t, root))
        LIST_PUSH(t->context, t->writes, write);
}

static void note_access_chain(Translator *t)
{
    uint32_t root = t->ids[t->instruction[2]].root = root_of(t, 3);
    bool is_dynamic = false;
    for (uint32_t i = 4; i < t->length && is_local(t, root); i++)
        is_dynamic |= spirv_id(t, t->instruction[i])->at >= t->functions_start;
    if (is_dynamic)
        LIST_PUSH(t->context, t->writes, (Write){.target = root, .only_indexes = true});
}

/* Returns the instruction's weight. */
static uint32_t note_effects(Translator *t)
{
    switch (t->op) {
    case SpvOpVariable: note_variable(t); return 0;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: note_access_chain(t); return !is_local(t, t->ids[t->instruction[2]].root);
    case SpvOpCopyObject: t->ids[t->instruction[2]].root = root_of(t, 3); return 0;
    case SpvOpLoad: return !is_local(t, root_of(t, 3));
    case SpvOpStore: note_write(t, 1, spirv_word(t, 2)); return !is_local(t, root_of(t, 1));
    case SpvOpCopyMemory:
    case SpvOpAtomicStore: note_write(t, 1, 0); return 1;
    case SpvOpFunctionCall:
        LIST_PUSH(t->context, t->writes, (Write){.target = spirv_word(t, 3)});
        spirv_id(t, t->instruction[3]);
        for (uint32_t i = 4; i < t->length; i++)
            note_write(t, i, 0);
        return 0;
    case SpvOpExtInst:
        if (spirv_id(t, spirv_word(t, 3))->kind != ID_GLSL_SET)
            return 0;
        if (spirv_word(t, 4) == GLSLstd450Modf || t->instruction[4] == GLSLstd450Frexp)
            note_write(t, 6, 0);
        return 2;
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod: return 4;
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpNop:
    case SpvOpUndef:
    case SpvOpBitcast:
    case SpvOpCompositeExtract:
    case SpvOpCompositeConstruct:
    case SpvOpVectorShuffle: return 0;
    default:
        t->has_atomics |= spirv_is_atomic(t->op);
        if (spirv_is_atomic(t->op) && t->op != SpvOpAtomicLoad)
            note_write(t, 3, 0);
        return 1;
    }
}

static void end_block(Translator *t, Position *position)
{
    Label *label = position->label;
    Summary *whole = &position->function->summary;
    label->terminator = t->at;
    label->summary.write_count = t->writes.count - label->summary.first_write;
    whole->write_count += label->summary.write_count;
    whole->weight += label->summary.weight;
    position->label = NULL;
}

static bool is_debug(const Translator *t)
{
    return t->op == SpvOpLine || t->op == SpvOpNoLine || t->op == SpvOpNop || spirv_is_non_semantic(t);
}

/* The translator never sees dead code, so this is its only check. */
static bool may_lack_result(const Translator *t)
{
    switch (t->op) {
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpImageWrite:
    case SpvOpAtomicStore:
    case SpvOpControlBarrier:
    case SpvOpMemoryBarrier:
    case SpvOpEmitVertex:
    case SpvOpEndPrimitive:
    case SpvOpDemoteToHelperInvocation: return true;
    default: return is_debug(t) || t->lacking.count;
    }
}

static void check_merge(const Translator *t, const Label *label)
{
    bool fits = t->op == SpvOpBranchConditional ||
                t->op == (spirv_op_at(t, label->merge) == SpvOpLoopMerge ? SpvOpBranch : SpvOpSwitch);
    if (!fits && !is_debug(t))
        spirv_invalid(t, "it cannot follow the merge instruction at word %u", label->merge);
}

static void index_in_block(Translator *t, Position *position, bool has_result)
{
    Label *label = position->label;
    if (label->merge)
        check_merge(t, label);
    switch (t->op) {
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable:
    case SpvOpKill:
    case SpvOpTerminateRayKHR:
    case SpvOpIgnoreIntersectionKHR:
    case SpvOpEmitMeshTasksEXT:
    case SpvOpTerminateInvocation: end_block(t, position); break;
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge: label->merge = t->at; break;
    case SpvOpPhi: label->has_phi = true; break;
    case SpvOpLabel:
    case SpvOpFunction:
    case SpvOpFunctionEnd: spirv_invalid(t, "block %u has no terminator", label->id);
    default:
        if (!has_result && !may_lack_result(t))
            spirv_misplaced(t);
        label->summary.weight += note_effects(t);
    }
}

static void start_block(Translator *t, Position *position)
{
    Label *label = position->label = NEW(t->context, Label, 1);
    *label = (Label){.id = t->instruction[1],
                     .start = t->at + t->length,
                     .phi_slots = UNPLACED,
                     .summary.first_write = t->writes.count};
    t->ids[label->id].kind = ID_LABEL;
    t->ids[label->id].label = label;
    if (!position->function->entry)
        position->function->entry = label;
}

static void start_function(Translator *t, Position *position)
{
    position->function = NEW(t->context, Function, 1);
    *position->function = (Function){.start = t->at, .summary.first_write = t->writes.count};
    t->ids[t->instruction[2]].kind = ID_FUNCTION;
    t->ids[t->instruction[2]].function = position->function;
    t->functions_start = min_u32(t->functions_start, t->at);
    t->frame.start = t->at;
}

static void end_function(const Translator *t, Position *position)
{
    position->function->end = t->at;
    position->function = NULL;
}

static void index_between_blocks(Translator *t, Position *position)
{
    if (!position->function && t->op == SpvOpFunction)
        start_function(t, position);
    else if (t->at < t->functions_start)
        index_declaration(t, position);
    else if (position->function && t->op == SpvOpLabel)
        start_block(t, position);
    else if (position->function && t->op == SpvOpFunctionParameter && !position->function->entry)
        note_parameter(t);
    else if (position->function && t->op == SpvOpFunctionEnd)
        end_function(t, position);
    else if (!is_debug(t))
        spirv_invalid(t, "the instruction is outside any block");
}

/* Returns whether it has a result. */
static bool check_form(Translator *t)
{
    if (t->op >= COUNT_OF(forms))
        return false;
    uint32_t length = forms[t->op].length;
    if ((length != 0) & (t->length != length))
        spirv_invalid(t, "the word count is %u, not %u", t->length, length);
    if (!forms[t->op].result_word)
        return false;
    uint32_t number = spirv_word(t, forms[t->op].result_word);
    Id *id = spirv_id(t, number);
    if (id->at)
        spirv_invalid(t, "id %u is already defined at word %u", number, id->at);
    id->at = t->at;
    return true;
}

void spirv_index(Translator *t)
{
    Position position = {0};
    t->ids = NEW_ZEROED(t->context, Id, t->bound);
    t->functions_start = t->word_count;
    LIST_RESERVE(t->context, t->decorations, t->word_count / TYPICAL_WORDS_PER_ENTRY);
    LIST_RESERVE(t->context, t->writes, t->word_count / TYPICAL_WORDS_PER_ENTRY);
    LIST_PUSH(t->context, t->decorations, (Decoration){0});

    for (uint32_t at = t->at; at < t->word_count; at += t->length) {
        spirv_seek(t, at);
        if (t->length == 0)
            spirv_invalid(t, "the word count is zero");
        if (t->length > t->word_count - at)
            spirv_invalid(t, "the module is cut short inside this instruction");
        bool has_result = check_form(t);
        if (position.label)
            index_in_block(t, &position, has_result);
        else
            index_between_blocks(t, &position);
    }

    if (position.function)
        spirv_invalid(t, "the module is cut short after this instruction, inside a function");
    if (!position.has_memory_model)
        context_fail(t->context, CODEGEN_INVALID_SPIRV, "the module ends at word %u without an OpMemoryModel",
                     t->word_count);
}
