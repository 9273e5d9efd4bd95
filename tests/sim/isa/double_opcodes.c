/* The vector ALU on 64-bit floats. */
#include "tests/sim/isa/vector_rows.h"

/* clang-format off */
#define DOUBLE_RESULTS(X) \
    X(0x14c, v_fma_f64,        "d:ddd",  0,            fma(a.d, b.d, c.d)) \
    X(0x160, v_div_fixup_f64,  "d:ddd",  0,            sim_divide_fixup(a.d, b.d, c.d, 64)) \
    X(0x164, v_add_f64,        "d:dd",   0,            a.d + b.d) \
    X(0x165, v_mul_f64,        "d:dd",   0,            a.d * b.d) \
    X(0x166, v_min_f64,        "d:dd",   0,            sim_min_wide(a.d, b.d, alu->mode)) \
    X(0x167, v_max_f64,        "d:dd",   0,            sim_max_wide(a.d, b.d, alu->mode)) \
    X(0x168, v_ldexp_f64,      "d:di",   0,            ldexp(a.d, b.i)) \
    X(0x16e, v_div_scale_f64,  "dm:ddd", 0,            sim_divide_scale(a.d, b.d, c.d, 64, &alu->flag)) \
    X(0x170, v_div_fmas_f64,   "d:eeem", IMPLICIT_VCC, sim_divide_fma(a.d, b.d, c.d, 64, alu->flag)) \
    X(0x184, v_cvt_f64_i32,    "d:i",    0,            a.i) \
    X(0x190, v_cvt_f64_f32,    "d:f",    0,            a.f) \
    X(0x196, v_cvt_f64_u32,    "d:u",    0,            a.u) \
    X(0x197, v_trunc_f64,      "d:d",    0,            trunc(a.d)) \
    X(0x198, v_ceil_f64,       "d:d",    0,            ceil(a.d)) \
    X(0x199, v_rndne_f64,      "d:d",    0,            roundeven(a.d)) \
    X(0x19a, v_floor_f64,      "d:d",    0,            floor(a.d)) \
    X(0x1af, v_rcp_f64,        "d:d",    0,            sim_estimate(1 / a.d)) \
    X(0x1b1, v_rsq_f64,        "d:d",    0,            sim_estimate((double)(1 / sqrtl(a.d)))) \
    X(0x1b4, v_sqrt_f64,       "d:d",    0,            sim_estimate(sqrt(a.d))) \
    X(0x1bd, v_frexp_mant_f64, "d:d",    0,            ldexp(a.d, -sim_exponent(a.d))) \
    X(0x1be, v_fract_f64,      "d:d",    0,            sim_fract(a.d, 0x1.fffffffffffffp-1))

#define OTHER_RESULTS(X) \
    X(0x183, v_cvt_i32_f64,       "i:d", 0, sim_to_integer(a.d, INT32_MIN, INT32_MAX)) \
    X(0x18f, v_cvt_f32_f64,       "f:d", 0, as_bits((float)a.d)) \
    X(0x195, v_cvt_u32_f64,       "u:d", 0, sim_to_integer(a.d, 0, UINT32_MAX)) \
    X(0x1bc, v_frexp_exp_i32_f64, "i:d", 0, sim_exponent(a.d)) \
    COMPARE_FLOATS(X, 0x20, 0x28, f64, "m:dd", d) \
    COMPARE(X, 0xa8, class_f64, "m:eu", bit(b.u, sim_class(a.d, a.q & WIDE_QUIET_NAN_BIT, DBL_MIN)))

DOUBLE_RESULTS(DOUBLE_FUNCTION)
OTHER_RESULTS(INTEGER_FUNCTION)

const Opcode sim_vop64[] = {DOUBLE_RESULTS(ROW) OTHER_RESULTS(ROW) {0}};
/* clang-format on */
