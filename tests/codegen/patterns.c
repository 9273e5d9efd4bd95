/* Every row of the pattern tables beside its near misses. kernel.h runs each, and checks which row was chosen. */
#include "codegen/select/patterns.h"

#include "tests/codegen/kernel.h"

/* clang-format off */
#define SCALAR(expression, code) {expression, code, .units = "sss"}
#define ROW(expression, row) {expression, .code = (row)}
#define BYTE_PRODUCT(field, at) "(mul (" field " x " at " 8) (" field " y " at " 8))"
#define DOT(f) "(add (add " BYTE_PRODUCT(f, "0") " " BYTE_PRODUCT(f, "8") ") (add " BYTE_PRODUCT(f, "16") " " BYTE_PRODUCT(f, "24") "))"
#define FLAG(test) "(select " test " 1 0)"
#define BEFORE_BRANCH(early, late) "(if (ucmp.lt (and " early " 0) z) " late " x)"
#define CLAMP_16(x) "(smin (smax " x " -32768) 32767)"

static const KernelCase sums[] = {
    ROW("(add x y)", "vector add"),
    ROW("(sub x y)", "vector sub"),
    ROW("(add (add x y) " FLAG("(ucmp.lt x z)") ")", "vector add of add if match_adds_carry"),
    ROW("(add (add x y) (select (ucmp.lt x z) 2 0))", "vector add of add"),
    ROW("(add x " FLAG("(ucmp.lt y z)") ")", "vector add of select if match_is_carry"),
    ROW("(add x (select (ucmp.lt y z) 1 2))", "vector add"),
    {"(add (dot x y 0) z)", "vector add of dot if dot_starts_at_zero", .meaning = "(add " DOT("ubfe") " z)"},
    {"(add (dot.signed x y 0) z)", "v_dot4_i32", .meaning = "(add " DOT("sbfe") " z)"},
    {"(add (dot x y 1) z)", "vector dot; vector add", .meaning = "(add (add " DOT("ubfe") " 1) z)"},
    {"(add (dot.saturating x y 0) z)", "vector add; clamp", .meaning = "(add " DOT("ubfe") " z)"},
    {"(dot x y z)", "vector dot; !clamp", .meaning = "(add " DOT("ubfe") " z)"},
    ROW("(add (mul (shr x 8) (shr y 8)) z)", "vector add of mul if multiplies_u24"),
    ROW("(and (add (mul x y) z) 0xFFFFFF)", "vector add of mul if multiplies_u24"),
    ROW("(and (add (mul x y) z) 0x1000000)", "vector mul; vector add"),
    ROW("(add (mul (sar x 8) (sar y 8)) z)", "vector add of mul if fit_i24"),
    ROW("(add (shl 1 x) -1)", "vector add of shl if match_is_low_mask"),
    ROW("(add (shl 2 x) -1)", "vector add of shl"),
    ROW("(add (shl 1 x) -2)", "vector add of shl"),
    ROW("(add (xor x y) z)", "vector add of xor"),
    ROW("(add (popcount x) z)", "vector add of popcount"),
    ROW("(mul (shr x 8) (shr y 8))", "vector mul if multiplies_u24"),
    ROW("(mul (umin x 0x1000000) (shr y 8))", "vector mul"),
    ROW("(mul (shr x 8) (umin y 0x1000000))", "vector mul"),
    ROW("(and (mul x y) 0x1000000)", "vector mul"),
    ROW("(mul (sar x 8) (sar y 8))", "vector mul if fit_i24"),
    ROW("(mul (sar x 7) (sar y 8))", "vector mul"),
    ROW("(mul (sar x 8) (sar y 7))", "vector mul"),
    ROW("(mul x 17)", "vector mul if is_power_of_two_plus_one"),
    ROW("(mul x (decoy 17 y))", "vector mul"),
    ROW("(mul x 19)", "vector mul"),
    ROW("(mul (and (shr x 15) 0x10001) 0xFFFF)", "vector mul of and if match_spreads_signs"),
    ROW("(mul (and (shr x 14) 0x10001) 0xFFFF)", "!v_pk_"),
    ROW("(mul (and (shl x 15) 0x10001) 0xFFFF)", "!v_pk_"),
    ROW("(mul (and (shr x 15) 0x10003) 0xFFFF)", "!v_pk_"),
    ROW("(mul (and (shr x 15) 0x10001) 0xFFFE)", "!v_pk_"),
    ROW("(umulh (shr x 8) (shr y 8))", "vector umulh if fit_u24"),
    ROW("(umulh (shr x 7) (shr y 8))", "vector umulh"),
    ROW("(smulh x y)", "vector smulh"),
    ROW("(ucmp.lt (add x y) x)", "vector ucmp if is_carry_out"),
    ROW("(ucmp.lt (add x y) y)", "vector ucmp if is_carry_out"),
    ROW("(ucmp.le (add x y) x)", "vector ucmp"),
    ROW("(ucmp.lt (add x y) z)", "vector ucmp"),
    ROW("(ucmp.lt (add (shl x 3) y) y)", "vector ucmp"),
    ROW("(ucmp.lt (add (shr x 16) y) y)", "vector ucmp"),
    ROW("(ucmp.lt (decoy 0 (add x y)) (add x y))", "vector ucmp"),
    ROW(BEFORE_BRANCH("(add x y)", "(select (ucmp.lt (add x y) x) y z)"), "!v_add_co"),
    ROW("(ucmp.lt (or x y) x)", "vector ucmp"),
    {"(lanes_below_lo x y)", "vector lanes_below_lo", .meaning = "(add (popcount (ubfe x 0 lane)) y)"},
    {"(lanes_below_hi x y)", "vector lanes_below_hi", .meaning = "y"},
};

