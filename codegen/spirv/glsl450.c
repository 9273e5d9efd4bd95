/* GLSL.std.450: its dispatch, and the functions that look at whole vectors. */
#include <spirv/unified1/GLSL.std.450.h>

#include "codegen/fold/long.h"
#include "codegen/spirv/elementary.h"

enum { FIRST_ARGUMENT = 5, MAX_COMPONENTS = 4 };

static const Value *floats(Translator *t, uint32_t argument, uint32_t count)
{
    return spirv_vector(t, FIRST_ARGUMENT + argument, TYPE_FLOAT, count);
}

static void apply_elementary(Translator *t, const Elementary *function)
{
    /* These promise what becomes of a NaN. */
    t->b->exact |= t->instruction[4] >= GLSLstd450NMin;
    if (t->has_wide_types && spirv_half_arithmetic(t))
        return;

    uint32_t count = spirv_expect_result(t, function->leaf, 0);
    spirv_expect_end(t, FIRST_ARGUMENT + function->argument_count);
    uint32_t instruction = t->instruction[4];
    if (instruction >= GLSLstd450Radians && instruction <= GLSLstd450Log2 && t->type->width == 64)
        spirv_invalid(t, "it cannot take 64-bit floats");
    if (instruction < GLSLstd450FindILsb || instruction > GLSLstd450FindUMsb)
        spirv_expect_width(t, FIRST_ARGUMENT, function->argument_count, t->type->width);
    t->extension = function->is_signed ? EXTEND_SIGNED : EXTEND_UNSIGNED;
    if (t->has_wide_types && function->leaf == TYPE_INT &&
        (t->type->width == 64 || spirv_data(t, FIRST_ARGUMENT).type->width == 64)) {
        spirv_long_function(t, function->op, function->argument_count, count);
        return;
    }

    Value arguments[MAX_COMPONENTS][3] = {{NO_VALUE}};
    for (uint32_t k = 0; k < function->argument_count; k++) {
        const Value *argument = spirv_vector(t, FIRST_ARGUMENT + k, function->leaf, count);
        for (uint32_t i = 0; i < count; i++)
            arguments[i][k] = argument[i];
    }

    for (uint32_t i = 0; i < count; i++) {
        const Value *x = arguments[i];
        t->result[i] = function->expand ? function->expand(t->b, x) : ir_ternary(t->b, function->op, x[0], x[1], x[2]);
        if (t->must_flush && function->op == IR_FABS)
            t->result[i] = ir_with_float(t->b, IR_FMUL, t->result[i], 1);
    }
}

static Value nearest_int32(Builder *b, Long x)
{
    x = long_binary(b, IR_SMIN, x, long_constant(b, INT32_MAX));
    return long_binary(b, IR_SMAX, x, long_constant(b, (uint64_t)INT32_MIN)).low;
}

/* Any exponent is allowed, so the low dword of a 64-bit one will not do. */
static void load_exponent(Translator *t)
{
    uint32_t count = spirv_expect_result(t, TYPE_FLOAT, 0);
    t->extension = EXTEND_SIGNED;
    const Value *x = floats(t, 0, count), *exponent = spirv_vector(t, FIRST_ARGUMENT + 1, TYPE_INT, count);
    Data whole = spirv_data(t, FIRST_ARGUMENT + 1);
    for (size_t i = 0; i < count; i++) {
        Value power = exponent[i];
        if (whole.type->width == 64)
            power = nearest_int32(t->b, (Long){power, whole.scalars[2 * i + 1]});
        t->result[i] = ir_binary(t->b, IR_LDEXP, x[i], power);
    }
}

/* Modf and Frexp give their second part through a pointer, or in a struct. */
static void split_float(Translator *t, bool is_frexp, bool is_struct)
{
    Builder *b = t->b;
    Data x = spirv_numbers(t, FIRST_ARGUMENT, TYPE_FLOAT);
    uint32_t count = x.type->components;
    const Pointer *pointer = is_struct ? NULL : spirv_pointer(t, FIRST_ARGUMENT + 1);
    if (is_struct && (t->type->kind != TYPE_STRUCT || t->type->length != 2))
        spirv_invalid(t, "the result is not a struct of two members");
    const Type *first = is_struct ? t->type->members[0].type : t->type,
               *second = is_struct ? t->type->members[1].type : pointer->type;
    if (first->leaf != TYPE_FLOAT || first->components != count || second->leaf != (is_frexp ? TYPE_INT : TYPE_FLOAT) ||
        second->components != count)
        spirv_invalid(t, "the results do not match the argument");

    Value *others = is_struct ? t->result + first->scalars : NEW(t->context, Value, second->scalars);
    for (uint32_t i = 0; i < count; i++) {
        others[i] = ir_unary(b, is_frexp ? IR_FREXP_EXP : IR_TRUNC, x.scalars[i]);
        t->result[i] = is_frexp ? ir_unary(b, IR_FREXP_MANT, x.scalars[i]) : ir_fsub(b, x.scalars[i], others[i]);
    }
    spirv_to_rest(t, first, t->result, t->result);
    spirv_to_rest(t, second, others, others);
    if (pointer)
        spirv_store(t, pointer, others);
}

