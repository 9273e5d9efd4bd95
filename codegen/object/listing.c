/* A finished stage as text, which assembles to its part of the object's .text. */
#include "codegen/object/object.h"

static void print_tables(const Program *p, Text *out)
{
    WordList tables = p->interface->tables;
    text_print(out, "%s:\n", object_tables_name(p));
    for (uint32_t i = 0; i < tables.count; i++)
        text_print(out, "\t.long 0x%x\n", tables.items[i]);
    text_print(out, "\t.fill %u, 4, 0\n", object_padded_table_words(p) - tables.count);
}

void object_write_summary(const Program *p, Text *out)
{
    text_print(out, "; %s, wave%u: %u VGPRs, %u SGPRs, %u bytes of LDS, %u bytes of scratch\n", p->target->chip.name,
               p->interface->wave, object_vgpr_count(p), object_sgpr_count(p), p->interface->shared_size,
               p->interface->scratch_size);
}

void object_write_listing(const Program *p, Text *out)
{
    object_write_summary(p, out);

    text_print(out, "\t.text\n%s:\n", object_entry_name(p));
    mir_print(p, out);
    text_print(out, "\t.rept %u\n\t%s\n\t.endr\n", p->padding_words, isa_instructions[S_CODE_END].mnemonic);
    if (interface_is_graphics(p->interface) && p->interface->tables.count)
        print_tables(p, out);
}
