/*
 * The vector ALU on 32 bits. A row is the bare operation on one lane: modifiers, denormals and the bits of a NaN are
 * the same for all, and core/vector.c applies them.
 */
#include "tests/sim/isa/vector_rows.h"

#include <math.h>

static int64_t u24(Value value)
{
    return value.u & 0xffffff;
}

static int64_t i24(Value value)
{
    return sign_extend(value.u, 24);
}

static int64_t with_carry(Alu *alu, int64_t exact)
{
    alu->flag = exact != (uint32_t)exact;
    return exact;
}

static uint64_t add_u64(Alu *alu, uint64_t a, uint64_t b)
{
    alu->flag = a + b < a;
    return a + b;
}

/* The flag is bit 64 of the exact sum. */
static uint64_t add_i64(Alu *alu, int64_t a, int64_t b)
{
    uint64_t sum = add_u64(alu, (uint64_t)a, (uint64_t)b);
    alu->flag ^= (a < 0) != (b < 0);
    return sum;
}

static uint32_t permute_bytes(uint64_t bytes, uint32_t selectors)
{
    uint32_t result = 0;
    for (unsigned at = 0; at < 32; at += 8) {
        unsigned selector = field(selectors, at + 7, at);
        bool fill = selector >= 8 && selector < 12 ? bit(bytes, (selector - 8) * 16 + 15) : selector > 12;
        result |= (selector < 8 ? field(bytes, selector * 8 + 7, selector * 8) : fill * 0xffU) << at;
    }
    return result;
}

static int64_t sum_of_differences(uint32_t a, uint32_t b, unsigned width)
{
    int64_t sum = 0;
    for (unsigned at = 0; at < 32; at += width) {
        int64_t difference = (int64_t)field(a, at + width - 1, at) - field(b, at + width - 1, at);
        sum += greatest(difference, -difference);
    }
    return sum;
}

static int64_t to_i32(double value)
{
    return sim_to_integer(value, INT32_MIN, INT32_MAX);
}

static uint32_t pack_integers(float first, float second, int64_t low, int64_t high)
{
    return pack_halves(sim_to_integer(first, low, high), sim_to_integer(second, low, high));
}

/* The product is rounded to a float first. */
static uint32_t pack_normalised(float first, float second, int64_t low, int64_t high)
{
    return pack_integers(nearbyintf(first * (float)high), nearbyintf(second * (float)high), low, high);
}

static uint16_t truncate_to_half(float value, FloatMode mode)
{
    uint16_t half = sim_to_half(value, ROUND_TOWARD_ZERO);
    return mode.denormals16 & KEEP_OUTPUT_DENORMALS ? half : sim_flush_half(half);
}

/* ACO packs integers with v_pack_b32_f16, so outside IEEE mode even a signalling NaN keeps its bits. */
static uint16_t restore_half(Value half, FloatMode mode)
{
    bool signals = isnan(half.f) && !(half.u & QUIET_NAN_BIT) && !mode.ieee;
    return truncate_to_half(half.f, mode) ^ (signals ? QUIET_NAN_BIT >> 13 : 0);
}

/* The guide does not say how this rounds, so a fraction gives a byte that no rounding would. */
static uint32_t insert_byte(float value, unsigned index, uint32_t word)
{
    uint32_t byte = (uint32_t)sim_to_integer(value, 0, 255);
    if (value > 0 && value < 255 && value != (float)byte)
        byte ^= 0x80;
    return (word & ~(0xffU << index * 8)) | byte << index * 8;
}

/* In Direct3D 9, zero times anything is zero. */
static bool has_zero(Value a, Value b)
{
    return a.f == 0 || b.f == 0;
}

enum { TRANSCENDENTAL = FLUSHES | QUARTER_RATE };

