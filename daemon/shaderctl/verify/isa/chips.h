/*
 * The chips, and all that differs between their two generations besides the opcodes.
 */
#ifndef DAEMON_SHADERCTL_VERIFY_ISA_CHIPS_H
#define DAEMON_SHADERCTL_VERIFY_ISA_CHIPS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { GFX10_3, GFX11, GENERATION_COUNT } Generation;

/* Bits of an instruction's first two words. One that a generation lacks has no width, and reads as zero. */
typedef struct {
    uint8_t shift, width;
} Field;

typedef struct {
    Generation generation;

    /* Encodings. */
    uint8_t m0_code, null_code;
    bool has_sdwa, has_long_dpp; /* the latter: DPP on VOP3 and VOP3P */
    bool selects_halves;         /* bit 7 of a 16-bit VGPR operand, in the short encodings */
    bool has_address_runs;       /* an image's last address slot holds all the rest */
    struct {
        Field vm, vm_high, exp, lgkm;
    } wait;
    struct {
        Field typed_code, typed_code_high, offen, idxen, glc, dlc, lds, tfe;
    } buffer;
    struct {
        Field code, code_high, extra_words, dim, glc, dlc, tfe, lwe, a16, d16, r128, sampler;
    } image;
    struct {
        Field segment, glc, dlc, lds, has_address;
    } flat;
    struct {
        Field compressed, valid_mask;
    } export;

    /* Rules. */
    uint64_t export_targets; /* a bit for each that exists */
    unsigned longest_clause;
    bool clauses_by_access; /* loads, stores, atomics, images and samples each keep to themselves */
    bool stores_refuse_dlc;
    bool loads_hold_all_lanes; /* of their destinations, not only those that they write */
    bool has_hazards;
    unsigned cache_line; /* in words; prefetch runs three lines ahead */
} Family;

typedef struct {
    const char *name;
    uint8_t machine; /* the low byte of an ELF's flags */
    const Family *family;
    bool needs_16_entry_sgprs; /* in wave32 compute */
} Chip;

/* Each returns NULL for a chip that we do not know. */
const Chip *chips_by_name(const char *name);
const Chip *chips_by_machine(unsigned machine);

#endif
