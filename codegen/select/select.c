/* The sweep over the nodes. */
#include "codegen/select/selector.h"

_Static_assert((int)REL_LT == CONDITION_LT && (int)REL_EQ == CONDITION_EQ && (int)REL_GT == CONDITION_GT &&
                   (int)REL_UNORDERED == CONDITION_UNORDERED,
               "a relation is its own condition");

static Operand select_escape(Selector *s, Value value, const Node *node)
{
    Value inner = node->args[0];
    if (!s->analysis->escapes[inner] || s->analysis->spread[value] != SPREAD_DIVERGENT)
        return s->values[inner];
    s->lane_copies[value] = s->lane_copies[inner];
    return node->type == IR_BOOL ? select_mask_from_lanes(s, s->lane_copies[inner]) : s->lane_copies[inner];
}

static Operand select_helper_op(Selector *s, const Node *node)
{
    Program *p = s->p;
    Operand operand = node->op == IR_DEMOTE ? select_operand(s, node->args[0]) : select_new_mask(s);
    EMIT(p, node->op == IR_DEMOTE ? P_DEMOTE : P_IS_HELPER, node->op != IR_DEMOTE, operand);
    p->demotes |= node->op == IR_DEMOTE;
    p->has_lane_modes = true;
    return operand;
}

static bool writes_memory(const Selector *s, const Node *node)
{
    return node->op == IR_IMAGE_WRITE ||
           ((node->op == IR_STORE || node->op == IR_ATOMIC) && ir_space(s->shader, node) == SPACE_BUFFER);
}

static Operand select_value(Selector *s, Value value, const Node *node)
{
    if (ir_has(node->op, IR_EVALUATES))
        return select_by_pattern(s, value);
    if (!ir_has(node->op, IR_PURE) && node->op != IR_STORE)
        select_flush_stores(s);
    s->p->writes_memory |= writes_memory(s, node);

    switch (node->op) {
    case IR_COPY:
    case IR_FREEZE: return select_operand(s, node->args[0]);
    case IR_ESCAPE: return select_escape(s, value, node);
    case IR_PREFER_SCALAR:
    case IR_ASSUME_UNIFORM:
        return select_is_scalar(s, value) ? select_as_scalar(s, node->args[0]) : select_operand(s, node->args[0]);
    case IR_EXTRACT:
        if (ir_is(s->shader, node->args[0], IR_DESCRIPTOR) || select_node(s, node->args[0])->type == IR_B64)
            return mir_dword(s->values[node->args[0]], node->imm);
        return select_texel_channel(s, node);
    case IR_DESCRIPTOR: return s->values[value].kind ? s->values[value] : select_descriptor(s, node);
    case IR_PAIR:
    case IR_BUFFER: return select_tuple(s, value, node);
    case IR_FETCH: return select_fetch(s, value);
    case IR_INTERPOLATE: return select_interpolation(s, node);
    case IR_DERIVATIVE: return select_derivative(s, node);
    case IR_IS_HELPER:
    case IR_DEMOTE: return select_helper_op(s, node);
    case IR_LOAD: return select_load(s, value);
    case IR_ATOMIC: return select_atomic(s, value);
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE: return select_image(s, value);
    case IR_STORE: select_store(s, node); break;
    case IR_FENCE: select_fence(s, node->imm); break;
    case IR_BARRIER: mir_append_bare(s->p, S_BARRIER, 0); break;
    case IR_ADDRESS: return select_address(s, node);
    default: return ir_has(node->op, IR_PURE) ? select_by_pattern(s, value) : select_cross_lane(s, node);
    }
    return (Operand){0};
}

void select_finish_value(Selector *s, Value value)
{
    if (s->analysis->escapes[value])
        s->lane_copies[value] = select_lane_copy(s, value);
    if (s->p->context->debug.asserts_facts)
        select_assert_facts(s, value);
}

void select_program(const Shader *shader, const Analysis *analysis, bool preloads, Program *program)
{
    Context *context = shader->context;
    uint32_t count = shader->nodes.count;
    Selector s = {.shader = shader, .analysis = analysis, .p = program, .preloads = preloads};
    s.values = NEW_ZEROED(context, Operand, count);
    s.lane_copies = NEW_ZEROED(context, Operand, count);
    LIST_RESERVE(context, program->code, count + count / 2);
    LIST_RESERVE(context, program->temps, count + count / 4);
    select_plan_regions(&s);
    select_prologue(&s);
    select_explain(&s, NO_VALUE, "entry");

    WordList code = analysis->code;
    uint32_t done = 0;
    for (; done < code.count && !ir_is(shader, code.items[done], IR_EXPORT); done++) {
        Value value = code.items[done];
        const Node *node = ir_node(shader, value);
        if (node->op == IR_PHI || !analysis->uses[value])
            continue;
        if (ir_has(node->op, IR_MARKER)) {
            select_flush_stores(&s);
            select_marker(&s, value);
        } else {
            s.values[value] = select_value(&s, value, node);
            select_finish_value(&s, value);
        }
        select_explain(&s, value, NULL);
    }
    select_flush_stores(&s);
    select_exports(&s, code.items + done, code.count - done);
    select_explain(&s, NO_VALUE, "export");
    if (s.end_label)
        mir_append_bare(program, P_LABEL, s.end_label);
    mir_append_bare(program, S_ENDPGM, 0);
    select_explain(&s, NO_VALUE, "exit");
}
