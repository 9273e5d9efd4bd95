/* Rules for logic. They serve booleans too. */
#include "codegen/fold/fold.h"

static bool are_complements(const Fold *f)
{
    if (f->y.node->op == IR_NOT && f->y.node->args[0] == f->x.value)
        return true;
    return ir_has(f->x.node->op, IR_COMPARES) && f->x.node->op == f->y.node->op &&
           f->x.node->args[0] == f->y.node->args[0] && f->x.node->args[1] == f->y.node->args[1] &&
           (f->x.node->imm ^ f->y.node->imm) == (f->x.node->op == IR_FCMP ? REL_ORDERED | REL_UNORDERED : REL_ORDERED);
}

/* Whether every bit that may be set in x is surely set in y. */
static bool is_subset(const Term *x, const Term *y)
{
    return x->value == y->value || (x->facts->zeros | y->facts->ones) == UINT32_MAX;
}

Value fold_and(const Fold *f)
{
    uint32_t amount;
    if (is_subset(&f->x, &f->y))
        return f->x.value;
    if (is_subset(&f->y, &f->x))
        return f->y.value;
    if (are_complements(f))
        return ir_typed_constant(f->b, f->node->type, 0);
    if (f->node->type == IR_BOOL)
        return fold_joined_tests(f);
    if (!f->has_constant || !is_low_mask(f->constant))
        return NO_VALUE;

    uint32_t width = 32 - leading_zeros(f->constant);
    bool is_shifted = term_has_constant(f, &f->x, IR_SHR, &amount) || term_has_constant(f, &f->x, IR_SAR, &amount);
    if (is_shifted && amount + width <= 32)
        return ir_field(f->b, IR_UBFE, f->x.node->args[0], amount, width);
    if (f->x.facts->sign_bits == 32 && f->constant > GREATEST_SMALL_CONSTANT)
        return ir_with_constant(f->b, IR_SHR, f->x.value, 32 - width);
    return NO_VALUE;
}

/* x | (~x & z) = x | z, which is what a flattened `x || z` leaves. */
static Value drop_needless_guard(const Fold *f)
{
    if (f->y.node->op == IR_AND)
        for (int i = 0; i < 2; i++) {
            Fold guard = {.x = f->x, .y = {.node = ir_node(f->b->shader, f->y.node->args[i])}};
            if (are_complements(&guard))
                return ir_binary(f->b, IR_OR, f->x.value, f->y.node->args[!i]);
        }
    return NO_VALUE;
}

/* ((v + n) & ~m) | (v & m) is v + n, if the sum leaves the low mask's bits alone. So is the same with v for v + n. */
static Value rejoin_fields(const Fold *f, const Term *high, const Term *low)
{
    uint32_t high_mask, mask, step;
    if (!term_has_constant(f, high, IR_AND, &high_mask) || !term_has_constant(f, low, IR_AND, &mask) ||
        high_mask != ~mask)
        return NO_VALUE;
    Term sum = fold_operand(f, high, 0);
    Value whole = low->node->args[0];
    bool spares_low =
        is_low_mask(mask) && term_has_constant(f, &sum, IR_ADD, &step) && sum.node->args[0] == whole && !(step & mask);
    return sum.value == whole || (spares_low && !sum.facts->may_poison) ? sum.value : NO_VALUE;
}

Value fold_or(const Fold *f)
{
    if (is_subset(&f->x, &f->y))
        return f->y.value;
    if (is_subset(&f->y, &f->x))
        return f->x.value;
    if (are_complements(f))
        return ir_typed_constant(f->b, f->node->type, UINT32_MAX);
    Value folded = drop_needless_guard(f);
    if (folded || f->node->type == IR_BOOL)
        return folded ? folded : fold_joined_tests(f);
    folded = rejoin_fields(f, &f->x, &f->y);
    return folded ? folded : rejoin_fields(f, &f->y, &f->x);
}

Value fold_xor(const Fold *f)
{
    if (f->x.value == f->y.value)
        return ir_typed_constant(f->b, f->node->type, 0);
    if (fold_constant_is(f, UINT32_MAX))
        return ir_unary(f->b, IR_NOT, f->x.value);

    /* (x & m) ^ m = ~x & m, which is one instruction. */
    uint32_t mask;
    if (term_has_constant(f, &f->x, IR_AND, &mask) && fold_constant_is(f, mask))
        return ir_binary(f->b, IR_AND, ir_unary(f->b, IR_NOT, f->x.node->args[0]), f->y.value);
    return NO_VALUE;
}

Value fold_not(const Fold *f)
{
    Node inner = *f->x.node;
    if (inner.op == IR_NOT)
        return inner.args[0];
    if (!ir_has(inner.op, IR_COMPARES))
        return NO_VALUE;
    inner.imm ^= inner.op == IR_FCMP ? REL_ORDERED | REL_UNORDERED : REL_ORDERED;
    return ir_build(f->b, inner);
}
