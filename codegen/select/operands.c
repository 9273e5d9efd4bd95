/* Gets values into the banks and forms that instructions can read. */
#include "codegen/select/selector.h"

/* Operands are copied whole wherever they can be: reading one back just after a part was written stalls. */
static const Operand zeros[] = {
    [1] = {.kind = OPERAND_CONSTANT, .size = 1}, [2] = {.kind = OPERAND_CONSTANT, .size = 2}};

Operand select_operand(const Selector *s, Value value)
{
    const Operand *operand = &s->values[value];
    return *(operand->kind == OPERAND_UNDEF ? &zeros[operand->size] : operand);
}

static Operand copy_dword(Selector *s, Bank bank, Operand operand)
{
    RecentCopies *recent = &s->recent[bank];
    for (uint32_t i = 0; i < min_u32(recent->count, bank == BANK_VGPR ? RECENT_COPIES / 2 : RECENT_COPIES); i++) {
        uint32_t entry = (recent->count - 1 - i) % RECENT_COPIES;
        if (mir_same(recent->from[entry], operand))
            return recent->to[entry];
    }
    Operand copy = mir_new_temp(s->p, bank, 1);
    EMIT(s->p, bank == BANK_VGPR ? V_MOV_B32 : S_MOV_B32, 1, copy, operand);
    recent->from[recent->count % RECENT_COPIES] = operand;
    return recent->to[recent->count++ % RECENT_COPIES] = copy;
}

Operand select_in_vgpr(Selector *s, Operand operand)
{
    if (mir_is_vgpr(s->p, operand))
        return operand;
    if (operand.size != 2)
        return copy_dword(s, BANK_VGPR, operand);
    Operand copy = mir_new_temp(s->p, BANK_VGPR, 2);
    EMIT(s->p, P_COLLECT, 1, copy, mir_dword(operand, 0), mir_dword(operand, 1));
    return copy;
}

Operand select_in_sgpr(Selector *s, Operand constant)
{
    return copy_dword(s, BANK_SGPR, constant);
}

Operand select_as_vgpr(Selector *s, Value value)
{
    return select_in_vgpr(s, select_operand(s, value));
}

Operand select_as_scalar(Selector *s, Value value)
{
    Operand operand = select_operand(s, value);
    if (!mir_is_vgpr(s->p, operand))
        return operand;
    Operand scalar = mir_new_temp(s->p, BANK_SGPR, 1);
    EMIT(s->p, V_READFIRSTLANE_B32, 1, scalar, operand);
    return scalar;
}

Operand select_lane_copy(Selector *s, Value value)
{
    if (s->lane_copies[value].kind)
        return s->lane_copies[value];
    if (select_node(s, value)->type != IR_BOOL)
        return select_as_vgpr(s, value);
    Operand mask = select_operand(s, value);
    if (mask.kind == OPERAND_CONSTANT)
        return mir_constant(mask.value & 1);
    return select_vector(s, V_CNDMASK_B32, (Operand[]){mir_constant(0), mir_constant(1), mask}, 3);
}

Operand select_mask_from_lanes(Selector *s, Operand lanes)
{
    Operand mask = select_vector_2(s, V_CMP_U32, mir_constant(0), lanes);
    LIST_LAST(s->p->code).imm = CONDITION_LT | CONDITION_GT;
    return mask;
}

Operand select_collect(Selector *s, const Value *values, uint32_t count)
{
    Operand operands[1 + MAX_TUPLE_DWORDS] = {mir_new_temp(s->p, BANK_VGPR, count)};
    for (uint32_t i = 0; i < count; i++) {
        operands[1 + i] = values[i] ? s->values[values[i]] : (Operand){.kind = OPERAND_UNDEF, .size = 1};
        Temp *part = mir_is_vgpr(s->p, operands[1 + i]) ? mir_temp(s->p, operands[1 + i].value) : NULL;
        if (part && !part->partner && part->size == 1) {
            part->partner = operands[0].value;
            part->partner_offset = (uint8_t)i;
        }
    }
    mir_append(s->p, P_COLLECT, 1, operands, 1 + count);
    return operands[0];
}

Operand select_data(Selector *s, const Value *values, uint32_t count)
{
    return count == 1 ? select_as_vgpr(s, values[0]) : select_collect(s, values, count);
}

void select_split(Selector *s, Operand tuple, Operand *parts)
{
    enum { MAX_DWORDS = 16 };
    if (tuple.size == 1) {
        parts[0] = tuple;
        return;
    }
    Temp whole = *mir_temp(s->p, tuple.value);
    Operand operands[MAX_DWORDS + 1];
    for (uint32_t i = 0; i < tuple.size; i++) {
        parts[i] = operands[i] = mir_new_temp(s->p, whole.bank, 1);
        mir_temp(s->p, parts[i].value)->source = whole.source;
        whole.source.offset += sizeof(uint32_t);
    }
    operands[tuple.size] = tuple;
    mir_append(s->p, P_SPLIT, tuple.size, operands, tuple.size + 1U);
}

