/*
 * Compilers run both arms of a divergent branch in turn, and rely on no lane taking part in both, or in neither. To see
 * that, an analysis can follow one lane: whether it is active, and what is known of its bit in each saved mask.
 */
#ifndef DAEMON_SHADERCTL_VERIFY_LANES_H
#define DAEMON_SHADERCTL_VERIFY_LANES_H

#include "daemon/shaderctl/verify/isa/instruction.h"

typedef struct {
    uint64_t known[2][REG_SCALARS / 64]; /* the masks in which its bit is 0, and 1, by their first registers */
    bool active;
    bool was_idle; /* when the wave began */

    uint8_t home; /* the mask that last saved it or brought it back: a hint for telling lanes apart, and no proof */
} Lane;

enum { MOST_OUTCOMES = 2 };

/* What the lane may be after the instruction: active, inactive or either. Returns how many outcomes there are. */
unsigned lane_step(const Lane *lane, const Instruction *inst, unsigned wave, Lane outcomes[MOST_OUTCOMES]);

/* Zero for an active lane; else a number that differs between lanes that different masks will bring back. */
unsigned lane_group(const Lane *lane);

/* Keeps only what is known of both, and returns whether that is less. */
bool lane_join(Lane *lane, const Lane *other);

#endif
