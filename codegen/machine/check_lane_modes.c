/*
 * Checks that values are there in the lanes that read them, once the spiller has added its code between wqm.c's
 * switches. It takes each switch's word for its mode, and nothing else from that pass.
 *
 * Helper lanes matter to an instruction that reads its neighbours, to one that decides for all the lanes in exec, and
 * to an address that nothing checks. From those it follows every operand back, through phis, slots and private memory,
 * and must meet no Exact code.
 */
#include "codegen/machine/check.h"

/* No temporary has this number, so it can stand for what the shader itself keeps in scratch memory. */
enum { PRIVATE_MEMORY = 0 };

typedef struct {
    uint32_t at, next;
} Writer;

typedef struct {
    const Checked *code;
    const Program *p;
    LIST(Writer) writers;
    uint32_t *first_writer; /* of each temporary, until it is traced */
    bool *is_atomic_result; /* which Vulkan leaves undefined in helper lanes */
    bool *is_traced;        /* each instruction */
    WordList pending;
    uint32_t helpers_end; /* no helper lane loads what is stored from here on, even round a loop */
} Tracer;

static bool has_bank(const Program *p, Operand operand, Bank bank)
{
    return operand.kind == OPERAND_TEMP && mir_temp(p, operand.value)->bank == bank;
}

static bool writes_for_others(const Inst *inst)
{
    Format format = isa_format(inst->op);
    return format > FORMAT_SMEM && format != FORMAT_SCRATCH && isa_has(inst->op, ISA_EFFECT) && inst->source_count;
}

static void check_mode(const Checked *code, uint32_t at)
{
    const Inst *inst = &code->p->code.items[at];
    Mode mode = code->modes[at];
    check_require(code, at, !at || mode == code->modes[at - 1] || mir_sets_exec(inst) || mir_reads_exec(inst),
                  "only a switch changes the mode");
    check_require(code, at, mode == MODE_EXACT || !writes_for_others(inst), "only live lanes write memory");
    check_require(code, at, mode != MODE_EXACT || !(inst->flags & (INST_HELPERS | INST_WHOLE_QUADS)),
                  "a quad's operation runs in whole quads");
    check_require(code, at,
                  mode == (inst->op == LDS_PARAM_LOAD ? MODE_STRICT_WQM : MODE_STRICT_WWM) || !inst->def_count ||
                      !has_bank(code->p, *inst->operands, BANK_ALL_LANES),
                  "an all-lane register is written in all lanes");

    /* Inactive lanes have nothing in an ordinary VGPR, so it can enter the whole wave only by a select. */
    for (unsigned i = 0; i < inst->source_count && mode == MODE_STRICT_WWM; i++)
        check_require(code, at,
                      !has_bank(code->p, mir_sources(inst)[i], BANK_VGPR) || inst->op == V_READLANE_B32 ||
                          (inst->op == V_CNDMASK_B32 && i == 1),
                      "the whole wave reads only what all lanes hold");
}

/* The label of a wave's early end has no mode, since exec is set afresh there. */
static void check_jumps(const Checked *code)
{
    const Program *p = code->p;
    const Inst *insts = p->code.items;
    uint8_t *wanted = NEW_ZEROED(p->context, uint8_t, p->label_count);
    for (uint32_t at = 0; at < p->code.count; at++)
        if (insts[at].op == P_LABEL || insts[at].op == P_LOOP)
            wanted[insts[at].imm] = insts[at].mode;
    for (uint32_t at = 0; at < p->code.count; at++)
        if (isa_has(insts[at].op, ISA_CONTROL) && wanted[insts[at].imm] != MODE_ANY)
            check_require(code, at, code->modes[at] == wanted[insts[at].imm], "a jump and its label have one mode");
}

static void add_writer(Tracer *t, uint32_t temp, uint32_t at)
{
    LIST_PUSH(t->p->context, t->writers, (Writer){at, t->first_writer[temp]});
    t->first_writer[temp] = t->writers.count - 1;
}

static void note_writes(Tracer *t, uint32_t at)
{
    const Inst *inst = &t->p->code.items[at];
    uint32_t spilled = t->code->notes[at].temp;
    for (unsigned i = 0; i < inst->def_count; i++)
        if (inst->operands[i].kind == OPERAND_TEMP) {
            add_writer(t, inst->operands[i].value, at);
            t->is_atomic_result[inst->operands[i].value] |= writes_for_others(inst);
        }
    if (inst->op == P_PHI_MOVE)
        add_writer(t, inst->imm, at);
    else if (!inst->def_count && (spilled || (isa_format(inst->op) == FORMAT_SCRATCH && at < t->helpers_end)))
        add_writer(t, spilled ? spilled : PRIVATE_MEMORY, at);

    if (spilled && !inst->def_count && inst->op != P_SPILL && t->code->notes[at].role == SPILL_ACCESS)
        t->is_atomic_result[spilled] |= t->is_atomic_result[mir_sources(inst)[SOURCE_DATA].value];
}

