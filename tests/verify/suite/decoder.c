/*
 * The decoder against llvm-objdump, on every opcode of every format: the same instructions exist, with the same names,
 * lengths and registers, and the same register is written first.
 */
#include "daemon/shaderctl/verify/isa/instruction.h"
#include "tests/verify/suite/harness.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BIT(n) (UINT64_C(1) << (n))
#define AT(value, shift) ((uint64_t)(value) << (shift))

enum { WORDS = 5, OLD = 1 << GFX10_3, NEW = 1 << GFX11, BOTH = OLD | NEW };

/*
 * LLVM refuses a word with anything in a field that its instruction lacks. So each opcode is tried with every subset of
 * the fields, and each of those with some random flags.
 */
typedef struct {
    unsigned generations;
    uint64_t base;
    unsigned code_shift, code_count;
    uint64_t fields[4];
    uint64_t flags;
} Sweep;

#define FLAT_FIELDS AT(32, 32), AT(48, 40), AT(16, 56)
#define BUFFER_FIELDS AT(16, 40) | AT(12, 48) | AT(64, 56)
#define IMAGE_FIELDS AT(32, 32) | AT(16, 40) | AT(12, 48)

static const Sweep sweeps[] = {
    {BOTH, 0x80000000, 23, 96, {16 << 16 | 32 | 48 << 8}, 0},
    {BOTH, 0x80000000 | 126 << 16 | 255 | 106 << 8, 23, 96, {0}, 0},
    {BOTH, 0xb0000001, 23, 29, {16 << 16, 124 << 16}, 0},
    {BOTH, 0xbe800000, 8, 80, {16 << 16, 32}, 0},
    {BOTH, 0xbf000000 | 32 | 48 << 8, 16, 32, {0}, 0},
    {BOTH, 0xbf800000, 16, 128, {0}, 0},
    {BOTH, 0xf4000000, 18, 64, {16 << 6, 16 | AT(48, 57)}, 0},
    {BOTH, 16 << 17 | 288 | 48 << 9, 25, 62, {128 << 17 | 128 | 128 << 9}, 0},
    {BOTH, 16 << 17 | 255 | 48 << 9, 25, 62, {0}, 0},
    {BOTH, 16 << 17 | 250 | 48 << 9 | AT(0xff00e420, 32), 25, 62, {0}, 0},
    {BOTH, 16 << 17 | 233 | 48 << 9 | AT(0x20, 32), 25, 62, {0}, 0},
    {OLD, 16 << 17 | 249 | 48 << 9 | AT(0x06060620, 32), 25, 62, {BIT(55), BIT(63)}, 0},
    {BOTH, 0x7e000000, 9, 128, {16 << 17 | 288, 128 << 17 | 384}, 0},
    {BOTH, 0x7c000000 | 288 | 48 << 9, 17, 256, {128 | 128 << 9}, 0},
    {OLD, 0x7c000000 | 249 | 48 << 9 | AT(0x06060020, 32), 17, 256, {AT(0x90, 40)}, 0},
    {BOTH, 0xd4000010 | AT(32, 32) | AT(304, 41), 16, 256, {0}, 0},
    {BOTH, 0xd5000000, 16, 768, {16 | AT(288, 32), AT(48, 41), AT(64, 50)}, 0},
    {BOTH, 0xd5000010 | AT(32, 32) | AT(304, 41), 16, 768, {AT(320, 50)}, 0},
    {BOTH, 0xd5000010 | AT(32, 32), 16, 768, {AT(48, 41)}, 0},
    {NEW, 0xd5000010 | AT(233, 32) | AT(304, 41), 16, 768, {AT(320, 50)}, 0},
    {BOTH, 0xd5000010 | AT(255, 32) | AT(255, 41), 16, 768, {AT(64, 50)}, 0},
    {BOTH, 0xcc004010 | AT(3, 59) | AT(288, 32) | AT(304, 41), 16, 128, {AT(320, 50)}, 0},
    {OLD, 0xc8000000 | 16 << 18 | 2, 16, 4, {0}, 0xff00},
    {NEW, 0xcd000010 | AT(288, 32) | AT(304, 41) | AT(320, 50), 16, 16, {0}, 0x700},
    {NEW, 0xce000010, 20, 4, {0}, 0xf0000},
    {NEW, 0xc8000000 | 8 << 17 | 257 | 2 << 9 | AT(288, 32) | AT(8, 49), 22, 16, {AT(1, 56)}, 0},
    {NEW, 0xc8000000 | 8 << 22 | 257 | AT(288, 32) | AT(8, 49), 17, 32, {AT(48, 41)}, 0},
    {NEW, 0xc8000000 | 256 | AT(256, 32), 17, 14 << 5, {0}, 0x603 | AT(0x603, 32) | AT(1, 49) | AT(3, 56)},
    {NEW, 0xc8000000 | 2 << 9 | AT(1, 41), 17, 14 << 5, {0}, 1 | AT(1, 32)},
    {BOTH, 0xd8000000, 18, 32, {0}, 0},
    {BOTH, 0xd8020000, 18, 256, {AT(16, 56), AT(32, 32), AT(48, 40), AT(64, 48)}, 0},
    {BOTH, 0xd8000000 | AT(16, 56) | AT(32, 32) | AT(48, 40), 18, 256, {AT(64, 48)}, 0},
    {OLD, 0xe0000000, 18, 256, {BUFFER_FIELDS, BIT(12) | AT(32, 32), BIT(13), BIT(14)}, 0},
    {NEW, 0xe0000000, 18, 128, {BUFFER_FIELDS, BIT(54) | AT(32, 32), BIT(55), BIT(14)}, 0},
    {OLD, 0xe0000000 | BUFFER_FIELDS | BIT(55), 18, 4, {0}, 0},
    {NEW, 0xe0000000 | BUFFER_FIELDS | BIT(53), 18, 4, {0}, 0},
    {OLD, 0xe8b00000 | BUFFER_FIELDS | BIT(12) | AT(32, 32), 16, 8, {BIT(53), BIT(13)}, 0},
    {NEW, 0xe8b00000 | BUFFER_FIELDS | BIT(54) | AT(32, 32), 15, 16, {BIT(55)}, 0},
    {OLD, 0xdc000000 | AT(125, 48), 18, 128, {FLAT_FIELDS, BIT(16)}, 0},
    {NEW, 0xdc000000 | AT(124, 48), 18, 128, {FLAT_FIELDS, BIT(14)}, 0},
    {OLD, 0xdc008000 | AT(64, 48), 18, 128, {FLAT_FIELDS, BIT(16)}, 0},
    {NEW, 0xdc020000 | AT(64, 48), 18, 128, {FLAT_FIELDS, BIT(14)}, 0},
    {OLD, 0xdc008000 | AT(125, 48) | AT(32, 32), 18, 64, {AT(48, 40), AT(16, 56)}, 0},
    {NEW, 0xdc020000 | AT(124, 48) | AT(32, 32), 18, 64, {AT(48, 40), AT(16, 56)}, 0},
    {OLD, 0xdc004000 | AT(64, 48), 18, 64, {AT(48, 40), AT(16, 56), AT(61, 48) | AT(32, 32), AT(63, 48)}, 0},
    {NEW, 0xdc010000 | AT(64, 48), 18, 64, {AT(48, 40), AT(16, 56), AT(60, 48), BIT(55) | AT(32, 32)}, 0},
    {OLD, 0xf0000100 | IMAGE_FIELDS, 18, 128, {1, AT(16, 53), 0x200, 0x2000}, 0x38 | BIT(62)},
    {NEW, 0xf0000100 | IMAGE_FIELDS, 18, 160, {AT(16, 58), 0x200, 0x4000, 1}, 0x1c | BIT(16)},
    {OLD, 0xf0000000 | IMAGE_FIELDS | AT(16, 53), 18, 64, {2, 4}, 0x10f38 | BIT(63)},
    {NEW, 0xf0000000 | IMAGE_FIELDS | AT(16, 58), 18, 47, {0}, 0x20f1c | BIT(53)},
    {OLD, 0xf0000131 | IMAGE_FIELDS, 18, 1, {8}, 0},
    {OLD, 0xf0009f01 | 100 << 18 | IMAGE_FIELDS, 18, 4, {6, BIT(62)}, 0},
    {NEW, 0xf0008f80 | 24 << 18 | IMAGE_FIELDS, 18, 3, {1, BIT(16)}, 0},
    {OLD, 0xf8000000 | AT(0x40302010, 32), 4, 64, {0x3, 0xc, 0x400}, 0},
    {NEW, 0xf8000000 | AT(0x40302010, 32), 4, 64, {0}, 0xf},
};

