/* The vector ALU on 16 bits: alone, packed in pairs, mixed with floats, and in dot products. */
#include "tests/sim/isa/vector_rows.h"

/* The factors are fields of `width` bits. */
static int64_t dot(Value a, Value b, unsigned width, bool a_is_signed, bool b_is_signed)
{
    int64_t sum = 0;
    for (unsigned at = 0; at < 32; at += width) {
        int64_t x = field(a.u, at + width - 1, at), y = field(b.u, at + width - 1, at);
        sum += (a_is_signed ? sign_extend(x, width) : x) * (b_is_signed ? sign_extend(y, width) : y);
    }
    return sum;
}

static double dot_halves(Value a, Value b, float addend)
{
    return (double)sim_from_half(a.u) * sim_from_half(b.u) +
           (double)sim_from_half(a.u >> 16) * sim_from_half(b.u >> 16) + addend;
}

static uint32_t saturate_bytes(Value pair)
{
    return (uint32_t)(confine((int16_t)pair.u, 0, 255) | confine(pair.i >> 16, 0, 255) << 8);
}

/* clang-format off */
#define HALF_RESULTS(X) \
    X(0x132, v_add_f16,        "h:hh",  0,              (double)a.f + b.f) \
    X(0x133, v_sub_f16,        "h:hh",  0,              (double)a.f - b.f) \
    X(0x134, v_subrev_f16,     "h:hh",  0,              (double)b.f - a.f) \
    X(0x135, v_mul_f16,        "h:hh",  0,              (double)a.f * b.f) \
    X(0x136, v_fmac_f16,       "h:hhh", ACCUMULATES,    fma(a.f, b.f, c.f)) \
    X(0x137, v_fmamk_f16,      "h:hhh", LITERAL_FACTOR, fma(a.f, b.f, c.f)) \
    X(0x138, v_fmaak_f16,      "h:hhh", LITERAL_ADDEND, fma(a.f, b.f, c.f)) \
    X(0x139, v_max_f16,        "h:hh",  0,              sim_max(a.f, b.f, alu->mode)) \
    X(0x13a, v_min_f16,        "h:hh",  0,              sim_min(a.f, b.f, alu->mode)) \
    X(0x13b, v_ldexp_f16,      "h:hs",  0,              ldexp(a.f, (int)confine(b.i, -64, 64))) \
    X(0x18a, v_cvt_f16_f32,    "h:f",   0,              a.f) \
    X(0x1d0, v_cvt_f16_u16,    "h:w",   0,              a.u) \
    X(0x1d1, v_cvt_f16_i16,    "h:s",   0,              a.i) \
    X(0x1d4, v_rcp_f16,        "h:h",   QUARTER_RATE,   1.0 / a.f) \
    X(0x1d5, v_sqrt_f16,       "h:h",   QUARTER_RATE,   sqrt((double)a.f)) \
    X(0x1d6, v_rsq_f16,        "h:h",   QUARTER_RATE,   1 / sqrt((double)a.f)) \
    X(0x1d7, v_log_f16,        "h:h",   QUARTER_RATE,   log2((double)a.f)) \
    X(0x1d8, v_exp_f16,        "h:h",   QUARTER_RATE,   exp2((double)a.f)) \
    X(0x1d9, v_frexp_mant_f16, "h:h",   0,              ldexpf(a.f, -sim_exponent(a.f))) \
    X(0x1db, v_floor_f16,      "h:h",   0,              floorf(a.f)) \
    X(0x1dc, v_ceil_f16,       "h:h",   0,              ceilf(a.f)) \
    X(0x1dd, v_trunc_f16,      "h:h",   0,              truncf(a.f)) \
    X(0x1de, v_rndne_f16,      "h:h",   0,              roundevenf(a.f)) \
    X(0x1df, v_fract_f16,      "h:h",   0,              sim_fract(a.f, 0x1.ffcp-1)) \
    X(0x1e0, v_sin_f16,        "h:h",   QUARTER_RATE,   sim_sine(a.f, 0)) \
    X(0x1e1, v_cos_f16,        "h:h",   QUARTER_RATE,   sim_sine(a.f, 1)) \
    X(0x34b, v_fma_f16,        "h:hhh", 0,              fma(a.f, b.f, c.f)) \
    X(0x351, v_min3_f16,       "h:hhh", 0,              sim_min(sim_min(a.f, b.f, alu->mode), c.f, alu->mode)) \
    X(0x354, v_max3_f16,       "h:hhh", 0,              sim_max(sim_max(a.f, b.f, alu->mode), c.f, alu->mode)) \
    X(0x357, v_med3_f16,       "h:hhh", 0,              sim_median(a.f, b.f, c.f, alu->mode)) \
    X(0x35f, v_div_fixup_f16,  "h:hhh", 0,              sim_divide_fixup(a.f, b.f, c.f, 32)) \
    X(RDNA3_ONLY(0x260), v_maxmin_f16,   "h:hhh", 0,    sim_min(sim_max(a.f, b.f, alu->mode), c.f, alu->mode)) \
    X(RDNA3_ONLY(0x261), v_minmax_f16,   "h:hhh", 0,    sim_max(sim_min(a.f, b.f, alu->mode), c.f, alu->mode)) \
    X(RDNA3_ONLY(0x266), v_dot2_f16_f16, "h:uuh", 0,    dot_halves(a, b, c.f))

