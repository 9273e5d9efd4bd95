/* The static checker's part in a run. */
#include "tests/sim/runner/check.h"
#include "tests/sim/suite/harness.h"

#define PADDED(code) code "\n s_endpgm\n .fill 128, 4, 0xbf9f0000"

static bool passes(Machine *machine, const char *code)
{
    Object object = assemble((Setup){.rdna3 = true, .wave = 64}, code);
    if (setjmp(machine->escape))
        return false;
    sim_check_objects(machine, &(SimJob){.elf = object.bytes, .elf_size = object.size});
    return true;
}

Test(check, a_hazard_fails_the_run_and_its_cure_does_not)
{
    Machine machine = {0};
    cr_expect(passes(&machine, PADDED("v_rcp_f32 v1, v0\n s_waitcnt_depctr 0xfff\n v_mov_b32 v2, v1")), "%s",
              machine.cause);
    cr_expect(!passes(&machine, PADDED("v_rcp_f32 v1, v0\n v_mov_b32 v2, v1")));
    cr_expect(strstr(machine.cause, "[trans-use]"), "%s", machine.cause);
    sim_release(&machine);
}
