/*
 * Where whole quad mode switches, in the smallest programs that show each rule. The graphics suite checks that such
 * code is right; these also see a switch too many.
 *
 * A program is words such as valu>a<b, which writes a and reads b. The temporaries a to d are VGPRs, s and t SGPRs, and
 * v and w are for all lanes. A trace has the same words without their operands, and in capitals what the pass added.
 */
#include <stdlib.h>

#include "codegen/machine/notes.h"
#include "codegen/machine/passes.h"
#include "tests/codegen/fixture.h"
#include "tests/shaders/harness/tools.h"

typedef struct {
    const char *name;
    Opcode op;
    uint32_t flags;
} Word;

static const Word words[] = {
    {"valu", V_MOV_B32, 0},
    {"salu", S_MOV_B32, 0},
    {"fixed", V_READLANE_B32, 0}, /* writes the register with the number of the first temporary */
    {"glued", S_CMP_U32, INST_GLUED},
    {"first", V_READFIRSTLANE_B32, 0},
    {"lane", V_READLANE_B32, 0},
    {"mask", S_AND_B32, 0}, /* with exec */
    {"vote", S_MOV_B32, INST_SUBGROUP},
    {"quads", LDS_PARAM_LOAD, INST_WHOLE_QUADS},
    {"sample", IMAGE_SAMPLE, INST_HELPERS},
    {"store", BUFFER_STORE_DWORD, 0},
    {"invalidate", BUFFER_GL0_INV, 0},
    {"put", SCRATCH_STORE_DWORD, 0},
    {"get", SCRATCH_LOAD_DWORD, 0},
    {"far", GLOBAL_LOAD_DWORD, 0},
    {"load", BUFFER_LOAD_DWORD, 0},
    {"split", P_SPLIT, 0},
    {"collect", P_COLLECT, 0},
    {"address", P_ADD_TO_ADDRESS, 0},
    {"tables", P_TABLES, 0},
    {"fence", P_FENCE, 0},
    {"phi", P_PHI, 0},
    {"move", P_PHI_MOVE, 0},
    {"fill", P_SET_INACTIVE, 0},
    {"demote", P_DEMOTE, 0}, /* every lane, unless it reads a mask */
    {"helper", P_IS_HELPER, 0},
    {"{", P_OPEN, 0},
    {"}", P_CLOSE, 0},
};

static Operand temp_named(Program *p, Operand *temps, char name)
{
    Operand *temp = &temps[name - 'a'];
    if (!temp->kind)
        *temp = mir_new_temp(p, name >= 'v' ? BANK_ALL_LANES : name >= 's' ? BANK_SGPR : BANK_VGPR, 1);
    return *temp;
}

/* An instruction's `mask` is its word's number, from 1. */
static void append_word(Program *p, Operand *temps, const char *text)
{
    const Word *word = words;
    size_t length = strcspn(text, "<>");
    while (strlen(word->name) != length || strncmp(word->name, text, length) != 0)
        cr_assert(++word < words + COUNT_OF(words), "no word %s", text);

    Operand operands[3] = {mir_all_lanes(p), mir_all_lanes(p), word->op == S_AND_B32 ? mir_exec(p) : mir_constant(0)};
    unsigned def_count = text[length] == '>', count = 0;
    for (text += length; *text; text += 2)
        operands[count++] = temp_named(p, temps, text[1]);
    if (strcmp(word->name, "fixed") == 0)
        operands[def_count++] = mir_register(1, 1);
    Inst *inst = mir_append(p, word->op, def_count, operands, word->op == BUFFER_GL0_INV ? 0 : COUNT_OF(operands));
    inst->flags = word->flags;
    inst->mask = (uint8_t)(word - words + 1);
}

static const char *name_of(const Inst *inst)
{
    if (inst->mask)
        return words[inst->mask - 1].name;
    switch (inst->op) {
    case S_MOV_B32: return mir_sets_exec(inst) ? "RESTORE" : "SAVE";
    case S_WQM_B32: return "WQM";
    case S_AND_SAVEEXEC_B32: return "ISLAND";
    case S_OR_SAVEEXEC_B32: return "ALL";
    case S_AND_B32: return "AND";
    case S_ANDN2_B32: return "KILL";
    case S_NOT_B32: return inst->operands[1].kind == OPERAND_TEMP ? "DEAD" : "NONE";
    case V_CNDMASK_B32: return "FILL";
    case P_LABEL: return "LABEL";
    default: return "JUMP";
    }
}

