/* A dispatch. Workgroups run one after another, and the order of their waves reverses with each. */
#include "tests/sim/engine/gpu.h"

enum { MAX_GROUP_SIZE = 1024 };

typedef struct {
    Crew *crew;
    uint32_t rsrc2, size[3], id[3];
    unsigned lanes, wave_count, local_ids;
    bool packs_ids;
} Dispatch;

static void start_wave(const Dispatch *dispatch, Wave *wave)
{
    unsigned first = wave->index * wave->size, lane_count = (unsigned)least(wave->size, dispatch->lanes - first);
    uint32_t *next = sim_start_wave(dispatch->crew, wave, low_bits(lane_count), 0);

    for (unsigned axis = 0; axis < 3; axis++)
        if (bit(dispatch->rsrc2, 7 + axis))
            *next++ = dispatch->id[axis];
    if (bit(dispatch->rsrc2, 10)) {
        /* Bits [16:6] serve ordered append, and keep their junk. */
        *next = (*next & 0x1ffc0) | dispatch->wave_count | wave->index << 20 | (uint32_t)(wave->index == 0) << 31;
        next++;
    }
    if (dispatch->crew->gets_scratch_offset)
        *next = sim_scratch_offset(wave);

    for (unsigned lane = 0; lane < lane_count; lane++)
        for (unsigned axis = 0, rest = first + lane; axis < dispatch->local_ids; axis++) {
            if (dispatch->packs_ids && axis > 0)
                wave->vgprs[0][lane] |= rest % dispatch->size[axis] << 10 * axis;
            else
                wave->vgprs[axis][lane] = rest % dispatch->size[axis];
            rest /= dispatch->size[axis];
        }
}

static void run_group(Gpu *gpu, const Dispatch *dispatch)
{
    const uint32_t *id = dispatch->id;
    snprintf(gpu->group_name, sizeof gpu->group_name, "workgroup %u,%u,%u", id[0], id[1], id[2]);
    for (unsigned i = 0; i < dispatch->wave_count; i++)
        start_wave(dispatch, &dispatch->crew->waves[i]);
    sim_run_crew(dispatch->crew, dispatch->wave_count, (id[0] ^ id[1] ^ id[2]) & 1);
}

void sim_dispatch(Gpu *gpu, const uint32_t groups[3])
{
    unsigned wave_size = sim_wave_size(gpu, STAGE_COMPUTE);
    Dispatch dispatch = {.rsrc2 = sim_get(&gpu->registers, COMPUTE_PGM_RSRC2)};
    uint64_t lanes = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        dispatch.size[axis] = field(sim_get_at(&gpu->registers, COMPUTE_NUM_THREAD_X, axis), 15, 0);
        lanes *= dispatch.size[axis];
    }
    if (lanes == 0 || lanes > MAX_GROUP_SIZE)
        sim_fail(&gpu->machine, "the workgroup is empty or too large");
    dispatch.lanes = (unsigned)lanes;
    dispatch.wave_count = (dispatch.lanes + wave_size - 1) / wave_size;
    dispatch.local_ids = (unsigned)least(field(dispatch.rsrc2, 12, 11) + 1, 3);
    dispatch.packs_ids = sim_features(&gpu->machine)->packs_local_ids;
    dispatch.crew = sim_create_crew(gpu, STAGE_COMPUTE, dispatch.lanes, dispatch.packs_ids ? 1 : dispatch.local_ids);

    uint32_t *id = dispatch.id;
    if (groups[0] == 0 || groups[1] == 0)
        return;
    for (id[2] = 0; id[2] < groups[2]; id[2]++)
        for (id[1] = 0; id[1] < groups[1]; id[1]++)
            for (id[0] = 0; id[0] < groups[0]; id[0]++)
                run_group(gpu, &dispatch);
}
