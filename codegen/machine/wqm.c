/*
 * Whole quad mode: which lanes each instruction runs on, and the changes of exec that arrange it.
 *
 *   Exact        the live lanes that control flow has brought here
 *   WQM          those, and the helper lanes that it has brought here
 *   StrictWQM    all of each quad with an active lane, whatever control flow says
 *   StrictWWM    the whole wave
 *
 * The pass has three steps. It *scans* each instruction for its own need. It *propagates* the need for WQM to whatever
 * computes the operands, and to the control flow around that. It *places* the switches in one walk.
 *
 * Control flow is handled by *constructs*: the smallest stretches of code that no branch enters or leaves. Selection
 * brackets them with P_OPEN and P_CLOSE. A construct does all its branching in one mode, so the masks that it saves are
 * of the mode in which it restores them. If nothing in it needs WQM, it is like one Exact instruction. If something
 * does, its Exact parts are islands that save and restore exec. Outside any construct there is nothing to save: WQM is
 * s_wqm of exec, and Exact is the mask of live lanes.
 *
 * A demoted lane only leaves that mask, and so becomes a helper. A terminated lane is a demoted one that also breaks
 * to the shader's end.
 */
#include "codegen/machine/notes.h"
#include "codegen/machine/passes.h"

enum { TOP_LEVEL = 0, NO_INSTRUCTION = 0 };

typedef struct {
    uint32_t open, close, parent;
    bool holds_exact, is_wqm;
} Construct;

typedef struct {
    Program *p;
    const Inst *code;
    uint32_t count;
    uint8_t *needs; /* of each instruction: any, Exact or WQM. The strict modes lie on top of these */
    uint32_t *construct_of;
    LIST(Construct) constructs;
    uint32_t first_exact, last_wqm, counts_helpers_until;
    bool has_helpers; /* something reads a neighbour's registers; else WQM only has to tolerate demoted lanes */

    uint32_t *last_write, *earlier_write; /* of each temporary, and before each instruction */
    WordList pending;
    bool took_shortcut;
} Needs;

/* What instructions are */

/* Others would see it, so helper lanes must never do it. Private memory is part of a lane's own state. */
static bool is_visible(const Inst *inst)
{
    return isa_format(inst->op) >= FORMAT_SMEM && isa_has(inst->op, ISA_EFFECT) && inst->source_count &&
           isa_format(inst->op) != FORMAT_SCRATCH;
}

/* It branches, or takes one lane's word for all. Either way every lane in exec must have its operands. */
static bool trusts_all_lanes(const Inst *inst)
{
    if (inst->flags & INST_SUBGROUP)
        return false;
    return isa_has(inst->op, ISA_CONTROL) || inst->op == P_OPEN || inst->op == P_CLOSE ||
           inst->op == V_READFIRSTLANE_B32 || mir_sets_exec(inst) || mir_reads_exec(inst);
}

/* Nothing checks its bounds, so a helper lane may do it only if that lane has computed the address. */
static bool trusts_address(const Inst *inst)
{
    Format format = isa_format(inst->op);
    return (format == FORMAT_GLOBAL || format == FORMAT_SCRATCH) && mir_sources(inst)->kind == OPERAND_TEMP;
}

static bool ignores_exec(const Program *p, const Inst *inst)
{
    Format format = isa_format(inst->op);
    if (inst->op == P_SPLIT || inst->op == P_COLLECT || inst->op == P_ADD_TO_ADDRESS)
        return !mir_is_vgpr(p, inst->operands[0]);
    if (format == FORMAT_PSEUDO)
        return inst->op == P_ENTRY || inst->op == P_TABLES || inst->op == P_FENCE || inst->op == P_DEMOTE;
    return (format < FORMAT_VOP1 || format == FORMAT_SMEM) && !isa_has(inst->op, ISA_CONTROL) && !mir_sets_exec(inst) &&
           !mir_reads_exec(inst) && !(inst->flags & INST_SUBGROUP);
}

