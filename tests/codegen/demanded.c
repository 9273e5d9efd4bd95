/* Demanded bits: what each operation asks of its operands, the rewrites that follow, and narrowed loads. */
#include <stdlib.h>

#include "tests/codegen/kernel.h"
#include "tests/shaders/harness/tools.h"

static bool is_narrowing(IrOp op)
{
    return ir_has(op, IR_NARROWS) && ir_has(op, IR_EVALUATES);
}

IR_TEST(demanded, bits_are_all_that_can_change_a_wanted_bit)
{
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        for (int round = 0; round < 1500 && is_narrowing(op); round++) {
            fixture_restart(b);
            Node node = {.op = op, .type = IR_B32};
            uint32_t count = ir_ops[op].operand_count, args[3] = {0}, wanted = random_edge();
            for (unsigned i = 0; i < count; i++) {
                args[i] = op == IR_SELECT && i == 0 ? -random_below(2) : random_edge();
                node.args[i] = i && random_below(2) ? ir_constant(b, args[i]) : ir_input(b, INPUT_GROUP_ID_X + i);
            }

            /* All operands at once, since each may be replaced without a look at the others. */
            uint32_t flipped[3] = {0};
            for (unsigned i = 0; i < count; i++)
                flipped[i] = args[i] ^ (~demanded_of_operand(b->shader, &node, i, wanted) &
                                        (ir_is(b->shader, node.args[i], IR_CONST) ? 0 : random_bits()));
            if ((ir_evaluate(op, 0, args) ^ ir_evaluate(op, 0, flipped)) & wanted)
                cr_assert_fail("bits %x of %s differ between %x %x %x and %x %x %x", wanted, ir_ops[op].name, args[0],
                               args[1], args[2], flipped[0], flipped[1], flipped[2]);
        }
}

