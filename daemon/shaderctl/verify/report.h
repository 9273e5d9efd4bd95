#ifndef DAEMON_SHADERCTL_VERIFY_REPORT_H
#define DAEMON_SHADERCTL_VERIFY_REPORT_H

#include "daemon/shaderctl/verify/isa/instruction.h"
#include "daemon/shaderctl/verify/verify.h"

typedef struct {
    VerifyReport *report;
    VerifyKind stage;
} Reporter;

/* An instruction breaks a rule once, in however many operands. `inst` is NULL for a fault in the description. */
__attribute__((format(printf, 4, 5))) void report(const Reporter *reporter, const Instruction *inst, const char *rule,
                                                  const char *format, ...);

typedef struct {
    char text[16];
} RegisterName;

RegisterName report_register(unsigned reg);

#endif
