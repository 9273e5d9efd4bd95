/* Scalar memory, LDS, buffers and images. */
#include "tests/sim/bits.h"
#include "tests/sim/isa/opcodes.h"

/* clang-format off */

/* `a` is the value in memory, and `b` and `c` are the data, in the order of their registers. */
DEFINE_COMPUTE(swap,          b.u)
DEFINE_COMPUTE(add,           a.u + b.u)
DEFINE_COMPUTE(subtract,      a.u - b.u)
DEFINE_COMPUTE(subtract_from, b.u - a.u)
DEFINE_COMPUTE(subtract_to_0, greatest(a.l - b.l, 0))
DEFINE_COMPUTE(increment,     a.u >= b.u ? 0 : a.u + 1)
DEFINE_COMPUTE(decrement,     a.u == 0 || a.u > b.u ? b.u : a.u - 1)
DEFINE_COMPUTE(signed_min,    least(a.i, b.i))
DEFINE_COMPUTE(signed_max,    greatest(a.i, b.i))
DEFINE_COMPUTE(unsigned_min,  least(a.u, b.u))
DEFINE_COMPUTE(unsigned_max,  greatest(a.u, b.u))
DEFINE_COMPUTE(bitwise_and,   a.u & b.u)
DEFINE_COMPUTE(bitwise_or,    a.u | b.u)
DEFINE_COMPUTE(bitwise_xor,   a.u ^ b.u)
DEFINE_COMPUTE(mask_or,       (a.u & ~b.u) | c.u)
DEFINE_COMPUTE(float_add,     as_bits(a.f + b.f))
DEFINE_COMPUTE(float_min,     as_bits(sim_min(a.f, b.f, alu->mode)))
DEFINE_COMPUTE(float_max,     as_bits(sim_max(a.f, b.f, alu->mode)))

/* LDS takes the value to compare with first; buffers and images take it second. */
DEFINE_COMPUTE(compare_store,       a.u == b.u ? c.u : a.u)
DEFINE_COMPUTE(compare_swap,        a.u == c.u ? b.u : a.u)
DEFINE_COMPUTE(float_compare_store, a.f == b.f ? c.u : a.u)
DEFINE_COMPUTE(float_compare_swap,  a.f == c.f ? b.u : a.u)

#define ROW(code, name, action, detail, flags) {code, name, NULL, action, flags, NULL, detail}
#define ATOMIC(code, name, compute, flags) {code, name, NULL, DO_ATOMIC, flags, compute, 4}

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

#define LDS_ATOMIC(code, name, type, compute, flags) \
    ATOMIC(code, "ds_" name "_" type, compute, flags), \
    ATOMIC((code) + 0x20, "ds_" name "_rtn_" type, compute, (flags) | RETURNS)

