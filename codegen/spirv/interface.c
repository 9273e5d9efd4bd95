/*
 * Input and output variables. Each of their scalars is a *leaf*, which knows its port or its built-in.
 *
 * An input is computed where it is read, except that attributes are fetched at entry. An output is a variable in
 * slots, whose last values the stage exports.
 */
#include "codegen/spirv/translator.h"

enum { PRIMITIVE_VERTICES = 3, MAX_LEAVES = PRIMITIVE_VERTICES * PORT_COUNT, NO_LOCATION = UINT32_MAX };

/* What the decorations so far say of the next leaf. */
typedef struct {
    uint32_t location, component, built_in;
    uint8_t qualifiers;
} Place;

static Place decorated(Translator *t, Place place, uint32_t first_decoration, uint32_t member)
{
    for (uint32_t i = first_decoration; i; i = t->decorations.items[i].next) {
        const Decoration *decoration = &t->decorations.items[i];
        context_spend(t->context, 1);
        switch (decoration->member == member ? decoration->kind : SpvDecorationMax) {
        case SpvDecorationLocation: place.location = min_u32(decoration->operand, NO_LOCATION - 1); break;
        case SpvDecorationComponent: place.component = min_u32(decoration->operand, CHANNELS); break;
        case SpvDecorationBuiltIn: place.built_in = decoration->operand; break;
        case SpvDecorationIndex: place.qualifiers |= decoration->operand ? LEAF_SECOND_SOURCE : 0; break;
        case SpvDecorationFlat: place.qualifiers |= LEAF_FLAT; break;
        case SpvDecorationNoPerspective: place.qualifiers |= LEAF_LINEAR; break;
        case SpvDecorationCentroid: place.qualifiers |= LEAF_CENTROID; break;
        case SpvDecorationSample: place.qualifiers |= LEAF_SAMPLE; break;
        case SpvDecorationPerVertexKHR: place.qualifiers |= LEAF_PER_VERTEX; break;
        case SpvDecorationPerPrimitiveNV: spirv_unsupported(t, "per-primitive inputs are not supported");
        case SpvDecorationInvariant: place.qualifiers |= LEAF_INVARIANT; break;
        default: break;
        }
    }
    return place;
}

static void describe_built_in(const Type *type, const Place *place, Leaf *leaves)
{
    const Type *element = type->kind == TYPE_ARRAY ? type->element : type;
    for (uint32_t i = 0; i < type->scalars; i++)
        leaves[i] = (Leaf){.built_in = place->built_in,
                           .index = (uint8_t)i,
                           .count = (uint8_t)type->scalars,
                           .kind = element->width == 32 ? element->leaf : TYPE_VOID,
                           .type = element,
                           .qualifiers = place->qualifiers};
}

static void describe_location(Translator *t, const Variable *variable, const Type *type, Place *place, Leaf *leaves)
{
    bool is_target = t->interface->stage == CODEGEN_FRAGMENT && variable->storage == SpvStorageClassOutput;
    uint32_t limit = !is_target ? LOCATION_COUNT : place->qualifiers & LEAF_SECOND_SOURCE ? 1 : TARGET_COUNT;
    if (place->location == NO_LOCATION || type->has_bool)
        spirv_invalid(t, "variable %u needs a BuiltIn, or a Location and a type without booleans", variable->id);
    uint32_t last = place->location + (type->scalars > CHANNELS);
    if (last >= limit)
        spirv_fail(t, CODEGEN_LIMIT, "location %u is past the limit of %u", last, limit);
    if (place->component && place->component + type->scalars > CHANNELS)
        spirv_invalid(t, "the components of variable %u do not fit location %u", variable->id, place->location);

    uint32_t first = is_target && limit == 1 ? PORT_SECOND_SOURCE : place->location * CHANNELS;
    for (uint32_t i = 0; i < type->scalars; i++)
        leaves[i] = (Leaf){.built_in = NO_BUILT_IN,
                           .index = (uint8_t)(first + place->component + i),
                           .kind = type->width == 64 ? TYPE_INT : type->leaf,
                           .type = type,
                           .is_upper = i >= CHANNELS,
                           .qualifiers = place->qualifiers};
    place->location = last + 1;
}

