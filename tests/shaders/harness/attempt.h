/* For tests of input that the compiler may refuse. */
#ifndef TESTS_SHADERS_HARNESS_ATTEMPT_H
#define TESTS_SHADERS_HARNESS_ATTEMPT_H

#include "tests/shaders/harness/script.h"
#include "tests/shaders/harness/tools.h"

/* Compiles one stage with the validators on, and asserts that any failure has a printable message. */
CodegenResult attempt_compile(Codegen *codegen, CodegenRequest request, CodegenStage stage);

CodegenStage attempt_stage(Bytes module);

#endif
