/* What regions.c needs of slots.c. */
#ifndef CODEGEN_IR_SLOTS_H
#define CODEGEN_IR_SLOTS_H

#include "codegen/ir/build.h"

/* A slot's values on the edges into one end, in the form that a phi holds them. */
typedef struct {
    Slot slot;
    uint32_t count;
    Value *values; /* followed by the first edge of each */
} MergedSlot;

/* The slots that some edge changed. */
typedef struct {
    MergedSlot *slots;
    uint32_t count;
} Merge;

/* Adds an edge from the current point to the end of `target`. */
void slots_record_edge(Builder *b, OpenRegion *target);

/* Gives the slots the values that they had when `region` opened. */
void slots_undo(Builder *b, const OpenRegion *region);

/* Keeps what a region just closed has written, as if the region around it had. */
void slots_dissolve(Builder *b, const OpenRegion *closed);

/* Call after slots_undo. */
Merge slots_merge(Builder *b, const OpenRegion *region);

#endif