/* clang-format off */
#define INTEGER_RESULTS(X) \
    X(0x101, v_cndmask_b32,        "u:bbm",  0,          alu->flag ? b.u : a.u) \
    X(0x109, v_mul_i32_i24,        "i:ii",   SATURATES,  i24(a) * i24(b)) \
    X(0x10a, v_mul_hi_i32_i24,     "i:ii",   0,          i24(a) * i24(b) >> 32) \
    X(0x10b, v_mul_u32_u24,        "u:uu",   SATURATES,  u24(a) * u24(b)) \
    X(0x10c, v_mul_hi_u32_u24,     "u:uu",   0,          u24(a) * u24(b) >> 32) \
    X(0x111, v_min_i32,            "i:ii",   0,          least(a.i, b.i)) \
    X(0x112, v_max_i32,            "i:ii",   0,          greatest(a.i, b.i)) \
    X(0x113, v_min_u32,            "u:uu",   0,          least(a.u, b.u)) \
    X(0x114, v_max_u32,            "u:uu",   0,          greatest(a.u, b.u)) \
    X(0x116, v_lshrrev_b32,        "u:uu",   0,          b.u >> a.u % 32) \
    X(0x118, v_ashrrev_i32,        "i:ui",   0,          b.i >> a.u % 32) \
    X(0x11a, v_lshlrev_b32,        "u:uu",   0,          b.u << a.u % 32) \
    X(0x11b, v_and_b32,            "u:uu",   0,          a.u & b.u) \
    X(0x11c, v_or_b32,             "u:uu",   0,          a.u | b.u) \
    X(0x11d, v_xor_b32,            "u:uu",   0,          a.u ^ b.u) \
    X(0x11e, v_xnor_b32,           "u:uu",   0,          ~(a.u ^ b.u)) \
    X(0x125, v_add_nc_u32,         "u:uu",   SATURATES,  a.l + b.l) \
    X(0x126, v_sub_nc_u32,         "u:uu",   SATURATES,  a.l - b.l) \
    X(0x127, v_subrev_nc_u32,      "u:uu",   SATURATES,  b.l - a.l) \
    X(0x128, v_add_co_ci_u32,      "um:uum", SATURATES,  with_carry(alu, a.l + b.l + alu->flag)) \
    X(0x129, v_sub_co_ci_u32,      "um:uum", SATURATES,  with_carry(alu, a.l - b.l - alu->flag)) \
    X(0x12a, v_subrev_co_ci_u32,   "um:uum", SATURATES,  with_carry(alu, b.l - a.l - alu->flag)) \
    X(0x12f, v_cvt_pkrtz_f16_f32,  "u:ff",   0,          pack_halves(truncate_to_half(a.f, alu->mode), \
                                                                     truncate_to_half(b.f, alu->mode))) \
    X(0x142, v_mad_i32_i24,        "i:iii",  SATURATES,  i24(a) * i24(b) + c.i) \
    X(0x143, v_mad_u32_u24,        "u:uuu",  SATURATES,  u24(a) * u24(b) + c.u) \
    X(0x148, v_bfe_u32,            "u:uuu",  0,          a.u >> b.u % 32 & low_bits(c.u % 32)) \
    X(0x149, v_bfe_i32,            "i:iuu",  0,          sign_extend((uint64_t)(a.i >> b.u % 32), c.u % 32)) \
    X(0x14a, v_bfi_b32,            "u:uuu",  0,          (a.u & b.u) | (~a.u & c.u)) \
    X(0x14e, v_alignbit_b32,       "u:uuu",  0,          (a.q << 32 | b.q) >> c.u % 32) \
    X(0x14f, v_alignbyte_b32,      "u:uuu",  0,          (a.q << 32 | b.q) >> c.u % 4 * 8) \
    X(0x152, v_min3_i32,           "i:iii",  0,          least(least(a.i, b.i), c.i)) \
    X(0x153, v_min3_u32,           "u:uuu",  0,          least(least(a.u, b.u), c.u)) \
    X(0x155, v_max3_i32,           "i:iii",  0,          greatest(greatest(a.i, b.i), c.i)) \
    X(0x156, v_max3_u32,           "u:uuu",  0,          greatest(greatest(a.u, b.u), c.u)) \
    X(0x158, v_med3_i32,           "i:iii",  0,          median(a.i, b.i, c.i)) \
    X(0x159, v_med3_u32,           "u:uuu",  0,          median(a.u, b.u, c.u)) \
    X(0x15a, v_sad_u8,             "u:uuu",  SATURATES,  sum_of_differences(a.u, b.u, 8) + c.u) \
    X(0x15c, v_sad_u16,            "u:uuu",  SATURATES,  sum_of_differences(a.u, b.u, 16) + c.u) \
    X(0x15d, v_sad_u32,            "u:uuu",  SATURATES,  sum_of_differences(a.u, b.u, 32) + c.u) \
    X(0x15e, v_cvt_pk_u8_f32,      "u:fuu",  0,          insert_byte(a.f, b.u % 4, c.u)) \
    X(0x169, v_mul_lo_u32,         "u:uu",   QUARTER_RATE, a.q * b.q) \
    X(0x16a, v_mul_hi_u32,         "u:uu",   QUARTER_RATE, a.q * b.q >> 32) \
    X(0x16c, v_mul_hi_i32,         "i:ii",   QUARTER_RATE, (int64_t)a.i * b.i >> 32) \
    X(0x176, v_mad_u64_u32,        "qm:uuq", QUARTER_RATE, add_u64(alu, a.q * b.q, c.q)) \
    X(0x177, v_mad_i64_i32,        "lm:iil", QUARTER_RATE, add_i64(alu, (int64_t)a.i * b.i, c.l)) \
    X(0x178, v_xor3_b32,           "u:uuu",  0,          a.u ^ b.u ^ c.u) \
    X(0x181, v_mov_b32,            "u:u",    0,          a.u) \
    X(0x187, v_cvt_u32_f32,        "u:f",    0,          sim_to_integer(a.f, 0, UINT32_MAX)) \
    X(0x188, v_cvt_i32_f32,        "i:f",    0,          to_i32(a.f)) \
    X(0x18c, v_cvt_rpi_i32_f32,    "i:f",    0,          to_i32(floor(a.f + 0.5))) \
    X(0x18d, v_cvt_flr_i32_f32,    "i:f",    0,          to_i32(floorf(a.f))) \
    X(0x1b7, v_not_b32,            "u:u",    0,          ~a.u) \
    X(0x1b8, v_bfrev_b32,          "u:u",    0,          reverse_bits(a.u) >> 32) \
    X(0x1b9, v_ffbh_u32,           "i:u",    0,          leading_zeros(a.q << 32)) \
    X(0x1ba, v_ffbl_b32,           "i:u",    0,          lowest_one(a.u)) \
    X(0x1bb, v_ffbh_i32,           "i:i",    0,          leading_zeros((a.i < 0 ? ~a.q : a.q) << 32)) \
    X(0x1bf, v_frexp_exp_i32_f32,  "i:f",    0,          sim_exponent(a.f)) \
    X(0x1c2, v_movreld_b32,        "u:u",    RELATIVE_RESULT, a.u) \
    X(0x1c3, v_movrels_b32,        "u:u",    RELATIVE_SOURCE, a.u) \
    X(0x1c4, v_movrelsd_b32,       "u:u",    RELATIVE_SOURCE | RELATIVE_RESULT, a.u) \
    X(0x2ff, v_lshlrev_b64,        "q:uq",   ONE_SCALAR, b.q << a.u % 64) \
    X(0x300, v_lshrrev_b64,        "q:uq",   ONE_SCALAR, b.q >> a.u % 64) \
    X(0x301, v_ashrrev_i64,        "l:ul",   ONE_SCALAR, b.l >> a.u % 64) \
    X(0x30f, v_add_co_u32,         "um:uu",  SATURATES,  with_carry(alu, a.l + b.l)) \
    X(0x310, v_sub_co_u32,         "um:uu",  SATURATES,  with_carry(alu, a.l - b.l)) \
    X(0x311, v_pack_b32_f16,       "u:hh",   0,          pack_halves(restore_half(a, alu->mode), \
                                                                     restore_half(b, alu->mode))) \
    X(0x312, v_cvt_pknorm_i16_f16, "u:hh",   0,          pack_normalised(a.f, b.f, -32767, 32767)) \
    X(0x313, v_cvt_pknorm_u16_f16, "u:hh",   0,          pack_normalised(a.f, b.f, 0, 65535)) \
    X(0x319, v_subrev_co_u32,      "um:uu",  SATURATES,  with_carry(alu, b.l - a.l)) \
    X(0x344, v_perm_b32,           "u:uuu",  0,          permute_bytes(a.q << 32 | b.q, c.u)) \
    X(0x345, v_xad_u32,            "u:uuu",  0,          (a.u ^ b.u) + c.u) \
    X(0x346, v_lshl_add_u32,       "u:uuu",  0,          (a.u << b.u % 32) + c.u) \
    X(0x347, v_add_lshl_u32,       "u:uuu",  0,          (a.u + b.u) << c.u % 32) \
    X(0x363, v_bfm_b32,            "u:uu",   0,          low_bits(a.u % 32) << b.u % 32) \
    X(0x364, v_bcnt_u32_b32,       "u:uu",   0,          count_ones(a.u) + b.l) \
    X(0x365, v_mbcnt_lo_u32_b32,   "u:uu",   0,          count_ones(a.q & low_bits(alu->lane)) + b.l) \
    X(0x366, v_mbcnt_hi_u32_b32,   "u:uu",   0,          count_ones(a.q << 32 & low_bits(alu->lane)) + b.l) \
    X(0x368, v_cvt_pknorm_i16_f32, "u:ff",   0,          pack_normalised(a.f, b.f, -32767, 32767)) \
    X(0x369, v_cvt_pknorm_u16_f32, "u:ff",   0,          pack_normalised(a.f, b.f, 0, 65535)) \
    X(0x36a, v_cvt_pk_u16_u32,     "u:uu",   0,          pack_halves(least(a.u, 65535), least(b.u, 65535))) \
    X(0x36b, v_cvt_pk_i16_i32,     "u:ii",   0,          pack_halves(confine(a.i, -32768, 32767), \
                                                                     confine(b.i, -32768, 32767))) \
    X(0x36d, v_add3_u32,           "u:uuu",  0,          a.u + b.u + c.u) \
    X(0x36f, v_lshl_or_b32,        "u:uuu",  0,          a.u << b.u % 32 | c.u) \
    X(0x371, v_and_or_b32,         "u:uuu",  0,          (a.u & b.u) | c.u) \
    X(0x372, v_or3_b32,            "u:uuu",  0,          a.u | b.u | c.u) \
    X(0x373, v_mad_u32_u16,        "u:wwu",  SATURATES,  a.l * b.l + c.l) \
    X(0x375, v_mad_i32_i16,        "i:ssi",  SATURATES,  (int64_t)a.i * b.i + c.i) \
    X(0x376, v_sub_nc_i32,         "i:ii",   SATURATES,  (int64_t)a.i - b.i) \
    X(0x37f, v_add_nc_i32,         "i:ii",   SATURATES,  (int64_t)a.i + b.i) \
    X(RDNA3_ONLY(0x262), v_maxmin_u32,     "u:uuu", 0, least(greatest(a.u, b.u), c.u)) \
    X(RDNA3_ONLY(0x263), v_minmax_u32,     "u:uuu", 0, greatest(least(a.u, b.u), c.u)) \
    X(RDNA3_ONLY(0x264), v_maxmin_i32,     "i:iii", 0, least(greatest(a.i, b.i), c.i)) \
    X(RDNA3_ONLY(0x265), v_minmax_i32,     "i:iii", 0, greatest(least(a.i, b.i), c.i)) \
    X(RDNA3_ONLY(0x306), v_cvt_pk_i16_f32, "u:ff",  0, pack_integers(a.f, b.f, INT16_MIN, INT16_MAX)) \
    X(RDNA3_ONLY(0x307), v_cvt_pk_u16_f32, "u:ff",  0, pack_integers(a.f, b.f, 0, UINT16_MAX))

