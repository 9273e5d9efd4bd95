/* Image and texel buffer instructions. Only the channels that are used come back, packed together. */
#include "codegen/select/selector.h"

static uint32_t returned_channels(const Selector *s, Value value)
{
    const Node *node = select_node(s, value);
    uint32_t used = s->analysis->channels[value];
    if (node->op == IR_FETCH || s->shader->images.items[node->imm].dim == DIM_BUFFER)
        return low_mask(32 - leading_zeros(used));
    return s->shader->images.items[node->imm].kind == TEXEL_GATHER ? ALL_CHANNELS : used;
}

static Opcode opcode_of(const ImageAccess *access, uint32_t dwords)
{
    static const Opcode plain_forms[] = {
        [TEXEL_LOAD] = IMAGE_LOAD,
        [TEXEL_LOAD_LEVEL] = IMAGE_LOAD_MIP,
        [TEXEL_COUNTS] = IMAGE_GET_RESINFO,
        [TEXEL_LEVEL_OF_DETAIL] = IMAGE_GET_LOD,
        [TEXEL_SAMPLE] = IMAGE_SAMPLE,
        [TEXEL_SAMPLE_BIASED] = IMAGE_SAMPLE_B,
        [TEXEL_SAMPLE_BASE] = IMAGE_SAMPLE_LZ,
        [TEXEL_SAMPLE_LEVEL] = IMAGE_SAMPLE_L,
        [TEXEL_SAMPLE_GRADIENTS] = IMAGE_SAMPLE_D,
        [TEXEL_GATHER] = IMAGE_GATHER4_LZ,
        [TEXEL_STORE] = IMAGE_STORE,
    };
    static const Opcode clamped_forms[COUNT_OF(plain_forms)] = {
        [TEXEL_SAMPLE] = IMAGE_SAMPLE_CL,
        [TEXEL_SAMPLE_BIASED] = IMAGE_SAMPLE_B_CL,
        [TEXEL_SAMPLE_GRADIENTS] = IMAGE_SAMPLE_D_CL,
    };
    if (access->kind == TEXEL_ATOMIC)
        return (access->dim == DIM_BUFFER ? BUFFER_ATOMIC_SWAP : IMAGE_ATOMIC_SWAP) + access->atomic;
    if (access->dim == DIM_BUFFER)
        return (access->kind == TEXEL_STORE ? BUFFER_STORE_FORMAT_X : BUFFER_LOAD_FORMAT_X) + dwords - 1;
    return (access->has_least_level ? clamped_forms : plain_forms)[access->kind] + access->compares +
           2 * access->has_offset;
}

/* Sets all sources but the data, and returns an instruction with the other fields. */
static Inst address_texel(Selector *s, const Node *node, uint32_t channels, Operand *sources)
{
    const ImageAccess *access = &s->shader->images.items[node->imm];
    uint32_t count, first_word = IMAGE_OPERAND_DATA + access->data_count;
    const Value *operands = ir_operands(s->shader, node, &count);
    Inst form = {.op = opcode_of(access, (uint32_t)__builtin_popcount(channels)), .source_count = SOURCE_DATA + 1};
    if (node->flags & NODE_COHERENT && access->kind != TEXEL_ATOMIC && access->kind != TEXEL_COUNTS)
        form.flags = access->kind == TEXEL_STORE ? INST_GLC : INST_GLC | INST_DLC;

    if (node->flags & NODE_INVARIANT)
        form.flags |= INST_INVARIANT;

    if (access->dim == DIM_BUFFER) {
        sources[0] = select_as_vgpr(s, operands[first_word]);
        sources[1] = s->values[operands[IMAGE_OPERAND_IMAGE]];
        form.flags |= INST_INDEXED;
        return form;
    }
    sources[0] = s->values[operands[IMAGE_OPERAND_IMAGE]];
    sources[1] = s->values[operands[IMAGE_OPERAND_SAMPLER]];
    uint32_t slots = s->p->features->image_addresses,
             apart = count - first_word > slots ? first_word + slots - 1 : count;
    for (uint32_t i = first_word; i < apart; i++)
        sources[form.source_count++] = select_as_vgpr(s, operands[i]);
    if (apart < count) {
        Operand rest = sources[form.source_count++] = select_collect(s, operands + apart, count - apart);
        mir_temp(s->p, rest.value)->never_spills = true;
    }
    form.imm = access->dim;
    form.mask = access->kind == TEXEL_GATHER ? 1U << access->channel : channels;
    return form;
}

/* A texel's value is its first part. The others are the temporaries that follow. */
Operand select_image(Selector *s, Value value)
{
    const Node *node = select_node(s, value);
    const ImageAccess *access = &s->shader->images.items[node->imm];
    const Value *data = s->shader->lists.items + node->args[0] + IMAGE_OPERAND_DATA;
    bool reads = node->op == IR_IMAGE_READ;
    uint32_t channels = reads ? returned_channels(s, value) : low_mask(access->data_count);

    Operand operands[1 + SOURCE_IMAGE_ADDRESS + IMAGE_MAX_OPERANDS] = {{0}}, parts[MAX_VECTOR_DWORDS] = {{0}};
    Inst form = address_texel(s, node, channels, operands + 1);
    if (access->kind == TEXEL_ATOMIC)
        return select_append_atomic(s, form, operands, data, access->data_count, select_result_is_used(s, value));

    if (reads)
        operands[0] = mir_new_temp(s->p, BANK_VGPR, (uint32_t)__builtin_popcount(channels));
    else
        operands[1 + SOURCE_DATA] = select_data(s, data, access->data_count);
    mir_append_like(s->p, form, reads, operands + !reads);
    if (access->kind >= TEXEL_LEVEL_OF_DETAIL && access->kind <= TEXEL_SAMPLE_BIASED)
        select_lane_flag(s, INST_HELPERS);
    if (reads)
        select_split(s, operands[0], parts);
    return parts[0];
}

Operand select_texel_channel(Selector *s, const Node *node)
{
    uint32_t earlier = returned_channels(s, node->args[0]) & low_mask(node->imm);
    return mir_whole(s->p, s->values[node->args[0]].value + (uint32_t)__builtin_popcount(earlier));
}
