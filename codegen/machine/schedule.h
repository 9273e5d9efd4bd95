/* What the two halves of scheduling share: an order in the making, and how many registers are live along it. */
#ifndef CODEGEN_MACHINE_SCHEDULE_H
#define CODEGEN_MACHINE_SCHEDULE_H

#include "codegen/machine/passes.h"

typedef enum {
    KIND_PLAIN,  /* arithmetic, which may go wherever its operands are ready */
    KIND_FIXED,  /* stays where it is, but others may pass it */
    KIND_BORDER, /* nothing passes it */
    KIND_SPLIT,  /* the rest of the load before it */
    KIND_SCALAR_LOAD,
    KIND_VECTOR_LOAD,
    KIND_SHARED_LOAD,
    KIND_PARAMETER,
    KIND_VECTOR_WRITE,
    KIND_SHARED_WRITE,
    KIND_FENCE,
    KIND_COUNT,
} Kind;

typedef struct {
    uint32_t inst;
    unsigned kind : 8;
    bool is_glued;  /* to the place before */
    uint16_t depth; /* of a load: grows with each load that must arrive before it can start */
    Pressure live;  /* just before it */
} Place;

/* The instructions that compute an instruction's sources; 0 for none. The last is the latest of all the rest. */
typedef struct {
    uint32_t insts[3];
} Producers;

typedef struct {
    Program *p;
    const Inst *code;
    const uint32_t *reads;
    Place *places;
    Producers *producers; /* of each instruction */
    uint32_t count;
    Pressure room;
} Schedule;

/* Fills the places and the producers (raise_loads.c). */
void raise_loads(Schedule *s, const Pressure *live);

/* Appends their instructions to the program (interleave.c). */
void interleave_arithmetic(const Schedule *s);

#endif
