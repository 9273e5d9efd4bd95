/* Linear algebra. A matrix is its columns, one after another. Sums of products are chains that selection fuses. */
#include "codegen/spirv/translator.h"

enum { MAX_SIZE = 4 };

typedef struct {
    const Value *scalars;
    uint32_t rows, columns;
} Matrix;

Value spirv_dot(Builder *b, const Value *x, const Value *y, uint32_t count)
{
    Value sum = ir_binary(b, IR_FMUL, x[0], y[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = ir_fmad(b, x[i], y[i], sum);
    return sum;
}

static Value cofactor(Builder *b, const Value *matrix, uint32_t size, uint32_t row, uint32_t column)
{
    Value minor[(MAX_SIZE - 1) * (MAX_SIZE - 1)] = {NO_VALUE};
    for (uint32_t x = 0, count = 0; x < size; x++)
        for (uint32_t y = 0; y < size; y++)
            if (x != column && y != row)
                minor[count++] = matrix[x * size + y];
    Value determinant = spirv_determinant(b, minor, size - 1);
    return (row + column) % 2 ? ir_unary(b, IR_FNEG, determinant) : determinant;
}

/* Expands along the first column. Value numbering shares the small minors. */
Value spirv_determinant(Builder *b, const Value *matrix, uint32_t size)
{
    if (size <= 1)
        return matrix[0];
    Value cofactors[MAX_SIZE];
    for (uint32_t row = 0; row < size; row++)
        cofactors[row] = cofactor(b, matrix, size, row, 0);
    return spirv_dot(b, matrix, cofactors, size);
}

void spirv_invert(Builder *b, const Value *matrix, uint32_t size, Value *inverse)
{
    Value scale = ir_unary(b, IR_RCP, spirv_determinant(b, matrix, size));
    for (uint32_t x = 0; x < size; x++)
        for (uint32_t y = 0; y < size; y++)
            inverse[x * size + y] = ir_binary(b, IR_FMUL, cofactor(b, matrix, size, x, y), scale);
}

/* A vector is one column, or one row. */
static Matrix shape_of(Translator *t, Data data, bool is_row)
{
    const Type *type = data.type;
    if (type->leaf != TYPE_FLOAT)
        spirv_invalid(t, "it needs floats");
    if (type->kind == TYPE_MATRIX)
        return (Matrix){spirv_at_work(t, data), type->element->length, type->length};
    return (Matrix){spirv_at_work(t, data), is_row ? 1 : type->components, is_row ? type->components : 1};
}

static void multiply(Translator *t, bool left_is_row, bool right_is_row)
{
    Matrix x = shape_of(t, spirv_data(t, 3), left_is_row), y = shape_of(t, spirv_data(t, 4), right_is_row);
    if (x.columns != y.rows || x.rows * y.columns != t->type->components)
        spirv_invalid(t, "the sizes of the operands and the result do not fit");
    for (uint32_t i = 0; i < t->type->components; i++) {
        Value row[MAX_SIZE] = {NO_VALUE};
        for (uint32_t k = 0; k < x.columns; k++)
            row[k] = x.scalars[k * x.rows + i % x.rows];
        t->result[i] = spirv_dot(t->b, row, y.scalars + (size_t)(i / x.rows) * y.rows, x.columns);
    }
}

static void scale(Translator *t)
{
    if (t->has_wide_types && spirv_half_arithmetic(t)) {
        t->result_is_at_work = false;
        return;
    }
    const Value *x = spirv_at_work(t, (Data){t->type, spirv_data_of(t, 3, t->type)});
    Value factor = spirv_scalar(t, 4, TYPE_FLOAT);
    for (uint32_t i = 0; i < t->type->components; i++)
        t->result[i] = ir_binary(t->b, IR_FMUL, x[i], factor);
}

static void transpose(Translator *t)
{
    Matrix x = shape_of(t, spirv_data(t, 3), false);
    if (t->type->length != x.rows || t->type->components != x.rows * x.columns)
        spirv_invalid(t, "the sizes of the operand and the result do not fit");
    for (uint32_t i = 0; i < t->type->components; i++)
        t->result[i] = x.scalars[i % x.columns * x.rows + i / x.columns];
}

bool spirv_matrix(Translator *t)
{
    if (t->op != SpvOpTranspose && (t->op < SpvOpVectorTimesScalar || t->op > SpvOpDot))
        return false;
    spirv_begin_result(t);
    if (t->type->leaf != TYPE_FLOAT)
        spirv_invalid(t, "the result is not of floats");
    t->takes_doubles = true;
    t->result_is_at_work = t->has_wide_types;
    switch (t->op) {
    case SpvOpTranspose: transpose(t); break;
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar: scale(t); break;
    case SpvOpOuterProduct: multiply(t, false, true); break;
    default: multiply(t, true, false);
    }
    spirv_end_result(t);
    return true;
}