typedef struct {
    const char *program, *trace;
} Case;

static void check_cases(Builder *b, const Case *cases, size_t count, bool takes_shortcut)
{
    for (const Case *c = cases; c < cases + count; c++) {
        Program p;
        Operand temps['z' - 'a'] = {{0}};
        Bytes text = {0}, trace = {0};
        fixture_start_program(b, &p, 32);
        fixture_switch(b, OPT_WQM_SHORTCUT, takes_shortcut);
        mir_append_bare(&p, P_ENTRY, 0);
        bytes_print(&text, "%s", c->program);
        for (char *rest = text.data, *word; (word = strsep(&rest, " "));)
            append_word(&p, temps, word);
        mir_append_bare(&p, S_ENDPGM, 0);

        p.has_lane_modes = true;
        choose_lane_modes(&p);
        const Inst *inst = p.code.items + 1;
        for (; inst->op != S_ENDPGM; inst++)
            bytes_print(&trace, "%s%s", trace.size ? " " : "", name_of(inst));
        cr_expect_str_eq(trace.data, c->trace, "%s\ngives %s\nnot   %s", c->program, trace.data, c->trace);
        cr_expect_eq(inst != &LIST_LAST(p.code), strstr(c->trace, "KILL") != NULL, "%s: the early end", c->program);
        cr_expect_eq(p.notes.count, 0, "only an explanation pays for notes");
        free(text.data);
        free(trace.data);
    }
}

/* clang-format off */
IR_TEST(lane_modes, start_late_and_end_early)
{
    static const Case cases[] = {
        {"valu sample valu store", "SAVE WQM valu sample RESTORE valu store"},
        {"salu>s split>t<s collect>t address>t tables>t fence sample", "salu split collect address tables fence SAVE WQM sample RESTORE"},
        {"collect>a sample<a", "SAVE WQM collect sample RESTORE"},
        {"invalidate sample", "SAVE WQM invalidate sample RESTORE"},
        {"valu store valu>b sample<b", "valu store SAVE WQM valu sample RESTORE"},
        {"store sample valu sample", "store SAVE WQM sample valu sample RESTORE"},
        {"store glued sample", "store SAVE WQM glued sample RESTORE"},
    };
    check_cases(b, cases, COUNT_OF(cases), true);
}

IR_TEST(lane_modes, follow_operands_private_memory_and_what_steers_lanes)
{
    static const Case cases[] = {
        {"valu sample", "valu SAVE WQM sample RESTORE"},
        {"helper>s sample<s helper>t", "SAVE WQM DEAD sample RESTORE NONE"},
        {"valu>a store sample<a", "SAVE WQM valu RESTORE store SAVE WQM sample RESTORE"},
        {"valu>a put<a store get>b sample<b", "SAVE WQM valu put RESTORE store SAVE WQM get sample RESTORE"},
        {"fixed store valu>a sample<a", "fixed store SAVE WQM valu sample RESTORE"},
        {"valu>a store glued<a sample", "SAVE WQM valu RESTORE store SAVE WQM glued sample RESTORE"},
        {"put store valu>b sample<b", "put store SAVE WQM valu sample RESTORE"},
        {"invalidate store get>b sample<b", "invalidate store SAVE WQM get sample RESTORE"},
        {"valu>a first>s<a store sample", "SAVE WQM valu first RESTORE store SAVE WQM sample RESTORE"},
        {"valu>a first>s<a sample", "SAVE WQM valu first sample RESTORE"},
        {"mask>s store sample", "SAVE WQM mask RESTORE store SAVE WQM sample RESTORE"},
        {"vote>s sample", "vote SAVE WQM sample RESTORE"},
        {"vote>t store vote>s sample<s", "SAVE WQM vote RESTORE store SAVE WQM vote sample RESTORE"},
    };
    check_cases(b, cases, COUNT_OF(cases), false);
}

