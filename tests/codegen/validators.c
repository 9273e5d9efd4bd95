/* Each test breaks one rule at a time in a small valid program. The same programs show how the IRs print. */
#include "tests/codegen/fixture.h"

#define EXPECT_RULE(error, rule, listing) \
    cr_expect(strstr(error, rule), "wanted \"%s\", got \"%s\" for\n%s", rule, error, listing)

typedef struct {
    Value test, in_arm, in_other_arm, phi, in_loop, exit, escape, last;
} Sample;

static Sample build_sample(Builder *b)
{
    Sample s;
    fixture_restart(b);
    fixture_switch(b, OPT_FLATTEN, false);
    Slot slot = ir_new_slot(b, fixture_build(b, "x"));
    ir_open_if(b, s.test = fixture_build(b, "(ucmp.lt x 9)"));
    ir_write_slot(b, slot, s.in_arm = fixture_build(b, "(and x 0xFFFF)"));
    ir_else(b);
    ir_write_slot(b, slot, s.in_other_arm = fixture_build(b, "(rcp.exact x)"));
    ir_close_if(b);
    s.phi = ir_read_slot(b, slot);

    BreakTarget loop = ir_open_loop(b, NULL, 0);
    s.in_loop = fixture_load(b, SPACE_SHARED, s.phi, NODE_COHERENT);
    ir_open_if(b, s.test);
    s.exit = b->shader->nodes.count;
    ir_break(b, loop);
    ir_else(b);
    ir_close_loop(b);
    s.escape = ir_visible(b, s.in_loop);
    s.last = ir_unary(b, IR_REVERSE, s.escape);
    cr_assert_str_empty(fixture_ir_error(b));
    return s;
}

