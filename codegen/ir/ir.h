/*
 * The IR: scalar SSA in one array, in program order. A value is the index of its node.
 *
 * Control flow is a tree of regions, marked in the array. Phis follow the marker where their edges meet: END, or LOOP
 * for the two edges into a loop. A value that is used outside its loop passes through a phi or an ESCAPE. Constants
 * and the other nodes of block 0 are available everywhere, wherever they stand in the array.
 */
#ifndef CODEGEN_IR_IR_H
#define CODEGEN_IR_IR_H

#include "codegen/stage/abi.h"
#include "codegen/support/bits.h"
#include "codegen/support/text.h"

typedef uint32_t Value;
enum { NO_VALUE = 0 };

typedef enum {
#define OP(name, operands, traits) IR_##name,
#include "codegen/ir/ops.def"
#undef OP
    IR_OP_COUNT
} IrOp;

typedef enum {
    IR_PURE = 1 << 0,      /* depends on its operands alone: may be shared, and run when not asked for */
    IR_EVALUATES = 1 << 1, /* ir_evaluate knows it */
    IR_COMMUTES = 1 << 2,  /* in its first two operands */
    IR_COMPARES = 1 << 3,
    IR_VECTOR_ONLY = 1 << 4, /* the scalar unit cannot do it */
    IR_DIVERGES = 1 << 5,
    IR_YIELDS_UNIFORM = 1 << 6,
    IR_EFFECT = 1 << 7,
    IR_MARKER = 1 << 8,
    IR_LISTED = 1 << 9,   /* args[0] and args[1] are the start and count of its operands in `lists` */
    IR_NARROWS = 1 << 10, /* it may need only some bits of an operand */
} IrTrait;

typedef struct {
    const char *name;
    uint16_t operand_count;
} IrOpInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];
extern const uint16_t ir_traits[IR_OP_COUNT];

/* The operation says whether bits are float or integer, so a bitcast is no node. */
typedef enum { IR_VOID, IR_BOOL, IR_B32, IR_B64, IR_B128, IR_B256 } IrType;

static inline uint32_t ir_type_dwords(IrType type)
{
    return type <= IR_B32 ? 1 : 1U << (type - IR_B32);
}

typedef enum {
    NODE_EXACT = 1 << 0,     /* no float algebra and no fusing */
    NODE_NO_WRAP = 1 << 1,   /* an unsigned overflow gives poison */
    NODE_COHERENT = 1 << 2,  /* other workgroups may write this memory meanwhile: never cached, shared or merged */
    NODE_STEADY = 1 << 3,    /* no float algebra */
    NODE_INVARIANT = 1 << 4, /* it reads an image that the shader cannot write */
    NODE_SIGNED = 1 << 5,    /* a narrow load that extends the sign */
} NodeFlag;

/* A comparison holds for a set of these. */
typedef enum {
    REL_LT = 1,
    REL_EQ = 2,
    REL_GT = 4,
    REL_UNORDERED = 8,
    REL_LE = REL_LT | REL_EQ,
    REL_GE = REL_GT | REL_EQ,
    REL_NE = REL_LT | REL_GT,
    REL_ORDERED = REL_LT | REL_EQ | REL_GT,
} Relation;

typedef enum {
    SPACE_KERNARG,
    SPACE_TABLE,
    SPACE_CONSTANT_BUFFER, /* one that the dispatch does not write */
    SPACE_BUFFER,          /* texel buffers and images count as buffers when ordering accesses */
    SPACE_SHARED,
    SPACE_SCRATCH,
    SPACE_COUNT,
} Space;

typedef enum {
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_SMIN,
    ATOMIC_UMIN,
    ATOMIC_SMAX,
    ATOMIC_UMAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_FLOAT_ADD, /* only in shared memory */
} AtomicOp;

