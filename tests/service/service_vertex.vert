#version 450
// Id 0 is an integer here, and a float in service_fragment.frag.
layout(constant_id = 0) const int shift = 1;
layout(set = 0, binding = 0) uniform Camera { mat4 transform; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec4 tint;
layout(location = 1) out vec2 coordinate;
layout(location = 2) out float unread;

void main()
{
    gl_Position = transform * vec4(position, 1.0);
    gl_PointSize = position.z;
    tint = colour * float(gl_VertexIndex << shift);
    coordinate = position.xy;
    unread = sqrt(position.x);
}