#define NODE(value) ir_node(b->shader, s.value)
#define PHI_OPERAND(index) b->shader->lists.items[NODE(phi)->args[0] + (index)]
#define IF_REGION ir_region(b->shader, NODE(phi)->imm)
#define BREAKS_IR(damage, rule)                  \
    do {                                         \
        Sample s = build_sample(b);              \
        (damage);                                \
        const char *error = fixture_ir_error(b); \
        EXPECT_RULE(error, rule, #damage);       \
    } while (0)

IR_TEST(validators, reject_broken_ir)
{
    BREAKS_IR(NODE(last)->args[0] = s.last, "operands come first");
    BREAKS_IR(NODE(last)->args[0] = s.in_arm, "definitions dominate their uses");
    BREAKS_IR(NODE(in_other_arm)->args[0] = s.in_arm, "definitions dominate their uses");
    BREAKS_IR(NODE(last)->args[0] = s.in_loop, "values leave loops by escapes");
    BREAKS_IR(NODE(last)->args[0] = s.test, "operands have the operation's types");
    BREAKS_IR(NODE(test)->type = IR_B32, "results have the operation's type");
    BREAKS_IR(b->shader->facts[s.in_arm].ones = SIGN_BIT, "facts do not contradict");
    BREAKS_IR(IF_REGION->phi_count = 0, "phis follow their marker");
    BREAKS_IR(NODE(phi)->args[1] = 1, "an operand for each edge");
    BREAKS_IR(PHI_OPERAND(1) = s.last, "come before its region ends");
    BREAKS_IR(NODE(exit)->imm = NODE(phi)->imm, "a break leaves an open block or loop");
    BREAKS_IR(NODE(exit)->args[0] = 1, "edges are numbered in order");
    BREAKS_IR(ir_node(b->shader, IF_REGION->begin)->op = IR_NOP, "regions nest");
    BREAKS_IR(IF_REGION->middle++, "a region knows its markers");
    BREAKS_IR(IF_REGION->edge_count++, "a region knows its edges");
    BREAKS_IR(ir_open_if(b, s.test), "every region ends");
}

IR_TEST(printing, indents_the_ir_by_region_and_shows_flags_and_facts)
{
    build_sample(b);
    static const char want[] = "%4 = input\n"
                               "%6:bool = ucmp %4 9 #1\n"
                               "if %6 #1\n"
                               "  %9 = and %4 0xffff  ; zeros 0xffff0000, ones 0x0, max 65535\n"
                               "else #1\n"
                               "  %11 = rcp %4 exact\n"
                               "end #1\n"
                               "%13 = phi %9 %11 #1\n"
                               "loop #2\n"
                               "  %15 = address.4 - %13\n"
                               "  %16 = load %15 coherent\n"
                               "  if %6 #3\n"
                               "    break #2\n"
                               "  else #3\n"
                               "  end #3\n"
                               "end #2\n"
                               "%22 = escape %16\n"
                               "%23 = reverse %22\n";
    cr_assert_str_eq(fixture_ir(b), want);
}

enum { MOVE, COMPARE, SELECT, FMA, LOAD, STORE, BRANCH, LABEL, END };

static void build_program(Builder *b, Program *p)
{
    fixture_start_program(b, p, 32);
    p->used[BANK_SGPR] = 8;
    p->used[BANK_VGPR] = 1;
    Operand scalar = mir_new_temp(p, BANK_SGPR, 1), chosen = mir_new_temp(p, BANK_SGPR, 1);
    Operand vector = mir_new_temp(p, BANK_VGPR, 1), pair = mir_new_temp(p, BANK_VGPR, 2);
    Operand v0 = mir_register(REGISTER_VGPR, 1), descriptor = mir_register(4, 4), none = {0};
    uint32_t label = p->label_count++;

    EMIT(p, S_MOV_B32, 1, scalar, mir_constant(1000));
    Inst *compare = EMIT(p, S_CMP_U32, 0, scalar, mir_constant(-1));
    compare->imm = CONDITION_LT;
    compare->flags = INST_GLUED;
    EMIT(p, S_CSELECT_B32, 1, chosen, scalar, mir_constant(2000));
    EMIT(p, V_FMA_F32, 1, vector, scalar, chosen, v0)->neg = 4;
    EMIT(p, BUFFER_LOAD_DWORDX2, 1, pair, vector, descriptor, none)->imm = MAX_BUFFER_OFFSET;
    EMIT(p, DS_WRITE_B32, 0, v0, mir_dword(pair, 1), none);
    mir_append_bare(p, S_BRANCH, label);
    mir_append_bare(p, P_LABEL, label);
    mir_append_bare(p, S_ENDPGM, 0);
    cr_assert_str_empty(fixture_mir_error(p));
}

#define INST(index) p.code.items[index]
#define SOURCE(index, source) mir_sources(&INST(index))[source]
#define BREAKS_MIR(damage, rule)                   \
    do {                                           \
        Program p;                                 \
        build_program(b, &p);                      \
        (damage);                                  \
        const char *error = fixture_mir_error(&p); \
        EXPECT_RULE(error, rule, #damage);         \
    } while (0)

IR_TEST(validators, reject_broken_machine_ir)
{
    BREAKS_MIR(SOURCE(FMA, 2).value++, "VGPRs are within the count");
    BREAKS_MIR(SOURCE(LOAD, 1).value = 2, "SGPRs are aligned and within the count");
    BREAKS_MIR(SOURCE(LOAD, 1).value = 8, "SGPRs are aligned and within the count");
    BREAKS_MIR(SOURCE(FMA, 2).kind = OPERAND_UNDEF, "only a tuple has undefined parts");
    BREAKS_MIR(SOURCE(STORE, 1).offset = 2, "a part is within its temporary");
    BREAKS_MIR(INST(MOVE) = (Inst){.op = P_FENCE}, "defined once, before its uses");
    BREAKS_MIR(INST(SELECT).operands[0] = INST(MOVE).operands[0], "defined once, before its uses");
    BREAKS_MIR(SOURCE(MOVE, 0) = SOURCE(FMA, 2), "the scalar unit has no VGPRs");
    BREAKS_MIR(SOURCE(SELECT, 0) = mir_constant(3000), "one literal at most");
    BREAKS_MIR(SOURCE(FMA, 2) = mir_constant(3000), "the constant bus suffices");
    BREAKS_MIR(INST(FMA).op = V_ADD3_U32, "only floats have modifiers");
    BREAKS_MIR(INST(COMPARE).flags = 0, "SCC is glued to its reader");
    BREAKS_MIR(INST(LOAD).imm++, "the offset fits its field");
    BREAKS_MIR(SOURCE(LOAD, 0) = SOURCE(FMA, 0), "a register of its field's bank");
    BREAKS_MIR(SOURCE(STORE, 1) = mir_constant(0), "a register of its field's bank");
    BREAKS_MIR(INST(END) = INST(LABEL), "a label is placed once");
    BREAKS_MIR(INST(LABEL).op = P_FENCE, "a branch has a target");
}

IR_TEST(printing, shows_each_temporary_s_bank_and_part)
{
    Program p;
    build_program(b, &p);
    static const char want[] = "\ts_mov_b32 %s1, 0x3e8\n"
                               "\ts_cmp_lt_u32 %s1, -1\n"
                               "\ts_cselect_b32 %s2, %s1, 0x7d0\n"
                               "\tv_fma_f32 %v3, %s1, %s2, -v0\n"
                               "\tbuffer_load_dwordx2 %v4:x2, %v3, s[4:7], 0 offen offset:4095\n"
                               "\tds_write_b32 v0, %v4[1]\n"
                               "\ts_branch .L1\n"
                               ".L1:\n"
                               "\ts_endpgm\n";
    cr_assert_str_eq(fixture_mir(&p), want);
}
