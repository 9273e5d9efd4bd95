/*
 * A descriptor must be the same in all lanes. Where it may not be, the access runs in a loop, once for each distinct
 * *key* that chooses the descriptor, with the lanes that have that key.
 */
#include "codegen/spirv/translator.h"

static Value has_keys(Builder *b, const Value *own, Value *const *keys, uint32_t count)
{
    Value matches = ir_bool(b, true);
    for (uint32_t i = 0; i < count; i++)
        matches = ir_binary(b, IR_AND, matches, ir_compare(b, IR_UCMP, REL_EQ, own[i], *keys[i]));
    return matches;
}

static Value in_any_of_quad(Builder *b, Value condition)
{
    Value bits = ir_bool_to_bits(b, condition);
    for (uint32_t step = 1; step <= 2; step++)
        bits = ir_binary(
            b, IR_OR, bits,
            ir_build(b, (Node){.op = IR_SWAP_LANES, .type = IR_B32, .aux = IN_QUAD, .imm = step, .args = {bits}}));
    return ir_binary(b, IR_OR, condition, ir_test(b, IR_UCMP, REL_NE, bits, 0));
}

/* An implicit level of detail needs its quad together. So no lane leaves before the last, and a quad joins in whole. */
static void open_by_quads(Translator *t, Waterfall *w, const Value *own, Value *const *keys, uint32_t key_count)
{
    Builder *b = t->b;
    Slot *carried = NEW(t->context, Slot, w->count + 1), pending = ir_new_slot(b, ir_constant(b, 1));
    for (uint32_t i = 0; i <= w->count; i++)
        carried[i] = w->results + i;
    w->loop = ir_open_loop(b, carried, w->count + 1);

    Value lane = spirv_first_lane(t, ir_test(b, IR_UCMP, REL_NE, ir_read_slot(b, pending), 0));
    ir_break_if(b, ir_test(b, IR_SCMP, REL_LT, lane, 0), w->loop);
    for (uint32_t i = 0; i < key_count; i++)
        *keys[i] = ir_binary(b, IR_READ_LANE, own[i], lane);
    w->matches = has_keys(b, own, keys, key_count);
    ir_write_slot(b, pending, ir_select(b, w->matches, ir_constant(b, 0), ir_read_slot(b, pending)));
    ir_open_if(b, in_any_of_quad(b, w->matches));
}

Waterfall waterfall_open(Translator *t, Value *const *keys, uint32_t key_count, uint32_t result_count, bool by_quads)
{
    Builder *b = t->b;
    Waterfall w = {.results = b->slots.count, .count = result_count};
    Value own[MAX_WATERFALL_KEYS];
    bool varies = false;
    for (uint32_t i = 0; i < key_count; i++) {
        own[i] = ir_unary(b, IR_FREEZE, *keys[i]);
        varies |= !ir_is(b->shader, own[i], IR_CONST);
    }
    if (!varies)
        return w;

    context_spend(t->context, result_count);
    for (uint32_t i = 0; i < result_count; i++)
        ir_new_slot(b, ir_undef(b, IR_B32));
    if (by_quads) {
        open_by_quads(t, &w, own, keys, key_count);
        return w;
    }
    w.loop = ir_open_loop(b, NULL, 0);
    for (uint32_t i = 0; i < key_count; i++)
        *keys[i] = ir_unary(b, IR_READ_FIRST, own[i]);
    ir_open_if(b, has_keys(b, own, keys, key_count));
    return w;
}

void waterfall_close(Translator *t, const Waterfall *w, Value *results)
{
    Builder *b = t->b;
    if (!w->loop)
        return;
    for (uint32_t i = 0; i < w->count; i++) {
        Value old = ir_read_slot(b, w->results + i);
        if (ir_type(b, results[i]) != IR_B32)
            spirv_invalid(t, "a buffer cannot hold booleans");
        ir_write_slot(b, w->results + i, w->matches ? ir_select(b, w->matches, results[i], old) : results[i]);
    }
    if (!w->matches)
        ir_break(b, w->loop);
    if (ir_else(b))
        ir_close_if(b);
    ir_close_loop(b);

    for (uint32_t i = 0; i < w->count; i++)
        results[i] = ir_read_slot(b, w->results + i);
    ir_drop_slots(b, w->results);
}

Waterfall waterfall_for_pointer(Translator *t, Pointer *pointer, uint32_t result_count)
{
    Value *words = pointer->base;
    if (pointer->handle.variable->home == HOME_DESCRIBED && !t->interface->state->buffers_are_pointers)
        return waterfall_open(t, (Value *[]){words, words + 1, words + 2}, 3, result_count, false);
    bool varies = pointer->handle.is_non_uniform && pointer->handle.element;
    return varies ? waterfall_open(t, (Value *[]){&pointer->handle.element}, 1, result_count, false) : (Waterfall){0};
}