static const KernelCase logic[] = {
    ROW("(and x y)", "vector and"),
    ROW("(and (not x) y)", "vector and of not"),
    ROW("(or x y)", "vector or"),
    ROW("(or (shr x 5) (shl y 27))", "vector or of shr if shifts_meet"),
    ROW("(or (shr x 5) (shl y 26))", "vector or of shl"),
    ROW("(or (shr x 5) (sar y 27))", "vector or"),
    ROW("(or (shr x (decoy 8 z)) (shl y 24))", "vector or of shl"),
    ROW("(or (and x 0xFF0) (and y 0xFFFFF00F))", "vector or of and if masks_complement"),
    ROW("(or (and x 0xFF0) (and y 0xFFFFF00E))", "vector or of and"),
    ROW("(or (and x 0xFF0) (xor y 0xFFFFF00F))", "vector or of and"),
    ROW("(or (and x z) (and y 0xFFFFFFEF))", "vector or of and"),
    ROW("(or (and x 0xFFFFFFEF) (and y z))", "vector or of and"),
    ROW("(or (and x z) (and y (not z)))", "vector or of and if inserts_under_mask"),
    ROW("(or (and y (not x)) (and x z))", "vector or of and if inserts_under_mask"),
    ROW("(or (and x z) (and (not z) (ctz y)))", "vector or of and if inserts_under_mask"),
    ROW("(or (and x z) (and z (not y)))", "vector or of and"),
    ROW("(or (and x z) (and y (ctz z)))", "vector or of and"),
    ROW("(or (and x z) (xor y (not z)))", "vector or of and"),
    ROW("(or (or x y) z)", "vector or of or"),
    ROW("(xor x y)", "vector xor"),
    ROW("(xor (xor x y) z)", "vector xor of xor"),
    ROW("(not x)", "vector not"),
    ROW("(not (xor x y))", "vector not of xor"),
    ROW("(shl x y)", "vector shl"),
    ROW("(shl (add x y) z)", "vector shl of add"),
    ROW("(shl z (add x y))", "vector shl; vector add"),
    ROW("(shr x y)", "vector shr"),
    ROW("(sar x y)", "vector sar"),
    ROW("(ubfe x y z)", "vector ubfe"),
    ROW("(sbfe x y z)", "vector sbfe"),
    ROW("(bfi x y z)", "vector bfi"),
    ROW("(popcount x)", "vector popcount"),
    ROW("(reverse x)", "vector reverse"),
    ROW("(ctz x)", "vector ctz"),
    ROW("(clz x)", "vector clz"),
    ROW("(cls x)", "vector cls"),
    ROW("(fneg x)", "vector fneg"),
    ROW("(fabs x)", "vector fabs"),
    ROW("(select (scmp.le x y) z 5)", "vector scmp; vector select"),
    ROW("(select (fcmp.nlt x y) (fneg z) (fabs x))", "vector fcmp; !vector fneg; !vector fabs"),
    ROW("(umin x y)", "vector umin"),
    ROW("(smin x y)", "vector smin"),
    ROW("(umax x y)", "vector umax"),
    ROW("(smax x y)", "vector smax"),
    ROW("(umin (umin x y) z)", "vector umin of umin"),
    ROW("(smin (smin x y) z)", "vector smin of smin"),
    ROW("(umax (umax x y) z)", "vector umax of umax"),
    ROW("(smax (smax x y) z)", "vector smax of smax"),
    ROW("(umin (umax x 3) -9)", "vector umin of umax if clamps"),
    ROW("(smin (smax x -9) 3)", "vector smin of smax if clamps"),
    ROW("(smin (smax x -3) -9)", "!v_med3"),
    ROW("(umin (umax x (decoy 3 y)) 99)", "vector umin"),
    ROW("(umin (umax x 3) (decoy 99 y))", "vector umin"),
};

