#version 450
// Every kind of descriptor that a compute shader can imply, with arrays, an alias and one that is unused.
layout(binding = 0) buffer Floats { vec4 floats[]; };
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) uniform Unused { vec4 unused; };
layout(binding = 3) uniform sampler2D pictures[3];
layout(set = 2, binding = 0) uniform texture2D plain;
layout(set = 2, binding = 1) uniform sampler filtering;
layout(set = 2, binding = 2, rgba8) uniform image2D canvas;
layout(set = 2, binding = 3) uniform samplerBuffer texels;
layout(set = 2, binding = 4, r32f) uniform imageBuffer cells;

void main()
{
    floats[0] = textureLod(pictures[words[9]], vec2(0), 0) + textureLod(sampler2D(plain, filtering), vec2(0), 0) +
                imageLoad(canvas, ivec2(0)) + texelFetch(texels, 0) + imageLoad(cells, 0);
}
