/* Vertex fetch. The hardware gives a vertex shader only two ids; it reads its attributes through the vertex table. */
#include "codegen/fold/fold.h"
#include "codegen/graphics/graphics.h"

/* The vertex table's two forms. */
enum { BUFFER_STRIDE = 16, ATTRIBUTE_STRIDE = 32, RATE_OFFSET = 16, RECIPROCAL_OFFSET = 20 };

Value vertex_index(Builder *b)
{
    Value base = ir_input(b, INPUT_BASE_VERTEX);
    return ir_binary(b, IR_ADD, base, ir_input(b, INPUT_VERTEX_ID));
}

Value instance_index(Builder *b)
{
    Value base = ir_input(b, INPUT_BASE_INSTANCE);
    return ir_binary(b, IR_ADD, base, ir_input(b, INPUT_INSTANCE_ID));
}

const char *attribute_fault(const VertexState *state, uint32_t location, bool is_float)
{
    CodegenFormat format = state->attributes[location].format;
    if (state->input != VERTEX_INPUT_GIVEN)
        return NULL;
    if (!format)
        return "the vertex input has no attribute there";
    if ((format_is_integer(format_info(format)) || format_info(format).bits == 64) == is_float)
        return is_float ? "its attribute has an integer format, not a float one"
                        : "its attribute has a float format, not an integer one";
    return NULL;
}

static Value from_table(Builder *b, IrType type, uint32_t offset)
{
    return ir_build(b, (Node){.op = IR_DESCRIPTOR, .type = type, .aux = TABLE_VERTICES, .imm = offset});
}

static void fetch(Builder *b, Node node, Value *components, uint32_t count)
{
    node.op = IR_FETCH;
    node.type = IR_B128;
    Value fetched = ir_build(b, node);
    for (uint32_t i = 0; i < count; i++)
        components[i] = ir_extract(b, fetched, i);
}

/* The high word of (n + 1) * (0xFFFFFFFF / d) is n / d, within the bound that the ABI sets. */
static void fetch_dynamic(Builder *b, uint32_t location, Value *components)
{
    uint32_t entry = location * ATTRIBUTE_STRIDE;
    Value next = ir_with_constant(b, IR_ADD, ir_input(b, INPUT_INSTANCE_ID), 1);
    Value step = ir_binary(b, IR_UMULH, next, from_table(b, IR_B32, entry + RECIPROCAL_OFFSET));
    Value by_instance = ir_binary(b, IR_ADD, step, ir_input(b, INPUT_BASE_INSTANCE)), by_vertex = vertex_index(b);
    Value is_per_instance = ir_test(b, IR_UCMP, REL_NE, from_table(b, IR_B32, entry + RATE_OFFSET), 0);
    Value index = ir_select(b, is_per_instance, by_instance, by_vertex);
    fetch(b, (Node){.aux = FETCH_AS_DESCRIBED, .args = {from_table(b, IR_B128, entry), index}}, components, CHANNELS);
}

static Value element_index(Builder *b, const Attribute *attribute)
{
    if (!attribute->per_instance)
        return vertex_index(b);
    Value base = ir_input(b, INPUT_BASE_INSTANCE);
    if (attribute->divisor == 0)
        return base;
    Value instance = ir_input(b, INPUT_INSTANCE_ID);
    return ir_binary(b, IR_ADD, base, ir_udiv(b, instance, ir_constant(b, attribute->divisor)));
}

/* A typed fetch must be aligned to its whole size, so narrow components may have to come in several. */
static void fetch_components(Builder *b, Node node, const Attribute *attribute, FormatInfo format, Value *components)
{
    uint32_t size = format.bits / 8U;
    for (uint32_t done = 0, count; done < format.channels; done += count) {
        node.imm = attribute->offset + done * size;
        for (count = CHANNELS; count > 1; count /= 2)
            if (done + count <= format.channels && count * size <= attribute->alignment &&
                node.imm % (count * size) == 0)
                break;
        ElementShape shape = (size == 1 ? SHAPE_8 : SHAPE_16) + trailing_zeros(count);
        node.aux = (uint8_t)fetch_format(shape, format.number);
        fetch(b, node, components + done, count);
    }
}

void attribute_fetch(Builder *b, uint32_t location, bool is_upper, Value components[CHANNELS])
{
    const VertexState *state = &b->shader->interface->state->vertex;
    if (state->input == VERTEX_INPUT_DYNAMIC) {
        fetch_dynamic(b, location + is_upper, components);
        return;
    }

    const Attribute *attribute = &state->attributes[location];
    FormatInfo format = format_info(attribute->format);
    uint32_t skipped = is_upper ? CHANNELS : 0;
    if (format.bits == 64)
        format.channels = (uint8_t)min_u32(max_u32(2U * format.channels, skipped) - skipped, CHANNELS);
    Node node = {.aux = FETCH_DWORDS, .imm = attribute->offset + skipped * (uint32_t)sizeof(uint32_t)};
    node.args[0] = from_table(b, IR_B128, attribute->binding * BUFFER_STRIDE);
    node.args[1] = element_index(b, attribute);
    if (format.bits == 10 || format.bits == 11)
        node.aux = (uint8_t)fetch_format(format.bits == 10 ? SHAPE_2_10_10_10 : SHAPE_10_11_11, format.number);
    if (format.bits == 8 || format.bits == 16)
        fetch_components(b, node, attribute, format, components);
    else
        fetch(b, node, components, format.channels);

    uint32_t one = format.bits == 64 ? 0 : format_is_integer(format) ? 1 : float_bits(1);
    for (uint32_t i = format.channels; i < CHANNELS; i++)
        components[i] = ir_constant(b, i == ALPHA ? one : 0);
    if (format.is_bgr) {
        Value blue = components[0];
        components[0] = components[2];
        components[2] = blue;
    }
}
