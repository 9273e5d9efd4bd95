#include "tests/codegen/kernel.h"

#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "codegen/fold/fold.h"
#include "codegen/select/patterns.h"
#include "codegen/spirv/spirv.h"
#include "tests/shaders/harness/tools.h"
#include "tests/sim/sim.h"

enum { LANES = 32, ROW_SHIFT = 5, MOST_GROUPS = 24, LANE_GROUPS = 3, OPERANDS = 3, OTHER_MIXES = 5 };

/* One invocation's memory. The gaps keep loads apart. */
typedef struct {
    struct {
        uint32_t bits, gap;
    } operands[OPERANDS];
    uint32_t result, gap;
} Row;
_Static_assert(sizeof(Row) == 1 << ROW_SHIFT, "a shift finds a row");

#define OWN_LINE "the expression"

/* The kernel that is being compiled. */
static struct {
    const KernelCase *c;
    KernelOptions options;
    const char *units;
    uint32_t constants[OPERANDS];
} kernel;

static Value row_address(Builder *b, Value row)
{
    Value low = ir_argument(b, ABI_PUSH_OFFSET), base = ir_pair(b, low, ir_argument(b, ABI_PUSH_OFFSET + 4));
    Value offset = ir_with_constant(b, IR_SHL, row, ROW_SHIFT);
    return ir_build(b, (Node){.op = IR_ADDRESS, .aux = SPACE_BUFFER, .args = {base, offset}});
}

static Value build_operand(Builder *b, unsigned index, Value own_row, Value first_row)
{
    char unit = kernel.units[index];
    if (unit == 'i' || unit == 'l')
        return ir_constant(b, kernel.constants[index]);
    Node load = {.op = IR_LOAD, .type = IR_B32, .flags = unit == 'm' ? 0 : NODE_COHERENT, .imm = 8 * index};
    load.args[0] = unit == 'u' ? first_row : own_row;
    Value value = ir_build(b, load);
    return unit == 's' ? ir_unary(b, IR_READ_FIRST, value) : value;
}

static void start_line(Builder *b, const char *text)
{
    LIST_PUSH(b->context, b->shader->lines, (SourceLine){b->shader->nodes.count, text});
}

static void build_kernel(Builder *b)
{
    Value first = ir_with_constant(b, IR_MUL, ir_input(b, INPUT_GROUP_ID_X), LANES), first_row = row_address(b, first);
    Value own_row = row_address(b, ir_binary(b, IR_ADD, first, ir_input(b, INPUT_LOCAL_ID_X)));
    Atom atoms[2 * OPERANDS + 1] = {{.name = "x"},  {.name = "y"},  {.name = "z"},
                                    {.name = "dx"}, {.name = "dy"}, {.name = "dz"}};
    start_line(b, "the frame");
    for (unsigned i = 0; i < OPERANDS; i++)
        atoms[i].value = build_operand(b, i, own_row, first_row);

    start_line(b, OWN_LINE);
    for (unsigned i = 0; i < OPERANDS; i++)
        atoms[OPERANDS + i].value = ir_to_double(b, atoms[i].value, NUMBER_FLOAT);
    Value result = fixture_build_with(b, kernel.c->expression, atoms);
    if (ir_type(b, result) == IR_B64)
        result = ir_from_double(b, result, NUMBER_FLOAT);
    if (kernel.options.meddle)
        kernel.options.meddle(b, result);

    start_line(b, "the frame");
    if (ir_type(b, result) == IR_BOOL)
        result = ir_select(b, result, ir_constant(b, UINT32_MAX), ir_constant(b, 0));
    ir_build(b, (Node){.op = IR_STORE, .imm = offsetof(Row, result), .args = {own_row, result}});
}

/* The suite's copy of compile.c has this for codegen_compile, and calls the next in place of spirv_translate. */
CodegenStatus kernel_codegen_compile(Codegen *codegen, const CodegenRequest *request, CodegenResult *result);

void kernel_translate(Context *context, const CodegenStage *requests, Stage *stages, size_t count, PipelineState *state)
{
    cr_assert_eq(count, 1);
    memset(stages, 0, sizeof *stages);
    stages->interface = (Interface){.stage = CODEGEN_COMPUTE,
                                    .wave = requests->wave ? requests->wave : LANES,
                                    .state = state,
                                    .group_size = {LANES, 1, 1},
                                    .kernarg_size = ABI_PUSH_OFFSET + sizeof(uint64_t),
                                    .float_mode = kernel.options.float_mode};
    stages->shader = (Shader){.context = context, .interface = &stages->interface, .has_halves = true};
    ir_start(&stages->builder, &stages->shader, 64);
    stages->builder.has_own_float_mode = memcmp(&kernel.options.float_mode, &(FloatMode){0}, sizeof(FloatMode)) != 0;
    build_kernel(&stages->builder);
}

