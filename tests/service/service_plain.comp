#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 1) buffer Data { uint values[]; };

void main()
{
    for (uint i = 0; i < values[0]; i++)
        if (values[i] > 3)
            values[gl_GlobalInvocationID.x] += i * 7;
}