#define FLOAT_RESULTS(X) \
    X(0x103, v_add_f32,         "f:ff",   0,              a.f + b.f) \
    X(0x104, v_sub_f32,         "f:ff",   0,              a.f - b.f) \
    X(0x105, v_subrev_f32,      "f:ff",   0,              b.f - a.f) \
    X(0x106, v_fmac_legacy_f32, "f:fff",  ACCUMULATES,    has_zero(a, b) ? 0 + c.f : fmaf(a.f, b.f, c.f)) \
    X(0x107, v_mul_legacy_f32,  "f:ff",   0,              has_zero(a, b) ? 0 : a.f * b.f) \
    X(0x108, v_mul_f32,         "f:ff",   0,              a.f * b.f) \
    X(0x10f, v_min_f32,         "f:ff",   0,              sim_min(a.f, b.f, alu->mode)) \
    X(0x110, v_max_f32,         "f:ff",   0,              sim_max(a.f, b.f, alu->mode)) \
    X(0x12b, v_fmac_f32,        "f:fff",  ACCUMULATES,    fmaf(a.f, b.f, c.f)) \
    X(0x12c, v_fmamk_f32,       "f:fff",  LITERAL_FACTOR, fmaf(a.f, b.f, c.f)) \
    X(0x12d, v_fmaak_f32,       "f:fff",  LITERAL_ADDEND, fmaf(a.f, b.f, c.f)) \
    X(0x140, v_fma_legacy_f32,  "f:fff",  0,              has_zero(a, b) ? 0 + c.f : fmaf(a.f, b.f, c.f)) \
    X(0x144, v_cubeid_f32,      "f:fff",  0,              sim_cube(a.f, b.f, c.f).face) \
    X(0x145, v_cubesc_f32,      "f:fff",  0,              sim_cube(a.f, b.f, c.f).s) \
    X(0x146, v_cubetc_f32,      "f:fff",  0,              sim_cube(a.f, b.f, c.f).t) \
    X(0x147, v_cubema_f32,      "f:fff",  0,              sim_cube(a.f, b.f, c.f).major) \
    X(0x14b, v_fma_f32,         "f:fff",  0,              fmaf(a.f, b.f, c.f)) \
    X(0x151, v_min3_f32,        "f:fff",  0,              sim_min(sim_min(a.f, b.f, alu->mode), c.f, alu->mode)) \
    X(0x154, v_max3_f32,        "f:fff",  0,              sim_max(sim_max(a.f, b.f, alu->mode), c.f, alu->mode)) \
    X(0x157, v_med3_f32,        "f:fff",  0,              sim_median(a.f, b.f, c.f, alu->mode)) \
    X(0x15f, v_div_fixup_f32,   "f:fff",  0,              sim_divide_fixup(a.f, b.f, c.f, 32)) \
    X(0x16d, v_div_scale_f32,   "fm:fff", 0,              sim_divide_scale(a.f, b.f, c.f, 32, &alu->flag)) \
    X(0x16f, v_div_fmas_f32,    "f:bbbm", IMPLICIT_VCC,   sim_divide_fma(a.f, b.f, c.f, 32, alu->flag)) \
    X(0x185, v_cvt_f32_i32,     "f:i",    0,              a.i) \
    X(0x186, v_cvt_f32_u32,     "f:u",    0,              a.u) \
    X(0x18b, v_cvt_f32_f16,     "f:h",    0,              a.f) \
    X(0x18e, v_cvt_off_f32_i4,  "f:i",    0,              (float)sign_extend(a.u, 4) / 16) \
    X(0x191, v_cvt_f32_ubyte0,  "f:u",    0,              field(a.u, 7, 0)) \
    X(0x192, v_cvt_f32_ubyte1,  "f:u",    0,              field(a.u, 15, 8)) \
    X(0x193, v_cvt_f32_ubyte2,  "f:u",    0,              field(a.u, 23, 16)) \
    X(0x194, v_cvt_f32_ubyte3,  "f:u",    0,              field(a.u, 31, 24)) \
    X(0x1a0, v_fract_f32,       "f:f",    0,              sim_fract(a.f, 0x1.fffffep-1)) \
    X(0x1a1, v_trunc_f32,       "f:f",    0,              truncf(a.f)) \
    X(0x1a2, v_ceil_f32,        "f:f",    0,              ceilf(a.f)) \
    X(0x1a3, v_rndne_f32,       "f:f",    0,              roundevenf(a.f)) \
    X(0x1a4, v_floor_f32,       "f:f",    0,              floorf(a.f)) \
    X(0x1a5, v_exp_f32,         "f:f",    TRANSCENDENTAL, exp2((double)a.f)) \
    X(0x1a7, v_log_f32,         "f:f",    TRANSCENDENTAL, log2((double)a.f)) \
    X(0x1aa, v_rcp_f32,         "f:f",    TRANSCENDENTAL, 1 / a.f) \
    X(0x1ab, v_rcp_iflag_f32,   "f:f",    TRANSCENDENTAL, 1 / a.f) \
    X(0x1ae, v_rsq_f32,         "f:f",    TRANSCENDENTAL, 1 / sqrt((double)a.f)) \
    X(0x1b3, v_sqrt_f32,        "f:f",    TRANSCENDENTAL, sqrtf(a.f)) \
    X(0x1b5, v_sin_f32,         "f:f",    QUARTER_RATE,   sim_sine(a.f, 0)) \
    X(0x1b6, v_cos_f32,         "f:f",    QUARTER_RATE,   sim_sine(a.f, 1)) \
    X(0x1c0, v_frexp_mant_f32,  "f:f",    0,              ldexpf(a.f, -sim_exponent(a.f))) \
    X(0x362, v_ldexp_f32,       "f:fi",   0,              ldexpf(a.f, b.i)) \
    X(RDNA3_ONLY(0x25e), v_maxmin_f32, "f:fff", 0,        sim_min(sim_max(a.f, b.f, alu->mode), c.f, alu->mode)) \
    X(RDNA3_ONLY(0x25f), v_minmax_f32, "f:fff", 0,        sim_max(sim_min(a.f, b.f, alu->mode), c.f, alu->mode))

