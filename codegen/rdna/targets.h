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
    uint32_t raw_buffer_word;              /* the last of a plain buffer's descriptor */
    bool dot_signs_are_modifiers;
    bool needs_scratch_setup;
    bool has_export_flags;               /* compr and vm, and the null target */
    uint8_t buffer_formats[SHAPE_COUNT]; /* to which a NumberKind adds */
} Features;

typedef struct {
    const char *name;
    uint32_t elf_flags;
    const Features *features;
} Target;

extern const Features rdna3_features;

/* Both return NULL if there is none. */
const Target *target_at(size_t index);
const Target *target_named(const char *name);

/* The most VGPRs that a wave may have if `waves` of them are to share a SIMD. */
uint32_t target_vgprs_for(const Features *features, unsigned wave, uint32_t waves);

#endif
