/*
 * A switch becomes a row of ifs in a block, one for each case. A case that falls through sets a flag that lets its
 * lanes into the next if, so the nesting stays flat however many cases there are.
 */
#include "codegen/spirv/translator.h"

typedef struct Case {
    Label *label;
    uint32_t last_literal; /* from 1; the others follow through `previous_literal` */
    struct Case *falls_to;
    bool is_fallen_into;
} Case;

typedef struct {
    Label *header;
    Value selector[2];
    const uint32_t *literals; /* each with a label after it */
    uint32_t literal_words;
    uint32_t literal_count;
    uint32_t *previous_literal;
    Case *cases; /* the default is first */
    uint32_t case_count;
} Switch;

static void gather_cases(Translator *t, Switch *s)
{
    s->cases = NEW_ZEROED(t->context, Case, s->literal_count + 1);
    s->previous_literal = NEW(t->context, uint32_t, s->literal_count + 1);
    context_spend(t->context, s->literal_count);

    Label *label;
    for (uint32_t literal = 0; (label = cfg_successor(t, s->header, literal)); literal++) {
        if (label->on_path && !label->exit)
            spirv_invalid(t, "the branch to block %u is not structured control flow", label->id);
        if (!label->case_number) {
            s->cases[s->case_count].label = label;
            label->case_number = ++s->case_count;
        }
        Case *target = &s->cases[label->case_number - 1];
        s->previous_literal[literal] = target->last_literal;
        target->last_literal = literal;
    }
}

static void find_fall_through(Translator *t, Switch *s, Case *source)
{
    LIST(Label *) pending = {0};
    LIST_PUSH(t->context, pending, source->label);
    source->label->visit = ++t->visit;
    while (pending.count) {
        Label *label = pending.items[--pending.count], *next;
        for (uint32_t i = 0; (next = cfg_successor(t, label, i)); i++) {
            context_spend(t->context, 1);
            if (next->exit || next->on_path || next->visit == t->visit)
                continue;
            next->visit = t->visit;
            if (!next->case_number) {
                LIST_PUSH(t->context, pending, next);
                continue;
            }
            Case *target = &s->cases[next->case_number - 1];
            if (source->falls_to || target->is_fallen_into)
                spirv_invalid(t, "a case falls through to two others, or two fall through to one");
            source->falls_to = target;
            target->is_fallen_into = true;
        }
    }
}

static Value matches_literals(Translator *t, const Switch *s, const Case *target, Value matches)
{
    for (uint32_t literal = target->last_literal; literal; literal = s->previous_literal[literal]) {
        const uint32_t *words = s->literals + (size_t)(s->literal_words + 1) * (literal - 1);
        Value is_equal = ir_test(t->b, IR_UCMP, REL_EQ, s->selector[0], words[0]);
        if (s->literal_words == 2)
            is_equal = ir_binary(t->b, IR_AND, is_equal, ir_test(t->b, IR_UCMP, REL_EQ, s->selector[1], words[1]));
        matches = ir_binary(t->b, IR_OR, matches, is_equal);
    }
    return matches;
}

static Value selects(Translator *t, const Switch *s, const Case *target)
{
    Value matches = ir_bool(t->b, false);
    if (target != s->cases)
        return matches_literals(t, s, target, matches);
    for (uint32_t i = 1; i < s->case_count; i++)
        matches = matches_literals(t, s, &s->cases[i], matches);
    return ir_unary(t->b, IR_NOT, matches);
}

/* `fell` is the slot of the flag. */
static void walk_case(Translator *t, const Switch *s, const Case *current, Slot fell)
{
    Label *next = current->falls_to ? current->falls_to->label : NULL;
    if (next)
        next->exit = ir_open_block(t->b);
    if (current->is_fallen_into)
        cfg_walk(t, current->label, next);
    else
        cfg_walk_edge(t, s->header, current->label, next);
    if (!next)
        return;
    ir_close_block(t->b);
    next->exit = 0;
    if (t->b->reachable)
        ir_write_slot(t->b, fell, ir_bool(t->b, true));
}

/* In the last chain, the last case takes all lanes that are left. */
static void walk_chain(Translator *t, const Switch *s, const Case *current, bool is_last)
{
    Builder *b = t->b;
    Slot fell = ir_new_slot(b, ir_bool(b, false));
    for (const Case *later = current->falls_to; later; later = later->falls_to) {
        cfg_prepare_phis(t, later->label);
        cfg_set_phis(t, s->header, later->label);
    }

    for (; current && b->reachable; current = current->falls_to) {
        Value condition = ir_bool(b, true);
        if (!is_last || current->falls_to) {
            Value has_fallen = ir_read_slot(b, fell);
            condition = ir_binary(b, IR_OR, selects(t, s, current), has_fallen);
        }
        if (ir_is_constant(b->shader, condition, UINT32_MAX)) {
            walk_case(t, s, current, fell);
        } else if (!ir_is_constant(b->shader, condition, 0)) {
            ir_open_if(b, condition);
            walk_case(t, s, current, fell);
            if (ir_else(b))
                ir_close_if(b);
        }
    }
}

void cfg_walk_switch(Translator *t, Label *header, Label *merge)
{
    spirv_seek(t, header->terminator);
    Switch s = {.header = header, .selector = {spirv_scalar(t, 1, TYPE_INT)}, .literals = t->instruction + 3};
    s.literal_words = cfg_literal_words(t);
    s.selector[1] = spirv_data(t, 1).scalars[type_dwords(spirv_data(t, 1).type) - 1];
    s.literal_count = (t->length - 3) / (s.literal_words + 1);
    if (t->length < 3 || (t->length - 3) % (s.literal_words + 1))
        spirv_invalid(t, "an operand is missing");

    Slot slots = t->b->slots.count;
    merge->exit = ir_open_block(t->b);
    gather_cases(t, &s);
    for (uint32_t i = 0; i < s.case_count && s.case_count > 1; i++)
        if (!s.cases[i].label->exit)
            find_fall_through(t, &s, &s.cases[i]);
    for (uint32_t i = 0; i < s.case_count; i++)
        s.cases[i].label->case_number = 0;

    const Case *default_chain = NULL;
    uint32_t chained = 0;
    for (const Case *first = s.cases; first < s.cases + s.case_count; first++) {
        if (first->is_fallen_into)
            continue;
        for (const Case *member = first; member; member = member->falls_to, chained++)
            if (member == s.cases)
                default_chain = first;
        if (first != default_chain && t->b->reachable)
            walk_chain(t, &s, first, false);
    }
    if (chained != s.case_count || !default_chain) {
        spirv_seek(t, header->terminator);
        spirv_invalid(t, "its cases fall through in a circle");
    }
    if (t->b->reachable)
        walk_chain(t, &s, default_chain, true);

    ir_close_block(t->b);
    merge->exit = 0;
    ir_drop_slots(t->b, slots);
}
