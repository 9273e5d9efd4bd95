/* What regions.c needs of slots.c. */
#ifndef CODEGEN_IR_SLOTS_H
#define CODEGEN_IR_SLOTS_H

#include "codegen/ir/build.h"

/* The slots that some edge changed, each with its value on every edge. */
typedef struct {
    uint32_t slot_count, edge_count;
    Slot *slots;
    Value *values; /* a row of edge_count for each slot */
} Merge;

/* Adds an edge from the current point to the end of `target`. */
void slots_record_edge(Builder *b, OpenRegion *target);

/* Gives the slots the values that they had when `region` opened. */
void slots_undo(Builder *b, const OpenRegion *region);

/* Call after slots_undo. */
Merge slots_merge(Builder *b, const OpenRegion *region);

#endif
