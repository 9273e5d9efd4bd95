#include "tests/graphics/harness/probe.h"

#include <stdlib.h>

static void collect(const Probe *p, bool is_float, const char *glsl, size_t count)
{
    static const char *const padding[] = {NULL, ", 0, 0, 0", ", 0, 0", ", 0", ""};
    bytes_print(p->source, "    if (PAGE == %u) results[%u] = %s(%s%s));\n", p->next / SIM_MAX_TARGETS,
                p->next % SIM_MAX_TARGETS, is_float ? "floatBitsToUint(vec4" : "uvec4(ivec4", glsl, padding[count]);
}

static bool is_close(const Probe *p, double got, double want)
{
    return got == want || fabs(got - want) <= p->tolerance * (1 + fabs(want));
}

static void compare(const Probe *p, bool is_float, const char *glsl, const double *values, size_t count)
{
    const SimColour *got = draw_colour(p->d, p->next % SIM_MAX_TARGETS, p->x, p->y) + p->sample;
    for (size_t i = 0; i < count; i++) {
        bool is_written = got->u[i] != DRAW_UNWRITTEN;
        if (!p->is_drawn || isnan(values[i])) {
            CHECK_THAT(p->d, p->is_drawn || !is_written, "sample %u of %u,%u is drawn", p->sample, p->x, p->y);
            continue;
        }
        bool matches = is_float ? is_close(p, got->f[i], values[i]) : got->u[i] == (uint32_t)(int64_t)values[i];
        CHECK_THAT(p->d, is_written && matches, "component %zu of %s is %.10g%s, not %.10g, in sample %u of %u,%u", i,
                   glsl, is_float ? (double)got->f[i] : (double)got->i[i], is_written ? "" : " (never written)",
                   values[i], p->sample, p->x, p->y);
    }
}

void probe_expect(Probe *p, bool is_float, const char *glsl, const double *values, size_t count)
{
    if (p->source)
        collect(p, is_float, glsl, count);
    else if (p->next / SIM_MAX_TARGETS == p->d->specs[0])
        compare(p, is_float, glsl, values, count);
    p->next++;
}

Probe probe_new(Draw *d, unsigned stage, const char *declarations, void (*script)(Probe *p))
{
    Bytes source = {0};
    Probe p = {d, .tolerance = 2e-5, .script = script, .stage = stage, .source = &source};
    bytes_print(&source,
                "layout(constant_id = 0) const int PAGE = 0;\nlayout(location = 0) out uvec4 results[8];\n"
                "%s\nvoid main()\n{\n    %s\n",
                declarations, strstr(declarations, "void prepare()") ? "prepare();" : "");
    if (stage == VERTEX) {
        bytes_print(&source,
                    "    gl_Position = vec4((vec2(gl_VertexIndex, gl_InstanceIndex) + 0.5) / vec2(%d, %d) - 1, 0, 1);\n"
                    "    gl_PointSize = 1;\n",
                    PROBE_VERTICES / 2, PROBE_INSTANCES / 2);
        draw_clear_vertex_input(d);
        d->sim.topology = SIM_POINTS;
        d->sim.vertex_count = 70;
        d->sim.width = PROBE_VERTICES;
        d->sim.height = PROBE_INSTANCES;
    }
    script(&p);
    bytes_print(&source, "}");
    draw_set_stage(d, stage, source.data);
    free(source.data);
    p.source = NULL;
    p.count = p.next;
    return p;
}

static bool has_vertex(const SimDraw *sim, unsigned index, unsigned instance)
{
    uint32_t place = index - (uint32_t)sim->base_vertex;
    bool is_listed = !sim->indices && place < sim->vertex_count;
    for (uint32_t i = 0; sim->indices && i < sim->vertex_count; i++)
        is_listed |= sim->indices[i] == place;
    return is_listed && instance - sim->base_instance < sim->instance_count;
}

static void check_pixel(Probe *p)
{
    const SimDraw *sim = &p->d->sim;
    unsigned coverage = p->stage == VERTEX               ? has_vertex(sim, p->x, p->y)
                        : sim->topology == SIM_TRIANGLES ? triangle_coverage(p->d, p->x, p->y)
                                                         : 0;
    if (p->stage == VERTEX && !coverage) {
        CHECK(p->d, draw_colour(p->d, 0, p->x, p->y)->u[0] == DRAW_UNWRITTEN);
        return;
    }
    p->centre = (Point){p->x + 0.5, p->y + 0.5};
    for (p->sample = 0; p->sample < sim->samples; p->sample++) {
        p->is_drawn = coverage >> p->sample & 1;
        p->next = 0;
        p->script(p);
        p->drawn_count += p->is_drawn;
    }
}

void probe_check(Probe *p)
{
    Draw *d = p->d;
    for (d->specs[0] = 0; d->specs[0] * SIM_MAX_TARGETS < p->count; d->specs[0]++)
        while (draw_next(d)) {
            p->drawn_count = 0;
            for (p->y = 0; p->y < d->sim.height; p->y++)
                for (p->x = 0; p->x < d->sim.width; p->x++)
                    check_pixel(p);
            CHECK(d, p->drawn_count > 0);
        }
}

void probe_once(Draw *d, unsigned stage, const char *declarations, void (*script)(Probe *p))
{
    Probe p = probe_new(d, stage, declarations, script);
    probe_check(&p);
}
