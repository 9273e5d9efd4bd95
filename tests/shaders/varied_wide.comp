// A little of every wide type and every way of addressing, for the tests that damage it.
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_KHR_shader_subgroup_arithmetic : require

layout(local_size_x = 64) in;
layout(constant_id = 0) const int64_t STEP = 3l;

layout(buffer_reference) buffer Link;
layout(buffer_reference, buffer_reference_align = 8) buffer Link { Link next; uint64_t key; f16vec4 tint; int8_t tags[]; };
layout(push_constant) uniform Settings { Link head; dvec2 range; uint16_t mask; };
layout(binding = 0) buffer Totals { double real; float single; u8vec4 bytes[]; } totals[];
layout(binding = 1) uniform sampler2D textures[];

shared uint64_t most;
shared i16vec3 offsets[8];

void main()
{
    uint lane = gl_LocalInvocationIndex, choice = lane & uint(mask);
    f16vec4 tint = f16vec4(textureLod(textures[nonuniformEXT(choice)], vec2(range), 0.0));
    uint64_t key = lane;
    for (Link at = Link(uint64_t(head) + 64u * lane); uint64_t(at) != 0ul; at = at.next) {
        tint = fma(tint.yxwz, -at.tint, f16vec4(at.tags[lane]));
        key = max(key << offsets[lane & 7u].y, at.key + STEP);
    }
    offsets[lane & 7u] = i16vec3(unpack16(key));
    double real = floor(double(atomicMax(most, key)) * range.x) + subgroupAdd(sin(tint.x));
    atomicAdd(totals[nonuniformEXT(choice)].single, float(real));
    totals[1].bytes[lane] = unpack8(packFloat2x16(tint.zw)) / uint8_t(3);
    totals[0].real = real < range.y ? sqrt(real) : packDouble2x32(uvec2(lane, int64_t(real)));
}
