#include "tests/verify/suite/harness.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define SEPARATOR 0xfeedfaceU

static Line path_of(const char *name)
{
    Line path;
    int length = snprintf(path.text, sizeof path.text, "%s/tests/verify/%s.%s/", BUILD_DIR,
                          criterion_current_test->category, criterion_current_test->name);
    mkdir(path.text, 0777);
    snprintf(path.text + length, sizeof path.text - length, "%s", name);
    return path;
}

static void print_list(Buffer *text, const char *format, va_list arguments)
{
    char *piece;
    int length = vasprintf(&piece, format, arguments);
    if (length < 0)
        abort();
    buffer_append(text, piece, length + 1);
    text->size--;
    free(piece);
}

void harness_print(Buffer *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_list(text, format, arguments);
    va_end(arguments);
}

void harness_write(const char *name, const void *data, size_t size)
{
    FILE *file = fopen(path_of(name).text, "wb");
    cr_assert(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "cannot write %s", name);
}

Buffer harness_read(const char *name)
{
    FILE *file = fopen(path_of(name).text, "rb");
    cr_assert(file, "cannot read %s", name);
    Buffer contents = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        buffer_append(&contents, block, size);
    fclose(file);
    harness_print(&contents, "%s", "");
    return contents;
}

int harness_run(const char *format, ...)
{
    Buffer command = {0};
    harness_print(&command, "cd '%s' && ", path_of("").text);
    va_list arguments;
    va_start(arguments, format);
    print_list(&command, format, arguments);
    va_end(arguments);
    int status = system((const char *)command.data);
    buffer_free(&command);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

uint32_t harness_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 32;
}

VerifyStage harness_stage(const char *target, VerifyKind kind, unsigned wave)
{
    return (VerifyStage){.target = target, .kind = kind, .wave = wave};
}

Line harness_summary(const VerifyReport *report)
{
    Line line = {""};
    for (const VerifyFinding *finding = report->findings; finding < report->findings + report->count; finding++) {
        size_t length = strlen(line.text);
        snprintf(line.text + length, sizeof line.text - length, "%s%s%s%s", length ? ", " : "", finding->rule,
                 finding->instruction ? " " : "", finding->instruction ? finding->instruction : "");
    }
    return line;
}

/* One run of the assembler serves the whole table. */
static Buffer assemble(const VerifyStage *stage, const Case *cases, size_t count)
{
    Buffer text = {0};
    for (size_t i = 0; i < count; i++)
        harness_print(&text, "%s; s_endpgm; .long %u;", cases[i].source, SEPARATOR);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == ';')
            text.data[i] = '\n';
    harness_write("cases.s", text.data, text.size);
    buffer_free(&text);
    cr_assert_eq(harness_run("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=%s -mattr=+wavefrontsize%u -filetype=obj "
                             "cases.s -o cases.o && llvm-objcopy-22 -O binary -j .text cases.o cases.bin",
                             stage->target, stage->wave),
                 0);
    return harness_read("cases.bin");
}

void harness_check(VerifyStage stage, const Case *cases, size_t count)
{
    Buffer code = assemble(&stage, cases, count);
    stage.words = (const uint32_t *)code.data;

    for (size_t i = 0; i < count; i++, stage.words += stage.word_count + 1) {
        for (stage.word_count = 0; stage.words[stage.word_count] != SEPARATOR;)
            stage.word_count++;
        VerifyReport report = {0};
        RpcError error;
        cr_assert(verify_stage(&stage, &report, &error), "%s", error.message);
        Line got = harness_summary(&report);
        cr_expect_str_eq(got.text, cases[i].findings, "%s, wave%u: %s\n  wanted \"%s\", got \"%s\" %s", stage.target,
                         stage.wave, cases[i].source, cases[i].findings, got.text, report.findings[0].detail);
    }
    buffer_free(&code);
}
