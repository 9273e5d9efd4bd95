/*
 * Builds optimised IR in one go. Every node passes through one constructor, which orders its operands, evaluates
 * constants, tries the folds and looks for an equal node before it appends anything.
 *
 * The builder also makes SSA. Its user keeps mutable scalars in *slots*, and gets phis wherever edges meet.
 */
#ifndef CODEGEN_IR_BUILD_H
#define CODEGEN_IR_BUILD_H

#include "codegen/ir/ir.h"

typedef uint32_t Slot;

typedef struct {
    Value value;
    uint32_t logged_at; /* one past its latest entry in the trail, or 0 */
    uint32_t row;       /* during a merge, from 1 */
} SlotState;

/* What a slot held before the open region first wrote it. */
typedef struct {
    Slot slot;
    Value value;
    uint32_t logged_at;
} TrailEntry;

typedef struct Edge Edge;

typedef struct {
    uint32_t region;
    uint32_t entry_block;
    uint32_t end_dominator; /* of the edges so far */
    uint32_t trail_start, slot_count;
    uint32_t journal_at_edge, change_count;
    uint32_t latest_break_if; /* a child region that does nothing but end in a break to this one */
    Edge *first_edge, *last_edge;
    const Slot *carried; /* by a loop's header phis */
} OpenRegion;

/* The first few nodes whose newest operand is a given node. */
typedef struct {
    Value users[2];
} NearUsers;

typedef struct {
    Shader *shader;
    Context *context;
    bool exact;              /* new nodes get NODE_EXACT */
    bool is_steady;          /* and NODE_STEADY */
    bool has_pairs;          /* some value is of type B64 */
    bool has_own_float_mode; /* so floats are not evaluated */
    bool reachable;          /* false after a break, until an edge arrives */
    uint32_t block, loop;
    Value latest_loop_end;           /* no later value is in a finished loop */
    Value latest_write[SPACE_COUNT]; /* earlier loads are stale */
    NearUsers *near_users;           /* of each node */
    Value room;                      /* appending this node makes the arrays grow */
    Value *numbered;                 /* an open-addressed table of all other nodes */
    uint32_t numbered_count, numbered_mask;
    Value small_constants[33], undefs[IR_B256 + 1]; /* shortcuts past that table */
    LIST(SlotState) slots;
    LIST(TrailEntry) trail;
    WordList journal; /* the slot of every change, undoing included */
    WordList merge_space;
    LIST(OpenRegion) open;
} Builder;

/* Nodes (build.c) */

void ir_start(Builder *b, Shader *shader, uint32_t expected_nodes);

/* The constructor, for operations that are not listed. It works in the caller's node, since a copy would stall. */
Value ir_construct(Builder *b, Node *node);

static inline Value ir_build(Builder *b, Node node)
{
    return ir_construct(b, &node);
}

/* The constructor's last step: an equal node, or a new one. */
Value ir_share(Builder *b, Node node);

/* Appends a node just as it is. */
Value ir_append(Builder *b, Node node);

/* A node of block 0. Its operands must be there too. */
Value ir_global(Builder *b, Node node);

Value ir_numbered_constant(Builder *b, IrType type, uint32_t bits);

/* For a phi, `count` first edges follow the operands. */
Value ir_listed(Builder *b, Node node, const Value *operands, uint32_t count);

/* The value as code at this point may use it: through an ESCAPE if its loop has ended. */
Value ir_visible(Builder *b, Value value);

/* Records a bound that the value's own definition guarantees. */
void ir_assume_max(Builder *b, Value value, uint32_t max);

/* Makes all earlier loads of writable memory stale. */
void ir_forget_memory(Builder *b);

static inline bool ir_dominates(const Builder *b, uint32_t block)
{
    return b->shader->blocks.items[block].dominates_current;
}

static inline bool ir_may_evaluate(const Builder *b, IrOp op)
{
    return !b->has_own_float_mode || !ir_has(op, IR_VECTOR_ONLY);
}

static inline IrType ir_type(const Builder *b, Value value)
{
    return ir_node(b->shader, value)->type;
}

static inline Value ir_typed_constant(Builder *b, IrType type, uint32_t bits)
{
    if (type != IR_B32 || bits >= COUNT_OF(b->small_constants))
        return ir_numbered_constant(b, type, bits);
    if (!b->small_constants[bits])
        b->small_constants[bits] = ir_numbered_constant(b, type, bits);
    return b->small_constants[bits];
}

static inline Value ir_constant(Builder *b, uint32_t bits)
{
    return ir_typed_constant(b, IR_B32, bits);
}

static inline Value ir_float(Builder *b, float x)
{
    return ir_constant(b, float_bits(x));
}

static inline Value ir_bool(Builder *b, bool x)
{
    return ir_typed_constant(b, IR_BOOL, x ? UINT32_MAX : 0);
}

