/* Instruction selection, the only pass that sees both IRs. */
#ifndef CODEGEN_SELECT_SELECT_H
#define CODEGEN_SELECT_SELECT_H

#include "codegen/analysis/analysis.h"
#include "codegen/machine/mir.h"

void select_program(const Shader *shader, const Analysis *analysis, bool preloads, Program *program);

#endif
