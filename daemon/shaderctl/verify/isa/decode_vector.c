/*
 * Vector arithmetic and interpolation. Each format only says where its fields are; the opcode's shape then decides
 * which of them are operands.
 */
#include "daemon/shaderctl/verify/isa/reading.h"

enum { SOURCE_DPP8 = 233, SOURCE_DPP8_FI = 234, SOURCE_SDWA = 249, SOURCE_DPP16 = 250 };
enum { LONG_VOP2 = 256, LONG_VOP1 = 384, LONG_VINTRP = 512 };

typedef struct {
    unsigned result;      /* the number of a VGPR or the code of a scalar, as the shape says */
    unsigned mask_result; /* this and the sources are codes */
    unsigned sources[3];
    bool is_short;
    bool keeps_result; /* in part */
} Fields;

static unsigned vgpr(const Reading *r, unsigned shift)
{
    return REG_VGPR + reading_bits(r, shift, 8);
}

static void add(Reading *r, const Fields *fields, char letter, unsigned code, unsigned flags)
{
    if (letter == 'v' && code < REG_VGPR)
        reading_refuse(r, "an operand must be a VGPR");
    if ((letter == 's' || letter == 'm') && code >= REG_VGPR)
        reading_refuse(r, "an operand must be a scalar");
    if (letter == 'm' && code == SOURCE_LITERAL)
        reading_refuse(r, "a lane mask cannot be a literal");
    if (letter == 'h' && code >= REG_VGPR && fields->is_short && r->family->selects_halves)
        code &= ~0x80U;
    reading_add(r, code, reading_size(r, letter), flags | (letter == 'm' ? OPERAND_MASK : 0));
}

static void add_operands(Reading *r, const Fields *fields, unsigned traits)
{
    for (const char *letter = r->results; *letter != ':'; letter++) {
        unsigned code = *letter == 'm' ? fields->mask_result : fields->result + (*letter == 's' ? 0 : REG_VGPR);
        bool is_read = *letter != 'm' && (traits & READS_DEST || fields->keeps_result);
        add(r, fields, *letter, code, OPERAND_WRITTEN | (is_read ? OPERAND_READ : 0));
    }
    unsigned slot = 0;
    for (const char *letter = r->sources; *letter; letter++) {
        bool is_written = slot == 0 && traits & WRITES_SOURCE;
        add(r, fields, *letter, *letter == 'k' ? SOURCE_LITERAL : fields->sources[slot++],
            OPERAND_READ | (is_written ? OPERAND_WRITTEN : 0));
    }
}

static bool is_dpp(unsigned code)
{
    return code == SOURCE_DPP16 || code == SOURCE_DPP8 || code == SOURCE_DPP8_FI;
}

/* The word after the instruction has the real first source, where a literal would be. */
static void take_extension(Reading *r, Fields *fields)
{
    fields->sources[0] = REG_VGPR + (r->words[r->inst->length++] & 0xff);
    r->takes_literal = false;
    for (const char *letter = r->results; *letter; letter++)
        if (*letter == '2')
            reading_refuse(r, "DPP and SDWA take no 64-bit operands");
}

static void read_dpp(Reading *r, Fields *fields)
{
    take_extension(r, fields);
    r->inst->traits |= CROSS_LANE;
}

static void read_sdwa(Reading *r, Fields *fields)
{
    enum { UNUSED_PRESERVE = 2 };
    take_extension(r, fields);
    fields->sources[0] -= reading_bits(r, 55, 1) * REG_VGPR;
    fields->sources[1] -= reading_bits(r, 63, 1) * REG_VGPR;
    if (r->inst->format != FORMAT_VOPC)
        fields->keeps_result = reading_bits(r, 43, 2) == UNUSED_PRESERVE;
    else if (reading_bits(r, 47, 1))
        fields->mask_result = reading_bits(r, 40, 7);
}

static void read_short(Reading *r)
{
    Format format = r->inst->format;
    Field code = format == FORMAT_VOP2 ? (Field){25, 6} : format == FORMAT_VOP1 ? (Field){9, 8} : (Field){17, 8};
    if (!reading_choose(r, format, reading_field(r, code)))
        return;

    Fields fields = {.result = reading_bits(r, 17, 8),
                     .mask_result = REG_VCC,
                     .sources = {reading_bits(r, 0, 9), vgpr(r, 9), REG_VCC},
                     .is_short = true};
    r->takes_literal = true;
    if (is_dpp(fields.sources[0]))
        read_dpp(r, &fields);
    else if (fields.sources[0] == SOURCE_SDWA && r->family->has_sdwa)
        read_sdwa(r, &fields);
    add_operands(r, &fields, r->inst->traits);
}

