/* Assembles with LLVM, and compares the checker's findings with a table. Any failure here fails the test. */
#ifndef TESTS_VERIFY_SUITE_HARNESS_H
#define TESTS_VERIFY_SUITE_HARNESS_H

#include "daemon/shaderctl/verify/verify.h"
#include "protocol/buffer.h"

#include <criterion/criterion.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
    const char *source;   /* instructions between semicolons; an s_endpgm follows them */
    const char *findings; /* as harness_summary gives them */
} Case;

/* Checks each case as the code of such a stage. */
void harness_check(VerifyStage stage, const Case *cases, size_t count);

#define CHECK(stage, ...) \
    harness_check(stage, (const Case[])__VA_ARGS__, sizeof((const Case[])__VA_ARGS__) / sizeof(Case))

VerifyStage harness_stage(const char *target, VerifyKind kind, unsigned wave);

typedef struct {
    char text[1024];
} Line;

/* Such as "vmcnt v_add_f32, padding": each rule, with its instruction if it has one. */
Line harness_summary(const VerifyReport *report);

__attribute__((format(printf, 2, 3))) void harness_print(Buffer *text, const char *format, ...);

/* The running test's files are in a folder of its own, and stay there for whoever hunts a failure. */
void harness_write(const char *name, const void *data, size_t size);

/* A zero byte follows the contents. */
Buffer harness_read(const char *name);

/* Runs a shell command in that folder, and returns its exit status. */
__attribute__((format(printf, 1, 2))) int harness_run(const char *format, ...);

/* Seeded by its argument. */
uint32_t harness_random(uint64_t *state);

#endif
