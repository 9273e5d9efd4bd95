/* Pointers are records that exist only at compile time. An access chain adds to one; an access makes an address of it.
 */
#include "codegen/fold/long.h"
#include "codegen/spirv/translator.h"

enum { MAX_FOLDED_BUFFER_OFFSET = 4080, MAX_SPLIT_DEPTH = 4 };

static bool is_in_buffer(const Variable *variable)
{
    return variable->home >= HOME_ADDRESS && variable->home <= HOME_BUFFER;
}

static bool has_explicit_layout(const Pointer *pointer)
{
    const Variable *variable = pointer->handle.variable;
    return is_in_buffer(variable) || variable->storage == SpvStorageClassPushConstant;
}

static bool is_shared(const Pointer *pointer)
{
    return pointer->handle.variable->storage == SpvStorageClassWorkgroup;
}

const Pointer *spirv_pointer(Translator *t, uint32_t index)
{
    const Id *id = spirv_id(t, spirv_word(t, index));
    if (id->kind == ID_VALUE && id->type->kind == TYPE_POINTER)
        return pointer_from_data(t, spirv_data(t, index));
    Variable *variable = spirv_operand(t, index, ID_POINTER)->pointer->handle.variable;
    if (!variable->is_usable)
        spirv_check_usable(t, variable);
    return id->pointer;
}

uint32_t pointer_size_of(const Pointer *pointer, const Type *type)
{
    return has_explicit_layout(pointer) || is_shared(pointer) ? type->size : type->scalars * SCALAR_SIZE;
}

/* Anything with a dword in it must keep that aligned. */
static bool is_misaligned(uint32_t offset, const Type *type)
{
    return offset & (min_u32(max_u32(type->alignment, 1), SCALAR_SIZE) - 1);
}

uint32_t pointer_element_stride(Translator *t, const Pointer *pointer)
{
    const Type *type = pointer->type;
    if (!has_explicit_layout(pointer))
        return pointer_size_of(pointer, type->element);

    uint32_t stride = type->stride;
    if (type->kind == TYPE_MATRIX || type->kind == TYPE_VECTOR)
        stride = (type->kind == TYPE_VECTOR) == pointer->row_major ? pointer->matrix_stride : type->width / 8U;
    if (stride == 0 || is_misaligned(stride, type))
        spirv_invalid(t, "an array or matrix in a buffer needs a stride that is a multiple of its numbers' size");
    return stride;
}

uint32_t pointer_stride(const Translator *t, const Type *pointer_type)
{
    uint32_t stride =
        pointer_type->storage == SpvStorageClassWorkgroup ? pointer_type->element->size : pointer_type->stride;
    if (!pointer_type->is_data || stride == 0 || is_misaligned(stride, pointer_type->element))
        spirv_invalid(t, "it needs a variable pointer whose type has an aligned ArrayStride");
    return stride;
}

static void step_into_member(Translator *t, Pointer *pointer, uint32_t index)
{
    if (index >= pointer->type->length)
        spirv_invalid(t, "the struct has no member %u", index);
    const Member *member = &pointer->type->members[index];
    pointer->type = member->type;
    pointer->access |= member->access;
    if (!has_explicit_layout(pointer)) {
        pointer->offset += is_shared(pointer) ? member->packed_offset : member->first_scalar * SCALAR_SIZE;
        return;
    }

    if (!member->has_offset || is_misaligned(member->offset, member->type))
        spirv_invalid(t, "a member of a buffer needs an Offset that is a multiple of its numbers' size");
    const Type *innermost = member->type;
    context_spend(t->context, innermost->depth);
    while (innermost->kind == TYPE_ARRAY || innermost->kind == TYPE_RUNTIME_ARRAY)
        innermost = innermost->element;
    pointer->offset += member->offset;
    pointer->matrix_stride = member->matrix_stride;
    pointer->row_major = member->row_major && innermost->kind == TYPE_MATRIX;
}

/* Outside buffers and shared memory, nothing but this keeps an index that is out of range from doing harm. */
static bool needs_clamp(const Pointer *pointer)
{
    return !is_in_buffer(pointer->handle.variable) && !is_shared(pointer);
}

