/* Wide types in each kind of memory, and in atomics. */
#include "tests/shaders/harness/wide.h"

typedef struct {
    uint8_t byte;
    int8_t bytes[3];
    uint16_t halves[3];
    int16_t signed_short;
    uint8_t tail;
    uint64_t whole;
    double real;
} Mixed;

static Mixed mixed_of(Operands in)
{
    return (Mixed){
        in.a,      {in.b, in.c, in.d}, {half_bits(in.x, false), half_bits(in.y, false), half_bits(in.z, false)},
        in.b >> 8, in.c >> 8,          join(in.c, in.a),
        in.w};
}

static void expect_mixed(Script *s, const char *place, Mixed want)
{
    script_line(s, script_text(s, "#undef M\n#define M %s", place));
    expect_int(s, "ivec4(M.byte, M.bytes)", want.byte, want.bytes[0], want.bytes[1], want.bytes[2]);
    expect_int(s, "ivec3(M.signed_short, M.tail, M.bytes[local % 3u])", want.signed_short, want.tail,
               want.bytes[s->local % 3]);
    expect_float(s, "vec4(M.halves, M.real)", half_value(want.halves[0]), half_value(want.halves[1]),
                 half_value(want.halves[2]), want.real);
    expect_long(s, "M.whole", want.whole);
}

SHADER_TEST(wide_memory, shared_private_and_pushed, WIDE_GLSL)
{
    script_declare(s,
                   "struct Mixed { uint8_t byte; i8vec3 bytes; f16vec3 halves; int16_t signed_short; uint8_t tail;\n"
                   "               uint64_t whole; double real; };\n"
                   "shared uint8_t text[3 * GROUP_SIZE + 1]; shared Mixed table[GROUP_SIZE];\n"
                   "shared u16vec3 triples[GROUP_SIZE];\n"
                   "layout(push_constant) uniform Pushed {\n"
                   "    uint8_t bytes[15]; int8_t last; u16vec3 shorts[3]; uint64_t longs[3]; dvec2 reals; } pushed;");
    script_line(s,
                "Mixed own = Mixed(uint8_t(a), i8vec3(b, c, d), f16vec3(x, y, z), int16_t(b >> 8), uint8_t(c >> 8),\n"
                "                  join(c, a), w);\n"
                "table[local] = own; triples[local] = u16vec3(a, b, c);\n"
                "for (uint i = 0u; i < 3u; i++) text[3u * local + i + 1u] = uint8_t(a >> 8u * i);\n"
                "barrier(); uint other = (local + 37u) % GROUP_SIZE;");
    Operands other = script_operands(s, (s->local + 37) % SCRIPT_GROUP_SIZE);
    expect_mixed(s, "table[other]", mixed_of(other));
    expect_uint(s, "uvec3(triples[other])", other.a & 0xffff, other.b & 0xffff, other.c & 0xffff);
    expect_uint(s, "uint(text[3u * other + b % 3u + 1u])", other.a >> 8 * (s->in.b % 3) & 255);

    uint32_t a = s->in.a, b = s->in.b, c = s->in.c;
    script_line(s, "Mixed few[3] = Mixed[](own, own, own); few[a % 3u] = table[other];\n"
                   "int8_t chars[70]; uint64_t longs[40];\n"
                   "for (uint i = 0u; i < 70u; i++) { chars[i] = int8_t(a + i); longs[i % 40u] = join(i % 40u, c); }\n"
                   "chars[b % 70u]--; longs[b % 40u] += join(a, 0u) << 8;\n"
                   "const float16_t steps[5] = float16_t[](0.5hf, -1.0hf, 3.0hf, 0.25hf, 7.0hf);\n"
                   "const int64_t far[3] = int64_t[](-5l, 1l << 40, 77l); dvec3 v = dvec3(x, y, z); v[a % 3u] = w;");
    expect_mixed(s, "few[b % 3u]", mixed_of(a % 3 == b % 3 ? other : s->in));
    expect_int(s, "ivec2(chars[b % 70u], chars[(b % 70u + 1u) % 70u])", (int8_t)(a + b % 70 - 1),
               (int8_t)(a + (b % 70 + 1) % 70));
    expect_long(s, "longs[a % 40u]", join(a % 40, c) + (a % 40 == b % 40 ? (uint64_t)a << 8 : 0));
    expect_float(s, "float(steps[a % 5u])", (double[]){0.5, -1, 3, 0.25, 7}[a % 5]);
    expect_long(s, "far[a % 3u]", (int64_t[]){-5, 1ll << 40, 77}[a % 3]);
    expect_double(s, "v[b % 3u]", a % 3 == b % 3 ? s->in.w : (float[]){s->in.x, s->in.y, s->in.z}[b % 3]);

    struct {
        uint8_t bytes[15];
        int8_t last;
        uint16_t shorts[3][4];
        uint64_t longs[3];
        double reals[2];
    } pushed;
    memcpy(&pushed, s->push, sizeof pushed);
    expect_int(s, "ivec4(pushed.bytes[6], pushed.bytes[11], pushed.last, pushed.bytes[a % 15u])", pushed.bytes[6],
               pushed.bytes[11], pushed.last, pushed.bytes[a % 15]);
    expect_uint(s, "uvec4(pushed.shorts[a % 3u], pushed.shorts[1].z)", pushed.shorts[a % 3][0], pushed.shorts[a % 3][1],
                pushed.shorts[a % 3][2], pushed.shorts[1][2]);
    expect_long(s, "pushed.longs[b % 3u]", pushed.longs[b % 3]);
    expect_double(s, "pushed.reals.y", pushed.reals[1]);
}

