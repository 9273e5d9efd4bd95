/* Gathers the live loads that selection may merge. */
#include "codegen/analysis/analysis.h"

enum { GROUP_BYTES = 64 * sizeof(uint32_t), MAX_SEARCHED = 4 };

static uint32_t find_group(const Shader *shader, const Analysis *analysis, const Node *load, Value latest_write)
{
    uint32_t index = analysis->group_of[load->args[0]];
    for (int searched = 0; index && searched < MAX_SEARCHED; searched++) {
        const LoadGroup *group = &analysis->groups.items[index];
        if (group->first < latest_write)
            break;
        if (load->imm - group->base < GROUP_BYTES && ir_node(shader, group->first)->block == load->block)
            return index;
        index = group->older;
    }
    return 0;
}

/* An address's own entry of `group_of` is its newest group. */
static void join_group(const Shader *shader, Analysis *analysis, Value value, Value latest_write)
{
    const Node *load = ir_node(shader, value);
    uint32_t index = find_group(shader, analysis, load, latest_write);
    if (!index) {
        index = analysis->groups.count;
        LIST_PUSH(shader->context, analysis->groups,
                  (LoadGroup){.base = load->imm - load->imm % GROUP_BYTES,
                              .first = value,
                              .last = value,
                              .older = analysis->group_of[load->args[0]]});
        analysis->group_of[load->args[0]] = index;
    }

    LoadGroup *group = &analysis->groups.items[index];
    group->dwords |= 1ULL << (load->imm - group->base) / sizeof(uint32_t);
    analysis->group_of[value] = index;
    analysis->next_in_group[group->last] = value;
    analysis->next_in_group[value] = NO_VALUE;
    group->last = value;
}

void analyse_load_groups(const Shader *shader, Analysis *analysis)
{
    Context *context = shader->context;
    analysis->group_of = NEW_ZEROED(context, uint32_t, shader->nodes.count);
    analysis->next_in_group = NEW(context, Value, shader->nodes.count);
    LIST_PUSH(context, analysis->groups, (LoadGroup){0});
    if (!context_wants(context, OPT_MERGE_MEMORY) || !context_wants(context, OPT_NUMBER_VALUES))
        return;

    Value latest_write[SPACE_COUNT] = {NO_VALUE};
    for (uint32_t i = 0; i < analysis->globals.count; i++)
        if (ir_is(shader, analysis->globals.items[i], IR_LOAD))
            join_group(shader, analysis, analysis->globals.items[i], NO_VALUE);
    for (uint32_t i = 0; i < analysis->code.count; i++) {
        Value value = analysis->code.items[i];
        const Node *node = ir_node(shader, value);
        if (node->op == IR_LOAD && !(node->flags & NODE_COHERENT) && !node->aux && node->imm % sizeof(uint32_t) == 0)
            join_group(shader, analysis, value, latest_write[ir_space(shader, node)]);
        else if (node->op == IR_STORE || node->op == IR_ATOMIC)
            latest_write[ir_space(shader, node)] = value;
        else if (ir_has(node->op, IR_EFFECT))
            latest_write[SPACE_BUFFER] = latest_write[SPACE_SHARED] = value;
    }
}
