#version 450
// A push constant that is chosen at run time comes from the spill table.
layout(push_constant) uniform Push { uint words[64]; };
layout(set = 2, binding = 0) uniform Choice { uint choice; };
layout(location = 0) flat in uint base;
layout(location = 0) out uvec4 colour;

void main()
{
    colour = uvec4(base, words[choice], choice, 0);
}
