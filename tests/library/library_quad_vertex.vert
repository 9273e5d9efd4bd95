#version 450
layout(push_constant) uniform Push { uint words[64]; };
layout(location = 0) in vec2 position;
layout(location = 0) flat out uint base;

void main()
{
    gl_Position = vec4(position, 0.0, 1.0);
    base = words[1] + uint(gl_InstanceIndex);
}
