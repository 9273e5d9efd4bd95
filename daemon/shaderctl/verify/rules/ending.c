/*
 * How a wave ends: with the exports that its registers promise, the last of each kind marked done, its stores finished
 * where something depends on them, and at an s_endpgm.
 *
 * A vertex wave may have no vertex or no primitive, and branches round those exports. So its debts are only followed on
 * the paths that have lanes. A fragment wave owes its last export on every path.
 */
#include "daemon/shaderctl/verify/rules/rules.h"

enum { POSITIONS = 5, COLOURS = 8 };

typedef enum {
    OWES_TARGET, /* `detail` is the target */
    OWES_LAST_POSITION,
    OWES_LAST_COLOUR,
    OWES_VALID_MASK,
    IS_DONE,   /* with the exports of the group in `detail` */
    HAS_BEGUN, /* to export */
    STORING,   /* `detail` is the counter */
    SPILLING,
} Kind;

typedef enum { GROUP_PIXEL, GROUP_POSITION, GROUP_PRIMITIVE, GROUP_PARAMETER } Group;

#define BLAME(step, rule, ...) \
    (flow_is_final(step) ? report(&(step)->program->reporter, (step)->inst, rule, __VA_ARGS__) : (void)0)

static Group group_of(unsigned target)
{
    if (target >= TARGET_POS0 && target < TARGET_POS0 + POSITIONS)
        return GROUP_POSITION;
    return target == TARGET_PRIM ? GROUP_PRIMITIVE : target >= TARGET_PARAM0 ? GROUP_PARAMETER : GROUP_PIXEL;
}

static bool exports(const Instruction *inst, Group group)
{
    return inst->unit == UNIT_EXPORT && group_of(inst->export.target) == group;
}

/* The two sources of dual-source blending take the formats of the first two colours. */
static unsigned plain_target(const Instruction *inst)
{
    unsigned target = inst->export.target;
    return target - TARGET_DUAL0 < 2 ? target - TARGET_DUAL0 : target;
}

/* Where there is no null target, mrt0 without channels stands for it. */
static bool is_empty(const Instruction *inst)
{
    return inst->export.target == TARGET_NULL || (inst->export.target == TARGET_MRT0 && inst->export.channels == 0);
}

static unsigned nibble(uint32_t formats, unsigned index)
{
    return formats >> 4 * index & 0xf;
}

static bool is_declared(const VerifyInterface *interface, unsigned target)
{
    switch (group_of(target)) {
    case GROUP_POSITION: return nibble(interface->position_formats, target - TARGET_POS0);
    case GROUP_PRIMITIVE: return true;
    case GROUP_PARAMETER: return target - TARGET_PARAM0 < interface->parameters;
    default:
        return target < COLOURS ? nibble(interface->colour_formats, target)
                                : target == TARGET_MRTZ && interface->exports_depth;
    }
}

static void check_export(const Step *step)
{
    enum { FIRST_PACKED = 4, LAST_PACKED = 8 };
    const Instruction *inst = step->inst;
    const VerifyStage *stage = step->program->stage;
    unsigned target = plain_target(inst);
    Group group = group_of(target);

    if (stage->kind != (group == GROUP_PIXEL ? VERIFY_FRAGMENT : VERIFY_VERTEX))
        BLAME(step, "export", "a %s stage has no target %u", verify_kind_names[stage->kind], target);
    if (group == GROUP_PRIMITIVE && !inst->export.done)
        BLAME(step, "export", "a primitive's export must be marked done");
    if (!stage->interface || is_empty(inst))
        return;

    if (!is_declared(stage->interface, target))
        BLAME(step, "export", "the stage's registers do not declare target %u", target);
    if (target < COLOURS && step->program->family->export.compressed.width) {
        unsigned format = nibble(stage->interface->colour_formats, target);
        if (inst->export.compressed != (format >= FIRST_PACKED && format <= LAST_PACKED))
            BLAME(step, "export", "its compr bit does not suit format %u", format);
    }
}

static void note(const Step *step, Kind kind, unsigned detail)
{
    bool needs_lanes = kind == OWES_LAST_POSITION || (kind == OWES_TARGET && group_of(detail) != GROUP_PIXEL);
    flow_keep(
        step,
        (Fact){.kind = kind, .detail = detail, .origin = step->inst ? step->inst->at : 0, .lane.active = needs_lanes});
}

static void enter(const Step *step)
{
    const VerifyStage *stage = step->program->stage;
    const VerifyInterface *interface = stage->interface;

    if (stage->kind == VERIFY_VERTEX) {
        note(step, OWES_TARGET, TARGET_PRIM);
        note(step, OWES_LAST_POSITION, 0);
        for (unsigned target = TARGET_POS0; interface && target < TARGET_POS0 + POSITIONS; target++)
            if (is_declared(interface, target))
                note(step, OWES_TARGET, target);
    }
    if (stage->kind == VERIFY_FRAGMENT && step->program->family->export.valid_mask.width)
        note(step, OWES_VALID_MASK, 0);
    if (stage->kind == VERIFY_FRAGMENT && interface) {
        if (interface->colour_formats || interface->exports_depth || interface->discards)
            note(step, OWES_LAST_COLOUR, 0);
        for (unsigned target = TARGET_MRT0; target <= TARGET_MRTZ; target++)
            if (is_declared(interface, target))
                note(step, OWES_TARGET, target);
    }
}