static Mode strict_mode(const Program *p, const Inst *inst)
{
    if (inst->flags & INST_WHOLE_QUADS)
        return MODE_STRICT_WQM;
    Operand result = inst->def_count ? inst->operands[0] : (Operand){0};
    return result.kind == OPERAND_TEMP && mir_temp(p, result.value)->bank == BANK_ALL_LANES ? MODE_STRICT_WWM
                                                                                            : MODE_ANY;
}

/* Scanning */

static Construct *construct_at(const Needs *n, uint32_t at)
{
    return &n->constructs.items[n->construct_of[at]];
}

/* The end of the outermost construct around an instruction, or else the instruction itself. */
static uint32_t top_level_end(const Needs *n, uint32_t at)
{
    for (uint32_t around = n->construct_of[at]; around != TOP_LEVEL; around = n->constructs.items[around].parent)
        at = n->constructs.items[around].close;
    return at;
}

static void scan(Needs *n)
{
    uint32_t open = TOP_LEVEL;
    LIST_PUSH(n->p->context, n->constructs, (Construct){.close = n->count - 1});
    for (uint32_t at = 0; at < n->count; at++) {
        const Inst *inst = &n->code[at];
        if (inst->op == P_OPEN) {
            LIST_PUSH(n->p->context, n->constructs, (Construct){.open = at, .parent = open});
            open = n->constructs.count - 1;
        }
        n->construct_of[at] = open;
        Construct *construct = &n->constructs.items[open];

        if (inst->flags & INST_HELPERS || (inst->op == P_DEMOTE && open != TOP_LEVEL)) {
            n->has_helpers |= inst->op != P_DEMOTE;
            n->last_wqm = at;
            LIST_PUSH(n->p->context, n->pending, at);
        } else if (is_visible(inst) || inst->flags & INST_SUBGROUP) {
            n->needs[at] = MODE_EXACT;
            n->first_exact = min_u32(n->first_exact, at);
            construct->holds_exact = true;
        } else if (inst->op == P_CLOSE) {
            construct->close = at;
            open = construct->parent;
            n->constructs.items[open].holds_exact |= construct->holds_exact;
        }
    }
}

/* Propagating */

/* Scratch memory counts as one more temporary, which each store updates. */
static uint32_t written_temp(const Needs *n, const Inst *inst, unsigned index)
{
    if (inst->op == P_PHI_MOVE)
        return inst->imm;
    if (index < inst->def_count)
        return inst->operands[index].kind == OPERAND_TEMP ? inst->operands[index].value : 0;
    return isa_format(inst->op) == FORMAT_SCRATCH ? n->p->temps.count : 0;
}

static void link_writes(Needs *n)
{
    n->last_write = NEW_ZEROED(n->p->context, uint32_t, n->p->temps.count + 1);
    n->earlier_write = NEW_ZEROED(n->p->context, uint32_t, n->count);
    for (uint32_t at = 0; at < n->count; at++)
        for (unsigned i = 0; i < max_u32(n->code[at].def_count, 1); i++) {
            uint32_t temp = written_temp(n, &n->code[at], i);
            if (temp) {
                n->earlier_write[at] = n->last_write[temp];
                n->last_write[temp] = at;
            }
        }
}

/* A subgroup operation would rather leave helpers out, but may include them. A visible one may not. */
static void need_wqm(Needs *n, uint32_t at)
{
    if (n->needs[at] == MODE_WQM || is_visible(&n->code[at]))
        return;
    n->needs[at] = MODE_WQM;
    LIST_PUSH(n->p->context, n->pending, at);
}

static void need_temp(Needs *n, uint32_t temp)
{
    for (uint32_t at = n->last_write[temp]; at != NO_INSTRUCTION; at = n->earlier_write[at])
        need_wqm(n, at);
    n->last_write[temp] = NO_INSTRUCTION;
}

/* Helper lanes must find their way through this construct, and through all around it. */
static void need_construct(Needs *n, uint32_t index)
{
    for (; index != TOP_LEVEL && !n->constructs.items[index].is_wqm; index = n->constructs.items[index].parent) {
        Construct *construct = &n->constructs.items[index];
        construct->is_wqm = true;
        for (uint32_t at = construct->open; at <= construct->close; at++) {
            if (n->construct_of[at] != index)
                at = construct_at(n, at)->close;
            else if (trusts_all_lanes(&n->code[at]))
                need_wqm(n, at);
        }
    }
}