static void describe(Translator *t, const Variable *variable, const Type *type, Place *place, Leaf *leaves)
{
    context_spend(t->context, 1);
    if (place->built_in != NO_BUILT_IN) {
        describe_built_in(type, place, leaves);
    } else if (type_is_numbers(type)) {
        describe_location(t, variable, type, place, leaves);
    } else if (type->kind == TYPE_POINTER) {
        spirv_invalid(t, "variable %u is an input or output, but holds a pointer", variable->id);
    } else if (type->kind == TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->length; i++) {
            Place inner = decorated(t, *place, type->decorations, i);
            describe(t, variable, type->members[i].type, &inner, leaves + type->members[i].first_scalar);
            place->location = inner.location;
        }
    } else {
        for (size_t i = 0; i < type->length && type->scalars; i++)
            describe(t, variable, type->element, place, leaves + i * type->element->scalars);
    }
}

/* The variable may say so, or the members of its block. */
static bool is_per_vertex(Translator *t, const Variable *variable, Place place)
{
    const Type *type = variable->type;
    if (type->kind == TYPE_ARRAY && type->element->kind == TYPE_STRUCT)
        place = decorated(t, place, type->element->decorations, 0);
    return place.qualifiers & LEAF_PER_VERTEX;
}

/* The elements of its outer array share their locations. */
static void describe_vertices(Translator *t, const Variable *variable, Place place)
{
    const Type *type = variable->type;
    if (type->kind != TYPE_ARRAY || type->length > PRIMITIVE_VERTICES || variable->storage != SpvStorageClassInput ||
        t->interface->stage != CODEGEN_FRAGMENT)
        spirv_invalid(t, "variable %u is PerVertexKHR, but not a fragment input with up to three elements",
                      variable->id);
    place.qualifiers |= LEAF_PER_VERTEX;
    for (size_t vertex = 0; vertex < type->length; vertex++) {
        Leaf *leaves = variable->leaves + vertex * type->element->scalars;
        Place own = place;
        describe(t, variable, type->element, &own, leaves);
        for (uint32_t i = 0; i < type->element->scalars; i++)
            leaves[i].vertex = (uint8_t)vertex;
    }
}

void spirv_describe_interface(Translator *t, Variable *variable)
{
    const Type *type = variable->type;
    if (!type->is_data)
        spirv_invalid(t, "variable %u is an input or output, but does not hold numbers", variable->id);
    if (type->scalars > MAX_LEAVES)
        spirv_fail(t, CODEGEN_LIMIT, "variable %u exceeds the limit of %d locations", variable->id, LOCATION_COUNT);
    Place place = {.location = NO_LOCATION, .built_in = NO_BUILT_IN};
    place = decorated(t, place, t->ids[variable->id].decorations, NO_MEMBER);
    variable->leaves = NEW(t->context, Leaf, type->scalars);
    if (is_per_vertex(t, variable, place))
        describe_vertices(t, variable, place);
    else
        describe(t, variable, type, &place, variable->leaves);
}

/* Inputs */

static Value read_attribute(Translator *t, const Leaf *leaf)
{
    uint32_t location = leaf->index / CHANNELS - leaf->is_upper;
    const char *fault = attribute_fault(&t->interface->state->vertex, location, leaf->kind == TYPE_FLOAT);
    if (fault)
        context_fail(t->context, CODEGEN_INVALID_REQUEST, "the vertex shader reads location %u, but %s", location,
                     fault);
    if (!leaf->value)
        spirv_invalid(t, "location %u is not in the entry point's interface", location);
    return leaf->value;
}

Interpolation spirv_interpolation(const Translator *t, const Leaf *leaf)
{
    Interpolation how = {.place = leaf->qualifiers & LEAF_CENTROID ? AT_CENTROID : AT_CENTRE};
    if (leaf->qualifiers & LEAF_SAMPLE || t->interface->state->fragment.shades_samples)
        how.place = AT_SAMPLE;
    if (t->interpolation)
        how = *t->interpolation;
    how.is_linear = leaf->qualifiers & LEAF_LINEAR;
    return how;
}

Value spirv_interpolate(Translator *t, const Leaf *leaf, Port port)
{
    Interpolation how = spirv_interpolation(t, leaf);
    if (leaf->qualifiers & LEAF_PER_VERTEX && port < PORT_POINT_COORDINATE)
        how = (Interpolation){.shading = SHADING_PER_VERTEX, .vertex = leaf->vertex};
    else if ((leaf->qualifiers & LEAF_FLAT && port < PORT_POINT_COORDINATE) || leaf->kind != TYPE_FLOAT)
        how.shading = SHADING_FLAT;
    return pixel_input(t->stage, port, &how);
}

