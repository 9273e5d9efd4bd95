/*
 * The front end for a driver's own commands. A capture is a MessagePack map:
 *
 *     version          1
 *     buffers          the driver's memory, each as [address, size, its bytes up to the last that is not zero]
 *     lists            the submitted command lists, each as [address, dwords]
 *     resources        where the driver has each of the job's resources; 0 for a sampler
 *     vertex_buffers   the same for its vertex buffers
 */
#ifndef TESTS_SIM_RADV_REPLAY_H
#define TESTS_SIM_RADV_REPLAY_H

#include "tests/sim/engine/gpu.h"
#include "tests/sim/host/pack.h"

enum { CAPTURE_VERSION = 1 };

/* Looks at a stage that has run, and may fail. */
typedef void StageCheck(Gpu *gpu, Stage stage);

/* Runs the capture's one dispatch or draw. Of the job it takes only the data, the framebuffer, the budget and the
 * trace. `check` may be NULL. */
bool sim_replay(Packed capture, const char *target, StageCheck *check, const SimJob *job, SimResult *result);

#endif
