/* The instruction set as tables: one row an opcode, with its operands and its meaning. */
#ifndef TESTS_SIM_ISA_OPCODES_H
#define TESTS_SIM_ISA_OPCODES_H

#include "tests/sim/isa/floats.h"

#include <stddef.h>

typedef union {
    uint64_t q;
    int64_t l;
    uint32_t u;
    int32_t i;
    float f;
    double d;
} Value;

/* What an operation sees besides its sources. */
typedef struct {
    FloatMode mode;
    unsigned lane;
    bool flag;     /* SCC, or the lane's bit of a mask source; on return, its bit of a second result */
    uint8_t signs; /* a bit for each factor, with MIXED_SIGNS */
} Alu;

/* An integer result is exact, as a signed 64-bit number: carries and saturation follow from it. */
typedef uint64_t Compute(Value a, Value b, Value c, Alu *alu);

#define DEFINE_COMPUTE(name, expression)                      \
    static uint64_t name(Value a, Value b, Value c, Alu *alu) \
    {                                                         \
        (void)a, (void)b, (void)c, (void)alu;                 \
        return (uint64_t)(expression);                        \
    }

typedef enum {
    DO_COMPUTE,
    DO_NOTHING,

    DO_END,
    DO_BRANCH_IF, /* `detail` is the operand code of the condition */
    DO_BRANCH_UNLESS,
    DO_JUMP, /* saves the next address if it has a result, and goes to its source if it has one */
    DO_BARRIER,
    DO_WAIT,     /* its counts are in the instruction */
    DO_WAIT_FOR, /* `detail` is the Counter */
    DO_WAIT_FOR_ISSUE,
    DO_CLAUSE,
    DO_SET_REGISTER,
    DO_SET_DENORMALS,
    DO_SET_ROUNDING,
    DO_MESSAGE,
    DO_TRAP,

    DO_READ_LANE, /* the first active one, without a second source */
    DO_WRITE_LANE,
    DO_PERMUTE_ROW, /* `detail` is 16 to read from the other row */
    DO_PERMUTE_HALVES,
    DO_SWAP,
    DO_INTERPOLATE, /* `detail` is the Coefficient that it multiplies by */
    DO_LOAD_PARAMETER,
    DO_EXPORT,

    DO_LOAD, /* `detail` is bytes; channels if FORMATTED */
    DO_STORE,
    DO_ATOMIC,      /* `compute` takes the old value and the data */
    DO_COUNT_LANES, /* one atomic for the wave, whose data is the number of active lanes */
    DO_PULL,
    DO_PUSH,
    DO_SWIZZLE,
    DO_SAMPLE,
    DO_GATHER,
    DO_QUERY,
    DO_QUERY_LEVEL,
} Action;

typedef enum { COUNTER_VM, COUNTER_VS, COUNTER_LGKM, COUNTER_EXP, COUNTER_COUNT } Counter;

/* An attribute at the first vertex, and its differences to the other two, as v_interp_mov_f32 numbers them. */
typedef enum { COEFFICIENT_P10, COEFFICIENT_P20, COEFFICIENT_P0, COEFFICIENT_COUNT } Coefficient;

enum {
    /* ALU */
    ACCUMULATES = 1 << 0,     /* the last source is the destination */
    RELATIVE_SOURCE = 1 << 1, /* M0 is added to the register number */
    RELATIVE_RESULT = 1 << 2,

    /* Scalar ALU. With none of the SCC rules, SCC is kept. */
    SCC_NONZERO = 1 << 3,
    SCC_CARRY = 1 << 4,
    SCC_OVERFLOW = 1 << 5,
    SCC_FIRST = 1 << 6,   /* the first source won outright */
    SAVES_EXEC = 1 << 7,  /* the second source is EXEC, which gets the result; the destination gets the old EXEC */
    WRITES_EXEC = 1 << 8, /* both get the result; a vector comparison writes only EXEC */

