/* Finds the entry point that a request means, and reads its execution modes. */
#include "codegen/request/head.h"
#include "codegen/spirv/translator.h"

uint32_t spirv_first_interface_word(const Translator *t)
{
    return 4 + (uint32_t)(strlen(spirv_string(t, 3)) / sizeof(uint32_t));
}

/* This comes before the index, which would stop at such a stage's capability or at one of its instructions. */
void spirv_refuse_other_stages(Translator *t)
{
    Module module = head_open(t->words, t->word_count * sizeof(uint32_t));
    size_t other = 0;
    for (Instruction entry = {0}; head_next_entry_point(&module, &entry);) {
        if (entry.length < 4 || (t->request->entry && !head_has_name(&module, &entry, t->request->entry)))
            continue;
        if (head_stage_kind(head_operand(&module, &entry, 1)) != CODEGEN_ANY_STAGE)
            return;
        other = other ? other : entry.at;
    }
    if (!other)
        return;
    spirv_seek(t, (uint32_t)other);
    spirv_unsupported_name(t, "the stage", NAMES_EXECUTION_MODEL, t->instruction[1]);
}

static _Noreturn void fail_entry_point(Translator *t, uint32_t matches)
{
    enum { MOST_LISTED = 6 };
    const CodegenStage *request = t->request;
    Text list = {.context = t->context};
    for (uint32_t i = 0; i < min_u32(t->entry_points.count, MOST_LISTED); i++) {
        spirv_seek(t, t->entry_points.items[i]);
        text_print(&list, "%s\"%.32s\"", i ? ", " : "", spirv_string(t, 3));
    }
    text_print(&list, "%s%c", t->entry_points.count > MOST_LISTED ? ", ..." : "", 0);

    const char *names = (const char *)list.bytes.items;
    if (matches && request->entry)
        context_fail(t->context, CODEGEN_INVALID_REQUEST,
                     "several entry points are named \"%.64s\", so say which stage is meant", request->entry);
    if (matches)
        context_fail(t->context, CODEGEN_INVALID_REQUEST, "the module has several entry points, so name one: %s",
                     names);
    if (request->kind != CODEGEN_ANY_STAGE)
        context_fail(t->context, CODEGEN_INVALID_REQUEST, "none of the entry points %s is the %s shader asked for",
                     names, stage_name(request->kind));
    context_fail(t->context, CODEGEN_INVALID_REQUEST, "the module has no entry point \"%.64s\"; it has %s",
                 request->entry, names);
}

void spirv_find_entry_point(Translator *t)
{
    const CodegenStage *request = t->request;
    if (t->entry_points.count == 0)
        context_fail(t->context, CODEGEN_INVALID_SPIRV, "the module ends at word %u without an OpEntryPoint",
                     t->word_count);

    uint32_t matches = 0;
    for (uint32_t i = 0; i < t->entry_points.count; i++) {
        spirv_seek(t, t->entry_points.items[i]);
        const char *name = spirv_string(t, 3);
        if (spirv_id(t, t->instruction[2])->kind != ID_FUNCTION)
            spirv_invalid(t, "function %u is missing; is the module cut short?", t->instruction[2]);
        if ((request->entry && strcmp(name, request->entry) != 0) ||
            (request->kind != CODEGEN_ANY_STAGE && head_stage_kind(t->instruction[1]) != request->kind))
            continue;
        matches++;
        t->entry_point = t->at;
    }
    if (matches == 0 || (matches > 1 && !(request->entry && request->kind != CODEGEN_ANY_STAGE)))
        fail_entry_point(t, matches);

    spirv_seek(t, t->entry_point);
    t->interface->stage = head_stage_kind(t->instruction[1]);
    if (t->interface->stage == CODEGEN_ANY_STAGE)
        spirv_unsupported_name(t, "the stage", NAMES_EXECUTION_MODEL, t->instruction[1]);
}

/* Our control flow keeps both of these promises anyway. The second is newer than our headers. */
static bool asks_for_reconvergence(uint32_t mode)
{
    enum { MAXIMALLY_RECONVERGES = 6023 };
    return mode == SpvExecutionModeSubgroupUniformControlFlowKHR || mode == MAXIMALLY_RECONVERGES;
}

