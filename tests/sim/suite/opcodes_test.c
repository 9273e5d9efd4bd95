/* The opcode numbers of both generations, against LLVM's. */
#include "tests/sim/isa/encodings.h"
#include "tests/sim/suite/harness.h"

#include <stdlib.h>
#include <unistd.h>

enum { MARKER = 0xb0000000, MAX_PROBES = 4096 }; /* s_movk_i32 s0, with the number of the probe that follows */

/* LLVM is offered each opcode with these bits around it. It decodes the forms whose operands fit. */
typedef struct {
    Encoding encoding;
    unsigned high, low;
    uint64_t words;
} Form;

static const Form forms[] = {
    {ENCODING_SOP1, 15, 8, 0xbe800000},           {ENCODING_SOP2, 29, 23, 0x80000000},
    {ENCODING_SOPK, 27, 23, 0xb07d0000},          {ENCODING_SOPC, 22, 16, 0xbf000000},
    {ENCODING_SOPP, 22, 16, 0xbf800000},          {ENCODING_VOP, 25, 16, 0x00000100d4000000},
    {ENCODING_VOP, 25, 16, 0x00000000d400007e},   {ENCODING_VOP3P, 22, 16, 0x18000000cc004000},
    {ENCODING_SMEM, 25, 18, 0xfa000000f4000000},  {ENCODING_DS, 25, 18, 0x00000000d8000000},
    {ENCODING_MUBUF, 25, 18, 0x80000000e0004000}, {ENCODING_MIMG, 24, 18, 0x00000000f0000100},
};

typedef struct {
    const Form *form;
    const Opcode *op;
} Probe;

static void write_bytes(FILE *file, uint64_t words, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        fprintf(file, "%s%#x", i ? " " : "[", field(words, 8 * i + 7, 8 * i));
    fputs("]\n", file);
}

/* Writes RDNA2's code for each row, and returns LLVM's listing of it after the `filter`. */
static FILE *list_probes(Probe *probes, const char *filter)
{
    Build build = start_build();
    unsigned count = 0;
    for (const Form *form = forms; form < forms + COUNT_OF(forms); form++)
        for (unsigned code = 0; code <= low_bits(form->high - form->low + 1); code++) {
            const Opcode *op = sim_find_opcode(RDNA2, form->encoding, code);
            if (!op)
                continue;
            cr_assert_lt(count, MAX_PROBES);
            write_bytes(build.source, MARKER | count, 4);
            write_bytes(build.source, form->words | code << form->low, form->encoding < ENCODING_VOP ? 4 : 8);
            probes[count++] = (Probe){form, op};
        }
    cr_assert_eq(fclose(build.source), 0);

    char command[300];
    snprintf(command, sizeof command,
             "(llvm-mc-22 -triple=amdgcn -mcpu=gfx1030 --disassemble %s | %s) 2>/dev/null; rm %s", build.path, filter,
             build.path);
    FILE *listing = popen(command, "r");
    cr_assert_not_null(listing);
    return listing;
}

/* Returns the probe of the next instruction in the listing, or NULL at its end. */
static const Probe *next_probe(FILE *listing, const Probe *probes, char *line, int size)
{
    static const char marker[] = "\ts_movk_i32 s0, ";
    const Probe *probe = NULL;
    while (fgets(line, size, listing)) {
        if (strncmp(line, marker, strlen(marker)) == 0)
            probe = &probes[strtoul(line + strlen(marker), NULL, 0)];
        else if (probe && line[0] == '\t')
            return probe;
    }
    return NULL;
}

Test(opcodes, llvm_gives_each_row_its_name)
{
    static Probe probes[MAX_PROBES];
    FILE *listing = list_probes(probes, "sed 's/_e64//; s/^\tbuffer_/\t/'");
    char line[256];
    unsigned count = 0;
    for (const Probe *probe; (probe = next_probe(listing, probes, line, sizeof line)); count++) {
        line[1 + strcspn(line + 1, " \n")] = '\0';
        cr_expect_str_eq(line + 1, probe->op->name);
    }
    cr_expect(pclose(listing) == 0 && count > 900, "only %u were compared", count);
}

Test(opcodes, llvm_renumbers_each_row_for_rdna3_as_we_do)
{
    static Probe probes[MAX_PROBES];
    FILE *listing = list_probes(probes, "llvm-mc-22 -triple=amdgcn -mcpu=gfx1100 -mattr=-real-true16 -show-encoding");
    char line[256];
    unsigned count = 0;
    for (const Probe *probe; (probe = next_probe(listing, probes, line, sizeof line)); count++) {
        char *bytes = strstr(line, "encoding: [");
        cr_assert_not_null(bytes, "%s", line);
        bytes = strchr(bytes, '[');
        uint32_t word = 0;
        for (unsigned i = 0; i < 4; i++)
            word |= strtoul(bytes + 1, &bytes, 16) << 8 * i;

        /* LLVM shortens v_nop, and takes a signed dot product's name for the one with mixed signs. */
        const Form *form = probe->form;
        if (strcmp(probe->op->name, "v_nop") == 0)
            continue;
        const Opcode *found = sim_find_opcode(RDNA3, form->encoding, field(word, form->high, form->low));
        cr_expect(found == probe->op || (found && found->flags & MIXED_SIGNS), "%s became%s", probe->op->name, line);
    }
    cr_expect(pclose(listing) == 0 && count > 850, "only %u were compared", count);
}
