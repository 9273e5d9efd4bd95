/* The front end: SPIR-V in, optimised IR out. */
#ifndef CODEGEN_SPIRV_SPIRV_H
#define CODEGEN_SPIRV_SPIRV_H

#include "codegen/graphics/graphics.h"

enum { MAX_STAGES = 2 };

/* Fills a Stage for each settled request, but for its exports. A state without a layout gets that of the modules. */
void spirv_translate(Context *context, const CodegenStage *requests, Stage *stages, size_t count, PipelineState *state);

bool spirv_has_capability(uint32_t capability);

#endif
