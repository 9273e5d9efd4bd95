/* Every real row of instructions.def, in each of its encodings, against LLVM's assembler. */
#include <stdio.h>
#include <stdlib.h>

#include "codegen/object/object.h"
#include "tests/codegen/fixture.h"
#include "tests/shaders/harness/tools.h"

static const Operand none = {0};

static Operand s(uint32_t number, uint32_t size)
{
    return mir_register(number, size);
}

static Operand v(uint32_t number, uint32_t size)
{
    return mir_register(REGISTER_VGPR + number, size);
}

static bool is_named(Opcode op, const char *part)
{
    return strstr(isa_instructions[op].mnemonic, part);
}

static uint32_t data_dwords(Opcode op)
{
    static const struct {
        const char *part;
        uint32_t dwords;
    } sizes[] = {{"cmpswap_x2", 4}, {"u64", 2},  {"i64", 2},     {"x16", 16},    {"x8", 8},   {"x4", 4},
                 {"b128", 4},       {"xyzw", 4}, {"gather4", 4}, {"x3", 3},      {"b96", 3},  {"xyz", 3},
                 {"x2", 2},         {"b64", 2},  {"xy", 2},      {"cmpswap", 2}, {"read2", 2}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (is_named(op, sizes[i].part))
            return sizes[i].dwords;
    return 1;
}

static void emit_scalar(Program *p, Opcode op)
{
    uint32_t size = data_dwords(op);
    if (op == S_GETPC_B64 || op == S_SETPC_B64)
        EMIT(p, op, op == S_GETPC_B64, s(2, 2));
    else if (op == S_BFE_U64)
        EMIT(p, op, 1, s(2, 2), s(4, 2), s(REGISTER_M0, 1));
    else if (op == S_SENDMSG)
        mir_append_bare(p, op, MESSAGE_ALLOCATE);
    else if (op == S_WAITCNT_DEPCTR || op == S_DELAY_ALU)
        mir_append_bare(p, op, 0x91);
    else if (isa_format(op) == FORMAT_SOP1)
        EMIT(p, op, 1, op == S_MOV_B32 ? s(REGISTER_M0, 1) : s(2, size), s(4, size));
    else if (isa_format(op) == FORMAT_SOP2)
        EMIT(p, op, 1, s(2, size), s(4, size), s(6, size));
    else if (op == S_WAITCNT_VSCNT)
        EMIT(p, op, 0, s(REGISTER_NULL, 1));
    else if (isa_format(op) == FORMAT_SOPK)
        EMIT(p, op, op != S_SETREG_B32, s(2, 1))->imm = HWREG_FLAT_SCRATCH_LO;
    else
        mir_append_bare(p, op,
                        op == S_WAITCNT ? wait_immediate(37, 5) | (p->mask_size == 1 ? wait_for_exports(2) : 0)
                                        : isa_is_branch(op));
}

static void emit_comparisons(Program *p, Opcode op)
{
    for (uint32_t condition = 1; condition <= (isa_has(op, ISA_FLOAT_IN) ? 14 : 6); condition++) {
        if (op == S_BITCMP_B32 && !relation_is_equality(condition))
            continue;
        if (isa_format(op) == FORMAT_SOPC) {
            EMIT(p, op, 0, s(2, 1), s(3, 1))->imm = condition;
            continue;
        }
        static const uint32_t results[] = {2, REGISTER_EXEC, REGISTER_VCC, REGISTER_EXEC};
        for (size_t i = 0; i < COUNT_OF(results); i++) {
            Inst *inst =
                EMIT(p, op, 1, s(results[i], p->mask_size), v(2, 1 + (op == V_CMP_F64)), v(4, 1 + (op == V_CMP_F64)));
            inst->imm = condition;
            inst->flags = i < 2 ? 0 : INST_SHORT;
        }
    }
}

static bool has_two_sources(Opcode op)
{
    return isa_format(op) == FORMAT_VOP2 || is_named(op, "v_mul_") || is_named(op, "bcnt") || is_named(op, "ldexp") ||
           is_named(op, "v_pack_") || is_named(op, "v_cvt_pk") || (op >= V_ADD_F64 && op <= V_MAX_F64) ||
           (op >= V_PK_ADD_F16 && op <= V_PK_MAX_F16) || op == V_BFM_B32 || op == V_PK_ASHRREV_I16;
}

static Inst *emit_vector_operands(Program *p, Opcode op)
{
    uint32_t size = strcmp(strrchr(isa_instructions[op].mnemonic, '_'), "_f64") == 0 ? 2 : 1;
    Operand d = v(1, 1 + isa_has(op, ISA_WIDE)), x = v(2, size), y = v(3, op == V_LDEXP_F64 ? 1 : size),
            vcc = s(REGISTER_VCC, p->mask_size), literal = mir_constant(1000);
    switch (op) {
    case V_READFIRSTLANE_B32: return EMIT(p, op, 1, s(1, 1), x);
    case V_READLANE_B32: return EMIT(p, op, 1, s(1, 1), x, s(3, 1));
    case V_WRITELANE_B32: return EMIT(p, op, 1, d, s(2, 1), s(3, 1));
    case V_PERMLANEX16_B32: return EMIT(p, op, 1, d, x, s(3, 1), s(4, 1));
    case V_CNDMASK_B32: return EMIT(p, op, 1, d, x, y, vcc);
    case V_ADD_CO_CI_U32: return EMIT(p, op, 2, d, vcc, x, y, vcc);
    case V_ADD_CO_U32: return EMIT(p, op, 2, d, vcc, x, y);
    case V_FMAMK_F32: return EMIT(p, op, 1, d, x, literal, y);
    case V_FMAAK_F32: return EMIT(p, op, 1, d, x, y, literal);
    default:
        if (isa_format(op) == FORMAT_VOP1)
            return EMIT(p, op, 1, d, x);
        return has_two_sources(op) ? EMIT(p, op, 1, d, x, y) : EMIT(p, op, 1, d, x, y, v(4, size));
    }
}

/* The long form has every modifier that the row's traits promise. */
static void emit_vector(Program *p, Opcode op)
{
    Inst *inst = emit_vector_operands(p, op);
    if (isa_has(op, ISA_SHORT_ONLY))
        return;
    inst->neg = inst->abs = isa_has(op, ISA_FLOAT_IN);
    inst->flags = isa_has(op, ISA_FLOAT_OUT) ? INST_CLAMP : 0;
    if (isa_format(op) == FORMAT_VOP3P && !is_named(op, "dot")) {
        inst->mask = 2 | (inst->source_count == 3 ? 5 : 1) << SELECT_HIGH_SHIFT;
        inst->neg = 1;
        inst->abs = 2;
    } else if (isa_format(op) == FORMAT_VOP3P) {
        inst->mask = 7 << SELECT_HIGH_SHIFT;
        inst->neg = op == V_DOT4_I32_I8 && p->features->dot_signs_are_modifiers ? 3 : 0;
    } else if (isa_format(op) != FORMAT_VOP3)
        emit_vector_operands(p, op)->flags = INST_SHORT;
}

static Inst *emit_shared(Program *p, Opcode op)
{
    bool is_read = is_named(op, "read") || op == DS_SWIZZLE_B32;
    Operand data = is_read ? none : v(8, data_dwords(op));
    Operand more = is_named(op, "write2") || is_named(op, "cmpst") ? v(12, data_dwords(op)) : none;
    if (is_named(op, "rtn") || !isa_has(op, ISA_EFFECT))
        return EMIT(p, op, 1, v(4, data_dwords(op)), v(1, 1), data, more);
    return EMIT(p, op, 0, v(1, 1), data, more);
}

static Inst *emit_access(Program *p, Opcode op, Operand vector, Operand scalar)
{
    Operand data = v(4, data_dwords(op));
    if (isa_has(op, ISA_EFFECT))
        return EMIT(p, op, 0, vector, scalar, data);
    Inst *load = EMIT(p, op, 1, data, vector, scalar, none);
    load->flags = p->mask_size == 1 ? INST_GLC : INST_DLC | INST_INDEXED;
    return load;
}

/* Of a 1D image. */
static void emit_image(Program *p, Opcode op)
{
    const char *ending = strrchr(isa_instructions[op].mnemonic, '_');
    bool samples = is_named(op, "sample") || is_named(op, "gather") || op == IMAGE_GET_LOD,
         writes = isa_has(op, ISA_EFFECT);
    bool has_level =
        is_named(op, "_mip") || (samples && is_named(op, "_l") && !is_named(op, "_lz") && op != IMAGE_GET_LOD);
    bool compares = is_named(op, "_c_") || strcmp(ending, "_c") == 0;
    uint32_t words = 1 + has_level + compares + is_named(op, "_cl") + is_named(op, "_b") + 2 * is_named(op, "_d") +
                     (strcmp(ending, "_o") == 0);

    /* Where the address slots run out, the last one holds the rest. */
    uint32_t slots = min_u32(words, p->features->image_addresses);
    Operand data = v(4, data_dwords(op));
    Operand operands[] = {data,
                          s(8, 8),
                          samples ? s(4, 4) : none,
                          writes ? data : none,
                          v(20, 1),
                          v(18, 1),
                          v(16, 1),
                          v(14, 1),
                          v(12, 1 + words - slots),
                          v(10, 1)};
    Inst *inst = mir_append(p, op, !writes, operands + writes, !writes + SOURCE_IMAGE_ADDRESS + slots);
    inst->flags = writes ? 0 : INST_GLC | INST_DLC;
    inst->mask = is_named(op, "cmpswap") ? 3 : 1;
}

static void emit_exports(Program *p)
{
    bool has_flags = p->features->has_export_flags;
    const uint8_t targets[] = {EXPORT_TO_COLOUR + 7,
                               EXPORT_TO_DEPTH,
                               EXPORT_TO_POSITION + 3,
                               EXPORT_TO_PRIMITIVE,
                               has_flags ? EXPORT_TO_NOTHING : EXPORT_TO_BLEND_SOURCE,
                               has_flags ? EXPORT_TO_PARAMETER + 31 : EXPORT_TO_BLEND_SOURCE + 1};
    for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
        Inst *inst = EMIT(p, EXP, 0, v(1, 1), none, v(200, 1), v(3, 1));
        inst->imm = targets[i / 2];
        inst->flags = i % 2 ? INST_DONE : 0;
    }
    if (has_flags) {
        EMIT(p, EXP, 0, v(1, 1), v(2, 1), none, none)->flags = INST_PACKED;
        EMIT(p, EXP, 0, none, v(2, 1), none, none)->flags = INST_PACKED | INST_DONE;
    }
}

