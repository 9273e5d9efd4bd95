// A tiled floor from a mipmapped texture, and a ring whose facets come from derivatives and whose holes from discard.
#version 450

layout(location = 0) in vec3 world;
layout(location = 1) in vec2 uv;
layout(location = 2) flat in int is_ring;

layout(location = 0) out vec4 colour;

layout(binding = 0) uniform sampler2D tiles;
layout(push_constant) uniform Camera {
    vec3 eye;
    float aspect;
};

const vec3 SUN = vec3(-0.45, 0.75, 0.48), HAZE = vec3(0.02, 0.03, 0.06);

vec3 shade_floor(vec3 tile)
{
    float spot = 1.3 / (1 + 0.03 * dot(world.xz, world.xz));
    float shadow = smoothstep(0.5, 2.2, length(world.xz - vec2(0.5, -0.4)));
    return HAZE + tile * spot * mix(0.25, 1, shadow) * smoothstep(45, 10, length(world.xz));
}

vec3 shade_ring(vec3 normal, float rim)
{
    vec3 halfway = normalize(SUN + normalize(eye - world));
    vec3 paint = gl_FrontFacing ? vec3(0.6, 0.05, 0.03) : mix(vec3(1, 0.52, 0.1), vec3(1, 0.9, 0.7), rim);
    return paint * (0.16 + 0.85 * max(dot(normal, SUN), 0)) + paint * pow(max(dot(normal, halfway), 0), 40);
}

void main()
{
    float hole = length(fract(uv + vec2(0.5 * floor(uv.y), 0)) - 0.5) - 0.33;
    float rim = 1 - smoothstep(0.04, 0.04 + length(fwidth(uv)), hole);
    vec3 normal = normalize(cross(dFdy(world), dFdx(world)));
    vec3 tile = texture(tiles, uv).rgb;

    if (is_ring != 0 && hole < 0)
        discard;
    colour = vec4(is_ring != 0 ? shade_ring(normal, rim) : shade_floor(tile), 1);
}