/* VOP3 has codes of its own, and a range for each short format. */
static bool choose_long(Reading *r, unsigned code)
{
    if (reading_choose(r, FORMAT_VOP3, code))
        return true;
    Format format = code >= LONG_VINTRP ? FORMAT_VINTRP
                    : code >= LONG_VOP1 ? FORMAT_VOP1
                    : code >= LONG_VOP2 ? FORMAT_VOP2
                                        : FORMAT_VOPC;
    code -= format == FORMAT_VINTRP ? LONG_VINTRP : format == FORMAT_VOP1 ? LONG_VOP1 : code & LONG_VOP2;
    const Opcode *opcode = opcodes_find(&r->decoder->index, format, code);
    return opcode && !(opcode->traits & SHORT_ONLY) && reading_choose(r, format, code);
}

static void read_long(Reading *r)
{
    Instruction *inst = r->inst;
    if (!(inst->format == FORMAT_VOP3 ? choose_long(r, reading_bits(r, 16, 10))
                                      : reading_choose(r, inst->format, reading_bits(r, 16, 7))))
        return;

    Fields fields = {.result = reading_bits(r, 0, 8),
                     .mask_result = r->results[0] == 'm' ? reading_bits(r, 0, 8) : reading_bits(r, 8, 7),
                     .sources = {reading_bits(r, 32, 9), reading_bits(r, 41, 9), reading_bits(r, 50, 9)}};
    r->takes_literal = inst->format != FORMAT_VINTERP;
    if (inst->format == FORMAT_VINTERP)
        inst->waits[COUNTER_EXP] = (uint8_t)reading_bits(r, 8, 3);
    else if (r->sources[0] == '-' || inst->opcode->format == FORMAT_VINTRP)
        inst->attribute = (int)reading_bits(r, 32, 6);
    else if (is_dpp(fields.sources[0]) && r->family->has_long_dpp)
        read_dpp(r, &fields);
    add_operands(r, &fields, inst->traits);
}

static void read_dual(Reading *r)
{
    const Opcode *partner = opcodes_find(&r->decoder->index, FORMAT_VOPD, reading_bits(r, 17, 5));
    if (!partner || !reading_choose(r, FORMAT_VOPD, reading_bits(r, 22, 4)))
        return;

    /* The second destination's lowest bit is not encoded: it is the opposite of the first's. */
    Fields x = {.result = reading_bits(r, 56, 8), .sources = {reading_bits(r, 0, 9), vgpr(r, 9), REG_VCC}};
    Fields y = {.result = reading_bits(r, 49, 7) << 1 | (~x.result & 1),
                .sources = {reading_bits(r, 32, 9), vgpr(r, 41), REG_VCC}};
    r->takes_literal = true;
    r->inst->partner = partner;
    add_operands(r, &x, r->inst->traits);
    reading_take_shape(r, partner);
    add_operands(r, &y, partner->traits);
}

static void read_attribute(Reading *r)
{
    enum { LDS_DIRECT_LOAD = 1 };
    bool is_load = r->inst->format == FORMAT_LDSDIR;
    unsigned code = reading_bits(r, is_load ? 20 : 16, 2);
    if (!reading_choose(r, r->inst->format, code))
        return;

    add_operands(r, &(Fields){.result = reading_bits(r, is_load ? 0 : 18, 8), .sources = {0, vgpr(r, 0)}},
                 r->inst->traits);
    r->inst->returns = is_load;
    if (!is_load || code != LDS_DIRECT_LOAD)
        r->inst->attribute = (int)reading_bits(r, 10, 6);
}

void read_vector(Reading *r)
{
    switch (r->inst->format) {
    case FORMAT_VOP1:
    case FORMAT_VOP2:
    case FORMAT_VOPC: read_short(r); break;
    case FORMAT_VOPD: read_dual(r); break;
    case FORMAT_VINTRP:
    case FORMAT_LDSDIR: read_attribute(r); break;
    default: read_long(r); break;
    }
}
