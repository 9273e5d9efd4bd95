/*
 * Which registers are still waiting for a load, or to be read by an export. On RDNA2 a load occupies only the lanes
 * that it writes.
 */
#include "tests/sim/core/waits.h"

#include "tests/sim/bits.h"

enum { NO_EXPORT_WAIT = 7 };

/* Results of one queue arrive in order, so one may overwrite another without a wait. */
typedef enum { QUEUE_NONE, QUEUE_LOAD, QUEUE_SAMPLE, QUEUE_STORE, QUEUE_LDS, QUEUE_PARAMETER } Queue;

static const Counter counters[] = {[QUEUE_LOAD] = COUNTER_VM,
                                   [QUEUE_SAMPLE] = COUNTER_VM,
                                   [QUEUE_STORE] = COUNTER_VS,
                                   [QUEUE_LDS] = COUNTER_LGKM,
                                   [QUEUE_PARAMETER] = COUNTER_EXP};

static Queue queue_of(const Instruction *instruction)
{
    Action action = instruction->op->action;
    if (action == DO_LOAD_PARAMETER)
        return QUEUE_PARAMETER;
    if (instruction->unit < UNIT_LDS || action == DO_NOTHING)
        return QUEUE_NONE;
    if (instruction->unit == UNIT_LDS)
        return QUEUE_LDS;
    if (instruction->results[0].count == 0)
        return QUEUE_STORE;
    return action == DO_SAMPLE || action == DO_GATHER || action == DO_QUERY_LEVEL ? QUEUE_SAMPLE : QUEUE_LOAD;
}

static _Noreturn void fail_early(Machine *machine, unsigned code, const char *verb, Counter counter)
{
    char name[16];
    sim_print_register(code, 1, name, sizeof name);
    sim_fail(machine, "%s %s before its load is waited for (%s)", verb, name,
             counter == COUNTER_VM    ? "vmcnt"
             : counter == COUNTER_EXP ? "expcnt"
             : code < OPERAND_VGPR    ? "lgkmcnt(0)"
                                      : "lgkmcnt");
}

static void check_operand(Machine *machine, const Waits *waits, const Operand *operand, uint64_t lanes, Queue allowed,
                          const char *verb)
{
    if (operand->code == OPERAND_VCCZ && waits->pending_sgprs[OPERAND_VCC])
        fail_early(machine, OPERAND_VCC, verb, COUNTER_LGKM);

    for (unsigned code = operand->code; code < operand->code + operand->count; code++) {
        if (code < SCALAR_REGISTER_COUNT && waits->pending_sgprs[code])
            fail_early(machine, code, verb, COUNTER_LGKM);
        if (!is_vgpr(operand))
            continue;

        const PendingVgpr *vgpr = &waits->vgprs[code - OPERAND_VGPR];
        if (vgpr->newest[COUNTER_VM] <= waits->retired[COUNTER_VM] &&
            vgpr->newest[COUNTER_EXP] <= waits->retired[COUNTER_EXP] &&
            vgpr->newest[COUNTER_LGKM] <= waits->retired[COUNTER_LGKM])
            continue;
        for (unsigned lane = 0; lane < 64; lane++) {
            Queue queue = vgpr->queues[lane];
            if (bit(lanes, lane) && queue != allowed && vgpr->tickets[lane] > waits->retired[counters[queue]])
                fail_early(machine, code, verb, counters[queue]);
        }
    }
}

/* An export reads its registers and EXEC some time after it is issued. */
static void check_exported(Machine *machine, const Waits *waits, const Operand *result)
{
    for (unsigned code = result->code; code < result->code + result->count; code++) {
        if (!is_vgpr(result) && code < OPERAND_EXEC)
            continue;
        const uint32_t *readers = is_vgpr(result) ? waits->vgprs[code - OPERAND_VGPR].exported : waits->exports_issued;
        for (ExportKind kind = 0; kind < EXPORT_KIND_COUNT; kind++)
            if (readers[kind] > waits->exports_retired[kind]) {
                char name[16];
                sim_print_register(code, 1, name, sizeof name);
                sim_fail(machine, "overwrites %s before an export that reads it is waited for (expcnt)", name);
            }
    }
}

static void issue_export(Waits *waits, const Instruction *instruction)
{
    unsigned target = instruction->target;
    ExportKind kind = is_pixel_target(target) ? EXPORT_PIXEL : target < TARGET_PRIM ? EXPORT_POSITION : EXPORT_OTHER;
    waits->exports_issued[kind]++;
    for (unsigned i = 0; i < instruction->source_count; i++)
        if (instruction->sources[i].count > 0)
            waits->vgprs[instruction->sources[i].code - OPERAND_VGPR].exported[kind] = waits->exports_issued[kind];
}

static void occupy(PendingVgpr *vgpr, uint64_t lanes, Queue queue, uint32_t ticket)
{
    vgpr->newest[counters[queue]] = ticket;
    for (unsigned lane = 0; lane < 64; lane++)
        if (bit(lanes, lane)) {
            vgpr->tickets[lane] = ticket;
            vgpr->queues[lane] = queue;
        }
}

void sim_issue(Machine *machine, Waits *waits, const Instruction *instruction, uint64_t exec)
{
    Queue queue = queue_of(instruction);
    Action action = instruction->op->action;
    bool crosses_lanes = instruction->shuffle.present || action == DO_READ_LANE || action == DO_WRITE_LANE;
    uint64_t lanes = crosses_lanes ? UINT64_MAX : exec;
    uint64_t read_lanes = instruction->op->flags & FROM_QUAD ? whole_quads(exec) : lanes;

    for (unsigned i = 0; i < instruction->source_count; i++)
        check_operand(machine, waits, &instruction->sources[i], read_lanes, QUEUE_NONE, "reads");
    for (unsigned i = 0; i < COUNT_OF(instruction->results); i++) {
        check_operand(machine, waits, &instruction->results[i], lanes, queue, "overwrites");
        check_exported(machine, waits, &instruction->results[i]);
    }
    if (instruction->partner)
        sim_issue(machine, waits, instruction->partner, exec);
    if (action == DO_EXPORT)
        issue_export(waits, instruction);

    const Operand *result = &instruction->results[0];
    if (instruction->unit == UNIT_SCALAR_MEMORY)
        memset(&waits->pending_sgprs[result->code], true, result->count);
    if (queue != QUEUE_NONE) {
        uint32_t ticket = ++waits->issued[counters[queue]];
        for (unsigned i = 0; i < result->count; i++)
            occupy(&waits->vgprs[result->code - OPERAND_VGPR + i],
                   sim_features(machine)->loads_hold_all_lanes ? UINT64_MAX : exec, queue, ticket);
    }
}

void sim_wait(Waits *waits, Counter counter, unsigned outstanding)
{
    if (counter == COUNTER_EXP && outstanding >= NO_EXPORT_WAIT)
        return;

    /* Scalar loads share lgkmcnt but return in any order: they neither hurry LDS nor retire before it reaches 0. */
    waits->retired[counter] =
        (uint32_t)greatest(waits->retired[counter], (int64_t)waits->issued[counter] - outstanding);
    for (ExportKind kind = 0; counter == COUNTER_EXP && kind < EXPORT_KIND_COUNT; kind++)
        waits->exports_retired[kind] =
            (uint32_t)greatest(waits->exports_retired[kind], (int64_t)waits->exports_issued[kind] - outstanding);
    if (counter == COUNTER_LGKM && outstanding == 0)
        memset(waits->pending_sgprs, false, sizeof waits->pending_sgprs);
}
