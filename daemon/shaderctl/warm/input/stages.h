/*
 * Every shader stage, by its name, its bit in Vulkan and its model in SPIR-V.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_STAGES_H
#define DAEMON_SHADERCTL_WARM_INPUT_STAGES_H

#include "daemon/shaderctl/warm/pipeline.h"

typedef struct {
    const char *name;
    uint32_t bit, model;
    RpcStageKind kind; /* RPC_ANY_STAGE for one that we lack */
} StageInfo;

/* Each returns NULL if there is no such stage. */
const StageInfo *stage_named(const char *name);
const StageInfo *stage_of_bit(uint32_t bit);
const StageInfo *stage_of_model(uint32_t model);

/* Loses the pipeline if we lack the stage. */
bool stage_check(const StageInfo *stage, Pipeline *pipeline);

#endif
