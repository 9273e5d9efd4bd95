/*
 * 64-bit floats. They use the ordinary float operations, on values of type B64, so every formula serves both widths. A
 * 32-bit operand among them, such as a formula's constant, is widened here.
 *
 * Variables, phis and memory see only the two dwords. A PAIR joins those, and vanishes where it meets their EXTRACTs.
 */
#include <math.h>

#include "codegen/fold/fold.h"

Value ir_pair(Builder *b, Value low, Value high)
{
    b->has_pairs = true;
    low = ir_visible(b, low);
    high = ir_visible(b, high);
    const Node *x = ir_node(b->shader, low), *y = ir_node(b->shader, high);
    if (x->op == IR_EXTRACT && y->op == IR_EXTRACT && x->args[0] == y->args[0] && x->imm == 0 && y->imm == 1 &&
        ir_type(b, x->args[0]) == IR_B64)
        return x->args[0];
    return ir_build(b, (Node){.op = IR_PAIR, .type = IR_B64, .args = {low, high}});
}

Value ir_dword_of(Builder *b, Value pair, uint32_t dword)
{
    Node node = *ir_node(b->shader, pair);
    if (node.op == IR_PAIR)
        return node.args[dword];
    if (node.op != IR_FNEG && node.op != IR_FABS)
        return ir_extract(b, pair, dword);
    Value part = ir_dword_of(b, node.args[0], dword);
    return dword ? ir_unary(b, node.op, part) : part;
}

static bool is_constant(const Builder *b, Value pair, double *x)
{
    const Node *node = ir_node(b->shader, pair), *low = ir_node(b->shader, node->args[0]);
    if (node->op != IR_PAIR || low->op != IR_CONST || !ir_is(b->shader, node->args[1], IR_CONST))
        return false;
    uint64_t bits = (uint64_t)ir_node(b->shader, node->args[1])->imm << 32 | low->imm;
    memcpy(x, &bits, sizeof bits);
    return true;
}

Value ir_to_double(Builder *b, Value x, NumberKind from)
{
    const Node *node = ir_node(b->shader, x);
    b->has_pairs = true;
    if (node->type == IR_B64)
        return x;
    bool is_denormal = from == NUMBER_FLOAT && fpclassify(bits_float(node->imm)) == FP_SUBNORMAL;
    if (node->op != IR_CONST || (is_denormal && b->has_own_float_mode))
        return ir_build(b, (Node){.op = IR_TO_DOUBLE, .type = IR_B64, .imm = from, .args = {x}});

    double number = from == NUMBER_UINT   ? node->imm
                    : from == NUMBER_SINT ? (double)(int32_t)node->imm
                                          : bits_float(node->imm);
    number = isnan(number) ? NAN : is_denormal ? copysign(0, number) : number;
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    Value low = ir_constant(b, (uint32_t)bits);
    return ir_pair(b, low, ir_constant(b, (uint32_t)(bits >> 32)));
}

Value ir_from_double(Builder *b, Value x, NumberKind to)
{
    double number;
    if (to == NUMBER_FLOAT && !b->has_own_float_mode && is_constant(b, x, &number))
        return ir_constant(b, ir_rounded(number));
    return ir_build(b, (Node){.op = IR_FROM_DOUBLE, .type = IR_B32, .imm = to, .args = {x}});
}

/* Rounding twice could go wrong at a tie, unless the first result is made odd whenever it is inexact. */
Value ir_double_for_half(Builder *b, Value x)
{
    Value rounded = ir_from_double(b, x, NUMBER_FLOAT);
    Value before = ir_unary(b, IR_FABS, x), after = ir_unary(b, IR_FABS, ir_to_double(b, rounded, NUMBER_FLOAT));
    Value has_grown = ir_bool_to_bits(b, ir_compare(b, IR_FCMP, REL_GT, after, before));
    Value is_inexact = ir_bool_to_bits(b, ir_compare(b, IR_FCMP, REL_NE, after, before));
    return ir_binary(b, IR_OR, ir_binary(b, IR_SUB, rounded, has_grown), is_inexact);
}

static Value fused(Builder *b, Value x, Value y, Value z)
{
    return ir_ternary(b, IR_FMA, x, y, z);
}

