#version 450
// Uses each part of the argument block, LDS, and scratch.
layout(local_size_x = 8, local_size_y = 2) in;
layout(constant_id = 0) const uint gain = 1;
layout(set = 0, binding = 2) readonly buffer Inputs { uint values[]; } inputs[2];
layout(set = 0, binding = 3) uniform usamplerBuffer texels;
layout(set = 1, binding = 0) uniform Bias { uint bias; };
layout(set = 3, binding = 1) writeonly buffer Outputs { uint results[]; };
layout(push_constant) uniform Push { uint addend; uint pick; };
shared uint mirror[200];

void main()
{
    uint lane = gl_LocalInvocationIndex, i = gl_WorkGroupID.x * 16 + lane;
    uint table[300];
    for (uint k = 0; k <= pick; k++)
        table[k] = k * lane;

    mirror[lane + 180] = inputs[1].values[i];
    barrier();
    results[i] = mirror[195 - lane] * gain + table[pick - lane] + texelFetch(texels, int(lane)).x + bias + addend +
                 gl_NumWorkGroups.x + inputs[1].values.length();
}
