/* Images and texel buffers: turns SPIR-V's operands into the address words that the hardware takes. */
#include "codegen/spirv/translator.h"

#include <float.h>

enum { CUBE_FACES = 6, CUBE_LAYER_STEP = 8, OFFSET_BITS = 6, LEVELS_CHANNEL = 3 };

/* One access in the making. */
typedef struct {
    const Type *type;
    Texture texture;
    uint32_t axes; /* coordinates, without the layer */
    ImageAccess access;
    bool is_coherent;
    Value words[IMAGE_MAX_OPERANDS];
    uint32_t word_count;
} Access;

typedef struct {
    Value bias, level, least_level, sample;
    const Value *gradients[2], *offset, *gather_offsets;
} Options;

static Access start_access(Translator *t, const Type *type, Texture texture)
{
    Access a = {.type = type->kind == TYPE_SAMPLED_IMAGE ? type->element : type, .texture = texture};
    if (a.type->kind != TYPE_IMAGE)
        spirv_invalid(t, "it needs an image");
    bool arrayed = a.type->image.arrayed, multisampled = a.type->image.multisampled;
    SpvDim dim = a.type->image.dim;
    bool is_attachment = dim == SpvDimSubpassData;
    if (is_attachment)
        spirv_expect_fragment(t);
    if ((multisampled && dim != SpvDim2D && !is_attachment) ||
        (arrayed && (dim == SpvDim3D || dim == SpvDimBuffer || is_attachment)))
        spirv_invalid(t, "no such kind of image exists");

    static const struct {
        uint8_t axes, plain, arrayed;
    } shapes[] = {
        [SpvDim1D] = {1, DIM_1D, DIM_1D_ARRAY},
        [SpvDim2D] = {2, DIM_2D, DIM_2D_ARRAY},
        [SpvDim3D] = {3, DIM_3D, DIM_3D},
        [SpvDimCube] = {3, DIM_CUBE, DIM_CUBE},
        [SpvDimRect] = {2, DIM_2D, DIM_2D_ARRAY},
        [SpvDimBuffer] = {1, DIM_BUFFER, DIM_BUFFER},
        [SpvDimSubpassData] = {2, DIM_2D_ARRAY, DIM_2D_ARRAY},
    };
    if ((unsigned)dim >= COUNT_OF(shapes) || !shapes[dim].axes)
        spirv_unsupported(t, "images of dimensionality %u are not supported", dim);
    if (a.type->element->width == 64)
        spirv_unsupported(t, "images of 64-bit numbers are not supported");
    a.axes = shapes[dim].axes;
    a.access.dim = arrayed ? shapes[dim].arrayed : shapes[dim].plain;
    if (multisampled)
        a.access.dim = arrayed || is_attachment ? DIM_2D_SAMPLES_ARRAY : DIM_2D_SAMPLES;
    if (dim == SpvDimCube && a.type->image.is_storage)
        a.access.dim = DIM_2D_ARRAY;
    return a;
}

static Access access_of(Translator *t, uint32_t index)
{
    const Id *id = spirv_operand(t, index, ID_TEXTURE);
    return start_access(t, id->type, *id->texture);
}

static void add_word(Access *a, Value word)
{
    a->words[a->word_count++] = word;
}

static bool is_invariant(const Variable *image)
{
    bool is_storage = image->needs.type == CODEGEN_STORAGE_IMAGE || image->needs.type == CODEGEN_STORAGE_TEXEL_BUFFER;
    return is_storage ? image->access == ACCESS_NON_WRITABLE && !image->binding_is_written
                      : !(image->access & ACCESS_ALIASED);
}

static Waterfall choose_descriptors(Translator *t, Texture *texture, uint32_t result_count, bool by_quads)
{
    Value *keys[2];
    uint32_t count = 0;
    if (texture->is_non_uniform && texture->image.element)
        keys[count++] = &texture->image.element;
    if (texture->is_non_uniform && texture->sampler.element)
        keys[count++] = &texture->sampler.element;
    return count ? waterfall_open(t, keys, count, result_count, by_quads) : (Waterfall){0};
}

