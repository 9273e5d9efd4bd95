/*
 * The node constructor and value numbering.
 *
 * Most values have few users, so an equal node is looked for beside its newest operand first. That memory is still in
 * the cache, however long the shader is. A hash table takes the overflow, and the constants.
 */
#include "codegen/ir/build.h"

#include "codegen/analysis/facts.h"
#include "codegen/fold/fold.h"

enum { FREE_PROBES = 8 };

/* A build that folds or is shared adds no node, so only fuel bounds how many there are. Some floats need a series. */
enum { BUILD_FUEL = 4, FLOAT_EVALUATION_FUEL = 8 };

/* The three arrays grow together, so one test covers them and the limit. */
static void make_room(Builder *b, uint32_t more)
{
    Shader *shader = b->shader;
    Context *context = b->context;
    if (shader->nodes.count > context->limits.nodes)
        context_fail(context, CODEGEN_LIMIT,
                     "after inlining and unrolling, the shader exceeds the limit of %u IR nodes",
                     context->limits.nodes);
    uint32_t count = shader->nodes.count, capacity = shader->nodes.capacity, also = capacity;
    LIST_RESERVE(context, shader->nodes, more);
    if (shader->nodes.capacity != capacity) {
        shader->facts = context_grow(context, shader->facts, count, &capacity, count + more, sizeof(Facts));
        b->near_users = context_grow(context, b->near_users, count, &also, count + more, sizeof(NearUsers));
    }
    b->room = min_u32(shader->nodes.capacity - 1, context->limits.nodes);
}

/* Records the node in `entry`, if there is one, before anything moves. The copy is by fields, as in hash_node. */
static inline Value append(Builder *b, const Node *node, uint32_t block, Facts facts, Value *entry)
{
    Shader *shader = b->shader;
    Value value = shader->nodes.count++;
    shader->nodes.items[value] = (Node){
        node->op, node->type, node->flags, node->aux, node->imm, {node->args[0], node->args[1], node->args[2]}, block};
    shader->facts[value] = facts;
    b->near_users[value] = (NearUsers){{NO_VALUE}};
    if (entry)
        *entry = value;
    if (value >= b->room)
        make_room(b, 2);
    return value;
}

void ir_start(Builder *b, Shader *shader, uint32_t expected_nodes)
{
    Context *context = shader->context;
    *b = (Builder){.shader = shader, .context = context, .reachable = true, .block = 1};
    make_room(b, 2 * expected_nodes + 2);
    append(b, &(Node){.op = IR_NOP}, GLOBAL_BLOCK, facts_unknown(), NULL);
    LIST_RESERVE(context, shader->regions, expected_nodes / 8);
    LIST_RESERVE(context, shader->blocks, expected_nodes / 4);
    LIST_RESERVE(context, b->slots, expected_nodes / 4);
    LIST_RESERVE(context, b->journal, expected_nodes);
    LIST_PUSH(context, shader->regions, (Region){.kind = IR_NOP});
    for (uint32_t block = GLOBAL_BLOCK; block <= b->block; block++)
        LIST_PUSH(context, shader->blocks, (Block){.dominator = GLOBAL_BLOCK, .dominates_current = true});
    b->numbered_mask = low_mask(32 - leading_zeros(expected_nodes | 127));
    b->numbered = NEW_ZEROED(context, Value, b->numbered_mask + 1);
    for (uint32_t byte = 1; byte < COUNT_OF(shader->byte_shifts); byte++)
        shader->byte_shifts[byte] = ir_constant(b, 8 * byte);
}

static Value append_here(Builder *b, const Node *node)
{
    return append(b, node, b->block, facts_of(b->shader, node), NULL);
}

Value ir_append(Builder *b, Node node)
{
    return append_here(b, &node);
}

/* Field by field: a wider read of fields that were just written would stall. */
static uint32_t hash_node(const Node *node)
{
    uint64_t hash = node->op * 0xD6E8FEB86659FD93ULL + node->imm * 0x9E3779B97F4A7C15ULL +
                    node->args[0] * 0xC2B2AE3D27D4EB4FULL + node->args[1] * 0x165667B19E3779F9ULL +
                    node->args[2] * 0x85EBCA77C2B2AE63ULL;
    return (uint32_t)(hash >> 40 ^ hash >> 26);
}

static bool are_equal(const Node *a, const Node *b)
{
    return a->op == b->op && a->args[0] == b->args[0] && a->args[1] == b->args[1] && a->imm == b->imm &&
           a->args[2] == b->args[2] && a->type == b->type && a->flags == b->flags && a->aux == b->aux;
}