#define COMPARISONS(X) \
    COMPARE_FLOATS(X, 0x00, 0x08, f32, "m:ff", f) \
    COMPARE(X, 0x88, class_f32, "m:bu", bit(b.u, sim_class(a.f, a.u & QUIET_NAN_BIT, FLT_MIN))) \
    COMPARE_INTEGERS(X, 0x80, i32, "m:ii", i) \
    COMPARE_INTEGERS(X, 0xa0, i64, "m:ll", l) \
    COMPARE_INTEGERS(X, 0xc0, u32, "m:uu", u) \
    COMPARE_INTEGERS(X, 0xe0, u64, "m:qq", q)

INTEGER_RESULTS(INTEGER_FUNCTION)
FLOAT_RESULTS(FLOAT_FUNCTION)
COMPARISONS(INTEGER_FUNCTION)

const Opcode sim_vop[] = {
    INTEGER_RESULTS(ROW)
    FLOAT_RESULTS(ROW)
    COMPARISONS(ROW)
    {0x180, "v_nop",               ":",     DO_NOTHING,     0, NULL, 0},
    {0x182, "v_readfirstlane_b32", "u:u",   DO_READ_LANE,   0, NULL, 0},
    {0x1e5, "v_swap_b32",          "u:u",   DO_SWAP,        0, NULL, 0},
    {0x360, "v_readlane_b32",      "u:uu",  DO_READ_LANE,   0, NULL, 0},
    {0x361, "v_writelane_b32",     "u:uu",  DO_WRITE_LANE,  0, NULL, 0},
    {0x377, "v_permlane16_b32",    "u:uuu", DO_PERMUTE_ROW, 0, NULL, 0},
    {0x378, "v_permlanex16_b32",   "u:uuu", DO_PERMUTE_ROW, 0, NULL, 16},
    {RDNA3_ONLY(0x1e6), "v_swap_b16",       "w:w", DO_SWAP,           0, NULL, 0},
    {RDNA3_ONLY(0x1e7), "v_permlane64_b32", "u:u", DO_PERMUTE_HALVES, 0, NULL, 0},
    {0},
};

