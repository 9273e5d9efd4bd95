/*
 * The front end's shared state.
 *
 * The translator interprets the module and emits what is left. An id stands for a run of scalar values, or for a
 * pointer or texture that exists only at compile time. A call walks the callee, and unrolling walks a body again; both
 * simply give the ids new meanings. Nothing in the module is trusted: each id, type and dominance is checked at its
 * use.
 */
#ifndef CODEGEN_SPIRV_TRANSLATOR_H
#define CODEGEN_SPIRV_TRANSLATOR_H

#include "codegen/fold/fold.h"
#include "codegen/graphics/graphics.h"
#include "codegen/spirv/meanings.h"

/* What earlier attempts at the same module have learnt. */
typedef enum { HINT_SCRATCH = 1, HINT_DECIDES_BINDING = 2, HINT_USED = 4 } HintBits;
typedef enum { UNROLL_ANY, UNROLL_SINGLE_EXIT, UNROLL_NONE } UnrollPolicy;
typedef struct {
    uint8_t *of_id;
    UnrollPolicy unroll;
    unsigned attempt;
    jmp_buf *retry;
} Hints;

typedef struct {
    BreakTarget exit;
    Slot result;
    const Type *result_type;
    uint32_t function, nesting;
    uint32_t start, end; /* the function's words */
} Frame;

/* A few push constants are loaded once, at entry. More would hold too many registers. */
enum { MAX_PRELOADED_KERNARG = ABI_PUSH_OFFSET + 128 };

/* How a narrow integer is made 32 bits wide. */
typedef enum { EXTEND_BY_TYPE, EXTEND_NOT, EXTEND_SIGNED, EXTEND_UNSIGNED } Extension;

typedef struct {
    Context *context;
    const CodegenStage *request;
    Stage *stage;
    Interface *interface;
    Builder *b;
    Hints *hints;
    bool is_linked, must_retry;

    const uint32_t *words;
    uint32_t word_count, bound;
    uint32_t functions_start;
    Id *ids;
    LIST(Decoration) decorations;
    LIST(Write) writes;
    WordList entry_points, execution_modes, sources; /* word offsets */
    LIST(Variable *) globals, tables;
    WordList group_size_ids;
    uint32_t entry_point;                         /* the word offset of ours */
    bool has_stored_to_buffers, has_shared_block; /* so far */
    bool has_atomics, has_wide_types, has_variable_pointers, has_non_uniform, has_coherent;
    bool must_flush;  /* even a change of sign may not pass a denormal on */
    WordList lacking; /* capabilities that the module declares, and we do not have */
    jmp_buf *skip;    /* where to go on if the current declaration needs one of them */

    /* The current instruction. */
    const uint32_t *instruction;
    uint32_t length, at;
    SpvOp op;
    const Type *type;                      /* of its result */
    Value *result;                         /* room for that, if it is data */
    bool result_is_at_work, takes_doubles; /* see numbers.c */
    uint8_t extension;

    Frame frame;
    BreakTarget entry_exit;
    Slot output_slots;                  /* how many of the first slots are outputs */
    const Interpolation *interpolation; /* that an InterpolateAt asks for */
    uint32_t *sampler_tables;           /* where each binding's immutable samplers are, plus 1 */
    uint32_t depth, visit;
    LIST(Label *) scanned; /* the blocks of the last loop; kept, as nested loops each scan the same ones */
    uint32_t copies;       /* of the current code that unrolling makes */
    bool has_unrolled;
    uint32_t scratch_top, declared_shared_size;
    Value preloaded[MAX_PRELOADED_KERNARG / sizeof(uint32_t)]; /* each dword of the kernarg segment, once asked for */
    uint32_t shuffle_area;                                     /* in shared memory, or UNPLACED */
} Translator;

/* Errors (errors.c). They name the current instruction and its word offset. */

