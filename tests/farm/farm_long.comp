// Compiles to more than the smallest payload that a broker may have, even compressed.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint values[]; };

// The constants fold to a stream of literals that do not repeat.
#define STEP seed = (seed ^ (seed >> 13)) * 2654435761u + 1u; x = (x ^ seed) * (x + (seed * 40503u));
#define FOUR(steps) steps steps steps steps

void main()
{
    uint x = values[gl_GlobalInvocationID.x], seed = 1u;
    FOUR(FOUR(FOUR(FOUR(FOUR(FOUR(STEP STEP))))))
    values[gl_GlobalInvocationID.x] = x;
}
