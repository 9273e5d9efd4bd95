/* The machine passes, in the order in which they run. */
#ifndef CODEGEN_MACHINE_PASSES_H
#define CODEGEN_MACHINE_PASSES_H

#include "codegen/machine/pressure.h"

typedef struct {
    uint32_t *reads; /* how many, of each temporary */
    Pressure *live;  /* before each instruction */
    Pressure peak;   /* of each bank by itself */
} Usage;

/* Removes instructions whose results nothing reads. */
Usage sweep_dead_code(Program *p);

void schedule_code(Program *p, const Usage *usage);

/* Adds the changes of exec for whole quads and whole waves, and lowers demotion. */
void choose_lane_modes(Program *p);

/* Gives each temporary a register, spilling if it must. Returns false if the spilled SGPRs do not fit the VGPRs. */
bool assign_registers(Program *p);

/* Fails with CODEGEN_INTERNAL unless every read then finds its value, in every lane that matters. */
void check_allocation(const Program *p);

/* Rewrites the code with those registers, and without pseudo-instructions but labels and fences. */
void lower_to_registers(Program *p);

void tidy_branches(Program *p);
void shorten_encodings(Program *p);
void insert_waits(Program *p);

/* Each of these is for targets with its feature. */
void pair_instructions(Program *p);
void wait_for_parameters(Program *p);
void fix_hazards(Program *p);
void insert_delays(Program *p);

void form_clauses(Program *p);

#endif
