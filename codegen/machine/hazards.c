/*
 * Sequences that RDNA3 does not interlock. docs/verify.md describes each; most are cured by s_waitcnt_depctr.
 *
 * One sweep carries what the last few instructions did, and unites that at labels. A loop's header cannot know what
 * comes round. It assumes the worst of whatever is only a hazard's first step, and the back edge cures the rest.
 */
#include "codegen/machine/passes.h"
#include "codegen/machine/registers.h"

/* In vector instructions between one step of a hazard and the next. */
enum { TRANSCENDENTAL_REACH = 5, BETWEEN_WRITES = 2, BEFORE_READ = 4, HISTORY = BETWEEN_WRITES + BEFORE_READ + 2 };

typedef struct {
    RegisterSet results;
    uint8_t left; /* vector instructions that must not read them */
} Unready;

/* The SGPRs and VCC. */
typedef struct {
    uint64_t words[2];
} Scalars;

typedef struct {
    Unready transcendentals[2];              /* the latest, and the one before */
    bool has_compared_exec, has_used_memory; /* since the last vector instruction */
    RegisterSet used_by_memory;

    /* The rest is for wave64. An age counts the vector instructions since. */
    RegisterSet written[HISTORY]; /* a ring */
    uint8_t newest;
    uint8_t exec_writes; /* a bit for each age of the vector instruction that a scalar write of exec followed */
    Scalars masks, rewritten_by_scalar, rewritten_by_vector;
} Recent;

typedef struct {
    Program *p;
    InstList old;
    Recent now;
    Recent **at_label;
    bool *is_placed;
    bool is_wave64, knows_all_masks;
    Scalars all_masks;
} Fixer;

static Scalars scalars_of(Operand operand)
{
    Scalars set = {{0}};
    if (operand.kind == OPERAND_REGISTER && operand.value <= REGISTER_VCC + 1)
        set.words[operand.value / 64] = run_head(operand.value, operand.size);
    return set;
}

static Scalars either(Scalars a, Scalars b)
{
    return (Scalars){{a.words[0] | b.words[0], a.words[1] | b.words[1]}};
}

static Scalars both(Scalars a, Scalars b)
{
    return (Scalars){{a.words[0] & b.words[0], a.words[1] & b.words[1]}};
}

static bool any(Scalars set)
{
    return set.words[0] | set.words[1];
}

static Scalars scalars_among(const Operand *operands, unsigned count)
{
    Scalars set = {{0}};
    for (unsigned i = 0; i < count; i++)
        set = either(set, scalars_of(operands[i]));
    return set;
}

static bool reads_sgpr(const Inst *inst)
{
    for (const Operand *source = mir_sources(inst), *end = mir_operands_end(inst); source < end; source++)
        if (source->kind == OPERAND_REGISTER && source->value <= REGISTER_VCC + 1)
            return true;
    return false;
}

/* A mask or a carry comes after two other sources. Taking a wide addend for one does no harm. */
static Scalars mask_read_by(const Inst *inst)
{
    bool has_mask = isa_is_vector_alu(inst->op) && inst->source_count > 2 && mir_operands_end(inst)[-1].size == 2;
    return has_mask ? scalars_of(mir_operands_end(inst)[-1]) : (Scalars){{0}};
}

static unsigned age_slot(const Recent *r, unsigned age)
{
    return (r->newest + age) % HISTORY;
}

/* Finding. A result counts as read too, since some instructions add to theirs or keep a part of it. */

static bool uses_vgpr_of(const Inst *inst, const RegisterSet *set)
{
    for (const Operand *operand = inst->operands, *end = mir_operands_end(inst); operand < end; operand++)
        if (mir_names_vgpr(*operand) && registers_overlap(set, operand->value, operand->size))
            return true;
    return false;
}

static bool reads_transcendental(const Recent *r, const Inst *inst)
{
    for (const Unready *unready = r->transcendentals; unready < r->transcendentals + 2; unready++)
        if (unready->left && uses_vgpr_of(inst, &unready->results))
            return true;
    return false;
}

