/* The chips that are modelled, and what sets their generations apart. isa/ has the differences of encoding. */
#ifndef TESTS_SIM_CHIP_H
#define TESTS_SIM_CHIP_H

#include "tests/sim/machine.h"

typedef enum { RDNA2, RDNA3, GENERATION_COUNT } Generation;

typedef struct {
    Generation generation;
    bool packs_local_ids;
    bool sets_up_scratch;      /* so that no register locates it */
    bool loads_hold_all_lanes; /* of their destination, until they are waited for */
    bool frees_vgprs;          /* on MSG_DEALLOC_VGPRS */
    bool has_attribute_ring;   /* in place of parameter exports */
    bool has_plain_exports;    /* without compr or vm; with mrtz, that holds the alpha for coverage */
    bool sizes_groups_in_ge;   /* GE_CNTL stands for VGT_GS_ONCHIP_CNTL */
    bool has_resource_level;   /* a bit that buffer and image descriptors must set */
    bool swizzles_buffers;     /* RDNA2's swizzle is not modelled */
    unsigned buffer_format_bits, image_format_bits;
    unsigned scratch_granule, scratch_size_bits; /* of a wave's size in TMPRING_SIZE */
    uint32_t prefetch_bits;                      /* of rsrc3 */
} Features;

struct Chip {
    const char *name;
    uint32_t elf_flags;
    const Features *features;
    bool may_skip_allocation; /* of NGG's export space, in passthrough mode */
    const char *radv_name;    /* NULL if Mesa's shim cannot pose as it */
};

/* Both fail if no modelled chip fits. */
const Chip *sim_chip_named(Machine *machine, const char *name);
const Chip *sim_chip_flagged(Machine *machine, uint32_t elf_flags);

static inline const Features *sim_features(const Machine *machine)
{
    return machine->chip->features;
}

/* Codes from `first` to `last` on RDNA3 mean what those from `rdna2` on do on RDNA2. A list ends with zeros. */
typedef struct {
    uint16_t first, last, rdna2;
} Renumbering;

enum { NO_CODE = 0xffff };

unsigned sim_to_rdna2(const Renumbering *runs, unsigned code);

/* The simulator's tables have RDNA2's format codes. These convert from and to the chip's, and give 0 for none. */
unsigned sim_common_format(const Machine *machine, unsigned native);
unsigned sim_native_format(const Machine *machine, unsigned common);

#endif