/* Gives the first `count` channels, or an atomic's old value. */
static void finish_access(Translator *t, const Access *a, ImageKind kind, Value *results, uint32_t count)
{
    Texture texture = a->texture;
    Waterfall waterfall =
        choose_descriptors(t, &texture, count, kind >= TEXEL_LEVEL_OF_DETAIL && kind <= TEXEL_SAMPLE_BIASED);
    Value operands[IMAGE_OPERAND_DATA + IMAGE_MAX_OPERANDS] = {spirv_descriptor(t, texture.image, DESCRIPTOR_WHOLE)};
    if (kind >= TEXEL_LEVEL_OF_DETAIL && kind <= TEXEL_GATHER)
        operands[IMAGE_OPERAND_SAMPLER] = spirv_descriptor(t, texture.sampler, DESCRIPTOR_SAMPLER);
    memcpy(operands + IMAGE_OPERAND_DATA, a->words, a->word_count * sizeof(Value));

    Shader *shader = t->b->shader;
    Node node = {.op = kind < TEXEL_STORE ? IR_IMAGE_READ : IR_IMAGE_WRITE, .imm = shader->images.count};
    node.type = kind < TEXEL_STORE ? IR_B128 : kind == TEXEL_ATOMIC ? IR_B32 : IR_VOID;
    node.flags = texture.image.variable->access & ACCESS_COHERENT || a->is_coherent ? NODE_COHERENT
                 : is_invariant(texture.image.variable)                             ? NODE_INVARIANT
                                                                                    : 0;
    LIST_PUSH(t->context, shader->images, a->access);
    LIST_LAST(shader->images).kind = kind;
    Value texel = ir_listed(t->b, node, operands, IMAGE_OPERAND_DATA + a->word_count);
    for (uint32_t i = 0; i < count; i++)
        results[i] = kind == TEXEL_ATOMIC ? texel : ir_extract(t->b, texel, i);
    waterfall_close(t, &waterfall, results);
}

static void finish_read(Translator *t, const Access *a, ImageKind kind)
{
    if (!type_is_numbers(t->type) || t->type->leaf == TYPE_BOOL)
        spirv_invalid(t, "the result is not a scalar or vector of numbers");
    finish_access(t, a, kind, t->result, spirv_expect_result(t, t->type->leaf, 0));
}

static Value descriptor_word(Translator *t, Texture texture, uint32_t dword)
{
    Waterfall waterfall = choose_descriptors(t, &texture, 1, false);
    Value word = ir_extract(t->b, spirv_descriptor(t, texture.image, DESCRIPTOR_WHOLE), dword);
    waterfall_close(t, &waterfall, &word);
    return word;
}

/* Operands may have more components than they need. */
static const Value *at_least(Translator *t, uint32_t index, TypeKind leaf, uint32_t count)
{
    Data data = spirv_numbers(t, index, leaf);
    if (data.type->components < count)
        spirv_invalid(t, "id %u has fewer than %u components", t->instruction[index], count);
    return data.scalars;
}