static void emit_row(Program *p, Opcode op)
{
    switch (isa_format(op)) {
    case FORMAT_SOPC:
    case FORMAT_VOPC: emit_comparisons(p, op); break;
    case FORMAT_SMEM:
        EMIT(p, op, 1, s(16, data_dwords(op)), s(4, is_named(op, "buffer") ? 4 : 2), s(3, 1))->imm = MAX_SMEM_OFFSET;
        break;
    case FORMAT_DS: emit_shared(p, op)->imm = MAX_DS_OFFSET; break;
    case FORMAT_MUBUF:
        if (is_named(op, "_inv"))
            mir_append_bare(p, op, 0);
        else
            emit_access(p, op, v(1, 1), s(8, 4))->imm = MAX_BUFFER_OFFSET;
        break;
    case FORMAT_MTBUF: emit_access(p, op, v(1, 1), s(8, 4))->mask = 71; break;
    case FORMAT_VINTRP:
        mir_append(p, op, 1, (Operand[]){v(1, 1), v(2, 1)}, op == V_INTERP_MOV_F32 ? 1 : 2)->imm = 126;
        break;
    case FORMAT_VINTERP: EMIT(p, op, 1, v(1, 1), v(2, 1), v(3, 1), v(4, 1))->mask = 5; break;
    case FORMAT_LDSDIR:
        EMIT(p, op, 1, v(1, 1))->imm = 126;
        LIST_LAST(p->code).mask = 13;
        break;
    case FORMAT_EXP: emit_exports(p); break;
    case FORMAT_GLOBAL: emit_access(p, op, v(1, 1), s(8, 2))->imm = p->features->max_flat_offset; break;
    case FORMAT_SCRATCH:
        emit_access(p, op, v(1, 1), none)->imm = p->features->max_flat_offset;
        emit_access(p, op, none, s(3, 1));
        emit_access(p, op, none, none);
        break;
    case FORMAT_MIMG: emit_image(p, op); break;
    default: (isa_is_vector_alu(op) ? emit_vector : emit_scalar)(p, op);
    }
}

