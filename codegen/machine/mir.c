#include "codegen/machine/mir.h"

enum { LONG_JUMP_SGPRS = 2, ALL_LANES_LIMIT = 4 };

static uint32_t narrowed(uint32_t limit, uint32_t wanted, uint32_t least)
{
    return wanted ? min_u32(limit, max_u32(wanted, least)) : limit;
}

void mir_start(Program *p, Context *context, const Target *target, Interface *interface)
{
    const Features *features = target->features;
    *p = (Program){.context = context, .target = target, .features = features, .interface = interface};
    p->mask_size = (uint8_t)(interface->wave / 32);
    p->label_count = NO_LABEL + 1;
    p->entry.least_loaded = UINT32_MAX;
    LIST_PUSH(context, p->temps, (Temp){0});

    /* A whole workgroup must fit at once. */
    uint32_t waves = divide_up(interface_invocations(interface), interface->wave);
    p->most_vgprs = target_vgprs_for(features, interface->wave, divide_up(waves, features->group_simds));
    p->free_vgprs = target_vgprs_for(features, interface->wave, features->simd_waves);
    p->limits[BANK_VGPR] = narrowed(p->most_vgprs, context->debug.max_vgprs, LEAST_VGPRS);
    p->limits[BANK_SGPR] = narrowed(REGISTER_SGPR_COUNT - LONG_JUMP_SGPRS, context->debug.max_sgprs, LEAST_SGPRS);
    p->limits[BANK_ALL_LANES] = ALL_LANES_LIMIT;
}

void mir_leave_room(Program *p, uint32_t sgprs, uint32_t vgprs)
{
    p->limits[BANK_SGPR] = max_u32(p->limits[BANK_SGPR], align_up(sgprs, 4) + LEAST_SGPRS);
    p->limits[BANK_VGPR] = max_u32(p->limits[BANK_VGPR], vgprs + LEAST_VGPRS);
}

InstList mir_take_code(Program *p)
{
    InstList code = p->code;
    p->code = p->spare_code;
    p->code.count = 0;
    p->spare_code = code;
    LIST_RESERVE(p->context, p->code, code.count + code.count / 8);
    return code;
}

void mir_append_all(Program *p, const Inst *first, const Inst *end)
{
    LIST_RESERVE(p->context, p->code, (size_t)(end - first));
    memcpy(p->code.items + p->code.count, first, (size_t)(end - first) * sizeof *first);
    p->code.count += (uint32_t)(end - first);
}

void mir_add_to_pair(Program *p, Operand pair, Operand low, Operand high)
{
    EMIT(p, S_ADD_U32, 1, mir_dword(pair, 0), mir_dword(pair, 0), low);
    EMIT(p, S_ADDC_U32, 1, mir_dword(pair, 1), mir_dword(pair, 1), high);
}

void mir_export_nothing(Program *p)
{
    const FragmentInterface *fragment = &p->interface->fragment;
    Operand none = {0};
    Inst *inst = EMIT(p, EXP, 0, none, none, none, none);
    inst->flags = INST_DONE;
    if (p->features->has_export_flags)
        inst->imm = EXPORT_TO_NOTHING;
    else
        inst->imm = fragment->depth_channels && !fragment->colour_formats ? EXPORT_TO_DEPTH : EXPORT_TO_COLOUR;
}

unsigned mir_constant_bus_use(const Program *p, const Operand *sources, unsigned count)
{
    unsigned use = 0;
    for (unsigned i = 0; i < count; i++) {
        bool is_new = sources[i].kind == OPERAND_CONSTANT ? mir_is_literal(sources[i]) : !mir_is_vgpr(p, sources[i]);
        for (unsigned k = 0; k < i; k++)
            is_new &= !mir_same(sources[k], sources[i]) || sources[k].size != sources[i].size;
        use += is_new;
    }
    return use;
}

uint32_t mir_vgpr_count(const Program *p)
{
    return p->used[BANK_VGPR] + p->used[BANK_ALL_LANES] + divide_up(p->spill_lanes, p->interface->wave);
}

uint32_t mir_vgprs_at_no_cost(const Program *p, uint32_t needed)
{
    uint32_t vgprs = p->free_vgprs;
    for (uint32_t waves = p->features->simd_waves - 1; waves && vgprs < needed; waves--)
        vgprs = target_vgprs_for(p->features, p->interface->wave, waves);
    return vgprs;
}
