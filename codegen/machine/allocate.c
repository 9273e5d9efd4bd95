/*
 * Register allocation. Nearly every shader fits at the first try. When one does not, the spiller gets a budget below
 * the limit, which leaves room for reloads and for tuples that need a run of free registers. The budget shrinks until
 * the colouring succeeds; at zero only the operands of one instruction are live, and those always fit.
 */
#include "codegen/machine/passes.h"
#include "codegen/machine/registers.h"

enum { SGPR_HEADROOM = 10, VGPR_HEADROOM = 4, MAX_TRIES_AT_ZERO = 4 };

/* All-lane registers and spilled SGPRs come out of the VGPRs. */
static uint32_t vgprs_left(const Program *p)
{
    return p->most_vgprs - min_u32(p->most_vgprs, mir_vgpr_count(p) - p->used[BANK_VGPR]);
}

static Bank try_to_fit(Program *p)
{
    LiveIn *live_in = NEW_ZEROED(p->context, LiveIn, p->label_count);
    Bank full = find_liveness(p, live_in);
    if (full == ALL_FIT && colour_temps(p, live_in, false) != ALL_FIT)
        full = colour_temps(p, live_in, true);
    return full == ALL_FIT && p->used[BANK_VGPR] > vgprs_left(p) ? BANK_VGPR : full;
}

bool assign_registers(Program *p)
{
    uint32_t headroom[BANK_COUNT] = {[BANK_SGPR] = SGPR_HEADROOM, [BANK_VGPR] = VGPR_HEADROOM}, tries_at_zero = 0;
    for (Bank full = try_to_fit(p); full != ALL_FIT; full = try_to_fit(p)) {
        p->limits[BANK_VGPR] = min_u32(p->limits[BANK_VGPR], vgprs_left(p));
        if (p->limits[BANK_VGPR] < LEAST_VGPRS)
            return false;

        uint32_t budget = p->limits[full] - min_u32(headroom[full], p->limits[full]);
        tries_at_zero += budget == 0;
        if (full == BANK_ALL_LANES || tries_at_zero > MAX_TRIES_AT_ZERO)
            context_fail(p->context, CODEGEN_INTERNAL, "no spilling makes the registers suffice");
        spill_temps(p, full, budget);
        sweep_dead_code(p);
        headroom[full] *= 2;
    }
    return true;
}
