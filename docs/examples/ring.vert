// Bends one square grid into a floor (instance 0) and into a ring (instance 1).
#version 450

layout(location = 0) in vec2 grid;

layout(location = 0) out vec3 world;
layout(location = 1) out vec2 uv;
layout(location = 2) flat out int is_ring;

layout(push_constant) uniform Camera {
    vec3 eye;
    float aspect;
};

const float TAU = 6.2831853;
const mat3 TILT = mat3(0.94, 0.34, 0, -0.2, 0.56, 0.8, 0.27, -0.75, 0.6);

vec3 ring(vec2 angle)
{
    float radius = 1.05 + 0.42 * cos(angle.y);
    return vec3(0, 1.45, 0) + TILT * vec3(radius * cos(angle.x), 0.42 * sin(angle.y), radius * sin(angle.x));
}

void main()
{
    is_ring = gl_InstanceIndex;
    world = is_ring != 0 ? ring(TAU * grid) : vec3(grid.x - 0.5, 0, grid.y - 0.9) * 90;
    uv = is_ring != 0 ? grid * vec2(18, 8) : mat2(0.4, 0.25, -0.25, 0.4) * world.xz;

    vec3 forward = normalize(vec3(0, 1.2, 0) - eye), right = normalize(cross(forward, vec3(0, 1, 0)));
    vec3 view = (world - eye) * mat3(right, cross(forward, right), forward);
    gl_Position = vec4(2.8 * view.x / aspect, 2.8 * view.y, view.z - 0.5, view.z);
}
