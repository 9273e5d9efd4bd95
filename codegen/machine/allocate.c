/*
 * Register allocation. Nearly every shader fits at the first try. When one does not, the spiller gets a budget below
 * the limit, which leaves room for reloads and for tuples that need a run of free registers. The budget shrinks until
 * the colouring succeeds; at zero only the operands of one instruction are live, and those always fit.
 */
#include "codegen/machine/passes.h"
#include "codegen/machine/registers.h"

enum { SGPR_HEADROOM = 10, VGPR_HEADROOM = 4, LEAST_VGPRS = 16, MAX_TRIES_AT_ZERO = 4 };

/* All-lane registers and SGPR spills come out of the VGPRs. */
static Bank check_total(Program *p)
{
    uint32_t total = mir_vgpr_count(p), others = total - p->used[BANK_VGPR];
    if (total <= p->most_vgprs)
        return ALL_FIT;
    if (others + LEAST_VGPRS > p->most_vgprs)
        context_fail(p->context, CODEGEN_LIMIT, "the shader has more uniform values live at once than the limit of %u",
                     (p->most_vgprs - LEAST_VGPRS) * p->interface->wave);
    p->limits[BANK_VGPR] = p->most_vgprs - others;
    return BANK_VGPR;
}

static Bank try_to_fit(Program *p)
{
    LiveIn *live_in = NEW_ZEROED(p->context, LiveIn, p->label_count);
    Bank full = find_liveness(p, live_in);
    if (full == ALL_FIT)
        full = colour_temps(p, live_in);
    return full == ALL_FIT ? check_total(p) : full;
}

void assign_registers(Program *p)
{
    uint32_t headroom[BANK_COUNT] = {[BANK_SGPR] = SGPR_HEADROOM, [BANK_VGPR] = VGPR_HEADROOM}, tries_at_zero = 0;
    for (Bank full = try_to_fit(p); full != ALL_FIT; full = try_to_fit(p)) {
        uint32_t budget = p->limits[full] - min_u32(headroom[full], p->limits[full]);
        tries_at_zero += budget == 0;
        if (full == BANK_ALL_LANES || tries_at_zero > MAX_TRIES_AT_ZERO)
            context_fail(p->context, CODEGEN_INTERNAL, "no spilling makes the registers suffice");
        spill_temps(p, full, budget);
        sweep_dead_code(p);
        headroom[full] *= 2;
    }
}