static bool reads_across_exec_write(const Recent *r, const Inst *inst)
{
    unsigned ages = 0;
    for (unsigned age = 0; age < HISTORY; age++)
        ages |= (unsigned)uses_vgpr_of(inst, &r->written[age_slot(r, age)]) << age;
    for (unsigned second = 0; second <= BEFORE_READ; second++)
        for (unsigned first = second + 1; ages >> second & 1 && first <= second + 1 + BETWEEN_WRITES; first++)
            if (ages >> first & 1 && r->exec_writes >> (second + 1) & low_mask(first - second))
                return true;
    return false;
}

static uint32_t counters_for_masks(Scalars by_scalar, Scalars by_vector)
{
    Scalars vcc = scalars_of(mir_register(REGISTER_VCC, 2)), sgprs = {{UINT64_MAX, ~vcc.words[1]}};
    return (any(by_scalar) ? DEPENDENCY_SCALAR_SGPR : 0) | (any(both(by_vector, sgprs)) ? DEPENDENCY_VECTOR_SGPR : 0) |
           (any(both(by_vector, vcc)) ? DEPENDENCY_VECTOR_VCC : 0);
}

/* The scalar unit does wait for the vector unit's results. */
static uint32_t counters_for_sources(const Recent *r, const Inst *inst)
{
    Scalars read = scalars_among(mir_sources(inst), inst->source_count);
    return counters_for_masks(both(read, r->rewritten_by_scalar),
                              isa_is_vector_alu(inst->op) ? both(read, r->rewritten_by_vector) : (Scalars){{0}});
}

static uint32_t counters_for(const Fixer *f, const Inst *inst)
{
    const Context *context = f->p->context;
    const Recent *r = &f->now;
    uint32_t counters = 0;
    if (inst->op == LDS_PARAM_LOAD)
        return uses_vgpr_of(inst, &r->used_by_memory) && context_fixes(context, HAZARD_LDSDIR_MEMORY)
                   ? DEPENDENCY_MEMORY_SOURCES
                   : 0;
    if (isa_is_vector_alu(inst->op) &&
        ((reads_transcendental(r, inst) && context_fixes(context, HAZARD_TRANS_USE)) ||
         (r->exec_writes && reads_across_exec_write(r, inst) && context_fixes(context, HAZARD_PARTIAL_FORWARDING))))
        counters = DEPENDENCY_VECTOR_VGPR;
    if (any(either(r->rewritten_by_scalar, r->rewritten_by_vector)) && isa_format(inst->op) < FORMAT_SMEM &&
        context_fixes(context, HAZARD_MASK_WRITE))
        counters |= counters_for_sources(r, inst);
    return counters;
}

/* Following */

static void forget_memory(Recent *r)
{
    if (r->has_used_memory)
        r->used_by_memory = (RegisterSet){0};
    r->has_used_memory = false;
}

static void forget(Fixer *f, uint32_t counters)
{
    Recent *r = &f->now;
    if (counters & DEPENDENCY_VECTOR_VGPR) {
        r->transcendentals[0].left = r->transcendentals[1].left = r->exec_writes = 0;
        if (f->is_wave64)
            memset(r->written, 0, sizeof r->written);
    }
    if (counters & DEPENDENCY_MEMORY_SOURCES)
        forget_memory(r);
    if (counters & DEPENDENCY_SCALAR_SGPR)
        r->rewritten_by_scalar = (Scalars){{0}};
    Scalars vcc = scalars_of(mir_register(REGISTER_VCC, 2));
    if (counters & DEPENDENCY_VECTOR_SGPR)
        r->rewritten_by_vector = both(r->rewritten_by_vector, vcc);
    if (counters & DEPENDENCY_VECTOR_VCC)
        r->rewritten_by_vector.words[1] &= ~vcc.words[1];
}

static void wait_for(Fixer *f, uint32_t counters)
{
    if (!counters)
        return;
    mir_append_bare(f->p, S_WAITCNT_DEPCTR, ~counters & UINT16_MAX);
    forget(f, counters);
}

static void add_vgprs(RegisterSet *set, const Operand *operands, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (mir_names_vgpr(operands[i]))
            registers_add(set, operands[i].value, operands[i].size);
}

