/* Matrix arithmetic, and matrices in memory in both layouts. */
#include "tests/shaders/harness/script.h"

typedef struct {
    unsigned columns, rows;
    double at[4][4]; /* column, row */
} Matrix;

static Matrix transpose(Matrix m)
{
    Matrix out = {.columns = m.rows, .rows = m.columns};
    for (unsigned i = 0; i < 16; i++)
        out.at[i / 4][i % 4] = m.at[i % 4][i / 4];
    return out;
}

static Matrix multiply(Matrix left, Matrix right)
{
    Matrix out = {.columns = right.columns, .rows = left.rows};
    for (unsigned i = 0; i < 16; i++)
        for (unsigned k = 0; k < left.columns; k++)
            out.at[i / 4][i % 4] += left.at[k][i % 4] * right.at[i / 4][k];
    return out;
}

/* Gauss-Jordan elimination without pivoting, for a matrix with a dominant diagonal. */
static Matrix invert(Matrix m, double *determinant)
{
    Matrix out = {m.columns, m.rows, {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    *determinant = 1;
    for (unsigned pivot = 0; pivot < m.columns; pivot++) {
        *determinant *= m.at[pivot][pivot];
        for (unsigned step = 0; step < m.columns; step++) {
            unsigned column = (pivot + step) % m.columns;
            double factor = step ? m.at[column][pivot] : 1 - 1 / m.at[pivot][pivot];
            for (unsigned row = 0; row < m.rows; row++) {
                m.at[column][row] -= factor * m.at[pivot][row];
                out.at[column][row] -= factor * out.at[pivot][row];
            }
        }
    }
    return out;
}

static Matrix load(const float *words, unsigned columns, unsigned rows, unsigned column_step, unsigned row_step)
{
    Matrix m = {.columns = columns, .rows = rows};
    for (unsigned column = 0; column < columns; column++)
        for (unsigned row = 0; row < rows; row++)
            m.at[column][row] = words[column * column_step + row * row_step];
    return m;
}

static void expect_matrix(Script *s, const char *expression, double tolerance, Matrix want)
{
    for (unsigned column = 0; column < want.columns; column++)
        script_expect(s, script_text(s, "(%s)[%u]", expression, column), KIND_FLOAT, tolerance, want.at[column],
                      want.rows);
}

/* Gives the shader the matrices p and q, chosen by the operands, and returns their words. */
static void choose_two(Script *s, const float **p, const float **q)
{
    const float *words = script_bind(s, (SimResource){.size = 16 * 64});
    script_declare(s, "layout(binding = 0) readonly buffer Pool { mat4 pool[]; };");
    script_line(s, "mat4 p = pool[a % 16u], q = pool[b % 16u];");
    *p = words + s->in.a % 16 * 16;
    *q = words + s->in.b % 16 * 16;
}

SHADER_TEST(matrices, products)
{
    const float *p, *q;
    choose_two(s, &p, &q);
    Matrix v = {1, 4, {{s->in.x, s->in.y, s->in.z, s->in.w}}}, tall = load(p, 2, 4, 4, 1), wide = load(q, 3, 2, 4, 1);
    script_line(s, "vec4 v = vec4(x, y, z, w);");
    expect_matrix(s, "p * q", 0, multiply(load(p, 4, 4, 4, 1), load(q, 4, 4, 4, 1)));
    expect_matrix(s, "mat2x4(p) * mat3x2(q)", 0, multiply(tall, wide));
    expect_matrix(s, "transpose(mat3x2(q))", 0, transpose(wide));
    expect_matrix(s, "outerProduct(p[0].xyz, q[0].xy)", 0, multiply(load(p, 1, 3, 4, 1), load(q, 2, 1, 1, 4)));
    expect_matrix(s, "mat3x2(q) * x", 0, multiply((Matrix){2, 2, {{s->in.x, 0}, {0, s->in.x}}}, wide));
    script_expect(s, "mat3x2(q) * v.xyz", KIND_FLOAT, 0, multiply(wide, v).at[0], 2);
    script_expect(s, "v * mat2x4(p)", KIND_FLOAT, 0, multiply(transpose(tall), v).at[0], 2);
    expect_float(s, "p[c & 3u][d & 3u]", p[(s->in.c & 3) * 4 + (s->in.d & 3)]);
}

SHADER_TEST(matrices, determinants_and_inverses)
{
    const float *p, *q;
    choose_two(s, &p, &q);
    for (unsigned n = 2; n <= 4; n++) {
        Matrix m = load(p, n, n, 4, 1);
        for (unsigned i = 0; i < n; i++)
            m.at[i][i] += 20;
        double determinant;
        Matrix inverse = invert(m, &determinant);
        script_line(s,
                    script_text(s, "mat%u m%u = mat%u(p) + mat%u(20.0), inverse%u = inverse(m%u);", n, n, n, n, n, n));
        expect_near(s, script_text(s, "determinant(m%u)", n), 1e-5, determinant);
        expect_matrix(s, script_text(s, "inverse%u", n), 1e-6, inverse);
    }
}

SHADER_TEST(matrices, loads_follow_the_layout)
{
    const float *uniform = script_bind(s, (SimResource){.type = SIM_UNIFORM_BUFFER, .size = 4 * 76});
    const float *storage = script_bind(s, (SimResource){.binding = 1, .size = 4 * 6 * 8});
    script_declare(
        s, "struct Bone { float weight; mat3x2 m[2]; };\n"
           "layout(binding = 0, std140) uniform U {\n"
           "    mat2x3 by_column; layout(row_major) mat2x3 by_row; layout(row_major) Bone bones[2]; mat4 last; };\n"
           "layout(binding = 1, std430, row_major) readonly buffer S { mat2x3 tight[]; };\n"
           "layout(push_constant, row_major) uniform P { layout(offset = 16) mat4x3 pushed; };");
    uint32_t i = s->in.a & 1, j = s->in.b & 1, k = s->in.c % 3;
    Matrix by_row = load(uniform + 8, 2, 3, 1, 4), bone = load(uniform + 20 + i * 20 + 4 + j * 8, 3, 2, 1, 4);
    script_line(s, "uint i = a & 1u, j = b & 1u, k = c % 3u;");
    script_line(s, "mat2x3 m0 = by_column, m1 = by_row, m2 = tight[d & 7u]; Bone bone = bones[i]; mat4x3 m3 = pushed;");
    expect_matrix(s, "m0", 0, load(uniform, 2, 3, 4, 1));
    expect_matrix(s, "m1", 0, by_row);
    expect_matrix(s, "m2", 0, load(storage + (s->in.d & 7) * 6, 2, 3, 1, 2));
    expect_matrix(s, "m3", 0, load(s->push + 4, 4, 3, 1, 4));
    expect_matrix(s, "bone.m[j]", 0, bone);
    expect_matrix(s, "bones[i].m[j]", 0, bone);
    script_expect(s, "by_row[i]", KIND_FLOAT, 0, by_row.at[i], 3);
    expect_float(s, "vec4(by_row[i][k], bones[i].m[j][k].y, last[k][i], pushed[k][j])", by_row.at[i][k], bone.at[k][1],
                 uniform[60 + k * 4 + i], s->push[4 + j * 4 + k]);
}

SHADER_TEST(matrices, stores_follow_the_layout_and_spare_the_padding)
{
    enum { WORDS = 8 + 8 + 12 };
    float *out = (float *)script_bind(s, (SimResource){.size = 4 * WORDS * SCRIPT_MAX_INVOCATIONS}) + s->id * WORDS;
    script_declare(s, "struct Three { mat3x2 whole; mat3x2 in_part; mat3 square; };\n"
                      "layout(binding = 0, std430, row_major) buffer S { Three threes[]; };");
    script_line(s, "threes[id].whole = mat3x2(x, y, z, w, 5.0, 6.0);\n"
                   "threes[id].in_part[a % 3u] = vec2(x, y);\n"
                   "threes[id].square[b % 3u][c % 3u] = z;");
    const float whole[] = {s->in.x, s->in.y, s->in.z, s->in.w, 5, 6};
    for (unsigned i = 0; i < 6; i++)
        out[i % 2 * 4 + i / 2] = whole[i];
    out[8 + s->in.a % 3] = s->in.x;
    out[12 + s->in.a % 3] = s->in.y;
    out[16 + s->in.c % 3 * 4 + s->in.b % 3] = s->in.z;
}