/* Atomics */

typedef struct {
    uint64_t whole;
    int64_t with_sign;
    double real;
    float single, padding;
} Cell;

/* The GLSL's `CELL` is this invocation's alone. */
static void use_cell(Script *s, const char *place, Cell *cell)
{
    Operands in = s->in;
    uint64_t p = join(in.a, in.b), q = join(in.c, in.d), r = join(in.d, in.a);
    script_line(s, script_text(s, "#undef CELL\n#define CELL %s", place));
    script_line(s, "atomicStore(CELL.whole, p, gl_ScopeDevice, 0, 0); CELL.with_sign = int64_t(p);\n"
                   "CELL.real = x; CELL.single = x;");
    uint64_t whole = p;
#define STEP(old, call, next) (expect_long(s, call, old), (old) = (next))
    STEP(whole, "atomicAdd(CELL.whole, q)", whole + q);
    STEP(whole, "atomicMin(CELL.whole, r)", r < whole ? r : whole);
    STEP(whole, "atomicXor(CELL.whole, p)", whole ^ p);
    STEP(whole, "atomicMax(CELL.whole, q)", q > whole ? q : whole);
    script_line(s, "atomicAnd(CELL.whole, r); atomicOr(CELL.whole, q >> 7);");
    whole = (whole & r) | q >> 7;
    STEP(whole, "atomicExchange(CELL.whole, p)", p);
    STEP(whole, "atomicCompSwap(CELL.whole, p ^ join(c & 1u, d & 1u), r)", (in.c | in.d) & 1 ? p : r);
    STEP(whole, "atomicLoad(CELL.whole, gl_ScopeDevice, 0, 0)", whole);
    int64_t with_sign = (int64_t)p;
    STEP(with_sign, "atomicMin(CELL.with_sign, int64_t(q))", (int64_t)q < with_sign ? (int64_t)q : with_sign);
    STEP(with_sign, "atomicMax(CELL.with_sign, int64_t(r))", (int64_t)r > with_sign ? (int64_t)r : with_sign);
#undef STEP

    float sum = in.x + in.y, least = fminf(sum, in.z), most = fmaxf(least, in.w);
    expect_float(s, "vec2(atomicAdd(CELL.single, y), atomicAdd(CELL.real, y))", in.x, in.x);
    expect_float(s, "vec2(atomicMin(CELL.single, z), atomicMin(CELL.real, z))", sum, sum);
    expect_float(s, "vec2(atomicMax(CELL.single, w), atomicMax(CELL.real, w))", least, least);
    expect_float(s, "vec2(atomicExchange(CELL.single, y), atomicExchange(CELL.real, z))", most, most);
    *cell = (Cell){whole, with_sign, in.z, in.y, cell->padding};
}

