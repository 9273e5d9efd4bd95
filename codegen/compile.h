/*
 * The compiler's public header: SPIR-V in, an AMD code object out.
 *
 * The output is a pure function of the request. The compiler does no I/O and has no globals; a Codegen owns all of
 * its memory and serves one thread.
 */
#ifndef CODEGEN_COMPILE_H
#define CODEGEN_COMPILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "codegen/state.h"

enum {
    CODEGEN_ABI_VERSION = 1, /* of docs/abi.md */
    CODEGEN_DEFAULT_WAVE = 32,
    CODEGEN_MESSAGE_SIZE = 320,
    CODEGEN_MOST_PASSES = 24,
};

typedef enum {
    CODEGEN_OK,
    CODEGEN_INVALID_REQUEST, /* an unknown target or entry point, a constant of the wrong size */
    CODEGEN_INVALID_SPIRV,
    CODEGEN_UNSUPPORTED,
    CODEGEN_LIMIT,
    CODEGEN_INTERNAL,
} CodegenStatus;

/* The value of one specialization constant. */
typedef struct {
    uint32_t id;
    uint32_t size; /* in bytes: the width of the constant's type, and 4 for a boolean */
    uint64_t bits;
} CodegenSpec;

typedef enum { CODEGEN_ANY_STAGE, CODEGEN_COMPUTE, CODEGEN_VERTEX, CODEGEN_FRAGMENT } CodegenStageKind;

typedef struct {
    const void *spirv; /* of any alignment and either byte order */
    size_t spirv_size; /* in bytes */
    const char *entry; /* may be NULL if the module has one entry point */
    unsigned wave;     /* 32 or 64; 0 for the default */
    const CodegenSpec *specs;
    size_t spec_count;
    CodegenStageKind kind; /* needed only to choose among entry points that share a name */
} CodegenStage;

typedef enum {
    CODEGEN_EMIT_OBJECT,      /* the ELF */
    CODEGEN_EMIT_ASM,         /* its code, in LLVM's syntax */
    CODEGEN_EMIT_IR,          /* the scalar IR that selection reads */
    CODEGEN_EMIT_MIR,         /* the machine IR that register allocation reads */
    CODEGEN_EMIT_EXPLANATION, /* the code, with the reasons for each instruction */
} CodegenEmit;

/* A zero asks for the default. */
typedef struct {
    uint32_t nodes;   /* IR nodes after inlining and unrolling: 2 million */
    uint32_t nesting; /* of control flow: 1,023 */
    size_t memory;    /* in bytes: 512 MiB */
} CodegenLimits;

/* For tests and for hunting faults. All zeros in normal use. */
typedef struct {
    uint32_t disabled;             /* bit i turns off codegen_optimisation_name(i) */
    uint32_t unfixed;              /* bit i leaves codegen_hazard_name(i) in the code, which is then wrong */
    uint16_t max_vgprs, max_sgprs; /* spill beyond these; raised to the least that the allocator can work with */
    bool asserts_facts;            /* the code traps where a value breaks what is known of it */
    bool validate;                 /* check both IRs between passes */
} CodegenDebug;

typedef struct {
    const char *target;
    const CodegenStage *stages; /* one of any kind, or a vertex and a fragment shader to link */
    size_t stage_count;
    CodegenState state;
    CodegenEmit emit;
    CodegenLimits limits;
    CodegenDebug debug;
    uint64_t (*clock)(void); /* if not NULL, the passes are timed with it */
} CodegenRequest;

typedef struct {
    CodegenStatus status;
    char message[CODEGEN_MESSAGE_SIZE]; /* the cause of a failure, in printable ASCII */
    const uint8_t *data;                /* valid until the next call on the same Codegen */
    size_t size;
    uint64_t times[CODEGEN_MOST_PASSES]; /* of each codegen_pass_name, in the clock's unit */
} CodegenResult;

typedef struct Codegen Codegen;

/* Returns NULL when out of memory. */
Codegen *codegen_create(void);
void codegen_destroy(Codegen *codegen);

CodegenStatus codegen_compile(Codegen *codegen, const CodegenRequest *request, CodegenResult *result);

typedef struct {
    const char *name;
    uint32_t elf_flags;
    const char *generation;
    const char *aliases[3]; /* end in NULL */
    const char *products;
} CodegenChip;

/* Takes a name or an alias, as a request's target does. Returns NULL if no chip has it. */
const CodegenChip *codegen_chip_named(const char *name);

/* Each returns NULL past the last one. */
const CodegenChip *codegen_chip(size_t index);
const char *codegen_target_name(size_t index);
const char *codegen_optimisation_name(size_t index);
const char *codegen_hazard_name(size_t index);
const char *codegen_pass_name(size_t index);

/* What a wave holds while it runs. The last two are a compute shader's, and 0 for other stages. */
typedef struct {
    uint32_t wave, vgprs;
    uint32_t lds_bytes, workgroup_size;
} CodegenFootprint;

/* How many such waves share a SIMD at best; 0 for an unknown target. */
uint32_t codegen_occupancy(const char *target, CodegenFootprint footprint);

enum { CODEGEN_ENTRY_NAME_SIZE = 1024 };

typedef struct {
    size_t word;                        /* where the module declares it; 0 before the first */
    uint32_t model;                     /* SPIR-V's execution model */
    char name[CODEGEN_ENTRY_NAME_SIZE]; /* cut to fit */
} CodegenEntryPoint;

/* Steps to the module's next entry point. This is quick, and safe on any bytes. */
bool codegen_next_entry_point(const void *spirv, size_t spirv_size, CodegenEntryPoint *entry);

/*
 * Rewrites a stage into the form that all stages of the same meaning share: native byte order, the wave size filled
 * in, no name for a module's only entry point, and in order of id just those specs that change a constant. This is
 * quick, and safe on any bytes. The stage may then point into `scratch`, which is aligned to 8 and has the size that
 * codegen_canonical_scratch gives. Returns NULL, or a spec whose id is given twice.
 */
size_t codegen_canonical_scratch(const CodegenStage *stage);
const CodegenSpec *codegen_canonicalise(CodegenStage *stage, void *scratch);

/*
 * Settles the kind of each stage where the modules show it, and puts a vertex shader first. Call it before
 * codegen_canonicalise. It is as quick and as safe.
 */
void codegen_settle_stages(CodegenStage *stages, size_t count);

/*
 * Whether the state's layout is certainly the one that the stage would get without any, so that leaving it out changes
 * no byte of the result. It is as quick and as safe. `scratch` is aligned to 8 and has codegen_layout_scratch's size.
 */
size_t codegen_layout_scratch(const CodegenStage *stage);
bool codegen_implies_layout(const CodegenStage *stage, const CodegenState *state, void *scratch);

/*
 * Checks the state of a request whose stages are settled, and gives in `result` the bytes that stand for it in a key:
 * just what can affect the code of those stages.
 */
CodegenStatus codegen_state_key(Codegen *codegen, const CodegenRequest *request, CodegenResult *result);

typedef enum {
    CODEGEN_SPEC_ABSENT,
    CODEGEN_SPEC_BOOL,
    CODEGEN_SPEC_INT,
    CODEGEN_SPEC_UINT,
    CODEGEN_SPEC_FLOAT,
} CodegenSpecKind;

typedef struct {
    CodegenSpecKind kind;
    uint32_t size; /* as in CodegenSpec */
} CodegenSpecType;

/* The type of the module's specialization constant with that id. */
CodegenSpecType codegen_spec_type(const void *spirv, size_t spirv_size, uint32_t id);

#endif
