/* Which kind of stage a request means, where a module has several entry points or a pair comes in either order. */
#include "codegen/request/head.h"

enum { COMPUTE = 1 << CODEGEN_COMPUTE, VERTEX = 1 << CODEGEN_VERTEX, FRAGMENT = 1 << CODEGEN_FRAGMENT };

/* A bit for each kind that the stage could be. Without a name, an entry point must be the only one of its kind. */
static unsigned possible_kinds(const CodegenStage *stage, bool is_alone)
{
    if (stage->kind != CODEGEN_ANY_STAGE)
        return stage->kind <= CODEGEN_FRAGMENT ? 1U << stage->kind : 0;
    Module module = head_open(stage->spirv, stage->spirv_size);
    unsigned kinds = 0, count = 0;
    for (Instruction entry = {0}; head_next_entry_point(&module, &entry); count++)
        if (!stage->entry || head_has_name(&module, &entry, stage->entry))
            kinds |= 1U << head_stage_kind(head_operand(&module, &entry, 1));
    return is_alone && !stage->entry && count > 1 ? 0 : kinds & (COMPUTE | VERTEX | FRAGMENT);
}

/* A compute shader wins a shared name. */
static void settle(CodegenStage *stage, unsigned kinds)
{
    if (kinds & COMPUTE)
        stage->kind = CODEGEN_COMPUTE;
    else if (kinds == VERTEX || kinds == FRAGMENT)
        stage->kind = kinds == VERTEX ? CODEGEN_VERTEX : CODEGEN_FRAGMENT;
}

void codegen_settle_stages(CodegenStage *stages, size_t count)
{
    if (count == 1)
        settle(stages, possible_kinds(stages, true));
    if (count != 2)
        return;

    unsigned first = possible_kinds(&stages[0], false), second = possible_kinds(&stages[1], false);
    if (first & VERTEX && second & FRAGMENT) {
        first = VERTEX;
        second = FRAGMENT;
    } else if (first & FRAGMENT && second & VERTEX) {
        CodegenStage vertex = stages[1];
        stages[1] = stages[0];
        stages[0] = vertex;
        first = VERTEX;
        second = FRAGMENT;
    }
    settle(&stages[0], first);
    settle(&stages[1], second);
}
