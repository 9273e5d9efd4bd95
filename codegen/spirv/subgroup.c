/* Subgroup operations. Booleans cross lanes as the numbers 0 and 1. */
#include "codegen/fold/long.h"
#include "codegen/spirv/translator.h"

enum { QUAD = 4, HALF_WAVE = 32, BALLOT_WORDS = 4 };

/* The instructions of the two older extensions have no scope. */
enum { FIRST_OPERAND = 4, OLD_FIRST_OPERAND = 3 };

typedef struct {
    Value low, high;
} Mask;

static Mask ballot(Translator *t, Value condition)
{
    Node node = {.op = IR_BALLOT, .type = IR_B32, .args = {condition}};
    Mask mask = {.low = ir_build(t->b, node)};
    node.imm = 1;
    mask.high = t->interface->wave > HALF_WAVE ? ir_build(t->b, node) : ir_constant(t->b, 0);
    return mask;
}

/* Bits past the subgroup's size are ignored. */
static Mask mask_operand(Translator *t, uint32_t index)
{
    const Value *words = spirv_vector(t, index, TYPE_INT, BALLOT_WORDS);
    return (Mask){words[0], t->interface->wave > HALF_WAVE ? words[1] : ir_constant(t->b, 0)};
}

static Value any(Translator *t, Value condition)
{
    Mask mask = ballot(t, condition);
    return ir_test(t->b, IR_UCMP, REL_NE, ir_binary(t->b, IR_OR, mask.low, mask.high), 0);
}

static Value all(Translator *t, Value condition)
{
    return ir_unary(t->b, IR_NOT, any(t, ir_unary(t->b, IR_NOT, condition)));
}

static Value to_bits(Builder *b, Value value)
{
    return ir_type(b, value) == IR_BOOL ? ir_bool_to_bits(b, value) : value;
}

static Value all_equal(Translator *t, uint32_t index)
{
    Builder *b = t->b;
    Data own = spirv_data(t, index), first = own;
    if (!type_is_numbers(own.type))
        spirv_invalid(t, "it needs a scalar or vector");
    Value bits[2 * QUAD], firsts[2 * QUAD];
    for (uint32_t i = 0; i < own.type->scalars; i++) {
        bits[i] = to_bits(b, own.scalars[i]);
        firsts[i] = ir_unary(b, IR_READ_FIRST, bits[i]);
    }
    own.scalars = bits;
    first.scalars = firsts;

    bool is_long = own.type->width == 64 && own.type->leaf == TYPE_INT;
    t->takes_doubles = true;
    const Value *x = is_long ? bits : spirv_at_work(t, own), *y = is_long ? firsts : spirv_at_work(t, first);
    Value is_equal = ir_bool(b, true);
    for (uint32_t i = 0; i < (is_long ? own.type->scalars : own.type->components); i++)
        is_equal = ir_binary(b, IR_AND, is_equal,
                             ir_compare(b, own.type->leaf == TYPE_FLOAT ? IR_FCMP : IR_UCMP, REL_EQ, x[i], y[i]));
    return all(t, is_equal);
}

static Value mask_bit(Translator *t, Mask mask, Value lane)
{
    Builder *b = t->b;
    Value word = ir_select(b, ir_test(b, IR_UCMP, REL_LT, lane, HALF_WAVE), mask.low, mask.high);
    return ir_test(b, IR_UCMP, REL_NE, ir_with_constant(b, IR_AND, ir_binary(b, IR_SHR, word, lane), 1), 0);
}