static Value read_varying(Translator *t, const Leaf *leaf)
{
    const Output *source = t->stage->feeder ? &t->stage->feeder->outputs[leaf->index] : NULL;
    if (source && source->value && source->is_float != (leaf->kind == TYPE_FLOAT))
        context_fail(t->context, CODEGEN_INVALID_REQUEST,
                     "location %u is %s in the vertex shader, but %s in the fragment shader", leaf->index / CHANNELS,
                     source->is_float ? "a float" : "an integer", source->is_float ? "an integer" : "a float");
    return spirv_interpolate(t, leaf, leaf->index);
}

Value spirv_read_input(Translator *t, const Leaf *leaf)
{
    if (leaf->built_in != NO_BUILT_IN)
        return spirv_built_in(t, leaf);
    if (t->interface->stage == CODEGEN_COMPUTE)
        spirv_invalid(t, "a compute shader has no inputs but built-ins");
    Value value = t->interface->stage == CODEGEN_VERTEX ? read_attribute(t, leaf) : read_varying(t, leaf);
    return leaf->kind == TYPE_FLOAT && leaf->type->width == 16 ? ir_unary(t->b, IR_TO_HALF, value) : value;
}

static void open_input(Translator *t, const Variable *variable)
{
    uint32_t fetched = NO_LOCATION;
    Value components[CHANNELS];
    for (Leaf *leaf = variable->leaves; leaf < variable->leaves + variable->type->scalars; leaf++) {
        uint32_t location = leaf->index / CHANNELS - leaf->is_upper;
        t->interface->fragment.runs_per_sample |= leaf->qualifiers & LEAF_SAMPLE ||
                                                  leaf->built_in == SpvBuiltInSampleId ||
                                                  leaf->built_in == SpvBuiltInSamplePosition;
        if (t->interface->stage != CODEGEN_VERTEX || leaf->built_in != NO_BUILT_IN ||
            attribute_fault(&t->interface->state->vertex, location, leaf->kind == TYPE_FLOAT))
            continue;
        if (location + leaf->is_upper != fetched)
            attribute_fetch(t->b, location, leaf->is_upper, components);
        fetched = location + leaf->is_upper;
        leaf->value = components[leaf->index % CHANNELS];
    }
}

/* Outputs */

static void open_output(Translator *t, Variable *variable)
{
    variable->home = HOME_SLOTS;
    variable->base = t->b->slots.count;
    for (uint32_t i = 0; i < variable->type->scalars; i++) {
        ir_new_slot(t->b, variable->values ? variable->values[i] : ir_undef(t->b, type_of_scalar(variable->type, i)));
        variable->leaves[i].is_written = variable->values;
        t->b->is_steady |= variable->leaves[i].qualifiers & LEAF_INVARIANT && t->interface->stage == CODEGEN_VERTEX;
    }
}

void spirv_open_interface(Translator *t)
{
    spirv_seek(t, t->entry_point);
    t->interface->fragment.runs_per_sample = t->interface->state->fragment.shades_samples;
    for (uint32_t i = spirv_first_interface_word(t); i < t->length; i++) {
        const Id *id = spirv_id(t, t->instruction[i]);
        Variable *variable = id->kind == ID_POINTER ? id->pointer->handle.variable : NULL;
        if (!variable || variable->leaves ||
            (variable->storage != SpvStorageClassInput && variable->storage != SpvStorageClassOutput))
            continue;
        spirv_describe_interface(t, variable);
        if (variable->storage == SpvStorageClassInput)
            open_input(t, variable);
        else
            open_output(t, variable);
    }
    t->output_slots = t->b->slots.count;
}

/* Narrow numbers travel as 32-bit ones. */
static Value widened(Translator *t, const Leaf *leaf, Value value)
{
    const Type *number = leaf->type->kind == TYPE_VECTOR ? leaf->type->element : leaf->type;
    return number->width < 32 ? *spirv_at_work(t, (Data){number, &value}) : ir_visible(t->b, value);
}

void spirv_close_interface(Translator *t)
{
    spirv_seek(t, t->entry_point);
    for (uint32_t i = 0; i < t->globals.count && t->b->reachable; i++) {
        const Variable *variable = t->globals.items[i];
        if (variable->storage != SpvStorageClassOutput || !variable->leaves)
            continue;
        for (uint32_t k = 0; k < variable->type->scalars; k++) {
            const Leaf *leaf = &variable->leaves[k];
            if (!leaf->is_written)
                continue;
            Port port = leaf->built_in == NO_BUILT_IN ? leaf->index : spirv_built_in_port(t, leaf);
            t->stage->outputs[port] = (Output){.value = widened(t, leaf, ir_read_slot(t->b, variable->base + k)),
                                               .is_float = leaf->kind == TYPE_FLOAT,
                                               .is_invariant = leaf->qualifiers & LEAF_INVARIANT};
        }
    }
}
