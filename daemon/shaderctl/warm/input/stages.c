#include "daemon/shaderctl/warm/input/stages.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

static const StageInfo stages[] = {
    {"vertex", 0x1, SpvExecutionModelVertex, RPC_VERTEX},
    {"tessellation_control", 0x2, SpvExecutionModelTessellationControl, RPC_ANY_STAGE},
    {"tessellation_evaluation", 0x4, SpvExecutionModelTessellationEvaluation, RPC_ANY_STAGE},
    {"geometry", 0x8, SpvExecutionModelGeometry, RPC_ANY_STAGE},
    {"fragment", 0x10, SpvExecutionModelFragment, RPC_FRAGMENT},
    {"compute", 0x20, SpvExecutionModelGLCompute, RPC_COMPUTE},
    {"task", 0x40, SpvExecutionModelTaskEXT, RPC_ANY_STAGE},
    {"task", 0x40, SpvExecutionModelTaskNV, RPC_ANY_STAGE},
    {"mesh", 0x80, SpvExecutionModelMeshEXT, RPC_ANY_STAGE},
    {"mesh", 0x80, SpvExecutionModelMeshNV, RPC_ANY_STAGE},
    {"raygen", 0x100, SpvExecutionModelRayGenerationKHR, RPC_ANY_STAGE},
    {"any_hit", 0x200, SpvExecutionModelAnyHitKHR, RPC_ANY_STAGE},
    {"closest_hit", 0x400, SpvExecutionModelClosestHitKHR, RPC_ANY_STAGE},
    {"miss", 0x800, SpvExecutionModelMissKHR, RPC_ANY_STAGE},
    {"intersection", 0x1000, SpvExecutionModelIntersectionKHR, RPC_ANY_STAGE},
    {"callable", 0x2000, SpvExecutionModelCallableKHR, RPC_ANY_STAGE},
    {"kernel", 0, SpvExecutionModelKernel, RPC_ANY_STAGE},
};
static const StageInfo *const end = stages + sizeof stages / sizeof *stages;

const StageInfo *stage_named(const char *name)
{
    for (const StageInfo *stage = stages; stage < end; stage++)
        if (strcmp(stage->name, name) == 0)
            return stage;
    return NULL;
}

const StageInfo *stage_of_bit(uint32_t bit)
{
    for (const StageInfo *stage = stages; bit && stage < end; stage++)
        if (stage->bit == bit)
            return stage;
    return NULL;
}

const StageInfo *stage_of_model(uint32_t model)
{
    for (const StageInfo *stage = stages; stage < end; stage++)
        if (stage->model == model)
            return stage;
    return NULL;
}

bool stage_check(const StageInfo *stage, Pipeline *pipeline)
{
    return stage->kind != RPC_ANY_STAGE ||
           pipeline_lose(pipeline, RPC_UNSUPPORTED, "the stage \"%s\" is not supported", stage->name);
}
