/* Compiles a module to text, and looks for lines in that. */
#ifndef TESTS_CODEGEN_EMIT_H
#define TESTS_CODEGEN_EMIT_H

#include "codegen/compile.h"
#include "tests/shaders/harness/tools.h"

/* For gfx1030 unless the request says otherwise, with the validators on. */
Bytes emit_text(Bytes module, CodegenRequest request, const CodegenSpec *specs, size_t spec_count);

/*
 * Each pattern is an extended regular expression, whose dot stays within a line. One after a ! must be absent. The list
 * ends in NULL. Frees the text.
 */
void expect_lines(Bytes text, const char *const *patterns);
#define EXPECT_LINES(text, ...) expect_lines(text, (const char *const[]){__VA_ARGS__, NULL})

#endif
