// The fragment stage of a test that has none of its own. It copies each location to that target.
#version 450

layout(location = 0) flat in uvec4 given[8];
layout(location = 0) out uvec4 targets[8];

void main()
{
    targets = given;
}
