/* Instruction words, as the ISA guides lay them out. Unused fields are zero, as LLVM leaves them. */
#include "codegen/object/object.h"

enum { MAX_INST_WORDS = 5, LONG_JUMP_WORDS = 7, CODE_SDWA = 0xF9, CODE_DPP16 = 0xFA, SCRATCH_NO_ADDRESS = 0x7F };

static bool is_rdna3(const Features *f)
{
    return f->generation >= GENERATION_RDNA3;
}

static uint32_t opcode_of(const Features *f, const Inst *inst)
{
    /* The scalar comparisons are in the order eq, lg, gt, ge, lt, le. */
    static const uint8_t scalar_conditions[] = {
        [CONDITION_EQ] = 0, [CONDITION_LT | CONDITION_GT] = 1, [CONDITION_GT] = 2, [CONDITION_GT | CONDITION_EQ] = 3,
        [CONDITION_LT] = 4, [CONDITION_LT | CONDITION_EQ] = 5};
    uint32_t opcode = isa_instructions[inst->op].opcodes[f->generation];
    if (isa_format(inst->op) == FORMAT_SOPC)
        return opcode + scalar_conditions[inst->imm];
    if (isa_format(inst->op) == FORMAT_VOPC)
        return opcode + inst->imm + (!mir_sets_exec(inst) ? 0 : is_rdna3(f) ? 0x80 : 0x10);
    return opcode;
}

static uint32_t register_code(const Features *f, uint32_t number)
{
    return (number | 1) == REGISTER_NULL && is_rdna3(f) ? number ^ 1 : number;
}

/* A source field of nine bits. */
static uint32_t source(const Features *f, const Inst *inst, unsigned index)
{
    if (index >= inst->source_count)
        return 0;
    Operand operand = mir_sources(inst)[index];
    return operand.kind == OPERAND_CONSTANT ? isa_constant_code(operand.value) : register_code(f, operand.value);
}

/* Fields of eight bits, which know their bank. */
static uint32_t narrow(const Features *f, const Inst *inst, unsigned index)
{
    return source(f, inst, index) & 0xFF;
}

static uint32_t result(const Features *f, const Inst *inst)
{
    return inst->def_count ? register_code(f, inst->operands[0].value) & 0xFF : 0;
}

static uint32_t bit(const Inst *inst, InstFlag flag, unsigned position)
{
    return inst->flags & flag ? 1U << position : 0;
}

static bool has_source(const Inst *inst, unsigned index)
{
    return index < inst->source_count && mir_sources(inst)[index].kind;
}

static uint32_t source_or_null(const Features *f, const Inst *inst, unsigned index)
{
    return has_source(inst, index) ? source(f, inst, index) : register_code(f, REGISTER_NULL);
}

static uint32_t *append_literal(const Inst *inst, uint32_t *out)
{
    for (unsigned i = 0; i < inst->source_count; i++)
        if (mir_is_literal(mir_sources(inst)[i])) {
            *out = mir_sources(inst)[i].value;
            return out + 1;
        }
    return out;
}

static uint32_t wait_fields(const Features *f, uint32_t imm)
{
    uint32_t vm = imm & 0xFF, lgkm = imm >> 8 & 0xFF, exports = wait_export_count(imm);
    return is_rdna3(f) ? vm << 10 | lgkm << 4 | exports : (vm & 0xF) | vm >> 4 << 14 | exports << 4 | lgkm << 8;
}

static uint32_t scalar_word(const Features *f, const Inst *inst, uint32_t op)
{
    enum { WHOLE_HWREG = 31 << 11 };
    switch (isa_format(inst->op)) {
    case FORMAT_SOP1: return 0xBE800000 | result(f, inst) << 16 | op << 8 | source(f, inst, 0);
    case FORMAT_SOP2:
        return 0x80000000 | op << 23 | result(f, inst) << 16 | source(f, inst, 1) << 8 | source(f, inst, 0);
    case FORMAT_SOPC: return 0xBF000000 | op << 16 | source(f, inst, 1) << 8 | source(f, inst, 0);
    case FORMAT_SOPK:
        return 0xB0000000 | op << 23 | (result(f, inst) | source(f, inst, 0)) << 16 | inst->imm |
               (inst->op == S_SETREG_B32 ? WHOLE_HWREG : 0);
    default:
        return 0xBF800000 | op << 16 |
               (inst->op == S_WAITCNT            ? wait_fields(f, inst->imm)
                : isa_has(inst->op, ISA_CONTROL) ? 0
                                                 : inst->imm);
    }
}