static const KernelCase parts[] = {
    ROW("(sub (shr x 24) (sar y 16))", "src0_sel:BYTE_3; src1_sel:WORD_1; sext"),
    ROW("(sub (and x 255) (sbfe y 8 8))", "src0_sel:BYTE_0; src1_sel:BYTE_1"),
    ROW("(ucmp.lt (ubfe x 16 8) (and y 0xFFFF))", "src0_sel:BYTE_2; src1_sel:WORD_0"),
    ROW("(reverse (shr x 16))", "_sdwa"),
    ROW("(s2f (sar x 24))", "_sdwa"),
    ROW("(fmul (s2f (sar x 24)) 2.0)", "_sdwa"),
    ROW("(fsat (s2f (sar x 24)))", "_sdwa; clamp"),
    ROW("(sub (ubfe x 4 8) (ubfe y 8 16))", "!_sdwa"),
    ROW("(sub (and x 0xFE) (shr y 23))", "!_sdwa"),
    ROW("(sub (ubfe x 8 z) (ubfe y z 8))", "!_sdwa"),
    ROW("(sub 1000 (shr x 24))", "!_sdwa"),
    ROW("(xor (shr x 24) 1000)", "!_sdwa"),
    ROW("(smulh (shr x 24) y)", "!_sdwa"),
    ROW("(select (ucmp.lt y z) (shr x 24) y)", "!_sdwa"),
    ROW("(add (shr x 24) " FLAG("(ucmp.lt y z)") ")", "!_sdwa"),
    {"(sub (shr x 24) y)", "!_sdwa", .target = "gfx1100"},
    ROW("(u2f (ubfe x 16 8))", "vector u2f if match_is_byte; ubyte2"),
    ROW("(u2f (sbfe x 16 8))", "vector u2f"),
    ROW("(u2f (shr x 16))", "vector u2f"),
    {"(ucmp.eq (and x 0xFFFF) (shr x 16))", "vector ucmp if compares_halves", .target = "gfx1100"},
    {"(ucmp.ne (sar x 16) (sbfe x 0 16))", "vector ucmp if compares_halves", .target = "gfx1100"},
    {"(ucmp.lt (and x 0xFFFF) (shr x 16))", "vector ucmp", .target = "gfx1100"},
    {"(ucmp.eq (and x 0xFFFF) (shr y 16))", "vector ucmp", .target = "gfx1100"},
    {"(ucmp.eq (and x 0xFFFF) (sar x 16))", "vector ucmp", .target = "gfx1100"},
    {"(ucmp.eq (and x 0xFF) (shr x 16))", "vector ucmp", .target = "gfx1100"},
    {"(ucmp.eq (and x 0xFFFF) (shr x 24))", "vector ucmp", .target = "gfx1100"},
    ROW("(ucmp.eq (and x 0xFFFF) (shr x 16))", "vector ucmp; _sdwa"),
    ROW("(join x y)", "vector join"),
    ROW("(join (shr x 16) (sar y 16))", "vector join; !vector shr; !vector sar"),
    ROW("(join (xor x 0x8000) (shr (xor y 0x80000000) 16))", "vector join"),
    ROW("(join (umin x 65535) (umin y 65535))", "vector join if both_saturate"),
    ROW("(join (umin x 65535) (umin y 65534))", "vector join"),
    ROW("(join (smin (smax x 0) 65535) (umin y 65535))", "vector join if both_saturate"),
    ROW("(join (xor (shr x 1) 65535) (umin y 65535))", "vector join"),
    ROW("(join (smin x 65535) (umin y 65535))", "vector join"),
    ROW("(join " CLAMP_16("x") " " CLAMP_16("y") ")", "vector join if both_saturate_signed"),
    ROW("(join " CLAMP_16("x") " (smin (smax y -32767) 32767))", "vector join"),
    ROW("(join (smin (umax x -32768) 32767) " CLAMP_16("y") ")", "vector join"),
    ROW("(join (xor (smax x -32768) 32767) " CLAMP_16("y") ")", "vector join"),
    ROW("(join (smin (xor x -32768) 32767) " CLAMP_16("y") ")", "vector join"),
};

/* What the matcher may absorb. */
static const KernelCase absorption[] = {
    ROW("(add (add x y) z)", "vector add of add"),
    ROW("(add z (xor x y))", "vector add of xor"),
    ROW("(add (xor x y) (not z))", "vector add of xor"),
    ROW("(mul (add (xor x y) z) (xor x y))", "vector add; vector xor"),
    ROW("(add (xor x y) (xor z 5))", "v_xad[^\n]* 5, "),
    ROW("(add (xor x z) (fneg (xor x y)))", "vector fneg; vector add of xor"),
    ROW(BEFORE_BRANCH("(xor x y)", "(add (xor x y) z)"), "!vector add of xor"),
    {"(add (xor x y) z)", "vector add of xor", .units = "ssv"},
    {"(add (xor x y) z)", "scalar xor; scalar add", .units = "sss"},
    {"(add (xor (u2f x) y) z)", "vector add of xor", .units = "sss"},
    {"(add (xor x y) z)", "vector add of xor", .units = "vss"},
    {"(add (shl x 2) (add y (sub z 1000)))", "v_lshl_add", .units = "vss"},
};

