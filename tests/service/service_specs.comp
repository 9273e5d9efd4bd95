#version 450
// Id 4 belongs to two constants, whose defaults differ.
layout(local_size_x_id = 4) in;
layout(constant_id = 0) const uint count = 7;
layout(constant_id = 1) const bool enabled = false;
layout(constant_id = 2) const int offset = -1;
layout(constant_id = 3) const float scale = 1.5;
layout(constant_id = 4) const uint width = 8;
layout(binding = 0) buffer Data { float values[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    values[i + width] = values[i + count] * scale + float(offset);
    if (enabled)
        values[i] = 0.0;
}