typedef enum {
    FENCE_SHARED = 1 << 0,  /* finish earlier accesses to shared memory */
    FENCE_BUFFERS = 1 << 1, /* and to buffers and images */
    FENCE_SEE_WORKGROUP = 1 << 2,
    FENCE_SEE_DEVICE = 1 << 3,
} FenceBits;

typedef enum {
    TEXEL_LOAD,
    TEXEL_LOAD_LEVEL,
    TEXEL_COUNTS,
    TEXEL_LEVEL_OF_DETAIL, /* these three take it from the quad */
    TEXEL_SAMPLE,
    TEXEL_SAMPLE_BIASED,
    TEXEL_SAMPLE_BASE, /* at level of detail 0 */
    TEXEL_SAMPLE_LEVEL,
    TEXEL_SAMPLE_GRADIENTS,
    TEXEL_GATHER,
    TEXEL_STORE,
    TEXEL_ATOMIC,
} ImageKind;

/* In the hardware's numbering, but for the last. */
typedef enum {
    DIM_1D,
    DIM_2D,
    DIM_3D,
    DIM_CUBE,
    DIM_1D_ARRAY,
    DIM_2D_ARRAY,
    DIM_2D_SAMPLES,
    DIM_2D_SAMPLES_ARRAY,
    DIM_BUFFER,
} ImageDim;

typedef struct {
    uint8_t kind, dim;
    uint8_t atomic;  /* an AtomicOp */
    uint8_t channel; /* of a gather */
    uint8_t data_count;
    bool has_offset, compares, has_least_level;
} ImageAccess;

/* The data, and then the address words in the hardware's order, follow the two descriptors. */
typedef enum { IMAGE_OPERAND_IMAGE, IMAGE_OPERAND_SAMPLER, IMAGE_OPERAND_DATA } ImageOperand;
enum { IMAGE_MAX_OPERANDS = 20 };

typedef enum { IN_SUBGROUP, IN_QUAD } Reach; /* a quad includes its helper lanes */
typedef enum { BOTH_HALVES, LOW_HALF } Halves;
typedef enum { DERIVATIVE_DOWN = 1, DERIVATIVE_FINE = 2 } DerivativeBits;
typedef enum { EXPORT_IS_LAST = 1, EXPORT_IS_PACKED = 2 } ExportBits;

/* A fetch has one of these two, or converts from a format of its own. */
enum { FETCH_DWORDS = UINT8_MAX, FETCH_AS_DESCRIBED = UINT8_MAX - 1 };

static inline uint32_t fetch_format(ElementShape shape, NumberKind number)
{
    return shape * NUMBER_KINDS + number;
}

typedef struct {
    unsigned op : 8, type : 8, flags : 8, aux : 8;
    uint32_t imm;
    Value args[3];
    uint32_t block;
} Node;

/* What holds for a value in every lane. */
typedef struct {
    uint32_t zeros, ones;
    uint32_t max;           /* as an unsigned number */
    unsigned sign_bits : 8; /* how many top bits are equal, at least 1 */
    bool may_undef, may_poison;
} Facts;

typedef struct {
    unsigned kind : 8; /* IR_BLOCK, IR_LOOP or IR_IF; IR_NOP once it has been dissolved */
    bool first_falls;  /* an if's first arm reaches its end */
    bool last_falls;   /* so does the last arm, or the only one */
    Value begin, middle, end;
    uint32_t edge_count;       /* into the end: breaks in order, then the arms that fall */
    uint32_t phi_count;        /* nodes after END that may be phis */
    uint32_t header_phi_count; /* and after LOOP */
    uint32_t outer_loop;
} Region;

/* A run of nodes that the same lanes execute. */
typedef struct {
    uint32_t dominator;
    uint32_t loop;          /* the innermost, or 0 */
    bool dominates_current; /* while the shader is being built */
} Block;

enum { GLOBAL_BLOCK = 0 };

/* The nodes from `first` on come from this line, or from none if it is NULL. Only an explanation has these. */
typedef struct {
    Value first;
    const char *text;
} SourceLine;