/* PackDouble2x32 and its inverse. */
static void reinterpret(Translator *t)
{
    Data data = spirv_data(t, FIRST_ARGUMENT);
    if (data.type->has_bool || t->type->has_bool || data.type->scalars != 2 || t->type->scalars != 2)
        spirv_invalid(t, "it needs a double and two integers");
    memcpy(t->result, data.scalars, 2 * sizeof(Value));
}

static void pack_normalised(Translator *t, uint32_t count, bool is_signed)
{
    Builder *b = t->b;
    const Value *x = floats(t, 0, count);
    uint32_t width = 32 / count;
    spirv_expect_result(t, TYPE_INT, 1);
    t->result[0] = ir_constant(b, 0);
    for (uint32_t i = 0; i < count; i++) {
        Value clamped = ir_with_float(b, IR_FMIN, ir_with_float(b, IR_FMAX, x[i], is_signed ? -1 : 0), 1);
        Value rounded =
            ir_unary(b, IR_ROUND_EVEN, ir_with_float(b, IR_FMUL, clamped, (float)low_mask(width - is_signed)));
        Value bits = is_signed ? ir_with_constant(b, IR_AND, ir_unary(b, IR_F2S, rounded), low_mask(width))
                               : ir_unary(b, IR_F2U, rounded);
        t->result[0] = ir_binary(b, IR_OR, t->result[0], ir_with_constant(b, IR_SHL, bits, i * width));
    }
}

static void unpack_normalised(Translator *t, uint32_t count, bool is_signed)
{
    Builder *b = t->b;
    Value packed = spirv_scalar(t, FIRST_ARGUMENT, TYPE_INT);
    uint32_t width = 32 / count;
    spirv_expect_result(t, TYPE_FLOAT, count);
    for (uint32_t i = 0; i < count; i++) {
        Value bits = ir_field(b, is_signed ? IR_SBFE : IR_UBFE, packed, i * width, width);
        Value number = ir_unary(b, is_signed ? IR_S2F : IR_U2F, bits);
        Value scaled = ir_with_float(b, IR_FMUL, number, 1 / (float)low_mask(width - is_signed));
        t->result[i] = is_signed ? ir_with_float(b, IR_FMAX, scaled, -1) : scaled;
    }
}

static void pack_halves(Translator *t)
{
    const Value *x = floats(t, 0, 2);
    spirv_expect_result(t, TYPE_INT, 1);
    t->result[0] = ir_binary(t->b, IR_PACK_HALVES, x[0], x[1]);
}

static void unpack_halves(Translator *t)
{
    Value packed = spirv_scalar(t, FIRST_ARGUMENT, TYPE_INT);
    spirv_expect_result(t, TYPE_FLOAT, 2);
    t->result[0] = ir_unary(t->b, IR_HALF_TO_FLOAT, packed);
    t->result[1] = ir_unary(t->b, IR_HALF_TO_FLOAT, ir_with_constant(t->b, IR_SHR, packed, 16));
}

static void length(Translator *t, bool is_distance)
{
    Builder *b = t->b;
    uint32_t count = spirv_numbers(t, FIRST_ARGUMENT, TYPE_FLOAT).type->components;
    const Value *x = floats(t, 0, count), *y = is_distance ? floats(t, 1, count) : NULL;
    Value vector[MAX_COMPONENTS] = {NO_VALUE};
    for (uint32_t i = 0; i < count; i++)
        vector[i] = y ? ir_fsub(b, x[i], y[i]) : x[i];
    spirv_expect_result(t, TYPE_FLOAT, 1);
    t->result[0] =
        count == 1 ? ir_unary(b, IR_FABS, vector[0]) : ir_unary(b, IR_SQRT, spirv_dot(b, vector, vector, count));
}

static void cross(Translator *t)
{
    const Value *x = floats(t, 0, spirv_expect_result(t, TYPE_FLOAT, 3)), *y = floats(t, 1, 3);
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t next = (i + 1) % 3, last = (i + 2) % 3;
        Value forward = ir_binary(t->b, IR_FMUL, x[next], y[last]);
        t->result[i] = ir_fsub(t->b, forward, ir_binary(t->b, IR_FMUL, x[last], y[next]));
    }
}

static void normalize(Translator *t)
{
    uint32_t count = spirv_expect_result(t, TYPE_FLOAT, 0);
    const Value *x = floats(t, 0, count);
    Value scale = ir_unary(t->b, IR_RSQ, spirv_dot(t->b, x, x, count));
    for (uint32_t i = 0; i < count; i++)
        t->result[i] = ir_binary(t->b, IR_FMUL, x[i], scale);
}