typedef struct {
    uint32_t words[WORDS];
} Sample;

static Buffer make_samples(Generation generation)
{
    Buffer samples = {0};
    uint64_t seed = 1;
    for (const Sweep *sweep = sweeps; sweep < sweeps + COUNT(sweeps); sweep++) {
        unsigned field_count = 0;
        while (field_count < COUNT(sweep->fields) && sweep->fields[field_count])
            field_count++;
        for (unsigned i = 0; sweep->generations >> generation & 1 && i < sweep->code_count << field_count; i++) {
            uint64_t bits = sweep->base + AT(i >> field_count, sweep->code_shift);
            for (unsigned field = 0; field < field_count; field++)
                bits |= i >> field & 1 ? sweep->fields[field] : 0;
            bits |= AT(harness_random(&seed), 32) & sweep->flags;
            bits |= harness_random(&seed) & sweep->flags;
            Sample sample = {{(uint32_t)bits, bits >> 32, 0x6c686460, 0x7c787470, 0x5c585450}};
            buffer_append(&samples, &sample, sizeof sample);
        }
    }
    return samples;
}

/*
 * Writes listing.s, with a line for each sample that LLVM can disassemble, and refusals.txt, with the numbers of the
 * lines that it will not assemble again. Those are guesses, such as an image address that does not fit its dimension.
 */