static void follow_wave64_vector(Recent *r, const Inst *inst)
{
    r->newest = (uint8_t)age_slot(r, HISTORY - 1);
    r->written[r->newest] = (RegisterSet){0};
    add_vgprs(&r->written[r->newest], inst->operands, mir_written_count(inst));
    r->exec_writes <<= 1;

    if (reads_sgpr(inst))
        r->masks = mask_read_by(inst);
    else if (!mir_names_vgpr(inst->operands[inst->def_count - 1]))
        r->rewritten_by_vector =
            either(r->rewritten_by_vector, both(r->masks, scalars_among(inst->operands, inst->def_count)));
}

static void follow_vector(Fixer *f, const Inst *inst)
{
    Recent *r = &f->now;
    Unready *latest = r->transcendentals;
    latest[0].left -= latest[0].left > 0;
    latest[1].left -= latest[1].left > 0;
    if (isa_has(inst->op, ISA_TRANSCENDENTAL)) {
        latest[1] = latest[0];
        latest[0] = (Unready){.left = TRANSCENDENTAL_REACH + 1};
        add_vgprs(&latest->results, inst->operands, inst->def_count);
    }
    r->has_compared_exec = mir_sets_exec(inst);
    forget_memory(r);
    if (f->is_wave64)
        follow_wave64_vector(r, inst);
}

static void follow_other(Fixer *f, const Inst *inst)
{
    enum { OF_SGPRS = DEPENDENCY_SCALAR_SGPR | DEPENDENCY_VECTOR_SGPR | DEPENDENCY_VECTOR_VCC };
    Recent *r = &f->now;
    Format format = isa_format(inst->op);
    if (mir_drains_vector_unit(inst))
        forget(f, DEPENDENCY_VECTOR_VGPR);
    if (format >= FORMAT_SMEM && format != FORMAT_DS && format != FORMAT_EXP)
        forget(f, OF_SGPRS);
    if (format > FORMAT_SMEM && format != FORMAT_EXP && f->p->interface->stage == CODEGEN_FRAGMENT) {
        r->has_used_memory = true;
        add_vgprs(&r->used_by_memory, inst->operands, mir_operand_count(inst));
    }
    if (format < FORMAT_VOP1 && f->is_wave64) {
        r->exec_writes |= mir_sets_exec(inst);
        r->rewritten_by_scalar =
            either(r->rewritten_by_scalar, both(r->masks, scalars_among(inst->operands, inst->def_count)));
    }
}

/* Control flow */

static void merge(Recent *r, const Recent *other)
{
    for (unsigned i = 0; i < 2; i++) {
        Unready *unready = &r->transcendentals[i];
        if (!unready->left)
            unready->results = (RegisterSet){0};
        if (other->transcendentals[i].left)
            registers_unite(&unready->results, &other->transcendentals[i].results);
        unready->left = (uint8_t)max_u32(unready->left, other->transcendentals[i].left);
    }
    r->has_compared_exec |= other->has_compared_exec;
    r->has_used_memory |= other->has_used_memory;
    registers_unite(&r->used_by_memory, &other->used_by_memory);
    for (unsigned age = 0; age < HISTORY; age++)
        registers_unite(&r->written[age_slot(r, age)], &other->written[age_slot(other, age)]);
    r->exec_writes |= other->exec_writes;
    r->masks = either(r->masks, other->masks);
    r->rewritten_by_scalar = either(r->rewritten_by_scalar, other->rewritten_by_scalar);
    r->rewritten_by_vector = either(r->rewritten_by_vector, other->rewritten_by_vector);
}

static void enter_loop(Fixer *f)
{
    Recent *r = &f->now;
    r->has_compared_exec = r->has_used_memory = true;
    memset(&r->used_by_memory, 0xFF, sizeof r->used_by_memory);
    if (!f->is_wave64)
        return;
    for (uint32_t at = 0; at < f->old.count && !f->knows_all_masks; at++)
        f->all_masks = either(f->all_masks, mask_read_by(&f->old.items[at]));
    f->knows_all_masks = true;
    r->masks = f->all_masks;
    for (unsigned age = 0; age <= BETWEEN_WRITES; age++)
        memset(&r->written[age_slot(r, age)], 0xFF, sizeof(RegisterSet));
}

