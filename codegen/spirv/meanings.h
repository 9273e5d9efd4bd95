/* What a SPIR-V id can stand for. */
#ifndef CODEGEN_SPIRV_MEANINGS_H
#define CODEGEN_SPIRV_MEANINGS_H

#include <spirv/unified1/spirv.h>

#include "codegen/ir/build.h"

/* Types */

typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ARRAY,
    TYPE_RUNTIME_ARRAY,
    TYPE_STRUCT,
    TYPE_POINTER,
    TYPE_FUNCTION,
    TYPE_IMAGE,
    TYPE_SAMPLER,
    TYPE_SAMPLED_IMAGE,
} TypeKind;

typedef enum { ACCESS_NON_WRITABLE = 1, ACCESS_COHERENT = 2, ACCESS_ALIASED = 4 } AccessBits;

typedef struct Type Type;

typedef struct {
    const Type *type;
    uint32_t first_scalar, packed_offset;
    uint32_t offset, matrix_stride;
    bool has_offset, row_major;
    uint8_t access;
} Member;

struct Type {
    TypeKind kind;
    TypeKind leaf; /* of a scalar, vector or matrix: the scalar's kind */
    uint8_t width; /* and its bits; 32 for a boolean */
    bool is_signed;
    uint8_t components; /* of the same three */
    uint8_t alignment;
    uint32_t plain_shape; /* of a scalar or vector of 32 bits, which most operands are; else 0 */
    uint32_t size;        /* in shared memory, where numbers are packed; saturates */
    uint32_t scalars;     /* the dwords that hold it at rest (numbers.c); saturates */
    uint32_t length;      /* components, columns, elements, members or parameters */
    uint32_t stride;      /* of an array in a buffer, or of a pointer's elements */
    uint32_t depth;       /* of nesting */
    const Type *element;  /* also what a pointer points to, and the image of a sampled image */
    Member *members;
    uint32_t decorations;    /* of a struct: the head of its list */
    SpvStorageClass storage; /* of a pointer */
    bool is_data;            /* has a size, and holds only numbers, booleans and variable pointers */
    bool has_bool;
    bool is_block, is_buffer_block;
    struct {
        SpvDim dim;
        bool arrayed, multisampled, is_storage;
    } image;
};

/* Variables and pointers */

typedef enum {
    HOME_NONE,      /* not for this stage */
    HOME_SLOTS,     /* at slot `base` */
    HOME_CONSTANT,  /* never changes from `values` */
    HOME_INPUT,     /* as its leaves say */
    HOME_MEMORY,    /* in `space`, at byte `base` */
    HOME_ADDRESS,   /* at the pointer's `base`, a device address */
    HOME_DESCRIBED, /* in the buffer that the pointer's `base` describes */
    HOME_BUFFER,    /* behind a descriptor of binding `base`, like the next */
    HOME_HANDLE,
} Home;

enum { UNPLACED = UINT32_MAX, NO_BUILT_IN = UINT32_MAX, SCALAR_SIZE = sizeof(uint32_t) };

typedef enum {
    LEAF_FLAT = 1 << 0,
    LEAF_LINEAR = 1 << 1,
    LEAF_CENTROID = 1 << 2,
    LEAF_SAMPLE = 1 << 3,
    LEAF_INVARIANT = 1 << 4,
    LEAF_SECOND_SOURCE = 1 << 5,
    LEAF_PER_VERTEX = 1 << 6,
} LeafQualifier;

/* One scalar of an input or output. */
typedef struct {
    uint32_t built_in;
    uint8_t index, count; /* among the built-in's scalars; without one, `index` is the port */
    uint8_t qualifiers, vertex;
    uint8_t kind;     /* as it travels: each dword of a 64-bit number is an integer */
    const Type *type; /* the scalar or vector that it is part of */
    bool is_upper;    /* in the second location of a 64-bit vector */
    bool is_written;
    Value value; /* of an attribute */
} Leaf;

typedef struct {
    uint32_t id;
    const Type *type;
    SpvStorageClass storage;
    Home home;
    Space space;
    uint32_t base;
    const Value *values;
    Leaf *leaves; /* of an input or output */
    uint8_t access;
    Binding needs;           /* what its declaration asks of the layout; the count is 0 if that makes no sense */
    bool binding_is_written; /* through any variable */

    bool is_usable;   /* as far as spirv_check_usable is concerned */
    bool is_left_out; /* as probably another entry point's */
    uint32_t loop_mark;
} Variable;

typedef struct {
    Variable *variable;
    Value element; /* of a descriptor array, or none */
    bool is_non_uniform;
} Handle;

typedef struct {
    Handle image, sampler;
    bool is_non_uniform;
} Texture;

/* Points `offset + index * scale` bytes into a variable. In private memory, each dword takes four bytes. */
typedef struct {
    Handle handle;
    const Type *type;
    bool in_descriptor_array;
    bool is_clamped; /* a constant index was out of range, so a store does nothing */
    uint32_t offset;
    Value index;
    uint32_t scale;
    uint32_t max_index; /* that stays in bounds */
    uint32_t matrix_stride;
    bool row_major;
    uint8_t access;
    uint8_t alignment; /* that an access has promised */
    Value base[3];
    const Type *image_type; /* of OpImageTexelPointer, like the address words below */
    const Value *texel;
    uint32_t texel_words;
} Pointer;

/* Control flow */

/* A store to a variable or parameter, a dynamic index into one, or a call, as the index saw it. */
typedef struct {
    uint32_t target;
    uint32_t value; /* of a plain store of the whole target; else 0 */
    bool only_indexes;
} Write;

/* What some code does, without its callees. */
typedef struct {
    uint32_t first_write, write_count;
    uint32_t weight; /* about how many machine instructions it needs */
} Summary;

typedef struct LoopScan LoopScan;

typedef struct Label {
    uint32_t id;
    uint32_t start, merge, terminator; /* word offsets; `merge` is 0 without a merge instruction */
    Summary summary;
    bool has_phi;

    BreakTarget exit; /* while a branch here leaves a region */
    Slot phi_slots;
    uint32_t phi_cursor;
    uint32_t case_number; /* from 1, while its switch is being ordered */
    uint32_t visit;
    bool on_path;
    struct Label *path_previous;
    LoopScan *loop;
} Label;

typedef struct {
    uint32_t start, end;
    Label *entry;
    Summary summary;
    bool is_running;
    uint32_t visit;
    uint32_t total_weight; /* with callees; 0 until known */
} Function;

/* Ids */

typedef enum {
    ID_UNSET,
    ID_TYPE,
    ID_VALUE,
    ID_POINTER,
    ID_TEXTURE,
    ID_LABEL,
    ID_FUNCTION,
    ID_GLSL_SET,
    ID_NON_SEMANTIC_SET,
    ID_UNKNOWN_SET,
} IdKind;

typedef struct {
    const Type *type;
    union {
        const Value *scalars;
        const Pointer *pointer;
        const Texture *texture;
        Label *label;
        Function *function;
    };
    uint32_t at;          /* the word offset of its definition */
    uint32_t decorations; /* the head of a list */
    uint32_t block;       /* where it got its present meaning */
    uint32_t root;        /* the variable or parameter that a pointer derives from */
    uint32_t only_store;  /* of a root: what is stored, if every write stores just that */
    unsigned kind : 8;
    unsigned write_count : 8; /* of a root; saturates */
    bool is_local;            /* of a root: it is of one invocation, and will most likely live in registers */
} Id;

enum { NO_MEMBER = UINT32_MAX };

typedef struct {
    uint32_t kind, operand, member;
    uint32_t next;
} Decoration;

#endif
