/*
 * LDS, buffer, flat and image instructions, and exports.
 */
#include "daemon/shaderctl/verify/isa/reading.h"

/* By an image's dimension: 1D, 2D, 3D, cube, 1D array, 2D array, multisampled, multisampled array. */
static const uint8_t coordinates[8] = {1, 2, 3, 3, 2, 3, 3, 4};
static const uint8_t gradients[8] = {1, 2, 3, 2, 1, 2, 2, 2}; /* for each of x and y */

static void add_vgprs(Reading *r, unsigned shift, unsigned size, unsigned flags)
{
    reading_add(r, REG_VGPR + reading_bits(r, shift, 8), size, flags);
}

static unsigned packed(unsigned count, bool in_halves)
{
    return in_halves ? (count + 1) / 2 : count;
}

static void set_access(Reading *r, bool glc, bool dlc)
{
    Instruction *inst = r->inst;
    bool has_result = r->results[0] != ':', has_data = r->sources[0] && r->sources[0] != '-';
    inst->access = has_data ? (has_result ? ACCESS_ATOMIC : ACCESS_STORE) : has_result ? ACCESS_LOAD : ACCESS_NONE;
    inst->returns = has_result && (!has_data || glc);
    inst->has_dlc = dlc;
}

static void read_lds(Reading *r)
{
    Instruction *inst = r->inst;
    if (!reading_choose(r, FORMAT_DS, reading_bits(r, 18, 8)))
        return;

    add_vgprs(r, 56, reading_size(r, r->results[0]), OPERAND_WRITTEN);
    inst->returns = inst->operand_count > 0;
    inst->is_gds = reading_bits(r, 17, 1);
    for (unsigned i = 0; r->sources[i]; i++)
        add_vgprs(r, 32 + 8 * i, reading_size(r, r->sources[i]),
                  OPERAND_READ | (i == 0 && inst->traits & WRITES_SOURCE ? OPERAND_WRITTEN : 0));
    if (!(inst->traits & NO_MEMORY))
        inst->access = inst->returns ? ACCESS_LOAD : ACCESS_STORE;
}

static void read_buffer(Reading *r)
{
    const Family *family = r->family;
    Instruction *inst = r->inst;
    bool is_typed = inst->format == FORMAT_MTBUF;
    unsigned typed_code = reading_field(r, family->buffer.typed_code) | reading_field(r, family->buffer.typed_code_high)
                                                                            << family->buffer.typed_code.width;
    if (!reading_choose(r, inst->format, is_typed ? typed_code : reading_bits(r, 18, 8)))
        return;

    set_access(r, reading_field(r, family->buffer.glc), reading_field(r, family->buffer.dlc));
    if (inst->access == ACCESS_NONE)
        return;
    bool to_lds = !is_typed && reading_field(r, family->buffer.lds);
    unsigned status = inst->access == ACCESS_LOAD && reading_field(r, family->buffer.tfe);
    if (inst->returns && !to_lds)
        add_vgprs(r, 40, reading_size(r, r->results[0]) + status, OPERAND_WRITTEN);
    add_vgprs(r, 40, reading_size(r, r->sources[0]), OPERAND_READ);
    add_vgprs(r, 32, reading_field(r, family->buffer.offen) + reading_field(r, family->buffer.idxen), OPERAND_READ);
    reading_add(r, 4 * reading_bits(r, 48, 5), 4, OPERAND_READ);
    reading_add(r, reading_bits(r, 56, 8), 1, OPERAND_READ);
}

static void read_flat(Reading *r)
{
    enum { NO_BASE = 0x7f };
    const Family *family = r->family;
    Instruction *inst = r->inst;
    inst->format = (Format)(FORMAT_FLAT + reading_field(r, family->flat.segment));
    if (inst->format > FORMAT_GLOBAL || !reading_choose(r, inst->format, reading_bits(r, 18, 7)))
        return;

    unsigned base = reading_bits(r, 48, 7);
    bool has_base = inst->format != FORMAT_FLAT && base != family->null_code && base != NO_BASE;
    unsigned address_size = inst->traits & NO_ADDRESS ? 0 : has_base ? 1 : 2;
    if (inst->format == FORMAT_SCRATCH)
        address_size =
            family->flat.has_address.width ? reading_field(r, family->flat.has_address) : base == family->null_code;

    set_access(r, reading_field(r, family->flat.glc), reading_field(r, family->flat.dlc));
    if (inst->returns && !reading_field(r, family->flat.lds))
        add_vgprs(r, 56, reading_size(r, r->results[0]), OPERAND_WRITTEN);
    add_vgprs(r, 32, address_size, OPERAND_READ);
    add_vgprs(r, 40, reading_size(r, r->sources[0]), OPERAND_READ);
    if (has_base)
        reading_add(r, base, inst->format == FORMAT_SCRATCH ? 1 : 2, OPERAND_READ);
}