static uint32_t parts_word(const Features *f, const Inst *inst)
{
    enum { OWN_MASK = 0x80, IS_SCALAR = 0x80 };
    uint32_t word = narrow(f, inst, 0);
    if (isa_format(inst->op) != FORMAT_VOPC)
        word |= PART_WHOLE << 8;
    else if (inst->operands[0].value != REGISTER_VCC)
        word |= (OWN_MASK | result(f, inst)) << 8;
    for (unsigned i = 0; i < inst->source_count; i++)
        word |= ((inst->mask >> PART_BITS * i & low_mask(PART_BITS)) |
                 (mir_names_vgpr(mir_sources(inst)[i]) ? 0 : IS_SCALAR))
                << (16 + 8 * i);
    return word;
}

static uint32_t *encode_short_vector(const Features *f, const Inst *inst, uint32_t op, uint32_t *out)
{
    enum { ALL_BANKS = 0xF };
    uint32_t first = inst->flags & INST_DPP ? CODE_DPP16 : inst->flags & INST_PARTS ? CODE_SDWA : source(f, inst, 0);
    if (isa_format(inst->op) == FORMAT_VOP1)
        *out++ = 0x7E000000 | result(f, inst) << 17 | op << 9 | first;
    else if (isa_format(inst->op) == FORMAT_VOPC)
        *out++ = 0x7C000000 | op << 17 | narrow(f, inst, 1) << 9 | first;
    else
        *out++ = op << 25 | result(f, inst) << 17 | narrow(f, inst, mir_vgpr_source(inst)) << 9 | first;
    if (inst->flags & INST_DPP)
        *out++ = (uint32_t)inst->mask << 28 | ALL_BANKS << 24 | bit(inst, INST_READS_INACTIVE, 18) | inst->imm << 8 |
                 narrow(f, inst, 0);
    if (inst->flags & INST_PARTS)
        *out++ = parts_word(f, inst);
    return out;
}

/* The halves share a literal, and the second's result is known to have the other parity. */
static uint32_t *encode_dual(const Features *f, const Inst *x, uint32_t *out)
{
    const Inst *y = x + 1;
    *out++ = 0xC8000000 | isa_dual_opcode(x->op) << 22 | isa_dual_opcode(y->op) << 17 |
             narrow(f, x, mir_vgpr_source(x)) << 9 | source(f, x, 0);
    *out++ = result(f, x) << 24 | result(f, y) / 2 << 17 | narrow(f, y, mir_vgpr_source(y)) << 9 | source(f, y, 0);
    return append_literal(x, out) == out ? append_literal(y, out) : out;
}

static uint32_t *encode_vector(const Features *f, const Inst *inst, uint32_t op, uint32_t *out)
{
    static const uint8_t coefficient_of_vertex[] = {2, 0, 1};
    if (isa_format(inst->op) == FORMAT_VINTRP) {
        *out = 0xC8000000 | result(f, inst) << 18 | op << 16 | inst->imm << 8 |
               (inst->source_count ? narrow(f, inst, 0) : coefficient_of_vertex[inst->mask]);
        return out + 1;
    }
    if (isa_format(inst->op) == FORMAT_VINTERP) {
        *out++ = 0xCD000000 | op << 16 | (uint32_t)inst->mask << 8 | result(f, inst);
        *out++ = source(f, inst, 2) << 18 | source(f, inst, 1) << 9 | source(f, inst, 0);
        return out;
    }
    if (isa_format(inst->op) == FORMAT_VOP3P) {
        /* An absent third source counts as high, as LLVM has it. */
        uint32_t high = inst->mask >> SELECT_HIGH_SHIFT | (inst->source_count < 3 ? 4 : 0);
        *out++ = 0xCC000000 | op << 16 | bit(inst, INST_CLAMP, 15) | high >> 2 << 14 | (inst->mask & 7U) << 11 |
                 (uint32_t)inst->abs << 8 | result(f, inst);
        *out++ = (uint32_t)inst->neg << 29 | (high & 3) << 27 | source(f, inst, 2) << 18 | source(f, inst, 1) << 9 |
                 source(f, inst, 0);
        return out;
    }
    if (inst->flags & INST_DUAL)
        return encode_dual(f, inst, out);
    if (inst->flags & (INST_SHORT | INST_PARTS) || isa_has(inst->op, ISA_SHORT_ONLY))
        return encode_short_vector(f, inst, op, out);
    Format format = isa_format(inst->op);
    op += format == FORMAT_VOP1 ? 0x180 : format == FORMAT_VOP2 ? 0x100 : 0;
    uint32_t abs_or_carry = inst->def_count > 1 ? register_code(f, inst->operands[1].value) : inst->abs;
    *out++ = 0xD4000000 | op << 16 | bit(inst, INST_CLAMP, 15) | abs_or_carry << 8 | result(f, inst);
    *out++ = (uint32_t)inst->neg << 29 | bit(inst, INST_TIMES_4, 28) | bit(inst, INST_TIMES_2, 27) |
             source(f, inst, 2) << 18 | source(f, inst, 1) << 9 | source(f, inst, 0);
    return out;
}

