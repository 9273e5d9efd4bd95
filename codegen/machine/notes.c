#include "codegen/machine/notes.h"

enum { LEAST_CAPACITY = 256 };

static Note *find(const Program *p, const Operand *key)
{
    for (uint32_t at = (uint32_t)((uintptr_t)key * 0x9E3779B97F4A7C15ULL >> 32);; at++) {
        Note *note = &p->notes.items[at & (p->notes.capacity - 1)];
        if (!note->key || note->key == key)
            return note;
    }
}

static void grow(Program *p)
{
    const Note *old = p->notes.items, *end = old ? old + p->notes.capacity : NULL;
    p->notes.capacity = max_u32(2 * p->notes.capacity, LEAST_CAPACITY);
    p->notes.items = NEW_ZEROED(p->context, Note, p->notes.capacity);
    for (; old != end; old++)
        if (old->key)
            *find(p, old->key) = *old;
}

Note *note_of(Program *p, const Inst *inst)
{
    if (p->notes.count >= p->notes.capacity / 2)
        grow(p);
    Note *note = find(p, inst->operands);
    p->notes.count += !note->key;
    note->key = inst->operands;
    return note;
}

void notes_inherit(Program *p, const Inst *old, const Inst *first, const Inst *end)
{
    Note inherited = *note_of(p, old);
    for (const Inst *inst = first; inst < end; inst++) {
        inherited.key = inst->operands;
        *note_of(p, inst) = inherited;
    }
}