/* These two return whether they know the mode. */
static bool read_compute_mode(Translator *t, uint32_t mode)
{
    if (mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId)
        return false;
    for (uint32_t axis = 0; axis < 3; axis++)
        t->interface->group_size[axis] =
            mode == SpvExecutionModeLocalSize ? spirv_word(t, 3 + axis) : spirv_constant(t, 3 + axis);
    return true;
}

static bool read_fragment_mode(FragmentInterface *fragment, uint32_t mode)
{
    switch (mode) {
    case SpvExecutionModeEarlyFragmentTests: fragment->tests_early = true; return true;
    case SpvExecutionModeDepthLess: fragment->depth_promise = DEPTH_LESS; return true;
    case SpvExecutionModeDepthGreater: fragment->depth_promise = DEPTH_GREATER; return true;
    case SpvExecutionModeOriginUpperLeft:
    case SpvExecutionModeDepthReplacing:
    case SpvExecutionModeDepthUnchanged:
    case SpvExecutionModeStencilRefReplacingEXT: return true;
    default: return false;
    }
}

static bool is_float_mode(uint32_t mode)
{
    return mode >= SpvExecutionModeDenormPreserve && mode <= SpvExecutionModeRoundingModeRTZ;
}

/* The two widths that share a mode must agree on it. `said` has a bit for each such choice that has been made. */
static void read_float_mode(Translator *t, uint32_t mode, unsigned *said)
{
    FloatMode *floats = &t->interface->float_mode;
    FloatGroup group = spirv_word(t, 3) == 32 ? FLOATS_32 : FLOATS_16_AND_64;
    t->b->is_steady = true;
    if (mode == SpvExecutionModeSignedZeroInfNanPreserve)
        return;

    bool is_rounding = mode >= SpvExecutionModeRoundingModeRTE;
    bool *choice = is_rounding          ? &floats->truncates[group]
                   : group == FLOATS_32 ? &floats->keeps_32_bit_denormals
                                        : &floats->flushes_other_denormals;
    bool value = is_rounding ? mode == SpvExecutionModeRoundingModeRTZ
                             : (mode == SpvExecutionModeDenormPreserve) == (group == FLOATS_32);
    unsigned bit = 1U << (2 * group + is_rounding);
    if (*said & bit && *choice != value)
        spirv_unsupported(t, "differing float controls for 16- and 64-bit floats, or for one width, are not supported");
    *said |= bit;
    *choice = value;
    t->must_flush |= mode == SpvExecutionModeDenormFlushToZero;
}

void spirv_read_float_modes(Translator *t)
{
    unsigned choices = 0;
    for (uint32_t i = 0; i < t->execution_modes.count; i++) {
        spirv_seek(t, t->execution_modes.items[i]);
        if (is_float_mode(spirv_word(t, 2)) && t->instruction[1] == t->words[t->entry_point + 2])
            read_float_mode(t, t->instruction[2], &choices);
    }
}

/* `source` is the instruction to blame. */
static void settle_group_size(Translator *t, uint32_t source)
{
    /* The built-in overrides the mode. Linking leaves one for each shader, and then ours is the one that agrees. */
    uint32_t *size = t->interface->group_size, of_mode[3] = {size[0], size[1], size[2]};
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

/* A function may be the entry point of several stages, and then has the modes of them all. */
void spirv_read_modes(Translator *t)
{
    Interface *interface = t->interface;
    uint32_t function = t->words[t->entry_point + 2], source = t->ids[function].at;
    t->b->has_own_float_mode = memcmp(&interface->float_mode, &(FloatMode){0}, sizeof(FloatMode)) != 0;
    for (uint32_t i = 0; i < t->execution_modes.count; i++) {
        spirv_seek(t, t->execution_modes.items[i]);
        uint32_t mode = spirv_word(t, 2);
        if (t->instruction[1] != function || asks_for_reconvergence(mode))
            continue;
        if (read_compute_mode(t, mode))
            source = t->at;
        else if (!read_fragment_mode(&interface->fragment, mode) && !is_float_mode(mode))
            spirv_unsupported_name(t, "the execution mode", NAMES_EXECUTION_MODE, mode);
    }

    if (interface_is_graphics(interface))
        memcpy(interface->group_size, (uint32_t[]){interface->wave, 1, 1}, sizeof interface->group_size);
    else
        settle_group_size(t, source);
}
