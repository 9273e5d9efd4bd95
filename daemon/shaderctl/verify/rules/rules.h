/*
 * The rules. docs/verify.md lists them by the names that their findings have.
 */
#ifndef DAEMON_SHADERCTL_VERIFY_RULES_RULES_H
#define DAEMON_SHADERCTL_VERIFY_RULES_RULES_H

#include "daemon/shaderctl/verify/flow.h"

/* These look at one instruction, whether or not a path leads to it. */
void check_operands(const Program *program, const Instruction *inst);
void check_resources(const Program *program, const Instruction *inst);
void check_clause(const Program *program, const Instruction *clause);

/* These follow every path. */
extern const Analysis wait_analysis, hazard_analysis, ending_analysis;

#endif
