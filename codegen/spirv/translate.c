/*
 * The front end from top to bottom: each module's declarations, the layout that they share, the entry points' bodies.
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
        for (uint32_t i = spirv_first_interface_word(t); i < t->length; i++)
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
    spirv_unsupported(t, "the instruction is not supported");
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

static void run_other_instruction(Translator *t)
{
    if (spirv_alu(t) || spirv_composite(t) || spirv_pointer_op(t))
        return;
    if (t->context->explains)
        spirv_note_line(t);
    if (t->op == SpvOpExtInst)
        run_extended_instruction(t);
    else if (t->op != SpvOpLine && t->op != SpvOpNoLine && t->op != SpvOpNop && !spirv_is_non_semantic(t) &&
             !(spirv_matrix(t) || spirv_synchronise(t) || spirv_image(t) || spirv_subgroup(t) || spirv_fragment_op(t) ||
               spirv_address_op(t)))
        fail_instruction(t);
}

/* Most of a module only moves values about. */
void spirv_run_instruction(Translator *t)
{
    switch (t->op) {
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpCopyMemory: spirv_memory_op(t); break;
    case SpvOpAccessChain: spirv_pointer_op(t); break;
    case SpvOpVariable: spirv_declare_variable(t); break;
    case SpvOpFunctionCall: spirv_call(t); break;
    default: run_other_instruction(t);
    }
}

static void read_declaration(Translator *t)
{
    if (t->op == SpvOpVariable)
        spirv_declare_variable(t);
    else if (!is_read_elsewhere_or_ignored(t) && !spirv_declare_constant(t) && !spirv_declare_type(t) &&
             !spirv_is_non_semantic(t))
        fail_instruction(t);
}

/* One that fails for want of a capability leaves its id undefined, which matters only if the entry point uses it. */
static void try_declaration(Translator *t)
{
    jmp_buf skip;
    t->skip = &skip;
    if (setjmp(skip) == 0)
        read_declaration(t);
    t->skip = NULL;
}

static void read_declarations(Translator *t, uint32_t first)
{
    for (uint32_t at = first; at < t->functions_start; at += t->words[at] >> SpvWordCountShift) {
        spirv_seek(t, at);
        (t->lacking.count ? try_declaration : read_declaration)(t);
    }
}

/* Reads all that comes before the functions. */
static void open_module(Translator *t)
{
    spirv_read_header(t);
    uint32_t first_instruction = t->at;
    if (!t->hints->of_id)
        t->hints->of_id = NEW_ZEROED(t->context, uint8_t, t->bound);
    spirv_refuse_other_stages(t);
    spirv_index(t);
    context_lap(t->context, PASS_INDEX);
    spirv_find_entry_point(t);

    ir_start(t->b, &t->stage->shader, t->word_count / WORDS_PER_NODE);
    spirv_read_float_modes(t);
    read_declarations(t, first_instruction);
    spirv_read_modes(t);
    context_lap(t->context, PASS_DECLARE);
}

static Translator start_stage(Context *context, const CodegenStage *request, Stage *stage, const PipelineState *state)
{
    memset(stage, 0, sizeof *stage);
    stage->interface.wave = request->wave ? request->wave : CODEGEN_DEFAULT_WAVE;
    stage->interface.state = state;
    stage->interface.kernarg_size = ABI_PUSH_OFFSET;
    stage->shader = (Shader){.context = context, .interface = &stage->interface};
    return (Translator){.context = context,
                        .request = request,
                        .stage = stage,
                        .interface = &stage->interface,
                        .b = &stage->builder,
                        .copies = 1,
                        .shuffle_area = UNPLACED};
}

/* Returns false if the hints have changed, and the result is of no use. */
static bool attempt(Translator *translators, size_t count, PipelineState *state)
{
    for (size_t i = 0; i < count; i++)
        open_module(&translators[i]);
    if (count == 2) {
        CodegenStageKind first = translators[0].interface->stage, second = translators[1].interface->stage;
        if (first != CODEGEN_VERTEX || second != CODEGEN_FRAGMENT)
            context_fail(translators->context, CODEGEN_INVALID_REQUEST,
                         "a %s and a %s shader cannot form a pipeline; a pair is a vertex and a fragment shader",
                         stage_name(first), stage_name(second));
        translators[1].stage->feeder = translators[0].stage;
        translators[0].is_linked = translators[1].is_linked = true;
    }
    spirv_bind_variables(translators, count, state);
    context_lap(translators->context, PASS_DECLARE);

    bool must_retry = false;
    for (size_t i = 0; i < count; i++) {
        spirv_run_entry_point(&translators[i]);
        must_retry |= translators[i].must_retry;
    }
    context_lap(translators->context, PASS_BUILD);
    return !must_retry;
}

void spirv_translate(Context *context, const CodegenStage *requests, Stage *stages, size_t count, PipelineState *state)
{
    Hints *hints = NEW_ZEROED(context, Hints, count);
    jmp_buf retry;
    (void)setjmp(retry);
    while (hints->attempt < MAX_ATTEMPTS) {
        Translator translators[MAX_STAGES];
        for (size_t i = 0; i < count; i++) {
            translators[i] = start_stage(context, &requests[i], &stages[i], state);
            translators[i].hints = &hints[i];
            hints[i].retry = &retry;
            hints[i].attempt++;
        }
        if (attempt(translators, count, state))
            return;
    }
    context_fail(context, CODEGEN_LIMIT, "the shader's variables found no layout in the limit of %d attempts",
                 MAX_ATTEMPTS);
}