static Options read_options(Translator *t, Access *a, uint32_t index, TypeKind level_kind)
{
    enum {
        OFFSET = SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask,
        HINTS = SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask | SpvImageOperandsNontemporalMask |
                SpvImageOperandsNonPrivateTexelMask,
        COHERENT = SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask |
                   SpvImageOperandsVolatileTexelMask,
        KNOWN = SpvImageOperandsBiasMask | SpvImageOperandsLodMask | SpvImageOperandsGradMask | OFFSET |
                SpvImageOperandsConstOffsetsMask | SpvImageOperandsSampleMask | SpvImageOperandsMinLodMask | HINTS |
                COHERENT,
    };
    Options options = {0};
    uint32_t mask = index < t->length ? t->instruction[index++] : 0;
    if (mask & ~KNOWN)
        spirv_unsupported(t, "the image operands 0x%x are not supported", mask & ~KNOWN);

    a->is_coherent = mask & COHERENT;
    if (mask & SpvImageOperandsBiasMask)
        options.bias = spirv_scalar(t, index++, TYPE_FLOAT);
    if (mask & SpvImageOperandsLodMask)
        options.level = spirv_scalar(t, index++, level_kind);
    for (int axis = 0; axis < 2 && mask & SpvImageOperandsGradMask; axis++)
        options.gradients[axis] = at_least(t, index++, TYPE_FLOAT, a->axes);
    if (mask & OFFSET)
        options.offset = at_least(t, index++, TYPE_INT, a->axes);
    if (mask & SpvImageOperandsConstOffsetsMask) {
        Data offsets = spirv_data(t, index++);
        if (offsets.type->scalars != 2 * CHANNELS || offsets.type->has_bool || a->axes != 2)
            spirv_invalid(t, "ConstOffsets needs four pairs of integers and a 2D image");
        options.gather_offsets = offsets.scalars;
    }
    if (mask & SpvImageOperandsSampleMask)
        options.sample = spirv_scalar(t, index++, TYPE_INT);
    if (mask & SpvImageOperandsMinLodMask) {
        if (t->op < SpvOpImageSampleImplicitLod || t->op > SpvOpImageSampleProjDrefExplicitLod || options.level)
            spirv_invalid(t, "MinLod needs a sample whose level is implicit or comes from Grad");
        options.least_level = spirv_scalar(t, index, TYPE_FLOAT);
    }
    return options;
}

/* A cube's third coordinate counts faces through all layers. An attachment's start at the pixel. */
static void add_texel_address(Translator *t, Access *a, uint32_t index, Options options)
{
    uint32_t count = a->axes + (a->type->image.arrayed && a->type->image.dim != SpvDimCube);
    const Value *coordinates = at_least(t, index, TYPE_INT, count);
    Value pixel[2];
    bool is_attachment = a->type->image.dim == SpvDimSubpassData;
    if (is_attachment) {
        for (uint32_t axis = 0; axis < 2; axis++)
            pixel[axis] = pixel_integer_position(t->b, axis);
        options.offset = pixel;
    }
    for (uint32_t i = 0; i < count; i++)
        add_word(a, options.offset && i < a->axes ? ir_binary(t->b, IR_ADD, coordinates[i], options.offset[i])
                                                  : coordinates[i]);
    if (is_attachment)
        add_word(a, pixel_layer(t->b));
    if (a->type->image.multisampled)
        add_word(a, options.sample ? options.sample : ir_constant(t->b, 0));
}

static void fetch(Translator *t)
{
    Access a = access_of(t, 3);
    Options options = read_options(t, &a, 5, TYPE_INT);
    add_texel_address(t, &a, 4, options);
    bool has_level = options.level && a.access.dim < DIM_2D_SAMPLES && !ir_is_constant(t->b->shader, options.level, 0);
    if (has_level)
        add_word(&a, options.level);
    finish_read(t, &a, has_level ? TEXEL_LOAD_LEVEL : TEXEL_LOAD);
}

static void write_texel(Translator *t)
{
    Access a = access_of(t, 1);
    Data texel = spirv_data(t, 3);
    if (!type_is_numbers(texel.type) || texel.type->leaf == TYPE_BOOL || !a.type->image.is_storage)
        spirv_invalid(t, "it needs a storage image and a texel of numbers");
    a.access.data_count = texel.type->components;
    texel.scalars = spirv_at_work(t, texel);
    for (uint32_t i = 0; i < a.access.data_count; i++)
        add_word(&a, texel.scalars[i]);
    add_texel_address(t, &a, 2, read_options(t, &a, 4, TYPE_INT));
    finish_access(t, &a, TEXEL_STORE, NULL, 0);
}

static void point_to_texel(Translator *t)
{
    const Type *type = spirv_type(t, 1);
    Pointer *pointer = NEW(t->context, Pointer, 1);
    *pointer = *spirv_pointer(t, 3);
    if (type->kind != TYPE_POINTER || pointer->handle.variable->home != HOME_HANDLE || pointer->image_type)
        spirv_invalid(t, "it needs a pointer to an image, and gives a pointer");
    Access a = start_access(t, pointer->type, (Texture){0});
    add_texel_address(t, &a, 4, (Options){.sample = spirv_scalar(t, 5, TYPE_INT)});

    pointer->handle.is_non_uniform |= spirv_is_non_uniform(t, 2);
    pointer->image_type = pointer->type;
    pointer->type = type->element;
    pointer->texel = memcpy(NEW(t->context, Value, a.word_count), a.words, a.word_count * sizeof(Value));
    pointer->texel_words = a.word_count;
    spirv_define(t, ID_POINTER, type)->pointer = pointer;
}

