// A little of every feature in a small module, for the tests that damage it.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x_id = 0, local_size_y = 4) in;
layout(constant_id = 1) const int LENGTH = 3;

struct Item {
    vec3 position;
    uint tags[2];
};
layout(binding = 0, row_major) uniform Scene { mat3 turn; Item first; };
layout(binding = 1) buffer Items { uint count; Item items[]; };
layout(set = 1, binding = 0) uniform sampler2DArrayShadow shadows[2];
layout(set = 1, binding = 1) uniform textureCube sky;
layout(set = 1, binding = 2) uniform sampler smooth_sampler;
layout(set = 1, binding = 3, r32ui) uniform uimage2D heat;
layout(push_constant) uniform Push { uint rounds; float weights[4]; };
shared uint cells[LENGTH * 8];

uint search(inout uint list[4], uint key)
{
    for (uint i = 0; i < rounds; i++) {
        switch (list[i & 3]++ % 4) {
        case 0: continue;
        case 1: key ^= i;
        case 2: key /= 3; break;
        default: return i;
        }
        if (key == 0)
            break;
    }
    return key;
}

void main()
{
    uint id = gl_GlobalInvocationID.x, list[4] = {1, 2, id, 4};
    Item item = first;
    if (id < items.length())
        item = items[id];
    cells[gl_LocalInvocationIndex] = search(list, item.tags[id & 1]);
    barrier();
    vec3 p = normalize(inverse(turn) * item.position) * weights[id & 3];
    item.position = textureLod(samplerCube(sky, smooth_sampler), p, 1.0).xzy +
                    textureGatherOffset(shadows[rounds & 1], p, 0.5, ivec2(1, -1)).xyz;
    item.tags[0] = subgroupExclusiveAdd(cells[0]) + subgroupClusteredMax(id, 4) + subgroupShuffle(id, list[1]);
    if (subgroupElect())
        item.tags[1] = imageAtomicMax(heat, imageSize(heat) / 2, subgroupBallot(p.x > 0.0).x);
    items[atomicAdd(count, 1)] = item;
}