/* The table's entry that holds an equal node, or the empty one where it belongs. */
static Value *find_in_table(Builder *b, const Node *node)
{
    uint32_t start = hash_node(node);
    for (uint32_t probe = 0;; probe++) {
        Value *entry = &b->numbered[(start + probe) & b->numbered_mask];
        if (!*entry || are_equal(ir_node(b->shader, *entry), node))
            return entry;
        if (probe > FREE_PROBES)
            context_spend(b->context, 1);
    }
}

static void grow_table(Builder *b)
{
    const Value *old = b->numbered;
    uint32_t old_size = b->numbered_mask + 1;
    b->numbered_mask = 4 * old_size - 1;
    b->numbered = NEW_ZEROED(b->context, Value, b->numbered_mask + 1);
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i])
            *find_in_table(b, ir_node(b->shader, old[i])) = old[i];
}

static inline Value *take_table_entry(Builder *b, const Node *node)
{
    if (b->numbered_count > b->numbered_mask / 2)
        grow_table(b);
    Value *entry = find_in_table(b, node);
    b->numbered_count += !*entry;
    return entry;
}

/* The same among all nodes. */
static Value *find_entry(Builder *b, const Node *node)
{
    Value newest = max_u32(max_u32(node->args[0], node->args[1]), node->args[2]);
    Value *near = b->near_users[newest].users;
    for (size_t i = 0; newest && i < COUNT_OF(b->near_users->users); i++)
        if (!near[i] || are_equal(ir_node(b->shader, near[i]), node))
            return &near[i];
    return take_table_entry(b, node);
}

Value ir_global(Builder *b, Node node)
{
    Value *entry = find_entry(b, &node);
    if (*entry && ir_node(b->shader, *entry)->block == GLOBAL_BLOCK)
        return *entry;
    return append(b, &node, GLOBAL_BLOCK, facts_of(b->shader, &node), entry);
}

Value ir_numbered_constant(Builder *b, IrType type, uint32_t bits)
{
    Node node = {.op = IR_CONST, .type = type, .imm = bits};
    Value *entry = take_table_entry(b, &node);
    return *entry ? *entry : append(b, &node, GLOBAL_BLOCK, facts_constant(bits), entry);
}

static bool is_in_finished_loop(const Builder *b, Value value)
{
    const Shader *shader = b->shader;
    return value < b->latest_loop_end && shader->blocks.items[ir_node(shader, value)->block].loop &&
           ir_region(shader, ir_loop_of(shader, value))->end;
}

static bool may_reuse(const Builder *b, Value value)
{
    const Node *node = ir_node(b->shader, value);
    if (node->op == IR_LOAD && value < b->latest_write[ir_space(b->shader, node)])
        return false;
    return ir_dominates(b, node->block) && !is_in_finished_loop(b, value);
}

static Value share_or_append(Builder *b, Node *node)
{
    Value *entry = find_entry(b, node);
    if (*entry && context_wants(b->context, OPT_NUMBER_VALUES) && may_reuse(b, *entry))
        return *entry;

    Facts facts = facts_of(b->shader, node);
    if ((facts.zeros | facts.ones) == UINT32_MAX)
        return ir_typed_constant(b, node->type, facts.ones);
    return append(b, node, b->block, facts, entry);
}

Value ir_share(Builder *b, Node node)
{
    return share_or_append(b, &node);
}

Value ir_visible(Builder *b, Value value)
{
    while (ir_is(b->shader, value, IR_COPY))
        value = ir_node(b->shader, value)->args[0];
    if (!is_in_finished_loop(b, value))
        return value;
    return share_or_append(b, &(Node){.op = IR_ESCAPE, .type = ir_type(b, value), .args = {value}});
}

/* Constants go right, and otherwise the older value goes left, so that equal nodes look equal. */
static void order_operands(const Shader *shader, Node *node)
{
    Value x = node->args[0], y = node->args[1];
    bool x_constant = ir_is(shader, x, IR_CONST), y_constant = ir_is(shader, y, IR_CONST);
    if (x_constant == y_constant ? x <= y : y_constant)
        return;
    node->args[0] = y;
    node->args[1] = x;
    if (ir_has(node->op, IR_COMPARES))
        node->imm = relation_swapped(node->imm);
}

/* Returns the result if constants and undefs decide it. */
static Value evaluate(Builder *b, Node *node)
{
    const Shader *shader = b->shader;
    uint32_t bits[3] = {0}, constants = 0, count = ir_ops[node->op].operand_count;
    for (uint32_t i = 0; i < count; i++) {
        /* Zero is one of the values that an undef may take. A select's arms have a better use for it. */
        if (ir_is(shader, node->args[i], IR_UNDEF) && (node->op != IR_SELECT || i == 0))
            node->args[i] = ir_typed_constant(b, ir_type(b, node->args[i]), 0);
        const Node *operand = ir_node(shader, node->args[i]);
        constants += operand->op == IR_CONST;
        bits[i] = operand->imm;
    }
    /* Specialization needs these two, so they have no off switch. */
    if (constants == count) {
        context_spend(b->context, ir_has(node->op, IR_VECTOR_ONLY) ? FLOAT_EVALUATION_FUEL : 0);
        return ir_typed_constant(b, node->type, ir_evaluate(node->op, node->imm, bits));
    }
    if (node->op == IR_SELECT && ir_is(shader, node->args[0], IR_CONST))
        return node->args[bits[0] ? 1 : 2];
    return NO_VALUE;
}