static uint32_t *encode_image(const Features *f, const Inst *inst, uint32_t op, uint32_t *out)
{
    uint32_t more_addresses = inst->source_count - SOURCE_IMAGE_ADDRESS - 1U, more_words = divide_up(more_addresses, 4);
    uint32_t is_unnormalised = !has_source(inst, 1), first = 0xF0000000 | op << 18 | (uint32_t)inst->mask << 8;
    if (is_rdna3(f))
        *out++ = first | bit(inst, INST_GLC, 14) | bit(inst, INST_DLC, 13) | is_unnormalised << 7 | inst->imm << 2 |
                 more_words;
    else
        *out++ = first | bit(inst, INST_GLC, 13) | is_unnormalised << 12 | bit(inst, INST_DLC, 7) | inst->imm << 3 |
                 more_words << 1;
    *out++ = source(f, inst, 1) / 4 << (is_rdna3(f) ? 26 : 21) | source(f, inst, 0) / 4 << 16 |
             (result(f, inst) | narrow(f, inst, SOURCE_DATA)) << 8 | narrow(f, inst, SOURCE_IMAGE_ADDRESS);
    for (unsigned i = SOURCE_IMAGE_ADDRESS + 1; i < inst->source_count; i += 4)
        *out++ = narrow(f, inst, i) | narrow(f, inst, i + 1) << 8 | narrow(f, inst, i + 2) << 16 |
                 narrow(f, inst, i + 3) << 24;
    return out;
}

static uint32_t *encode_export(const Features *f, const Inst *inst, uint32_t *out)
{
    uint32_t channels = 0;
    for (unsigned i = 0; i < CHANNELS; i++)
        channels |= (uint32_t)has_source(inst, inst->flags & INST_PACKED ? i / 2 : i) << i;
    *out++ = 0xF8000000 | (uint32_t)(f->has_export_flags && mir_ends_pixels(inst)) << 12 | bit(inst, INST_DONE, 11) |
             bit(inst, INST_PACKED, 10) | inst->imm << 4 | channels;
    *out++ = narrow(f, inst, 0) | narrow(f, inst, 1) << 8 | narrow(f, inst, 2) << 16 | narrow(f, inst, 3) << 24;
    return out;
}

static uint32_t *encode_buffer(const Features *f, const Inst *inst, uint32_t op, uint32_t *out)
{
    uint32_t addressing = !has_source(inst, 0) ? 0 : inst->flags & INST_INDEXED ? 2 : 1;
    uint32_t offset = has_source(inst, SOURCE_SCALAR_OFFSET) ? source(f, inst, SOURCE_SCALAR_OFFSET)
                      : inst->source_count                   ? isa_constant_code(0)
                                                             : 0;
    uint32_t kind = isa_format(inst->op) == FORMAT_MUBUF
                        ? 0xE0000000 | op << 18
                        : 0xE8000000 | (uint32_t)inst->mask << 19 | op << (is_rdna3(f) ? 15 : 16);
    out[0] = kind | bit(inst, INST_GLC, 14) | inst->imm;
    out[1] = offset << 24 | source(f, inst, 1) / 4 << 16 | (result(f, inst) | narrow(f, inst, SOURCE_DATA)) << 8 |
             narrow(f, inst, 0);
    if (is_rdna3(f)) {
        out[0] |= bit(inst, INST_DLC, 13);
        out[1] |= addressing << 22;
    } else {
        out[0] |= bit(inst, INST_DLC, 15) | addressing << 12;
    }
    return out + 2;
}