static const KernelCase scalars[] = {
    SCALAR("(add x y)", "scalar add"),
    SCALAR("(add (add x y) " FLAG("(ucmp.lt x z)") ")", "scalar add of add if match_adds_carry"),
    SCALAR("(add x " FLAG("(ucmp.eq y 0)") ")", "scalar add of select if match_is_carry"),
    SCALAR("(add x " FLAG("(ucmp.eq (and y z) 0)") ")", "s_cmp_eq"),
    SCALAR("(add (shl 1 x) -1)", "scalar add of shl if match_is_low_mask"),
    SCALAR("(add (shl x 1) y)", "scalar add of shl if is_short_shift"),
    SCALAR("(add (shl x 4) y)", "s_lshl4_add"),
    SCALAR("(add (shl x 5) y)", "scalar add; scalar shl"),
    SCALAR("(add (shl x (decoy 2 z)) y)", "scalar add; scalar shl"),
    SCALAR("(sub x y)", "scalar sub"),
    SCALAR("(mul x y)", "scalar mul"),
    SCALAR("(umulh x y)", "scalar umulh"),
    SCALAR("(smulh x y)", "scalar smulh"),
    SCALAR("(and x y)", "scalar and"),
    SCALAR("(and x (not y))", "scalar and of not"),
    SCALAR("(or x y)", "scalar or"),
    SCALAR("(or x (not y))", "scalar or of not"),
    SCALAR("(xor x y)", "scalar xor"),
    SCALAR("(not x)", "scalar not"),
    SCALAR("(not (and x y))", "scalar not of and"),
    SCALAR("(not (or x y))", "scalar not of or"),
    SCALAR("(not (xor x y))", "scalar not of xor"),
    SCALAR("(shr x y)", "scalar shr"),
    SCALAR("(sar x y)", "scalar sar"),
    SCALAR("(umin x y)", "scalar umin"),
    SCALAR("(umax x y)", "scalar umax"),
    SCALAR("(smin x y)", "scalar smin"),
    SCALAR("(smax x (sub 0 x))", "scalar smax of sub if is_own_negation"),
    SCALAR("(smax x (sub 1 x))", "scalar smax"),
    SCALAR("(smax x (sub 0 y))", "scalar smax"),
    SCALAR("(ubfe x 3 7)", "scalar ubfe"),
    SCALAR("(sbfe x 3 7)", "scalar sbfe"),
    SCALAR("(join x y)", "scalar join"),
    SCALAR("(popcount x)", "scalar popcount"),
    SCALAR("(reverse x)", "scalar reverse"),
    SCALAR("(ctz x)", "scalar ctz"),
    SCALAR("(clz x)", "scalar clz"),
    SCALAR("(cls x)", "scalar cls"),
    SCALAR("(fneg x)", "scalar fneg"),
    SCALAR("(fabs x)", "scalar fabs"),
    SCALAR("(select (ucmp.lt x y) z 1000)", "scalar select"),
    SCALAR("(select (scmp.lt x y) 2000 1000)", "s_cmp_lt_i32"),
    {"(select (ucmp.lt x y) z 7)", "scalar ucmp", .units = "ssv"},
    {"(select (scmp.lt x y) z 7)", "scalar scmp", .units = "ssv"},
};

static const KernelCase conditions[] = {
    SCALAR("(select (ucmp.ne (and x 4) 0) y z)", "s_bitcmp1; !s_and; !s_cmp"),
    SCALAR("(select (ucmp.eq (and x 0x80000000) 0) y z)", "s_bitcmp0; !s_and; !s_cmp"),
    SCALAR("(select (ucmp.eq (and x 4) 4) y z)", "s_bitcmp1"),
    SCALAR("(add y " FLAG("(ucmp.eq (and x 4) 0)") ")", "s_bitcmp0"),
    SCALAR("(add y " FLAG("(ucmp.ne (and x 6) 0)") ")", "!s_cmp"),
    SCALAR("(select (ucmp.eq (and x 6) 0) y z)", "s_and; !s_cmp"),
    SCALAR("(select (ucmp.ne (or (shr x 30) (shr y 31)) 0) y z)", "s_or; !s_cmp"),
    SCALAR("(select (ucmp.eq (and x 6) 6) y z)", "s_cmp_eq"),
    SCALAR("(select (scmp.gt (and x y) 0) y z)", "s_cmp_gt_i32"),
    SCALAR("(select (ucmp.eq (and x 4) 0) (and x 4) z)", "!s_bitcmp; !s_cmp"),
    SCALAR("(select (ucmp.ne (and x (decoy 4 y)) 0) y z)", "!s_bitcmp; !s_cmp"),
    SCALAR("(select (ucmp.eq (and x 6) 0) (add y z) z)", "!s_cmp"),
    SCALAR("(select (ucmp.ne (or x y) 0) (add y z) z)", "!s_cmp"),
    SCALAR("(add " FLAG("(ucmp.ne (and x 6) 0)") " (xor y z))", "!s_cmp"),
    SCALAR("(select (ucmp.eq (shr x 30) 0) y z)", "!s_cmp"),
    SCALAR("(select (ucmp.eq (mul x y) 0) y z)", "s_cmp"),
    SCALAR("(add z " FLAG("(ucmp.lt (add x y) x)") ")", "!s_cmp"),
    SCALAR("(select (and (ucmp.lt x y) (ucmp.lt y z)) x z)", "!exec"),
    SCALAR("(select (or (ucmp.lt x y) (ucmp.lt y z)) x z)", "!exec"),
    SCALAR("(select (xor (ucmp.lt x y) (ucmp.lt y z)) x z)", "mask xor"),
    {"(and (ucmp.lt x y) (ucmp.lt x z))", "mask and of ucmp if is_scalar_test", .units = "ssv"},
    {"(and (scmp.lt x y) (ucmp.lt x z))", "mask and of scmp if is_scalar_test", .units = "ssv"},
    {"(or (ucmp.lt x y) (ucmp.lt x z))", "mask or of ucmp if is_scalar_test", .units = "ssv"},
    {"(or (scmp.lt x y) (ucmp.lt x z))", "mask or of scmp if is_scalar_test", .units = "ssv"},
    ROW("(and (ucmp.lt x y) (scmp.lt x z))", "mask and"),
    ROW("(or (ucmp.lt x y) (scmp.lt x z))", "mask or"),
#define KEPT(mask) "(xor " mask " (scmp.lt x y))" /* a select would swap its arms in place of a not */
#define EITHER "(xor (ucmp.lt x y) (ucmp.lt x z))"
    ROW("(and (not " EITHER ") (scmp.lt y z))", "mask and of not"),
    ROW("(or (not " EITHER ") (scmp.lt y z))", "mask or of not"),
    ROW(KEPT("(not " EITHER ")"), "mask not of xor"),
    ROW(KEPT("(not (and (ucmp.lt x y) (ucmp.lt x z)))"), "mask not of and"),
    ROW(KEPT("(not (or (ucmp.lt x y) (ucmp.lt x z)))"), "mask not of or"),
    ROW(KEPT("(not (select (ucmp.lt y z) (ucmp.lt x y) (ucmp.lt x z)))"), "mask not; mask select"),
    {"(select (ucmp.lt x y) (ucmp.lt x z) (scmp.lt y z))", "mask select if has_uniform_condition", .units = "ssv"},
    {"(select (ucmp.lt x y) (ucmp.lt x z) (scmp.lt y z))", "mask select if has_uniform_condition", .units = "uuv"},
};