void pointer_step(Translator *t, Pointer *pointer, uint32_t index)
{
    if (pointer->type->kind == TYPE_STRUCT) {
        step_into_member(t, pointer, index);
        return;
    }
    if (needs_clamp(pointer) && index >= pointer->type->length) {
        index = pointer->type->length - 1;
        pointer->is_clamped = true;
    }
    pointer->offset += index * pointer_element_stride(t, pointer);
    pointer->type = pointer->type->element;
}

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b)
{
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* Returns `value` less the constant that it contains, modulo 2^32, and adds that to `*constant`. */
static Value without_constant(Builder *b, Value value, uint32_t *constant, int depth)
{
    Node node = *ir_node(b->shader, value);
    if (depth == MAX_SPLIT_DEPTH || !ir_has(node.op, IR_EVALUATES) || !context_wants(b->context, OPT_FOLD_OFFSETS))
        return value;
    bool has_constant = ir_is(b->shader, node.args[1], IR_CONST);
    uint32_t own = ir_node(b->shader, node.args[1])->imm, inner = 0;
    bool is_disjoint = node.op == IR_OR && (ir_facts(b->shader, node.args[0])->zeros & own) == own;
    if (has_constant && (node.op == IR_ADD || is_disjoint)) {
        *constant += own;
        return without_constant(b, node.args[0], constant, depth + 1);
    }
    if (node.op != IR_ADD && !(has_constant && (node.op == IR_MUL || node.op == IR_SHL)))
        return value;

    Value x = without_constant(b, node.args[0], &inner, depth + 1);
    Value y = without_constant(b, node.args[1], &inner, depth + 1);
    if (x == node.args[0] && y == node.args[1])
        return value;
    *constant += node.op == IR_ADD ? inner : ir_evaluate(node.op, 0, (uint32_t[3]){inner, own});
    return ir_binary(b, node.op, x, y);
}

static void add_index(Translator *t, Pointer *pointer, Value index, uint32_t stride, uint32_t last)
{
    Builder *b = t->b;
    if (stride == 0)
        return;

    /* Addresses of shared memory wrap as integers do, so any constant may move to the instruction. */
    if (is_shared(pointer)) {
        uint32_t constant = 0;
        index = without_constant(b, index, &constant, 0);
        pointer->offset += constant * stride;
    }
    if (!pointer->index) {
        pointer->index = index;
        pointer->scale = stride;
        pointer->max_index = last;
        return;
    }

    uint32_t scale = greatest_common_divisor(pointer->scale, stride);
    Value outer = ir_with_constant(b, IR_MUL, pointer->index, pointer->scale / scale);
    pointer->index = ir_binary(b, IR_ADD, outer, ir_with_constant(b, IR_MUL, index, stride / scale));
    pointer->max_index = pointer->max_index * (pointer->scale / scale) + last * (stride / scale);
    pointer->scale = scale;
}

/* Behind a device address, only an array without an end can reach past what a 32-bit offset holds. */
static void step_into_array(Translator *t, Pointer *pointer, uint32_t word, Value index)
{
    Node node = *ir_node(t->b->shader, index);
    bool is_far = pointer->handle.variable->home == HOME_ADDRESS && pointer->type->kind == TYPE_RUNTIME_ARRAY;
    if (!is_far && (node.op == IR_CONST || node.op == IR_UNDEF)) {
        pointer_step(t, pointer, node.imm);
        return;
    }
    uint32_t stride = pointer_element_stride(t, pointer);
    if (is_far)
        pointer_step_far(t, pointer, word, stride);
    else
        add_index(t, pointer, index, stride, pointer->type->length - 1);
    pointer->type = pointer->type->element;
}

/* OpPtrAccessChain's first index counts whole pointees, and is signed whatever its type. */
static void step_to_neighbour(Translator *t, Pointer *pointer)
{
    uint32_t stride = pointer_stride(t, t->ids[t->instruction[3]].type);
    if (pointer->handle.variable->home == HOME_ADDRESS) {
        pointer_step_far(t, pointer, 4, stride);
        return;
    }
    Value steps = spirv_scalar(t, 4, TYPE_INT), before = ir_constant(t->b, pointer->offset);
    pointer->offset = 0;
    add_index(t, pointer, steps, stride, 0);
    add_index(t, pointer, before, 1, 0);
}

static void step_in_descriptor_array(Translator *t, Pointer *pointer, Value index)
{
    if (pointer->handle.element)
        index = ir_binary(t->b, IR_ADD, ir_with_constant(t->b, IR_MUL, pointer->handle.element, pointer->type->length),
                          index);
    pointer->handle.element = index;
    pointer->type = pointer->type->element;
    pointer->in_descriptor_array = pointer->type->kind == TYPE_ARRAY;
}

static void access_chain(Translator *t)
{
    const Type *result_type = spirv_type(t, 1);
    Pointer *pointer = NEW(t->context, Pointer, 1);
    *pointer = *spirv_pointer(t, 3);

    bool has_element = t->op == SpvOpPtrAccessChain || t->op == SpvOpInBoundsPtrAccessChain;
    if (has_element) {
        t->extension = EXTEND_SIGNED;
        step_to_neighbour(t, pointer);
        t->extension = EXTEND_BY_TYPE;
    }
    pointer->handle.is_non_uniform |= spirv_is_non_uniform(t, 2);

    for (uint32_t word = 4 + has_element; word < t->length; word++) {
        TypeKind kind = pointer->type->kind;
        Value index = spirv_scalar(t, word, TYPE_INT);
        pointer->handle.is_non_uniform |= pointer->in_descriptor_array && spirv_is_non_uniform(t, word);
        if (kind < TYPE_VECTOR || kind > TYPE_STRUCT || pointer->texel)
            spirv_invalid(t, "there are more indices than the type has levels");
        if (pointer->in_descriptor_array)
            step_in_descriptor_array(t, pointer, index);
        else if (kind != TYPE_STRUCT)
            step_into_array(t, pointer, word, index);
        else if (ir_is(t->b->shader, index, IR_CONST))
            step_into_member(t, pointer, ir_node(t->b->shader, index)->imm);
        else
            spirv_invalid(t, "id %u is not a constant", t->instruction[word]);
    }

    if (result_type->kind != TYPE_POINTER || result_type->element->kind != pointer->type->kind ||
        result_type->element->leaf != pointer->type->leaf || result_type->element->width != pointer->type->width ||
        result_type->storage != pointer->handle.variable->storage)
        spirv_invalid(t, "the result's type is not a pointer to what the indices reach");
    spirv_define(t, ID_POINTER, result_type)->pointer = pointer;
}

static Space buffer_space(const Pointer *pointer)
{
    const Variable *variable = pointer->handle.variable;
    bool is_uniform = variable->needs.type == CODEGEN_UNIFORM_BUFFER;
    bool is_read_only = pointer->access == ACCESS_NON_WRITABLE && !variable->binding_is_written;
    return is_uniform || is_read_only ? SPACE_CONSTANT_BUFFER : SPACE_BUFFER;
}

/*
 * Neighbouring dwords travel together, and the bounds check does not wrap between them. So the constant of `a[i + 1]`
 * joins the access's own only if `i` cannot be -1. Else it is added last, where selection may still find a use for it.
 */
static Value buffer_offset(Builder *b, const Pointer *pointer, uint32_t *offset)
{
    const Node *index = ir_node(b->shader, pointer->index);
    uint32_t constant = 0;
    Value rest = without_constant(b, pointer->index, &constant, 0);
    bool is_promised = index->flags & NODE_NO_WRAP && rest == index->args[0];
    uint64_t moved = (uint64_t)constant * pointer->scale;
    if (*offset + moved > MAX_FOLDED_BUFFER_OFFSET)
        return ir_with_constant(b, IR_MUL, pointer->index, pointer->scale);

    Value scaled = ir_with_constant(b, IR_MUL, rest, pointer->scale);
    if (!is_promised && ir_facts(b->shader, scaled)->max + moved > UINT32_MAX)
        return ir_with_constant(b, IR_ADD, scaled, (uint32_t)moved);
    *offset += (uint32_t)moved;
    return scaled;
}

/* An instruction adds a 32-bit offset to a device address by itself, and a small constant too. */
static Value far_address(Builder *b, const Pointer *pointer, Value *dynamic, uint32_t *offset)
{
    Long address = {pointer->base[0], pointer->base[1]}, base;
    Value addend;
    while (context_wants(b->context, OPT_FOLD_OFFSETS) && long_split_sum(b->shader, address, &base, &addend)) {
        const Node *node = ir_node(b->shader, addend);
        context_spend(b->context, 1);
        if (node->op == IR_CONST && (uint64_t)*offset + node->imm <= MAX_FOLDED_BUFFER_OFFSET &&
            node->imm % SCALAR_SIZE == 0)
            *offset += node->imm;
        else if (node->op != IR_CONST && !*dynamic)
            *dynamic = addend;
        else
            break;
        address = base;
    }
    return ir_pair(b, address.low, address.high);
}

Value pointer_address(Translator *t, const Pointer *pointer, uint32_t *offset)
{
    Builder *b = t->b;
    const Variable *variable = pointer->handle.variable;
    Node address = {.op = IR_ADDRESS, .aux = variable->space};
    *offset = pointer->offset;

    if (is_in_buffer(variable) && pointer->index)
        address.args[1] = buffer_offset(b, pointer, offset);
    if (variable->home == HOME_ADDRESS) {
        address.args[0] = far_address(b, pointer, &address.args[1], offset);
    } else if (variable->home == HOME_BUFFER) {
        address.args[0] = spirv_descriptor(
            t, pointer->handle, t->interface->state->buffers_are_pointers ? DESCRIPTOR_ADDRESS : DESCRIPTOR_WHOLE);
        address.aux = buffer_space(pointer);
    } else if (variable->home == HOME_DESCRIBED && !t->interface->state->buffers_are_pointers) {
        address.args[0] = ir_build(
            b,
            (Node){.op = IR_BUFFER, .type = IR_B128, .args = {pointer->base[0], pointer->base[1], pointer->base[2]}});
    } else if (is_in_buffer(variable)) {
        address.args[0] = ir_pair(b, pointer->base[0], pointer->base[1]);
    }
    if (is_in_buffer(variable))
        return ir_build(b, address);

    *offset += variable->base;
    if (!pointer->index)
        return ir_global(b, address);
    Value index = pointer->index;
    if (needs_clamp(pointer))
        index = ir_with_constant(b, IR_UMIN, ir_unary(b, IR_FREEZE, index), pointer->max_index);
    address.args[1] = ir_with_constant(b, IR_MUL, index, pointer->scale);
    return ir_build(b, address);
}

static void array_length(Translator *t)
{
    Builder *b = t->b;
    Pointer array = *spirv_pointer(t, 3);
    spirv_begin_result(t);
    spirv_expect_result(t, TYPE_INT, 1);
    bool has_size = array.handle.variable->home == HOME_BUFFER || array.handle.variable->home == HOME_DESCRIBED;
    if (has_size && array.type->kind == TYPE_STRUCT)
        pointer_step(t, &array, spirv_word(t, 4));
    if (!has_size || array.type->kind != TYPE_RUNTIME_ARRAY || array.in_descriptor_array)
        spirv_invalid(t, "it needs a buffer's unsized last member");

    Value words[3];
    pointer_buffer_words(t, &array, words);
    Value size = words[ABI_BUFFER_SIZE_DWORD];
    Value bytes = ir_with_constant(b, IR_SUB, ir_with_constant(b, IR_UMAX, size, array.offset), array.offset);
    t->result[0] = ir_udiv(b, bytes, ir_constant(b, pointer_element_stride(t, &array)));
    spirv_end_result(t);
}

bool spirv_pointer_op(Translator *t)
{
    if (t->op == SpvOpAccessChain || t->op == SpvOpInBoundsAccessChain || t->op == SpvOpPtrAccessChain ||
        t->op == SpvOpInBoundsPtrAccessChain)
        access_chain(t);
    else if (t->op == SpvOpArrayLength)
        array_length(t);
    else
        return false;
    return true;
}