static uint32_t random_operand(Numbers numbers)
{
    static const uint32_t special[] = {0, SIGN_BIT, 0x3F800000, 0xBF800000, 0x7F800000, 0x7FC00000, 0x3F000000, 1};
    if (numbers == ANY_BITS)
        return random_edge();
    if (numbers == ANY_FLOATS)
        return random_below(2) ? special[random_below(COUNT_OF(special))] : random_bits();
    uint32_t floats[3] = {0};
    for (int i = 0; i < 2; i++) {
        floats[i] = float_bits((float)(1 + random_below(16)) / 4);
        floats[i] |= random_below(3) ? 0 : SIGN_BIT;
    }
    return numbers == SHORT_FLOATS ? floats[0] : ir_evaluate(IR_PACK_HALVES, 0, floats);
}

static uint32_t random_constant(Numbers numbers, bool is_inline)
{
    if (!is_inline || numbers == SHORT_HALVES)
        return random_operand(numbers);
    return numbers == ANY_BITS ? random_below(81) - 16 : float_bits((float)(1 << random_below(4)) / 2);
}

static bool halves_agree(uint16_t got, uint16_t want)
{
    enum { HALF_INFINITY = 0x7C00 };
    return abs(got - want) <= 1 || !((got | want) & INT16_MAX) ||
           ((got & INT16_MAX) > HALF_INFINITY && (want & INT16_MAX) > HALF_INFINITY);
}

static bool agree(Numbers numbers, uint32_t got, uint32_t want)
{
    float x = bits_float(got), y = bits_float(want);
    if (got == want || numbers == ANY_BITS)
        return got == want;
    if (numbers == SHORT_HALVES)
        return halves_agree((uint16_t)got, (uint16_t)want) && halves_agree(got >> 16, want >> 16);
    if (numbers == SHORT_FLOATS && fpclassify(y) != FP_SUBNORMAL && fpclassify(x) != FP_SUBNORMAL && isfinite(y))
        return fabsf(x - y) <= 1e-5F * (1 + fabsf(y));
    return isnan(x) && isnan(y);
}

static void fill_rows(Row *rows, uint32_t count)
{
    for (uint32_t row = 0; row < count; row++)
        for (unsigned i = 0; i < OPERANDS; i++) {
            char unit = kernel.units[i];
            uint32_t *bits = &rows[row].operands[i].bits;
            if (unit == 'i' || unit == 'l')
                *bits = kernel.constants[i];
            else if ((unit == 's' || unit == 'u') && row % LANES)
                *bits = rows[row - 1].operands[i].bits;
            else if (i && unit == kernel.units[i - 1] && !random_below(6))
                *bits = rows[row].operands[i - 1].bits;
            else
                *bits = random_operand(kernel.options.numbers);
        }
}

static const char *compare_rows(Builder *b, const KernelCase *c, const Row *rows, uint32_t count)
{
    static char fault[160];
    fixture_restart(b);
    fixture_switch(b, OPT_FOLD, false);
    fixture_switch(b, OPT_KNOWN_BITS, false);
    Atom atoms[OPERANDS + 1] = {{.name = "dx"}, {.name = "dy"}, {.name = "dz"}};
    for (unsigned i = 0; i < OPERANDS; i++)
        atoms[i].value = fixture_build(b, atoms[i].name + 1);
    Value meaning = fixture_build_with(b, c->meaning ? c->meaning : c->expression, atoms);

    for (const Row *row = rows; row < rows + count; row++) {
        Inputs in = {row->operands[0].bits, row->operands[1].bits, row->operands[2].bits, .lane = (row - rows) % LANES};
        uint32_t want = fixture_interpret(b, in)[meaning];
        if (!agree(kernel.options.numbers, row->result, want)) {
            snprintf(fault, sizeof fault, "0x%x, not 0x%x, for %s", row->result, want, fixture_inputs(b, in));
            return fault;
        }
    }
    return "";
}

/* The result lasts until the next call. */
static CodegenResult compile(const KernelCase *c, CodegenEmit emit)
{
    static Codegen *codegen;
    codegen = codegen ? codegen : codegen_create();
    CodegenStage stage = {.spirv = "", .wave = kernel.options.wave, .kind = CODEGEN_COMPUTE};
    CodegenRequest request = {c->target ? c->target : "gfx1030", &stage, 1, .emit = emit,
                              .debug = kernel.options.debug};
    request.debug.validate = true;
    request.debug.disabled |= 1U << OPT_FLATTEN;
    CodegenResult result;
    kernel.c = c;
    kernel_codegen_compile(codegen, &request, &result);
    cr_assert_eq(result.status, CODEGEN_OK, "%s in %s: %s", c->expression, kernel.units, result.message);
    return result;
}

