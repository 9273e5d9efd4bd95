/* Texel formats, for buffers and images alike. */
#ifndef TESTS_SIM_CORE_FORMAT_H
#define TESTS_SIM_CORE_FORMAT_H

#include "tests/sim/core/access.h"

typedef enum { NUMBER_UNORM, NUMBER_INTEGER, NUMBER_FLOAT } Number;

typedef struct {
    unsigned code, channels, size; /* `size` is bytes a texel */
    Number number;
} Format;

/* The channels as registers hold them. */
typedef struct {
    uint32_t channels[4];
} Texel;

const Format *sim_format(Machine *machine, unsigned code);

Texel sim_load_texel(Wave *wave, const Format *format, uint64_t address);
void sim_store_texel(Wave *wave, const Format *format, uint64_t address, Texel texel);

/* Applies the channel selects in the low bits of a descriptor's fourth dword. */
Texel sim_select_channels(const Format *format, uint32_t selects, Texel texel);

#endif
