// The vertex stage of a test that has none of its own. It gives a corner's value at each of six locations.
#version 450

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 value;
layout(location = 0) out vec4 copies[6];

void main()
{
    gl_Position = position;
    copies = vec4[](value, value, value, value, value, value);
}
