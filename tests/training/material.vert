// A skinned mesh, as an engine's material system would write it: many small functions, and structs passed around.
#version 450

struct Object { mat4 model; mat3 normals; uvec4 flags; vec4 morph; };
layout(set = 0, binding = 0) uniform Frame {
    mat4 view_projection, light_from_world;
    vec4 eye, sun, sun_colour, fog, viewport, harmonics[4];
    float time, exposure;
    uint light_count;
} frame;
layout(set = 1, binding = 0) uniform Objects { Object objects[64]; };
layout(set = 1, binding = 1) uniform Bones { mat3x4 bones[256]; };

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 orientation;
layout(location = 2) in vec2 uv;
layout(location = 3) in uvec4 joints;
layout(location = 4) in vec4 weights;
layout(location = 5) in vec4 tint;

layout(location = 0) out vec4 out_world;
layout(location = 1) out vec3 out_normal;
layout(location = 2) out vec4 out_tangent;
layout(location = 3) out vec4 out_uv;
layout(location = 4) out vec4 out_tint;
layout(location = 5) out vec4 out_in_light;
layout(location = 6) flat out int out_instance;

struct Vertex { vec4 world; vec3 normal, tangent; vec2 uv; };

vec3 rotate(vec4 q, vec3 v) { return v + 2 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
vec3 by_bone(vec4 v, uint joint) { return v * bones[joint]; }
bool has_flag(uint flags, uint bit) { return (flags & bit) != 0; }

vec3 skin(vec4 v)
{
    return by_bone(v, joints.x) * weights.x + by_bone(v, joints.y) * weights.y + by_bone(v, joints.z) * weights.z +
           by_bone(v, joints.w) * weights.w;
}

void start(out Vertex v)
{
    v.world = position;
    v.normal = rotate(orientation, vec3(0, 0, 1));
    v.tangent = rotate(orientation, vec3(1, 0, 0));
    v.uv = vec2(uv.x, 1 - uv.y);
}

void main()
{
    Vertex v;
    start(v);
    Object object = objects[gl_InstanceIndex];
    if (has_flag(object.flags.x, 1)) {
        v.world.xyz = skin(v.world);
        v.normal = skin(vec4(v.normal, 0));
    }
    v.world = object.model * v.world;
    out_world = v.world;
    out_normal = object.normals * v.normal;
    out_tangent = vec4(object.normals * v.tangent, sign(orientation.w));
    out_uv = vec4(v.uv, v.uv * 4 + frame.time);
    out_tint = tint;
    out_in_light = frame.light_from_world * vec4(v.world.xyz + out_normal * 0.01, 1);
    out_instance = gl_InstanceIndex;
    gl_Position = frame.view_projection * v.world;
    gl_Position.y = -gl_Position.y;
}
