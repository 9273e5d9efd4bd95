/* The machine IR as text. Finished code prints in LLVM's syntax, and assembles to the same bytes. */
#include "codegen/machine/mir.h"

typedef struct {
    const Program *p;
    Text *text;
    const char *separator;
} Printer;

static void print_register(Text *text, uint32_t number, uint32_t size)
{
    static const char *const halves[] = {"_lo", "_hi"};
    char bank = number >= REGISTER_VGPR ? 'v' : 's';
    uint32_t index = number % REGISTER_VGPR;
    if (number == REGISTER_NULL || number == REGISTER_M0)
        text_print(text, number == REGISTER_NULL ? "null" : "m0");
    else if (number >= REGISTER_VCC && number < REGISTER_VGPR)
        text_print(text, "%s%s", number >= REGISTER_EXEC ? "exec" : "vcc", size == 1 ? halves[number % 2] : "");
    else if (size == 1)
        text_print(text, "%c%u", bank, index);
    else
        text_print(text, "%c[%u:%u]", bank, index, index + size - 1);
}

static void print_bare_operand(const Printer *out, Operand operand)
{
    Text *text = out->text;
    if (operand.kind == OPERAND_REGISTER) {
        print_register(text, operand.value, operand.size);
    } else if (operand.kind == OPERAND_TEMP) {
        const Temp *temp = mir_temp(out->p, operand.value);
        text_print(text, "%%%c%u", "svw"[temp->bank], operand.value);
        if (temp->size > 1)
            text_print(text, operand.size < temp->size ? "[%u]" : ":x%u",
                       operand.size < temp->size ? operand.offset : temp->size);
    } else if (operand.kind != OPERAND_CONSTANT) {
        text_print(text, operand.kind ? "undef" : "off");
    } else if (mir_is_literal(operand)) {
        text_print(text, "0x%x", operand.value);
    } else if (isa_constant_name(operand.value)) {
        text_print(text, "%s", isa_constant_name(operand.value));
    } else {
        text_print(text, "%d", (int32_t)operand.value);
    }
}

/* The two stages of a pipeline share a listing. */
static const char *label_prefix(const Program *p)
{
    return p->interface->stage == CODEGEN_FRAGMENT ? ".Lps" : ".L";
}

static void separate(Printer *out)
{
    text_print(out->text, "%s", out->separator);
    out->separator = ", ";
}

static void print_operand(Printer *out, Operand operand)
{
    separate(out);
    print_bare_operand(out, operand);
}

static void print_if_present(Printer *out, Operand operand)
{
    if (operand.kind)
        print_operand(out, operand);
}

