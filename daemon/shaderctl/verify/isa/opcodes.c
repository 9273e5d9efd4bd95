#include "daemon/shaderctl/verify/isa/opcodes.h"

#include <string.h>

enum { NONE = -1 };
enum { A = 0xc, B = 0xa }; /* the truth tables of the two sources */

#define OP(family, text, old, new, ...) \
    {.format = FORMAT_##family, .name = (text), .codes = {(old), (new)}, .shape = __VA_ARGS__},

static const Opcode opcodes[] = {
#include "daemon/shaderctl/verify/isa/memory.def"
#include "daemon/shaderctl/verify/isa/scalar.def"
#include "daemon/shaderctl/verify/isa/vector.def"
};

void opcodes_index(OpcodeIndex *index, Generation generation)
{
    memset(index, 0, sizeof *index);
    for (size_t row = 0; row < sizeof opcodes / sizeof *opcodes; row++)
        if (opcodes[row].codes[generation] != NONE)
            index->rows[opcodes[row].format][opcodes[row].codes[generation]] = (uint16_t)(row + 1);
}

const Opcode *opcodes_find(const OpcodeIndex *index, Format format, unsigned code)
{
    unsigned row = code < OPCODE_CODES ? index->rows[format][code] : 0;
    return row ? &opcodes[row - 1] : NULL;
}