/* An empty export says that every lane is discarded, and settles all the wave's debts. */
static bool still_owes_target(const Step *step, unsigned target)
{
    const Instruction *inst = step->inst;
    Group group = group_of(target);
    if (exports(inst, group) && (plain_target(inst) == target || (inst->export.done && is_empty(inst))))
        return false;
    if (group == GROUP_PRIMITIVE ? inst->role != ROLE_END : !exports(inst, group) || !inst->export.done)
        return true;
    BLAME(step, "export", "a path gets here without exporting target %u", target);
    return false;
}

static bool still_owes_last(const Step *step, Group group)
{
    if (step->inst->role == ROLE_END)
        BLAME(step, "export", "a path gets here without a %s export that is marked done",
              group == GROUP_PIXEL ? "colour, depth or null" : "position");
    return !(exports(step->inst, group) && step->inst->export.done);
}

static bool still_owes_mask(const Step *step)
{
    const Instruction *inst = step->inst;
    if (exports(inst, GROUP_PIXEL) && inst->export.done && !inst->export.valid_mask)
        BLAME(step, "export", "a path gets here without an export that has vm");
    return !(exports(inst, GROUP_PIXEL) && inst->export.valid_mask);
}

/* Pixels can start at the last position export, unless the hardware has parameter exports to wait for. */
static bool publishes_early(const Program *p)
{
    return p->stage->kind == VERIFY_VERTEX && !p->exports_parameters;
}

static bool is_shared_store(const Instruction *inst)
{
    return inst->unit == UNIT_VMEM && inst->access >= ACCESS_STORE && inst->format != FORMAT_SCRATCH;
}

/* Stores finish in order, so one is done once a wait leaves only later ones. */
static bool still_storing(const Step *step, Fact *store)
{
    enum { OLDEST = 63 };
    const Instruction *inst = step->inst;
    Fact fact = *store;
    if (inst->waits[fact.detail] <= fact.age)
        return false;
    store->age += fact.detail == COUNTER_VS && inst->unit == UNIT_VMEM && inst->access >= ACCESS_STORE &&
                  !inst->returns && fact.age < OLDEST - 1;
    if (fact.kind == STORING ? exports(inst, GROUP_POSITION) && inst->export.done
                             : instruction_sends(inst, MESSAGE_DEALLOC_VGPRS))
        BLAME(step, fact.detail == COUNTER_VS ? "vscnt" : "vmcnt", "the store at 0x%x may not have finished",
              4 * fact.origin);
    return true;
}

static bool stays_done(const Step *step, Fact fact)
{
    if (exports(step->inst, fact.detail))
        BLAME(step, "export", "it follows the export at 0x%x, which is marked done", 4 * fact.origin);
    if (fact.detail == GROUP_POSITION && is_shared_store(step->inst) && publishes_early(step->program))
        BLAME(step, "export", "it follows the last position export, at 0x%x", 4 * fact.origin);
    return true;
}

static bool lasts(const Step *step, Fact *fact)
{
    switch (fact->kind) {
    case OWES_TARGET: return still_owes_target(step, fact->detail);
    case OWES_LAST_POSITION: return still_owes_last(step, GROUP_POSITION);
    case OWES_LAST_COLOUR: return still_owes_last(step, GROUP_PIXEL);
    case OWES_VALID_MASK: return still_owes_mask(step);
    case IS_DONE: return stays_done(step, *fact);
    case HAS_BEGUN:
        if (instruction_sends(step->inst, MESSAGE_GS_ALLOC_REQ))
            BLAME(step, "export", "it follows the export at 0x%x", 4 * fact->origin);
        return true;
    default: return still_storing(step, fact);
    }
}

static void carry(const Step *step, Fact fact)
{
    if (lasts(step, &fact))
        flow_keep(step, fact);
}

static void create(const Step *step)
{
    const Instruction *inst = step->inst;
    const Program *p = step->program;
    const Block *last = &p->blocks[p->block_count - 1];

    if (inst->at == last->last && last->falls_off)
        BLAME(step, "end", "a path runs on past the end of the code");
    if (is_shared_store(inst) && publishes_early(p))
        note(step, STORING, inst->returns ? COUNTER_VM : COUNTER_VS);
    if (inst->format == FORMAT_SCRATCH && inst->access == ACCESS_STORE && p->family->has_hazards)
        note(step, SPILLING, COUNTER_VS);
    if (inst->unit != UNIT_EXPORT)
        return;

    check_export(step);
    Group group = group_of(inst->export.target);
    if (p->stage->kind == VERIFY_VERTEX)
        note(step, HAS_BEGUN, 0);
    /* Only the first wave of a group sends the message, so it cannot be asked of every path. */
    if (p->stage->interface && p->stage->interface->must_allocate && !p->allocates && group == GROUP_PRIMITIVE)
        BLAME(step, "export", "the stage never sends MSG_GS_ALLOC_REQ");
    if (inst->export.done && group != GROUP_PARAMETER)
        note(step, IS_DONE, group);
    else if (group == GROUP_PIXEL && p->stage->kind == VERIFY_FRAGMENT)
        note(step, OWES_LAST_COLOUR, 0);
}

const Analysis ending_analysis = {.enter = enter, .carry = carry, .create = create};
