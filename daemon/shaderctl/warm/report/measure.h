/*
 * The figures of a compiled shader that bear on its speed.
 */
#ifndef DAEMON_SHADERCTL_WARM_REPORT_MEASURE_H
#define DAEMON_SHADERCTL_WARM_REPORT_MEASURE_H

#include "protocol/params.h"

typedef struct {
    RpcStageKind kind;
    uint32_t wave, vgprs, sgprs, lds_bytes, scratch_bytes;
    uint32_t instructions, vector_alu, scalar_alu, memory;
    uint32_t scratch_accesses, lane_writes; /* where spilled VGPRs and SGPRs go */
    uint32_t occupancy;                     /* in waves a SIMD */
    uint32_t vgprs_for_more;                /* the most that allow another wave; 0 if fewer would not */
    uint32_t occupancy_without_lds;
} Measures;

/* Takes a result's frame. Returns how many shaders it has, and 0 after an error. */
size_t measure_binary(const uint8_t *frame, size_t size, Measures shaders[RPC_MAX_STAGES], RpcError *error);

#endif