static Value access_texel(Translator *t, const Pointer *pointer, ImageKind kind, AtomicOp op, const Value data[2])
{
    Access a = start_access(t, pointer->image_type,
                            (Texture){.image = pointer->handle, .is_non_uniform = pointer->handle.is_non_uniform});
    a.is_coherent = true;
    a.access.atomic = op;
    for (; a.access.data_count < 2 && data[a.access.data_count]; a.access.data_count++)
        add_word(&a, data[a.access.data_count]);
    for (uint32_t i = 0; i < pointer->texel_words; i++)
        add_word(&a, pointer->texel[i]);
    Value result;
    finish_access(t, &a, kind, &result, 1);
    return result;
}

Value spirv_image_atomic(Translator *t, const Pointer *pointer, AtomicOp op, Value data, Value comparand)
{
    return access_texel(t, pointer, TEXEL_ATOMIC, op, (Value[]){data, comparand});
}

Value spirv_texel_load(Translator *t, const Pointer *pointer)
{
    return access_texel(t, pointer, TEXEL_LOAD, 0, (Value[2]){NO_VALUE});
}

/* A direction on its face: s and t run from -0.5 to 0.5. */
typedef struct {
    Value face, major, scale, s, t;
} CubePoint;

static CubePoint project_on_cube(Builder *b, const Value *direction)
{
    CubePoint point;
    point.face = ir_ternary(b, IR_CUBE_FACE, direction[0], direction[1], direction[2]);
    point.major = ir_ternary(b, IR_CUBE_MAJOR, direction[0], direction[1], direction[2]);
    point.scale = ir_unary(b, IR_RCP, ir_unary(b, IR_FABS, point.major));
    point.s = ir_binary(b, IR_FMUL, ir_ternary(b, IR_CUBE_S, direction[0], direction[1], direction[2]), point.scale);
    point.t = ir_binary(b, IR_FMUL, ir_ternary(b, IR_CUBE_T, direction[0], direction[1], direction[2]), point.scale);
    return point;
}

/* The quotient rule, on the axes that Vulkan's table of cube faces gives the chosen face. */
static void add_cube_gradient(Builder *b, Access *a, const CubePoint *point, const Value *d)
{
    Value is_x = ir_test(b, IR_FCMP, REL_LT, point->face, float_bits(2));
    Value is_z = ir_test(b, IR_FCMP, REL_GE, point->face, float_bits(4));
    Value sign = ir_with_constant(b, IR_AND, point->major, SIGN_BIT);
    Value x = ir_binary(b, IR_XOR, d[0], sign), y = ir_binary(b, IR_XOR, d[1], sign),
          z = ir_binary(b, IR_XOR, d[2], sign);
    Value down = ir_unary(b, IR_FNEG, d[1]), back = ir_unary(b, IR_FNEG, z);

    Value along_s = ir_select(b, is_x, back, ir_select(b, is_z, x, d[0]));
    Value along_t = ir_select(b, ir_binary(b, IR_OR, is_x, is_z), down, z);
    Value inward = ir_with_float(b, IR_FMUL, ir_select(b, is_x, x, ir_select(b, is_z, z, y)), -2);
    add_word(a, ir_binary(b, IR_FMUL, ir_fmad(b, inward, point->s, along_s), point->scale));
    add_word(a, ir_binary(b, IR_FMUL, ir_fmad(b, inward, point->t, along_t), point->scale));
}

