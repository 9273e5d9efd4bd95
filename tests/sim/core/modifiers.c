/* A half is a float from when it is prepared, and every float is a double while it is finished. */
#include "tests/sim/core/modifiers.h"

#include "tests/sim/bits.h"

#define DEFAULT_NAN UINT64_C(0xfff8000000000000)

static uint32_t select_bits(const Operand *source, uint32_t bits)
{
    if (source->width > 0)
        bits = field(bits, source->shift + source->width - 1, source->shift);
    if (source->extend)
        bits = (uint32_t)sign_extend(bits, source->width);
    if (source->type == 'w' || source->type == 's')
        bits = source->type == 's' ? (uint32_t)sign_extend(bits, 16) : field(bits, 15, 0);
    return bits;
}

void sim_prepare(FloatMode mode, const Opcode *op, const Operand *source, uint64_t *values, unsigned count)
{
    char type = source->type;
    bool flush = type == 'f' ? op->flags & FLUSHES || !(mode.denormals32 & KEEP_INPUT_DENORMALS)
                             : (type == 'h' || type == 'd') && !(mode.denormals16 & KEEP_INPUT_DENORMALS);
    if (!flush && !source->width && !source->negate && !source->absolute)
        return;

    uint64_t sign = UINT64_C(1) << (is_double(type) ? 63 : type == 'r' ? 15 : 31);
    for (unsigned lane = 0; lane < count; lane++) {
        uint64_t bits = is_double(type) ? values[lane] : select_bits(source, (uint32_t)values[lane]);
        if (type == 'h')
            bits = as_bits(sim_from_half(flush ? sim_flush_half(bits) : bits));
        else if (flush)
            bits = type == 'd' ? as_wide_bits(sim_flush_wide(as_double(bits))) : as_bits(sim_flush(as_float(bits)));
        values[lane] = (source->absolute ? bits & ~sign : bits) ^ (source->negate ? sign : 0);
    }
}

/* The first NaN among the sources passes through, made quiet. */
static double choose_nan(const Instruction *instruction, const Value *sources)
{
    for (unsigned i = 0; i < 3 && i < instruction->source_count; i++) {
        char type = instruction->sources[i].type;
        double value = is_double(type) ? sources[i].d : sources[i].f;
        if (is_float(type) && isnan(value))
            return as_double(as_wide_bits(value) | WIDE_QUIET_NAN_BIT);
    }
    return as_double(DEFAULT_NAN);
}

static uint64_t finish_float(FloatMode mode, const Instruction *instruction, double value)
{
    static const double scales[] = {1, 2, 4, 0.5};
    char type = instruction->results[0].type;
    bool keeps_denormals = (type == 'f' ? mode.denormals32 : mode.denormals16) & KEEP_OUTPUT_DENORMALS;

    /* The hardware ignores omod in IEEE mode and when denormals are kept. It turns -0 into +0. */
    if (instruction->omod && !mode.ieee && !keeps_denormals && !isnan(value)) {
        value *= scales[instruction->omod];
        value = fabs(value) < (type == 'd' ? DBL_MIN : type == 'f' ? FLT_MIN : 0x1p-14) ? 0 : value;
    }
    if (instruction->clamp && (mode.dx10_clamp || !isnan(value)))
        value = value > 0 ? fmin(value, 1) : 0;

    if (type == 'd')
        return as_wide_bits(keeps_denormals ? value : sim_flush_wide(value));
    if (type == 'f')
        return as_bits(keeps_denormals && !(instruction->op->flags & FLUSHES) ? (float)value : sim_flush((float)value));
    uint16_t half = sim_to_half(value, mode.rounding16);
    return keeps_denormals ? half : sim_flush_half(half);
}

uint64_t sim_finish(FloatMode mode, const Instruction *instruction, Value result, const Value *sources)
{
    char type = instruction->results[0].type;
    if (is_float(type)) {
        double value = type == 'f' ? result.f : result.d;
        return finish_float(mode, instruction, isnan(value) ? choose_nan(instruction, sources) : value);
    }
    if (!instruction->clamp)
        return result.q;

    int64_t top = (int64_t)low_bits(is_short(type) ? 16 : 32);
    return (uint64_t)(type == 'i' || type == 's' ? confine(result.l, -top / 2 - 1, top / 2)
                                                 : confine(result.l, 0, top));
}
