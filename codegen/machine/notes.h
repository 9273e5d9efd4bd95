/* What the passes have to say about each instruction, when a compile is to be explained. */
#ifndef CODEGEN_MACHINE_NOTES_H
#define CODEGEN_MACHINE_NOTES_H

#include "codegen/machine/mir.h"

/* Any text may be NULL. */
typedef struct Note {
    const Operand *key; /* an instruction keeps its operands' address, wherever it moves */
    const char *line, *origin, *facts, *mode_reason;
    bool has_pressure;
    uint16_t vgprs, sgprs; /* live once it has run */
} Note;

/* Makes a blank one if there is none. The pointer is good until the next call. */
Note *note_of(Program *p, const Inst *inst);

/* Gives instructions the note of the one that they stand for. */
void notes_inherit(Program *p, const Inst *old, const Inst *first, const Inst *end);

#endif