static Value vote(Translator *t)
{
    Mask mask;
    switch (t->op) {
    case SpvOpGroupNonUniformElect:
        mask = ballot(t, ir_bool(t->b, true));
        return ir_test(t->b, IR_UCMP, REL_EQ, spirv_lanes_below(t, mask.low, mask.high), 0);
    case SpvOpGroupNonUniformAll: return all(t, spirv_scalar(t, FIRST_OPERAND, TYPE_BOOL));
    case SpvOpGroupNonUniformAny: return any(t, spirv_scalar(t, FIRST_OPERAND, TYPE_BOOL));
    case SpvOpGroupNonUniformAllEqual: return all_equal(t, FIRST_OPERAND);
    case SpvOpSubgroupAllKHR: return all(t, spirv_scalar(t, OLD_FIRST_OPERAND, TYPE_BOOL));
    case SpvOpSubgroupAnyKHR: return any(t, spirv_scalar(t, OLD_FIRST_OPERAND, TYPE_BOOL));
    case SpvOpSubgroupAllEqualKHR: return all_equal(t, OLD_FIRST_OPERAND);
    case SpvOpGroupNonUniformInverseBallot:
        mask = mask_operand(t, FIRST_OPERAND);
        return mask_bit(t, mask, spirv_lane_id(t));
    default:
        mask = mask_operand(t, FIRST_OPERAND);
        return mask_bit(t, mask, spirv_scalar(t, FIRST_OPERAND + 1, TYPE_INT));
    }
}

static Value count_bits(Translator *t)
{
    Builder *b = t->b;
    uint32_t operation = spirv_word(t, FIRST_OPERAND);
    Mask mask = mask_operand(t, FIRST_OPERAND + 1);
    if (operation == SpvGroupOperationReduce) {
        Value low = ir_unary(b, IR_POPCOUNT, mask.low);
        return ir_binary(b, IR_ADD, low, ir_unary(b, IR_POPCOUNT, mask.high));
    }
    Value below = spirv_lanes_below(t, mask.low, mask.high);
    if (operation == SpvGroupOperationExclusiveScan)
        return below;
    return ir_binary(b, IR_ADD, below, ir_bool_to_bits(b, mask_bit(t, mask, spirv_lane_id(t))));
}

static Value lowest_bit(Builder *b, Mask mask)
{
    Value low = ir_unary(b, IR_CTZ, mask.low);
    return ir_binary(b, IR_UMIN, low, ir_with_constant(b, IR_OR, ir_unary(b, IR_CTZ, mask.high), HALF_WAVE));
}

Value spirv_first_lane(Translator *t, Value condition)
{
    return lowest_bit(t->b, ballot(t, condition));
}

/* No bit gives -1, which is the greatest unsigned number and the least of the signed ones here. */
static Value find_bit(Translator *t)
{
    Builder *b = t->b;
    Mask mask = mask_operand(t, FIRST_OPERAND);
    if (t->op == SpvOpGroupNonUniformBallotFindLSB)
        return lowest_bit(b, mask);
    Value low = ir_with_constant(b, IR_XOR, ir_unary(b, IR_CLZ, mask.low), 31);
    return ir_binary(b, IR_SMAX, low, ir_with_constant(b, IR_XOR, ir_unary(b, IR_CLZ, mask.high), 63));
}

/* Each invocation has a dword of shared memory. A wave's accesses stay in order, so no barrier is needed. */
static Value shuffle_through_memory(Translator *t, Value value, Value lane)
{
    Builder *b = t->b;
    Value own = spirv_local_index(t), lane_mask = ir_constant(b, t->interface->wave - 1);
    Value indices[2] = {own, ir_ternary(b, IR_BFI, lane_mask, lane, own)}, addresses[2];
    for (int i = 0; i < 2; i++) {
        Value offset = ir_with_constant(b, IR_MUL, indices[i], sizeof(uint32_t));
        addresses[i] = ir_build(b, (Node){.op = IR_ADDRESS, .aux = SPACE_SHARED, .args = {NO_VALUE, offset}});
    }
    Node access = {.op = IR_STORE, .flags = NODE_COHERENT, .imm = t->shuffle_area, .args = {addresses[0], value}};
    ir_build(b, access);
    return ir_build(
        b, (Node){.op = IR_LOAD, .type = IR_B32, .flags = NODE_COHERENT, .imm = access.imm, .args = {addresses[1]}});
}

