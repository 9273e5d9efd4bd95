/* Instructions as text, for errors and traces. Implicit operands are shown too. */
#include "tests/sim/bits.h"
#include "tests/sim/isa/instruction.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    char *text;
    size_t size;
    unsigned operands;
} Line;

__attribute__((format(printf, 2, 3))) static void append(Line *line, const char *format, ...)
{
    size_t used = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + used, line->size - used, format, arguments);
    va_end(arguments);
}

void sim_print_register(unsigned code, unsigned count, char *text, size_t size)
{
    static const char *const names[OPERAND_VGPR] = {
        [OPERAND_VCC] = "vcc_lo", [OPERAND_VCC + 1] = "vcc_hi", [OPERAND_M0] = "m0",
        [OPERAND_NULL] = "null",  [OPERAND_EXEC] = "exec_lo",   [OPERAND_EXEC + 1] = "exec_hi",
        [OPERAND_VCCZ] = "vccz",  [OPERAND_EXECZ] = "execz",    [OPERAND_SCC] = "scc",
    };
    char kind = code >= OPERAND_VGPR ? 'v' : 's';
    unsigned number = code % OPERAND_VGPR;

    if (count == 2 && (code == OPERAND_VCC || code == OPERAND_EXEC))
        snprintf(text, size, "%s", code == OPERAND_VCC ? "vcc" : "exec");
    else if (code < OPERAND_VGPR && names[code])
        snprintf(text, size, "%s", names[code]);
    else if (count == 1)
        snprintf(text, size, "%c%u", kind, number);
    else
        snprintf(text, size, "%c[%u:%u]", kind, number, number + count - 1);
}

static void append_operand(Line *line, const Operand *operand)
{
    if (operand->count == 0)
        return;

    char name[32];
    if (operand->code == OPERAND_CONSTANT || operand->code == OPERAND_LITERAL)
        snprintf(name, sizeof name, operand->constant < 10 ? "%" PRIu64 : "0x%" PRIx64, operand->constant);
    else
        sim_print_register(operand->code, operand->count, name, sizeof name);

    const char *bar = operand->absolute ? "|" : "";
    append(line, "%s%s%s%s%s", line->operands++ ? ", " : " ", operand->negate ? "-" : "", bar, name, bar);
    if (operand->width % 32 != 0)
        append(line, ".bits[%d:%d]", operand->shift + operand->width - 1, operand->shift);
}

static void append_modifiers(Line *line, const Instruction *instruction)
{
    static const char *const omods[] = {"", " mul:2", " mul:4", " div:2"};
    append(line, "%s%s%s%s%s", instruction->has_index ? " idxen" : "", instruction->has_offset ? " offen" : "",
           instruction->clamp ? " clamp" : "", omods[instruction->omod],
           instruction->shuffle.present && instruction->op->action == DO_COMPUTE ? " dpp" : "");
    if (instruction->op->flags & PAIRED)
        append(line, " offsets:%d,%d", instruction->offset, instruction->offset2);
    else if (instruction->offset != 0)
        append(line, " offset:%d", instruction->offset);
    if (instruction->format != 0)
        append(line, " format:%u", instruction->format);
    if (instruction->unit == UNIT_INTERPOLATOR)
        append(line, " attr%u.%c", instruction->attribute, "xyzw"[instruction->channel]);
    if (instruction->unit == UNIT_EXPORT)
        append(line, " en:0x%x%s%s%s", instruction->dmask, instruction->done ? " done" : "",
               instruction->compressed ? " compr" : "", instruction->valid_mask ? " vm" : "");
    if (instruction->unit == UNIT_IMAGE)
        append(line, " dmask:0x%x dim:%s", instruction->dmask, sim_dims[instruction->dim].name);
}

static void append_target(Line *line, unsigned target)
{
    if (target == TARGET_EVEN_BLEND || target == TARGET_ODD_BLEND)
        append(line, " dual_src_blend%u", target - TARGET_EVEN_BLEND);
    else if (target == TARGET_MRTZ || target == TARGET_NULL || target == TARGET_PRIM)
        append(line, " %s", target == TARGET_MRTZ ? "mrtz" : target == TARGET_NULL ? "null" : "prim");
    else if (target >= TARGET_PARAM0)
        append(line, " param%u", target - TARGET_PARAM0);
    else if (target >= TARGET_POS0)
        append(line, " pos%u", target - TARGET_POS0);
    else
        append(line, " mrt%u", target);
}

void sim_print(const Instruction *instruction, char *text, size_t size)
{
    static const char *const prefixes[UNIT_IMAGE + 1] = {
        [UNIT_BUFFER] = "buffer_", [UNIT_GLOBAL] = "global_", [UNIT_SCRATCH] = "scratch_"};
    const char *prefix = prefixes[instruction->unit];
    const Operand *sources = instruction->sources;
    Line line = {.text = text, .size = size};

    snprintf(text, size, "%s%s%s", instruction->format ? "t" : "", prefix ? prefix : "", instruction->op->name);
    if (instruction->unit == UNIT_EXPORT)
        append_target(&line, instruction->target);
    append_operand(&line, &instruction->results[0]);
    append_operand(&line, &instruction->results[1]);

    /* The address comes first, except after the data of a buffer or an image. */
    unsigned before = instruction->unit == UNIT_BUFFER || instruction->unit == UNIT_IMAGE ? SOURCE_BASE : 0;
    for (unsigned i = 0; i < before; i++)
        append_operand(&line, &sources[i]);
    for (unsigned i = SOURCE_ADDRESS; i < MAX_SOURCES; i++)
        append_operand(&line, &sources[i]);
    for (unsigned i = before; i < SOURCE_ADDRESS; i++)
        append_operand(&line, &sources[i]);
    append_modifiers(&line, instruction);
    if (instruction->partner) {
        append(&line, " :: ");
        sim_print(instruction->partner, text + strlen(text), size - strlen(text));
    }
}