static uint32_t *encode_flat(const Features *f, const Inst *inst, uint32_t op, uint32_t *out)
{
    bool is_scratch = isa_format(inst->op) == FORMAT_SCRATCH;
    uint32_t segment = is_scratch ? 1 : 2, base = source_or_null(f, inst, 1);
    out[0] = 0xDC000000 | op << 18 | inst->imm;
    out[1] = result(f, inst) << 24 | narrow(f, inst, SOURCE_DATA) << 8 | narrow(f, inst, 0);
    if (is_rdna3(f)) {
        out[0] |= segment << 16 | bit(inst, INST_GLC, 14) | bit(inst, INST_DLC, 13);
        out[1] |= (uint32_t)(is_scratch && has_source(inst, 0)) << 23 | base << 16;
    } else {
        out[0] |= bit(inst, INST_GLC, 16) | segment << 14 | bit(inst, INST_DLC, 12);
        out[1] |= (has_source(inst, 0) || has_source(inst, 1) ? base : SCRATCH_NO_ADDRESS) << 16;
    }
    return out + 2;
}

static uint32_t *encode_memory(const Features *f, const Inst *inst, uint32_t op, uint32_t *out)
{
    switch (isa_format(inst->op)) {
    case FORMAT_SMEM:
        *out++ = 0xF4000000 | op << 18 | result(f, inst) << 6 | source(f, inst, 0) / 2;
        *out++ = source_or_null(f, inst, 1) << 25 | inst->imm;
        return out;
    case FORMAT_DS:
        *out++ = 0xD8000000 | op << 18 | inst->imm;
        *out++ = result(f, inst) << 24 | narrow(f, inst, 2) << 16 | narrow(f, inst, 1) << 8 | narrow(f, inst, 0);
        return out;
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: return encode_buffer(f, inst, op, out);
    default: return encode_flat(f, inst, op, out);
    }
}

static uint32_t *encode_instruction(const Features *f, const Inst *inst, uint32_t *out)
{
    uint32_t op = opcode_of(f, inst);
    Format format = isa_format(inst->op);
    if (format == FORMAT_PSEUDO)
        return out;
    if (format == FORMAT_LDSDIR) {
        *out = 0xCE000000 | op << 20 | (uint32_t)inst->mask << 16 | inst->imm << 8 | result(f, inst);
        return out + 1;
    }
    if (format == FORMAT_EXP)
        return encode_export(f, inst, out);
    if (format >= FORMAT_SMEM)
        return format == FORMAT_MIMG ? encode_image(f, inst, op, out) : encode_memory(f, inst, op, out);
    if (isa_is_vector_alu(inst->op))
        return append_literal(inst, encode_vector(f, inst, op, out));
    *out = scalar_word(f, inst, op);
    return append_literal(inst, out + 1);
}

typedef struct {
    WordList words;
    uint32_t *label_word;
    uint32_t *inst_word;
} Placement;

static Placement lay_out(Program *p)
{
    Placement layout = {.label_word = NEW(p->context, uint32_t, p->label_count)};
    layout.inst_word = NEW(p->context, uint32_t, p->code.count);
    LIST_RESERVE(p->context, layout.words, 2 * p->code.count + 128);
    for (uint32_t at = 0; at < p->code.count; at++) {
        const Inst *inst = &p->code.items[at];
        WordList *words = &layout.words;
        LIST_RESERVE(p->context, *words, MAX_INST_WORDS);
        layout.inst_word[at] = words->count;
        if (inst->op == P_LABEL || inst->op == P_LOOP)
            layout.label_word[inst->imm] = words->count;
        words->count = (uint32_t)(encode_instruction(p->features, inst, words->items + words->count) - words->items);
        if (inst->flags & INST_DUAL)
            layout.inst_word[++at] = words->count;
    }
    return layout;
}