/* A line ends in "encoding: [0x01,A,...]", where a letter stands for a byte of a branch's distance. */
static size_t check_line(const char *line, const uint8_t *code, size_t size)
{
    const char *bytes = strstr(line, "encoding: [");
    size_t count = 0;
    for (bytes = bytes ? strchr(bytes, '[') : NULL; bytes; bytes = strchr(bytes + 1, ','), count++) {
        cr_assert_lt(count, size, "the code ends before %s", line);
        cr_assert(bytes[1] == 'A' || strtoul(bytes + 1, NULL, 16) == code[count], "byte %zu is 0x%02x in %s", count,
                  code[count], line);
    }
    return count;
}

static void check_against_llvm(Program *p)
{
    object_encode(p);
    WordList words = p->words;
    const char *listing = fixture_mir(p);
    Path path = tools_write(".s", listing, strlen(listing));
    char line[2 * sizeof path.text];
    snprintf(line, sizeof line, "llvm-mc-22 -triple=amdgcn -mcpu=%s -mattr=+wavefrontsize%u -show-encoding '%s'",
             p->target->chip.name, p->interface->wave, path.text);
    FILE *assembler = popen(line, "r");
    cr_assert_not_null(assembler);

    size_t size = (words.count - p->padding_words) * sizeof(uint32_t), done = 0;
    while (fgets(line, sizeof line, assembler))
        done += check_line(line, (const uint8_t *)words.items + done, size - done);
    cr_assert_eq(pclose(assembler), 0, "llvm-mc-22 failed on %s", path.text);
    cr_assert_eq(done, size, "%s assembles to %zu bytes, not %zu", path.text, done, size);
}