static void trace(Tracer *t, uint32_t at)
{
    if (!t->is_traced[at])
        LIST_PUSH(t->p->context, t->pending, at);
    t->is_traced[at] = true;
}

static void trace_writers(Tracer *t, uint32_t temp)
{
    for (uint32_t i = t->first_writer[temp]; i && !t->is_atomic_result[temp]; i = t->writers.items[i].next)
        trace(t, t->writers.items[i].at);
    t->first_writer[temp] = 0;
}

static bool heeds_helper_lanes(const Inst *inst, Mode mode)
{
    if (inst->flags & (INST_HELPERS | INST_WHOLE_QUADS))
        return !(inst->flags & INST_BORROWS_LANES);
    bool is_branch = isa_is_branch(inst->op) && !(inst->flags & INST_WAVE_ONLY);
    bool tests_all_lanes = inst->flags & INST_GLUED && mir_reads_exec(inst);
    return mode == MODE_WQM && (is_branch || tests_all_lanes || mir_sets_exec(inst) || inst->op == V_READFIRSTLANE_B32);
}

static bool has_unchecked_address(const Inst *inst)
{
    return (isa_format(inst->op) == FORMAT_GLOBAL || isa_format(inst->op) == FORMAT_SCRATCH) &&
           mir_sources(inst)->kind == OPERAND_TEMP;
}

/* A scalar phi counts too, since Exact control flow is skipped when only helpers reach it. */
static bool obeys_exec(const Program *p, const Inst *inst)
{
    if (inst->op == P_COLLECT || inst->op == P_SPLIT)
        return mir_is_vgpr(p, inst->operands[0]);
    return inst->op == P_PHI_MOVE || inst->op == LDS_PARAM_LOAD || isa_is_vector_alu(inst->op) ||
           isa_format(inst->op) > FORMAT_SMEM;
}

/* It takes lanes out of the live mask, which the helpers have left already. */
static bool is_demotion(const Program *p, const Inst *inst)
{
    return inst->op == mir_mask_op(p, S_ANDN2_B32) && inst->operands[0].flags & OPERAND_UPDATES;
}

static void trace_operands(Tracer *t, uint32_t at)
{
    const Inst *inst = &t->p->code.items[at];
    uint32_t spilled = t->code->notes[at].temp;
    check_require(t->code, at, t->code->modes[at] != MODE_EXACT || !obeys_exec(t->p, inst),
                  "what helper lanes read is written in helper lanes");
    if (is_demotion(t->p, inst))
        return;
    for (unsigned i = 0; i < mir_operand_count(inst); i++)
        if (mir_reads(inst, i))
            trace_writers(t, inst->operands[i].value);
    if (inst->def_count && (spilled || isa_format(inst->op) == FORMAT_SCRATCH))
        trace_writers(t, spilled ? spilled : PRIVATE_MEMORY);
    if (at && inst[-1].flags & INST_GLUED)
        trace(t, at - 1);
}

void check_lane_modes(const Checked *code)
{
    const Program *p = code->p;
    Tracer t = {.code = code, .p = p, .first_writer = NEW_ZEROED(p->context, uint32_t, p->temps.count)};
    t.is_atomic_result = NEW_ZEROED(p->context, bool, p->temps.count);
    t.is_traced = NEW_ZEROED(p->context, bool, p->code.count);
    LIST_PUSH(p->context, t.writers, (Writer){0});
    t.helpers_end = p->code.count;
    while (t.helpers_end && code->modes[t.helpers_end - 1] == MODE_EXACT)
        t.helpers_end--;

    check_jumps(code);
    for (uint32_t at = 0; at < p->code.count; at++) {
        check_mode(code, at);
        note_writes(&t, at);
        if (heeds_helper_lanes(&p->code.items[at], code->modes[at]))
            trace(&t, at);
    }
    for (uint32_t at = 0; at < p->code.count; at++)
        if (code->modes[at] == MODE_WQM && has_unchecked_address(&p->code.items[at]))
            trace_writers(&t, mir_sources(&p->code.items[at])->value);
    while (t.pending.count)
        trace_operands(&t, t.pending.items[--t.pending.count]);
}
