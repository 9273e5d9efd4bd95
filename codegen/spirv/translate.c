/*
 * The front end from top to bottom: declarations, the entry point, its body.
 *
 * Two choices cannot be made before the code that shows them wrong has been walked: whether an array can live in
 * registers, and whether a loop can be unrolled. The translator hopes for the best, and on the rare miss notes a hint
 * and starts again.
 */
#include "codegen/spirv/spirv.h"
#include "codegen/spirv/translator.h"

enum { MAX_ATTEMPTS = 8, WORDS_PER_NODE = 8 };

static void check_target(const Translator *t, uint32_t index)
{
    if (!spirv_id(t, spirv_word(t, index))->at)
        spirv_invalid(t, "id %u is never defined", t->instruction[index]);
}

static bool is_read_elsewhere_or_ignored(Translator *t)
{
    switch (t->op) {
    case SpvOpName:
    case SpvOpMemberName:
        /* Tools that strip code leave names behind, and those do no harm. */
        spirv_id(t, spirv_word(t, 1));
        spirv_string(t, t->op == SpvOpName ? 2 : 3);
        return true;
    case SpvOpString: spirv_string(t, 2); return true;
    case SpvOpExtension: spirv_string(t, 1); return true;
    case SpvOpEntryPoint:
        for (uint32_t i = 4 + strlen(spirv_string(t, 3)) / sizeof(uint32_t); i < t->length; i++)
            check_target(t, i);
        return true;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
    case SpvOpDecorate:
    case SpvOpMemberDecorate: check_target(t, 1); return true;
    case SpvOpNop:
    case SpvOpSourceContinued:
    case SpvOpSource:
    case SpvOpSourceExtension:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpModuleProcessed:
    case SpvOpExtInstImport:
    case SpvOpMemoryModel:
    case SpvOpCapability:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
    case SpvOpDecorationGroup:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate: return true;
    default: return false;
    }
}

static _Noreturn void fail_instruction(const Translator *t)
{
    if (t->op <= SpvOpFunctionEnd || (t->op >= SpvOpDecorate && t->op <= SpvOpGroupMemberDecorate) ||
        !t->frame.function)
        spirv_misplaced(t);
    spirv_unsupported(t, "the instruction is not supported in a compute shader");
}

static void run_extended_instruction(Translator *t)
{
    const Id *set = spirv_id(t, spirv_word(t, 3));
    if (set->kind == ID_GLSL_SET) {
        spirv_glsl450(t);
    } else if (set->kind == ID_UNKNOWN_SET) {
        spirv_seek(t, set->at);
        spirv_unsupported(t, "the instruction set \"%.64s\" is not supported", spirv_string(t, 2));
    } else if (set->kind != ID_NON_SEMANTIC_SET) {
        spirv_invalid(t, "id %u is not an instruction set", t->instruction[3]);
    }
}

void spirv_run_instruction(Translator *t)
{
    if (spirv_alu(t) || spirv_memory_op(t) || spirv_pointer_op(t) || spirv_composite(t))
        return;
    if (t->op == SpvOpExtInst)
        run_extended_instruction(t);
    else if (t->op == SpvOpVariable)
        spirv_declare_variable(t);
    else if (t->op == SpvOpFunctionCall)
        spirv_call(t);
    else if (t->op != SpvOpLine && t->op != SpvOpNoLine && t->op != SpvOpNop && !spirv_is_non_semantic(t) &&
             !(spirv_matrix(t) || spirv_synchronise(t) || spirv_image(t) || spirv_subgroup(t)))
        fail_instruction(t);
}

static void read_declarations(Translator *t, uint32_t first)
{
    for (uint32_t at = first; at < t->functions_start; at += t->words[at] >> SpvWordCountShift) {
        spirv_seek(t, at);
        if (t->op == SpvOpVariable)
            spirv_declare_variable(t);
        else if (!is_read_elsewhere_or_ignored(t) && !spirv_declare_constant(t) && !spirv_declare_type(t) &&
                 !spirv_is_non_semantic(t))
            fail_instruction(t);
    }
}

static _Noreturn void fail_entry_point(Translator *t)
{
    enum { MOST_LISTED = 6 };
    Text names = {.context = t->context};
    for (uint32_t i = 0; i < min_u32(t->entry_points.count, MOST_LISTED); i++) {
        spirv_seek(t, t->entry_points.items[i]);
        text_print(&names, "%s\"%.32s\"", i ? ", " : "", spirv_string(t, 3));
    }
    text_print(&names, "%s%c", t->entry_points.count > MOST_LISTED ? ", ..." : "", 0);
    if (t->stage->entry)
        context_fail(t->context, CODEGEN_INVALID_REQUEST, "the module has no entry point \"%.64s\"; it has %s",
                     t->stage->entry, (const char *)names.bytes.items);
    context_fail(t->context, CODEGEN_INVALID_REQUEST, "the module has several entry points, so name one: %s",
                 (const char *)names.bytes.items);
}

