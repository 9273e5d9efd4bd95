#version 450
// Constants of other widths than 32 bits. Only the module's head is read; it is never compiled.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const int16_t narrow = -2s;
layout(constant_id = 1) const uint64_t wide = 0x100000002ul;
layout(constant_id = 2) const double precise_value = 0.5lf;
layout(binding = 0) buffer Data { double value; };

void main()
{
    value = double(narrow) + double(wide) + precise_value;
}