/* Helper lanes may drop out of the subgroup, but must not come back: once one operation counts them, all before do. */
static void need_subgroup_operations(Needs *n, uint32_t latest)
{
    for (latest = top_level_end(n, latest); n->counts_helpers_until < latest; n->counts_helpers_until++)
        if (n->code[n->counts_helpers_until].flags & INST_SUBGROUP)
            need_wqm(n, n->counts_helpers_until);
}

static void propagate(Needs *n)
{
    link_writes(n);
    for (uint32_t i = 0; i < n->pending.count; i++)
        n->needs[n->pending.items[i]] = MODE_WQM;

    /* What could run in either mode stays in WQM while more of that is to come, which saves two switches. */
    for (uint32_t at = 0; at < n->last_wqm; at++) {
        if (n->code[at].op == P_OPEN && !construct_at(n, at)->holds_exact)
            need_construct(n, n->construct_of[at]);
        else if (n->construct_of[at] == TOP_LEVEL && trusts_all_lanes(&n->code[at]))
            need_wqm(n, at);
    }

    while (n->pending.count) {
        uint32_t at = n->pending.items[--n->pending.count];
        const Inst *inst = &n->code[at];
        need_construct(n, n->construct_of[at]);
        if (inst->flags & INST_SUBGROUP)
            need_subgroup_operations(n, at);
        if (inst->op == P_DEMOTE)
            continue; /* what a helper lane thinks of its condition changes nothing */
        for (const Operand *read = mir_first_read(inst), *end = mir_operands_end(inst); read < end; read++)
            if (read->kind == OPERAND_TEMP)
                need_temp(n, read->value);
        if (isa_format(inst->op) == FORMAT_SCRATCH)
            need_temp(n, n->p->temps.count);
        if (inst[-1].flags & INST_GLUED)
            need_wqm(n, at - 1);
    }
}

/* The usual shader needs only WQM up to some point outside all constructs. Then there is nothing to propagate. */
static bool take_shortcut(Needs *n)
{
    uint32_t end = top_level_end(n, n->last_wqm);
    if (n->first_exact <= end)
        return false;
    n->took_shortcut = true;
    memset(n->needs, MODE_WQM, end + 1);
    for (uint32_t i = TOP_LEVEL + 1; i < n->constructs.count; i++)
        n->constructs.items[i].is_wqm = n->constructs.items[i].open <= end;
    return true;
}

static const char *reason_for_need(const Needs *n, uint32_t at)
{
    const Inst *inst = &n->code[at];
    Mode strict = strict_mode(n->p, inst);
    if (strict)
        return strict == MODE_STRICT_WWM ? "it works across inactive lanes" : "it needs all four lanes of each quad";
    if (is_visible(inst))
        return "others would see a helper lane do it";
    if (ignores_exec(n->p, inst))
        return "it ignores exec";
    if (inst->flags & INST_HELPERS)
        return "it reads helper lanes";
    if (n->needs[at] == MODE_ANY && trusts_address(inst))
        return "helper lanes may lack its address";
    if (n->needs[at] != MODE_WQM)
        return n->needs[at] ? "helper lanes are left out of the subgroup" : "nothing needs it in helper lanes";
    if (n->took_shortcut)
        return "all is WQM up to the last that needs helper lanes";
    return trusts_all_lanes(inst) ? "it steers helper lanes" : "its result is read in helper lanes";
}

/*
 * Turns needs into the modes to be in. An instruction that is free to choose leaves WQM as early as it can, and enters
 * it as late. A glued pair has one mode, so no switch lands on a live SCC.
 */
static void choose_modes(Needs *n)
{
    Mode next = MODE_ANY;
    for (uint32_t at = n->count; at-- > 0;) {
        const Inst *inst = &n->code[at];
        bool is_in_wqm = construct_at(n, at)->is_wqm;
        Mode mode = n->needs[at];
        if (is_in_wqm && (inst->op == P_PHI || inst->op == P_PHI_MOVE || inst->op == P_DEMOTE))
            mode = MODE_WQM;
        else if (ignores_exec(n->p, inst))
            mode = MODE_ANY;
        else if (mode == MODE_ANY && (trusts_all_lanes(inst) || trusts_address(inst)))
            mode = MODE_EXACT;

        if (mode == MODE_ANY && (next == MODE_EXACT || inst->flags & INST_GLUED))
            mode = n->needs[at + 1];
        n->needs[at] = next = mode;
    }
}