static void print_mnemonic(const Printer *out, const Inst *inst)
{
    static const char *const conditions[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                             "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
    Text *text = out->text;
    const char *name = isa_mnemonic(inst->op, out->p->features->generation);
    Format format = isa_format(inst->op);
    if (inst->op == S_BITCMP_B32) {
        text_print(text, "\ts_bitcmp%d_b32", inst->imm != CONDITION_EQ);
    } else if (format == FORMAT_SOPC || format == FORMAT_VOPC) {
        bool is_ne =
            format == FORMAT_VOPC && !isa_has(inst->op, ISA_FLOAT_IN) && inst->imm == (CONDITION_LT | CONDITION_GT);
        text_print(text, "\t%c_cmp%s_%s%s", name[0], mir_sets_exec(inst) ? "x" : "",
                   is_ne ? "ne" : conditions[inst->imm], strrchr(name, '_'));
    } else {
        text_print(text, "\t%s", name);
    }
    if (isa_is_vector_alu(inst->op) && format != FORMAT_VOP3 && format != FORMAT_VOP3P &&
        !isa_has(inst->op, ISA_SHORT_ONLY))
        text_print(text, inst->flags & INST_DPP     ? "_dpp"
                         : inst->flags & INST_PARTS ? "_sdwa"
                         : inst->flags & INST_SHORT ? "_e32"
                                                    : "_e64");
}

static void print_dpp(Text *text, const Inst *inst)
{
    uint32_t control = inst->imm;
    if (control >= DPP_ROW_XOR)
        text_print(text, " row_xmask:%u", control - DPP_ROW_XOR);
    else if (control >= DPP_ROW_SHIFT_RIGHT)
        text_print(text, " row_shr:%u", control - DPP_ROW_SHIFT_RIGHT);
    else
        text_print(text, " quad_perm:[%u,%u,%u,%u]", control & 3, control >> 2 & 3, control >> 4 & 3, control >> 6);
    text_print(text, " row_mask:0x%x bank_mask:0xf%s", inst->mask, inst->flags & INST_READS_INACTIVE ? " fi:1" : "");
}

static unsigned part_of_source(const Inst *inst, unsigned index)
{
    return inst->flags & INST_PARTS ? inst->mask >> PART_BITS * index & low_mask(PART_BITS) : PART_WHOLE;
}

static void print_parts(Text *text, const Inst *inst)
{
    static const char *const names[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
    if (isa_format(inst->op) != FORMAT_VOPC)
        text_print(text, " dst_sel:DWORD dst_unused:UNUSED_PAD");
    for (unsigned i = 0; i < inst->source_count; i++)
        text_print(text, " src%u_sel:%s", i, names[part_of_source(inst, i) & ~PART_SIGNED]);
}

static void print_source_bits(Text *text, const char *name, const Inst *inst, unsigned bits)
{
    text_print(text, " %s:[", name);
    for (unsigned i = 0; i < inst->source_count; i++)
        text_print(text, "%u%c", bits >> i & 1, i + 1 < inst->source_count ? ',' : ']');
}

static void print_packing(Text *text, const Inst *inst)
{
    if (inst->op != V_DOT4_I32_I8 && inst->op != V_DOT4_U32_U8) {
        print_source_bits(text, "op_sel", inst, inst->mask);
        print_source_bits(text, "op_sel_hi", inst, inst->mask >> SELECT_HIGH_SHIFT);
    }
    if (inst->neg && !isa_has(inst->op, ISA_FLOAT_IN))
        print_source_bits(text, "neg_lo", inst, inst->neg);
    if (inst->abs && !isa_has(inst->op, ISA_FLOAT_IN))
        print_source_bits(text, "neg_hi", inst, inst->abs);
}

static void print_arithmetic(Printer *out, const Inst *inst)
{
    bool has_modifiers = isa_has(inst->op, ISA_FLOAT_IN);
    bool has_implicit_result = isa_format(inst->op) == FORMAT_VOPC && mir_sets_exec(inst);
    for (unsigned i = has_implicit_result; i < inst->def_count; i++)
        print_operand(out, inst->operands[i]);
    for (unsigned i = 0; i < inst->source_count; i++) {
        const char *bar = has_modifiers && inst->abs >> i & 1 ? "|" : "";
        separate(out);
        bool is_negated = has_modifiers && inst->neg >> i & 1;
        bool is_number = mir_sources(inst)[i].kind == OPERAND_CONSTANT; /* a minus would be its own */
        bool is_extended = part_of_source(inst, i) & PART_SIGNED;
        text_print(out->text, "%s%s", is_extended ? "sext(" : !is_negated ? "" : is_number ? "neg(" : "-", bar);
        print_bare_operand(out, mir_sources(inst)[i]);
        text_print(out->text, "%s%s", bar, is_extended || (is_negated && is_number) ? ")" : "");
    }
    if (isa_format(inst->op) == FORMAT_VINTRP)
        text_print(out->text, "%s, attr%u.%c",
                   inst->source_count ? "" : (const char *[]){", p0", ", p10", ", p20"}[inst->mask],
                   inst->imm / CHANNELS, "xyzw"[inst->imm % CHANNELS]);
    else if (isa_format(inst->op) == FORMAT_LDSDIR)
        text_print(out->text, ", attr%u.%c wait_vdst:%u", inst->imm / CHANNELS, "xyzw"[inst->imm % CHANNELS],
                   inst -> mask);
    else if (isa_format(inst->op) == FORMAT_VINTERP)
        text_print(out->text, " wait_exp:%u", inst->mask);
    if (isa_format(inst->op) == FORMAT_VOP3P)
        print_packing(out->text, inst);
    if (inst->flags & INST_CLAMP)
        text_print(out->text, " clamp");
    if (inst->flags & INST_SCALED)
        text_print(out->text, !(inst->flags & INST_TIMES_4) ? " mul:2"
                              : inst->flags & INST_TIMES_2  ? " div:2"
                                                            : " mul:4");
    if (inst->flags & INST_PARTS)
        print_parts(out->text, inst);
    if (inst->flags & INST_DPP)
        print_dpp(out->text, inst);
}

static void print_immediate(Printer *out, const Inst *inst)
{
    Text *text = out->text;
    uint32_t vm = inst->imm & 0xFF, lgkm = inst->imm >> 8 & 0xFF;
    if (inst->op == S_SETREG_B32) {
        text_print(text, " hwreg(HW_REG_FLAT_SCR_%s)", inst->imm == HWREG_FLAT_SCRATCH_LO ? "LO" : "HI");
        out->separator = ", ";
    }
    print_arithmetic(out, inst);
    if (inst->op == S_WAITCNT && vm < out->p->features->max_wait)
        text_print(text, " vmcnt(%u)", vm);
    if (inst->op == S_WAITCNT && wait_export_count(inst->imm) < MAX_EXPORT_WAIT)
        text_print(text, " expcnt(%u)", wait_export_count(inst->imm));
    if (inst->op == S_SENDMSG)
        text_print(text, " sendmsg(MSG_GS_ALLOC_REQ)");
    if (inst->op == S_WAITCNT && lgkm < out->p->features->max_wait)
        text_print(text, " lgkmcnt(%u)", lgkm);
    if (inst->op == S_MOVK_I32 || inst->op == S_WAITCNT_VSCNT)
        text_print(text, ", 0x%x", inst->imm);
    else if (inst->op == S_WAITCNT_DEPCTR || inst->op == S_DELAY_ALU || inst->op == S_TRAP || inst->op == S_CLAUSE)
        text_print(text, " 0x%x", inst->imm);
    else if (isa_has(inst->op, ISA_CONTROL) && inst->op != S_ENDPGM)
        text_print(text, " %s%u", label_prefix(out->p), inst->imm);
    else if (inst->op == P_PHI_MOVE || inst->op == P_SPILL || inst->op == P_RELOAD || inst->op == P_FENCE)
        text_print(text, " -> %u", inst->imm);
}

static void print_scalar_load(Printer *out, const Inst *inst)
{
    print_operand(out, inst->operands[0]);
    print_operand(out, inst->operands[1]);
    print_if_present(out, inst->operands[2]);
    if (inst->imm || !inst->operands[2].kind)
        text_print(out->text, inst->operands[2].kind ? " offset:0x%x" : ", 0x%x", inst->imm);
}

static void print_image(Printer *out, const Inst *inst)
{
    static const char *const dims[] = {"1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
    const Operand *sources = mir_sources(inst);
    bool is_scattered = inst->source_count > SOURCE_IMAGE_ADDRESS + 1;
    print_operand(out, inst->def_count ? inst->operands[0] : sources[SOURCE_DATA]);
    out->separator = is_scattered ? ", [" : ", ";
    for (unsigned i = SOURCE_IMAGE_ADDRESS; i < inst->source_count; i++)
        print_operand(out, sources[i]);
    out->separator = is_scattered ? "], " : ", ";
    print_operand(out, sources[0]);
    print_if_present(out, sources[1]);
    text_print(out->text, " dmask:0x%x dim:SQ_RSRC_IMG_%s%s", inst->mask, dims[inst->imm],
               sources[1].kind ? "" : " unorm");
}

static void print_vector_memory(Printer *out, const Inst *inst)
{
    const Operand *sources = mir_sources(inst);
    Format format = isa_format(inst->op);
    if (format == FORMAT_DS) {
        for (unsigned i = 0; i < mir_operand_count(inst); i++)
            print_if_present(out, inst->operands[i]);
    } else if (format == FORMAT_MUBUF || format == FORMAT_MTBUF) {
        print_operand(out, inst->def_count ? inst->operands[0] : sources[SOURCE_DATA]);
        print_operand(out, sources[0]);
        print_operand(out, sources[1]);
        print_operand(out, inst->source_count > SOURCE_SCALAR_OFFSET ? sources[SOURCE_SCALAR_OFFSET] : mir_constant(0));
        if (format == FORMAT_MTBUF)
            text_print(out->text, " format:%u", inst->mask);
        text_print(out->text, "%s", !sources[0].kind ? "" : inst->flags & INST_INDEXED ? " idxen" : " offen");
    } else {
        if (inst->def_count)
            print_operand(out, inst->operands[0]);
        print_operand(out, sources[0]);
        print_if_present(out, sources[SOURCE_DATA]);
        print_operand(out, sources[1]);
    }

    if (isa_has(inst->op, ISA_TWO_OFFSETS))
        text_print(out->text, " offset0:%u offset1:%u", inst->imm & 0xFF, inst->imm >> 8);
    else if (inst->imm)
        text_print(out->text, " offset:%u", inst->imm);
}

static void print_export(Printer *out, const Inst *inst)
{
    uint32_t target = inst->imm;
    bool is_packed = inst->flags & INST_PACKED;
    if (target == EXPORT_TO_DEPTH || target == EXPORT_TO_NOTHING || target == EXPORT_TO_PRIMITIVE)
        text_print(out->text, target == EXPORT_TO_DEPTH ? " mrtz" : target == EXPORT_TO_NOTHING ? " null" : " prim");
    else if (target >= EXPORT_TO_PARAMETER)
        text_print(out->text, " param%u", target - EXPORT_TO_PARAMETER);
    else if (target >= EXPORT_TO_BLEND_SOURCE)
        text_print(out->text, " dual_src_blend%u", target - EXPORT_TO_BLEND_SOURCE);
    else
        text_print(out->text, target >= EXPORT_TO_POSITION ? " pos%u" : " mrt%u", target % EXPORT_TO_POSITION);
    for (unsigned i = 0; i < CHANNELS; i++)
        print_operand(out, inst->operands[is_packed ? i / 2 : i]);
    text_print(out->text, "%s%s%s", inst->flags & INST_DONE ? " done" : "", is_packed ? " compr" : "",
               out->p->features->has_export_flags && mir_ends_pixels(inst) ? " vm" : "");
}

static void print_instruction(Printer *out, const Inst *inst)
{
    Format format = isa_format(inst->op);
    print_mnemonic(out, inst);
    out->separator = " ";
    if (format == FORMAT_PSEUDO || format == FORMAT_SOPK || format == FORMAT_SOPP)
        print_immediate(out, inst);
    else if (format < FORMAT_SMEM)
        print_arithmetic(out, inst);
    else if (format == FORMAT_SMEM)
        print_scalar_load(out, inst);
    else if (format == FORMAT_MIMG)
        print_image(out, inst);
    else if (format == FORMAT_EXP)
        print_export(out, inst);
    else if (inst->source_count)
        print_vector_memory(out, inst);
    text_print(out->text, "%s%s\n", inst->flags & INST_GLC ? " glc" : "", inst->flags & INST_DLC ? " dlc" : "");
}

/* A selection's mask is implicit here. */
static void print_dual(Printer *out, const Inst *halves)
{
    for (unsigned i = 0; i < 2; i++) {
        Inst half = halves[i];
        half.source_count -= half.op == V_CNDMASK_B32;
        text_print(out->text, "%sv_dual%s", i ? " :: " : "\t", strchr(isa_instructions[half.op].mnemonic, '_'));
        out->separator = " ";
        print_arithmetic(out, &half);
    }
    text_print(out->text, "\n");
}

const Inst *mir_print_line(const Program *p, const Inst *inst, Text *text)
{
    Printer out = {.p = p, .text = text};
    if (inst->op == P_LABEL || inst->op == P_LOOP)
        text_print(text, "%s%u:\n", label_prefix(p), inst->imm);
    else if (inst->flags & INST_DUAL)
        print_dual(&out, inst++);
    else
        print_instruction(&out, inst);
    return inst + 1;
}

void mir_print(const Program *p, Text *text)
{
    for (const Inst *inst = p->code.items; inst < p->code.items + p->code.count;)
        inst = mir_print_line(p, inst, text);
}
