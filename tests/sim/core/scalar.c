/* The scalar ALU and program control. */
#include "tests/sim/core/units.h"

static void compute(Wave *wave, const Instruction *instruction, Value a, Value b)
{
    const Opcode *op = instruction->op;
    Alu alu = {.flag = wave->scc};
    Value exact = {op->compute(a, b, (Value){0}, &alu)};
    uint64_t result = instruction->results[0].count == 2 ? exact.q : exact.u;

    if (op->flags & SCC_NONZERO)
        wave->scc = result != 0;
    else if (op->flags & SCC_CARRY)
        wave->scc = exact.q != exact.u;
    else if (op->flags & SCC_OVERFLOW)
        wave->scc = exact.l != exact.i;
    else if (op->flags & SCC_FIRST)
        wave->scc = exact.u != b.u;

    sim_write_scalar(wave, &instruction->results[0], op->flags & SAVES_EXEC ? b.q : result);
    sim_write_scalar(wave, &instruction->results[1], result);
}

static void set_register(Wave *wave, uint32_t value, uint32_t selector)
{
    enum { FLAT_SCR_LO = 20, WHOLE = 31 << 11 };
    uint32_t half = selector - (WHOLE | FLAT_SCR_LO);
    if (sim_features(wave->machine)->sets_up_scratch)
        sim_fail(wave->machine, "no hardware register that this chip lets a shader set is modelled");
    if (half > 1)
        sim_fail(wave->machine, "only the whole of FLAT_SCR_LO or FLAT_SCR_HI can be set");
    wave->flat_scratch[half] = value;
}

static void start_clause(Wave *wave, uint32_t length)
{
    if (length < 2 || length > 63)
        sim_fail(wave->machine, "a clause holds 2 to 63 instructions, not %u", length);
    wave->clause_left = length;
    wave->clause_unit = UNIT_SCALAR;
}

static void send_message(Wave *wave, unsigned message)
{
    enum { MESSAGE_FREE_VGPRS = 3 };
    if (message == MESSAGE_FREE_VGPRS && sim_features(wave->machine)->frees_vgprs)
        wave->freed_vgprs = true;
    else if (wave->port && wave->port->take_message)
        wave->port->take_message(wave->port, wave, message);
    else
        sim_fail(wave->machine, "nothing takes a message from this stage");
}

void sim_run_scalar(Wave *wave, const Instruction *instruction)
{
    const Opcode *op = instruction->op;
    Value a = {sim_read_scalar(wave, &instruction->sources[0])}, b = {sim_read_scalar(wave, &instruction->sources[1])};

    switch (op->action) {
    case DO_COMPUTE: compute(wave, instruction, a, b); break;
    case DO_BRANCH_IF:
    case DO_BRANCH_UNLESS:
        if (b.u == (op->action == DO_BRANCH_IF))
            wave->next_pc += (uint64_t)((int64_t)a.i * 4);
        break;
    case DO_JUMP:
        sim_write_scalar(wave, &instruction->results[0], wave->next_pc);
        if (instruction->source_count > 0)
            wave->next_pc = a.q;
        break;
    case DO_WAIT: sim_await_own(wave, instruction); break;
    case DO_WAIT_FOR:
        if (instruction->sources[0].code != OPERAND_NULL)
            sim_fail(wave->machine, "the register of a wait must be null");
        sim_await(wave, (Counter)op->detail, b.u);
        break;
    case DO_WAIT_FOR_ISSUE:
        if (wave->program->one_compute_unit && field(a.u, 4, 2) == 0)
            memcpy(wave->handed_over, wave->waits.issued, sizeof wave->handed_over);
        break;
    case DO_MESSAGE: send_message(wave, a.u); break;
    case DO_TRAP: sim_fail(wave->machine, "the code traps");
    case DO_END:
        if (wave->port)
            wave->port->take_end(wave->port, wave);
        for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
            sim_wait(&wave->waits, counter, 0);
        wave->state = WAVE_ENDED;
        break;
    case DO_BARRIER: wave->state = WAVE_AT_BARRIER; break;
    case DO_CLAUSE: start_clause(wave, a.u + 1); break;
    case DO_SET_REGISTER: set_register(wave, a.u, b.u); break;
    case DO_SET_DENORMALS:
        wave->mode.denormals32 = field(a.u, 1, 0);
        wave->mode.denormals16 = field(a.u, 3, 2);
        break;
    case DO_SET_ROUNDING:
        wave->mode.rounding32 = (Rounding)field(a.u, 1, 0);
        wave->mode.rounding16 = (Rounding)field(a.u, 3, 2);
        break;
    default: break;
    }
}
