/* Tells an explanation where each instruction comes from. */
#include "codegen/machine/notes.h"

#include "codegen/select/patterns.h"

static const char *line_of(const Shader *shader, Value value)
{
    uint32_t low = 0;
    for (uint32_t high = shader->lines.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (shader->lines.items[middle].first <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? shader->lines.items[low - 1].text : NULL;
}

static void print_name(Text *text, IrOp op)
{
    for (const char *letter = ir_ops[op].name; *letter; letter++)
        text_print(text, "%c", *letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
}

const char *pattern_name(Context *context, const NamedTable *table, IrOp op, const Pattern *row)
{
    Text text = {.context = context};
    text_print(&text, "%s ", table->name);
    print_name(&text, op);
    if (row->inner) {
        text_print(&text, " of ");
        print_name(&text, row->inner);
    }
    if (row->condition)
        text_print(&text, " if %s", row->condition);
    return text_string(&text);
}

static const char *origin_of(const Selector *s, Value value)
{
    const Node *node = select_node(s, value);
    if (s->chosen.row)
        return pattern_name(s->p->context, s->chosen.table, node->op, s->chosen.row);
    Text text = {.context = s->p->context};
    print_name(&text, node->op);
    return text_string(&text);
}

/* Each hexadecimal digit as itself if it is known, and else in binary, as in 00000[00??]?0. */
static void print_bits(Text *text, const Facts *facts)
{
    for (int shift = 28; shift >= 0; shift -= 4) {
        uint32_t known = (facts->zeros | facts->ones) >> shift & 0xF, ones = facts->ones >> shift & 0xF;
        if (known == 0xF || !known) {
            text_print(text, known ? "%X" : "?", ones);
            continue;
        }
        for (int bit = 3; bit >= 0; bit--)
            text_print(text, "%s%c%s", bit == 3 ? "[" : "", known >> bit & 1 ? '0' + (int)(ones >> bit & 1) : '?',
                       bit ? "" : "]");
    }
}

static const char *facts_of_value(const Selector *s, Value value)
{
    const Facts *facts = ir_facts(s->shader, value);
    uint32_t demanded = demanded_bits(s->analysis, value);
    if (select_node(s, value)->type != IR_B32 || ir_has(select_node(s, value)->op, IR_EFFECT))
        return NULL;
    Text text = {.context = s->p->context};
    if (facts->zeros | facts->ones) {
        text_print(&text, ", bits ");
        print_bits(&text, facts);
    }
    if (facts->max < ~facts->zeros)
        text_print(&text, ", at most %u", facts->max);
    if (facts->sign_bits > 1 && !((facts->zeros | facts->ones) & SIGN_BIT))
        text_print(&text, ", %u sign bits", facts->sign_bits);
    if (demanded != UINT32_MAX)
        text_print(&text, ", only 0x%X demanded", demanded);
    return text.bytes.count ? text_string(&text) + strlen(", ") : NULL;
}

void select_note_origin(Selector *s, Value value, const char *origin)
{
    Program *p = s->p;
    if (value && s->noted == p->code.count && s->values[value].kind == OPERAND_TEMP && s->chosen.row) {
        /* It changed an earlier instruction. */
        Note *note = note_of(p, &p->code.items[mir_temp(p, s->values[value].value)->def]);
        Text both = {.context = p->context};
        text_print(&both, "%s, then %s", note->origin, origin_of(s, value));
        note->origin = text_string(&both);
    }
    for (; s->noted < p->code.count; s->noted++) {
        Note *note = note_of(p, &p->code.items[s->noted]);
        note->line = value ? line_of(s->shader, value) : NULL;
        note->origin = origin ? origin : origin_of(s, value);
        note->facts = value && s->noted + 1 == p->code.count ? facts_of_value(s, value) : NULL;
    }
    s->chosen.row = NULL;
}