/* The last resort, without room in shared memory: every lane in turn offers its value to all. */
static Value shuffle_by_loop(Translator *t, Value value, Value lane)
{
    Builder *b = t->b;
    Slot *slots = NEW(t->context, Slot, 2);
    Slot source = slots[0] = ir_new_slot(b, ir_constant(b, 0)), result = slots[1] = ir_new_slot(b, value);

    BreakTarget loop = ir_open_loop(b, slots, 2);
    Value current = ir_read_slot(b, source);
    ir_break_if(b, ir_test(b, IR_UCMP, REL_GE, current, t->interface->wave), loop);
    Value offered = ir_binary(b, IR_READ_LANE, value, current);
    ir_write_slot(b, result,
                  ir_select(b, ir_compare(b, IR_UCMP, REL_EQ, lane, current), offered, ir_read_slot(b, result)));
    ir_write_slot(b, source, ir_with_constant(b, IR_ADD, current, 1));
    ir_close_loop(b);

    value = ir_read_slot(b, result);
    ir_drop_slots(b, source);
    return value;
}

/* The hardware's permute stays within each half of a wave64. */
static Value shuffle(Translator *t, Value value, Value lane)
{
    Builder *b = t->b;
    uint32_t invocations = interface_invocations(t->interface);
    if (ir_is(b->shader, lane, IR_CONST))
        return ir_binary(b, IR_READ_LANE, value, lane);
    if (t->interface->wave == HALF_WAVE || invocations <= HALF_WAVE)
        return ir_binary(b, IR_PERMUTE, value, ir_with_constant(b, IR_MUL, lane, sizeof(uint32_t)));

    uint32_t size = align_up(invocations, t->interface->wave) * sizeof(uint32_t);
    if (t->shuffle_area == UNPLACED && !interface_is_graphics(t->interface) &&
        t->declared_shared_size <= ABI_MAX_SHARED_SIZE - 2 * size)
        t->shuffle_area = spirv_take_shared(t, size, sizeof(uint32_t));
    return t->shuffle_area == UNPLACED ? shuffle_by_loop(t, value, lane) : shuffle_through_memory(t, value, lane);
}

static Value swap_lanes(Builder *b, Value value, uint32_t mask, Reach reach)
{
    return mask ? ir_build(b, (Node){.op = IR_SWAP_LANES, .type = IR_B32, .aux = reach, .imm = mask, .args = {value}})
                : value;
}

static uint32_t cluster_size(Translator *t)
{
    uint32_t size = spirv_constant(t, FIRST_OPERAND + 2);
    if (!is_power_of_two(size))
        spirv_invalid(t, "the cluster size, %u, is not a power of two", size);
    return min_u32(size, t->interface->wave);
}

