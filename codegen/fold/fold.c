/* Which rules an operation has, and the two that many share. */
#include "codegen/fold/fold.h"

static const struct {
    FoldRule *rule;
    bool associates;
} folds[IR_OP_COUNT] = {
    [IR_ADD] = {fold_add, true},
    [IR_SUB] = {fold_sub, false},
    [IR_MUL] = {fold_mul, true},
    [IR_UMULH] = {fold_umulh, false},
    [IR_AND] = {fold_and, true},
    [IR_OR] = {fold_or, true},
    [IR_XOR] = {fold_xor, true},
    [IR_NOT] = {fold_not, false},
    [IR_SHL] = {fold_shift, false},
    [IR_SHR] = {fold_shift, false},
    [IR_SAR] = {fold_shift, false},
    [IR_UMIN] = {fold_extreme, true},
    [IR_UMAX] = {fold_extreme, true},
    [IR_SMIN] = {fold_extreme, true},
    [IR_SMAX] = {fold_extreme, true},
    [IR_UBFE] = {fold_field, false},
    [IR_SBFE] = {fold_field, false},
    [IR_UCMP] = {fold_compare, false},
    [IR_SCMP] = {fold_compare, false},
    [IR_SELECT] = {fold_select, false},
    [IR_FNEG] = {fold_sign, false},
    [IR_FABS] = {fold_sign, false},
    [IR_FADD] = {fold_fadd, false},
    [IR_FMUL] = {fold_fmul, false},
    [IR_FMA] = {fold_fma, false},
    [IR_FMIN] = {fold_float_extreme, false},
    [IR_FMAX] = {fold_float_extreme, false},
    [IR_FSAT] = {fold_idempotent, false},
    [IR_FLOOR] = {fold_idempotent, false},
    [IR_CEIL] = {fold_idempotent, false},
    [IR_TRUNC] = {fold_idempotent, false},
    [IR_ROUND_EVEN] = {fold_idempotent, false},
    [IR_RCP] = {fold_rcp, false},
    [IR_HALF_ADD] = {fold_half_arithmetic, false},
    [IR_HALF_MUL] = {fold_half_arithmetic, false},
    [IR_JOIN] = {fold_join, false},
    [IR_TO_HALF] = {fold_to_half, false},
    [IR_F2U] = {fold_float_to_integer, false},
    [IR_F2S] = {fold_float_to_integer, false},
    [IR_S2F] = {fold_signed_to_float, false},
};

/* (x op a) op b = x op (a op b). The flags stay behind: they promised nothing about the new operands. */
static Value merge_constants(const Fold *f)
{
    IrOp op = f->node->op;
    uint32_t inner;
    if (f->constant == ir_identity(op))
        return f->x.value;
    if (!term_has_constant(f, &f->x, op, &inner))
        return NO_VALUE;
    return ir_with_constant(f->b, op, f->x.node->args[0], ir_evaluate(op, 0, (uint32_t[3]){inner, f->constant}));
}

/* op(c ? a : b, k) = c ? op(a, k) : op(b, k), for constants a, b and k. */
static Value apply_to_both_arms(const Fold *f)
{
    const Shader *shader = f->b->shader;
    const Value *select = f->x.node->args;
    if (!ir_is(shader, select[1], IR_CONST) || !ir_is(shader, select[2], IR_CONST))
        return NO_VALUE;

    Value arms[2];
    for (int i = 0; i < 2; i++) {
        uint32_t args[3] = {ir_node(shader, select[1 + i])->imm, f->constant};
        arms[i] = ir_typed_constant(f->b, f->node->type, ir_evaluate(f->node->op, f->node->imm, args));
    }
    return ir_select(f->b, select[0], arms[0], arms[1]);
}

Value fold_node(Builder *b, const Node *node)
{
    Fold f = {.b = b, .node = node};
    f.x = fold_term(&f, node->args[0]);
    f.y = fold_term(&f, node->args[1]);
    f.has_constant = f.y.node->op == IR_CONST;
    f.constant = f.y.node->imm;

    Value folded = NO_VALUE;
    if (f.has_constant && folds[node->op].associates)
        folded = merge_constants(&f);
    if (!folded && f.x.node->op == IR_SELECT && ir_ops[node->op].operand_count == 1 + f.has_constant &&
        ir_may_evaluate(b, node->op))
        folded = apply_to_both_arms(&f);
    if (!folded && folds[node->op].rule)
        folded = folds[node->op].rule(&f);
    return folded;
}
