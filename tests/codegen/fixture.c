#include "tests/codegen/fixture.h"

#include <stdlib.h>
#include <strings.h>

enum { MAX_NODES = 4096, GROUP_SIZE = 64, MEMORY = 64 << 20, FUEL = 1 << 24 };

/* Criterion gives each test a process of its own. */
static Context context;
static CodegenResult result;
static Interface interface;
static Shader shader;
static uint64_t random_state;

void fixture_restart(Builder *b)
{
    arena_reset(&context.arena, MEMORY);
    context.limits = (CodegenLimits){.nodes = MAX_NODES - 1, .memory = MEMORY};
    context.debug = (CodegenDebug){0};
    context.fuel = FUEL;
    context.result = &result;
    interface = (Interface){.wave = 32, .group_size = {GROUP_SIZE, 1, 1}};
    shader = (Shader){.context = &context, .interface = &interface};
    ir_start(b, &shader, 64);
}

void fixture_run(void (*body)(Builder *b))
{
    if (setjmp(context.escape))
        cr_assert_fail("%s", result.message);
    Builder builder;
    fixture_restart(&builder);
    body(&builder);
    arena_release(&context.arena);
}

void fixture_switch(Builder *b, Optimisation optimisation, bool on)
{
    uint32_t *disabled = &b->context->debug.disabled;
    *disabled = (*disabled & ~(1U << optimisation)) | (uint32_t)!on << optimisation;
}

void fixture_start_program(Builder *b, Program *p, unsigned wave)
{
    fixture_restart(b);
    interface.wave = wave;
    mir_start(p, &context, target_named("gfx1030"), &interface);
}

void fixture_retarget(Program *p, const char *target)
{
    mir_start(p, &context, target_named(target), &interface);
}