static Value move_across_lanes(Translator *t, Value value)
{
    Builder *b = t->b;
    if (t->op == SpvOpGroupNonUniformBroadcastFirst || t->op == SpvOpSubgroupFirstInvocationKHR)
        return ir_unary(b, IR_READ_FIRST, value);
    if (t->op == SpvOpSubgroupReadInvocationKHR)
        return ir_binary(b, IR_READ_LANE, value, spirv_scalar(t, OLD_FIRST_OPERAND + 1, TYPE_INT));
    if (t->op == SpvOpGroupNonUniformQuadSwap)
        return swap_lanes(b, value, (spirv_constant(t, FIRST_OPERAND + 1) + 1) % QUAD, IN_QUAD);

    Value operand = spirv_scalar(t, FIRST_OPERAND + 1, TYPE_INT);
    Node node = *ir_node(b->shader, operand);
    switch (t->op) {
    case SpvOpGroupNonUniformBroadcast: return ir_binary(b, IR_READ_LANE, value, operand);
    case SpvOpGroupNonUniformShuffle: return shuffle(t, value, operand);
    case SpvOpGroupNonUniformShuffleUp: return shuffle(t, value, ir_binary(b, IR_SUB, spirv_lane_id(t), operand));
    case SpvOpGroupNonUniformShuffleDown: return shuffle(t, value, ir_binary(b, IR_ADD, spirv_lane_id(t), operand));
    case SpvOpGroupNonUniformRotateKHR: {
        uint32_t size = t->length > FIRST_OPERAND + 2 ? cluster_size(t) : t->interface->wave;
        Value own = spirv_lane_id(t), lane = ir_binary(b, IR_ADD, own, operand);
        lane = ir_ternary(b, IR_BFI, ir_constant(b, size - 1), lane, own);
        return size > HALF_WAVE ? shuffle(t, value, lane)
                                : ir_binary(b, IR_PERMUTE, value, ir_with_constant(b, IR_MUL, lane, sizeof(uint32_t)));
    }
    case SpvOpGroupNonUniformShuffleXor:
        if (node.op == IR_CONST && node.imm < HALF_WAVE)
            return swap_lanes(b, value, node.imm, IN_SUBGROUP);
        return shuffle(t, value, ir_binary(b, IR_XOR, spirv_lane_id(t), operand));
    default: {
        if (node.op == IR_CONST)
            return ir_build(b, (Node){.op = IR_QUAD_LANE, .type = IR_B32, .imm = node.imm % QUAD, .args = {value}});
        Value own = spirv_lane_id(t), lane = ir_ternary(b, IR_BFI, ir_constant(b, QUAD - 1), operand, own);
        Value address = ir_with_constant(b, IR_MUL, lane, sizeof(uint32_t));
        return ir_build(b, (Node){.op = IR_PERMUTE, .type = IR_B32, .aux = IN_QUAD, .args = {value, address}});
    }
    }
}

static void move_each_dword(Translator *t, uint32_t index)
{
    if (!type_is_numbers(t->type))
        spirv_invalid(t, "the result is not a scalar or vector");
    const Value *values = spirv_data_of(t, index, t->type);
    for (uint32_t i = 0; i < t->type->scalars; i++) {
        Value bits = move_across_lanes(t, ir_unary(t->b, IR_FREEZE, to_bits(t->b, values[i])));
        t->result[i] = t->type->leaf == TYPE_BOOL ? ir_test(t->b, IR_UCMP, REL_NE, bits, 0) : bits;
    }
}

/* The node for the current reduction or scan, but for its operand. */
static Node combination(Translator *t)
{
    /* In the order of their opcodes. */
    static const struct {
        uint8_t op, leaf;
    } combiners[] = {
        {IR_ADD, TYPE_INT},  {IR_FADD, TYPE_FLOAT}, {IR_MUL, TYPE_INT},    {IR_FMUL, TYPE_FLOAT},
        {IR_SMIN, TYPE_INT}, {IR_UMIN, TYPE_INT},   {IR_FMIN, TYPE_FLOAT}, {IR_SMAX, TYPE_INT},
        {IR_UMAX, TYPE_INT}, {IR_FMAX, TYPE_FLOAT}, {IR_AND, TYPE_INT},    {IR_OR, TYPE_INT},
        {IR_XOR, TYPE_INT},  {IR_AND, TYPE_BOOL},   {IR_OR, TYPE_BOOL},    {IR_XOR, TYPE_BOOL},
    };
    spirv_expect_result(t, combiners[t->op - SpvOpGroupNonUniformIAdd].leaf, 0);
    Node node = {.op = IR_REDUCE, .type = IR_B32, .aux = combiners[t->op - SpvOpGroupNonUniformIAdd].op};

    uint32_t operation = spirv_word(t, FIRST_OPERAND);
    if (operation == SpvGroupOperationInclusiveScan || operation == SpvGroupOperationExclusiveScan) {
        node.op = IR_SCAN;
        node.imm = operation == SpvGroupOperationExclusiveScan;
    } else if (operation == SpvGroupOperationClusteredReduce && cluster_size(t) < t->interface->wave) {
        node.op = IR_CLUSTER_REDUCE;
        node.imm = cluster_size(t);
    } else if (operation != SpvGroupOperationReduce && operation != SpvGroupOperationClusteredReduce) {
        spirv_unsupported(t, "the group operation %u is not supported", operation);
    }
    return node;
}

