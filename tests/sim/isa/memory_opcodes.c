/* Scalar memory, LDS, buffers and images. */
#include "tests/sim/bits.h"
#include "tests/sim/isa/opcodes.h"

/* clang-format off */

/*
 * `a` is the value in memory, and `b` and `c` are the data, in the order of their registers. Values of 32 bits come
 * with their signs extended, which keeps their unsigned order too.
 */
DEFINE_COMPUTE(swap,          b.q)
DEFINE_COMPUTE(add,           a.q + b.q)
DEFINE_COMPUTE(subtract,      a.q - b.q)
DEFINE_COMPUTE(subtract_from, b.q - a.q)
DEFINE_COMPUTE(subtract_to_0, a.q > b.q ? a.q - b.q : 0)
DEFINE_COMPUTE(increment,     a.q >= b.q ? 0 : a.q + 1)
DEFINE_COMPUTE(decrement,     a.q == 0 || a.q > b.q ? b.q : a.q - 1)
DEFINE_COMPUTE(signed_min,    least(a.l, b.l))
DEFINE_COMPUTE(signed_max,    greatest(a.l, b.l))
DEFINE_COMPUTE(unsigned_min,  a.q < b.q ? a.q : b.q)
DEFINE_COMPUTE(unsigned_max,  a.q > b.q ? a.q : b.q)
DEFINE_COMPUTE(bitwise_and,   a.q & b.q)
DEFINE_COMPUTE(bitwise_or,    a.q | b.q)
DEFINE_COMPUTE(bitwise_xor,   a.q ^ b.q)
DEFINE_COMPUTE(mask_or,       (a.q & ~b.q) | c.q)
DEFINE_COMPUTE(add_f32,       as_bits(a.f + b.f))
DEFINE_COMPUTE(min_f32,       as_bits(sim_min(a.f, b.f, alu->mode)))
DEFINE_COMPUTE(max_f32,       as_bits(sim_max(a.f, b.f, alu->mode)))
DEFINE_COMPUTE(min_f64,       as_wide_bits(sim_min_wide(a.d, b.d, alu->mode)))
DEFINE_COMPUTE(max_f64,       as_wide_bits(sim_max_wide(a.d, b.d, alu->mode)))

/* RDNA2's LDS takes the value to compare with first; all else takes it second. */
DEFINE_COMPUTE(compare_store,     a.q == b.q ? c.q : a.q)
DEFINE_COMPUTE(compare_swap,      a.q == c.q ? b.q : a.q)
DEFINE_COMPUTE(compare_store_f32, a.f == b.f ? c.q : a.q)
DEFINE_COMPUTE(compare_swap_f32,  a.f == c.f ? b.q : a.q)
DEFINE_COMPUTE(compare_store_f64, a.d == b.d ? c.q : a.q)
DEFINE_COMPUTE(compare_swap_f64,  a.d == c.d ? b.q : a.q)

#define ROW(code, name, action, detail, flags) {code, name, NULL, action, flags, NULL, detail}
#define ATOMIC(code, name, compute, bits, flags) {code, name, NULL, DO_ATOMIC, flags, compute, (bits) / 8}

const Opcode sim_smem[] = {
    ROW(0x00, "s_load_dword",           DO_LOAD, 4,  0),
    ROW(0x01, "s_load_dwordx2",         DO_LOAD, 8,  0),
    ROW(0x02, "s_load_dwordx4",         DO_LOAD, 16, 0),
    ROW(0x03, "s_load_dwordx8",         DO_LOAD, 32, 0),
    ROW(0x04, "s_load_dwordx16",        DO_LOAD, 64, 0),
    ROW(0x08, "s_buffer_load_dword",    DO_LOAD, 4,  BUFFERED),
    ROW(0x09, "s_buffer_load_dwordx2",  DO_LOAD, 8,  BUFFERED),
    ROW(0x0a, "s_buffer_load_dwordx4",  DO_LOAD, 16, BUFFERED),
    ROW(0x0b, "s_buffer_load_dwordx8",  DO_LOAD, 32, BUFFERED),
    ROW(0x0c, "s_buffer_load_dwordx16", DO_LOAD, 64, BUFFERED),
    {0},
};

