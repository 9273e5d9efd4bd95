/* The IR as text, indented by region. */
#include <ctype.h>

#include "codegen/ir/ir.h"

enum { MAX_INDENT = 32 };

static void print_operand(const Shader *shader, Value value, Text *text)
{
    const Node *node = ir_node(shader, value);
    if (node->op == IR_CONST)
        text_print(text, node->imm < 4096 ? " %u" : " 0x%x", node->imm);
    else if (node->op == IR_UNDEF || !value)
        text_print(text, value ? " undef" : " -");
    else
        text_print(text, " %%%u", value);
}

static void print_node(const Shader *shader, Value value, Text *text)
{
    static const char *const types[] = {
        [IR_BOOL] = ":bool", [IR_B32] = "", [IR_B64] = ":x2", [IR_B128] = ":x4", [IR_B256] = ":x8"};
    const Node *node = ir_node(shader, value);
    if (node->type != IR_VOID || node->op == IR_ADDRESS)
        text_print(text, "%%%u%s = ", value, node->type ? types[node->type] : "");
    for (const char *c = ir_ops[node->op].name; *c; c++)
        text_print(text, "%c", tolower(*c));
    if (node->aux)
        text_print(text, ".%u", node->aux);

    uint32_t count;
    const Value *operands = ir_operands(shader, node, &count);
    for (uint32_t i = 0; i < count; i++)
        print_operand(shader, operands[i], text);
    if (node->imm)
        text_print(text, " #%u", node->imm);
    text_print(text, "%s%s%s", node->flags & NODE_EXACT ? " exact" : "", node->flags & NODE_NO_WRAP ? " nowrap" : "",
               node->flags & NODE_COHERENT ? " coherent" : "");

    const Facts *facts = ir_facts(shader, value);
    if (facts->zeros | facts->ones)
        text_print(text, "  ; zeros 0x%x, ones 0x%x, max %u", facts->zeros, facts->ones, facts->max);
    text_print(text, "\n");
}

void ir_print(const Shader *shader, const uint32_t *uses, Text *text)
{
    uint32_t depth = 0;
    for (Value value = 1; value < shader->nodes.count; value++) {
        IrOp op = ir_node(shader, value)->op;
        if (!uses[value] || op == IR_CONST || op == IR_UNDEF)
            continue;
        depth -= op == IR_END || op == IR_ELSE;
        text_print(text, "%*s", (int)(2 * min_u32(depth, MAX_INDENT)), "");
        print_node(shader, value, text);
        depth += op == IR_BLOCK || op == IR_LOOP || op == IR_IF || op == IR_ELSE;
    }
}
