/*
 * Scheduling spends spare registers on hiding latency: first that of loads, then that of arithmetic. Registers are
 * spare up to the next step in occupancy. A shader that is just below one gives it up, since it could hide nothing.
 */
#include "codegen/machine/schedule.h"

/* Colouring needs a few more than are live, and SGPRs lie in aligned runs. */
enum { VGPR_MARGIN = 3, LEAST_SPARE_VGPRS = 1, SGPR_SIXTEENTHS = 13 };

static Pressure find_room(const Program *p, uint32_t peak)
{
    uint32_t vgprs = mir_vgprs_at_no_cost(p, peak + VGPR_MARGIN + LEAST_SPARE_VGPRS);
    vgprs = min_u32(vgprs, p->limits[BANK_VGPR] - p->limits[BANK_VGPR] / 8);
    return pressure_of(BANK_VGPR, vgprs - VGPR_MARGIN) +
           pressure_of(BANK_SGPR, p->limits[BANK_SGPR] * SGPR_SIXTEENTHS / 16) +
           pressure_of(BANK_ALL_LANES, min_u32(p->limits[BANK_ALL_LANES], p->limits[BANK_VGPR] / LEAST_VGPRS));
}

void schedule_code(Program *p, const Usage *usage)
{
    InstList old = mir_take_code(p);
    Schedule s = {.p = p, .code = old.items, .reads = usage->reads, .count = old.count};
    s.places = NEW(p->context, Place, old.count);
    s.producers = NEW(p->context, Producers, old.count);
    s.room = find_room(p, pressure_in(usage->peak, BANK_VGPR));
    raise_loads(&s, usage->live);
    interleave_arithmetic(&s);
}
