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
    Value value, inner_value;
    const Node *root, *inner;

    Value a, b, c;
    bool negates; /* the inner product */
} Match;

struct Pattern {
    uint16_t emit;
    char order[4];
    uint8_t inner;
    bool (*when)(const Match *m);
    const char *condition;            /* the name of `when` */
    Operand (*build)(const Match *m); /* where one instruction does not do it */
};

typedef const Pattern *const PatternTable[IR_OP_COUNT];
extern PatternTable vector_patterns, scalar_patterns, mask_patterns, double_patterns;

typedef struct NamedTable {
    const char *name;
    const PatternTable *rows;
} NamedTable;
typedef enum { PATTERNS_VECTOR, PATTERNS_SCALAR, PATTERNS_MASK, PATTERNS_DOUBLE, PATTERN_TABLE_COUNT } PatternTableKind;
extern const NamedTable pattern_tables[PATTERN_TABLE_COUNT];

/* As an explanation has it. No two rows have the same. */
const char *pattern_name(Context *context, const NamedTable *table, IrOp op, const Pattern *row);

#define ROWS(...) ((const Pattern[]){__VA_ARGS__})
#define WHEN(predicate) .when = (predicate), .condition = #predicate
#define ONE(op, sources) ROWS({op, sources, .inner = IR_NOP})

/* Emits the row's instruction as `order` says. */
Operand match_emit(const Match *m);
Operand match_emit_comparison(const Match *m);

/* parts.c */
bool match_reads_parts(const Match *m, Opcode op, Operand *sources, uint8_t *parts);
bool match_is_byte(const Match *m);
Operand select_byte_conversion(const Match *m);

/* wide.c */
bool match_has_half(const Match *m);
bool match_is_high_half(const Match *m);
Operand select_mixed(const Match *m);
bool match_is_mixed(const Match *m);
Operand select_mixed_half(const Match *m);
bool match_takes_half(const Match *m);
Operand select_half_function(const Match *m);
bool match_spreads_signs(const Match *m);
Operand select_half_signs(const Match *m);
Operand select_packed_halves(const Match *m);
bool match_saturates_halves(const Match *m);
Operand select_saturated_halves(const Match *m);
Operand select_join(const Match *m);
Operand select_dot(const Match *m);
Operand select_double_conversion(const Match *m);

/* By its letter in `order`. The other characters are constants. */
static inline Value match_leaf(const Match *m, char name)
{
    return name == 'a' ? m->a : name == 'b' ? m->b : name == 'c' ? m->c : NO_VALUE;
}

static inline bool match_may_fuse(const Match *m)
{
    return !((m->root->flags | m->inner->flags) & NODE_EXACT);
}

static inline bool match_constant(const Match *m, Value value, uint32_t *bits)
{
    *bits = select_node(m->s, value)->imm;
    return ir_is(m->s->shader, value, IR_CONST);
}

static inline bool select_is_carry(const Selector *s, Value value)
{
    return ir_is_flag(s->shader, value, 1);
}

/* (a ? 1 : 0) + c */
static inline bool match_is_carry(const Match *m)
{
    return select_is_carry(m->s, m->inner_value);
}

/* (a + b) + (carry ? 1 : 0) */
static inline bool match_adds_carry(const Match *m)
{
    return select_is_carry(m->s, m->c);
}

/* (1 << b) - 1 */
static inline bool match_is_low_mask(const Match *m)
{
    return ir_is_constant(m->s->shader, m->a, 1) && ir_is_constant(m->s->shader, m->c, UINT32_MAX);
}

/* The vector instruction whose result is `value`, if this is its only use and it has not been changed for another. */
Inst *match_own_producer(const Match *m, Value value);

#endif