#define OTHER_RESULTS(X) \
    X(0x102, v_dot2c_f32_f16,     "f:uuf", ACCUMULATES, as_bits((float)dot_halves(a, b, c.f))) \
    X(0x10d, v_dot4c_i32_i8,      "i:uui", ACCUMULATES, dot(a, b, 8, true, true) + c.i) \
    X(0x1d2, v_cvt_u16_f16,       "w:h",   0,           sim_to_integer(a.f, 0, UINT16_MAX)) \
    X(0x1d3, v_cvt_i16_f16,       "s:h",   0,           sim_to_integer(a.f, INT16_MIN, INT16_MAX)) \
    X(0x1da, v_frexp_exp_i16_f16, "s:h",   0,           sim_exponent(a.f)) \
    X(0x1e2, v_sat_pk_u8_i16,     "w:u",   0,           saturate_bytes(a)) \
    X(0x1e3, v_cvt_norm_i16_f16,  "s:h",   0,           sim_to_normalised(a.f, -INT16_MAX, INT16_MAX)) \
    X(0x1e4, v_cvt_norm_u16_f16,  "w:h",   0,           sim_to_normalised(a.f, 0, UINT16_MAX)) \
    X(0x303, v_add_nc_u16,        "w:ww",  SATURATES,   a.l + b.l) \
    X(0x304, v_sub_nc_u16,        "w:ww",  SATURATES,   a.l - b.l) \
    X(0x305, v_mul_lo_u16,        "w:ww",  0,           a.l * b.l) \
    X(0x307, v_lshrrev_b16,       "w:ww",  0,           b.u >> a.u % 16) \
    X(0x308, v_ashrrev_i16,       "s:ws",  0,           b.i >> a.u % 16) \
    X(0x309, v_max_u16,           "w:ww",  0,           greatest(a.u, b.u)) \
    X(0x30a, v_max_i16,           "s:ss",  0,           greatest(a.i, b.i)) \
    X(0x30b, v_min_u16,           "w:ww",  0,           least(a.u, b.u)) \
    X(0x30c, v_min_i16,           "s:ss",  0,           least(a.i, b.i)) \
    X(0x30d, v_add_nc_i16,        "s:ss",  SATURATES,   a.i + b.i) \
    X(0x30e, v_sub_nc_i16,        "s:ss",  SATURATES,   a.i - b.i) \
    X(0x314, v_lshlrev_b16,       "w:ww",  0,           b.u << a.u % 16) \
    X(0x340, v_mad_u16,           "w:www", SATURATES,   a.l * b.l + c.l) \
    X(0x352, v_min3_i16,          "s:sss", 0,           least(least(a.i, b.i), c.i)) \
    X(0x353, v_min3_u16,          "w:www", 0,           least(least(a.u, b.u), c.u)) \
    X(0x355, v_max3_i16,          "s:sss", 0,           greatest(greatest(a.i, b.i), c.i)) \
    X(0x356, v_max3_u16,          "w:www", 0,           greatest(greatest(a.u, b.u), c.u)) \
    X(0x358, v_med3_i16,          "s:sss", 0,           median(a.i, b.i, c.i)) \
    X(0x359, v_med3_u16,          "w:www", 0,           median(a.u, b.u, c.u)) \
    X(0x35e, v_mad_i16,           "s:sss", SATURATES,   a.i * b.i + c.i) \
    X(RDNA3_ONLY(0x19c), v_mov_b16,     "w:r",   0,     a.u) \
    X(RDNA3_ONLY(0x1e9), v_not_b16,     "w:w",   0,     ~a.u) \
    X(RDNA3_ONLY(0x1ea), v_cvt_i32_i16, "i:s",   0,     a.i) \
    X(RDNA3_ONLY(0x1eb), v_cvt_u32_u16, "u:w",   0,     a.u) \
    X(RDNA3_ONLY(0x25d), v_cndmask_b16, "w:rrm", 0,     alu->flag ? b.u : a.u) \
    X(RDNA3_ONLY(0x362), v_and_b16,     "w:ww",  0,     a.u & b.u) \
    X(RDNA3_ONLY(0x363), v_or_b16,      "w:ww",  0,     a.u | b.u) \
    X(RDNA3_ONLY(0x364), v_xor_b16,     "w:ww",  0,     a.u ^ b.u) \
    COMPARE_FLOATS(X, 0xc8, 0xe8, f16, "m:hh", f) \
    COMPARE(X, 0x8f, class_f16, "m:hw", bit(b.u, sim_class(a.f, a.u & QUIET_NAN_BIT, 0x1p-14))) \
    COMPARE_ORDER(X, 0x88, i16, "m:ss", i) \
    COMPARE_ORDER(X, 0xa8, u16, "m:ww", u)