/* The hardware wants s and t from 1 to 2, and the layer folded into the face. */
static void add_cube_address(Builder *b, Access *a, const Value *direction, Value layer, const Options *options)
{
    CubePoint point = project_on_cube(b, direction);
    for (int axis = 0; axis < 2 && options->gradients[axis]; axis++)
        add_cube_gradient(b, a, &point, options->gradients[axis]);
    add_word(a, ir_with_float(b, IR_FADD, point.s, 1.5F));
    add_word(a, ir_with_float(b, IR_FADD, point.t, 1.5F));
    if (layer) {
        layer = ir_with_float(b, IR_FMAX, layer, 0);
        point.face = ir_ternary(b, IR_FMA, layer, ir_float(b, CUBE_LAYER_STEP), point.face);
    }
    add_word(a, point.face);
}

static Value packed_offset(Builder *b, const Value *offset, uint32_t axes)
{
    Value packed = ir_constant(b, 0);
    for (uint32_t i = 0; i < axes; i++) {
        Value field = ir_with_constant(b, IR_AND, offset[i], low_mask(OFFSET_BITS));
        packed = ir_binary(b, IR_OR, packed, ir_with_constant(b, IR_SHL, field, 8 * i));
    }
    return packed;
}

/* The words go: offset, bias, reference, gradients, coordinates, level. */
static void add_sample_address(Translator *t, Access *a, const Options *options, Value reference, bool projects)
{
    Builder *b = t->b;
    bool arrayed = a->type->image.arrayed;
    if (!a->texture.sampler.variable || a->access.dim >= DIM_2D_SAMPLES || a->type->image.is_storage ||
        a->type->image.dim == SpvDimSubpassData)
        spirv_invalid(t, "it needs a sampled image that is neither a buffer nor multisampled");

    bool has_layer = arrayed && t->op != SpvOpImageQueryLod;
    const Value *given = at_least(t, 4, TYPE_FLOAT, a->axes + (has_layer || projects));
    Value coordinates[3] = {NO_VALUE};
    for (uint32_t i = 0; i < a->axes; i++)
        coordinates[i] = projects ? ir_fdiv(b, given[i], given[a->axes]) : given[i];
    Value layer = has_layer ? ir_unary(b, IR_ROUND_EVEN, given[a->axes]) : arrayed ? ir_float(b, 0) : NO_VALUE;

    Value offset = options->offset ? packed_offset(b, options->offset, a->axes) : NO_VALUE;
    a->access.has_offset = offset && !ir_is_constant(b->shader, offset, 0);
    a->access.compares = reference;
    if (a->access.has_offset)
        add_word(a, offset);
    if (options->bias)
        add_word(a, options->bias);
    if (reference)
        add_word(a, projects ? ir_fdiv(b, reference, given[a->axes]) : reference);
    if (a->access.dim == DIM_CUBE) {
        add_cube_address(b, a, coordinates, layer, options);
        return;
    }

    for (int axis = 0; axis < 2 && options->gradients[axis]; axis++)
        for (uint32_t i = 0; i < a->axes; i++)
            add_word(a, options->gradients[axis][i]);
    for (uint32_t i = 0; i < a->axes; i++)
        add_word(a, coordinates[i]);
    if (layer)
        add_word(a, layer);
}

static ImageKind sample_kind(Translator *t, Options *options, bool is_explicit)
{
    if (is_explicit) {
        if (!options->level == !options->gradients[0] || options->bias)
            spirv_invalid(t, "it needs either Lod or Grad");
        if (!options->level)
            return TEXEL_SAMPLE_GRADIENTS;
        return ir_is_constant(t->b->shader, options->level, 0) ? TEXEL_SAMPLE_BASE : TEXEL_SAMPLE_LEVEL;
    }
    spirv_expect_fragment(t);
    if (options->level || options->gradients[0])
        spirv_invalid(t, "it cannot have Lod or Grad");
    if (ir_is_constant(t->b->shader, options->bias, 0))
        options->bias = NO_VALUE;
    return options->bias ? TEXEL_SAMPLE_BIASED : TEXEL_SAMPLE;
}

