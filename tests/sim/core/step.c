/* The checks that every instruction passes on its way to a unit, and the trace. */
#include "tests/sim/core/step.h"

#include "tests/sim/core/units.h"

#include <inttypes.h>

static void run_export(Wave *wave, const Instruction *instruction)
{
    if (!wave->port)
        sim_fail(wave->machine, "a compute shader cannot export");
    wave->port->take_export(wave->port, wave, instruction);
}

static void (*const units[])(Wave *wave, const Instruction *instruction) = {
    [UNIT_SCALAR] = sim_run_scalar,
    [UNIT_VECTOR] = sim_run_vector,
    [UNIT_SCALAR_MEMORY] = sim_run_scalar_memory,
    [UNIT_LDS] = sim_run_lds,
    [UNIT_BUFFER] = sim_run_buffer,
    [UNIT_GLOBAL] = sim_run_global,
    [UNIT_SCRATCH] = sim_run_scratch,
    [UNIT_IMAGE] = sim_run_image,
    [UNIT_EXPORT] = run_export,
    [UNIT_INTERPOLATOR] = sim_run_interpolator,
};

static Unit clause_kind(const Instruction *instruction)
{
    Unit unit = instruction->unit;
    return unit == UNIT_IMAGE ? UNIT_BUFFER : unit == UNIT_SCRATCH ? UNIT_GLOBAL : unit;
}

static void continue_clause(Wave *wave, const Instruction *instruction)
{
    wave->clause_left--;
    if (wave->clause_unit != UNIT_SCALAR && strcmp(instruction->op->name, "s_nop") == 0)
        return;
    if (wave->clause_unit == UNIT_SCALAR)
        wave->clause_unit = clause_kind(instruction);
    if (instruction->unit == UNIT_SCALAR || instruction->unit == UNIT_EXPORT ||
        clause_kind(instruction) != wave->clause_unit)
        sim_fail(wave->machine, "this kind of instruction does not belong in the open clause");
}

/* The attribute ring has room for every lane, and drivers fill it eight lanes at a time. */
static void check_writers(Wave *wave, const Instruction *instruction)
{
    Action action = instruction->op->action;
    bool shared =
        instruction->unit == UNIT_BUFFER || instruction->unit == UNIT_GLOBAL || instruction->unit == UNIT_IMAGE;
    uint64_t strangers = sim_exec(wave) & ~wave->invocations;
    if (shared && (action == DO_STORE || action == DO_ATOMIC) && strangers && wave->port &&
        !sim_is_swizzled(wave, instruction))
        sim_fail(wave->machine, "writes memory from lane %d, which is %s", __builtin_ctzll(strangers),
                 wave->interpolants ? "a helper, or no pixel" : "no vertex");
}

static void add_m0(Wave *wave, Operand *operand)
{
    uint64_t code = (uint64_t)operand->code + wave->sgprs[OPERAND_M0];
    bool vector = is_vgpr(operand);
    if (code + operand->count > (vector ? OPERAND_CONSTANT : SGPR_COUNT) || code % operand->count != 0)
        sim_fail(wave->machine, "M0 is %u, which leads to no usable register", wave->sgprs[OPERAND_M0]);
    operand->code = (uint16_t)code;
}

static const Instruction *resolve_relative(Wave *wave, const Instruction *instruction, Instruction *resolved)
{
    *resolved = *instruction;
    if (instruction->op->flags & RELATIVE_SOURCE)
        add_m0(wave, &resolved->sources[0]);
    if (instruction->op->flags & RELATIVE_RESULT)
        add_m0(wave, &resolved->results[0]);
    sim_check_registers(wave->machine, wave->program, resolved);
    return resolved;
}

void sim_print_position(const Wave *wave, char *text, size_t size)
{
    const Program *program = wave->program;
    uint64_t offset = wave->pc - program->address;
    const Instruction *instruction = offset < program->size && program->decoded ? program->decoded[offset / 4] : NULL;

    char listing[160] = "";
    if (instruction && instruction->op)
        sim_print(instruction, listing, sizeof listing);
    snprintf(text, size, "pc 0x%" PRIx64 "%s%s", wave->pc - program->entry, listing[0] ? ": " : "", listing);
}

/* Inactive lanes show as a dot, and lanes that all agree as one value. */
static void trace_lanes(FILE *trace, const uint32_t *values, uint64_t lanes, unsigned size)
{
    uint32_t first = values[lanes ? __builtin_ctzll(lanes) : 0];
    bool uniform = lanes != 0;
    for (unsigned lane = 0; lane < size; lane++)
        uniform &= !bit(lanes, lane) || values[lane] == first;

    if (uniform)
        fprintf(trace, " %x in lanes %" PRIx64, first, lanes);
    for (unsigned lane = 0; !uniform && lane < size; lane++)
        fprintf(trace, bit(lanes, lane) ? " %x" : " .", values[lane]);
}

static void trace_results(const Wave *wave, const Instruction *instruction, FILE *trace)
{
    uint64_t lanes = instruction->op->action == DO_WRITE_LANE ? low_bits(wave->size) : sim_exec(wave);
    if (instruction->op->action == DO_LOAD_PARAMETER)
        lanes = whole_quads(lanes);
    char text[200];
    sim_print_position(wave, text, sizeof text);
    fprintf(trace, "wave %u, %s\n", wave->index, text);

    const Operand results[] = {instruction->results[0],
                               instruction->partner ? instruction->partner->results[0] : instruction->results[1]};
    for (const Operand *result = results; result < results + COUNT_OF(results); result++)
        for (unsigned i = 0; i < result->count && result->code != OPERAND_NULL; i++) {
            sim_print_register(result->code + i, 1, text, sizeof text);
            fprintf(trace, "    %s =", text);
            if (is_vgpr(result))
                trace_lanes(trace, sim_lanes(wave, result, i), lanes, wave->size);
            else
                fprintf(trace, " %x", wave->sgprs[result->code + i]);
            fputc('\n', trace);
        }
    if (instruction->op->flags & (SCC_NONZERO | SCC_CARRY | SCC_OVERFLOW | SCC_FIRST))
        fprintf(trace, "    scc = %d\n", wave->scc);
}

void sim_step(Wave *wave, FILE *trace)
{
    const Instruction *instruction = sim_fetch(wave->machine, wave->program, wave->pc);
    Instruction resolved;
    if (instruction->op->flags & (RELATIVE_SOURCE | RELATIVE_RESULT))
        instruction = resolve_relative(wave, instruction, &resolved);
    if (wave->clause_left > 0)
        continue_clause(wave, instruction);
    if (wave->freed_vgprs && instruction->unit != UNIT_SCALAR)
        sim_fail(wave->machine, "the wave has given up its VGPRs");
    if (instruction->unit == UNIT_VECTOR)
        sim_await_own(wave, instruction);
    sim_issue(wave->machine, &wave->waits, instruction, sim_exec(wave));
    check_writers(wave, instruction);
    sim_time_issue(&wave->timing, instruction, wave->size);

    wave->next_pc = wave->pc + instruction->size;
    units[instruction->unit](wave, instruction);
    if (trace)
        trace_results(wave, instruction, trace);
    wave->pc = wave->next_pc;
}