/* Placing */

typedef struct {
    Program *p;
    bool has_helpers;
    Mode mode, strict;
    uint32_t depth, exact_depth; /* in constructs, and in Exact ones */
    uint32_t skip, early_end;    /* labels */
    Operand live;                /* kept during each stretch of WQM at the top level; in Exact it is exec */
    Operand before_island, before_strict;
    uint32_t recorded; /* instructions that have their mode */
} Walk;

static void record_mode(Walk *w)
{
    for (; w->recorded < w->p->code.count; w->recorded++)
        w->p->code.items[w->recorded].mode = w->strict ? w->strict : w->mode;
}

static Operand save_exec(Program *p, Opcode op, Operand source)
{
    Operand saved = mir_new_temp(p, BANK_SGPR, p->mask_size);
    EMIT(p, mir_mask_op(p, op), 1, saved, source);
    return saved;
}

static void set_exec(Program *p, Opcode op, Operand source)
{
    EMIT(p, mir_mask_op(p, op), 1, mir_exec(p), source);
}

static void switch_mode(Walk *w, Mode mode)
{
    Program *p = w->p;
    w->mode = mode;
    if (w->depth > 0 && mode == MODE_EXACT) {
        w->before_island = save_exec(p, S_AND_SAVEEXEC_B32, w->live);
    } else if (w->depth > 0 || mode == MODE_EXACT) {
        set_exec(p, S_MOV_B32, w->depth > 0 ? w->before_island : w->live);
    } else {
        w->live = save_exec(p, S_MOV_B32, mir_exec(p));
        if (w->has_helpers)
            set_exec(p, S_WQM_B32, mir_exec(p));
    }
    record_mode(w);
}

static void switch_strict(Walk *w, Mode strict)
{
    Program *p = w->p;
    w->strict = strict;
    if (strict == MODE_STRICT_WWM) {
        w->before_strict = save_exec(p, S_OR_SAVEEXEC_B32, mir_all_lanes(p));
    } else if (strict == MODE_STRICT_WQM) {
        w->before_strict = save_exec(p, S_MOV_B32, mir_exec(p));
        set_exec(p, S_WQM_B32, mir_exec(p));
    } else {
        set_exec(p, S_MOV_B32, w->before_strict);
    }
    record_mode(w);
}

static bool changes_nothing(const Walk *w, const Inst *inst, Mode mode)
{
    return (mode == MODE_ANY || mode == w->mode) && !w->strict && isa_format(inst->op) != FORMAT_PSEUDO &&
           !strict_mode(w->p, inst);
}

static void prepare_for(Walk *w, const Inst *inst, Mode mode)
{
    Mode strict = strict_mode(w->p, inst);
    bool changes = mode != MODE_ANY && mode != w->mode;
    if (!changes && inst->op == V_READLANE_B32)
        return;
    if (w->strict && (changes || strict != w->strict || inst->op == P_SET_INACTIVE))
        switch_strict(w, MODE_ANY);
    if (changes)
        switch_mode(w, mode);

    bool has_whole_quads = w->depth == 0 && w->mode == MODE_WQM && w->has_helpers;
    if (strict != w->strict && !(strict == MODE_STRICT_WQM && has_whole_quads))
        switch_strict(w, strict);
}

static void jump_wave(Program *p, Opcode op, uint32_t label)
{
    mir_append_bare(p, op, label)->flags = INST_WAVE_ONLY;
}

/* The wave ends as soon as no lane is live. Inside a construct, dead quads stay on, since it will restore them anyway.
 */