static Value simplify(Builder *b, Node *node)
{
    const Shader *shader = b->shader;
    bool may_evaluate = ir_is(shader, node->args[0], IR_CONST) || ir_is(shader, node->args[0], IR_UNDEF) ||
                        ir_is(shader, node->args[1], IR_UNDEF) || ir_is(shader, node->args[2], IR_UNDEF);
    Value constant = may_evaluate && ir_may_evaluate(b, node->op) ? evaluate(b, node) : NO_VALUE;
    if (constant)
        return constant;

    if (ir_has(node->op, IR_COMMUTES | IR_COMPARES))
        order_operands(shader, node);
    if (b->exact | b->is_steady && ir_has(node->op, IR_VECTOR_ONLY))
        node->flags |= b->exact ? NODE_EXACT : NODE_STEADY;
    return context_wants(b->context, OPT_FOLD) ? fold_node(b, node) : NO_VALUE;
}

static bool changes_nothing(const Builder *b, const Node *node)
{
    const Facts *facts = ir_facts(b->shader, node->args[0]);
    switch (node->op) {
    case IR_FREEZE: return facts_are_clean(facts);
    case IR_PREFER_SCALAR:
    case IR_ASSUME_UNIFORM:
    case IR_READ_FIRST:
    case IR_READ_LANE:
    case IR_PERMUTE:
    case IR_SWAP_LANES:
    case IR_QUAD_LANE: return ir_is(b->shader, node->args[0], IR_CONST);
    default: return false;
    }
}

static bool takes_pair(const Builder *b, const Node *node)
{
    return ir_type(b, node->args[0]) == IR_B64 || ir_type(b, node->args[1]) == IR_B64 ||
           ir_type(b, node->args[2]) == IR_B64;
}

void ir_forget_memory(Builder *b)
{
    for (Space space = SPACE_BUFFER; space < SPACE_COUNT; space++)
        b->latest_write[space] = b->shader->nodes.count;
}

Value ir_construct(Builder *b, Node *node)
{
    context_spend(b->context, BUILD_FUEL);
    for (uint32_t i = 0; b->latest_loop_end && i < ir_ops[node->op].operand_count; i++)
        if (node->args[i] < b->latest_loop_end)
            node->args[i] = ir_visible(b, node->args[i]);

    if (ir_has(node->op, IR_EVALUATES)) {
        if (b->has_pairs && takes_pair(b, node))
            return fold_double(b, node);
        Value simpler = simplify(b, node);
        return simpler ? simpler : share_or_append(b, node);
    }
    if (changes_nothing(b, node))
        return node->args[0];
    if (node->op == IR_FREEZE && ir_is(b->shader, node->args[0], IR_UNDEF))
        return ir_typed_constant(b, node->type, 0);
    if (ir_has(node->op, IR_PURE) || (node->op == IR_LOAD && !(node->flags & NODE_COHERENT)))
        return share_or_append(b, node);

    if (node->op == IR_STORE && ir_is(b->shader, node->args[1], IR_UNDEF) && context_wants(b->context, OPT_UNDEF))
        return NO_VALUE;
    if (node->op == IR_STORE || node->op == IR_ATOMIC)
        b->latest_write[ir_space(b->shader, node)] = b->shader->nodes.count;
    else if (ir_has(node->op, IR_EFFECT))
        ir_forget_memory(b);
    return append_here(b, node);
}

Value ir_listed(Builder *b, Node node, const Value *operands, uint32_t count)
{
    WordList *lists = &b->shader->lists;
    uint32_t words = node.op == IR_PHI ? 2 * count : count;
    LIST_RESERVE(b->context, *lists, words);
    node.args[0] = lists->count;
    node.args[1] = count;
    /* A phi's operands were visible on their own edges. */
    for (uint32_t i = 0; i < words; i++)
        lists->items[lists->count++] = node.op == IR_PHI ? operands[i] : ir_visible(b, operands[i]);
    if (ir_has(node.op, IR_EFFECT))
        b->latest_write[SPACE_BUFFER] = b->shader->nodes.count;
    return append_here(b, &node);
}

void ir_assume_max(Builder *b, Value value, uint32_t max)
{
    Facts *facts = &b->shader->facts[value];
    if (max < facts->max && context_wants(b->context, OPT_KNOWN_BITS)) {
        facts->max = max;
        facts_tighten(facts);
    }
}
