/*
 * Selection's shared state.
 *
 * One forward sweep emits every live node. A pattern that absorbs a node simply reads that node's operands; what was
 * emitted for the node itself loses its last use, and is swept away later.
 *
 * Every boolean is a lane mask, whose inactive lanes may hold anything. A scalar one is 0 or -1.
 */
#ifndef CODEGEN_SELECT_SELECTOR_H
#define CODEGEN_SELECT_SELECTOR_H

#include "codegen/select/select.h"

enum { MAX_VECTOR_DWORDS = 4, MAX_TUPLE_DWORDS = 8, RECENT_COPIES = 8 };

typedef struct {
    Value *values;
    uint32_t count;
    bool in_lanes; /* lanes arrive at different times, so even a boolean must be a VGPR */
} Phis;

typedef struct {
    Phis header_phis, end_phis;
    uint32_t parent;
    uint32_t reconverges_in;        /* the nearest divergent region around it, or 0 */
    uint32_t else_label, end_label; /* a loop's `else_label` is its header */
    bool must_restore, in_second_arm;
    bool skips_second_arm;
    Operand saved;   /* exec at entry */
    Operand waiting; /* the lanes that are parked, if the region is crossed */
} RegionState;

/* Stores that wait for their neighbours. */
typedef struct {
    Value first, address;
    uint32_t offset, count;
    uint8_t flags, bytes;
    Value data[MAX_VECTOR_DWORDS];
} PendingStores;

/* The latest copies to one bank since the last label. */
typedef struct {
    Operand from[RECENT_COPIES], to[RECENT_COPIES];
    uint32_t count;
} RecentCopies;

typedef struct {
    const Shader *shader;
    const Analysis *analysis;
    Program *p;
    bool preloads;
    Operand *values;
    Operand *lane_copies; /* a VGPR that keeps each lane's own copy, where a value needs one */
    Operand kernarg, tables[TABLE_COUNT];
    RegionState *regions;
    uint32_t open;
    uint32_t end_label; /* for a vertex wave without vertices */
    PendingStores stores;

    /* Where a vertex stage stores its parameters, if it cannot export them. */
    struct {
        Operand descriptor, offset, wave_counts;
    } ring;

    RecentCopies recent[BANK_VGPR + 1];

    /* For an explanation: the instructions that have their note, and the latest pattern. */
    uint32_t noted;
    struct {
        const struct NamedTable *table;
        const struct Pattern *row;
    } chosen;
} Selector;

static inline const Node *select_node(const Selector *s, Value value)
{
    return ir_node(s->shader, value);
}

static inline bool select_is_scalar(const Selector *s, Value value)
{
    return s->analysis->spread[value] == SPREAD_SCALAR;
}

/* An effect counts as one use of itself. */
static inline bool select_result_is_used(const Selector *s, Value effect)
{
    return s->analysis->uses[effect] > 1;
}

static inline Operand select_new_mask(Selector *s)
{
    return mir_new_temp(s->p, BANK_SGPR, s->p->mask_size);
}

/* Tells wqm.c something of the latest instruction. Only a fragment shader has helper lanes. */
static inline void select_lane_flag(Selector *s, InstFlag flag)
{
    if (s->p->interface->stage != CODEGEN_FRAGMENT)
        return;
    LIST_LAST(s->p->code).flags |= flag;
    s->p->has_lane_modes |= flag != INST_SUBGROUP;
}

/* Operands (operands.c) */

/* An undef reads as 0. */
Operand select_operand(const Selector *s, Value value);
Operand select_in_vgpr(Selector *s, Operand operand);
Operand select_in_sgpr(Selector *s, Operand constant);
Operand select_as_vgpr(Selector *s, Value value);
Operand select_as_scalar(Selector *s, Value value); /* of a uniform value */
Operand select_lane_copy(Selector *s, Value value); /* a boolean becomes 0 or 1 */
Operand select_mask_from_lanes(Selector *s, Operand lanes);
Operand select_collect(Selector *s, const Value *values, uint32_t count); /* a VGPR tuple that may be overwritten */
Operand select_data(Selector *s, const Value *values, uint32_t count);    /* one that may not */
void select_split(Selector *s, Operand tuple, Operand *parts);

/* Absorbs negations and absolute values if the instruction has modifiers. */
Operand select_source(const Selector *s, Opcode op, Value value);

/* These emit an instruction, first copying any operands that its encoding cannot take. */
Operand select_vector(Selector *s, Opcode op, const Operand *sources, unsigned count);
Operand select_vector_2(Selector *s, Opcode op, Operand x, Operand y);
Operand select_scalar(Selector *s, Opcode op, Operand *sources, unsigned count);
Operand select_scalar_2(Selector *s, Opcode op, Operand x, Operand y);

/* A scalar instruction holds one literal. */
void select_fit_literals(Selector *s, Operand sources[2]);

/* Uniform conditions (conditions.c) */

/* Sets SCC, glued to the next instruction. Returns whether it holds the opposite, which it does only if it may. */
bool select_scc(Selector *s, Value condition, bool may_invert);

/* Goes to the label if the condition is as `holds` says, and else on in a new block. */
void select_branch(Selector *s, Value condition, bool holds, uint32_t label);

/* Each of these returns its node's result. */
Operand select_by_pattern(Selector *s, Value value);      /* match.c */
Operand select_descriptor(Selector *s, const Node *node); /* memory.c */
Operand select_address(Selector *s, const Node *address); /* the sum of its parts, if they are in VGPRs */
Operand select_load(Selector *s, Value value);
Operand select_atomic(Selector *s, Value value);
Operand select_image(Selector *s, Value value); /* image.c */
Operand select_texel_channel(Selector *s, const Node *node);
Operand select_cross_lane(Selector *s, const Node *node); /* lanes.c */
Operand select_derivative(Selector *s, const Node *node);
Operand select_quad_move(Selector *s, Operand source, uint32_t lanes); /* two bits for each lane of a quad */
Operand select_tuple(Selector *s, Value value, const Node *node);      /* wide.c */
Operand select_fetch(Selector *s, Value value);                        /* graphics.c */
Operand select_interpolation(Selector *s, const Node *node);

void select_prologue(Selector *s);
void select_preload_descriptors(Selector *s); /* preload.c */
void select_exports(Selector *s, const Value *exports, uint32_t count);

void select_store(Selector *s, const Node *node); /* memory.c */
void select_flush_stores(Selector *s);
void select_fence(Selector *s, FenceBits bits);

/* Appends a buffer or image atomic like `form`. `operands` has room for a result, and then all sources but the data. */
Operand select_append_atomic(Selector *s, Inst form, Operand *operands, const Value *data, uint32_t count,
                             bool returns);

/* A scalar load that the spiller may repeat. */
Operand select_reloadable(Selector *s, Operand base, uint32_t offset, uint32_t size);

/* Control flow (control.c) */
void select_plan_regions(Selector *s);
void select_marker(Selector *s, Value value);
void select_label(Selector *s, Opcode op, uint32_t label);

/* Ascribes the instructions since the last call to a value, or to `origin` (notes.c). */
void select_note_origin(Selector *s, Value value, const char *origin);

static inline void select_explain(Selector *s, Value value, const char *origin)
{
    if (s->p->context->explains)
        select_note_origin(s, value, origin);
}

void select_assert_facts(Selector *s, Value value); /* assertions.c */

/* Follows each definition. It gives a value that escapes a loop its lane copy (select.c). */
void select_finish_value(Selector *s, Value value);

#endif
