// Physically based shading, with a sun, a shadow map, point lights and fog.
#version 450

struct Light { vec4 position, colour, cone; };
layout(set = 0, binding = 0) uniform Frame {
    mat4 view_projection, light_from_world;
    vec4 eye, sun, sun_colour, fog, viewport, harmonics[4];
    float time, exposure;
    uint light_count;
} frame;
layout(set = 0, binding = 1) uniform Lights { Light lights[128]; };
layout(set = 0, binding = 2) uniform sampler2DArrayShadow shadows;
layout(set = 0, binding = 3) uniform samplerCube sky;
layout(set = 2, binding = 0) uniform Material { vec4 base, emission; float rough, metal, cutoff; int mapped; } material;
layout(set = 2, binding = 1) uniform sampler2D base_map;
layout(set = 2, binding = 2) uniform sampler2D normal_map;
layout(set = 2, binding = 3) uniform sampler2D rough_map;

layout(location = 0) in vec4 world;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec4 uv;
layout(location = 4) in vec4 tint;
layout(location = 5) in vec4 in_light;
layout(location = 0) out vec4 colour;

struct Surface { vec3 diffuse, specular; float rough, alpha; };
vec3 facing, to_eye;

float saturate(float x) { return clamp(x, 0, 1); }
float square(float x) { return x * x; }
vec3 fresnel(vec3 head_on, float cosine) { return head_on + (1 - head_on) * pow(1 - cosine, 5); }
float facets(float rough, float cosine) { return square(rough / (1 + square(cosine) * (square(rough) - 1))) / 3.14159; }
float visibility(float rough, float a, float b) { return 0.5 / max(mix(2 * a * b, a + b, rough), 1e-5); }

void describe(out Surface s)
{
    vec4 base = material.base * tint * texture(base_map, uv.xy);
    if (base.a < material.cutoff)
        discard;
    vec2 factors = texture(rough_map, uv.xy, frame.viewport.w).gb;
    float metal = material.metal * factors.y;
    s.diffuse = base.rgb * (1 - metal);
    s.specular = mix(vec3(0.04), base.rgb, metal);
    s.rough = square(clamp(material.rough * factors.x, 0.045, 1));
    s.alpha = base.a;

    facing = normalize(gl_FrontFacing ? normal : -normal);
    if (material.mapped > 0) {
        mat3 basis = mat3(tangent.xyz, cross(facing, tangent.xyz) * tangent.w, facing);
        facing = normalize(basis * (texture(normal_map, uv.zw).xyz * 2 - 1));
    }
    s.rough = min(s.rough + dot(fwidth(facing), vec3(0.1)), 1);
    to_eye = normalize(frame.eye.xyz - world.xyz);
}

vec3 lit(Surface s, vec3 to_light, vec3 radiance)
{
    vec3 halfway = normalize(to_eye + to_light);
    float slope = saturate(dot(facing, to_light));
    if (slope <= 0)
        return vec3(0);
    float gloss = facets(s.rough, saturate(dot(facing, halfway))) * visibility(s.rough, abs(dot(facing, to_eye)), slope);
    return (s.diffuse / 3.14159 + gloss * fresnel(s.specular, saturate(dot(to_light, halfway)))) * radiance * slope;
}

float sunlight()
{
    vec3 at = in_light.xyz / in_light.w;
    vec2 texel = 1.0 / vec2(textureSize(base_map, 0));
    float sum = 0;
    for (int i = 0; i < 4; i++)
        sum += texture(shadows, vec4(at.xy + texel * vec2(i & 1, i >> 1), 0, at.z));
    return sum / 4;
}

void main()
{
    Surface s;
    describe(s);
    vec3 sum = lit(s, frame.sun.xyz, frame.sun_colour.rgb * sunlight());
    for (uint i = 0; i < frame.light_count; i++) {
        Light light = lights[i];
        vec3 way = light.position.xyz - world.xyz;
        float reach = square(saturate(1 - square(dot(way, way) * light.position.w))) / max(dot(way, way), 1e-4);
        if (reach > 0 && light.colour.a != 0)
            sum += lit(s, normalize(way), light.colour.rgb * reach * smoothstep(light.cone.w, 1, dot(light.cone.xyz, way)));
    }
    vec3 ambient = frame.harmonics[0].rgb + frame.harmonics[1].rgb * facing.y + frame.harmonics[2].rgb * facing.z;
    sum += s.diffuse * max(ambient, 0) + s.specular * textureLod(sky, reflect(-to_eye, facing), s.rough * 5).rgb;
    sum = mix(frame.fog.rgb, sum + material.emission.rgb, exp(-frame.fog.a * distance(frame.eye.xyz, world.xyz)));
    colour = vec4(sum * frame.exposure, s.alpha);
}
