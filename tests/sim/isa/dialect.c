/* The fields of both generations, as LLVM's assembler fills them. What is not modelled counts as reserved. */
#include "tests/sim/isa/dialect.h"

#define BITS(high, low) ((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))
#define BIT(index) BITS(index, index)

const Dialect sim_dialects[GENERATION_COUNT] =
    {
        [RDNA2] =
            {
                .null_code = 125,
                .m0_code = 124,
                .has_sdwa = true,
                .hangs_on_dlc_writes = true,
                .export_targets = BITS(9, 0) | BITS(16, 12) | BIT(20) | BITS(63, 32),
                .image_address_slots = 13,
                .wait = {.vm = BITS(15, 14) | BITS(3, 0), .exp = BITS(6, 4), .lgkm = BITS(13, 8)},
                .smem = {BIT(13) | BIT(15) | BIT(17) | BITS(56, 53)},
                .exp = {BITS(25, 13)},
                .buffer = {.glc = BIT(14),
                           .dlc = BIT(15),
                           .has_offset = BIT(12),
                           .has_index = BIT(13),
                           .typed_opcode = BIT(53) | BITS(18, 16),
                           .reserved = BITS(17, 16) | BIT(53) | BIT(55),
                           .typed_reserved = BIT(55)},
                .flat = {.glc = BIT(16),
                         .dlc = BIT(12),
                         .offset = BITS(11, 0),
                         .segment = BITS(15, 14),
                         .reserved = BIT(13) | BIT(55)},
                .image = {.glc = BIT(13),
                          .dlc = BIT(7),
                          .opcode = BITS(24, 18),
                          .opcode_top = BIT(0),
                          .extra_words = BITS(2, 1),
                          .dim = BITS(5, 3),
                          .unnormalised = BIT(12),
                          .a16 = BIT(62),
                          .d16 = BIT(63),
                          .sampler = BITS(57, 53),
                          .reserved = BIT(6) | BITS(17, 14) | BITS(61, 58)},
            },
        [RDNA3] =
            {
                .null_code = 124,
                .m0_code = 125,
                .has_long_dpp = true,
                .has_half_registers = true,
                .export_targets = BITS(8, 0) | BITS(16, 12) | BITS(22, 20),
                .image_address_slots = 5,
                .wait = {.vm = BITS(15, 10), .exp = BITS(2, 0), .lgkm = BITS(9, 4)},
                .smem = {BITS(17, 15) | BITS(56, 53)},
                .exp = {BIT(10) | BITS(25, 12)},
                .buffer = {.glc = BIT(14),
                           .dlc = BIT(13),
                           .has_offset = BIT(54),
                           .has_index = BIT(55),
                           .typed_opcode = BITS(18, 15),
                           .reserved = BITS(17, 15) | BIT(53),
                           .typed_reserved = BIT(53)},
                .flat = {.glc = BIT(14),
                         .dlc = BIT(13),
                         .offset = BITS(12, 0),
                         .segment = BITS(17, 16),
                         .has_vgpr = BIT(55)},
                .image = {.glc = BIT(14),
                          .dlc = BIT(13),
                          .opcode = BITS(24, 18),
                          .opcode_top = BIT(25),
                          .extra_words = BIT(0),
                          .dim = BITS(4, 2),
                          .unnormalised = BIT(7),
                          .a16 = BIT(16),
                          .d16 = BIT(17),
                          .sampler = BITS(62, 58),
                          .reserved = BIT(1) | BITS(6, 5) | BIT(15) | BITS(57, 53) | BIT(63)},
            },
};

uint32_t sim_extract(uint64_t words, Field field)
{
    uint32_t value = 0;
    for (unsigned index = 64; index-- > 0;)
        if (bit(field, index))
            value = value << 1 | bit(words, index);
    return value;
}
