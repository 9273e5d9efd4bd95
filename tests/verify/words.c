/*
 * verify-words TARGET compute|vertex|fragment WAVE VGPRS < CODE
 *
 * Checks bare code from another compiler, and prints the findings.
 */
#include "daemon/shaderctl/verify/verify.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 1 << 22, ALL_SGPRS = 108 };

int main(int argc, char **argv)
{
    static uint32_t words[MOST_WORDS];
    static VerifyReport report;

    VerifyKind kind = 0;
    while (argc == 5 && kind < VERIFY_KIND_COUNT && strcmp(argv[2], verify_kind_names[kind]) != 0)
        kind++;
    if (argc != 5 || kind == VERIFY_KIND_COUNT) {
        fputs("Usage: verify-words TARGET compute|vertex|fragment WAVE VGPRS < CODE\n", stderr);
        return 2;
    }

    VerifyResources resources = {.vgprs = atoi(argv[4]), .sgprs = ALL_SGPRS, .has_lds = true, .has_scratch = true};
    VerifyStage stage = {.target = argv[1],
                         .kind = kind,
                         .wave = atoi(argv[3]),
                         .words = words,
                         .word_count = fread(words, sizeof *words, MOST_WORDS, stdin),
                         .resources = &resources};
    RpcError error;
    if (!verify_stage(&stage, &report, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (const VerifyFinding *finding = report.findings; finding < report.findings + report.count; finding++)
        printf("0x%x: %s: %s: %s\n", finding->offset, finding->instruction ? finding->instruction : "-", finding->rule,
               finding->detail);
    return report.count > 0;
}
