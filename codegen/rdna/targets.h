/* The chips, as data. Passes ask for a feature or a size, never for a chip. */
#ifndef CODEGEN_RDNA_TARGETS_H
#define CODEGEN_RDNA_TARGETS_H

#include "codegen/stage/abi.h"

typedef enum { GENERATION_RDNA2, GENERATION_RDNA3, GENERATION_COUNT } Generation;

typedef struct {
    Generation generation; /* which column of instructions.def */
    uint16_t simd_vgprs;   /* in wave32 registers, like the granule */
    uint8_t vgpr_granule, simd_waves;
    uint8_t group_simds; /* that share one workgroup */
    uint8_t constant_bus;
    uint16_t max_flat_offset;
    uint8_t max_wait;
    uint16_t code_alignment, code_padding; /* how far instruction prefetch may read */
    uint8_t image_addresses;               /* that may be apart; the last is a tuple of all the rest */
    uint16_t half_vgprs;                   /* that the 32-bit encoding of a 16-bit instruction reaches */
    uint16_t primitive_type_register;
    uint32_t raw_buffer_word; /* the last of a plain buffer's descriptor */
    bool dot_signs_are_modifiers;
    bool needs_scratch_setup, packs_local_ids;
    bool dlc_bypasses_l1;   /* which a coherent load must; else glc does that too */
    bool lds_compares_last; /* its compare-and-swap takes the new value first */

    bool needs_export_request;      /* even in NGG's passthrough mode */
    bool has_export_flags;          /* compr and vm, and the null target */
    bool has_attribute_ring;        /* in place of parameter exports */
    bool loads_parameters;          /* into a VGPR, to interpolate there */
    bool interleaves_blend_sources; /* a pixel's two are exported from a pair of lanes */
    bool covers_by_depth_export;    /* which, if there is one, must carry the alpha for alpha to coverage */

    bool reads_parts; /* SDWA */
    bool has_dual_issue, has_alu_delays, has_hazards;
    bool has_entry_erratum;              /* a wave32 must start with 16 SGPRs */
    uint8_t buffer_formats[SHAPE_COUNT]; /* to which a NumberKind adds */
} Features;

typedef struct {
    CodegenChip chip;
    const Features *features;
} Target;

/* Both return NULL if there is none. A name may be an alias. */
const Target *target_at(size_t index);
const Target *target_named(const char *name);

/* The most VGPRs that a wave may have if `waves` of them are to share a SIMD. */
uint32_t target_vgprs_for(const Features *features, unsigned wave, uint32_t waves);

#endif
