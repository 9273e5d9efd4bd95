/*
 * An Invariant output must have the same bits in every shader that computes it in the same way. Whether a product is
 * fused with a sum depends on its other uses, so nothing that can reach such an output is fused. The builder has
 * already held back its float algebra.
 */
#include "codegen/graphics/graphics.h"

void keep_invariant(Stage *vertex)
{
    Shader *shader = &vertex->shader;

    WordList pending = {0};
    for (uint32_t port = 0; port < PORT_COUNT; port++)
        if (vertex->outputs[port].is_invariant)
            LIST_PUSH(shader->context, pending, vertex->outputs[port].value);

    if (!pending.count)
        return;

    /* Branches and private memory may carry a value there too. */
    for (Value value = 1; value < shader->nodes.count; value++) {
        const Node *node = ir_node(shader, value);
        if (node->op == IR_IF || (node->op == IR_STORE && ir_space(shader, node) == SPACE_SCRATCH))
            LIST_PUSH(shader->context, pending, value);
    }

    bool *is_seen = NEW_ZEROED(shader->context, bool, shader->nodes.count);
    while (pending.count) {
        Value value = pending.items[--pending.count];
        Node *node = ir_node(shader, value);
        if (is_seen[value])
            continue;
        is_seen[value] = true;
        if (node->flags & NODE_STEADY)
            node->flags |= NODE_EXACT;
        uint32_t count;
        const Value *operands = ir_operands(shader, node, &count);
        for (uint32_t i = 0; i < count; i++)
            LIST_PUSH(shader->context, pending, operands[i]);
    }
}