    /* Vector ALU */
    SATURATES = 1 << 9, /* an integer operation that takes `clamp` */
    FLUSHES = 1 << 10,  /* denormals, whatever the mode */
    ONE_SCALAR = 1 << 11,
    LITERAL_FACTOR = 1 << 12,
    LITERAL_ADDEND = 1 << 13,
    IMPLICIT_VCC = 1 << 14, /* even in VOP3 */

    /* Memory */
    SIGNED = 1 << 15,
    FORMATTED = 1 << 16,
    BUFFERED = 1 << 17, /* a scalar load through a descriptor */
    RETURNS = 1 << 18,  /* an LDS atomic; the others return with `glc` */
    TWO_DATA = 1 << 19,
    PAIRED = 1 << 20, /* two LDS addresses */
    STRIDE_64 = 1 << 21,

    /* Images: the parts of the address besides the coordinates */
    HAS_OFFSET = 1 << 22,
    HAS_REFERENCE = 1 << 23,
    HAS_GRADIENTS = 1 << 24,
    HAS_LEVEL = 1 << 25,
    HAS_MIN_LEVEL = 1 << 26,
    HAS_BIAS = 1 << 27,
    FROM_QUAD = 1 << 28, /* the level comes from the coordinates of the whole quad */

    QUARTER_RATE = 1 << 29,
    BY_LANE = 1 << 30, /* an LDS address is M0 plus four times the lane */
};

/* The flags that an int cannot hold. */
#define PACKED (UINT64_C(1) << 31)   /* the operation runs on each half of its registers */
#define LOW_HALF (UINT64_C(1) << 32) /* a load or a store has only that half of its register */
#define HIGH_HALF (UINT64_C(1) << 33)
#define SHORT_DATA (UINT64_C(1) << 34)  /* formatted channels have 16 bits, two to a register */
#define TRUNCATES (UINT64_C(1) << 35)   /* it rounds toward zero, whatever the mode */
#define MIXED_SIGNS (UINT64_C(1) << 36) /* neg_lo says which factors of a dot product are signed */

/*
 * `types` of an ALU row lists the results, a colon, and the sources:
 *
 *     u, i   32-bit integers        f   float                        m   lane mask
 *     q, l   64-bit integers        h   half                         b   raw float: takes modifiers, is never flushed
 *     w, s   16-bit integers        d   double                       e   raw double; r   raw half
 *
 * Of each pair of integers, the first is unsigned. A half is read as a float, and its result is given as a double.
 */
typedef struct {
    uint16_t code;
    const char *name;
    const char *types;
    Action action;
    uint64_t flags;
    Compute *compute;
    unsigned detail;
} Opcode;

static inline bool is_short(char type)
{
    return type == 'h' || type == 'w' || type == 's' || type == 'r';
}

static inline bool is_double(char type)
{
    return type == 'd' || type == 'e';
}

static inline bool is_wide(char type)
{
    return type == 'q' || type == 'l' || is_double(type);
}

static inline bool is_float(char type)
{
    return type == 'f' || type == 'h' || type == 'b' || type == 'r' || is_double(type);
}

/* A row has RDNA2's code, which renumberings.c leads RDNA3's to. One that RDNA2 lacks has this. */
#define RDNA3_ONLY(code) (0x1000 + (code))

/* Each table ends with a row that has no name. */
extern const Opcode sim_sop1[], sim_sop2[], sim_sopk[], sim_sopc[], sim_sopp[];
extern const Opcode sim_vop[], sim_vop16[], sim_vop64[]; /* by VOP3 number: VOPC from 0, VOP2 0x100, VOP1 0x180 */
extern const Opcode sim_vop3p[], sim_vintrp[], sim_vinterp[], sim_ldsdir[], sim_exp[];
extern const Opcode sim_smem[], sim_ds[], sim_mtbuf[], sim_mimg[];
extern const Opcode sim_vmem[]; /* buffer, global and scratch, named without their prefix */

#endif