IR_TEST(instructions, each_row_encodes_as_llvm_encodes_its_mnemonic)
{
    for (unsigned i = 0; i < 2 * GENERATION_COUNT; i++) {
        Program p;
        fixture_start_program(b, &p, i % 2 ? 64 : 32);
        if (i / 2 == GENERATION_RDNA3)
            fixture_retarget(&p, "gfx1100");
        mir_append_bare(&p, P_LABEL, p.label_count++);
        for (Opcode op = 0; op < OPCODE_COUNT; op++)
            if (isa_format(op) != FORMAT_PSEUDO && op != V_INTERPOLATE &&
                isa_instructions[op].opcodes[p.features->generation] != ISA_ABSENT)
                emit_row(&p, op);
        check_against_llvm(&p);
    }
}

static void emit_half(Program *p, Opcode op, uint32_t base)
{
    Operand d = v(base, 1), x = v(base + 4, 1), y = v(base + 8, 1), literal = mir_constant(1000);
    Operand third = op == V_FMAAK_F32 ? literal : op == V_FMAMK_F32 ? y : s(REGISTER_VCC, 1);
    bool has_third = op == V_FMAAK_F32 || op == V_FMAMK_F32 || op == V_CNDMASK_B32;
    mir_append(p, op, 1, (Operand[]){d, x, op == V_FMAMK_F32 ? literal : y, third}, op == V_MOV_B32 ? 2 : 3 + has_third)
        ->flags = base % 2 ? INST_DUAL : 0;
}

IR_TEST(instructions, each_pair_of_halves_encodes_as_llvm_encodes_it)
{
    Program p;
    fixture_start_program(b, &p, 32);
    fixture_retarget(&p, "gfx1100");
    for (Opcode x = 0; x < OPCODE_COUNT; x++)
        for (Opcode y = 0; y < OPCODE_COUNT && isa_dual_opcode(x) < DUAL_SECOND_ONLY; y++)
            if (isa_dual_opcode(y) != ISA_ABSENT) {
                emit_half(&p, x, 1);
                emit_half(&p, y, 202);
            }
    check_against_llvm(&p);
}

IR_TEST(instructions, constants_are_inline_where_llvm_makes_them_so)
{
    static const float floats[] = {0, 0.25F, 0.5F, 1, 2, 3, 4, 8, 0.15915494F};
    Program p;
    fixture_start_program(b, &p, 32);
    for (int number = -18; number <= 66; number++)
        EMIT(&p, S_MOV_B32, 1, s(0, 1), mir_constant((uint32_t)number));
    for (size_t i = 0; i < COUNT_OF(floats); i++)
        EMIT(&p, V_ADD_F32, 1, v(0, 1), mir_constant(float_bits(floats[i])), v(1, 1));
    for (size_t i = 0; i < COUNT_OF(floats); i++)
        EMIT(&p, V_ADD_F32, 1, v(0, 1), v(1, 1), mir_constant(float_bits(-floats[i])));
    check_against_llvm(&p);
}

Test(instructions, each_row_s_name_spells_its_mnemonic)
{
    static const char *const names[] = {
#define INSTRUCTION(name, ...) #name,
#include "codegen/rdna/instructions.def"
#undef INSTRUCTION
    };
    for (Opcode op = 0; op < OPCODE_COUNT; op++)
        cr_expect_eq(strcasecmp(names[op], isa_instructions[op].mnemonic), 0, "%s", names[op]);
}