/* No SCC is live across a branch, and the allocator leaves a pair of SGPRs for this. */
static void append_long_jump(Program *p, Inst branch, Operand pair, bool goes_back)
{
    uint32_t after = p->label_count++;
    if (branch.op != S_BRANCH)
        mir_append_bare(p, isa_inverse_branch(branch.op), after);
    EMIT(p, S_GETPC_B64, 1, pair);
    mir_add_to_pair(p, pair, mir_constant(UNRESOLVED_OFFSET), mir_constant(goes_back ? UINT32_MAX : 0));
    p->code.items[p->code.count - 2].flags = INST_TO_LABEL;
    p->code.items[p->code.count - 2].imm = branch.imm;
    EMIT(p, S_SETPC_B64, 0, pair);
    mir_append_bare(p, P_LABEL, after);
}

/* A branch stays short only if it would reach even with all those that it passes made long. */
static void lengthen_far_branches(Program *p, const Placement *layout)
{
    uint32_t *branches_before = NEW(p->context, uint32_t, p->label_count), count = 0;
    for (const Inst *inst = p->code.items; inst < p->code.items + p->code.count; inst++) {
        count += isa_is_branch(inst->op);
        if (inst->op == P_LABEL || inst->op == P_LOOP)
            branches_before[inst->imm] = count;
    }

    Operand pair = mir_register(align_up(p->used[BANK_SGPR], 2), 2);
    InstList old = mir_take_code(p);
    count = 0;
    for (uint32_t at = 0; at < old.count; at++) {
        Inst inst = old.items[at];
        int64_t distance = 0;
        if (isa_is_branch(inst.op))
            distance = (int64_t)layout->label_word[inst.imm] - layout->inst_word[at] +
                       LONG_JUMP_WORDS * ((int64_t)branches_before[inst.imm] - count++);
        if (distance > INT16_MIN && distance < INT16_MAX) {
            LIST_PUSH(p->context, p->code, inst);
            continue;
        }
        append_long_jump(p, inst, pair, distance < 0);
        p->used[BANK_SGPR] = pair.value + pair.size;
    }
}

static bool all_branches_reach(const Program *p, const Placement *layout)
{
    for (uint32_t at = 0; at < p->code.count && layout->words.count > INT16_MAX; at++) {
        const Inst *inst = &p->code.items[at];
        int64_t distance =
            isa_is_branch(inst->op) ? (int64_t)layout->label_word[inst->imm] - layout->inst_word[at] - 1 : 0;
        if (distance < INT16_MIN || distance > INT16_MAX)
            return false;
    }
    return true;
}

/* Prefetch reads past the end. A graphics stage is followed by its tables or by the next stage, which is aligned. */
static void pad(Program *p)
{
    uint32_t size =
        align_up(p->words.count * sizeof(uint32_t), p->features->code_alignment) + p->features->code_padding;
    if (interface_is_graphics(p->interface))
        size = align_up(size, ENTRY_ALIGNMENT);
    uint32_t end_marker = 0;
    encode_instruction(p->features, &(Inst){.op = S_CODE_END}, &end_marker);
    p->padding_words = size / sizeof(uint32_t) - p->words.count;
    for (uint32_t i = 0; i < p->padding_words; i++)
        LIST_PUSH(p->context, p->words, end_marker);
}

void object_encode(Program *p)
{
    Placement layout = lay_out(p);
    if (!all_branches_reach(p, &layout)) {
        lengthen_far_branches(p, &layout);
        layout = lay_out(p);
    }
    p->words = layout.words;
    pad(p);

    /* s_getpc gives the address of the addition that follows it. */
    uint32_t tables = interface_is_graphics(p->interface) ? p->words.count * (uint32_t)sizeof(uint32_t)
                                                          : -object_tables_below_code(p->interface);
    for (uint32_t at = 0; at < p->code.count; at++) {
        const Inst *inst = &p->code.items[at];
        uint32_t here = layout.inst_word[at], *words = p->words.items + here;
        if (isa_is_branch(inst->op))
            words[0] |= (layout.label_word[inst->imm] - here - 1) & 0xFFFF;
        else if (inst->flags & INST_TO_LABEL)
            words[1] = inst->operands[2].value = (layout.label_word[inst->imm] - here) * sizeof(uint32_t);
        else if (inst->flags & INST_TO_TABLES)
            words[1] = inst->operands[2].value = tables - here * (uint32_t)sizeof(uint32_t);
    }
}