_Noreturn void spirv_fail(const Translator *t, CodegenStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define spirv_invalid(t, ...) spirv_fail(t, CODEGEN_INVALID_SPIRV, __VA_ARGS__)
#define spirv_unsupported(t, ...) spirv_fail(t, CODEGEN_UNSUPPORTED, __VA_ARGS__)

typedef enum {
    NAMES_OP,
    NAMES_CAPABILITY,
    NAMES_BUILT_IN,
    NAMES_EXECUTION_MODE,
    NAMES_EXECUTION_MODEL,
    NAMES_STORAGE_CLASS
} NameSet;

/* Returns NULL for a number that the specification does not name. */
const char *spirv_name(NameSet set, uint32_t number);
_Noreturn void spirv_misplaced(const Translator *t);
_Noreturn void spirv_unsupported_name(const Translator *t, const char *what, NameSet set, uint32_t number);

/* Reading instructions (ids.c) */

static inline void spirv_seek(Translator *t, uint32_t at)
{
    t->at = at;
    t->instruction = t->words + at;
    t->length = t->words[at] >> SpvWordCountShift;
    t->op = t->words[at] & SpvOpCodeMask;
}

static inline SpvOp spirv_op_at(const Translator *t, uint32_t at)
{
    return t->words[at] & SpvOpCodeMask;
}

static inline uint32_t spirv_word(const Translator *t, uint32_t index)
{
    if (index >= t->length)
        spirv_invalid(t, "an operand is missing");
    return t->instruction[index];
}

static inline void spirv_expect_end(const Translator *t, uint32_t most_words)
{
    if (t->length > most_words)
        spirv_invalid(t, "there are too many operands");
}

static inline Id *spirv_id(const Translator *t, uint32_t id)
{
    if (id - 1 >= t->bound - 1)
        spirv_invalid(t, "id %u is outside the module's bound", id);
    return &t->ids[id];
}

/* Newer than our headers: OpExtInstWithForwardRefsKHR, which only non-semantic sets may use. */
enum { OP_EXT_INST_WITH_FORWARD_REFS = 4433 };

static inline bool spirv_is_non_semantic(const Translator *t)
{
    return (t->op == SpvOpExtInst || (unsigned)t->op == OP_EXT_INST_WITH_FORWARD_REFS) &&
           spirv_id(t, spirv_word(t, 3))->kind == ID_NON_SEMANTIC_SET;
}

static inline bool spirv_is_atomic(SpvOp op)
{
    return (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT || op == SpvOpAtomicFMinEXT ||
           op == SpvOpAtomicFMaxEXT;
}

typedef struct {
    const Type *type;
    const Value *scalars;
} Data;

/* These take the index of a word in the current instruction. */
const char *spirv_string(const Translator *t, uint32_t index);
const Id *spirv_operand(Translator *t, uint32_t index, IdKind kind);
const Type *spirv_type(Translator *t, uint32_t index);
Label *spirv_label(Translator *t, uint32_t index);
Data spirv_data(Translator *t, uint32_t index);
const Value *spirv_data_of(Translator *t, uint32_t index, const Type *type);
Data spirv_numbers_at_rest(Translator *t, uint32_t index, TypeKind leaf); /* a scalar or vector */

/* These give one value for each component, at work. */
Data spirv_numbers(Translator *t, uint32_t index, TypeKind leaf);
const Value *spirv_vector(Translator *t, uint32_t index, TypeKind leaf, uint32_t count);
Value spirv_scalar(Translator *t, uint32_t index, TypeKind leaf);
uint32_t spirv_constant(Translator *t, uint32_t index);

/* Checks that `count` operands, from `first` on, have numbers of this many bits. */
void spirv_expect_width(Translator *t, uint32_t first, uint32_t count, uint32_t width);

/*
 * Checks that the result is a scalar or vector of `leaf`, with `count` components unless that is 0. Returns the count.
 * The result is then taken to be at work.
 */
uint32_t spirv_expect_result(Translator *t, TypeKind leaf, uint32_t count);

/* Sets `type` and `result` for an instruction that yields data, and afterwards gives its id that meaning. */
void spirv_begin_result(Translator *t);
void spirv_end_result(Translator *t);
Id *spirv_define(Translator *t, IdKind kind, const Type *type);

const Decoration *spirv_decoration(Translator *t, uint32_t id, SpvDecoration kind);
uint8_t spirv_access_bits(uint32_t decoration);

/* The module (header.c, capabilities.c, index.c, entry.c, types.c, constants.c, bindings.c) */

void spirv_read_header(Translator *t);
void spirv_note_capability(Translator *t);
void spirv_index(Translator *t);
bool spirv_declare_type(Translator *t);
bool spirv_declare_constant(Translator *t);
void spirv_refuse_other_stages(Translator *t);
void spirv_find_entry_point(Translator *t);
void spirv_read_float_modes(Translator *t); /* before the constants, whose conversions obey them */
void spirv_read_modes(Translator *t);
uint32_t spirv_first_interface_word(const Translator *t); /* of the current OpEntryPoint */

/* Ties the variables of all stages to the state's layout, which it first derives if there is none. */
void spirv_bind_variables(Translator *translators, size_t count, PipelineState *state);

static inline bool type_is_numbers(const Type *type)
{
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_VECTOR;
}

static inline uint32_t type_plain_shape(TypeKind leaf, uint32_t components)
{
    return components << 8 | leaf;
}

static inline bool type_is_address(const Type *type)
{
    return type->kind == TYPE_POINTER && type->storage == SpvStorageClassPhysicalStorageBuffer;
}

/* Of one component, at rest. */
static inline uint32_t type_dwords(const Type *type)
{
    return type->width == 64 ? 2 : 1;
}

IrType type_of_scalar(const Type *type, uint32_t index);

/* Types that differ only in signedness or layout hold the same scalars. */
bool spirv_same_shape(Translator *t, const Type *a, const Type *b);

/* Fills `values` with zeros, or with undefs. */
void spirv_fill(Translator *t, const Type *type, Value *values, IrOp op);

/* Numbers of other widths (numbers.c) */

const Value *spirv_at_work(Translator *t, Data data);
void spirv_to_rest(Translator *t, const Type *type, const Value *values, Value *rest);
void spirv_repack(Builder *b, Data from, const Type *type, Value *to); /* the same bits, at rest */

/* Variables (variables.c, interface.c, built_ins.c, pointers.c, addresses.c, memory.c, transfer.c) */

void spirv_declare_variable(Translator *t);
void spirv_place_globals(Translator *t);
uint32_t spirv_take_shared(Translator *t, uint64_t size, uint32_t alignment);
void spirv_check_usable(Translator *t, Variable *variable);
void spirv_describe_interface(Translator *t, Variable *variable);
void spirv_open_interface(Translator *t);
void spirv_close_interface(Translator *t);
Value spirv_read_input(Translator *t, const Leaf *leaf);
Interpolation spirv_interpolation(const Translator *t, const Leaf *leaf);
Value spirv_interpolate(Translator *t, const Leaf *leaf, Port port);
Value spirv_built_in(Translator *t, const Leaf *leaf);
Port spirv_built_in_port(Translator *t, const Leaf *leaf); /* of an output */
Value spirv_local_index(Translator *t);
Value spirv_lane_id(Translator *t);
Value spirv_lanes_below(Translator *t, Value low_mask, Value high_mask);

typedef enum { DESCRIPTOR_WHOLE, DESCRIPTOR_SAMPLER, DESCRIPTOR_ADDRESS } DescriptorPart;
Value spirv_descriptor(Translator *t, Handle handle, DescriptorPart part);

/* Whether the id at this word is decorated so. */
bool spirv_is_non_uniform(Translator *t, uint32_t index);

const Pointer *spirv_pointer(Translator *t, uint32_t index);
void pointer_step(Translator *t, Pointer *pointer, uint32_t index);

/* Bytes: of a type, from one element of the pointee to the next, and from one pointee to the next. */
uint32_t pointer_size_of(const Pointer *pointer, const Type *type);
uint32_t pointer_element_stride(Translator *t, const Pointer *pointer);
uint32_t pointer_stride(const Translator *t, const Type *pointer_type);

/* 0 if a pointer to that storage class cannot be data. */
uint32_t spirv_pointer_dwords(const Translator *t, SpvStorageClass storage);
const Pointer *pointer_from_data(Translator *t, Data data);
const Value *pointer_to_data(Translator *t, const Pointer *given, const Type *type);
void pointer_buffer_words(Translator *t, const Pointer *given, Value words[3]); /* its address and size */

/* Adds the index at `word`, times `stride`, to a device address. */
void pointer_step_far(Translator *t, Pointer *pointer, uint32_t word, uint32_t stride);

/* The ADDRESS node of a pointer into memory. `*offset` gets the constant part. */
Value pointer_address(Translator *t, const Pointer *pointer, uint32_t *offset);
void spirv_load(Translator *t, const Pointer *pointer, Value *values);
void spirv_store(Translator *t, const Pointer *pointer, const Value *values);
void spirv_transfer(Translator *t, const Pointer *given, Value *loaded, const Value *stored); /* one of the two */
Value spirv_load_kernarg(Translator *t, uint32_t offset);

/* Accesses whose descriptor may differ between lanes (waterfall.c) */

enum { MAX_WATERFALL_KEYS = 3 };

typedef struct {
    BreakTarget loop; /* 0 if there is no need for one */
    Slot results;
    uint32_t count;
    Value matches; /* only when it goes by quads */
} Waterfall;

/* Makes the keys uniform, in place, until the close. That replaces the results with each lane's own. */
Waterfall waterfall_open(Translator *t, Value *const *keys, uint32_t key_count, uint32_t result_count, bool by_quads);
Waterfall waterfall_for_pointer(Translator *t, Pointer *pointer, uint32_t result_count);
void waterfall_close(Translator *t, const Waterfall *waterfall, Value *results);

/* The first active lane for which the condition holds, or -1 (subgroup.c). */
Value spirv_first_lane(Translator *t, Value condition);

/* Instructions. Each of these translates the current one, or returns false if it is not of its kind. */

bool spirv_alu(Translator *t);
bool spirv_composite(Translator *t);
bool spirv_matrix(Translator *t);
bool spirv_pointer_op(Translator *t);
bool spirv_address_op(Translator *t);

bool spirv_synchronise(Translator *t);
bool spirv_image(Translator *t);
bool spirv_subgroup(Translator *t);
bool spirv_fragment_op(Translator *t);
void spirv_memory_op(Translator *t);
void spirv_glsl450(Translator *t);
void spirv_note_line(Translator *t); /* if it says where the code that follows comes from */

void spirv_expect_fragment(const Translator *t);
Value spirv_width(Builder *b, Value value, DerivativeBits fine);
void spirv_interpolate_at(Translator *t);
void spirv_demote(Translator *t);
void spirv_terminate(Translator *t);

/* How alu.c does an instruction on 32 bits. */
typedef struct {
    uint8_t operand_count;
    uint8_t from, to; /* TypeKinds */
    uint8_t op, relation, extension;
    Value (*expand)(Builder *b, Value x, Value y); /* where no one operation does it */
} AluRule;

/* These fill a result that has been begun (longs.c, halves.c). */
void spirv_long_rule(Translator *t, const AluRule *rule, uint32_t count);
void spirv_long_function(Translator *t, IrOp op, uint32_t argument_count, uint32_t count);
void spirv_long_bit_field(Translator *t, uint32_t count);
void spirv_extended_arithmetic(Translator *t);
void spirv_integer_dot(Translator *t);
bool spirv_half_arithmetic(Translator *t); /* if the hardware has it */

/* Evaluates an integer or boolean instruction on constants, if it is a simple one. */
bool spirv_evaluate(SpvOp op, const uint32_t args[3], uint32_t *result);

Value spirv_dot(Builder *b, const Value *x, const Value *y, uint32_t count);
Value spirv_determinant(Builder *b, const Value *matrix, uint32_t size);
void spirv_invert(Builder *b, const Value *matrix, uint32_t size, Value *inverse);

/* One of the values, which lie `step` apart, by a chain of selects. An index out of range gives the first. */
Value spirv_pick(Builder *b, const Value *values, uint32_t count, uint32_t step, Value index);

Value spirv_image_atomic(Translator *t, const Pointer *pointer, AtomicOp op, Value data, Value comparand);
Value spirv_texel_load(Translator *t, const Pointer *pointer);

/* Control flow (cfg.c, switch.c, loops.c, calls.c) */

void spirv_run_instruction(Translator *t);
void spirv_run_entry_point(Translator *t);
void spirv_call(Translator *t);
void spirv_return(Translator *t);

/* Walks from `label` until control falls to `stop`, or leaves. */
void cfg_walk(Translator *t, Label *label, Label *stop);

/* Walks the edge from `from` to `to`, and on until `stop`. */
void cfg_walk_edge(Translator *t, const Label *from, Label *to, Label *stop);

/* Gives the phis of a block with several ways in their slots. */
void cfg_prepare_phis(Translator *t, Label *label);
void cfg_set_phis(Translator *t, const Label *from, Label *to);
void cfg_walk_switch(Translator *t, Label *header, Label *merge);

/* The words of each literal of the current OpSwitch. */
uint32_t cfg_literal_words(const Translator *t);

/* The terminator's successors in turn; NULL past the last. */
Label *cfg_successor(Translator *t, const Label *label, uint32_t index);

/* How many times to walk a loop's body in line before making a real loop of any rest. */
uint32_t loop_unroll_count(Translator *t, Label *header);

/* Asked once a copy of the body has turned out to hold a real loop: whether to make more. */
bool loop_copies_inner_loops(Label *header);

/* The slots that change from one round to the next. The check, after the body, starts again if that was a bad guess. */
const Slot *loop_carried_slots(Translator *t, Label *header, uint32_t *count);
void loop_check_carried(Translator *t, const Label *header);

#endif