static void demote(Walk *w, Operand condition)
{
    Program *p = w->p;
    if (!w->early_end)
        w->early_end = p->label_count++;
    if (w->mode == MODE_EXACT) {
        EMIT(p, mir_mask_op(p, S_ANDN2_B32), 1, mir_exec(p), mir_exec(p), condition);
        jump_wave(p, S_CBRANCH_EXECZ, w->early_end);
        return;
    }

    Operand lanes = condition;
    if (mir_same(condition, mir_all_lanes(p))) {
        lanes = mir_exec(p);
    } else if (w->depth > 0) {
        lanes = mir_new_temp(p, BANK_SGPR, p->mask_size);
        EMIT(p, mir_mask_op(p, S_AND_B32), 1, lanes, condition, mir_exec(p));
    }
    EMIT(p, mir_mask_op(p, S_ANDN2_B32), 1, mir_updated(w->live), w->live, lanes)->flags = INST_GLUED;
    jump_wave(p, S_CBRANCH_SCC0, w->early_end);
    if (w->depth == 0)
        set_exec(p, w->has_helpers ? S_WQM_B32 : S_MOV_B32, w->live);
}

static void place(Walk *w, const Inst *inst)
{
    Program *p = w->p;
    const Operand *operands = inst->operands;
    uint32_t first = p->code.count;
    switch (inst->op) {
    case P_DEMOTE: demote(w, operands[0]); break;
    case P_IS_HELPER:
        EMIT(p, mir_mask_op(p, S_NOT_B32), 1, operands[0], w->mode == MODE_WQM ? w->live : mir_all_lanes(p));
        break;
    case P_SET_INACTIVE:
        /* The glue keeps any reload of the source out of the inactive lanes. */
        LIST_LAST(p->code).flags |= INST_GLUED;
        EMIT(p, V_CNDMASK_B32, 1, operands[0], operands[2], operands[1], w->before_strict);
        break;
    case P_OPEN:
        /* An island may have no lanes, and a loop without lanes never ends. */
        if (w->mode == MODE_EXACT && !w->exact_depth++ && w->depth > 0)
            jump_wave(p, S_CBRANCH_EXECZ, w->skip = p->label_count++);
        w->depth++;
        break;
    case P_CLOSE:
        w->depth--;
        if (w->mode == MODE_EXACT && !--w->exact_depth && w->depth > 0)
            mir_append_bare(p, P_LABEL, w->skip);
        break;
    default: LIST_PUSH(p->context, p->code, *inst); return;
    }
    if (p->context->explains && inst->op != P_OPEN && inst->op != P_CLOSE)
        notes_inherit(p, inst, p->code.items + first, p->code.items + p->code.count);
}

/* Even a wave with no pixels left must export. */
static void append_early_end(Program *p, uint32_t label)
{
    mir_append_bare(p, P_LABEL, label);
    set_exec(p, S_MOV_B32, mir_no_lanes(p));
    mir_export_nothing(p);
    mir_append_bare(p, S_ENDPGM, 0);
}

void choose_lane_modes(Program *p)
{
    if (!p->has_lane_modes)
        return;
    InstList old = mir_take_code(p);
    Needs n = {.p = p, .code = old.items, .count = old.count, .first_exact = UINT32_MAX};
    n.needs = NEW_ZEROED(p->context, uint8_t, n.count);
    n.construct_of = NEW(p->context, uint32_t, n.count);
    scan(&n);
    bool needs_wqm = n.pending.count;
    if (needs_wqm && (!context_wants(p->context, OPT_WQM_SHORTCUT) || !take_shortcut(&n)))
        propagate(&n);
    for (uint32_t at = 0; p->context->explains && at < n.count; at++)
        note_of(p, &n.code[at])->mode_reason = reason_for_need(&n, at);
    if (needs_wqm)
        choose_modes(&n);

    Walk w = {.p = p, .has_helpers = n.has_helpers, .mode = MODE_EXACT};
    for (uint32_t at = 0; at < n.count; at++) {
        const Inst *inst = &n.code[at];
        if (changes_nothing(&w, inst, n.needs[at])) {
            LIST_PUSH(p->context, p->code, *inst);
            p->code.items[w.recorded++].mode = w.mode;
            continue;
        }
        if (at == 0 || !(inst[-1].flags & INST_GLUED))
            prepare_for(&w, inst, n.needs[at]);
        place(&w, inst);
        record_mode(&w);
    }
    if (w.early_end)
        append_early_end(p, w.early_end);
}
