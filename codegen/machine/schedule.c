/*
 * Raises loads, so that several are in flight at once and share a wait. There is no dependence graph: a load takes
 * along the few instructions that compute its address, and joins the group of earlier loads unless it depends on one.
 *
 * Scalar loads go first. They read memory that never changes, so only control flow stops them. Vector loads keep their
 * order, and cross no effect. Each group has a budget of registers.
 */
#include "codegen/machine/passes.h"

enum {
    WINDOW = 128,   /* how far a load may rise */
    MAX_SLICE = 24, /* instructions that it may take along */
    SGPR_BUDGET = 28,
    LEAST_VGPR_BUDGET = 4,
    MOST_VGPR_BUDGET = 24,
    PARAMETER_WINDOW = 32,
};

/* The loads among the instructions from `start` to `end` will be issued together. */
typedef struct {
    Inst *code;
    uint32_t start, end;
    uint32_t registers;
    uint32_t *wanted; /* equals `stamp` for a temporary that the rising load needs */
    uint32_t stamp;
} Group;

static bool is_load(const Inst *inst)
{
    return isa_format(inst->op) >= FORMAT_SMEM && !isa_has(inst->op, ISA_EFFECT);
}

static bool ends_block(const Inst *inst)
{
    return isa_has(inst->op, ISA_CONTROL) || inst->op == P_PHI || inst->op == P_ENTRY || inst->op == P_OPEN ||
           inst->op == P_CLOSE || mir_sets_exec(inst) ||
           (inst->def_count && mir_is_register(inst->operands[0], REGISTER_M0));
}

static void want_sources(Group *group, const Inst *inst)
{
    for (const Operand *source = mir_sources(inst), *end = mir_operands_end(inst); source < end; source++)
        if (source->kind == OPERAND_TEMP)
            group->wanted[source->value] = group->stamp;
}

static bool is_wanted(const Group *group, const Inst *inst)
{
    for (unsigned i = 0; i < inst->def_count; i++)
        if (inst->operands[i].kind == OPERAND_TEMP && group->wanted[inst->operands[i].value] == group->stamp)
            return true;
    return false;
}

/* Plain arithmetic that is in no glued pair. */
static bool may_move(const Inst *inst)
{
    Format format = isa_format(inst->op);
    return format != FORMAT_PSEUDO && format < FORMAT_SMEM && !((inst[0].flags | inst[-1].flags) & INST_GLUED) &&
           !mir_reads(inst, 0);
}

/* Marks what the load needs. Returns how many instructions that is, or -1 if it cannot join the group. */
static int find_slice(Group *group, uint32_t load)
{
    const Inst *code = group->code;
    int size = 0;
    group->stamp++;
    want_sources(group, &code[load]);
    for (uint32_t at = load; at-- > group->start;) {
        if (!is_wanted(group, &code[at]))
            continue;
        if (at < group->end ? code[at].op == P_SPLIT || is_load(&code[at]) : !may_move(&code[at]) || ++size > MAX_SLICE)
            return -1;
        if (at >= group->end)
            want_sources(group, &code[at]);
    }
    return size;
}

/* `count` covers the load and its split. */
static bool join(Group *group, uint32_t load, uint32_t count)
{
    int size = find_slice(group, load);
    if (size < 0)
        return false;
    Inst *code = group->code, slice[MAX_SLICE + 2];
    uint32_t moved = (uint32_t)size + count, to = load + count;
    for (uint32_t at = to, left = moved; at-- > group->end;) {
        if (at >= load || (size && is_wanted(group, &code[at])))
            slice[--left] = code[at];
        else
            code[--to] = code[at];
    }
    memcpy(code + group->end, slice, moved * sizeof *slice);
    group->end += moved;
    return true;
}

static void raise_loads(Program *p, Group *group, bool scalar, uint32_t budget)
{
    bool is_open = false;
    for (uint32_t at = 0; at < p->code.count; at++) {
        const Inst *inst = &p->code.items[at];
        if (isa_is_vector_alu(inst->op))
            continue;
        if (ends_block(inst) || (!scalar && isa_has(inst->op, ISA_EFFECT))) {
            /* The start of a block is a good place for its descriptors, even with no load there yet. */
            is_open = scalar && !(inst->flags & INST_GLUED);
            group->start = group->end = at + 1;
            group->registers = 0;
        }
        if (!is_load(inst) || (isa_format(inst->op) == FORMAT_SMEM) != scalar)
            continue;

        uint32_t size = inst->operands[0].size, count = inst[1].op == P_SPLIT ? 2 : 1;
        if (!is_open || group->registers + size > budget || at - group->end > WINDOW || !join(group, at, count)) {
            is_open = true;
            group->start = at;
            group->end = at + count;
            group->registers = 0;
        }
        group->registers += size;
        at += count - 1;
    }
}

static bool takes_all_lanes(const Program *p, const Inst *inst)
{
    return inst->def_count && inst->operands[0].kind == OPERAND_TEMP &&
           mir_temp(p, inst->operands[0].value)->bank == BANK_ALL_LANES;
}

/* A parameter depends on nothing but m0. A group may fill the all-lane registers, so it crosses no other user of those.
 */
static void raise_parameters(Program *p, Group *group, uint32_t budget)
{
    group->registers = budget;
    for (uint32_t at = 0; at < p->code.count; at++) {
        const Inst *inst = &p->code.items[at];
        if (inst->op != LDS_PARAM_LOAD) {
            group->registers = ends_block(inst) || takes_all_lanes(p, inst) ? budget : group->registers;
        } else if (group->registers < budget && at - group->end <= PARAMETER_WINDOW && join(group, at, 1)) {
            group->registers++;
        } else {
            group->start = at;
            group->end = at + 1;
            group->registers = 1;
        }
    }
}

void schedule_loads(Program *p, uint32_t vgpr_pressure)
{
    Group group = {.code = p->code.items, .wanted = NEW_ZEROED(p->context, uint32_t, p->temps.count)};
    raise_loads(p, &group, true, min_u32(SGPR_BUDGET, p->limits[BANK_SGPR] / 3));

    uint32_t room = min_u32(p->free_vgprs, p->limits[BANK_VGPR]);
    uint32_t spare = room - min_u32(room, vgpr_pressure);
    raise_loads(p, &group, false, min_u32(max_u32(spare, LEAST_VGPR_BUDGET), MOST_VGPR_BUDGET));
    if (p->features->loads_parameters && p->interface->fragment.attribute_count)
        raise_parameters(p, &group, min_u32(p->limits[BANK_ALL_LANES], p->limits[BANK_VGPR] / LEAST_VGPRS));
}
