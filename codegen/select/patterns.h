/*
 * Pattern tables. Each IR operation has rows, best first, and the first that matches wins. The last has no condition.
 *
 * A row may absorb one *inner* operation that feeds the root. The leaves are then a and b, the inner operands, and c,
 * the root's other one. Without an inner operation they are the root's operands. `order` spells the instruction's
 * sources with those letters, or with 0, S (the sign bit) and M (all the other bits).
 */
#ifndef CODEGEN_SELECT_PATTERNS_H
#define CODEGEN_SELECT_PATTERNS_H

#include "codegen/select/selector.h"

typedef struct Pattern Pattern;

typedef struct {
    Selector *s;
    const Pattern *pattern;
    Value value;
    const Node *root, *inner;

    Value a, b, c;
    bool negates; /* the inner product */
} Match;

struct Pattern {
    uint16_t emit;
    char order[4];
    uint8_t inner;
    bool (*when)(const Match *m);
    Operand (*build)(const Match *m); /* where one instruction does not do it */
};

typedef const Pattern *const PatternTable[IR_OP_COUNT];
extern PatternTable vector_patterns, scalar_patterns, mask_patterns, double_patterns;

#define ROWS(...) ((const Pattern[]){__VA_ARGS__})
#define ONE(op, sources) ROWS({op, sources, .inner = IR_NOP})

/* Emits the row's instruction as `order` says. */
Operand match_emit(const Match *m);
Operand match_emit_comparison(const Match *m);

/* wide.c */
bool match_has_half(const Match *m);
bool match_is_high_half(const Match *m);
Operand select_mixed(const Match *m);
Operand select_packed_halves(const Match *m);
Operand select_join(const Match *m);
Operand select_dot(const Match *m);
Operand select_double_conversion(const Match *m);

static inline bool match_may_fuse(const Match *m)
{
    return !((m->root->flags | m->inner->flags) & NODE_EXACT);
}

static inline bool match_constant(const Match *m, Value value, uint32_t *bits)
{
    *bits = select_node(m->s, value)->imm;
    return ir_is(m->s->shader, value, IR_CONST);
}

/* Whether the inner node is `a ? 1 : 0`. */
static inline bool match_is_carry(const Match *m)
{
    const Shader *shader = m->s->shader;
    return ir_is_constant(shader, m->inner->args[1], 1) && ir_is_constant(shader, m->inner->args[2], 0) &&
           !ir_is(shader, m->a, IR_CONST);
}

#endif