/* Stages may share a name; then the compute shader is meant. Returns the function's id. */
static uint32_t find_entry_point(Translator *t)
{
    if (t->entry_points.count == 0)
        context_fail(t->context, CODEGEN_INVALID_SPIRV, "the module ends at word %u without an OpEntryPoint",
                     t->word_count);

    uint32_t found = 0;
    for (uint32_t i = 0; i < t->entry_points.count; i++) {
        spirv_seek(t, t->entry_points.items[i]);
        const char *name = spirv_string(t, 3);
        if (spirv_id(t, t->instruction[2])->kind != ID_FUNCTION)
            spirv_invalid(t, "function %u is missing; is the module cut short?", t->instruction[2]);
        bool matches = t->stage->entry ? strcmp(name, t->stage->entry) == 0 : t->entry_points.count == 1;
        if (matches && (!found || t->instruction[1] == SpvExecutionModelGLCompute))
            found = t->at;
    }
    if (!found)
        fail_entry_point(t);

    spirv_seek(t, found);
    if (t->instruction[1] != SpvExecutionModelGLCompute)
        spirv_unsupported_name(t, "the stage", NAMES_EXECUTION_MODEL, t->instruction[1]);
    return t->instruction[2];
}

/* Our control flow keeps both of these promises anyway. The second is newer than our headers. */
static bool asks_for_reconvergence(uint32_t mode)
{
    enum { MAXIMALLY_RECONVERGES = 6023 };
    return mode == SpvExecutionModeSubgroupUniformControlFlowKHR || mode == MAXIMALLY_RECONVERGES;
}

static void read_group_size(Translator *t, uint32_t entry)
{
    uint32_t *size = t->interface->group_size, source = t->ids[entry].at;
    for (uint32_t i = 0; i < t->execution_modes.count; i++) {
        spirv_seek(t, t->execution_modes.items[i]);
        uint32_t mode = spirv_word(t, 2);
        if (t->instruction[1] != entry || asks_for_reconvergence(mode))
            continue;
        if (mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId)
            spirv_unsupported_name(t, "the execution mode", NAMES_EXECUTION_MODE, mode);
        for (uint32_t axis = 0; axis < 3; axis++)
            size[axis] = mode == SpvExecutionModeLocalSize ? spirv_word(t, 3 + axis) : spirv_constant(t, 3 + axis);
        source = t->at;
    }

    /* The built-in overrides the mode. Linking leaves one for each shader, and then ours is the one that agrees. */
    uint32_t of_mode[3] = {size[0], size[1], size[2]};
    for (uint32_t i = 0; i < t->group_size_ids.count; i++) {
        const Id *built_in = &t->ids[t->group_size_ids.items[i]];
        source = built_in->at;
        for (uint32_t axis = 0; axis < 3; axis++)
            size[axis] = ir_node(t->b->shader, built_in->scalars[axis])->imm;
        if (memcmp(size, of_mode, sizeof of_mode) == 0)
            break;
    }

    spirv_seek(t, source);
    if (!size[0] || !size[1] || !size[2])
        spirv_invalid(t, "the workgroup size is missing or zero");
    if ((uint64_t)saturate_u32((uint64_t)size[0] * size[1]) * size[2] > ABI_MAX_GROUP_SIZE)
        spirv_fail(t, CODEGEN_LIMIT, "the workgroup size %u x %u x %u exceeds the limit of %d invocations", size[0],
                   size[1], size[2], ABI_MAX_GROUP_SIZE);
}

/* Returns false if the hints have changed, and the result is of no use. */
static bool attempt(Shader *shader, const CodegenStage *stage, Hints *hints)
{
    *shader->interface = (Interface){.wave = shader->interface->wave, .kernarg_size = ABI_PUSH_OFFSET};
    *shader = (Shader){.context = shader->context, .interface = shader->interface};
    Builder builder;
    Translator translator = {.context = shader->context,
                             .stage = stage,
                             .interface = shader->interface,
                             .b = &builder,
                             .hints = hints,
                             .copies = 1,
                             .shuffle_area = UNPLACED};
    Translator *t = &translator;

    spirv_read_header(t);
    uint32_t first_instruction = t->at;
    if (!hints->of_id)
        hints->of_id = NEW_ZEROED(t->context, uint8_t, t->bound);
    spirv_index(t);
    uint32_t entry = find_entry_point(t);

    ir_start(t->b, shader, t->word_count / WORDS_PER_NODE);
    read_declarations(t, first_instruction);
    read_group_size(t, entry);
    spirv_lay_out_bindings(t);
    spirv_run_entry_point(t, entry);
    return !t->must_retry;
}

void spirv_translate(Shader *shader, const CodegenStage *stage)
{
    Hints *hints = NEW_ZEROED(shader->context, Hints, 1);
    (void)setjmp(hints->retry);
    while (hints->attempt++ < MAX_ATTEMPTS)
        if (attempt(shader, stage, hints))
            return;
    context_fail(shader->context, CODEGEN_LIMIT, "the shader's variables found no layout in the limit of %d attempts",
                 MAX_ATTEMPTS);
}