#define BRANCH(condition) "(if " condition " (mul x y) z)"
#define FOUR_TESTS "(and (or (and (ucmp.lt x y) (ucmp.lt y z)) (scmp.lt x z)) (scmp.lt x y))"

/* Tests that are scalar branch one by one, and need no masks. */
static const KernelCase branches[] = {
    SCALAR(BRANCH("(ucmp.lt x y)"), "!s_cselect"),
    SCALAR(BRANCH("(or " FOUR_TESTS " (ucmp.eq x z))"), "!s_cselect"),
    SCALAR(BRANCH("(and (or " FOUR_TESTS " (ucmp.eq x z)) (ucmp.ne y z))"), "!cbranch.*cbranch"),
    SCALAR(BRANCH(EITHER), "!cbranch.*cbranch"),
    SCALAR(BRANCH("(and " EITHER " (scmp.lt y z))"), "!cbranch.*cbranch"),
    SCALAR(BRANCH("(and (scmp.lt y z) " EITHER ")"), "!cbranch.*cbranch"),
    SCALAR("(select " FOUR_TESTS " x " BRANCH(FOUR_TESTS) ")", "!cbranch.*cbranch"),
    {BRANCH("(and (ucmp.lt x y) (scmp.lt y z))"), "exec_lo[^\n]*if; !cbranch.*cbranch", .units = "ssu"},
    {BRANCH("(ucmp.lt x y)"), "vector ucmp; !saveexec|cmpx", .units = "uus"},
};

#define BY_AXIS(x, y, z) "(select (fcmp.ge (fabs z) (fmax (fabs x) (fabs y))) " z " (select (fcmp.ge (fabs y) (fabs x)) " y " " x "))"
#define BY_SIGN(axis, positive, negative) "(select (fcmp.lt " axis " 0) " negative " " positive ")"

