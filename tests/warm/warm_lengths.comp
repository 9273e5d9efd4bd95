#version 450
// Specialization decides how many descriptors the module implies.
layout(constant_id = 0) const int length = 2;
layout(binding = 0) buffer Data { uint value; } data[length];

void main()
{
    data[0].value = data[1].value;
}