static unsigned count_image_address(const Reading *r)
{
    unsigned dim = reading_field(r, r->family->image.dim), whole = 0, packable = 0;
    bool a16 = reading_field(r, r->family->image.a16);

    for (const char *part = r->sources + 1; *part; part++) {
        switch (*part) {
        case 'x': packable += coordinates[dim]; break;
        case 'l': packable++; break;
        case 'd':
        case 'g': whole += 2 * packed(gradients[dim], *part == 'g'); break;
        case 'r': whole += a16 ? 7 : 10; break; /* extent, origin, direction and its inverse */
        case '2': whole += 2; break;
        default: whole++; break;
        }
    }
    return whole + packed(packable, a16);
}

/* The first slot is the ordinary address field, and each byte of the further words is another. */
static void add_image_address(Reading *r, unsigned extra_words)
{
    unsigned left = count_image_address(r), slots = 1 + 4 * extra_words;
    bool has_runs = r->family->has_address_runs;

    for (unsigned slot = 0; slot < slots && left > 0; slot++) {
        unsigned byte = slot == 0 ? 4 : 7 + slot, size = 1;
        if (slots == 1 || (has_runs && slot == slots - 1))
            size = left;
        else if (has_runs && r->inst->role == ROLE_RAY)
            size = slot == 0 ? reading_size(r, r->sources[1]) : slot == 1 ? 1 : 3;
        reading_add(r, REG_VGPR + (r->words[byte / 4] >> 8 * (byte % 4) & 0xff), size, OPERAND_READ);
        left -= size;
    }
    if (left > 0)
        reading_refuse(r, "it lists too few address registers");
}

static void read_image(Reading *r)
{
    const Family *family = r->family;
    Instruction *inst = r->inst;
    unsigned code = reading_field(r, family->image.code) | reading_field(r, family->image.code_high)
                                                               << family->image.code.width;
    if (!reading_choose(r, FORMAT_MIMG, code))
        return;

    unsigned channels = (unsigned)__builtin_popcount(reading_bits(r, 8, 4));
    unsigned size = packed(r->results[0] == '4' ? 4 : channels ? channels : 1, reading_field(r, family->image.d16));
    unsigned status = reading_field(r, family->image.tfe) | reading_field(r, family->image.lwe);
    set_access(r, reading_field(r, family->image.glc), reading_field(r, family->image.dlc));
    if (inst->returns)
        add_vgprs(r, 40, packed(size, r->results[0] == 'c') + status, OPERAND_WRITTEN);
    if (inst->access != ACCESS_LOAD)
        add_vgprs(r, 40, size, OPERAND_READ);

    unsigned extra_words = reading_field(r, family->image.extra_words);
    inst->length += extra_words;
    add_image_address(r, extra_words);
    reading_add(r, 4 * reading_bits(r, 48, 5), reading_field(r, family->image.r128) ? 4 : 8, OPERAND_READ);
    if (inst->traits & HAS_SAMPLER)
        reading_add(r, 4 * reading_field(r, family->image.sampler), 4, OPERAND_READ);
}

static void read_export(Reading *r)
{
    Instruction *inst = r->inst;
    reading_choose(r, FORMAT_EXP, 0);
    inst->export.channels = reading_bits(r, 0, 4);
    inst->export.target = reading_bits(r, 4, 6);
    inst->export.done = reading_bits(r, 11, 1);
    inst->export.compressed = reading_field(r, r->family->export.compressed);
    inst->export.valid_mask = reading_field(r, r->family->export.valid_mask);

    if (!(r->family->export_targets >> inst->export.target & 1))
        reading_refuse(r, "the chip has no such export target");
    for (unsigned channel = 0; channel < 4; channel++)
        add_vgprs(r, 32 + 8 * (channel >> inst->export.compressed), inst->export.channels >> channel & 1, OPERAND_READ);
}

void read_memory(Reading *r)
{
    switch (r->inst->format) {
    case FORMAT_DS: read_lds(r); break;
    case FORMAT_FLAT: read_flat(r); break;
    case FORMAT_MIMG: read_image(r); break;
    case FORMAT_EXP: read_export(r); break;
    default: read_buffer(r); break;
    }
}
