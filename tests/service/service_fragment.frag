#version 450
layout(constant_id = 0) const float gain = 1.5;
layout(constant_id = 1) const bool cut_out = false;
layout(set = 0, binding = 1) uniform sampler2D picture;
layout(push_constant) uniform Push { float threshold; };
layout(location = 0) in vec4 tint;
layout(location = 1) in vec2 coordinate;
layout(location = 0) out vec4 result;

void main()
{
    result = texture(picture, coordinate) * tint * gain + threshold;
    if (cut_out && result.a < threshold)
        discard;
}