static inline Value ir_undef(Builder *b, IrType type)
{
    if (!b->undefs[type])
        b->undefs[type] = ir_global(b, (Node){.op = IR_UNDEF, .type = type});
    return b->undefs[type];
}

static inline Value ir_input(Builder *b, StageInput input)
{
    return ir_global(b, (Node){.op = IR_INPUT, .type = IR_B32, .imm = input});
}

/* A dword of the kernarg segment that is in a register from the start. */
static inline Value ir_argument(Builder *b, uint32_t offset)
{
    Value segment = ir_global(b, (Node){.op = IR_ADDRESS, .aux = SPACE_KERNARG});
    return ir_global(b, (Node){.op = IR_LOAD, .type = IR_B32, .imm = offset, .args = {segment}});
}

static inline Value ir_ternary(Builder *b, IrOp op, Value x, Value y, Value z)
{
    return ir_build(b, (Node){.op = op, .type = ir_type(b, z ? z : x), .args = {x, y, z}});
}

static inline Value ir_binary(Builder *b, IrOp op, Value x, Value y)
{
    return ir_ternary(b, op, x, y, NO_VALUE);
}

static inline Value ir_unary(Builder *b, IrOp op, Value x)
{
    return ir_ternary(b, op, x, NO_VALUE, NO_VALUE);
}

static inline Value ir_with_constant(Builder *b, IrOp op, Value x, uint32_t bits)
{
    return ir_binary(b, op, x, ir_typed_constant(b, ir_type(b, x) == IR_BOOL ? IR_BOOL : IR_B32, bits));
}

static inline Value ir_with_float(Builder *b, IrOp op, Value x, float y)
{
    return ir_with_constant(b, op, x, float_bits(y));
}

static inline Value ir_compare(Builder *b, IrOp op, unsigned relation, Value x, Value y)
{
    return ir_build(b, (Node){.op = op, .type = IR_BOOL, .imm = relation, .args = {x, y}});
}

static inline Value ir_test(Builder *b, IrOp op, unsigned relation, Value x, uint32_t bits)
{
    return ir_compare(b, op, relation, x, ir_constant(b, bits));
}

static inline Value ir_select(Builder *b, Value condition, Value x, Value y)
{
    return ir_ternary(b, IR_SELECT, condition, x, y);
}

static inline Value ir_fsub(Builder *b, Value x, Value y)
{
    return ir_binary(b, IR_FADD, x, ir_unary(b, IR_FNEG, y));
}

static inline Value ir_fdiv(Builder *b, Value x, Value y)
{
    return ir_binary(b, IR_FMUL, x, ir_unary(b, IR_RCP, y));
}

/* x * y + z, which selection may fuse. */
static inline Value ir_fmad(Builder *b, Value x, Value y, Value z)
{
    return ir_binary(b, IR_FADD, ir_binary(b, IR_FMUL, x, y), z);
}

static inline Value ir_bool_to_bits(Builder *b, Value x)
{
    Value one = ir_constant(b, 1);
    return ir_select(b, x, one, ir_constant(b, 0));
}

static inline Value ir_field(Builder *b, IrOp op, Value x, uint32_t offset, uint32_t width)
{
    Value start = ir_constant(b, offset);
    return ir_ternary(b, op, x, start, ir_constant(b, width));
}

static inline Value ir_extract(Builder *b, Value tuple, uint32_t dword)
{
    return ir_build(b, (Node){.op = IR_EXTRACT, .type = IR_B32, .imm = dword, .args = {tuple}});
}

/* Slots (slots.c). They form a stack: one made inside a region must be dropped before that region closes. */

Slot ir_new_slot(Builder *b, Value initial);
void ir_write_slot(Builder *b, Slot slot, Value value);

static inline Value ir_read_slot(const Builder *b, Slot slot)
{
    return b->slots.items[slot].value;
}

static inline void ir_drop_slots(Builder *b, Slot first)
{
    b->slots.count = first;
}

/* Regions (regions.c). The opening functions return a target for ir_break, valid while the region is open. */

typedef uint32_t BreakTarget;

BreakTarget ir_open_block(Builder *b);
void ir_close_block(Builder *b);

/* `carried` must list, once each, all slots that the body may write, and must outlive the loop. */
BreakTarget ir_open_loop(Builder *b, const Slot *carried, uint32_t count);
bool ir_loop_carries_its_changes(const Builder *b);
void ir_close_loop(Builder *b);

/* An if always has both arms. When the first does not reach its end, ir_else closes it and returns false. */
void ir_open_if(Builder *b, Value condition);
bool ir_else(Builder *b);
void ir_close_if(Builder *b);

void ir_break(Builder *b, BreakTarget target);
void ir_break_if(Builder *b, Value condition, BreakTarget target);

#endif
