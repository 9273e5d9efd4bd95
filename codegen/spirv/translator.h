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
    WordList entry_points, execution_modes; /* word offsets */
    LIST(Variable *) globals, tables;
    WordList group_size_ids;
    uint32_t entry_point; /* the word offset of ours */
    bool has_atomics;

    /* The current instruction. */
    const uint32_t *instruction;
    uint32_t length, at;
    SpvOp op;
    const Type *type; /* of its result */
    Value *result;    /* room for that, if it is data */

    Frame frame;
    BreakTarget entry_exit;
    Slot output_slots;                  /* how many of the first slots are outputs */
    const Interpolation *interpolation; /* that an InterpolateAt asks for */
    uint32_t *sampler_tables;           /* where each binding's immutable samplers are, plus 1 */
    uint32_t depth, visit;
    uint32_t copies; /* of the current code that unrolling makes */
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
    if (id == 0 || id >= t->bound)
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
Data spirv_numbers(Translator *t, uint32_t index, TypeKind leaf); /* a scalar or vector */
const Value *spirv_vector(Translator *t, uint32_t index, TypeKind leaf, uint32_t count);
Value spirv_scalar(Translator *t, uint32_t index, TypeKind leaf);
uint32_t spirv_constant(Translator *t, uint32_t index);

/* Checks that the result is a scalar or vector of `leaf`, with `count` components unless that is 0. Returns the count.
 */
uint32_t spirv_expect_result(const Translator *t, TypeKind leaf, uint32_t count);

/* Sets `type` and `result` for an instruction that yields data, and afterwards gives its id that meaning. */
void spirv_begin_result(Translator *t);
void spirv_end_result(Translator *t);
Id *spirv_define(Translator *t, IdKind kind, const Type *type);

const Decoration *spirv_decoration(Translator *t, uint32_t id, SpvDecoration kind);
uint8_t spirv_access_bits(uint32_t decoration);

/* The module (header.c, capabilities.c, index.c, entry.c, types.c, constants.c, bindings.c) */

void spirv_read_header(Translator *t);
void spirv_check_capability(const Translator *t);
void spirv_index(Translator *t);
bool spirv_declare_type(Translator *t);
bool spirv_declare_constant(Translator *t);
void spirv_refuse_other_stages(Translator *t);
void spirv_find_entry_point(Translator *t);
void spirv_read_modes(Translator *t);
uint32_t spirv_first_interface_word(const Translator *t); /* of the current OpEntryPoint */

/* Ties the variables of all stages to the state's layout, which it first derives if there is none. */
void spirv_bind_variables(Translator *translators, size_t count, PipelineState *state);

static inline bool type_is_numbers(const Type *type)
{
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_VECTOR;
}

IrType type_of_scalar(const Type *type, uint32_t index);

/* Types that differ only in signedness or layout hold the same scalars. */
bool spirv_same_shape(Translator *t, const Type *a, const Type *b);

/* Fills `values` with zeros, or with undefs. */
void spirv_fill(Translator *t, const Type *type, Value *values, IrOp op);

/* Variables (variables.c, interface.c, built_ins.c, pointers.c, memory.c) */

void spirv_declare_variable(Translator *t);
void spirv_place_globals(Translator *t);
uint32_t spirv_take_shared(Translator *t, uint64_t size);
void spirv_check_usable(Translator *t, Variable *variable);
void spirv_describe_interface(Translator *t, Variable *variable);
void spirv_open_interface(Translator *t);
void spirv_close_interface(Translator *t);
Value spirv_read_input(Translator *t, const Leaf *leaf);
Value spirv_interpolate(Translator *t, const Leaf *leaf, Port port);
Value spirv_built_in(Translator *t, const Leaf *leaf);
Port spirv_built_in_port(Translator *t, const Leaf *leaf); /* of an output */
Value spirv_local_index(Translator *t);
Value spirv_lane_id(Translator *t);
Value spirv_lanes_below(Translator *t, Value low_mask, Value high_mask);

Value spirv_descriptor(Translator *t, Handle handle, bool wants_sampler);
const Pointer *spirv_pointer(Translator *t, uint32_t index);
void pointer_step(Translator *t, Pointer *pointer, uint32_t index);

/* The ADDRESS node of a pointer into memory. `*offset` gets the constant part. */
Value pointer_address(Translator *t, const Pointer *pointer, uint32_t *offset);
void spirv_load(Translator *t, const Pointer *pointer, Value *values);
void spirv_store(Translator *t, const Pointer *pointer, const Value *values);
Value spirv_load_kernarg(Translator *t, uint32_t offset);

/* Instructions. Each of these translates the current one, or returns false if it is not of its kind. */

bool spirv_alu(Translator *t);
bool spirv_composite(Translator *t);
bool spirv_matrix(Translator *t);
bool spirv_pointer_op(Translator *t);
bool spirv_memory_op(Translator *t);
bool spirv_synchronise(Translator *t);
bool spirv_image(Translator *t);
bool spirv_subgroup(Translator *t);
bool spirv_fragment_op(Translator *t);
void spirv_glsl450(Translator *t);

void spirv_expect_fragment(const Translator *t);
Value spirv_width(Builder *b, Value value, DerivativeBits fine);
void spirv_interpolate_at(Translator *t);
void spirv_demote(Translator *t);
void spirv_terminate(Translator *t);

/* Evaluates an integer or boolean instruction on constants, if it is a simple one. */
bool spirv_evaluate(SpvOp op, const uint32_t args[3], uint32_t *result);

Value spirv_dot(Builder *b, const Value *x, const Value *y, uint32_t count);
Value spirv_determinant(Builder *b, const Value *matrix, uint32_t size);
void spirv_invert(Builder *b, const Value *matrix, uint32_t size, Value *inverse);

/* One of the values, by a chain of selects. An index out of range gives the first. */
Value spirv_pick(Builder *b, const Value *values, uint32_t count, Value index);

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

/* The terminator's successors in turn; NULL past the last. */
Label *cfg_successor(Translator *t, const Label *label, uint32_t index);

/* How many times to walk a loop's body in line before making a real loop of any rest. */
uint32_t loop_unroll_count(Translator *t, Label *header);

/* Asked once a copy of the body has turned out to hold a real loop: whether to make more. */
bool loop_copies_inner_loops(Label *header);

const Slot *loop_carried_slots(Translator *t, Label *header, uint32_t *count);

#endif