const Opcode sim_ds[] = {
    LDS_ATOMIC(0x00, "add",   "u32", add,                 0),
    LDS_ATOMIC(0x01, "sub",   "u32", subtract,            0),
    LDS_ATOMIC(0x02, "rsub",  "u32", subtract_from,       0),
    LDS_ATOMIC(0x03, "inc",   "u32", increment,           0),
    LDS_ATOMIC(0x04, "dec",   "u32", decrement,           0),
    LDS_ATOMIC(0x05, "min",   "i32", signed_min,          0),
    LDS_ATOMIC(0x06, "max",   "i32", signed_max,          0),
    LDS_ATOMIC(0x07, "min",   "u32", unsigned_min,        0),
    LDS_ATOMIC(0x08, "max",   "u32", unsigned_max,        0),
    LDS_ATOMIC(0x09, "and",   "b32", bitwise_and,         0),
    LDS_ATOMIC(0x0a, "or",    "b32", bitwise_or,          0),
    LDS_ATOMIC(0x0b, "xor",   "b32", bitwise_xor,         0),
    LDS_ATOMIC(0x0c, "mskor", "b32", mask_or,             TWO_DATA),
    LDS_ATOMIC(0x10, "cmpst", "b32", compare_store,       TWO_DATA),
    LDS_ATOMIC(0x11, "cmpst", "f32", float_compare_store, TWO_DATA),
    LDS_ATOMIC(0x12, "min",   "f32", float_min,           0),
    LDS_ATOMIC(0x13, "max",   "f32", float_max,           0),
    ATOMIC(0x15, "ds_add_f32",        float_add, 0),
    ATOMIC(0x55, "ds_add_rtn_f32",    float_add, RETURNS),
    ATOMIC(0x2d, "ds_wrxchg_rtn_b32", swap,      RETURNS),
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

#define VECTOR_ATOMICS(code, prefix) \
    ATOMIC((code) + 0,  prefix "atomic_swap",     swap,               0), \
    ATOMIC((code) + 1,  prefix "atomic_cmpswap",  compare_swap,       TWO_DATA), \
    ATOMIC((code) + 2,  prefix "atomic_add",      add,                0), \
    ATOMIC((code) + 3,  prefix "atomic_sub",      subtract,           0), \
    ATOMIC((code) + 5,  prefix "atomic_smin",     signed_min,         0), \
    ATOMIC((code) + 6,  prefix "atomic_umin",     unsigned_min,       0), \
    ATOMIC((code) + 7,  prefix "atomic_smax",     signed_max,         0), \
    ATOMIC((code) + 8,  prefix "atomic_umax",     unsigned_max,       0), \
    ATOMIC((code) + 9,  prefix "atomic_and",      bitwise_and,        0), \
    ATOMIC((code) + 10, prefix "atomic_or",       bitwise_or,         0), \
    ATOMIC((code) + 11, prefix "atomic_xor",      bitwise_xor,        0), \
    ATOMIC((code) + 12, prefix "atomic_inc",      increment,          0), \
    ATOMIC((code) + 13, prefix "atomic_dec",      decrement,          0), \
    ATOMIC((code) + 14, prefix "atomic_fcmpswap", float_compare_swap, TWO_DATA), \
    ATOMIC((code) + 15, prefix "atomic_fmin",     float_min,          0), \
    ATOMIC((code) + 16, prefix "atomic_fmax",     float_max,          0)

const Opcode sim_vmem[] = {
    ROW(0x00, "load_format_x",     DO_LOAD,    1,  FORMATTED),
    ROW(0x01, "load_format_xy",    DO_LOAD,    2,  FORMATTED),
    ROW(0x02, "load_format_xyz",   DO_LOAD,    3,  FORMATTED),
    ROW(0x03, "load_format_xyzw",  DO_LOAD,    4,  FORMATTED),
    ROW(0x04, "store_format_x",    DO_STORE,   1,  FORMATTED),
    ROW(0x05, "store_format_xy",   DO_STORE,   2,  FORMATTED),
    ROW(0x06, "store_format_xyz",  DO_STORE,   3,  FORMATTED),
    ROW(0x07, "store_format_xyzw", DO_STORE,   4,  FORMATTED),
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
    VECTOR_ATOMICS(0x30, ""),
    ATOMIC(0x34, "atomic_csub", subtract_to_0, 0),
    {0},
};

const Opcode sim_mtbuf[] = {
    ROW(0, "load_format_x",     DO_LOAD,  1, FORMATTED),
    ROW(1, "load_format_xy",    DO_LOAD,  2, FORMATTED),
    ROW(2, "load_format_xyz",   DO_LOAD,  3, FORMATTED),
    ROW(3, "load_format_xyzw",  DO_LOAD,  4, FORMATTED),
    ROW(4, "store_format_x",    DO_STORE, 1, FORMATTED),
    ROW(5, "store_format_xy",   DO_STORE, 2, FORMATTED),
    ROW(6, "store_format_xyz",  DO_STORE, 3, FORMATTED),
    ROW(7, "store_format_xyzw", DO_STORE, 4, FORMATTED),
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
    VECTOR_ATOMICS(0x0f, "image_"),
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