static void ask_llvm(const char *target, unsigned wave, const Sample *samples, size_t count)
{
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        const uint32_t *w = samples[i].words;
        harness_print(&text, "sample%zu: .long %u, %u, %u, %u, %u\n", i, w[0], w[1], w[2], w[3], w[4]);
    }
    harness_write("samples.s", text.data, text.size);
    buffer_free(&text);
    cr_assert_eq(
        harness_run("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=%s -filetype=obj samples.s -o samples.o && "
                    "llvm-objdump-22 -dz --mattr=+wavefrontsize%u samples.o | grep -A1 '>:$' | "
                    "sed -n '/\\.long\\|v_illegal\\|nvalid/d; s/^\\t//p' > listing.s && "
                    "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=%s -mattr=+wavefrontsize%u listing.s 2>&1 >/dev/null | "
                    "sed -n 's/^listing.s:\\(.*error\\)/\\1/p' | sort -nu > refusals.txt",
                    target, wave, target, wave),
        0);
}

typedef struct {
    bool named[REG_END];
    int first; /* the register that the first operand starts at, or -1 */
} Registers;

static void parse_registers(const char *operands, Registers *registers)
{
    static const struct {
        const char *name;
        unsigned reg, size;
    } specials[] = {{"vcc_lo", REG_VCC, 1},
                    {"vcc", REG_VCC, 2},
                    {"exec_lo", REG_EXEC, 1},
                    {"exec", REG_EXEC, 2},
                    {"m0", REG_M0, 1}};

    for (const char *at = operands; *at && *at != '/'; at++) {
        if (at > operands && (isalnum(at[-1]) || at[-1] == '_'))
            continue;
        unsigned first = 1, last = 0;
        char *end;
        if ((at[0] == 's' || at[0] == 'v') && (isdigit(at[1]) || at[1] == '[')) {
            unsigned bank = at[0] == 'v' ? REG_VGPR : 0;
            first = last = bank + strtoul(at + 1 + (at[1] == '['), &end, 10);
            if (at[1] == '[')
                last = bank + strtoul(end + 1, NULL, 10);
        }
        for (size_t i = COUNT(specials); i-- > 0;)
            if (strncmp(at, specials[i].name, strlen(specials[i].name)) == 0) {
                first = specials[i].reg;
                last = first + specials[i].size - 1;
            }
        if (at == operands && first <= last)
            registers->first = (int)first;
        for (unsigned reg = first; reg <= last; reg++)
            registers->named[reg] = true;
    }
}

