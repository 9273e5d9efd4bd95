// An operation on tensors of any shape: index arithmetic with division, a tree in shared memory, and a device address.
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

layout(local_size_x = 128) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Counter { uint count; };
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) readonly buffer Other { float other[]; };
layout(binding = 2) buffer Target { float target[]; };
layout(push_constant) uniform Shape { uvec4 size, source_step, other_step, target_step; uint64_t counters; uint total, mode; float bias; };

shared float tree[128];

uint place(uint index, uvec4 step)
{
    uint w = index / (size.x * size.y * size.z), rest = index - w * size.x * size.y * size.z;
    uint z = rest / (size.x * size.y), y = (rest - z * size.x * size.y) / size.x;
    return w * step.w + z * step.z + y * step.y + index % size.x * step.x;
}

float activate(float x)
{
    switch (mode) {
    case 0: return max(x, 0);
    case 1: return x / (1 + exp(-x));
    default: return 0.5 * x * (1 + tanh(0.79788 * (x + 0.044715 * x * x * x)));
    }
}

void main()
{
    uint lane = gl_LocalInvocationID.x, index = gl_GlobalInvocationID.z * 262144 + gl_GlobalInvocationID.y * 512 + gl_GlobalInvocationID.x;
    float squares = 0;
    for (uint i = 0; i < 2; i++, index += 128) {
        if (index >= total)
            continue;
        float x = activate(source[place(index, source_step)] * other[place(index, other_step)] + bias);
        target[place(index, target_step)] = x;
        squares += x * x;
    }
    tree[lane] = squares;
    barrier();
    for (int half_size = 64; half_size > 0; half_size >>= 1) {
        if (lane < half_size)
            tree[lane] += tree[lane + half_size];
        barrier();
    }
    if (lane == 0 && inversesqrt(tree[0]) < bias)
        atomicAdd(Counter(counters + 4 * gl_WorkGroupID.x).count, 1);
}