static const KernelCase floats[] = {
    ROW("(fadd x y)", "vector fadd"),
    ROW("(fmul x y)", "vector fmul"),
    ROW("(fma x y z)", "vector fma"),
    ROW("(fadd (fmul x y) z)", "vector fadd of fmul if match_may_fuse"),
    ROW("(fadd z (fneg (fmul x y)))", "vector fadd of fmul if match_may_fuse; !v_mul"),
    ROW("(fadd (fneg (fabs x)) (fabs (fneg y)))", "vector fadd; !vector fneg; !vector fabs"),
    ROW("(fadd.exact (fmul x y) z)", "vector fadd"),
    ROW("(fadd (fmul.exact x y) z)", "vector fadd"),
    ROW("(fmin (fadd (fmul x y) z) (fadd (fmul x y) x))", "!v_mul"),
    ROW("(fmin (fmin (fadd (fmul x y) z) (fadd (fmul x y) x)) (fadd (fmul x y) y))", "!v_fma"),
    ROW("(fmin (fadd (fadd (fmul x y) (fmul y z)) x) (fmul y z))", "v_fma"),
    ROW("(fmin (fadd (fneg (fmul x y)) z) (fadd (fneg (fmul x y)) x))", "!v_mul"),
    ROW("(fmin (fmin (fadd (fneg (fmul x y)) z) (fadd (fneg (fmul x y)) x)) (fadd (fneg (fmul x y)) y))", "!v_fma"),
    ROW("(fmin (fadd (fmul x y) (fmul z 4.0)) (fmul z 4.0))", "!v_fma[^\n]*4\\.0"),
    ROW("(fmin (fadd (fmul x y) (fmul z 4.0)) (fmax (fmul x y) (fmul z 4.0)))", "v_fma[^\n]*4\\.0"),
    ROW("(fmul (fadd x y) (decoy 2.0 z))", "vector fmul"),
    ROW("(fadd (fsat (decoy 0 (fadd x y))) (fadd x y))", "vector fsat"),
    ROW("(fneg (fmul x y))", "vector fneg of fmul if has_one_use"),
    ROW("(xor (fneg (fmul x y)) (shr (fmul x y) 23))", "vector fneg"),
    ROW("(fmul (fadd x y) 2.0)", "vector fmul if producer_can_scale; mul:2"),
    ROW("(fmul (fadd (fmul x y) z) 4.0)", "mul:4"),
    ROW("(fmul (rcp x) 0.5)", "div:2"),
    ROW("(fadd (fmul (fadd x y) 2.0) z)", "mul:2; !v_fma"),
    ROW("(fmul (fadd x y) 8.0)", "vector fmul"),
    ROW("(fmul x 2.0)", "vector fmul"),
    ROW("(fmul (fabs x) 2.0)", "vector fmul"),
    ROW("(fmul (fsat (fadd x y)) 2.0)", "vector fmul"),
    ROW("(fmul (fmul.steady (fadd x y) 2.0) 2.0)", "vector fmul"),
    ROW("(fmul.exact (fadd x y) 2.0)", "vector fmul"),
    ROW("(fmin (fmul (fadd x y) 2.0) (fadd x y))", "vector fmul"),
    ROW("(fsat (fmul (fadd x y) 0.5))", "vector fsat if producer_can_clamp; div:2"),
    ROW("(fsat (fneg (fmul x y)))", "vector fsat if producer_can_clamp"),
    ROW("(fsat x)", "vector fsat"),
    ROW("(fsat (fneg x))", "vector fsat"),
    ROW("(fadd (fsat (fadd x y)) (fadd x y))", "vector fsat"),
    ROW("(fmin x y)", "vector fmin"),
    ROW("(fmax x y)", "vector fmax"),
    ROW("(fmin (fmin x y) z)", "vector fmin of fmin"),
    ROW("(fmax (fmax x y) z)", "vector fmax of fmax"),
    ROW("(fmin (fmax x -2.0) 3.0)", "vector fmin of fmax if clamps"),
    ROW("(fmin (fmax x -3.0) -2.0)", "vector fmin of fmax if clamps"),
    ROW("(fmin (fmax x 3.0) 3.0)", "vector fmin of fmax if clamps"),
    ROW("(fmin (fmax x 3.0) -2.0)", "vector fmin"),
    ROW("(floor x)", "vector floor"),
    ROW("(ceil x)", "vector ceil"),
    ROW("(trunc x)", "vector trunc"),
    ROW("(round_even x)", "vector round_even"),
    ROW("(fract x)", "vector fract"),
    ROW("(rcp x)", "vector rcp"),
    ROW("(rsq x)", "vector rsq"),
    ROW("(sqrt x)", "vector sqrt"),
    ROW("(exp2 x)", "vector exp2"),
    ROW("(log2 x)", "vector log2"),
    ROW("(sin (fmul x 0.3))", "vector sin"),
    ROW("(cos (fmul x 0.3))", "vector cos"),
    ROW("(ldexp x (f2s y))", "vector ldexp; vector f2s"),
    ROW("(frexp_mant x)", "vector frexp_mant"),
    ROW("(s2f (frexp_exp x))", "vector frexp_exp; vector s2f"),
    ROW("(u2f (f2u x))", "vector f2u"),
    ROW("(s2f (f2s (floor x)))", "vector f2s of floor"),
    {"(cube_major x y z)", "vector cube_major", .meaning = "(fmul " BY_AXIS("x", "y", "z") " 2.0)"},
    {"(cube_face x y z)", "vector cube_face",
     .meaning = BY_AXIS(BY_SIGN("x", "0.0", "1.0"), BY_SIGN("y", "2.0", "3.0"), BY_SIGN("z", "4.0", "5.0"))},
    {"(cube_s x y z)", "vector cube_s", .meaning = BY_AXIS(BY_SIGN("x", "(fneg z)", "z"), "x", BY_SIGN("z", "x", "(fneg x)"))},
    {"(cube_t x y z)", "vector cube_t", .meaning = BY_AXIS("(fneg y)", BY_SIGN("y", "z", "(fneg z)"), "(fneg y)")},
    ROW("(half_to_float (shr (pack_halves x (fneg y)) 16))", "vector pack_halves"),
    {"(half_to_float (pack_colours.halves x y))", "vector pack_colours", .meaning = "x"},
};

static const KernelCase doubles[] = {
    ROW("(fadd dx dy)", "double fadd; vector to_double; double from_double"),
    ROW("(fadd (fmul dx dy) (fneg dz))", "double fadd of fmul if match_may_fuse"),
    ROW("(fadd.exact (fmul dx dy) dz)", "double fadd; double fmul"),
    ROW("(fmin (fadd (fmul dx dy) dz) (fadd (fmul dx dy) dx))", "!v_fma"),
    ROW("(fma dx dy dz)", "double fma"),
    ROW("(fmin dx dy)", "double fmin"),
    ROW("(fmax dx dy)", "double fmax"),
    ROW("(select (fcmp.lt dx dy) x z)", "double fcmp"),
    ROW("(select (or (fcmp.lt dx dz) (fcmp.lt dy dz)) x y)", "mask or; !v_min"),
    ROW("(floor dx)", "double floor"),
    ROW("(ceil dx)", "double ceil"),
    ROW("(trunc dx)", "double trunc"),
    ROW("(round_even dx)", "double round_even"),
    ROW("(fract dx)", "double fract"),
    ROW("(rcp dx)", "double rcp"),
    ROW("(rsq dx)", "double rsq"),
    ROW("(ldexp dx (f2s y))", "double ldexp"),
    ROW("(frexp_mant dx)", "double frexp_mant"),
    ROW("(s2f (frexp_exp dx))", "double frexp_exp"),
    ROW("(s2f (f2s dx))", "v_cvt_i32_f64"),
    ROW("(u2f (f2u dx))", "v_cvt_u32_f64"),
};

#define LOW(x) "(half_to_float " x ")"
#define HIGH(x) "(half_to_float (shr " x " 16))"
#define SMALL "(u2f (and z 7))"
#define HALF(x) "(and (to_half " x ") 0xFFFF)"

