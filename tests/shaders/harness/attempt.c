/* Compiles input that may be bad. */
#include "tests/shaders/harness/attempt.h"

#include <stdlib.h>

/* Passes an exact copy, so that a sanitizer sees any read past the end. */
CodegenResult attempt_compile(Codegen *codegen, CodegenRequest request, CodegenStage stage)
{
    void *copy = malloc(stage.spirv_size ? stage.spirv_size : 1);
    cr_assert(copy);
    stage.spirv = memcpy(copy, stage.spirv, stage.spirv_size);
    request.target = request.target ? request.target : "gfx1030";
    request.stages = &stage;
    request.stage_count = 1;
    request.debug.validate = true;
    CodegenResult result;
    CodegenStatus status = codegen_compile(codegen, &request, &result);
    free(copy);

    bool printable = status == CODEGEN_OK || result.message[0];
    for (const char *at = result.message; status != CODEGEN_OK && *at; at++)
        printable &= *at >= ' ' && *at <= '~';
    cr_assert(status == result.status && printable, "status %d, then %d: \"%s\"", status, result.status,
              result.message);
    return result;
}

CodegenStage attempt_stage(Bytes module)
{
    return (CodegenStage){module.data, .spirv_size = module.size};
}