/* Entry 0 of `nodes` and `regions` means none. */
typedef struct {
    Context *context;
    Interface *interface;
    LIST(Node) nodes;
    Facts *facts; /* of each node */
    LIST(Region) regions;
    LIST(Block) blocks;
    LIST(ImageAccess) images;
    LIST(SourceLine) lines;
    WordList lists;
    Value byte_shifts[4]; /* 8, 16 and 24, from entry 1, for rewrites that come too late to make a node */
    bool has_halves;
} Shader;

static inline Node *ir_node(const Shader *shader, Value value)
{
    return &shader->nodes.items[value];
}

static inline Region *ir_region(const Shader *shader, uint32_t region)
{
    return &shader->regions.items[region];
}

static inline const Facts *ir_facts(const Shader *shader, Value value)
{
    return &shader->facts[value];
}

static inline bool ir_has(IrOp op, unsigned traits)
{
    return ir_traits[op] & traits;
}

static inline bool ir_is(const Shader *shader, Value value, IrOp op)
{
    return ir_node(shader, value)->op == op;
}

static inline bool ir_is_constant(const Shader *shader, Value value, uint32_t bits)
{
    return ir_is(shader, value, IR_CONST) && ir_node(shader, value)->imm == bits;
}

/* Whether it is `condition ? bits : 0`. */
static inline bool ir_is_flag(const Shader *shader, Value value, uint32_t bits)
{
    const Node *node = ir_node(shader, value);
    return node->op == IR_SELECT && ir_is_constant(shader, node->args[1], bits) &&
           ir_is_constant(shader, node->args[2], 0);
}

/* Optional operands are NO_VALUE. */
static inline const Value *ir_operands(const Shader *shader, const Node *node, uint32_t *count)
{
    bool listed = ir_has(node->op, IR_LISTED);
    *count = listed ? node->args[1] : ir_ops[node->op].operand_count;
    return listed ? shader->lists.items + node->args[0] : node->args;
}

static inline Space ir_space(const Shader *shader, const Node *access)
{
    return ir_node(shader, access->args[0])->aux;
}

static inline bool space_is_constant(Space space)
{
    return space <= SPACE_CONSTANT_BUFFER;
}

static inline bool relation_is_equality(unsigned relation)
{
    return relation == REL_EQ || relation == REL_NE;
}

static inline unsigned relation_swapped(unsigned relation)
{
    return (relation & (REL_EQ | REL_UNORDERED)) | (relation & REL_LT ? REL_GT : 0) | (relation & REL_GT ? REL_LT : 0);
}

/* A byte or a short of another value, extended. */
typedef struct {
    Value whole;
    uint8_t first, bytes; /* `bytes` is 0 if the value is no such thing */
    bool is_signed;
} Part;
Part ir_part_of(const Shader *shader, Value value);

/* A phi lists an operand for each run of edges that agree, and then the first edge of each run. */
Value ir_phi_operand(const Shader *shader, const Node *phi, uint32_t edge);

/* The innermost loop around a value, or 0. */
uint32_t ir_loop_of(const Shader *shader, Value value);
uint32_t ir_outer_loop(const Shader *shader, uint32_t loop);

/* The result of an operation with the trait IR_EVALUATES. */
uint32_t ir_evaluate(IrOp op, uint32_t imm, const uint32_t args[3]);

uint32_t ir_rounded(double x); /* to a float */
bool ir_holds(unsigned relations, double x, double y);

/* The value that an associative operation leaves any other unchanged with. */
uint32_t ir_identity(IrOp op);

/* Prints the nodes whose `uses` are not zero. */
void ir_print(const Shader *shader, const uint32_t *uses, Text *text);

/* Fails with CODEGEN_INTERNAL unless the rules at the top of this file hold. */
void ir_validate(const Shader *shader);

#endif