static void face_forward(Translator *t)
{
    Builder *b = t->b;
    uint32_t count = spirv_expect_result(t, TYPE_FLOAT, 0);
    const Value *normal = floats(t, 0, count), *incident = floats(t, 1, count), *reference = floats(t, 2, count);
    Value faces = ir_test(b, IR_FCMP, REL_LT, spirv_dot(b, reference, incident, count), 0);
    for (uint32_t i = 0; i < count; i++)
        t->result[i] = ir_select(b, faces, normal[i], ir_unary(b, IR_FNEG, normal[i]));
}

static void reflect(Translator *t)
{
    uint32_t count = spirv_expect_result(t, TYPE_FLOAT, 0);
    const Value *incident = floats(t, 0, count), *normal = floats(t, 1, count);
    Value scale = ir_with_float(t->b, IR_FMUL, spirv_dot(t->b, normal, incident, count), -2);
    for (uint32_t i = 0; i < count; i++)
        t->result[i] = ir_fmad(t->b, scale, normal[i], incident[i]);
}

static void refract(Translator *t)
{
    Builder *b = t->b;
    uint32_t count = spirv_expect_result(t, TYPE_FLOAT, 0);
    const Value *incident = floats(t, 0, count), *normal = floats(t, 1, count);
    Value ratio = *floats(t, 2, 1), one = ir_float(b, 1), zero = ir_float(b, 0);

    Value cosine = spirv_dot(b, normal, incident, count);
    Value sine_squared = ir_fsub(b, one, ir_binary(b, IR_FMUL, cosine, cosine));
    Value k = ir_fsub(b, one, ir_binary(b, IR_FMUL, ir_binary(b, IR_FMUL, ratio, ratio), sine_squared));
    Value bend = ir_fmad(b, ratio, cosine, ir_unary(b, IR_SQRT, k));
    Value is_reflected = ir_compare(b, IR_FCMP, REL_LT, k, zero);
    for (uint32_t i = 0; i < count; i++) {
        Value straight = ir_binary(b, IR_FMUL, ratio, incident[i]);
        t->result[i] = ir_select(b, is_reflected, zero, ir_fsub(b, straight, ir_binary(b, IR_FMUL, bend, normal[i])));
    }
}

static void square_matrix(Translator *t, bool inverts)
{
    Data x = spirv_data(t, FIRST_ARGUMENT);
    uint32_t size = x.type->length;
    if (x.type->kind != TYPE_MATRIX || x.type->element->length != size)
        spirv_invalid(t, "it needs a square matrix");
    if (inverts) {
        spirv_data_of(t, FIRST_ARGUMENT, t->type);
        spirv_invert(t->b, spirv_at_work(t, x), size, t->result);
        t->result_is_at_work = true;
    } else {
        spirv_expect_result(t, TYPE_FLOAT, 1);
        t->result[0] = spirv_determinant(t->b, spirv_at_work(t, x), size);
    }
}

static void apply_other(Translator *t, uint32_t instruction)
{
    switch (instruction) {
    case GLSLstd450Determinant: square_matrix(t, false); break;
    case GLSLstd450MatrixInverse: square_matrix(t, true); break;
    case GLSLstd450Modf: split_float(t, false, false); break;
    case GLSLstd450ModfStruct: split_float(t, false, true); break;
    case GLSLstd450Frexp: split_float(t, true, false); break;
    case GLSLstd450FrexpStruct: split_float(t, true, true); break;
    case GLSLstd450Ldexp: load_exponent(t); break;
    case GLSLstd450PackSnorm4x8: pack_normalised(t, 4, true); break;
    case GLSLstd450PackUnorm4x8: pack_normalised(t, 4, false); break;
    case GLSLstd450PackSnorm2x16: pack_normalised(t, 2, true); break;
    case GLSLstd450PackUnorm2x16: pack_normalised(t, 2, false); break;
    case GLSLstd450PackHalf2x16: pack_halves(t); break;
    case GLSLstd450UnpackSnorm2x16: unpack_normalised(t, 2, true); break;
    case GLSLstd450UnpackUnorm2x16: unpack_normalised(t, 2, false); break;
    case GLSLstd450UnpackHalf2x16: unpack_halves(t); break;
    case GLSLstd450UnpackSnorm4x8: unpack_normalised(t, 4, true); break;
    case GLSLstd450UnpackUnorm4x8: unpack_normalised(t, 4, false); break;
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: reinterpret(t); break;
    case GLSLstd450Length: length(t, false); break;
    case GLSLstd450Distance: length(t, true); break;
    case GLSLstd450Cross: cross(t); break;
    case GLSLstd450Normalize: normalize(t); break;
    case GLSLstd450FaceForward: face_forward(t); break;
    case GLSLstd450Reflect: reflect(t); break;
    case GLSLstd450Refract: refract(t); break;
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset: spirv_interpolate_at(t); break;
    default: spirv_invalid(t, "GLSL.std.450 has no instruction %u", instruction);
    }
}

void spirv_glsl450(Translator *t)
{
    const Elementary *function = elementary_function(spirv_word(t, 4));
    spirv_begin_result(t);
    t->takes_doubles = true;
    if (function)
        apply_elementary(t, function);
    else
        apply_other(t, t->instruction[4]);
    spirv_end_result(t);
}
