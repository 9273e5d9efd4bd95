/* Where a fragment shader's inputs are evaluated, with one sample a pixel and with several. */
#include "tests/graphics/harness/probe.h"

static const char inputs[] = "layout(location = 0) in vec4 smoothed;\n"
                             "layout(location = 1) noperspective in vec4 linear;\n"
                             "layout(location = 2) flat in vec4 provoking;\n"
                             "layout(location = 3) centroid in vec4 inside;\n"
                             "layout(location = 4) centroid noperspective in vec4 linear_inside;\n"
                             "#define X int(gl_FragCoord.x)\n"
                             "#define Y int(gl_FragCoord.y)\n"
                             "layout(push_constant) uniform Push { int samples; };\n";

static const SimLocation odd_locations[] = {{-8, 7}, {7, -8}, {0, 3}, {-5, -1}, {2, 2}, {-1, -7}, {6, 5}, {-3, 4}};

/* The count is given, dynamic or unknown; the locations are standard or dynamic. */
static void check_each_count(Probe *p, uint32_t least, bool needs_count)
{
    Draw *d = p->d;
    triangle_set_slanted(d);
    for (uint32_t samples = least; samples <= SIM_MAX_SAMPLES; samples *= 2)
        for (unsigned way = 0; way < (needs_count ? 2U : 4U); way++) {
            snprintf(d->label, sizeof d->label, "%u samples, way %u", samples, way);
            draw_set_samples(d, d->push.u[0] = samples);
            d->sim.sample_locations = way % 2 && samples > 1 ? odd_locations : NULL;
            d->state.dynamic = way == 1 ? CODEGEN_DYNAMIC_SAMPLE_LOCATIONS : way == 2 ? CODEGEN_DYNAMIC_SAMPLES : 0;
            d->state.samples = way == 2 ? 1 : way == 3 ? 0 : samples;
            probe_check(p);
        }
}

static Point sample_place(const Probe *p, unsigned sample)
{
    return triangle_sample_place(p->d, p->x, p->y, sample % p->d->sim.samples);
}

/* Vulkan allows any covered place in a partly covered pixel. The simulator takes the first covered sample. */
static Point centroid(const Probe *p)
{
    unsigned coverage = triangle_coverage(p->d, p->x, p->y);
    return coverage && coverage != (1U << p->d->sim.samples) - 1 ? sample_place(p, __builtin_ctz(coverage)) : p->centre;
}

static void once_a_pixel(Probe *p)
{
    Interpolated centre = triangle_at(p->d, p->centre), inside = triangle_at(p->d, centroid(p));
    EXPECT(p, "smoothed", XYZW(centre.smooth));
    EXPECT(p, "linear", XYZW(centre.linear));
    EXPECT(p, "provoking", XYZW(p->d->corners[0].value));
    EXPECT(p, "inside.xy, linear_inside.xy", XY(inside.smooth), XY(inside.linear));
    EXPECT(p, "gl_FragCoord", p->centre.x, p->centre.y, centre.depth, centre.inverse_w);
    EXPECT_INT(p, "gl_SampleMaskIn[0], gl_HelperInvocation, gl_FrontFacing", triangle_coverage(p->d, p->x, p->y), 0, 1);

    Interpolated left = triangle_at(p->d, (Point){(p->x & ~1U) + 0.5, p->centre.y});
    Interpolated right = triangle_at(p->d, (Point){(p->x | 1) + 0.5, p->centre.y});
    EXPECT(p, "dFdxFine(smoothed.x), dFdxFine(linear.x), dFdy(gl_FragCoord.y), fwidth(provoking.x)",
           right.smooth[0] - left.smooth[0], right.linear[0] - left.linear[0], 1, 0);
}

Test(interpolation, each_mode_once_a_pixel)
{
    Probe p = probe_new(draw_new(NULL, NULL), FRAGMENT, inputs, once_a_pixel);
    check_each_count(&p, 1, false);
}

static void at_chosen_places(Probe *p)
{
    Interpolated inside = triangle_at(p->d, centroid(p)), own = triangle_at(p->d, sample_place(p, p->x + p->y));
    Interpolated last = triangle_at(p->d, sample_place(p, p->d->sim.samples - 1));
    Interpolated fixed = triangle_at(p->d, (Point){p->centre.x - 0.5, p->centre.y + 0.4375});
    Interpolated moved = triangle_at(p->d, (Point){p->centre.x + p->y / 16.0, p->centre.y - p->x / 16.0});
    EXPECT(p, "interpolateAtCentroid(smoothed).xy, interpolateAtCentroid(linear).xy", XY(inside.smooth),
           XY(inside.linear));
    EXPECT(p, "interpolateAtSample(smoothed, (X + Y) % samples)", XYZW(own.smooth));
    EXPECT(p, "interpolateAtSample(linear_inside, samples - 1)", XYZW(last.linear));
    EXPECT(p, "interpolateAtOffset(inside, vec2(-0.5, 0.4375))", XYZW(fixed.smooth));
    EXPECT(p, "interpolateAtOffset(linear, vec2(Y, -X) / 16)", XYZW(moved.linear));
    EXPECT(p, "(X + Y) % 3 == 0 ? interpolateAtOffset(smoothed.y, vec2(Y, -X) / 16) : 9",
           (p->x + p->y) % 3 ? 9 : moved.smooth[1]);
    EXPECT(p, "interpolateAtOffset(provoking, vec2(0.25)).xy, interpolateAtSample(provoking, 0).xy",
           XY(p->d->corners[0].value), XY(p->d->corners[0].value));
    EXPECT(p, "interpolateAtOffset(smoothed[X & 3], vec2(-0.5, 0.4375))", fixed.smooth[p->x % 4]);
}

