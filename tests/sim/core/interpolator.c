/* v_interp and lds_param_load: each quad reads the coefficients of its own primitive. */
#include "tests/sim/core/units.h"

static float flushed(float value, unsigned keeps)
{
    return keeps ? value : sim_flush(value);
}

static uint32_t multiply_add(const Wave *wave, const Instruction *instruction, unsigned lane, const uint32_t *row)
{
    const Operand *sources = instruction->sources;
    unsigned keeps_inputs = wave->mode.denormals32 & KEEP_INPUT_DENORMALS;

    float weight = as_float(sim_lanes(wave, &sources[0], 0)[lane]);
    weight = sources[0].absolute ? fabsf(weight) : weight;
    weight = sources[0].negate ? -weight : weight;
    float addend = as_float(sources[1].count > 0 ? sim_lanes(wave, &sources[1], 0)[lane] : row[COEFFICIENT_P0]);

    float sum = fmaf(flushed(as_float(row[instruction->coefficient]), keeps_inputs), flushed(weight, keeps_inputs),
                     flushed(addend, keeps_inputs));
    if (instruction->clamp)
        sum = sum > 0 ? fminf(sum, 1) : 0;
    return as_bits(flushed(sum, wave->mode.denormals32 & KEEP_OUTPUT_DENORMALS));
}

void sim_run_interpolator(Wave *wave, const Instruction *instruction)
{
    const Interpolants *interpolants = wave->interpolants;
    if (!interpolants)
        sim_fail(wave->machine, "only a pixel shader can interpolate");
    if (field(wave->sgprs[OPERAND_M0] ^ interpolants->primitive_mask, 30, 0) != 0)
        sim_fail(wave->machine, "M0 is not the primitive mask");
    if (instruction->attribute >= interpolants->attribute_count)
        sim_fail(wave->machine, "SPI_PS_IN_CONTROL declares only %u attributes", interpolants->attribute_count);

    /* A load spreads the coefficients over three lanes of every quad that has any lane in EXEC. */
    bool loads = instruction->op->action == DO_LOAD_PARAMETER;
    uint64_t exec = loads ? whole_quads(sim_exec(wave)) : sim_exec(wave);
    uint32_t *result = sim_lanes(wave, &instruction->results[0], 0);
    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (!bit(exec, lane))
            continue;
        const Attributes *attributes = interpolants->quads[lane / 4];
        if (!attributes || (loads && lane % 4 == 3)) {
            result[lane] = sim_junk(wave->machine);
            continue;
        }
        const uint32_t *row = attributes->coefficients[instruction->attribute][instruction->channel];
        if (loads)
            result[lane] = row[(lane % 4 + COEFFICIENT_P0) % COEFFICIENT_COUNT];
        else
            result[lane] = instruction->sources[0].count > 0 ? multiply_add(wave, instruction, lane, row)
                                                             : row[instruction->coefficient];
    }
}