static bool is_word(const char *text, const char *word)
{
    size_t length = strcspn(text, " .)");
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

static Value build_atom(Builder *b, const char *text)
{
    static const struct {
        const char *name;
        Node node;
    } atoms[] = {
        {"x", {.op = IR_INPUT, .type = IR_B32, .imm = INPUT_GROUP_ID_X}},
        {"y", {.op = IR_INPUT, .type = IR_B32, .imm = INPUT_GROUP_ID_Y}},
        {"z", {.op = IR_INPUT, .type = IR_B32, .imm = INPUT_GROUP_ID_Z}},
        {"p", {.op = IR_INPUT, .type = IR_BOOL, .imm = INPUT_GROUP_ID_X}},
        {"q", {.op = IR_INPUT, .type = IR_BOOL, .imm = INPUT_GROUP_ID_Y}},
        {"lane", {.op = IR_INPUT, .type = IR_B32, .imm = INPUT_LOCAL_ID_X}},
        {"true", {.op = IR_CONST, .type = IR_BOOL, .imm = UINT32_MAX}},
        {"false", {.op = IR_CONST, .type = IR_BOOL}},
        {"undef", {.op = IR_UNDEF, .type = IR_B32}},
    };
    for (size_t i = 0; i < COUNT_OF(atoms); i++)
        if (is_word(text, atoms[i].name))
            return ir_global(b, atoms[i].node);

    char *end;
    uint32_t bits = (uint32_t)strtoll(text, &end, 0);
    cr_assert(end != text, "no atom at: %s", text);
    return *end == '.' ? ir_float(b, strtof(text, NULL)) : ir_constant(b, bits);
}

static Node read_operation(const char *text)
{
    static const char *const relations[] = {"never", "lt",  "eq",  "le",  "gt",  "ne",  "ge",  "ordered",
                                            "nan",   "nge", "nne", "ngt", "nle", "neq", "nlt", "always"};
    static const struct {
        const char *name;
        uint8_t flags, aux, imm;
    } suffixes[] = {
        {"exact", .flags = NODE_EXACT},
        {"steady", .flags = NODE_STEADY},
        {"nowrap", .flags = NODE_NO_WRAP},
        {"low", .aux = LOW_HALF},
        {"saturating", .aux = 1},
        {"signed", .imm = 1},
        {"upper", .imm = 1},
        {"halves", .imm = EXPORT_FLOAT16},
        {"exact_lt", NODE_EXACT, .imm = REL_LT},
    };
    Node node = {0};
    while (node.op < IR_OP_COUNT && !is_word(text, ir_ops[node.op].name))
        node.op++;
    cr_assert(node.op < IR_OP_COUNT, "no operation at: %s", text);

    text += strcspn(text, " .");
    if (*text++ != '.')
        return node;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (is_word(text, suffixes[i].name))
            return (Node){.op = node.op, .flags = suffixes[i].flags, .aux = suffixes[i].aux, .imm = suffixes[i].imm};
    for (uint32_t i = 0; i < COUNT_OF(relations); i++)
        if (is_word(text, relations[i]))
            node.imm = i;
    cr_assert(node.imm, "no suffix at: %s", text);
    return node;
}

static Value build_next(Builder *b, const char **text, const Atom *atoms);

static Value build_if(Builder *b, const char **text, const Atom *atoms)
{
    Value condition = build_next(b, text, atoms);
    if (context_wants(b->context, OPT_FLATTEN)) {
        Value yes = build_next(b, text, atoms);
        return ir_select(b, condition, yes, build_next(b, text, atoms));
    }
    Slot slot = ir_new_slot(b, ir_constant(b, 0));
    ir_open_if(b, condition);
    ir_write_slot(b, slot, build_next(b, text, atoms));
    ir_else(b);
    ir_write_slot(b, slot, build_next(b, text, atoms));
    ir_close_if(b);
    Value result = ir_read_slot(b, slot);
    ir_drop_slots(b, slot);
    return result;
}

static Value build_decoy(Builder *b, const char **text, const Atom *atoms)
{
    Value bits = build_next(b, text, atoms), value = build_next(b, text, atoms);
    return ir_share(b, (Node){.op = IR_FREEZE, .type = IR_B32, .imm = ir_node(b->shader, bits)->imm, .args = {value}});
}

static Value build_next(Builder *b, const char **text, const Atom *atoms)
{
    const char *word = *text + strspn(*text, " ");
    *text = word + strcspn(word, " )");
    for (const Atom *atom = atoms; atom && atom->name; atom++)
        if (is_word(word, atom->name))
            return atom->value;
    if (*word != '(')
        return build_atom(b, word);

    if (is_word(word + 1, "if") || is_word(word + 1, "decoy")) {
        Value value = (word[1] == 'i' ? build_if : build_decoy)(b, text, atoms);
        cr_assert(*(*text)++ == ')', "too many operands at: %s", word);
        return value;
    }

    Node node = read_operation(word + 1);
    for (unsigned i = 0; i < ir_ops[node.op].operand_count; i++) {
        node.args[i] = build_next(b, text, atoms);
        node.type = ir_has(node.op, IR_COMPARES) ? IR_BOOL : ir_type(b, node.args[i]);
    }
    cr_assert(*(*text)++ == ')', "too many operands at: %s", word);
    node.type = node.op == IR_BALLOT ? IR_B32 : node.type;
    b->exact = node.flags & NODE_EXACT;
    b->is_steady = node.flags & NODE_STEADY;
    Value value = ir_build(b, node);
    b->exact = b->is_steady = false;
    return value;
}

Value fixture_build(Builder *b, const char *expression)
{
    return build_next(b, &expression, NULL);
}

Value fixture_build_with(Builder *b, const char *expression, const Atom *atoms)
{
    return build_next(b, &expression, atoms);
}

Value fixture_build_unfolded(Builder *b, const char *expression)
{
    fixture_switch(b, OPT_FOLD, false);
    Value value = fixture_build(b, expression);
    fixture_switch(b, OPT_FOLD, true);
    return value;
}

static Value address(Builder *b, Space space, Value offset)
{
    return ir_build(b, (Node){.op = IR_ADDRESS, .aux = space, .args = {NO_VALUE, offset}});
}

Value fixture_load(Builder *b, Space space, Value offset, uint8_t flags)
{
    return ir_build(b, (Node){.op = IR_LOAD, .type = IR_B32, .flags = flags, .args = {address(b, space, offset)}});
}

Value fixture_store(Builder *b, Space space, Value offset, Value data)
{
    return ir_build(b, (Node){.op = IR_STORE, .args = {address(b, space, offset), data}});
}

Analysis fixture_analyse(Builder *b)
{
    Analysis analysis = {0};
    ir_validate(b->shader);
    analyse_demand(b->shader, &analysis);
    analyse_uniformity(b->shader, &analysis, context_wants(b->context, OPT_UNIFORMITY));
    return analysis;
}

bool facts_allow(const Facts *facts, uint32_t bits)
{
    return !(bits & facts->zeros) && !(~bits & facts->ones) && bits <= facts->max &&
           leading_zeros(bits & SIGN_BIT ? ~bits : bits) >= facts->sign_bits;
}

static uint32_t interpret_node(const Node *node, const uint32_t *bits, Inputs in)
{
    uint32_t args[3] = {bits[node->args[0]], bits[node->args[1]], bits[node->args[2]]};
    switch (node->op) {
    case IR_CONST: return node->imm;
    case IR_INPUT:
        if (node->type == IR_BOOL)
            return (node->imm ? in.q : in.p) ? UINT32_MAX : 0;
        return node->imm == INPUT_LOCAL_ID_X ? in.lane : (uint32_t[]){in.x, in.y, in.z}[node->imm];
    case IR_FREEZE:
    case IR_PREFER_SCALAR: return args[0];
    default:
        if (!ir_has(node->op, IR_EVALUATES))
            cr_assert_fail("cannot interpret %s", ir_ops[node->op].name);
        return ir_evaluate(node->op, node->imm, args);
    }
}

const uint32_t *fixture_interpret(Builder *b, Inputs inputs)
{
    static uint32_t bits[MAX_NODES];
    for (Value value = 1; value < b->shader->nodes.count; value++) {
        const Facts *facts = ir_facts(b->shader, value);
        bits[value] = interpret_node(ir_node(b->shader, value), bits, inputs);
        if (!facts_allow(facts, bits[value]))
            cr_assert_fail("%%%u is 0x%x, against its facts (max 0x%x, %u sign bits), for %s in\n%s", value,
                           bits[value], facts->max, facts->sign_bits, fixture_inputs(b, inputs), fixture_ir(b));
    }
    return bits;
}

static const char *terminated(Text *text)
{
    text_append(text, "", 1);
    return (const char *)text->bytes.items;
}

const char *fixture_ir(Builder *b)
{
    Text text = {.context = b->context};
    uint32_t *uses = NEW(b->context, uint32_t, b->shader->nodes.count);
    for (Value value = 0; value < b->shader->nodes.count; value++)
        uses[value] = !ir_is(b->shader, value, IR_NOP);
    ir_print(b->shader, uses, &text);
    return terminated(&text);
}

const char *fixture_mir(const Program *p)
{
    Text text = {.context = p->context};
    mir_print(p, &text);
    return terminated(&text);
}

const char *fixture_inputs(Builder *b, Inputs inputs)
{
    Text text = {.context = b->context};
    text_print(&text, "x 0x%x, y 0x%x, z 0x%x, lane %u, p %d, q %d", inputs.x, inputs.y, inputs.z, inputs.lane,
               inputs.p, inputs.q);
    return terminated(&text);
}

static const char *validation_error(const Program *p)
{
    jmp_buf outer;
    memcpy(outer, context.escape, sizeof outer);
    result = (CodegenResult){.status = CODEGEN_OK};
    if (setjmp(context.escape))
        cr_assert_eq(result.status, CODEGEN_INTERNAL, "%s", result.message);
    else if (p)
        mir_validate(p);
    else
        ir_validate(&shader);
    memcpy(context.escape, outer, sizeof outer);
    return result.message;
}

const char *fixture_ir_error(Builder *b)
{
    cr_assert_eq(b->shader, &shader);
    return validation_error(NULL);
}

const char *fixture_mir_error(const Program *p)
{
    return validation_error(p);
}

/* SplitMix64 */
uint32_t random_bits(void)
{
    uint64_t x = random_state += 0x9E3779B97F4A7C15ULL;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ULL;
    x = (x ^ x >> 27) * 0x94D049BB133111EBULL;
    return (uint32_t)(x ^ x >> 31);
}

uint32_t random_below(uint32_t limit)
{
    return (uint32_t)((uint64_t)random_bits() * limit >> 32);
}

uint32_t random_edge(void)
{
    uint32_t bits = random_bits(), shift = random_below(32);
    switch (random_below(8)) {
    case 0: return bits % 5 - 2;
    case 1: return bits % 34;
    case 2: return (1U << shift) + bits % 3 - 1;
    case 3: return UINT32_MAX >> shift;
    case 4: return low_mask(bits % 33) << shift;
    case 5: return SIGN_BIT + bits % 3 - 1;
    case 6: return shift_right_signed(bits, shift);
    default: return bits;
    }
}

Inputs random_inputs(void)
{
    Inputs inputs;
    inputs.x = random_edge();
    inputs.y = random_below(8) ? random_edge() : inputs.x;
    inputs.z = random_edge();
    inputs.lane = random_edge() % GROUP_SIZE;
    inputs.p = random_below(2);
    inputs.q = random_below(2);
    return inputs;
}