IR_TEST(demanded, bits_are_no_more_than_that)
{
    static const struct {
        const char *expression;
        uint32_t wanted, demanded[3]; /* 0 is not checked */
    } cases[] = {
        {"(add x y)", 0x120, {0x1FF, 0x1FF}},      {"(sub x y)", 0x120, {0x1FF, 0x1FF}},
        {"(mul x y)", 0x120, {0x1FF, 0x1FF}},      {"(and x 0xF0)", 0x3C, {0x30, 0x3C}},
        {"(or x 0xF0)", 0x3C, {0x0C, 0x3C}},       {"(and x y)", 0x3C, {0x3C, 0x3C}},
        {"(or x y)", 0x3C, {0x3C, 0x3C}},          {"(xor x y)", 0x3C, {0x3C, 0x3C}},
        {"(bfi x y z)", 0x3C, {0x3C, 0x3C, 0x3C}}, {"(select p x y)", 0x3C, {UINT32_MAX, 0x3C, 0x3C}},
        {"(shl x 4)", 0xF08, {0xF0, 31}},          {"(shl x y)", 0xF08, {0xFFF, 31}},
        {"(shr x 28)", 0x31, {0x10000000, 31}},    {"(sar x 28)", 0x31, {0x90000000, 31}},
        {"(sar x 28)", 0x01, {0x10000000, 31}},    {"(shr x y)", 1, {UINT32_MAX, 31}},
        {"(ubfe x 4 8)", 0x101, {0x10, 31, 31}},   {"(sbfe x 4 8)", 0x101, {0x810, 31, 31}},
        {"(sbfe x 4 y)", 1, {UINT32_MAX}},         {"(join x y)", 0x30005, {5, 3}},
        {"(half_to_float x)", 1, {0xFFFF}},        {"(umin x y)", 1, {UINT32_MAX, UINT32_MAX}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value value = fixture_build(b, cases[i].expression);
        for (unsigned k = 0; k < 3 && cases[i].demanded[k]; k++) {
            uint32_t got = demanded_of_operand(b->shader, ir_node(b->shader, value), k, cases[i].wanted);
            cr_expect_eq(got, cases[i].demanded[k], "%s asks 0x%x of operand %u", cases[i].expression, got, k);
        }
    }
}

static bool is_same_tree(const Shader *shader, Value x, Value y)
{
    const Node *left = ir_node(shader, x), *right = ir_node(shader, y);
    if (!ir_has(left->op, IR_EVALUATES) || left->op != right->op)
        return x == y;
    bool is_swapped = ir_has(left->op, IR_COMMUTES) && !is_same_tree(shader, left->args[0], right->args[0]);
    return is_same_tree(shader, left->args[0], right->args[is_swapped]) &&
           is_same_tree(shader, left->args[1], right->args[!is_swapped]) &&
           is_same_tree(shader, left->args[2], right->args[2]);
}

/* A copy that no analysis touches, since nothing uses it. */
static Value build_apart(Builder *b, const char *expression)
{
    fixture_switch(b, OPT_NUMBER_VALUES, false);
    return fixture_build_unfolded(b, expression);
}

IR_TEST(demanded, bits_let_a_user_read_past_what_changes_none_of_them)
{
    static const struct {
        const char *before, *after; /* NULL if it stays */
        uint8_t stored_bytes;
    } cases[] = {
        {"(shl (and x 0xFFF) 20)", "(shl x 20)", 0},
        {"(shl (and x 0x7FF) 20)", NULL, 0},
        {"(shl (and x (or y 0xFFF)) 20)", "(shl x 20)", 0},
        {"(and x 255)", "x", 1},
        {"(and x 255)", NULL, 2},
        {"(add (and x 0xFFFF) (or y 0x10000))", "(add x y)", 2},
        {"(xor x 0x100)", "x", 1},
        {"(xor x 0x80)", NULL, 1},
        {"(or (shl x 8) (not y))", "(not y)", 1},
        {"(add x (shl y 8))", "x", 1},
        {"(and (add x 0x0F) 0xF0)", NULL, 0}, /* a carry comes from below */
        {"(sub (shl y 8) x)", NULL, 1},
        {"(sbfe x 0 8)", "x", 1},
        {"(and (sbfe x 0 8) 255)", "(and x 255)", 0},
        {"(and (sbfe x 0 8) 256)", NULL, 0},
        {"(sbfe x 0 7)", NULL, 1},
        {"(sbfe x 0 y)", NULL, 1},
        {"(and (sbfe x 0 z) 3)", NULL, 0},
        {"(sbfe x 1 8)", "(shr x 1)", 1},
        {"(ubfe x 4 8)", "(shr x 4)", 1},
        {"(ubfe x 4 7)", NULL, 1},
        {"(ubfe x y 8)", NULL, 1},
        {"(ubfe x 4 y)", NULL, 1},
        {"(sar x 24)", "(shr x 24)", 1},
        {"(sar x 25)", NULL, 1},
        {"(sar x y)", NULL, 1},
        {"(shl x 3)", NULL, 1},
        {"(join x y)", "x", 2},
        {"(and (join x y) 0x10000)", NULL, 0},
        {"(half_to_float (join x y))", "(half_to_float x)", 0},
        {"(shr x (or y 32))", "(shr x y)", 0},
        {"(shr x (or y 16))", NULL, 0},
        {"(select p (and x 255) y)", "(select p x y)", 1},
        /* Demand is the union over all users. */
        {"(xor (shl (add (and x 255) y) 24) (shl (add (and x 255) y) 28))",
         "(xor (shl (add x y) 24) (shl (add x y) 28))", 0},
        {"(xor (shl (add (and x 255) y) 24) (shl (add (and x 255) y) 23))", NULL, 0},
        {"(xor (shl (add (and x 255) y) 24) (ctz (add (and x 255) y)))", NULL, 0},
        /* A user that has gone demands nothing. */
        {"(or (shl (add (and x 255) y) 24) (shr (ctz (add (and x 255) y)) 27))", NULL, 0},
        {"(xor (add (and x 255) y) (shl (ctz (not (add (and x 255) y))) 8))", "(add x y)", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture_restart(b);
        Value store = fixture_store(b, SPACE_BUFFER, NO_VALUE, fixture_build(b, cases[i].before));
        ir_node(b->shader, store)->aux = cases[i].stored_bytes;
        Value want = build_apart(b, cases[i].after ? cases[i].after : cases[i].before);
        Analysis analysis = {0};
        analyse_demand(b->shader, &analysis);
        analyse_demanded_bits(b->shader, &analysis);
        cr_expect(is_same_tree(b->shader, ir_node(b->shader, store)->args[1], want),
                  "%s in %u bytes is not %%%u of\n%s", cases[i].before, cases[i].stored_bytes, want, fixture_ir(b));
    }
}

static uint32_t uses_after_storing_a_byte(Builder *b, const char *stored, const char *counted)
{
    Value store = fixture_store(b, SPACE_BUFFER, NO_VALUE, fixture_build(b, stored));
    Value value = fixture_build(b, counted);
    ir_node(b->shader, store)->aux = 1;
    cr_expect_eq(demanded_of_operand(b->shader, ir_node(b->shader, store), 0, 0), UINT32_MAX);
    Analysis analysis = {0};
    analyse_demand(b->shader, &analysis);
    analyse_demanded_bits(b->shader, &analysis);
    cr_expect_eq(analysis.uses[NO_VALUE], 0);
    uint32_t uses = analysis.uses[value];
    fixture_restart(b);
    return uses;
}

/* Later passes have listed the other nodes already, and count on them. The depth bounds the recursion. */
IR_TEST(demanded, bits_take_the_last_use_only_from_nearby_arithmetic)
{
#define FOUR(x) "(reverse (reverse (reverse (reverse " x "))))"
    cr_expect_eq(uses_after_storing_a_byte(b, "(or x (shl (mul y z) 8))", "(mul y z)"), 0);
    cr_expect_eq(uses_after_storing_a_byte(b, "(or x (shl (mul y z) 8))", "y"), 1);
    cr_expect_eq(uses_after_storing_a_byte(b, "(or x (shl x 8))", "x"), 1);
    cr_expect_eq(uses_after_storing_a_byte(b, "(or x (shl " FOUR(FOUR("(not y)")) " 8))", "(not y)"), 1);
    cr_expect_eq(uses_after_storing_a_byte(b, "(sar x 24)", "x"), 1);
    cr_expect_eq(uses_after_storing_a_byte(b, "(and x 255)", "(and x 255)"), 0);
    fixture_switch(b, OPT_DEMANDED_BITS, false);
    cr_expect_eq(uses_after_storing_a_byte(b, "(and x 255)", "(and x 255)"), 1);
}

IR_TEST(demanded, parts_of_a_load_are_all_that_it_fetches)
{
    static const KernelCase cases[] = {
        {"(and x 255)", "load_ubyte; !vector and", .units = "mvv"},
        {"(shr x 16)", "load_ushort; offset:2 ", .units = "mvv"},
        {"(sar x 24)", "load_sbyte; offset:3 ", .units = "mvv"},
        {"(sbfe x 0 16)", "load_sshort", .units = "mvv"},
        {"(ubfe y 8 8)", "load_ubyte; offset:9 ", .units = "vmv"},
        {"(mul (and x 255) (sar y 16))", "load_ubyte; load_sshort; v_mul_i32_i24", .units = "mmv"},
        {"(and (sar x 16) 0x7000)", "load_ushort", .units = "mvv"},
        {"(and x 255)", "!load_ubyte", .units = "vvv"}, /* coherent */
        {"(and x 511)", "load_ushort", .units = "mvv"},
        {"(and x 0xFF00)", "load_ubyte; offset:1 ; v_lshlrev_b32", .units = "mvv"},
        {"(and x 0xFF0000)", "load_ubyte; offset:2 ; v_lshlrev_b32", .units = "mvv"},
        {"(and x 0xFF000000)", "load_ubyte; offset:3 ; v_lshlrev_b32", .units = "mvv"},
        {"(or (and x 0xFFFF0000) y)", "load_ushort; offset:2 ; v_lshl_or_b32", .units = "mvv"},
        {"(add (and x 0xFF0000) (shl y 16))", "load_ubyte", .units = "mvv"},
        {"(and x 0xFFFF00)", "!load_u", .units = "mvv"},
        {"(or x 0xFF0000)", "!load_u", .units = "mvv"},
        {"(sub (and x 0xFF0000) x)", "!load_u", .units = "mvv"},
        {"(and x 0xFE00)", "load_ushort", .units = "mvv"},
        {"(and (not x) 0xFFFF)", "load_ushort", .units = "mvv"},
        {"(and x 0x1FFFF)", "!load_u", .units = "mvv"},
        {"(and (not x) 255)", "!load_u", .units = "vvv"},
        {"(and (if (ucmp.lt z 9) x y) 255)", "load_ubyte.*load_ubyte", .units = "mmv"},
        {"(if (ucmp.lt z 9) (and x 255) (ctz x))", "!load_u", .units = "mmv"},
        {"(ubfe x 8 16)", "!load_u", .units = "mvv"},
        {"(sub (and x 255) (shr x 24))", "!load_u", .units = "mvv"},
        {"(and (not x) 255)", "load_ubyte", .units = "mvv"},
    };
    KERNEL_CHECK(b, cases, ANY_BITS);
}

IR_TEST(demanded, parts_leave_some_loads_whole)
{
    enum { ALONE = 64 };
    static const struct {
        const char *offset, *user;
        Space space;
        uint32_t imm, neighbour, bytes, narrowed;
    } cases[] = {
        {"lane", "(shr v 24)", SPACE_SHARED, 8, ALONE, 0, 1},
        {"lane", "(shr v 24)", SPACE_SHARED, 8, 16, 0, 1},
        {"lane", "(shr v 24)", SPACE_SHARED, 8, 4, 0, 0},
        {"lane", "(shr v 24)", SPACE_SHARED, 8, 12, 0, 0},
        {"lane", "(shr v 24)", SPACE_SCRATCH, 8, ALONE, 0, 0},
        {"lane", "(shr v 24)", SPACE_CONSTANT_BUFFER, 8, ALONE, 0, 1},
        {"x", "(shr v 24)", SPACE_CONSTANT_BUFFER, 8, ALONE, 0, 0},
        {"lane", "(sbfe v 8 8)", SPACE_BUFFER, 8, 12, 2, 1},
        {"lane", "(and v 0xFF0000)", SPACE_BUFFER, 8, ALONE, 2, 2}, /* above what it fetches */
        {"lane", "(sbfe v 0 16)", SPACE_BUFFER, 8, ALONE, 1, 1},    /* it stays a byte */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture_restart(b);
        fixture_switch(b, OPT_KNOWN_BITS, false);
        Value offset = fixture_build(b, cases[i].offset);
        Node load = {.op = IR_LOAD, .type = IR_B32, .imm = cases[i].neighbour};
        load.args[0] = ir_build(b, (Node){.op = IR_ADDRESS, .aux = cases[i].space, .args = {NO_VALUE, offset}});
        Value neighbour = ir_build(b, load);
        load.imm = cases[i].imm;
        load.aux = (uint8_t)cases[i].bytes;
        Atom atoms[2] = {{"v", ir_build(b, load)}};
        Value part = fixture_build_with(b, cases[i].user, atoms);
        fixture_store(b, SPACE_BUFFER, neighbour, part);

        Analysis analysis = fixture_analyse(b);
        analyse_demanded_bits(b->shader, &analysis);
        analyse_load_groups(b->shader, &analysis);
        narrow_loads(b->shader, &analysis);
        cr_expect_eq(ir_node(b->shader, atoms->value)->aux, cases[i].narrowed, "case %zu:\n%s", i, fixture_ir(b));
    }
}

/* The sweep has passed what comes round the back edge, so it must ask no less of the first value either. */
IR_TEST(demanded, bits_stop_at_a_loop_phi)
{
    Value first = fixture_build(b, "(not x)");
    Slot slot = ir_new_slot(b, first);
    BreakTarget exit = ir_open_loop(b, &slot, 1);
    Value phi = ir_read_slot(b, slot);
    Value store = fixture_store(b, SPACE_BUFFER, NO_VALUE, phi);
    ir_node(b->shader, store)->aux = 1;
    ir_break_if(b, fixture_build(b, "p"), exit);
    ir_write_slot(b, slot, fixture_build(b, "(not y)"));
    ir_close_loop(b);

    Analysis analysis = fixture_analyse(b);
    analyse_demanded_bits(b->shader, &analysis);
    cr_expect_eq(demanded_bits(&analysis, phi), UINT8_MAX);
    cr_expect_eq(demanded_bits(&analysis, first), UINT32_MAX);
}

static void print_expression(Bytes *text, int depth);

static void print_operand(Bytes *text, int depth, bool is_amount)
{
    static const uint32_t amounts[] = {0, 1, 4, 7, 8, 15, 16, 24, 31},
                          masks[] = {0xFF, 0xFFFF, 0xF0, 0xFFFFFF, 1, 0xFF00};
    if (random_below(3) == 0)
        print_expression(text, depth);
    else if (is_amount)
        bytes_print(text, " %u", amounts[random_below(COUNT_OF(amounts))]);
    else if (random_below(2))
        bytes_print(text, " %u", random_below(2) ? masks[random_below(COUNT_OF(masks))] : random_edge());
    else
        print_expression(text, depth);
}

static void print_expression(Bytes *text, int depth)
{
    static const IrOp ops[] = {IR_ADD,  IR_ADD, IR_SUB,  IR_MUL,  IR_MUL,  IR_AND,    IR_AND,
                               IR_OR,   IR_XOR, IR_NOT,  IR_SHL,  IR_SHR,  IR_SAR,    IR_UBFE,
                               IR_SBFE, IR_BFI, IR_JOIN, IR_UMIN, IR_SMAX, IR_SELECT, IR_UMULH};
    static const char *const tests[] = {"ucmp.eq", "ucmp.ne", "ucmp.lt", "ucmp.ge", "scmp.lt", "scmp.gt"};
    if (depth == 0) {
        bytes_print(text, " %c", "xyz"[random_below(3)]);
        return;
    }
    IrOp op = ops[random_below(COUNT_OF(ops))];
    bytes_print(text, " (%s", ir_ops[op].name);
    if (op == IR_SELECT)
        bytes_print(text, " (%s", tests[random_below(COUNT_OF(tests))]);
    print_expression(text, depth - 1);
    if (op == IR_SELECT) {
        print_operand(text, (int)random_below(depth), true);
        bytes_print(text, ")");
    }
    for (unsigned i = 1; i < ir_ops[op].operand_count; i++)
        print_operand(text, (int)random_below(depth), (op >= IR_SHL && op <= IR_SAR) || op == IR_UBFE || op == IR_SBFE);
    bytes_print(text, ")");
}

/* Folds, stale facts, narrowed loads and patterns all meet here. SHADERD_EXPRESSIONS sets the count. */
IR_TEST(demanded, bits_keep_the_value_of_random_kernels)
{
    const char *given = getenv("SHADERD_EXPRESSIONS");
    for (unsigned long round = 0, rounds = given ? strtoul(given, NULL, 10) : 1000; round < rounds; round++) {
        Bytes text = {0};
        print_expression(&text, 2 + (int)random_below(4));
        char units[4] = {0};
        for (int i = 0; i < 3; i++)
            units[i] = "vmmssu"[random_below(6)];
        KernelCase c = {text.data, .units = units, .target = round % 3 ? "gfx1030" : "gfx1100"};
        KernelOptions options = {.wave = round % 4 ? 32 : 64, .debug.asserts_facts = round % 5 == 0};
        const char *fault = kernel_run(b, &c, options);
        cr_assert(!*fault, "round %lu,%s in %s: %s", round, text.data, units, fault);
        free(text.data);
    }
}