const Opcode sim_vintrp[] = {
    {0, "v_interp_p1_f32",  "f:f",  DO_INTERPOLATE, 0,           NULL, COEFFICIENT_P10},
    {1, "v_interp_p2_f32",  "f:ff", DO_INTERPOLATE, ACCUMULATES, NULL, COEFFICIENT_P20},
    {2, "v_interp_mov_f32", "b:",   DO_INTERPOLATE, 0,           NULL, 0},
    {0},
};

/* A fused multiply and add, whose first source is the coefficient `detail`, from its lane of the quad. */
DEFINE_COMPUTE(fma_to_half, as_wide_bits(fma(a.f, b.f, c.f)))

const Opcode sim_vinterp[] = {
    {RDNA3_ONLY(0), "v_interp_p10_f32",         "f:fff", DO_COMPUTE, 0,         v_fma_f32,   COEFFICIENT_P10},
    {RDNA3_ONLY(1), "v_interp_p2_f32",          "f:fff", DO_COMPUTE, 0,         v_fma_f32,   COEFFICIENT_P20},
    {RDNA3_ONLY(2), "v_interp_p10_f16_f32",     "f:hfh", DO_COMPUTE, 0,         v_fma_f32,   COEFFICIENT_P10},
    {RDNA3_ONLY(3), "v_interp_p2_f16_f32",      "h:hff", DO_COMPUTE, 0,         fma_to_half, COEFFICIENT_P20},
    {RDNA3_ONLY(4), "v_interp_p10_rtz_f16_f32", "f:hfh", DO_COMPUTE, TRUNCATES, v_fma_f32,   COEFFICIENT_P10},
    {RDNA3_ONLY(5), "v_interp_p2_rtz_f16_f32",  "h:hff", DO_COMPUTE, TRUNCATES, fma_to_half, COEFFICIENT_P20},
    {0},
};

const Opcode sim_ldsdir[] = {{RDNA3_ONLY(0), "lds_param_load", "b:", DO_LOAD_PARAMETER, 0, NULL, 0}, {0}};
const Opcode sim_exp[] = {{0, "exp", ":", DO_EXPORT, 0, NULL, 0}, {0}};
/* clang-format on */