#define DOT_PRODUCTS(X) \
    X(0x13, v_dot2_f32_f16, "f:uuf", 0,         as_bits((float)dot_halves(a, b, c.f))) \
    X(0x14, v_dot2_i32_i16, "i:uui", SATURATES, dot(a, b, 16, true, true) + c.i) \
    X(0x15, v_dot2_u32_u16, "u:uuu", SATURATES, dot(a, b, 16, false, false) + c.u) \
    X(0x16, v_dot4_i32_i8,  "i:uui", SATURATES, dot(a, b, 8, true, true) + c.i) \
    X(0x17, v_dot4_u32_u8,  "u:uuu", SATURATES, dot(a, b, 8, false, false) + c.u) \
    X(0x18, v_dot8_i32_i4,  "i:uui", SATURATES, dot(a, b, 4, true, true) + c.i) \
    X(0x19, v_dot8_u32_u4,  "u:uuu", SATURATES, dot(a, b, 4, false, false) + c.u) \
    X(RDNA3_ONLY(0x16), v_dot4_i32_iu8, "i:uui", SATURATES | MIXED_SIGNS, \
      dot(a, b, 8, bit(alu->signs, 0), bit(alu->signs, 1)) + c.i) \
    X(RDNA3_ONLY(0x18), v_dot8_i32_iu4, "i:uui", SATURATES | MIXED_SIGNS, \
      dot(a, b, 4, bit(alu->signs, 0), bit(alu->signs, 1)) + c.i)

HALF_RESULTS(DOUBLE_FUNCTION)
OTHER_RESULTS(INTEGER_FUNCTION)
DOT_PRODUCTS(INTEGER_FUNCTION)
DEFINE_COMPUTE(mix_to_float, as_bits(fmaf(a.f, b.f, c.f)))
DEFINE_COMPUTE(mix_to_half,  as_wide_bits(fmaf(a.f, b.f, c.f)))

#define PAIR(code, name, types, flags, half) {code, #name, types, DO_COMPUTE, PACKED | (flags), half, 0},

const Opcode sim_vop16[] = {
    HALF_RESULTS(ROW)
    OTHER_RESULTS(ROW)
    PAIR(0x13c, v_pk_fmac_f16, "h:hhh", ACCUMULATES, v_fma_f16)
    {0},
};

const Opcode sim_vop3p[] = {
    PAIR(0x00, v_pk_mad_i16,     "s:sss", SATURATES, v_mad_i16)
    PAIR(0x01, v_pk_mul_lo_u16,  "w:ww",  0,         v_mul_lo_u16)
    PAIR(0x02, v_pk_add_i16,     "s:ss",  SATURATES, v_add_nc_i16)
    PAIR(0x03, v_pk_sub_i16,     "s:ss",  SATURATES, v_sub_nc_i16)
    PAIR(0x04, v_pk_lshlrev_b16, "w:ww",  0,         v_lshlrev_b16)
    PAIR(0x05, v_pk_lshrrev_b16, "w:ww",  0,         v_lshrrev_b16)
    PAIR(0x06, v_pk_ashrrev_i16, "s:ws",  0,         v_ashrrev_i16)
    PAIR(0x07, v_pk_max_i16,     "s:ss",  0,         v_max_i16)
    PAIR(0x08, v_pk_min_i16,     "s:ss",  0,         v_min_i16)
    PAIR(0x09, v_pk_mad_u16,     "w:www", SATURATES, v_mad_u16)
    PAIR(0x0a, v_pk_add_u16,     "w:ww",  SATURATES, v_add_nc_u16)
    PAIR(0x0b, v_pk_sub_u16,     "w:ww",  SATURATES, v_sub_nc_u16)
    PAIR(0x0c, v_pk_max_u16,     "w:ww",  0,         v_max_u16)
    PAIR(0x0d, v_pk_min_u16,     "w:ww",  0,         v_min_u16)
    PAIR(0x0e, v_pk_fma_f16,     "h:hhh", 0,         v_fma_f16)
    PAIR(0x0f, v_pk_add_f16,     "h:hh",  0,         v_add_f16)
    PAIR(0x10, v_pk_mul_f16,     "h:hh",  0,         v_mul_f16)
    PAIR(0x11, v_pk_min_f16,     "h:hh",  0,         v_min_f16)
    PAIR(0x12, v_pk_max_f16,     "h:hh",  0,         v_max_f16)
    DOT_PRODUCTS(ROW)
    /* Any source of these may be a half instead. */
    {0x20, "v_fma_mix_f32",   "f:fff", DO_COMPUTE, 0,         mix_to_float, 0},
    {0x21, "v_fma_mixlo_f16", "h:fff", DO_COMPUTE, 0,         mix_to_half,  0},
    {0x22, "v_fma_mixhi_f16", "h:fff", DO_COMPUTE, HIGH_HALF, mix_to_half,  0},
    {0},
};
/* clang-format on */