static void in_a_buffer(Script *s)
{
    enum { CELLS = SCRIPT_MAX_INVOCATIONS + 1 };
    Operands in = s->in;
    Cell *cells = script_bind(s, (SimResource){.size = CELLS * sizeof(Cell), .format = SIM_R32F});
    script_declare(s, "struct Cell { uint64_t whole; int64_t with_sign; double real; float single; };\n"
                      "layout(binding = 0) coherent buffer Cells { Cell common_cell, cells[]; };");
    script_line(s, "uint64_t p = join(a, b), q = join(c, d), r = join(d, a);");
    use_cell(s, "cells[id]", &cells[1 + s->id]);

    /* These sums are exact, so their order does not matter. */
    script_line(s, "if (local % 16u == 3u) { atomicAdd(common_cell.whole, p); atomicAdd(common_cell.single, x);\n"
                   "                         atomicMin(common_cell.real, double(y) * (a | 1u)); }");
    if (s->local % 16 == 3) {
        cells->whole += join(in.a, in.b);
        cells->single += in.x;
        cells->real = fmin(cells->real, (double)in.y * (in.a | 1));
    }
}

Test(wide_memory, atomics_in_buffers_as_pointers)
{
    shader_check(&(Shader){in_a_buffer, WIDE_GLSL, .buffers_are_pointers = true});
}

SHADER_TEST(wide_memory, atomics_in_buffers_shared_memory_and_images, WIDE_GLSL)
{
    enum { SIDE = 32 };
    Operands in = s->in;
    in_a_buffer(s);
    script_declare(s, "shared Cell own[GROUP_SIZE], total;");
    use_cell(s, "own[local]", &(Cell){0});
    script_line(
        s,
        "if (local == 0u) total = Cell(0ul, 0l, 0.0lf, 0.0); barrier();\n"
        "if (local % 16u == 3u) { atomicAdd(total.whole, p); atomicAdd(total.real, x); atomicAdd(total.single, y); }\n"
        "barrier();");
    Cell total = {0};
    for (uint32_t local = 3; local < SCRIPT_GROUP_SIZE; local += 16) {
        Operands other = script_operands(s, local);
        total = (Cell){total.whole + join(other.a, other.b), .real = total.real + other.x, total.single + other.y};
    }
    expect_long(s, "total.whole", total.whole);
    expect_float(s, "vec2(total.real, total.single)", total.real, total.single);

    float *texels = script_bind(s, (SimResource){0, 1, 0, SIM_STORAGE_IMAGE, .format = SIM_R32F,
                                                 .image = {SIM_2D, SIDE, SIDE, .levels = 1}}),
          *texel = &texels[s->id];
    script_declare(s, "layout(binding = 1, r32f) coherent uniform image2D image;");
    script_line(s, "ivec2 at = ivec2(id % 32u, id / 32u); if (local % 16u == 3u) imageAtomicAdd(image, ivec2(31), w);");
    texels[SIDE * SIDE - 1] += s->local % 16 == 3 ? in.w : 0;
    expect_float(s, "vec2(imageAtomicExchange(image, at, x), imageAtomicAdd(image, at, y))", *texel, in.x);
    expect_float(s, "vec2(imageAtomicMin(image, at, z), imageAtomicMax(image, at, w))", in.x + in.y,
                 fminf(in.x + in.y, in.z));
    *texel = fmaxf(fminf(in.x + in.y, in.z), in.w);
}
