#version 450
// Inlines to 16,384 steps, so that a test has time to catch a worker in the act.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float values[]; };

#define FOUR_TIMES(outer, inner) float outer(float x) { return inner(inner(inner(inner(x)))); }

float step0(float x) { return sin(x) * x + cos(x + 1.0) / (x + 2.0); }
FOUR_TIMES(step1, step0)
FOUR_TIMES(step2, step1)
FOUR_TIMES(step3, step2)
FOUR_TIMES(step4, step3)
FOUR_TIMES(step5, step4)
FOUR_TIMES(step6, step5)
FOUR_TIMES(step7, step6)

void main()
{
    values[gl_GlobalInvocationID.x] = step7(values[gl_GlobalInvocationID.x]);
}
