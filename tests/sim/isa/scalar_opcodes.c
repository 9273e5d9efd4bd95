/* The scalar ALU and program control. */
#include "tests/sim/bits.h"
#include "tests/sim/isa/instruction.h"
#include "tests/sim/isa/integers.h"

static uint64_t extract(uint64_t value, unsigned offset, uint32_t control)
{
    return value >> offset & low_bits(field(control, 22, 16));
}

static int64_t extract_signed(int64_t value, unsigned offset, uint32_t control)
{
    return sign_extend((uint64_t)(value >> offset), (unsigned)least(field(control, 22, 16), 64));
}

/* Each group of `from` bits becomes `to` bits, all set if any was. */
static uint64_t regroup(uint64_t value, unsigned from, unsigned to)
{
    uint64_t result = 0;
    for (unsigned group = 0; group < 64 / greatest(from, to); group++)
        if (value >> group * from & low_bits(from))
            result |= low_bits(to) << group * to;
    return result;
}

static int64_t magnitude(int64_t value)
{
    return greatest(value, -value);
}

/* clang-format off */

/* One operation in both widths. A 32-bit source comes zero-extended. */
#define BITWISE(X, code32, code64, name, types32, types64, flags, expression) \
    X(code32, name##_b32, types32, flags, expression) \
    X(code64, name##_b64, types64, flags, expression)
#define UNARY(X, code, name, flags, expression) BITWISE(X, code, (code) + 1, name, "u:u", "q:q", flags, expression)
#define BINARY(X, code, name, flags, expression) BITWISE(X, code, (code) + 1, name, "u:uu", "q:qq", flags, expression)
#define ON_EXEC(X, code32, code64, name, flags, expression) \
    BITWISE(X, code32, code64, name, "u:uu", "q:qq", (flags) | SCC_NONZERO, expression)

#define SOP2(X) \
    X(0x00, s_add_u32,         "u:uu", SCC_CARRY,    a.l + b.l) \
    X(0x01, s_sub_u32,         "u:uu", SCC_CARRY,    a.l - b.l) \
    X(0x02, s_add_i32,         "i:ii", SCC_OVERFLOW, (int64_t)a.i + b.i) \
    X(0x03, s_sub_i32,         "i:ii", SCC_OVERFLOW, (int64_t)a.i - b.i) \
    X(0x04, s_addc_u32,        "u:uu", SCC_CARRY,    a.l + b.l + alu->flag) \
    X(0x05, s_subb_u32,        "u:uu", SCC_CARRY,    a.l - b.l - alu->flag) \
    X(0x06, s_min_i32,         "i:ii", SCC_FIRST,    least(a.i, b.i)) \
    X(0x07, s_min_u32,         "u:uu", SCC_FIRST,    least(a.u, b.u)) \
    X(0x08, s_max_i32,         "i:ii", SCC_FIRST,    greatest(a.i, b.i)) \
    X(0x09, s_max_u32,         "u:uu", SCC_FIRST,    greatest(a.u, b.u)) \
    BINARY(X, 0x0a, s_cselect,         0,            alu->flag ? a.q : b.q) \
    BINARY(X, 0x0e, s_and,             SCC_NONZERO,  a.q & b.q) \
    BINARY(X, 0x10, s_or,              SCC_NONZERO,  a.q | b.q) \
    BINARY(X, 0x12, s_xor,             SCC_NONZERO,  a.q ^ b.q) \
    BINARY(X, 0x14, s_andn2,           SCC_NONZERO,  a.q & ~b.q) \
    BINARY(X, 0x16, s_orn2,            SCC_NONZERO,  a.q | ~b.q) \
    BINARY(X, 0x18, s_nand,            SCC_NONZERO,  ~(a.q & b.q)) \
    BINARY(X, 0x1a, s_nor,             SCC_NONZERO,  ~(a.q | b.q)) \
    BINARY(X, 0x1c, s_xnor,            SCC_NONZERO,  ~(a.q ^ b.q)) \
    X(0x1e, s_lshl_b32,        "u:uu", SCC_NONZERO,  a.u << b.u % 32) \
    X(0x1f, s_lshl_b64,        "q:qu", SCC_NONZERO,  a.q << b.u % 64) \
    X(0x20, s_lshr_b32,        "u:uu", SCC_NONZERO,  a.u >> b.u % 32) \
    X(0x21, s_lshr_b64,        "q:qu", SCC_NONZERO,  a.q >> b.u % 64) \
    X(0x22, s_ashr_i32,        "i:iu", SCC_NONZERO,  a.i >> b.u % 32) \
    X(0x23, s_ashr_i64,        "l:lu", SCC_NONZERO,  a.l >> b.u % 64) \
    X(0x24, s_bfm_b32,         "u:uu", 0,            low_bits(a.u % 32) << b.u % 32) \
    X(0x25, s_bfm_b64,         "q:uu", 0,            low_bits(a.u % 64) << b.u % 64) \
    X(0x26, s_mul_i32,         "u:uu", 0,            a.q * b.q) \
    X(0x27, s_bfe_u32,         "u:uu", SCC_NONZERO,  extract(a.u, b.u % 32, b.u)) \
    X(0x28, s_bfe_i32,         "i:iu", SCC_NONZERO,  extract_signed(a.i, b.u % 32, b.u)) \
    X(0x29, s_bfe_u64,         "q:qu", SCC_NONZERO,  extract(a.q, b.u % 64, b.u)) \
    X(0x2a, s_bfe_i64,         "l:lu", SCC_NONZERO,  extract_signed(a.l, b.u % 64, b.u)) \
    X(0x2c, s_absdiff_i32,     "i:ii", SCC_NONZERO,  magnitude((int32_t)(a.u - b.u))) \
    X(0x2e, s_lshl1_add_u32,   "u:uu", SCC_CARRY,    (a.q << 1) + b.q) \
    X(0x2f, s_lshl2_add_u32,   "u:uu", SCC_CARRY,    (a.q << 2) + b.q) \
    X(0x30, s_lshl3_add_u32,   "u:uu", SCC_CARRY,    (a.q << 3) + b.q) \
    X(0x31, s_lshl4_add_u32,   "u:uu", SCC_CARRY,    (a.q << 4) + b.q) \
    X(0x32, s_pack_ll_b32_b16, "u:uu", 0,            pack_halves(a.u, b.u)) \
    X(0x33, s_pack_lh_b32_b16, "u:uu", 0,            pack_halves(a.u, b.u >> 16)) \
    X(0x34, s_pack_hh_b32_b16, "u:uu", 0,            pack_halves(a.u >> 16, b.u >> 16)) \
    X(0x35, s_mul_hi_u32,      "u:uu", 0,            a.q * b.q >> 32) \
    X(0x36, s_mul_hi_i32,      "i:ii", 0,            (int64_t)a.i * b.i >> 32) \
    X(RDNA3_ONLY(0x35), s_pack_hl_b32_b16, "u:uu", 0, pack_halves(a.u >> 16, b.u))

#define SOP1(X) \
    UNARY(X, 0x03, s_mov,                   0,               a.q) \
    BINARY(X, 0x05, s_cmov,                 ACCUMULATES,     alu->flag ? a.q : b.q) \
    UNARY(X, 0x07, s_not,                   SCC_NONZERO,     ~a.q) \
    UNARY(X, 0x09, s_wqm,                   SCC_NONZERO,     regroup(a.q, 4, 4)) \
    X(0x0b, s_brev_b32,             "u:u",  0,               reverse_bits(a.q) >> 32) \
    X(0x0c, s_brev_b64,             "q:q",  0,               reverse_bits(a.q)) \
    X(0x0d, s_bcnt0_i32_b32,        "u:u",  SCC_NONZERO,     count_ones(~a.u)) \
    X(0x0e, s_bcnt0_i32_b64,        "u:q",  SCC_NONZERO,     count_ones(~a.q)) \
    X(0x0f, s_bcnt1_i32_b32,        "u:u",  SCC_NONZERO,     count_ones(a.u)) \
    X(0x10, s_bcnt1_i32_b64,        "u:q",  SCC_NONZERO,     count_ones(a.q)) \
    X(0x11, s_ff0_i32_b32,          "i:u",  0,               lowest_one(~a.u)) \
    X(0x12, s_ff0_i32_b64,          "i:q",  0,               lowest_one(~a.q)) \
    X(0x13, s_ff1_i32_b32,          "i:u",  0,               lowest_one(a.u)) \
    X(0x14, s_ff1_i32_b64,          "i:q",  0,               lowest_one(a.q)) \
    X(0x15, s_flbit_i32_b32,        "i:u",  0,               leading_zeros(a.q << 32)) \
    X(0x16, s_flbit_i32_b64,        "i:q",  0,               leading_zeros(a.q)) \
    X(0x17, s_flbit_i32,            "i:i",  0,               leading_zeros((a.i < 0 ? ~a.q : a.q) << 32)) \
    X(0x18, s_flbit_i32_i64,        "i:l",  0,               leading_zeros(a.l < 0 ? ~a.q : a.q)) \
    X(0x19, s_sext_i32_i8,          "i:u",  0,               sign_extend(a.u, 8)) \
    X(0x1a, s_sext_i32_i16,         "i:u",  0,               sign_extend(a.u, 16)) \
    X(0x1b, s_bitset0_b32,          "u:uu", ACCUMULATES,     b.q & ~(UINT64_C(1) << a.u % 32)) \
    X(0x1c, s_bitset0_b64,          "q:uq", ACCUMULATES,     b.q & ~(UINT64_C(1) << a.u % 64)) \
    X(0x1d, s_bitset1_b32,          "u:uu", ACCUMULATES,     b.q | UINT64_C(1) << a.u % 32) \
    X(0x1e, s_bitset1_b64,          "q:uq", ACCUMULATES,     b.q | UINT64_C(1) << a.u % 64) \
    UNARY(X, 0x2c, s_quadmask,              SCC_NONZERO,     regroup(a.q, 4, 1)) \
    UNARY(X, 0x2e, s_movrels,               RELATIVE_SOURCE, a.q) \
    UNARY(X, 0x30, s_movreld,               RELATIVE_RESULT, a.q) \
    X(0x34, s_abs_i32,              "i:i",  SCC_NONZERO,     magnitude(a.i)) \
    X(0x3b, s_bitreplicate_b64_b32, "q:u",  0,               regroup(a.u, 1, 2)) \
    ON_EXEC(X, 0x3c, 0x24, s_and_saveexec,   SAVES_EXEC,     a.q & b.q) \
    ON_EXEC(X, 0x3d, 0x25, s_or_saveexec,    SAVES_EXEC,     a.q | b.q) \
    ON_EXEC(X, 0x3e, 0x26, s_xor_saveexec,   SAVES_EXEC,     a.q ^ b.q) \
    ON_EXEC(X, 0x3f, 0x27, s_andn2_saveexec, SAVES_EXEC,     a.q & ~b.q) \
    ON_EXEC(X, 0x40, 0x28, s_orn2_saveexec,  SAVES_EXEC,     a.q | ~b.q) \
    ON_EXEC(X, 0x41, 0x29, s_nand_saveexec,  SAVES_EXEC,     ~(a.q & b.q)) \
    ON_EXEC(X, 0x42, 0x2a, s_nor_saveexec,   SAVES_EXEC,     ~(a.q | b.q)) \
    ON_EXEC(X, 0x43, 0x2b, s_xnor_saveexec,  SAVES_EXEC,     ~(a.q ^ b.q)) \
    ON_EXEC(X, 0x44, 0x37, s_andn1_saveexec, SAVES_EXEC,     ~a.q & b.q) \
    ON_EXEC(X, 0x45, 0x38, s_orn1_saveexec,  SAVES_EXEC,     ~a.q | b.q) \
    ON_EXEC(X, 0x46, 0x39, s_andn1_wrexec,   WRITES_EXEC,    ~a.q & b.q) \
    ON_EXEC(X, 0x47, 0x3a, s_andn2_wrexec,   WRITES_EXEC,    a.q & ~b.q)

#define COMPARISONS(X, code, prefix, suffix, types, member) \
    X((code) + 0, prefix##_eq_##suffix, types, SCC_NONZERO, a.member == b.member) \
    X((code) + 1, prefix##_lg_##suffix, types, SCC_NONZERO, a.member != b.member) \
    X((code) + 2, prefix##_gt_##suffix, types, SCC_NONZERO, a.member > b.member) \
    X((code) + 3, prefix##_ge_##suffix, types, SCC_NONZERO, a.member >= b.member) \
    X((code) + 4, prefix##_lt_##suffix, types, SCC_NONZERO, a.member < b.member) \
    X((code) + 5, prefix##_le_##suffix, types, SCC_NONZERO, a.member <= b.member)

#define SOPC(X) \
    COMPARISONS(X, 0x00, s_cmp, i32, ":ii", i) \
    COMPARISONS(X, 0x06, s_cmp, u32, ":uu", u) \
    X(0x0c, s_bitcmp0_b32, ":uu", SCC_NONZERO, !bit(a.u, b.u % 32)) \
    X(0x0d, s_bitcmp1_b32, ":uu", SCC_NONZERO, bit(a.u, b.u % 32)) \
    X(0x0e, s_bitcmp0_b64, ":qu", SCC_NONZERO, !bit(a.q, b.u % 64)) \
    X(0x0f, s_bitcmp1_b64, ":qu", SCC_NONZERO, bit(a.q, b.u % 64)) \
    X(0x12, s_cmp_eq_u64,  ":qq", SCC_NONZERO, a.q == b.q) \
    X(0x13, s_cmp_lg_u64,  ":qq", SCC_NONZERO, a.q != b.q)

/* The last source is the 16-bit immediate, extended as its type says. One before it is the named register. */
#define SOPK(X) \
    X(0x00, s_movk_i32,  "i:i",  0,            a.i) \
    X(0x02, s_cmovk_i32, "i:ii", 0,            alu->flag ? b.i : a.i) \
    COMPARISONS(X, 0x03, s_cmpk, i32, ":ii", i) \
    COMPARISONS(X, 0x09, s_cmpk, u32, ":uu", u) \
    X(0x0f, s_addk_i32,  "i:ii", SCC_OVERFLOW, (int64_t)a.i + b.i) \
    X(0x10, s_mulk_i32,  "i:ii", 0,            (int64_t)a.i * b.i)

#define FUNCTION(code, name, types, flags, expression) DEFINE_COMPUTE(name, expression)
#define ROW(code, name, types, flags, expression) {code, #name, types, DO_COMPUTE, flags, name, 0},
#define CONTROL(code, name, types, action, detail) {code, #name, types, action, 0, NULL, detail},

SOP2(FUNCTION)
SOP1(FUNCTION)
SOPC(FUNCTION)
SOPK(FUNCTION)

const Opcode sim_sop2[] = {SOP2(ROW) {0}};
const Opcode sim_sopc[] = {SOPC(ROW) {0}};

const Opcode sim_sop1[] = {
    SOP1(ROW)
    CONTROL(0x1f, s_getpc_b64,  "q:",  DO_JUMP, 0)
    CONTROL(0x20, s_setpc_b64,  ":q",  DO_JUMP, 0)
    CONTROL(0x21, s_swappc_b64, "q:q", DO_JUMP, 0)
    {0},
};

const Opcode sim_sopk[] = {
    SOPK(ROW)
    CONTROL(0x13, s_setreg_b32,      ":uu", DO_SET_REGISTER, 0)
    CONTROL(0x17, s_waitcnt_vscnt,   ":uu", DO_WAIT_FOR,     COUNTER_VS)
    CONTROL(0x18, s_waitcnt_vmcnt,   ":uu", DO_WAIT_FOR,     COUNTER_VM)
    CONTROL(0x19, s_waitcnt_expcnt,  ":uu", DO_WAIT_FOR,     COUNTER_EXP)
    CONTROL(0x1a, s_waitcnt_lgkmcnt, ":uu", DO_WAIT_FOR,     COUNTER_LGKM)
    {0},
};

const Opcode sim_sopp[] = {
    CONTROL(0x00, s_nop,            ":u", DO_NOTHING,       0)
    CONTROL(0x01, s_endpgm,         ":",  DO_END,           0)
    CONTROL(0x02, s_branch,         ":i", DO_BRANCH_UNLESS, OPERAND_NULL)
    CONTROL(0x04, s_cbranch_scc0,   ":i", DO_BRANCH_UNLESS, OPERAND_SCC)
    CONTROL(0x05, s_cbranch_scc1,   ":i", DO_BRANCH_IF,     OPERAND_SCC)
    CONTROL(0x06, s_cbranch_vccz,   ":i", DO_BRANCH_IF,     OPERAND_VCCZ)
    CONTROL(0x07, s_cbranch_vccnz,  ":i", DO_BRANCH_UNLESS, OPERAND_VCCZ)
    CONTROL(0x08, s_cbranch_execz,  ":i", DO_BRANCH_IF,     OPERAND_EXECZ)
    CONTROL(0x09, s_cbranch_execnz, ":i", DO_BRANCH_UNLESS, OPERAND_EXECZ)
    CONTROL(0x0a, s_barrier,        ":",  DO_BARRIER,       0)
    CONTROL(0x0c, s_waitcnt,        ":u", DO_WAIT,          0)
    CONTROL(0x0e, s_sleep,          ":u", DO_NOTHING,       0)
    CONTROL(0x0f, s_setprio,        ":u", DO_NOTHING,       0)
    CONTROL(0x10, s_sendmsg,        ":u", DO_MESSAGE,       0)
    CONTROL(0x12, s_trap,           ":u", DO_TRAP,          0)
    CONTROL(0x20, s_inst_prefetch,  ":u", DO_NOTHING,       0)
    CONTROL(0x21, s_clause,         ":u", DO_CLAUSE,        0)
    CONTROL(0x23, s_waitcnt_depctr, ":u", DO_WAIT_FOR_ISSUE, 0)
    CONTROL(0x24, s_round_mode,     ":u", DO_SET_ROUNDING,  0)
    CONTROL(0x25, s_denorm_mode,    ":u", DO_SET_DENORMALS, 0)
    CONTROL(RDNA3_ONLY(0x07), s_delay_alu, ":u", DO_NOTHING, 0)
    {0},
};
/* clang-format on */