IR_TEST(lane_modes, keep_helper_lanes_from_an_unchecked_address_that_they_lack)
{
    static const Case cases[] = {
        {"store valu>a valu>b far>c<a sample<b", "store valu SAVE WQM valu RESTORE far SAVE WQM sample RESTORE"},
        {"store valu>a valu>b get>c<a sample<b", "store valu SAVE WQM valu RESTORE get SAVE WQM sample RESTORE"},
        {"store valu>a valu>b put<a sample<b", "store valu SAVE WQM valu RESTORE put SAVE WQM sample RESTORE"},
        {"store valu>a valu>b load>c<a sample<b", "store valu SAVE WQM valu load sample RESTORE"},
        {"store valu>a valu>b get>c sample<b", "store valu SAVE WQM valu get sample RESTORE"},
        {"store valu>a far>b<a sample<b", "store SAVE WQM valu far sample RESTORE"},
        {"valu>a valu>b far>c<a sample<b", "SAVE WQM valu valu far sample RESTORE"},
    };
    check_cases(b, cases, COUNT_OF(cases), true);
}

IR_TEST(lane_modes, make_islands_in_a_construct_and_demote_in_any_mode)
{
    static const Case cases[] = {
        {"{ sample store valu store }", "SAVE WQM sample ISLAND store valu store RESTORE RESTORE"},
        {"{ sample store } sample", "SAVE WQM sample ISLAND store RESTORE sample RESTORE"},
        {"{ sample store phi>a store }", "SAVE WQM sample ISLAND store RESTORE phi ISLAND store RESTORE RESTORE"},
        {"{ sample store move store }", "SAVE WQM sample ISLAND store RESTORE move ISLAND store RESTORE RESTORE"},
        {"{ sample { store } }", "SAVE WQM sample ISLAND JUMP store LABEL RESTORE RESTORE"},
        {"{ sample { { store } } }", "SAVE WQM sample ISLAND JUMP store LABEL RESTORE RESTORE"},
        {"{ { sample } }", "SAVE WQM sample RESTORE"},
        {"{ { sample } { store } }", "SAVE WQM sample ISLAND JUMP store LABEL RESTORE RESTORE"},
        {"{ { store } } sample", "store SAVE WQM sample RESTORE"},
        {"valu demote<s", "valu KILL JUMP"},
        {"demote<s sample", "KILL JUMP SAVE WQM sample RESTORE"},
        {"sample demote<s sample", "SAVE WQM sample KILL JUMP WQM sample RESTORE"},
        {"valu>s store { demote<s }", "valu store SAVE AND KILL JUMP RESTORE"},
        {"{ demote } demote<s { demote }", "SAVE KILL JUMP KILL JUMP RESTORE KILL JUMP RESTORE"},
    };
    check_cases(b, cases, COUNT_OF(cases), true);
}

IR_TEST(lane_modes, lay_the_strict_ones_on_top)
{
    static const Case cases[] = {
        {"valu>v valu>w lane>s<w valu", "ALL valu valu lane RESTORE valu"},
        {"valu>w quads", "ALL valu RESTORE SAVE WQM quads RESTORE"},
        {"valu>w fill>v", "ALL valu RESTORE ALL FILL RESTORE"},
        {"store valu>w lane>s<w store sample<w", "store SAVE WQM ALL valu RESTORE RESTORE lane store SAVE WQM sample RESTORE"},
        {"valu>w valu>v store sample<w", "SAVE WQM ALL valu RESTORE RESTORE ALL valu RESTORE store SAVE WQM sample RESTORE"},
        {"sample quads sample", "SAVE WQM sample quads sample RESTORE"},
        {"sample store quads", "SAVE WQM sample RESTORE store SAVE WQM quads RESTORE"},
        {"{ demote } quads { demote }", "SAVE KILL JUMP SAVE WQM quads RESTORE KILL JUMP RESTORE"},
    };
    check_cases(b, cases, COUNT_OF(cases), true);
}
/* clang-format on */

IR_TEST(lane_modes, do_not_lend_the_notes_of_a_bracket_to_the_jump_around_an_island)
{
    static const char *const program[] = {"valu", "{", "sample", "{", "store", "}", "}"};
    Program p;
    Operand temps['z' - 'a'] = {{0}};
    fixture_start_program(b, &p, 32);
    b->context->explains = p.has_lane_modes = true;
    for (size_t i = 0; i < COUNT_OF(program); i++) {
        append_word(&p, temps, program[i]);
        note_of(&p, &LIST_LAST(p.code))->origin = program[i];
    }
    mir_append_bare(&p, S_ENDPGM, 0);
    choose_lane_modes(&p);
    for (const Inst *inst = p.code.items; inst < p.code.items + p.code.count; inst++) {
        const char *origin = note_of(&p, inst)->origin;
        cr_expect(!origin || !strpbrk(origin, "{}"), "%s", name_of(inst));
    }
}