#define LDS_ATOMIC(code, name, type, compute, bits, flags) \
    ATOMIC(code, "ds_" name "_" type #bits, compute, bits, flags), \
    ATOMIC((code) + 0x20, "ds_" name "_rtn_" type #bits, compute, bits, (flags) | RETURNS)

#define LDS_ATOMICS(code, bits) \
    LDS_ATOMIC((code) + 0x00, "add",   "u", add,                   bits, 0), \
    LDS_ATOMIC((code) + 0x01, "sub",   "u", subtract,              bits, 0), \
    LDS_ATOMIC((code) + 0x02, "rsub",  "u", subtract_from,         bits, 0), \
    LDS_ATOMIC((code) + 0x03, "inc",   "u", increment,             bits, 0), \
    LDS_ATOMIC((code) + 0x04, "dec",   "u", decrement,             bits, 0), \
    LDS_ATOMIC((code) + 0x05, "min",   "i", signed_min,            bits, 0), \
    LDS_ATOMIC((code) + 0x06, "max",   "i", signed_max,            bits, 0), \
    LDS_ATOMIC((code) + 0x07, "min",   "u", unsigned_min,          bits, 0), \
    LDS_ATOMIC((code) + 0x08, "max",   "u", unsigned_max,          bits, 0), \
    LDS_ATOMIC((code) + 0x09, "and",   "b", bitwise_and,           bits, 0), \
    LDS_ATOMIC((code) + 0x0a, "or",    "b", bitwise_or,            bits, 0), \
    LDS_ATOMIC((code) + 0x0b, "xor",   "b", bitwise_xor,           bits, 0), \
    LDS_ATOMIC((code) + 0x0c, "mskor", "b", mask_or,               bits, TWO_DATA), \
    LDS_ATOMIC((code) + 0x10, "cmpst", "b", compare_store,         bits, TWO_DATA), \
    LDS_ATOMIC((code) + 0x11, "cmpst", "f", compare_store_f##bits, bits, TWO_DATA), \
    LDS_ATOMIC((code) + 0x12, "min",   "f", min_f##bits,           bits, 0), \
    LDS_ATOMIC((code) + 0x13, "max",   "f", max_f##bits,           bits, 0), \
    ATOMIC((code) + 0x2d, "ds_wrxchg_rtn_b" #bits, swap, bits, RETURNS)

const Opcode sim_ds[] = {
    LDS_ATOMICS(0x00, 32),
    LDS_ATOMICS(0x40, 64),
    LDS_ATOMIC(RDNA3_ONLY(0x10), "cmpstore", "b", compare_swap,     32, TWO_DATA),
    LDS_ATOMIC(RDNA3_ONLY(0x11), "cmpstore", "f", compare_swap_f32, 32, TWO_DATA),
    LDS_ATOMIC(RDNA3_ONLY(0x50), "cmpstore", "b", compare_swap,     64, TWO_DATA),
    LDS_ATOMIC(RDNA3_ONLY(0x51), "cmpstore", "f", compare_swap_f64, 64, TWO_DATA),
    ATOMIC(0x15, "ds_add_f32",     add_f32, 32, 0),
    ATOMIC(0x55, "ds_add_rtn_f32", add_f32, 32, RETURNS),
    ROW(0xa0, "ds_write_b8_d16_hi",  DO_STORE, 1,  HIGH_HALF),
    ROW(0xa1, "ds_write_b16_d16_hi", DO_STORE, 2,  HIGH_HALF),
    ROW(0xa2, "ds_read_u8_d16",      DO_LOAD,  1,  LOW_HALF),
    ROW(0xa3, "ds_read_u8_d16_hi",   DO_LOAD,  1,  HIGH_HALF),
    ROW(0xa4, "ds_read_i8_d16",      DO_LOAD,  1,  LOW_HALF | SIGNED),
    ROW(0xa5, "ds_read_i8_d16_hi",   DO_LOAD,  1,  HIGH_HALF | SIGNED),
    ROW(0xa6, "ds_read_u16_d16",     DO_LOAD,  2,  LOW_HALF),
    ROW(0xa7, "ds_read_u16_d16_hi",  DO_LOAD,  2,  HIGH_HALF),
    ROW(0x1e, "ds_write_b8",       DO_STORE,   1,  0),
    ROW(0x1f, "ds_write_b16",      DO_STORE,   2,  0),
    ROW(0x0d, "ds_write_b32",      DO_STORE,   4,  0),
    ROW(0x4d, "ds_write_b64",      DO_STORE,   8,  0),
    ROW(0xde, "ds_write_b96",      DO_STORE,   12, 0),
    ROW(0xdf, "ds_write_b128",     DO_STORE,   16, 0),
    ROW(0x0e, "ds_write2_b32",     DO_STORE,   4,  TWO_DATA | PAIRED),
    ROW(0x0f, "ds_write2st64_b32", DO_STORE,   4,  TWO_DATA | PAIRED | STRIDE_64),
    ROW(0x4e, "ds_write2_b64",     DO_STORE,   8,  TWO_DATA | PAIRED),
    ROW(0x4f, "ds_write2st64_b64", DO_STORE,   8,  TWO_DATA | PAIRED | STRIDE_64),
    ROW(0x39, "ds_read_i8",        DO_LOAD,    1,  SIGNED),
    ROW(0x3a, "ds_read_u8",        DO_LOAD,    1,  0),
    ROW(0x3b, "ds_read_i16",       DO_LOAD,    2,  SIGNED),
    ROW(0x3c, "ds_read_u16",       DO_LOAD,    2,  0),
    ROW(0x36, "ds_read_b32",       DO_LOAD,    4,  0),
    ROW(0x76, "ds_read_b64",       DO_LOAD,    8,  0),
    ROW(0xfe, "ds_read_b96",       DO_LOAD,    12, 0),
    ROW(0xff, "ds_read_b128",      DO_LOAD,    16, 0),
    ROW(0x37, "ds_read2_b32",      DO_LOAD,    4,  PAIRED),
    ROW(0x38, "ds_read2st64_b32",  DO_LOAD,    4,  PAIRED | STRIDE_64),
    ROW(0x77, "ds_read2_b64",      DO_LOAD,    8,  PAIRED),
    ROW(0x78, "ds_read2st64_b64",  DO_LOAD,    8,  PAIRED | STRIDE_64),
    ROW(0xb0, "ds_write_addtid_b32", DO_STORE, 4,  BY_LANE),
    ROW(0xb1, "ds_read_addtid_b32",  DO_LOAD,  4,  BY_LANE),
    {0x3d, "ds_consume", NULL, DO_COUNT_LANES, 0, subtract, 4},
    {0x3e, "ds_append",  NULL, DO_COUNT_LANES, 0, add,      4},
    ROW(0x35, "ds_swizzle_b32",    DO_SWIZZLE, 4,  0),
    ROW(0xb2, "ds_permute_b32",    DO_PUSH,    4,  0),
    ROW(0xb3, "ds_bpermute_b32",   DO_PULL,    4,  0),
    {0},
};

#define VECTOR_ATOMICS(code, prefix, suffix, bits) \
    ATOMIC((code) + 0,  prefix "atomic_swap" suffix,     swap,                 bits, 0), \
    ATOMIC((code) + 1,  prefix "atomic_cmpswap" suffix,  compare_swap,         bits, TWO_DATA), \
    ATOMIC((code) + 2,  prefix "atomic_add" suffix,      add,                  bits, 0), \
    ATOMIC((code) + 3,  prefix "atomic_sub" suffix,      subtract,             bits, 0), \
    ATOMIC((code) + 5,  prefix "atomic_smin" suffix,     signed_min,           bits, 0), \
    ATOMIC((code) + 6,  prefix "atomic_umin" suffix,     unsigned_min,         bits, 0), \
    ATOMIC((code) + 7,  prefix "atomic_smax" suffix,     signed_max,           bits, 0), \
    ATOMIC((code) + 8,  prefix "atomic_umax" suffix,     unsigned_max,         bits, 0), \
    ATOMIC((code) + 9,  prefix "atomic_and" suffix,      bitwise_and,          bits, 0), \
    ATOMIC((code) + 10, prefix "atomic_or" suffix,       bitwise_or,           bits, 0), \
    ATOMIC((code) + 11, prefix "atomic_xor" suffix,      bitwise_xor,          bits, 0), \
    ATOMIC((code) + 12, prefix "atomic_inc" suffix,      increment,            bits, 0), \
    ATOMIC((code) + 13, prefix "atomic_dec" suffix,      decrement,            bits, 0), \
    ATOMIC((code) + 14, prefix "atomic_fcmpswap" suffix, compare_swap_f##bits, bits, TWO_DATA), \
    ATOMIC((code) + 15, prefix "atomic_fmin" suffix,     min_f##bits,          bits, 0), \
    ATOMIC((code) + 16, prefix "atomic_fmax" suffix,     max_f##bits,          bits, 0)

#define FORMATTED_ACCESSES(code, name, action, flags) \
    ROW((code) + 0, name "_x",    action, 1, FORMATTED | (flags)), \
    ROW((code) + 1, name "_xy",   action, 2, FORMATTED | (flags)), \
    ROW((code) + 2, name "_xyz",  action, 3, FORMATTED | (flags)), \
    ROW((code) + 3, name "_xyzw", action, 4, FORMATTED | (flags))

const Opcode sim_vmem[] = {
    FORMATTED_ACCESSES(0x00, "load_format",      DO_LOAD,  0),
    FORMATTED_ACCESSES(0x04, "store_format",     DO_STORE, 0),
    FORMATTED_ACCESSES(0x80, "load_format_d16",  DO_LOAD,  SHORT_DATA),
    FORMATTED_ACCESSES(0x84, "store_format_d16", DO_STORE, SHORT_DATA),
    ROW(0x19, "store_byte_d16_hi",  DO_STORE,  1,  HIGH_HALF),
    ROW(0x1b, "store_short_d16_hi", DO_STORE,  2,  HIGH_HALF),
    ROW(0x20, "load_ubyte_d16",     DO_LOAD,   1,  LOW_HALF),
    ROW(0x21, "load_ubyte_d16_hi",  DO_LOAD,   1,  HIGH_HALF),
    ROW(0x22, "load_sbyte_d16",     DO_LOAD,   1,  LOW_HALF | SIGNED),
    ROW(0x23, "load_sbyte_d16_hi",  DO_LOAD,   1,  HIGH_HALF | SIGNED),
    ROW(0x24, "load_short_d16",     DO_LOAD,   2,  LOW_HALF),
    ROW(0x25, "load_short_d16_hi",  DO_LOAD,   2,  HIGH_HALF),
    ROW(0x08, "load_ubyte",        DO_LOAD,    1,  0),
    ROW(0x09, "load_sbyte",        DO_LOAD,    1,  SIGNED),
    ROW(0x0a, "load_ushort",       DO_LOAD,    2,  0),
    ROW(0x0b, "load_sshort",       DO_LOAD,    2,  SIGNED),
    ROW(0x0c, "load_dword",        DO_LOAD,    4,  0),
    ROW(0x0d, "load_dwordx2",      DO_LOAD,    8,  0),
    ROW(0x0f, "load_dwordx3",      DO_LOAD,    12, 0),
    ROW(0x0e, "load_dwordx4",      DO_LOAD,    16, 0),
    ROW(0x18, "store_byte",        DO_STORE,   1,  0),
    ROW(0x1a, "store_short",       DO_STORE,   2,  0),
    ROW(0x1c, "store_dword",       DO_STORE,   4,  0),
    ROW(0x1d, "store_dwordx2",     DO_STORE,   8,  0),
    ROW(0x1f, "store_dwordx3",     DO_STORE,   12, 0),
    ROW(0x1e, "store_dwordx4",     DO_STORE,   16, 0),
    ROW(0x71, "gl0_inv",           DO_NOTHING, 0,  0),
    ROW(0x72, "gl1_inv",           DO_NOTHING, 0,  0),
    VECTOR_ATOMICS(0x30, "", "", 32),
    VECTOR_ATOMICS(0x50, "", "_x2", 64),
    ATOMIC(0x34, "atomic_csub", subtract_to_0, 32, 0),
    ATOMIC(RDNA3_ONLY(0x56), "atomic_add_f32", add_f32, 32, 0),
    {0},
};

const Opcode sim_mtbuf[] = {
    FORMATTED_ACCESSES(0,  "load_format",      DO_LOAD,  0),
    FORMATTED_ACCESSES(4,  "store_format",     DO_STORE, 0),
    FORMATTED_ACCESSES(8,  "load_format_d16",  DO_LOAD,  SHORT_DATA),
    FORMATTED_ACCESSES(12, "store_format_d16", DO_STORE, SHORT_DATA),
    {0},
};

/* A comparison adds 8 to the opcode, and an offset 16. */
#define SAMPLES(code, name, level, action, flags) \
    ROW(code,        name level,           action, 0, flags), \
    ROW((code) + 8,  name "_c" level,      action, 0, (flags) | HAS_REFERENCE), \
    ROW((code) + 16, name level "_o",      action, 0, (flags) | HAS_OFFSET), \
    ROW((code) + 24, name "_c" level "_o", action, 0, (flags) | HAS_REFERENCE | HAS_OFFSET)

const Opcode sim_mimg[] = {
    ROW(0x00, "image_load",        DO_LOAD,  0, 0),
    ROW(0x01, "image_load_mip",    DO_LOAD,  0, HAS_LEVEL),
    ROW(0x08, "image_store",       DO_STORE, 0, 0),
    ROW(0x09, "image_store_mip",   DO_STORE, 0, HAS_LEVEL),
    ROW(0x0e, "image_get_resinfo", DO_QUERY, 0, HAS_LEVEL),
    VECTOR_ATOMICS(0x0f, "image_", "", 32),
    ROW(0x60, "image_get_lod",     DO_QUERY_LEVEL, 0, FROM_QUAD),
    SAMPLES(0x20, "image_sample",  "",      DO_SAMPLE, FROM_QUAD),
    SAMPLES(0x21, "image_sample",  "_cl",   DO_SAMPLE, FROM_QUAD | HAS_MIN_LEVEL),
    SAMPLES(0x22, "image_sample",  "_d",    DO_SAMPLE, HAS_GRADIENTS),
    SAMPLES(0x23, "image_sample",  "_d_cl", DO_SAMPLE, HAS_GRADIENTS | HAS_MIN_LEVEL),
    SAMPLES(0x24, "image_sample",  "_l",    DO_SAMPLE, HAS_LEVEL),
    SAMPLES(0x25, "image_sample",  "_b",    DO_SAMPLE, FROM_QUAD | HAS_BIAS),
    SAMPLES(0x26, "image_sample",  "_b_cl", DO_SAMPLE, FROM_QUAD | HAS_BIAS | HAS_MIN_LEVEL),
    SAMPLES(0x27, "image_sample",  "_lz",   DO_SAMPLE, 0),
    SAMPLES(0x40, "image_gather4", "",      DO_GATHER, FROM_QUAD),
    SAMPLES(0x41, "image_gather4", "_cl",   DO_GATHER, FROM_QUAD | HAS_MIN_LEVEL),
    SAMPLES(0x44, "image_gather4", "_l",    DO_GATHER, HAS_LEVEL),
    SAMPLES(0x45, "image_gather4", "_b",    DO_GATHER, FROM_QUAD | HAS_BIAS),
    SAMPLES(0x46, "image_gather4", "_b_cl", DO_GATHER, FROM_QUAD | HAS_BIAS | HAS_MIN_LEVEL),
    SAMPLES(0x47, "image_gather4", "_lz",   DO_GATHER, 0),
    {0},
};
/* clang-format on */
