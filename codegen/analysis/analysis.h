/* What selection needs to know of a finished shader, in arrays beside its nodes and regions. */
#ifndef CODEGEN_ANALYSIS_ANALYSIS_H
#define CODEGEN_ANALYSIS_ANALYSIS_H

#include "codegen/ir/ir.h"

/* Ordered: a value is at least as spread as its operands. */
typedef enum {
    SPREAD_SCALAR,    /* uniform, and the scalar unit can compute it */
    SPREAD_UNIFORM,   /* the same in all active lanes, but from the vector unit */
    SPREAD_DIVERGENT, /* of a break: it takes only some of the lanes that entered its target */
} Spread;

typedef struct {
    bool is_divergent; /* lanes reach its end, or its second arm, at different times */
    bool is_left;      /* a break goes from inside it to an outer region */
    bool is_crossed;   /* some lanes leave it for an outer region while others stay */
} RegionFlow;

/* Loads that may be done as one: the same address and block, within 64 dwords, and no write between. */
typedef struct {
    uint64_t dwords;
    uint32_t base; /* in bytes */
    Value first, last;
    uint32_t older; /* another group of the same address */
} LoadGroup;

/* What those uses of a value need that need less than all of it. */
typedef struct {
    uint32_t bits, uses;
} Narrowing;

typedef struct {
    uint32_t *uses;    /* 0 for a dead node */
    uint8_t *channels; /* of a texel: those that are used */

    unsigned tables;      /* a bit for each Table that is read */
    bool loads_arguments; /* from the kernarg segment, other than at entry */
    bool has_loops;
    WordList globals, code; /* the live nodes of block 0, and all the others in order */

    WordList descriptors; /* the live ones that lie at a fixed place */

    Narrowing *narrowing;
    WordList cuts; /* loads that are not needed whole, each after the users that may take a part of it */

    uint8_t *spread;
    bool *escapes; /* used after a loop that lanes leave at different times */
    RegionFlow *flow;

    LIST(LoadGroup) groups;
    uint32_t *group_of; /* of a load; 0 if it stands alone */
    Value *next_in_group;
} Analysis;

/* In this order. Those that are no analyses change nodes, and so does that of demanded bits. */
void analyse_demand(const Shader *shader, Analysis *analysis);
void analyse_demanded_bits(const Shader *shader, Analysis *analysis);
void analyse_load_groups(const Shader *shader, Analysis *analysis);
void hoist_invariants(const Shader *shader, Analysis *analysis);
void analyse_uniformity(const Shader *shader, Analysis *analysis, bool uses_scalar_unit);
void narrow_loads(const Shader *shader, Analysis *analysis);

/* The bits of operand `index` that can affect the wanted bits of a node's result. */
uint32_t demanded_of_operand(const Shader *shader, const Node *node, unsigned index, uint32_t wanted);

static inline uint32_t demanded_bits(const Analysis *analysis, Value value)
{
    return analysis->narrowing[value].uses == analysis->uses[value] ? analysis->narrowing[value].bits : UINT32_MAX;
}

#endif
