/* Known bits, bounds, sign bits, undef and poison. A value's facts are computed once, from those of its operands. */
#ifndef CODEGEN_ANALYSIS_FACTS_H
#define CODEGEN_ANALYSIS_FACTS_H

#include "codegen/ir/ir.h"

static inline Facts facts_unknown(void)
{
    return (Facts){.max = UINT32_MAX, .sign_bits = 1};
}

static inline Facts facts_constant(uint32_t bits)
{
    uint8_t sign_bits = (uint8_t)leading_zeros(bits & SIGN_BIT ? ~bits : bits);
    return (Facts){.zeros = ~bits, .ones = bits, .max = bits, .sign_bits = sign_bits};
}

/* Lets the masks, the bound and the sign bits improve each other. */
static inline void facts_tighten(Facts *facts)
{
    facts->max = min_u32(facts->max, ~facts->zeros);
    facts->zeros |= ~low_mask(32 - leading_zeros(facts->max));
    uint32_t equal_top_bits = max_u32(leading_zeros(~facts->zeros), leading_zeros(~facts->ones));
    facts->sign_bits = (uint8_t)max_u32(max_u32(facts->sign_bits, equal_top_bits), 1);
}

static inline bool facts_non_negative(const Facts *facts)
{
    return facts->zeros & SIGN_BIT;
}

/* From clean operands. Every operation is total, so only a promise can be broken. */
static inline bool can_create_undef(const Node *node)
{
    return node->op == IR_UNDEF;
}

static inline bool can_create_poison(const Node *node)
{
    return node->flags & NODE_NO_WRAP;
}

/* Neither undef nor poison. The poison-only form of the query is `may_poison` itself. */
static inline bool facts_are_clean(const Facts *facts)
{
    return !facts->may_undef && !facts->may_poison;
}

/* The bits of an operation's result, from its operands' (known_bits.c). */
Facts known_bits(IrOp op, const Facts *x, const Facts *y, const Facts *z);

/* What holds for a value that is either of two. */
Facts known_either(const Facts *x, const Facts *y);

/* The Relations that two integers may be in. */
unsigned known_relations(const Facts *x, const Facts *y, bool is_signed);

/* Everything that is known of a new node (facts.c). */
Facts facts_of(const Shader *shader, const Node *node);

/* Adds what else is known of the same value, and returns whether that was news. */
bool facts_learn(Facts *facts, const Facts *more);

#endif