/* The eight opcodes count through these three choices. */
static void sample(Translator *t)
{
    uint32_t form = t->op - SpvOpImageSampleImplicitLod;
    bool is_explicit = form & 1, compares = form & 2, projects = form & 4;
    Access a = access_of(t, 3);
    Options options = read_options(t, &a, 5 + compares, TYPE_FLOAT);
    ImageKind kind = sample_kind(t, &options, is_explicit);
    if (compares)
        spirv_expect_result(t, TYPE_FLOAT, 1);
    add_sample_address(t, &a, &options, compares ? spirv_scalar(t, 5, TYPE_FLOAT) : NO_VALUE, projects);
    if (kind == TEXEL_SAMPLE_LEVEL)
        add_word(&a, options.level);
    a.access.has_least_level = options.least_level;
    if (options.least_level)
        add_word(&a, options.least_level);
    finish_read(t, &a, kind);
}

static void query_level_of_detail(Translator *t)
{
    spirv_expect_fragment(t);
    spirv_expect_result(t, TYPE_FLOAT, 2);
    Access a = access_of(t, 3);
    add_sample_address(t, &a, &(Options){0}, NO_VALUE, false);
    finish_read(t, &a, TEXEL_LEVEL_OF_DETAIL);

    /* Where a quad's coordinates are all the same, Vulkan wants a level far below 0. The hardware gives none. */
    Builder *b = t->b;
    const Value *coordinates = at_least(t, 4, TYPE_FLOAT, a.axes);
    Value width = spirv_width(b, coordinates[0], 0);
    for (uint32_t i = 1; i < a.axes; i++)
        width = ir_binary(b, IR_FADD, width, spirv_width(b, coordinates[i], 0));
    Value is_point = ir_test(b, IR_FCMP, REL_EQ, width, 0);
    t->result[1] = ir_select(b, is_point, ir_float(b, -FLT_MAX), t->result[1]);
}

static void gather_once(Translator *t, Access a, const Options *options, bool compares, Value *texels)
{
    add_sample_address(t, &a, options, compares ? spirv_scalar(t, 5, TYPE_FLOAT) : NO_VALUE, false);
    a.access.channel = compares ? 0 : spirv_constant(t, 5) % CHANNELS;
    finish_access(t, &a, TEXEL_GATHER, texels, CHANNELS);
}

static void gather(Translator *t, bool compares)
{
    enum { FIRST_TEXEL = 3 }; /* where a gather puts the texel with the least coordinates */
    Access a = access_of(t, 3);
    Options options = read_options(t, &a, 6, TYPE_FLOAT);
    if (options.bias || options.level || options.gradients[0] || (a.axes != 2 && a.access.dim != DIM_CUBE) ||
        t->type->kind != TYPE_VECTOR || t->type->components != CHANNELS || t->type->has_bool)
        spirv_invalid(t, "it gives four numbers from level 0 of a 2D or cube image");
    spirv_expect_result(t, t->type->leaf, CHANNELS);
    if (!options.gather_offsets) {
        gather_once(t, a, &options, compares, t->result);
        return;
    }
    for (size_t i = 0; i < CHANNELS; i++) {
        options.offset = options.gather_offsets + 2 * i;
        Value texels[CHANNELS];
        gather_once(t, a, &options, compares, texels);
        t->result[i] = texels[FIRST_TEXEL];
    }
}

/* The usual query is answered from the descriptor, which spares a trip to the texture unit. */
static void read_extent(Translator *t, const Access *a, Value level)
{
    enum { WIDTH_LOW_SHIFT = 30, WIDTH_HIGH_BITS = 14, HEIGHT_BITS = 16, BASE_LEVEL_SHIFT = 12, LEVEL_BITS = 4 };
    Builder *b = t->b;
    Value words[4];
    for (uint32_t i = 1; i < COUNT_OF(words); i++)
        words[i] = descriptor_word(t, a->texture, i);
    level = ir_binary(b, IR_ADD, ir_field(b, IR_UBFE, words[3], BASE_LEVEL_SHIFT, LEVEL_BITS), level);
    Value width_high = ir_with_constant(b, IR_SHL, ir_field(b, IR_UBFE, words[2], 0, WIDTH_HIGH_BITS), 2);
    Value last[2] = {ir_binary(b, IR_ADD, ir_with_constant(b, IR_SHR, words[1], WIDTH_LOW_SHIFT), width_high)};
    last[1] = ir_field(b, IR_UBFE, words[2], WIDTH_HIGH_BITS, HEIGHT_BITS);

    /* The top bit of the type is 1, but for a null descriptor, whose size is 0. */
    Value one = ir_with_constant(b, IR_SHR, words[3], 31);
    for (uint32_t i = 0; i < COUNT_OF(last); i++)
        t->result[i] = ir_binary(b, IR_UMAX, ir_binary(b, IR_SHR, ir_binary(b, IR_ADD, last[i], one), level), one);
}

