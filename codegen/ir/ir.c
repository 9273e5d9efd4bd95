#include "codegen/ir/ir.h"

#include <math.h>

enum {
    PURE = IR_PURE,
    ALU = IR_PURE | IR_EVALUATES,
    FLOAT = ALU | IR_VECTOR_ONLY,
    COMMUTES = IR_COMMUTES,
    COMPARES = IR_COMPARES,
    VECTOR_ONLY = IR_VECTOR_ONLY,
    DIVERGES = IR_DIVERGES,
    YIELDS_UNIFORM = IR_YIELDS_UNIFORM,
    EFFECT = IR_EFFECT,
    MARKER = IR_MARKER,
    LISTED = IR_LISTED,
    NARROWS = IR_NARROWS,
};

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define OP(name, operands, traits) {#name, operands},
#include "codegen/ir/ops.def"
#undef OP
};

const uint16_t ir_traits[IR_OP_COUNT] = {
#define OP(name, operands, traits) traits,
#include "codegen/ir/ops.def"
#undef OP
};

Value ir_phi_operand(const Shader *shader, const Node *phi, uint32_t edge)
{
    uint32_t count, low = 0;
    const Value *operands = ir_operands(shader, phi, &count);
    for (uint32_t high = count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(operands[count + middle] <= edge ? &low : &high) = middle;
    }
    return operands[low];
}

/* A loop that turned out never to repeat has become a block. */
static uint32_t nearest_true_loop(const Shader *shader, uint32_t loop)
{
    while (loop && ir_region(shader, loop)->kind != IR_LOOP)
        loop = ir_region(shader, loop)->outer_loop;
    return loop;
}

uint32_t ir_loop_of(const Shader *shader, Value value)
{
    return nearest_true_loop(shader, shader->blocks.items[ir_node(shader, value)->block].loop);
}

uint32_t ir_outer_loop(const Shader *shader, uint32_t loop)
{
    return nearest_true_loop(shader, ir_region(shader, loop)->outer_loop);
}

uint32_t ir_identity(IrOp op)
{
    switch (op) {
    case IR_MUL: return 1;
    case IR_AND:
    case IR_UMIN: return UINT32_MAX;
    case IR_SMIN: return INT32_MAX;
    case IR_SMAX: return SIGN_BIT;
    case IR_FMUL: return float_bits(1);
    case IR_FMIN: return float_bits(INFINITY);
    case IR_FMAX: return float_bits(-INFINITY);
    default: return 0;
    }
}

Part ir_part_of(const Shader *shader, Value value)
{
    const Node *node = ir_node(shader, value);
    if (!ir_has(node->op, IR_NARROWS) || node->type != IR_B32 || !ir_is(shader, node->args[1], IR_CONST))
        return (Part){0};
    uint32_t offset = ir_node(shader, node->args[1])->imm, width = 0;
    if (node->op == IR_AND && is_low_mask(offset)) {
        width = 32 - leading_zeros(offset);
        offset = 0;
    } else if (node->op == IR_SHR || node->op == IR_SAR) {
        width = 32 - offset;
    } else if ((node->op == IR_UBFE || node->op == IR_SBFE) && ir_is(shader, node->args[2], IR_CONST)) {
        width = ir_node(shader, node->args[2])->imm;
    }
    if ((width != 8 && width != 16) || offset % width || offset >= 32)
        return (Part){0};
    return (Part){node->args[0], (uint8_t)(offset / 8), (uint8_t)(width / 8),
                  node->op == IR_SAR || node->op == IR_SBFE};
}
