/* When a second `if` may count on the registers from which the first restored exec. */
#include "codegen/machine/passes.h"
#include "tests/codegen/fixture.h"

enum { SAVED = 4, OTHER = 8 };

/* exec = s[restored]; s[written] = 0; if (v0 < v1) with exec saved in s[SAVED]. */
static bool saves_again(Builder *b, unsigned wave, uint32_t restored, uint32_t written)
{
    Program p;
    fixture_start_program(b, &p, wave);
    Operand vcc = mir_register(REGISTER_VCC, p.mask_size), last_read = vcc, v0 = mir_register(REGISTER_VGPR, 1);
    last_read.flags = OPERAND_DIES;
    EMIT(&p, mir_mask_op(&p, S_MOV_B32), 1, mir_exec(&p), mir_register(restored, p.mask_size));
    EMIT(&p, S_MOV_B32, 1, mir_register(written, 1), mir_constant(0));
    EMIT(&p, V_CMP_U32, 1, vcc, v0, mir_register(REGISTER_VGPR + 1, 1))->imm = CONDITION_LT;
    EMIT(&p, mir_mask_op(&p, S_AND_SAVEEXEC_B32), 1, mir_register(SAVED, p.mask_size), last_read);
    EMIT(&p, V_MOV_B32, 1, v0, mir_constant(1));
    mir_append_bare(&p, S_ENDPGM, 0);
    tidy_branches(&p);

    const char *listing = fixture_mir(&p);
    cr_expect(!strstr(listing, "saveexec") != !strstr(listing, "v_cmpx"), "%s", listing);
    return strstr(listing, "saveexec");
}

IR_TEST(branches, save_exec_again_unless_the_same_registers_hold_all_of_it)
{
    cr_expect(!saves_again(b, 32, SAVED, SAVED + 1));
    cr_expect(!saves_again(b, 64, SAVED, SAVED + 2));
    cr_expect(saves_again(b, 32, OTHER, OTHER + 1));
    cr_expect(saves_again(b, 32, SAVED, SAVED));
    cr_expect(saves_again(b, 64, SAVED, SAVED));
    cr_expect(saves_again(b, 64, SAVED, SAVED + 1));
}
