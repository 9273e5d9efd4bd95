#version 450
// Four workgroups of two waves fill the 128 KiB of LDS that four SIMDs share, and the local array needs scratch.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint values[]; };
shared uint tile[8192];

void main()
{
    uint i = gl_LocalInvocationIndex, counts[300];
    for (uint k = 0; k < values[0]; k++)
        counts[values[k] % 300] = k;
    tile[values[i]] = counts[i];
    barrier();
    values[i] = tile[i];
}
