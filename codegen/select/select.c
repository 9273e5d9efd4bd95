/* The sweep over the nodes, and the kernel's prologue. */
#include "codegen/select/selector.h"

_Static_assert((int)REL_LT == CONDITION_LT && (int)REL_EQ == CONDITION_EQ && (int)REL_GT == CONDITION_GT &&
                   (int)REL_UNORDERED == CONDITION_UNORDERED,
               "a relation is its own condition");

static void select_global(Selector *s, Value value, const Node *node)
{
    Program *p = s->p;
    uint8_t size = node->type == IR_BOOL ? p->mask_size : 1;
    if (node->op == IR_CONST || node->op == IR_UNDEF) {
        /* An undefined mask must still be 0 or -1. */
        bool is_undefined = node->op == IR_UNDEF && node->type != IR_BOOL && context_wants(p->context, OPT_UNDEF);
        s->values[value] =
            (Operand){.value = node->imm, .kind = is_undefined ? OPERAND_UNDEF : OPERAND_CONSTANT, .size = size};
    } else if (node->op == IR_INPUT) {
        s->values[value] = mir_new_temp(p, node->imm >= INPUT_LOCAL_ID_X ? BANK_VGPR : BANK_SGPR, 1);
        p->inputs[node->imm] = s->values[value].value;
    }
}

static void select_prologue(Selector *s)
{
    Program *p = s->p;
    WordList globals = s->analysis->globals;
    for (uint32_t i = 0; i < globals.count; i++)
        select_global(s, globals.items[i], select_node(s, globals.items[i]));

    Operand inputs[1 + INPUT_COUNT] = {mir_new_temp(p, BANK_SGPR, 2)};
    unsigned count = 1;
    p->kernarg = inputs[0].value;
    mir_temp(p, p->kernarg)->never_spills = true;
    for (StageInput input = 0; input < INPUT_COUNT; input++)
        if (p->inputs[input])
            inputs[count++] = mir_whole(p, p->inputs[input]);
    mir_append(p, P_ENTRY, count, inputs, count);

    for (uint32_t set = 0; set < ABI_SET_COUNT; set++)
        if (s->analysis->sets >> set & 1)
            s->set_tables[set] = select_reloadable(s, inputs[0], ABI_SET_TABLES_OFFSET + set * sizeof(uint64_t), 2);
    for (uint32_t i = 0; i < globals.count; i++)
        if (ir_is(s->shader, globals.items[i], IR_LOAD))
            s->values[globals.items[i]] = select_load(s, globals.items[i]);
    if (p->interface->tables.count) {
        s->tables = mir_new_temp(p, BANK_SGPR, 2);
        EMIT(p, P_TABLES, 1, s->tables);
    }
}

static Operand select_escape(Selector *s, Value value, const Node *node)
{
    Value inner = node->args[0];
    if (!s->analysis->escapes[inner] || s->analysis->spread[value] != SPREAD_DIVERGENT)
        return s->values[inner];
    s->lane_copies[value] = s->lane_copies[inner];
    return node->type == IR_BOOL ? select_mask_from_lanes(s, s->lane_copies[inner]) : s->lane_copies[inner];
}

static Operand select_value(Selector *s, Value value, const Node *node)
{
    if (ir_has(node->op, IR_EVALUATES))
        return select_by_pattern(s, value);
    if (!ir_has(node->op, IR_PURE) && node->op != IR_STORE)
        select_flush_stores(s);

    switch (node->op) {
    case IR_COPY:
    case IR_FREEZE: return select_operand(s, node->args[0]);
    case IR_ESCAPE: return select_escape(s, value, node);
    case IR_PREFER_SCALAR:
    case IR_ASSUME_UNIFORM:
        return select_is_scalar(s, value) ? select_as_scalar(s, node->args[0]) : select_operand(s, node->args[0]);
    case IR_EXTRACT:
        if (ir_is(s->shader, node->args[0], IR_DESCRIPTOR))
            return mir_dword(s->values[node->args[0]], node->imm);
        return select_texel_channel(s, node);
    case IR_DESCRIPTOR: return select_descriptor(s, node);
    case IR_LOAD: return select_load(s, value);
    case IR_ATOMIC: return select_atomic(s, value);
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE: return select_image(s, value);
    case IR_STORE: select_store(s, node); break;
    case IR_FENCE: select_fence(s, node->imm); break;
    case IR_BARRIER: mir_append_bare(s->p, S_BARRIER, 0); break;
    case IR_ADDRESS: break;
    default: return ir_has(node->op, IR_PURE) ? select_by_pattern(s, value) : select_cross_lane(s, node);
    }
    return (Operand){0};
}

void select_keep_for_later(Selector *s, Value value)
{
    if (s->analysis->escapes[value])
        s->lane_copies[value] = select_lane_copy(s, value);
}

void select_program(const Shader *shader, const Analysis *analysis, Program *program)
{
    Context *context = shader->context;
    uint32_t count = shader->nodes.count;
    Selector s = {.shader = shader, .analysis = analysis, .p = program};
    s.values = NEW_ZEROED(context, Operand, count);
    s.lane_copies = NEW_ZEROED(context, Operand, count);
    LIST_RESERVE(context, program->code, count + count / 2);
    LIST_RESERVE(context, program->temps, count + count / 4);
    select_plan_regions(&s);
    select_prologue(&s);

    for (uint32_t i = 0; i < analysis->code.count; i++) {
        Value value = analysis->code.items[i];
        const Node *node = ir_node(shader, value);
        if (node->op == IR_PHI)
            continue;
        if (ir_has(node->op, IR_MARKER)) {
            select_flush_stores(&s);
            select_marker(&s, value);
        } else {
            s.values[value] = select_value(&s, value, node);
            select_keep_for_later(&s, value);
        }
    }
    select_flush_stores(&s);
    mir_append_bare(program, S_ENDPGM, 0);
}