Test(interpolation, at_the_centroid_a_sample_or_an_offset)
{
    Probe p = probe_new(draw_new(NULL, NULL), FRAGMENT, inputs, at_chosen_places);
    check_each_count(&p, 1, false);
}

static void at_each_sample(Probe *p)
{
    Point place = sample_place(p, p->sample);
    Interpolated own = triangle_at(p->d, place), centre = triangle_at(p->d, p->centre);
    EXPECT(p, "at_sample.xy, linear_at_sample.xy", XY(own.smooth), XY(own.linear));
    EXPECT(p, "gl_FragCoord", place.x, place.y, own.depth, own.inverse_w);
    EXPECT(p, "gl_SamplePosition", place.x - p->x, place.y - p->y);
    EXPECT_INT(p, "gl_SampleID, gl_SampleMaskIn[0]", p->sample, 1 << p->sample);
    EXPECT(p, "interpolateAtSample(smoothed, gl_SampleID)", XYZW(own.smooth));
    EXPECT(p, "interpolateAtOffset(at_sample, vec2(0))", XYZW(centre.smooth));
}

Test(interpolation, a_shader_can_ask_for_each_sample)
{
    Probe p = probe_new(draw_new(NULL, NULL), FRAGMENT,
                        "layout(location = 0) in vec4 smoothed; layout(location = 1) sample in vec4 at_sample;\n"
                        "layout(location = 2) sample noperspective in vec4 linear_at_sample;",
                        at_each_sample);
    check_each_count(&p, 1, false);
}

static void shaded_by_state(Probe *p)
{
    Point place = sample_place(p, p->sample);
    Interpolated own = triangle_at(p->d, place);
    EXPECT(p, "smoothed.xy, linear.xy", XY(own.smooth), XY(own.linear));
    EXPECT(p, "inside.xy, gl_FragCoord.xy", XY(own.smooth), place.x, place.y);
    EXPECT_INT(p, "gl_SampleMaskIn[0]", 1 << p->sample);
}

Test(interpolation, the_state_can_ask_for_each_sample)
{
    Probe p = probe_new(draw_new(NULL, NULL), FRAGMENT, inputs, shaded_by_state);
    p.d->state.min_sample_shading = 1;
    check_each_count(&p, 1, false);
    p.d->state.min_sample_shading = 0.3F;
    check_each_count(&p, 4, true);
}

static void from_behind(Probe *p)
{
    EXPECT(p, "gl_FrontFacing, provoking.x, smoothed.x", 0, p->d->corners[0].value[0],
           triangle_at(p->d, p->centre).smooth[0]);
}

Test(interpolation, a_back_face)
{
    Probe p = probe_new(draw_new(NULL, NULL), FRAGMENT, inputs, from_behind);
    triangle_set_slanted(p.d);
    const Corner reversed[] = {p.d->corners[2], p.d->corners[1], p.d->corners[0]};
    draw_set_corners(p.d, 8, 8, reversed, COUNT(reversed));
    probe_check(&p);
}

/* It runs along the centres of row 2, from x = 0 to 8, and w goes from 1 to 3. */
static void along_a_line(Probe *p)
{
    double t = p->centre.x / 8;
    p->is_drawn = p->y == 2;
    EXPECT(p, "linear.x, smoothed.x, provoking.x, gl_FragCoord.z", 2 + 8 * t, 2 + 8 * (t / 3) / (1 - t + t / 3), 2, t);
}

Test(interpolation, a_line)
{
    const Corner ends[] = {{0, 2.5F, 0, 1, {2}}, {8, 2.5F, 1, 3, {10}}};
    Probe p = probe_new(draw_new(NULL, NULL), FRAGMENT, inputs, along_a_line);
    draw_set_corners(p.d, 8, 8, ends, COUNT(ends));
    p.d->sim.topology = SIM_LINES;
    probe_check(&p);
    p.d->state.topology = CODEGEN_LINES;
    probe_check(&p);
}
