/*
 * Wait counters. Memory operations take effect at once, but their results stay pending until a wait proves that they
 * have arrived, however long the code has run since.
 */
#ifndef TESTS_SIM_CORE_WAITS_H
#define TESTS_SIM_CORE_WAITS_H

#include "tests/sim/isa/instruction.h"

/* Exports of one kind leave in order. */
typedef enum { EXPORT_PIXEL, EXPORT_POSITION, EXPORT_OTHER, EXPORT_KIND_COUNT } ExportKind;

typedef struct {
    uint32_t exported[EXPORT_KIND_COUNT]; /* the last export that reads it */
    uint32_t newest[COUNTER_COUNT];       /* over all lanes, for a quick answer */
    uint32_t tickets[64];
    uint8_t queues[64];
} PendingVgpr;

/* Each operation that completes in order takes the next ticket of its counter. */
typedef struct {
    uint32_t issued[COUNTER_COUNT], retired[COUNTER_COUNT];
    uint32_t exports_issued[EXPORT_KIND_COUNT], exports_retired[EXPORT_KIND_COUNT];
    bool pending_sgprs[SCALAR_REGISTER_COUNT];
    PendingVgpr *vgprs;
} Waits;

/* Fails if the instruction touches a pending register. Otherwise counts it, if it is a memory operation. */
void sim_issue(Machine *machine, Waits *waits, const Instruction *instruction, uint64_t exec);

void sim_wait(Waits *waits, Counter counter, unsigned outstanding);

#endif