/* Returns NULL, or what differs. */
static const char *compare(const Instruction *inst, const char *line)
{
    size_t name_length = strlen(inst->name);
    const char *suffix = line + name_length, *operands = suffix + strcspn(suffix, " ") + 1;
    if (strncmp(line, inst->name, name_length) != 0 ||
        (*suffix != ' ' && !strstr("_e32 _e64 _dpp _sdwa _e64_dpp ", strndupa(suffix, operands - suffix))))
        return "name";

    unsigned length = 0;
    for (const char *at = strchr(strstr(line, "// "), ':') + 1; at[0] == ' ' && isxdigit(at[1]); at += 9)
        length++;
    if (length != inst->length)
        return "length";

    Registers theirs = {.first = -1};
    parse_registers(operands + strspn(operands, " "), &theirs);
    for (unsigned reg = 0; reg < REG_END; reg++) {
        unsigned use = reg >= REG_SCALARS && reg < REG_VGPR ? 0 : instruction_use(inst, reg);
        bool may_be_hidden = use & OPERAND_IMPLICIT || (inst->partner && use & OPERAND_MASK);
        if (theirs.named[reg] != (use != 0) && !may_be_hidden)
            return "registers";
    }
    const Operand *result = &inst->operands[0];
    if (inst->operand_count > 0 && result->flags & OPERAND_WRITTEN && !(result->flags & OPERAND_IMPLICIT) &&
        result->reg != theirs.first)
        return "destination";
    return NULL;
}

static bool has_rule(const char *findings, const char *rule)
{
    return strstr(findings, rule) != NULL;
}

/* The assembler is the judge of operand limits. */
static void compare_verdict(const VerifyStage *stage, const Instruction *inst, const char *line, const char *refusal)
{
    static VerifyReport report;
    RpcError error;
    report.count = 0;
    cr_assert(verify_stage(stage, &report, &error));
    Line found = harness_summary(&report);

    bool agrees = true;
    if (!refusal)
        agrees = !inst->fault && !has_rule(found.text, "constant-bus") && !has_rule(found.text, "dual-issue") &&
                 !has_rule(found.text, "alignment") && !has_rule(found.text, "encoding");
    else if (strstr(refusal, "constant bus"))
        agrees = has_rule(found.text, "constant-bus");
    else if (strstr(refusal, "bank"))
        agrees = has_rule(found.text, "dual-issue");
    if (!agrees)
        cr_expect_fail("LLVM says \"%s\" and we say \"%s\" (%s): %s", refusal ? refusal : "", found.text,
                       report.findings[0].detail, line);
}

static char *next_line(char **text)
{
    char *line = *text;
    *text += strcspn(line, "\n");
    if (**text)
        *(*text)++ = '\0';
    return line;
}

static void check_target(const char *target, unsigned wave)
{
    static Decoder decoder;
    static bool is_confirmed[FORMAT_COUNT][OPCODE_CODES];
    const Family *family = chips_by_name(target)->family;
    decoder_init(&decoder, family, wave);

    Buffer samples = make_samples(family->generation);
    const Sample *all = (const Sample *)samples.data;
    ask_llvm(target, wave, all, samples.size / sizeof *all);
    Buffer listing = harness_read("listing.s"), refusals = harness_read("refusals.txt");
    char *lines = (char *)listing.data, *messages = (char *)refusals.data;

    for (unsigned long number = 1; *lines; number++) {
        char *line = next_line(&lines);
        const char *refusal = strtoul(messages, NULL, 10) == number ? next_line(&messages) : NULL;
        const Sample *sample = &all[strtoul(strstr(line, "// ") + 3, NULL, 16) / sizeof *sample];
        Instruction inst;
        decoder_read(&decoder, sample->words, WORDS, 0, &inst);

        VerifyStage stage = {.target = target, .wave = wave, .words = sample->words, .word_count = inst.length};
        compare_verdict(&stage, &inst, line, refusal);
        const char *difference = refusal ? NULL : compare(&inst, line);
        if (difference)
            cr_expect_fail("%s differs for %s: %s", difference, inst.name, line);
        for (unsigned half = 0; half < 2 && !difference && !refusal; half++) {
            const Opcode *opcode = half && inst.partner ? inst.partner : inst.opcode;
            is_confirmed[opcode->format][opcode->codes[family->generation]] = true;
        }
    }

    for (Format format = 0; format < FORMAT_COUNT; format++)
        for (unsigned code = 0; code < OPCODE_CODES; code++) {
            const Opcode *opcode = opcodes_find(&decoder.index, format, code);
            if (opcode && !is_confirmed[format][code])
                cr_expect_fail("LLVM never confirmed %s", opcode->name);
        }
    buffer_free(&samples);
    buffer_free(&listing);
    buffer_free(&refusals);
}

Test(decoder, agrees_with_llvm_on_gfx1030)
{
    check_target("gfx1030", 64);
}

Test(decoder, agrees_with_llvm_on_gfx1100)
{
    check_target("gfx1100", 32);
}
