// The frame of every GLSL test. The harness puts the test's declarations and body in place of the two marks.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_shader_image_load_formatted : require

// Lets a file be both C and GLSL.
#define static

struct Operands {
    uvec4 integers;
    vec4 floats;
};
layout(set = 7, binding = 0) readonly buffer Rows { Operands rows[]; };
layout(set = 7, binding = 1) writeonly buffer Results { uint results[]; };

layout(constant_id = 100) const uint MODE = 0u;
layout(constant_id = 101) const uint FIXED_A = 0u;
layout(constant_id = 102) const uint FIXED_B = 0u;
layout(constant_id = 103) const uint FIXED_C = 0u;
layout(constant_id = 104) const uint FIXED_D = 0u;
layout(constant_id = 105) const float FIXED_X = 0.0;
layout(constant_id = 106) const float FIXED_Y = 0.0;
layout(constant_id = 107) const float FIXED_Z = 0.0;
layout(constant_id = 108) const float FIXED_W = 0.0;

@declarations

void main()
{
    uint group = gl_WorkGroupID.x + gl_NumWorkGroups.x * (gl_WorkGroupID.y + gl_NumWorkGroups.y * gl_WorkGroupID.z);
    uint local = gl_LocalInvocationIndex, id = group * GROUP_SIZE + local, base = id * SLOT_COUNT;
    uint a = FIXED_A, b = FIXED_B, c = FIXED_C, d = FIXED_D;
    float x = FIXED_X, y = FIXED_Y, z = FIXED_Z, w = FIXED_W;
    if (MODE != 2u) {
        uint row = MODE == 0u ? id : group;
        a = rows[row].integers.x, b = rows[row].integers.y, c = rows[row].integers.z, d = rows[row].integers.w;
        x = rows[row].floats.x, y = rows[row].floats.y, z = rows[row].floats.z, w = rows[row].floats.w;
    }
@body
}
