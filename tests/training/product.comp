// A quantised matrix times a vector: narrow loads, bit fields, halves, unrolled loops and a reduction.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint ROWS = 2;

struct Block { f16vec2 scale; uint16_t high[2]; uint8_t nibbles[16]; };
layout(binding = 0) readonly buffer Matrix { Block blocks[]; };
layout(binding = 1) readonly buffer Vector { vec4 vector[]; };
layout(binding = 2) writeonly buffer Result { float16_t result[]; };
layout(push_constant) uniform Shape { uint columns, rows, stride, batch, repeat, offset; };

const int8_t levels[8] = {int8_t(-90), int8_t(-50), int8_t(-20), int8_t(-4), int8_t(4), int8_t(20), int8_t(50), int8_t(90)};
shared float partial[ROWS][8];

vec4 unpack(uint block, uint at)
{
    uint first = blocks[block].nibbles[at], second = blocks[block].nibbles[at + 1];
    uint high = uint(blocks[block].high[at / 8]) >> at % 8 * 2;
    return vec4(first & 15 | high << 4 & 16, (first >> 4) - 8.0, int(second & 15) - 8, levels[second >> 5]);
}

void main()
{
    uint lane = gl_LocalInvocationID.x, row = ROWS * (gl_WorkGroupID.x + gl_NumWorkGroups.x * gl_WorkGroupID.z);
    uint matrix = gl_WorkGroupID.y / repeat * batch;
    float sums[ROWS];
    [[unroll]] for (uint r = 0; r < ROWS; r++)
        sums[r] = 0;
    for (uint column = lane * 16; column < columns; column += 1024)
        [[unroll]] for (uint r = 0; r < ROWS; r++) {
            uint block = (matrix + (row + r) * stride + column) / 32;
            vec2 scale = vec2(blocks[block].scale);
            [[unroll]] for (uint i = 0; i < 4; i++) {
                vec4 x = vector[(offset + column) / 4 + i];
                sums[r] += scale.x * dot(unpack(block, column % 32 / 2 + 2 * i), x) + scale.y * (x.x + x.y + x.z + x.w);
            }
        }
    [[unroll]] for (uint r = 0; r < ROWS; r++) {
        float sum = subgroupAdd(sums[r]);
        if (gl_SubgroupInvocationID == 0)
            partial[r][gl_SubgroupID] = sum;
    }
    barrier();
    if (lane < ROWS && row + lane < rows)
        result[row + lane] = float16_t(partial[lane][0] + partial[lane][1]);
}
