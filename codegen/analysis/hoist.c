/*
 * Moves arithmetic that gives the same in every round to just before its loop. Only the list of live code changes, and
 * the node's block. Each result then holds a register throughout, so this is for innermost loops, and has a budget.
 */
#include "codegen/analysis/analysis.h"

enum { MOST_HOISTED = 12 };

static bool is_invariant(const Shader *shader, const Node *node, uint32_t loop)
{
    /* A mask is dearer to keep than to make, and a change of sign is free in its user. */
    if (!ir_has(node->op, IR_EVALUATES) || node->type != IR_B32 || node->op == IR_FNEG || node->op == IR_FABS)
        return false;
    for (unsigned i = 0; i < ir_ops[node->op].operand_count; i++)
        if (ir_loop_of(shader, node->args[i]) == loop)
            return false;
    return true;
}

/* `code` runs from the loop's marker to its end. What an if holds may never run, and stays. */
static void hoist_from(const Shader *shader, Value *code, uint32_t count)
{
    Node marker = *ir_node(shader, code[0]);
    uint32_t hoisted = 0, open_ifs = 0;
    for (uint32_t at = 1; at < count && hoisted < MOST_HOISTED; at++) {
        Value value = code[at];
        Node *node = ir_node(shader, value);
        open_ifs += node->op == IR_IF;
        open_ifs -= node->op == IR_END && ir_region(shader, node->imm)->kind == IR_IF;
        if (open_ifs || !is_invariant(shader, node, marker.imm))
            continue;
        node->block = marker.block;
        memmove(code + hoisted + 1, code + hoisted, (at - hoisted) * sizeof *code);
        code[hoisted++] = value;
    }
}

void hoist_invariants(const Shader *shader, Analysis *analysis)
{
    if (!analysis->has_loops || !context_wants(shader->context, OPT_HOIST))
        return;
    Value *code = analysis->code.items, *latest_loop = NULL;
    for (Value *at = code; at < code + analysis->code.count; at++) {
        const Node *node = ir_node(shader, *at);
        if (node->op == IR_LOOP) {
            latest_loop = at;
        } else if (node->op == IR_END && latest_loop && node->imm == ir_node(shader, *latest_loop)->imm) {
            hoist_from(shader, latest_loop, (uint32_t)(at - latest_loop));
            latest_loop = NULL;
        }
    }
}