/* At zero and infinity the steps give a NaN, and the estimate was right. */
static Value unless_nan(Builder *b, Value refined, Value otherwise)
{
    return ir_select(b, ir_compare(b, IR_FCMP, REL_UNORDERED, refined, refined), otherwise, refined);
}

/* The hardware's estimates have the precision of a float, and each Newton step doubles that. */
static Value refine(Builder *b, IrOp op, Value x)
{
    enum { STEPS = 2 };
    Value estimate = ir_share(b, (Node){.op = op == IR_RCP ? IR_RCP : IR_RSQ, .type = IR_B64, .args = {x}});
    Value y = estimate, one = ir_float(b, 1), minus_x = ir_unary(b, IR_FNEG, x);
    for (int step = 0; step < STEPS; step++) {
        Value error = fused(b, op == IR_RCP ? minus_x : ir_binary(b, IR_FMUL, minus_x, y), y, one);
        y = fused(b, op == IR_RCP ? y : ir_with_float(b, IR_FMUL, y, 0.5F), error, y);
    }
    if (op != IR_SQRT)
        return unless_nan(b, y, estimate);

    Value root = ir_binary(b, IR_FMUL, x, y), error = fused(b, ir_unary(b, IR_FNEG, root), root, x);
    root = fused(b, error, ir_with_float(b, IR_FMUL, y, 0.5F), root);
    Value is_negative = ir_test(b, IR_FCMP, REL_LT, x, 0);
    return ir_select(b, is_negative, root, unless_nan(b, root, x));
}

/* A select, or the sign of one operand on the other. */
static Value by_dwords(Builder *b, const Node *node)
{
    Value x = ir_to_double(b, node->args[1], NUMBER_FLOAT), y = ir_to_double(b, node->args[2], NUMBER_FLOAT), parts[2];
    for (uint32_t i = 0; i < 2; i++) {
        parts[i] = ir_dword_of(b, x, i);
        if (i == 1 || node->op == IR_SELECT)
            parts[i] = ir_ternary(b, node->op, node->args[0], parts[i], ir_dword_of(b, y, i));
    }
    return ir_pair(b, parts[0], parts[1]);
}

static Value build_native(Builder *b, Node node)
{
    uint32_t floats = node.op == IR_LDEXP ? 1 : ir_ops[node.op].operand_count;
    for (uint32_t i = 0; i < floats; i++)
        node.args[i] = ir_to_double(b, node.args[i], NUMBER_FLOAT);
    node.type = node.op == IR_FCMP ? IR_BOOL : node.op == IR_FREXP_EXP ? IR_B32 : IR_B64;
    node.flags |= b->exact ? NODE_EXACT : b->is_steady ? NODE_STEADY : 0;

    double x, y;
    if (node.op == IR_FCMP && !b->has_own_float_mode && is_constant(b, node.args[0], &x) &&
        is_constant(b, node.args[1], &y))
        return ir_bool(b, ir_holds(node.imm, x, y));
    if (node.op == IR_FABS && is_constant(b, node.args[0], &x))
        return ir_pair(b, ir_dword_of(b, node.args[0], 0), ir_unary(b, IR_FABS, ir_dword_of(b, node.args[0], 1)));
    return ir_share(b, node);
}

Value fold_double(Builder *b, const Node *node)
{
    switch (node->op) {
    case IR_SELECT:
    case IR_BFI: return by_dwords(b, node);
    case IR_RCP:
    case IR_RSQ:
    case IR_SQRT: return refine(b, node->op, node->args[0]);
    case IR_F2U: return ir_from_double(b, node->args[0], NUMBER_UINT);
    case IR_F2S: return ir_from_double(b, node->args[0], NUMBER_SINT);
    case IR_FSAT: return ir_with_float(b, IR_FMIN, ir_with_float(b, IR_FMAX, node->args[0], 0), 1);
    case IR_FCMP:
    case IR_LDEXP:
    case IR_FREXP_MANT:
    case IR_FREXP_EXP: return build_native(b, *node);
    default:
        if (node->op < IR_FNEG || node->op > IR_FRACT)
            context_fail(b->context, CODEGEN_INVALID_SPIRV, "a function of 16- or 32-bit floats is given a 64-bit one");
        return build_native(b, *node);
    }
}