/* The loads, and the instructions that come from the expression. */
static Bytes explain(const KernelCase *c)
{
    CodegenResult result = compile(c, CODEGEN_EMIT_EXPLANATION);
    Bytes all = {0}, own = {0};
    bytes_append(&all, result.data, result.size);
    bytes_append(&own, "\n", 1);
    bool is_own = false;
    for (char *rest = all.data, *line; (line = strsep(&rest, "\n"));)
        if (line[0] == ';')
            is_own = strcmp(line, "; " OWN_LINE) == 0;
        else if ((is_own && !strstr(line, "| entry")) || strstr(line, "global_load"))
            bytes_print(&own, "%s\n", line);
    free(all.data);
    return own;
}

static bool has_item(const char *text, const char *item)
{
    bool is_row = false;
    for (size_t i = 0; i < PATTERN_TABLE_COUNT; i++)
        is_row |= strncmp(item, pattern_tables[i].name, strlen(pattern_tables[i].name)) == 0;
    char pattern[128];
    snprintf(pattern, sizeof pattern, is_row ? "%s(\n|,| [|:])" : "%s", item);
    regex_t regex;
    cr_assert_eq(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0, "%s", pattern);
    bool is_found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return is_found;
}

static void check_code(const KernelCase *c)
{
    Bytes text = explain(c), items = {0};
    bytes_print(&items, "%s", c->code);
    for (char *rest = items.data, *item; (item = strsep(&rest, ";"));) {
        item += strspn(item, " ");
        bool is_wanted = item[0] != '!';
        if (has_item(text.data, item + !is_wanted) != is_wanted)
            cr_expect_fail("%s in %s should give \"%s\", not%s", c->expression, kernel.units, item, text.data);
    }
    free(items.data);
    free(text.data);
}

bool kernel_names(const KernelCase *c, const char *item)
{
    size_t length = strlen(item);
    for (const char *at = c->code; at && (at = strstr(at, item)); at++)
        if ((at == c->code || at[-1] == ' ') && (at[length] == ';' || !at[length]))
            return true;
    return false;
}

const char *kernel_run(Builder *b, const KernelCase *c, KernelOptions options)
{
    static Row rows[MOST_GROUPS * LANES];
    static SimResult result;
    kernel.options = options;
    kernel.units = c->units ? c->units : "vvv";
    for (unsigned i = 0; i < OPERANDS; i++)
        kernel.constants[i] = random_constant(options.numbers, kernel.units[i] == 'i');
    if (c->code)
        check_code(c);

    /* A uniform operand has one value in each workgroup. */
    uint32_t groups = !c->code ? LANE_GROUPS - 1 : strpbrk(kernel.units, "su") ? MOST_GROUPS : LANE_GROUPS;
    fill_rows(rows, groups * LANES);
    CodegenResult object = compile(c, CODEGEN_EMIT_OBJECT);
    SimResource memory = {.data = rows, .size = groups * LANES * sizeof *rows};
    SimAddress address = {.holder = SIM_PUSH_CONSTANTS};
    SimJob job = {object.data, object.size, {groups, 1, 1}, &memory, 1, .addresses = &address, .address_count = 1};
    return sim_run(&job, &result) ? compare_rows(b, c, rows, groups * LANES) : result.message;
}

static void expect_results(Builder *b, const KernelCase *c, KernelOptions options)
{
    const char *fault = kernel_run(b, c, options);
    if (*fault)
        cr_expect_fail("%s in %s, wave%u: %s%s", c->expression, kernel.units, options.wave, fault, explain(c).data);
}

void kernel_check(Builder *b, const KernelCase *cases, size_t count, Numbers numbers)
{
    for (const KernelCase *c = cases; c < cases + count; c++) {
        expect_results(b, c, (KernelOptions){numbers, .wave = 32});
        for (unsigned mix = 0; mix < OTHER_MIXES; mix++) {
            char units[OPERANDS + 1] = {0};
            for (unsigned i = 0; i < OPERANDS; i++)
                units[i] = "vvssuil"[random_below(7)];
            KernelCase other = {c->expression, NULL, mix ? units : c->units, c->meaning, mix % 2 ? NULL : "gfx1100"};
            expect_results(b, &other, (KernelOptions){numbers, .wave = mix / 2 % 2 ? 64 : 32});
        }
    }
}