/* A narrow minimum or maximum works in the top bits, where the identity is the narrow one. */
static Value combine_dword(Translator *t, Node node, Value value)
{
    Builder *b = t->b;
    uint32_t spare = node.aux >= IR_UMIN && node.aux <= IR_SMAX ? 32U - t->type->width : 0;
    if (node.op == IR_CLUSTER_REDUCE && node.imm == 1)
        return value;
    node.args[0] = ir_with_constant(b, IR_SHL, ir_unary(b, IR_FREEZE, to_bits(b, value)), spare);
    Value bits = ir_with_constant(b, IR_SHR, ir_build(b, node), spare);
    return t->type->leaf == TYPE_BOOL ? ir_test(b, IR_UCMP, REL_NE, bits, 0) : bits;
}

static Long long_identity(Builder *b, IrOp op)
{
    uint32_t narrow = ir_identity(op);
    if (op >= IR_FADD) {
        Value identity = ir_to_double(b, ir_constant(b, narrow), NUMBER_FLOAT);
        return (Long){ir_dword_of(b, identity, 0), ir_dword_of(b, identity, 1)};
    }
    return long_constant(b, op == IR_MUL ? 1 : (uint64_t)narrow << 32 | (narrow & 1 ? UINT32_MAX : 0));
}

/* The hardware moves 32 bits across lanes, so here each active lane in turn offers its value to all that count it. */
static Long combine_by_loop(Translator *t, Node node, Long value)
{
    Builder *b = t->b;
    Mask active = ballot(t, ir_bool(b, true));
    Long sum = long_identity(b, node.aux);
    Value starts[] = {active.low, active.high, sum.low, sum.high}, own = spirv_lane_id(t);
    Slot *slots = NEW(t->context, Slot, COUNT_OF(starts));
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        slots[i] = ir_new_slot(b, starts[i]);

    BreakTarget loop = ir_open_loop(b, slots, COUNT_OF(starts));
    Long left = {ir_read_slot(b, slots[0]), ir_read_slot(b, slots[1])}, offered, next;
    sum = (Long){ir_read_slot(b, slots[2]), ir_read_slot(b, slots[3])};
    Value lane = lowest_bit(b, (Mask){left.low, left.high});
    ir_break_if(b, ir_test(b, IR_SCMP, REL_LT, lane, 0), loop);
    offered.low = ir_binary(b, IR_READ_LANE, value.low, lane);
    offered.high = ir_binary(b, IR_READ_LANE, value.high, lane);
    if (node.aux >= IR_FADD) {
        Value before = ir_pair(b, sum.low, sum.high),
              after = ir_binary(b, node.aux, before, ir_pair(b, offered.low, offered.high));
        next.low = ir_dword_of(b, after, 0);
        next.high = ir_dword_of(b, after, 1);
    } else {
        next = long_binary(b, node.aux, sum, offered);
    }

    Value counts = node.op == IR_SCAN ? ir_compare(b, IR_UCMP, node.imm ? REL_LT : REL_LE, lane, own)
                   : node.op == IR_CLUSTER_REDUCE
                       ? ir_test(b, IR_UCMP, REL_LT, ir_binary(b, IR_XOR, lane, own), node.imm)
                       : ir_bool(b, true);
    next = long_select(b, counts, next, sum);
    left = long_binary(b, IR_AND, left, long_binary(b, IR_SUB, left, long_constant(b, 1)));
    Value ends[] = {left.low, left.high, next.low, next.high};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        ir_write_slot(b, slots[i], ends[i]);
    ir_close_loop(b);

    sum = (Long){ir_read_slot(b, slots[2]), ir_read_slot(b, slots[3])};
    ir_drop_slots(b, slots[0]);
    return sum;
}

