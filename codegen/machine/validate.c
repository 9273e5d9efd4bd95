/* Checks the machine IR, before or after allocation. */
#include "codegen/machine/mir.h"

typedef struct {
    const Program *p;
    bool *is_defined, *is_placed;
    uint32_t at;
} Validator;

static void require(const Validator *v, bool holds, const char *rule)
{
    if (!holds)
        context_fail(v->p->context, CODEGEN_INTERNAL, "machine instruction %u (%s) breaks a rule: %s", v->at,
                     isa_instructions[v->p->code.items[v->at].op].mnemonic, rule);
}

static void check_register(const Validator *v, Operand operand)
{
    const Program *p = v->p;
    if (operand.value >= REGISTER_VGPR)
        require(v, operand.value + operand.size <= REGISTER_VGPR + mir_vgpr_count(p), "VGPRs are within the count");
    else if (operand.value < REGISTER_VCC)
        require(v, operand.value + operand.size <= p->used[BANK_SGPR] && operand.value % min_u32(operand.size, 4) == 0,
                "SGPRs are aligned and within the count");
}

static void check_operands(const Validator *v, const Inst *inst)
{
    for (unsigned i = mir_operand_count(inst); i-- > 0;) {
        Operand operand = inst->operands[i];
        if (operand.kind == OPERAND_REGISTER)
            check_register(v, operand);
        require(v, operand.kind != OPERAND_UNDEF || inst->op == P_COLLECT, "only a tuple has undefined parts");
        if (operand.kind != OPERAND_TEMP)
            continue;
        require(v, operand.offset + operand.size <= mir_temp(v->p, operand.value)->size,
                "a part is within its temporary");
        require(v, v->is_defined[operand.value] == mir_reads(inst, i), "a temporary is defined once, before its uses");
        v->is_defined[operand.value] = true;
    }
}

static void check_arithmetic(const Validator *v, const Inst *inst)
{
    const Program *p = v->p;
    const Operand *sources = mir_sources(inst);
    bool is_vector = isa_format(inst->op) >= FORMAT_VOP1;
    for (unsigned i = 0; i < mir_operand_count(inst); i++)
        require(v, is_vector || !mir_is_vgpr(p, inst->operands[i]), "the scalar unit has no VGPRs");
    for (unsigned i = 0; i < inst->source_count; i++)
        for (unsigned k = 0; k < i; k++)
            require(v, !mir_is_literal(sources[i]) || !mir_is_literal(sources[k]) || mir_same(sources[i], sources[k]),
                    "there is one literal at most");
    require(v, !is_vector || mir_constant_bus_use(p, sources, inst->source_count) <= p->features->constant_bus,
            "the constant bus suffices");
    require(v, !(inst->neg | inst->abs) || isa_has(inst->op, ISA_FLOAT_IN) || isa_format(inst->op) == FORMAT_VOP3P,
            "only floats have modifiers");

    bool reads_scc = inst->op == S_CSELECT_B32 || inst->op == S_CSELECT_B64 || inst->op == S_CBRANCH_SCC0 ||
                     inst->op == S_CBRANCH_SCC1 || inst->op == S_ADDC_U32;
    if (reads_scc && inst->def_count && inst->operands[0].kind == OPERAND_TEMP)
        require(v, v->at && inst[-1].flags & INST_GLUED && isa_has(inst[-1].op, ISA_SETS_SCC),
                "SCC is glued to its reader");
}

static void check_memory(const Validator *v, const Inst *inst)
{
    uint32_t flat = v->p->features->max_flat_offset;
    const uint32_t max_imm[] = {[FORMAT_SMEM] = MAX_SMEM_OFFSET,
                                [FORMAT_DS] = MAX_DS_OFFSET,
                                [FORMAT_MUBUF] = MAX_BUFFER_OFFSET,
                                [FORMAT_GLOBAL] = flat,
                                [FORMAT_SCRATCH] = flat,
                                [FORMAT_MIMG] = 7,
                                [FORMAT_MTBUF] = MAX_BUFFER_OFFSET,
                                [FORMAT_EXP] = EXPORT_TO_PARAMETER + LOCATION_COUNT - 1};
    /* A bit for each source that is scalar. */
    static const uint8_t scalars[] = {[FORMAT_SMEM] = 3, [FORMAT_MUBUF] = 10, [FORMAT_GLOBAL] = 2, [FORMAT_SCRATCH] = 2,
                                      [FORMAT_MIMG] = 3, [FORMAT_MTBUF] = 2,  [FORMAT_EXP] = 0};
    Format format = isa_format(inst->op);
    require(v, inst->imm <= max_imm[format], "the offset fits its field");
    for (unsigned i = 0; i < inst->source_count; i++) {
        Operand source = mir_sources(inst)[i];
        require(v,
                source.kind != OPERAND_CONSTANT &&
                    (!source.kind || mir_is_vgpr(v->p, source) != (scalars[format] >> i & 1)),
                "each source is a register of its field's bank");
    }
}

void mir_validate(const Program *p)
{
    Validator v = {.p = p, .is_defined = NEW_ZEROED(p->context, bool, p->temps.count)};
    v.is_placed = NEW_ZEROED(p->context, bool, p->label_count);
    for (v.at = 0; v.at < p->code.count; v.at++) {
        const Inst *inst = &p->code.items[v.at];
        check_operands(&v, inst);
        require(&v, isa_instructions[inst->op].opcodes[p->features->generation] != ISA_ABSENT, "the target has it");
        if (inst->op == P_LABEL || inst->op == P_LOOP) {
            require(&v, !v.is_placed[inst->imm], "a label is placed once");
            v.is_placed[inst->imm] = true;
        } else if (inst->op == P_PHI_MOVE) {
            require(&v, mir_temp(p, inst->imm)->bank == BANK_VGPR || !mir_is_vgpr(p, inst->operands[0]),
                    "a scalar phi has scalar sources");
        } else if (isa_format(inst->op) >= FORMAT_SMEM) {
            check_memory(&v, inst);
        } else if (isa_format(inst->op) != FORMAT_PSEUDO) {
            check_arithmetic(&v, inst);
        }
    }
    for (v.at = 0; v.at < p->code.count; v.at++)
        require(&v, !isa_is_branch(p->code.items[v.at].op) || v.is_placed[p->code.items[v.at].imm],
                "a branch has a target");
}