static const KernelCase halves[] = {
    ROW("(half_add x y)", "vector half_add"),
    ROW("(half_mul x y)", "vector half_mul"),
    ROW("(half_fma x y z)", "vector half_fma"),
    ROW("(half_min x y)", "vector half_min"),
    ROW("(half_max x y)", "vector half_max"),
    ROW("(half_min (half_max x 0) 0x3C003C00)", "vector half_min of half_max if match_saturates_halves; v_pk_max[^\n]*clamp"),
    ROW("(half_min (half_max (half_add x y) 0) 0x3C003C00)", "v_pk_add[^\n]*clamp; !v_pk_max"),
    ROW("(half_min (half_max (half_fma x y z) 0) 0x3C003C00)", "v_pk_fma[^\n]*clamp; !v_pk_max"),
    ROW("(half_min (half_max (half_min x y) 0) 0x3C003C00)", "v_pk_max[^\n]*clamp"),
    ROW("(half_min (half_max (xor x 0x100) 0) 0x3C003C00)", "v_pk_max[^\n]*clamp"),
    ROW("(half_mul (half_min (half_max (half_add x y) 0) 0x3C003C00) (half_add x y))", "v_pk_max[^\n]*clamp"),
    ROW("(and (half_min.low (half_max.low x 0x10000) 0x3C00) 0xFFFF)", "clamp"),
    ROW("(and (half_min (half_max.low x 0) 0x3C003C00) 0xFFFF)", "!clamp"),
    ROW("(and (half_min.low (half_max.low x 0) 0xBC00) 0xFFFF)", "!clamp"),
    ROW("(half_min (half_max x 0x38000000) 0x3C003C00)", "!clamp"),
    ROW("(half_min (half_max x 0) 0x3C00)", "!clamp"),
    ROW("(half_min (half_max x (decoy 0 y)) 0x3C003C00)", "!clamp"),
    ROW("(half_min (half_max x 0) (decoy 0x3C003C00 y))", "!clamp"),
    ROW("(half_min.exact (half_max x 0) 0x3C003C00)", "!clamp"),
    ROW("(half_add (join (xor y 0x8000) (shr z 16)) x)", "neg_lo; !vector xor"),
    ROW("(half_add (half_mul x y) z)", "vector half_add of half_mul if may_fuse_halves"),
    ROW("(half_add.exact (half_mul x y) z)", "vector half_add"),
    ROW("(and (half_add.low (half_mul x y) (shr z 16)) 0xFFFF)", "vector half_add of half_mul if may_fuse_halves; !vector shr"),
    ROW("(and (half_add (half_mul.low x y) z) 0xFFFF)", "vector half_add"),
    ROW("(half_add (xor x 0x8000) (join (shr y 16) y))", "neg_lo; !vector xor; !vector join"),
    ROW("(half_add (xor x 0x80000000) (join y z))", "neg_hi; vector join"),
    ROW("(half_add (xor x 0x8100) y)", "vector xor"),
    ROW(LOW("x"), "vector half_to_float"),
    ROW(HIGH("x"), "vector half_to_float if match_is_high_half"),
    ROW("(fadd (fmul " LOW("x") " " HIGH("y") ") " SMALL ")", "vector fadd of fmul if match_has_half; !v_cvt_f32_f16"),
    ROW("(fadd (fneg (fmul (fabs " LOW("(xor x 0x8000)") ") " SMALL ")) (fneg " LOW("(xor y 0x8000)") "))", "v_fma_mix; !v_cvt_f32_f16"),
    ROW("(fadd.exact (fmul " LOW("x") " " SMALL ") 3.0)", "vector fmul if match_has_half; vector fadd"),
    ROW("(fadd (fneg " LOW("x") ") " SMALL ")", "vector fadd if match_has_half"),
    ROW("(fma " LOW("x") " " SMALL " 1.0)", "vector fma if match_has_half; !s_mov"),
    ROW("(fmul (fadd " LOW("x") " " SMALL ") 2.0)", "!mul:2"),
    ROW(HALF("(fmul " LOW("x") " " SMALL ")"), "vector to_half if match_is_mixed"),
    ROW(HALF("(fmul.steady " LOW("x") " " SMALL ")"), "vector to_half"),
    ROW(HALF("(fsat (fmul " LOW("x") " " SMALL "))"), "vector to_half"),
    ROW("(xor " HALF("(fmul " LOW("x") " " SMALL ")") " (fmul " LOW("x") " " SMALL "))", "vector to_half"),
    ROW(HALF("(floor " LOW("x") ")"), "vector to_half"),
    ROW(HALF("(rcp " LOW("x") ")"), "vector to_half of rcp if match_takes_half"),
    ROW(HALF("(rsq " LOW("x") ")"), "vector to_half of rsq if match_takes_half"),
    ROW(HALF("(sqrt " LOW("x") ")"), "vector to_half of sqrt if match_takes_half"),
    ROW(HALF("(sqrt.exact " LOW("x") ")"), "vector to_half"),
    ROW(HALF("(sqrt (floor " LOW("x") "))"), "vector to_half"),
};

/* Where NaNs, denormals and the sign of zero count. */
static const KernelCase exact_floats[] = {
    ROW("(fsat.exact (fadd.exact x y))", "clamp"),
    ROW("(fmin.exact (fmax.exact x -2.0) 3.0)", "v_med3"),
    ROW("(fmul.exact (fadd.exact x y) 2.0)", "!mul:2"),
    ROW("(fadd.exact (fneg (fmul.exact x y)) z)", "!v_fma"),
    ROW("(or (fcmp.lt x z) (fcmp.lt y z))", "v_min"),
    ROW("(and (fcmp.ngt x z) (fcmp.ngt y z))", "v_max"),
    ROW("(and (fcmp.lt x z) (fcmp.lt y z))", "!v_max; !v_min"),
};