static void combine_lanes(Translator *t)
{
    Node node = combination(t);
    Data data = {t->type, spirv_data_of(t, FIRST_OPERAND + 1, t->type)};
    bool is_bitwise = node.aux >= IR_AND && node.aux <= IR_XOR;
    t->result_is_at_work = t->type->width == 16 && t->type->leaf == TYPE_FLOAT;
    const Value *values = t->result_is_at_work ? spirv_at_work(t, data) : data.scalars;
    for (uint32_t i = 0; i < t->type->scalars; i++) {
        if (t->type->width < 64 || is_bitwise) {
            t->result[i] = combine_dword(t, node, values[i]);
            continue;
        }
        Long sum = combine_by_loop(t, node, (Long){values[i], values[i + 1]});
        t->result[i] = sum.low;
        t->result[++i] = sum.high;
    }
}

static uint32_t first_operand(const Translator *t)
{
    bool is_old = t->op == SpvOpSubgroupBallotKHR || t->op == SpvOpSubgroupFirstInvocationKHR ||
                  t->op == SpvOpSubgroupReadInvocationKHR ||
                  (t->op >= SpvOpSubgroupAllKHR && t->op <= SpvOpSubgroupAllEqualKHR);
    return is_old ? OLD_FIRST_OPERAND : FIRST_OPERAND;
}

static void translate(Translator *t)
{
    switch (t->op) {
    case SpvOpGroupNonUniformElect:
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformAny:
    case SpvOpGroupNonUniformAllEqual:
    case SpvOpGroupNonUniformInverseBallot:
    case SpvOpSubgroupAllKHR:
    case SpvOpSubgroupAnyKHR:
    case SpvOpSubgroupAllEqualKHR:
    case SpvOpGroupNonUniformBallotBitExtract:
        spirv_expect_result(t, TYPE_BOOL, 1);
        t->result[0] = vote(t);
        break;
    case SpvOpSubgroupBallotKHR:
    case SpvOpGroupNonUniformBallot: {
        spirv_expect_result(t, TYPE_INT, BALLOT_WORDS);
        Mask mask = ballot(t, spirv_scalar(t, first_operand(t), TYPE_BOOL));
        t->result[0] = mask.low;
        t->result[1] = mask.high;
        t->result[2] = t->result[3] = ir_constant(t->b, 0);
        break;
    }
    case SpvOpGroupNonUniformBallotBitCount:
    case SpvOpGroupNonUniformBallotFindLSB:
    case SpvOpGroupNonUniformBallotFindMSB:
        spirv_expect_result(t, TYPE_INT, 1);
        t->result[0] = t->op == SpvOpGroupNonUniformBallotBitCount ? count_bits(t) : find_bit(t);
        break;
    default:
        if (t->op >= SpvOpGroupNonUniformIAdd && t->op <= SpvOpGroupNonUniformLogicalXor)
            combine_lanes(t);
        else
            move_each_dword(t, first_operand(t));
    }
}

bool spirv_subgroup(Translator *t)
{
    bool has_scope = (t->op >= SpvOpGroupNonUniformElect && t->op <= SpvOpGroupNonUniformQuadSwap) ||
                     t->op == SpvOpGroupNonUniformRotateKHR;
    if (!has_scope && first_operand(t) != OLD_FIRST_OPERAND)
        return false;
    if (has_scope && spirv_constant(t, 3) != SpvScopeSubgroup)
        spirv_invalid(t, "the execution scope must be Subgroup");
    spirv_begin_result(t);
    translate(t);
    spirv_end_result(t);
    return true;
}