static void repeat_loop(Fixer *f)
{
    const Context *context = f->p->context;
    const Recent *r = &f->now;
    bool drains =
        (r->transcendentals[0].left | r->transcendentals[1].left && context_fixes(context, HAZARD_TRANS_USE)) ||
        (r->exec_writes && context_fixes(context, HAZARD_PARTIAL_FORWARDING));
    uint32_t for_masks = counters_for_masks(r->rewritten_by_scalar, r->rewritten_by_vector);
    wait_for(f, (drains ? DEPENDENCY_VECTOR_VGPR : 0) | (context_fixes(context, HAZARD_MASK_WRITE) ? for_masks : 0));
}

static void follow_control(Fixer *f, const Inst *inst)
{
    Recent **saved = &f->at_label[inst->imm];
    if (inst->op == P_LABEL || inst->op == P_LOOP) {
        f->is_placed[inst->imm] = true;
        if (*saved)
            merge(&f->now, *saved);
        if (inst->op == P_LOOP)
            enter_loop(f);
    } else if (isa_is_branch(inst->op) && f->is_placed[inst->imm]) {
        repeat_loop(f);
    } else if (isa_is_branch(inst->op) && *saved) {
        merge(*saved, &f->now);
    } else if (isa_is_branch(inst->op)) {
        *saved = NEW(f->p->context, Recent, 1);
        **saved = f->now;
    }
    if (inst->op == S_BRANCH || inst->op == S_ENDPGM)
        f->now = (Recent){0};
}

static void fix_before(Fixer *f, const Inst *inst)
{
    if (inst->op == V_PERMLANEX16_B32 && f->now.has_compared_exec &&
        context_fixes(f->p->context, HAZARD_CMPX_PERMLANE)) {
        Inst move = *EMIT(f->p, V_MOV_B32, 1, inst->operands[1], inst->operands[1]);
        move.flags = INST_SHORT;
        f->p->code.count--;
        wait_for(f, counters_for(f, &move));
        follow_vector(f, &move);
        LIST_PUSH(f->p->context, f->p->code, move);
    }
    wait_for(f, counters_for(f, inst) | (inst->flags & INST_DUAL ? counters_for(f, inst + 1) : 0));
}

static bool is_quiet(const Fixer *f)
{
    const Recent *r = &f->now;
    return !(f->is_wave64 | r->transcendentals[0].left | r->transcendentals[1].left | r->has_compared_exec |
             r->has_used_memory);
}

static void step(Fixer *f, const Inst *inst)
{
    if (isa_has(inst->op, ISA_CONTROL)) {
        follow_control(f, inst);
        return;
    }
    if (!is_quiet(f))
        fix_before(f, inst);
    if (isa_is_vector_alu(inst->op))
        follow_vector(f, inst);
    else
        follow_other(f, inst);
}

/* Most of a wave32's code is plain arithmetic with nothing pending, which neither meets a hazard nor starts one. */
static bool is_plain(const Inst *inst)
{
    Format format = isa_format(inst->op);
    return format < FORMAT_LDSDIR && format != FORMAT_VOPC && !isa_has(inst->op, ISA_CONTROL | ISA_TRANSCENDENTAL);
}

void fix_hazards(Program *p)
{
    Fixer f = {.p = p, .old = mir_take_code(p), .is_wave64 = p->interface->wave == 64};
    f.at_label = NEW_ZEROED(p->context, Recent *, p->label_count);
    f.is_placed = NEW_ZEROED(p->context, bool, p->label_count);
    for (const Inst *inst = f.old.items, *end = inst + f.old.count; inst < end;) {
        const Inst *first = inst;
        for (bool may_skip = is_quiet(&f); may_skip && inst < end && is_plain(inst);)
            inst++;
        if (inst == first) {
            step(&f, inst);
            inst += inst->flags & INST_DUAL ? 2 : 1;
        }
        LIST_RESERVE(p->context, p->code, inst - first);
        while (first < inst)
            p->code.items[p->code.count++] = *first++;
    }
}