/* Without modifiers, a double's change of sign is an instruction. */
static const KernelCase switched_off[] = {
    ROW("(add (add x y) z)", "!v_add3"),
    ROW("(mul (shr x 8) (shr y 8))", "!u24"),
    ROW("(sub (shr x 24) y)", "!_sdwa"),
    ROW("(select (ucmp.lt x y) (fneg x) z)", "vector fneg"),
    ROW("(join (shr x 16) y)", "vector shr"),
    SCALAR("(select (ucmp.ne (and x 4) 0) y z)", "!s_bitcmp"),
    ROW("(fadd (fneg dx) (fabs dy))", "double fneg; double fabs"),
};
/* clang-format on */

#define GROUPS(X)            \
    X(sums, ANY_BITS)        \
    X(logic, ANY_BITS)       \
    X(parts, ANY_BITS)       \
    X(absorption, ANY_BITS)  \
    X(scalars, ANY_BITS)     \
    X(conditions, ANY_BITS)  \
    X(branches, ANY_BITS)    \
    X(floats, SHORT_FLOATS)  \
    X(doubles, SHORT_FLOATS) \
    X(halves, SHORT_HALVES)  \
    X(exact_floats, ANY_FLOATS)

#define GROUP_TEST(cases, numbers)       \
    IR_TEST(patterns, select_##cases)    \
    {                                    \
        KERNEL_CHECK(b, cases, numbers); \
    }
GROUPS(GROUP_TEST)

static bool is_named(const char *row)
{
#define LOOK_IN(cases, numbers)                  \
    for (size_t i = 0; i < COUNT_OF(cases); i++) \
        if (kernel_names(&(cases)[i], row))      \
            return true;
    GROUPS(LOOK_IN)
    LOOK_IN(switched_off, )
    return false;
}

/* A case that names a row fails unless that row's instruction is in the code that it runs. */
IR_TEST(patterns, each_row_has_a_case)
{
    for (const NamedTable *table = pattern_tables; table < pattern_tables + PATTERN_TABLE_COUNT; table++)
        for (IrOp op = 0; op < IR_OP_COUNT; op++)
            for (const Pattern *row = (*table->rows)[op]; row; row = row->inner || row->when ? row + 1 : NULL) {
                const char *name = pattern_name(b->context, table, op, row);
                cr_expect(is_named(name), "no case hits \"%s\"", name);
            }
}

IR_TEST(patterns, respect_the_float_mode)
{
    static const struct {
        KernelCase c;
        FloatMode mode;
        Numbers numbers;
    } cases[] = {
        {ROW("(fmul (fadd x y) 2.0)", "!mul:2"), {.keeps_32_bit_denormals = true}, SHORT_FLOATS},
        {ROW("(fadd (fmin (fmax x 2) 1) y)", "!v_med3"), {.keeps_32_bit_denormals = true}, SHORT_FLOATS},
        {ROW(HALF("(rcp " LOW("0x4000") ")"), "!v_rcp_f16"), {.keeps_32_bit_denormals = true}, SHORT_HALVES},
        {ROW(HALF("(rcp " LOW("x") ")"), "!v_rcp_f16"), {.truncates[FLOATS_32] = true}, SHORT_HALVES},
        {ROW(HALF("(rcp " LOW("x") ")"), "!v_rcp_f16"), {.truncates[FLOATS_16_AND_64] = true}, SHORT_HALVES},
        {ROW(HALF("(fmul " LOW("x") " " SMALL ")"), "!mixlo"), {.flushes_other_denormals = true}, SHORT_HALVES},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(kernel_run(b, &cases[i].c, (KernelOptions){cases[i].numbers, .float_mode = cases[i].mode}),
                         "");
}

static void forget_halves(Builder *b, Value result)
{
    (void)result;
    b->shader->has_halves = false;
}

IR_TEST(patterns, mix_precisions_only_in_a_shader_with_16_bit_floats)
{
    KernelCase c = ROW("(fmul " LOW("x") " " SMALL ")", "!v_fma_mix");
    cr_expect_str_eq(kernel_run(b, &c, (KernelOptions){SHORT_HALVES, .meddle = forget_halves}), "");
}

IR_TEST(patterns, have_an_off_switch)
{
    for (const KernelCase *c = switched_off; c < switched_off + COUNT_OF(switched_off); c++) {
        KernelOptions options = {strstr(c->expression, "dx") ? SHORT_FLOATS : ANY_BITS,
                                 .debug.disabled = 1U << OPT_PATTERNS};
        cr_expect_str_eq(kernel_run(b, c, options), "");
    }
}

/* Demanded bits may leave such operands too. */
IR_TEST(patterns, do_not_count_on_the_folds)
{
    static const KernelCase cases[] = {
        SCALAR("(add (shl x 0) y)", "scalar add"),
        SCALAR("(select (ucmp.ne (or x 4) 0) y z)", "!s_bitcmp"),
        ROW("(or (shr x 0) (shl y 32))", "!v_alignbit"),
        {"(ucmp.eq (and x 0xFFFF) (ubfe x 0 16))", "vector ucmp", .target = "gfx1100"},
        SCALAR(BRANCH(FOUR_TESTS), "!cbranch.*cbranch"),
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(
            kernel_run(b, &cases[i], (KernelOptions){.debug.disabled = 1U << OPT_FOLD | 1U << OPT_BRANCHES}), "");
}
