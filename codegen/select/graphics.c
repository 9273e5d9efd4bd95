/* The instructions that connect a stage to its neighbours: fetches, interpolation and exports. */
#include "codegen/select/selector.h"

/* Like a texel, its value is its first part. */
Operand select_fetch(Selector *s, Value value)
{
    const Node *node = select_node(s, value);
    uint32_t count = 32 - leading_zeros(s->analysis->channels[value]);
    Opcode family = node->aux == FETCH_DWORDS         ? BUFFER_LOAD_DWORD
                    : node->aux == FETCH_AS_DESCRIBED ? BUFFER_LOAD_FORMAT_X
                                                      : TBUFFER_LOAD_FORMAT_X;
    Operand index = select_as_vgpr(s, node->args[1]), tuple = mir_new_temp(s->p, BANK_VGPR, count);
    Inst *inst = EMIT(s->p, family + count - 1, 1, tuple, index, s->values[node->args[0]], (Operand){0});
    inst->imm = node->imm;
    inst->flags = INST_INDEXED;
    if (family == TBUFFER_LOAD_FORMAT_X)
        inst->mask = s->p->features->buffer_formats[node->aux / NUMBER_KINDS] + node->aux % NUMBER_KINDS;

    Operand parts[MAX_VECTOR_DWORDS];
    select_split(s, tuple, parts);
    return parts[0];
}

Operand select_interpolation(Selector *s, const Node *node)
{
    Operand operands[3];
    for (int i = 0; i < 2 && node->args[0]; i++)
        operands[1 + i] = select_as_vgpr(s, node->args[i]);
    operands[0] = mir_new_temp(s->p, BANK_VGPR, 1);
    mir_append(s->p, node->args[0] ? V_INTERPOLATE : V_INTERP_MOV_F32, 1, operands, node->args[0] ? 3 : 1)->imm =
        node->imm;
    return operands[0];
}

static Inst prepare_export(Selector *s, const Node *node)
{
    Inst inst = {.op = EXP, .source_count = CHANNELS, .imm = node->imm};
    inst.flags = (node->aux & EXPORT_IS_LAST ? INST_DONE : 0) | (node->aux & EXPORT_IS_PACKED ? INST_PACKED : 0);
    inst.operands = NEW(s->p->context, Operand, CHANNELS);
    const Value *values = s->shader->lists.items + node->args[0];
    for (uint32_t i = 0; i < CHANNELS; i++)
        inst.operands[i] = values[i] ? select_as_vgpr(s, values[i]) : (Operand){0};
    return inst;
}

/* An export holds on to its registers for a while, so all copies come before the first. */
void select_exports(Selector *s, const Value *exports, uint32_t count)
{
    Program *p = s->p;
    Inst *insts = NEW(p->context, Inst, count);
    for (uint32_t i = 0; i < count; i++)
        insts[i] = prepare_export(s, select_node(s, exports[i]));

    /* Without parameters, pixels may start as soon as the position is there, and must see this stage's stores. */
    if (p->interface->stage == CODEGEN_VERTEX && p->writes_memory && !p->interface->vertex.parameter_count)
        select_fence(s, FENCE_BUFFERS);
    for (uint32_t i = 0; i < count; i++)
        LIST_PUSH(p->context, p->code, insts[i]);
}
