/* Texel formats, for buffers and images alike. */
#ifndef TESTS_SIM_CORE_FORMAT_H
#define TESTS_SIM_CORE_FORMAT_H

#include "tests/sim/core/access.h"

/* In the order of the format codes. */
typedef enum {
    NUMBER_UNORM,
    NUMBER_SNORM,
    NUMBER_USCALED,
    NUMBER_SSCALED,
    NUMBER_UINT,
    NUMBER_SINT,
    NUMBER_FLOAT
} Number;

typedef struct {
    unsigned channels, size; /* `size` is bytes a texel */
    uint8_t widths[4];       /* in bits, from the lowest */
    Number number;
} Format;

static inline bool is_integer(const Format *format)
{
    return format->number == NUMBER_UINT || format->number == NUMBER_SINT;
}

/* The channels as registers hold them. */
typedef struct {
    uint32_t channels[4];
} Texel;

Format sim_format(Machine *machine, unsigned native);

/* A field of that many bits as a register holds it. */
uint32_t sim_widen(uint32_t bits, unsigned width, Number number);

Texel sim_load_texel(Wave *wave, const Format *format, uint64_t address);
void sim_store_texel(Wave *wave, const Format *format, uint64_t address, Texel texel);

/* Applies the channel selects in the low bits of a descriptor's fourth dword. */
Texel sim_select_channels(const Format *format, uint32_t selects, Texel texel);

/* Between a channel a dword and two, for d16. */
Texel sim_shorten(const Format *format, Texel texel);
Texel sim_lengthen(const Format *format, Texel pairs);

/* Through a null descriptor, whatever is read is 0 and nothing is written. */
static inline bool sim_is_null(const uint32_t *descriptor, unsigned dwords)
{
    return memcmp(descriptor, (uint32_t[8]){0}, dwords * sizeof *descriptor) == 0;
}

#endif
