/* Checks the rules of the IR, trusting nothing that the builder recorded but each node's block and its dominator. */
#include "codegen/ir/ir.h"

typedef struct {
    const Shader *shader;
    uint32_t *enter, *leave; /* of each block, in a walk of the dominator tree */
    WordList open;
    WordList *edge_blocks; /* where each edge into a region's end starts */
    Value at;
} Validator;

static void require(const Validator *v, bool holds, const char *rule)
{
    if (!holds)
        context_fail(v->shader->context, CODEGEN_INTERNAL, "IR node %u (%s) breaks a rule: %s", v->at,
                     ir_ops[ir_node(v->shader, v->at)->op].name, rule);
}

/* A block comes after its dominator, so two sweeps give each subtree a range. */
static void number_dominator_tree(Validator *v)
{
    const Shader *shader = v->shader;
    uint32_t count = shader->blocks.count, *size = NEW_ZEROED(shader->context, uint32_t, count);
    v->enter = NEW_ZEROED(shader->context, uint32_t, count);
    v->leave = NEW_ZEROED(shader->context, uint32_t, count);
    for (uint32_t block = count; --block > 0;)
        size[shader->blocks.items[block].dominator] += ++size[block];
    v->leave[GLOBAL_BLOCK] = 1;
    for (uint32_t block = 1; block < count; block++) {
        uint32_t *next = &v->leave[shader->blocks.items[block].dominator];
        v->enter[block] = *next;
        v->leave[block] = *next + 1;
        *next += size[block];
    }
}

static bool dominates(const Validator *v, uint32_t above, uint32_t below)
{
    return v->enter[above] <= v->enter[below] && v->enter[below] < v->leave[above];
}

static void check_operand(const Validator *v, const Node *node, Value operand)
{
    const Shader *shader = v->shader;
    require(v, operand < v->at, "operands come first");
    require(v, dominates(v, ir_node(shader, operand)->block, node->block), "definitions dominate their uses");
    uint32_t loop = ir_loop_of(shader, operand);
    require(v, !loop || ir_region(shader, loop)->end > v->at || node->op == IR_ESCAPE, "values leave loops by escapes");
}

static void check_types(const Validator *v, const Node *node, const Value *operands, uint32_t count)
{
    bool is_logic = node->op == IR_AND || node->op == IR_OR || node->op == IR_XOR || node->op == IR_NOT;
    bool passes_on = is_logic || node->op == IR_SELECT || (node->op >= IR_PHI && node->op <= IR_ESCAPE);
    bool tests = node->op == IR_SELECT || node->op == IR_IF || node->op == IR_BALLOT || node->op == IR_DEMOTE;
    if (!passes_on && !tests && !ir_has(node->op, IR_EVALUATES))
        return;
    if (ir_has(node->op, IR_EVALUATES) && ir_node(v->shader, operands[0])->type == IR_B64) {
        require(v, node->op == IR_FCMP || (node->op >= IR_FNEG && node->op <= IR_FREXP_EXP),
                "only float operations take doubles");
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        IrType wanted = tests && i == 0 ? IR_BOOL : passes_on ? node->type : IR_B32;
        require(v, ir_node(v->shader, operands[i])->type == wanted, "operands have the operation's types");
    }
    if (ir_has(node->op, IR_EVALUATES) && !passes_on)
        require(v, node->type == (ir_has(node->op, IR_COMPARES) ? IR_BOOL : IR_B32),
                "results have the operation's type");
}

static void check_phi(const Validator *v, const Node *node, const Value *operands, uint32_t count)
{
    const Region *region = ir_region(v->shader, node->imm);
    bool is_header = v->at < region->end;
    Value marker = is_header ? region->begin : region->end;
    require(v, v->at - marker <= (is_header ? region->header_phi_count : region->phi_count),
            "phis follow their marker");
    require(v, count > 1 && operands[count] == 0 && operands[2 * count - 1] < (is_header ? 2 : region->edge_count),
            "a phi has an operand for each edge");

    const WordList *edges = &v->edge_blocks[node->imm];
    for (uint32_t i = 0; i < count; i++) {
        require(v, operands[i] && operands[i] < region->end, "a phi's operands come before its region ends");
        uint32_t edge = operands[count + i];
        if (!is_header && edge < edges->count)
            require(v, dominates(v, ir_node(v->shader, operands[i])->block, edges->items[edge]),
                    "definitions dominate their edges");
    }
}

static void check_marker(Validator *v, const Node *node)
{
    Context *context = v->shader->context;
    const Region *region = ir_region(v->shader, node->imm);
    WordList *edges = &v->edge_blocks[node->imm];
    if (node->op == IR_BREAK) {
        require(v, region->begin < v->at && v->at < region->end && region->kind != IR_IF,
                "a break leaves an open block or loop");
        require(v, node->args[0] == edges->count, "edges are numbered in order");
        LIST_PUSH(context, *edges, node->block);
    } else if (node->op == IR_ELSE || node->op == IR_END) {
        require(v, v->open.count && LIST_LAST(v->open) == node->imm, "regions nest");
        require(v, v->at == (node->op == IR_END ? region->end : region->middle), "a region knows its markers");
        uint32_t falling = region->kind == IR_LOOP ? 0 : region->first_falls + region->last_falls;
        require(v, edges->count + falling == region->edge_count, "a region knows its edges");
        v->open.count -= node->op == IR_END;
    } else {
        require(v, region->kind == node->op && region->begin == v->at, "a region knows its markers");
        LIST_PUSH(context, v->open, node->imm);
    }
}

void ir_validate(const Shader *shader)
{
    Validator v = {.shader = shader, .edge_blocks = NEW_ZEROED(shader->context, WordList, shader->regions.count)};
    number_dominator_tree(&v);

    for (v.at = 1; v.at < shader->nodes.count; v.at++) {
        const Node *node = ir_node(shader, v.at);
        const Facts *facts = ir_facts(shader, v.at);
        uint32_t count;
        const Value *operands = ir_operands(shader, node, &count);
        require(&v, !(facts->zeros & facts->ones) && facts->ones <= facts->max, "facts do not contradict each other");
        check_types(&v, node, operands, count);
        if (node->op == IR_PHI) {
            check_phi(&v, node, operands, count);
            continue;
        }
        for (uint32_t i = 0; i < count; i++)
            if (operands[i])
                check_operand(&v, node, operands[i]);
        if (ir_has(node->op, IR_MARKER))
            check_marker(&v, node);
    }
    v.at = 0;
    require(&v, v.open.count == 0, "every region ends");
}