static void query(Translator *t)
{
    enum { LEVELS_DWORD = 3, LAST_LEVEL_SHIFT = 16, LAST_LEVEL_BITS = 4 };
    Builder *b = t->b;
    Access a = access_of(t, 3);
    bool is_cube = a.type->image.dim == SpvDimCube;
    bool is_size = t->op == SpvOpImageQuerySize || t->op == SpvOpImageQuerySizeLod;
    spirv_expect_result(t, TYPE_INT, is_size ? a.axes - is_cube + a.type->image.arrayed : 1);

    Value level = t->op == SpvOpImageQuerySizeLod ? spirv_scalar(t, 4, TYPE_INT) : ir_constant(b, 0);
    if (a.access.dim == DIM_BUFFER) {
        t->result[0] = descriptor_word(t, a.texture, ABI_BUFFER_SIZE_DWORD);
    } else if (t->op == SpvOpImageQuerySamples) {
        Value word = descriptor_word(t, a.texture, LEVELS_DWORD);
        Value log2 = ir_field(b, IR_UBFE, word, LAST_LEVEL_SHIFT, LAST_LEVEL_BITS);
        /* A null descriptor has no type, and no samples. */
        t->result[0] = ir_binary(b, IR_SHL, ir_with_constant(b, IR_SHR, word, 31), log2);
    } else if (is_size && a.access.dim == DIM_2D) {
        read_extent(t, &a, level);
    } else {
        add_word(&a, level);
        Value counts[CHANNELS];
        finish_access(t, &a, TEXEL_COUNTS, counts, CHANNELS);
        for (uint32_t i = 0; i < t->type->components; i++)
            t->result[i] = counts[is_size ? i : LEVELS_CHANNEL];
        if (is_cube && t->type->components == 3)
            t->result[2] = ir_udiv(b, t->result[2], ir_constant(b, CUBE_FACES));
    }
}

/* OpSampledImage and OpImage. */
static void combine(Translator *t)
{
    Access a = access_of(t, 3);
    Texture *texture = NEW(t->context, Texture, 1);
    *texture =
        (Texture){.image = a.texture.image, .is_non_uniform = a.texture.is_non_uniform || spirv_is_non_uniform(t, 2)};
    if (t->op == SpvOpSampledImage) {
        const Texture *other = spirv_operand(t, 4, ID_TEXTURE)->texture;
        texture->sampler = other->sampler;
        texture->is_non_uniform |= other->is_non_uniform;
    }
    spirv_define(t, ID_TEXTURE, a.type)->texture = texture;
}

static bool read_image(Translator *t)
{
    switch (t->op) {
    case SpvOpImageFetch:
    case SpvOpImageRead: fetch(t); break;
    case SpvOpImageGather: gather(t, false); break;
    case SpvOpImageDrefGather: gather(t, true); break;
    case SpvOpImageQuerySizeLod:
    case SpvOpImageQuerySize:
    case SpvOpImageQueryLevels:
    case SpvOpImageQuerySamples: query(t); break;
    case SpvOpImageQueryLod: query_level_of_detail(t); break;
    default:
        if (t->op > SpvOpImageSampleProjDrefExplicitLod)
            return false;
        sample(t);
    }
    spirv_end_result(t);
    return true;
}

bool spirv_image(Translator *t)
{
    switch (t->op) {
    case SpvOpSampledImage:
    case SpvOpImage: combine(t); return true;
    case SpvOpImageTexelPointer: point_to_texel(t); return true;
    case SpvOpImageWrite: write_texel(t); return true;
    default:
        if (t->op < SpvOpSampledImage || t->op > SpvOpImageQuerySamples)
            return false;
        spirv_begin_result(t);
        return read_image(t);
    }
}