Operand select_source(const Selector *s, Opcode op, Value value)
{
    bool changes_sign = ir_is(s->shader, value, IR_FNEG) || ir_is(s->shader, value, IR_FABS);
    if (!changes_sign || !isa_has(op, ISA_FLOAT_IN) || !context_wants(s->p->context, OPT_PATTERNS))
        return select_operand(s, value);

    uint8_t modifiers = 0;
    for (; ir_is(s->shader, value, IR_FNEG) || ir_is(s->shader, value, IR_FABS); value = select_node(s, value)->args[0])
        if (!(modifiers & OPERAND_ABS))
            modifiers ^= ir_is(s->shader, value, IR_FNEG) ? OPERAND_NEG : OPERAND_ABS;
    Operand source = select_operand(s, value);
    source.flags = modifiers;
    return source;
}

static bool has_two_literals(const Operand *operands, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        for (unsigned k = 0; k < i; k++)
            if (mir_is_literal(operands[i]) && mir_is_literal(operands[k]) && operands[i].value != operands[k].value)
                return true;
    return false;
}

/* A lane mask cannot be a constant, and a 16-bit source would read one differently. */
static bool needs_register(Opcode op, unsigned index)
{
    return op == V_CVT_F32_F16 || (index == 2 && (op == V_CNDMASK_B32 || op == V_ADD_CO_CI_U32));
}

static Operand constant_source(Selector *s, Opcode op, Operand constant, unsigned index)
{
    if (constant.flags & OPERAND_ABS)
        constant.value &= ~SIGN_BIT;
    if (constant.flags & OPERAND_NEG)
        constant.value ^= SIGN_BIT;
    constant.flags = 0;
    if (!needs_register(op, index))
        return constant;
    return index == 2 ? select_scalar(s, mir_mask_op(s->p, S_MOV_B32), &constant, 1) : select_in_vgpr(s, constant);
}

/* From the last source backwards, since a lane mask comes last and cannot move. */
static void fit_constant_bus(Selector *s, Operand *sources, unsigned count)
{
    for (unsigned i = count - 1; i-- > 0;)
        if (has_two_literals(sources + i, count - i) ||
            mir_constant_bus_use(s->p, sources + i, count - i) > s->p->features->constant_bus)
            sources[i] = select_in_vgpr(s, sources[i]);
}

/* Moves the sources' modifiers to the instruction, and makes them fit its encoding. */
static void settle_sources(Selector *s, Opcode op, Operand *sources, unsigned count, unsigned *neg, unsigned *abs)
{
    unsigned scalars = 0;
    for (unsigned i = 0; i < count; i++) {
        if (sources[i].kind == OPERAND_CONSTANT && (sources[i].flags || needs_register(op, i))) {
            sources[i] = constant_source(s, op, sources[i], i);
        } else if (sources[i].flags) {
            *neg |= (sources[i].flags & OPERAND_NEG ? 1U : 0) << i;
            *abs |= (sources[i].flags & OPERAND_ABS ? 1U : 0) << i;
            sources[i].flags = 0;
        }
        scalars += !mir_is_vgpr(s->p, sources[i]);
    }
    if (scalars > 1)
        fit_constant_bus(s, sources, count);
}

Operand select_vector(Selector *s, Opcode op, const Operand *sources, unsigned count)
{
    Program *p = s->p;
    unsigned def_count = op == V_ADD_CO_CI_U32 || op == V_ADD_CO_U32 ? 2 : 1, neg = 0, abs = 0;
    Operand *operands = NEW(p->context, Operand, def_count + count);
    for (unsigned i = 0; i < count; i++)
        operands[def_count + i] = sources[i];
    settle_sources(s, op, operands + def_count, count, &neg, &abs);

    bool compares = isa_format(op) == FORMAT_VOPC;
    Operand result =
        mir_new_temp(p, compares ? BANK_SGPR : BANK_VGPR, compares ? p->mask_size : 1U + isa_has(op, ISA_WIDE));
    mir_temp(p, result.value)->def = p->code.count;
    operands[0] = result;
    if (def_count == 2)
        operands[1] = mir_register(REGISTER_NULL, p->mask_size); /* a carry that nobody wants */
    LIST_PUSH(
        p->context, p->code,
        (Inst){.op = op, .def_count = def_count, .source_count = count, .neg = neg, .abs = abs, .operands = operands});
    return result;
}

Operand select_vector_2(Selector *s, Opcode op, Operand x, Operand y)
{
    return select_vector(s, op, (Operand[]){x, y}, 2);
}

void select_fit_literals(Selector *s, Operand sources[2])
{
    if (has_two_literals(sources, 2))
        sources[0] = select_in_sgpr(s, sources[0]);
}

Operand select_scalar(Selector *s, Opcode op, Operand *sources, unsigned count)
{
    if (count == 2)
        select_fit_literals(s, sources);
    Operand operands[] = {mir_new_temp(s->p, BANK_SGPR, sources[0].size), sources[0], sources[count - 1]};
    mir_append(s->p, op, 1, operands, 1 + count);
    return operands[0];
}

Operand select_scalar_2(Selector *s, Opcode op, Operand x, Operand y)
{
    return select_scalar(s, op, (Operand[]){x, y}, 2);
}
