#include "tests/graphics/harness/triangle.h"

void triangle_set_slanted(Draw *d)
{
    const Corner corners[] = {{-67 / 64.0F, 19 / 64.0F, 0.25F, 1, {1, -2, 0.5F, 3}},
                              {163 / 64.0F, 601 / 64.0F, 0.5F, 2, {4, 1, -1, 0}},
                              {571 / 64.0F, 77 / 64.0F, 0.875F, 4, {-3, 2, 2, 1}}};
    draw_set_corners(d, 8, 8, corners, COUNT(corners));
}

Point triangle_sample_place(const Draw *d, unsigned x, unsigned y, unsigned sample)
{
    /* The standard locations for n samples start at element n - 1. */
    static const Point standard[] = {
        {0.5, 0.5},       {0.75, 0.75},     {0.25, 0.25},     {0.375, 0.125},   {0.875, 0.375},
        {0.125, 0.625},   {0.625, 0.875},   {0.5625, 0.3125}, {0.4375, 0.6875}, {0.8125, 0.5625},
        {0.3125, 0.1875}, {0.1875, 0.8125}, {0.0625, 0.4375}, {0.6875, 0.9375}, {0.9375, 0.0625},
    };
    const SimLocation *given = d->sim.sample_locations;
    Point within = given ? (Point){0.5 + given[sample].x / 16.0, 0.5 + given[sample].y / 16.0}
                         : standard[d->sim.samples - 1 + sample];
    return (Point){x + within.x, y + within.y};
}

static double area(Point a, const Corner *b, const Corner *c)
{
    return (b->x - a.x) * (c->y - a.y) - (b->y - a.y) * (c->x - a.x);
}

static double weight(const Draw *d, unsigned corner, Point at)
{
    const Corner *own = &d->corners[corner], *b = &d->corners[(corner + 1) % 3], *c = &d->corners[(corner + 2) % 3];
    return area(at, b, c) / area((Point){own->x, own->y}, b, c);
}

Interpolated triangle_at(const Draw *d, Point at)
{
    Interpolated sum = {0};
    for (unsigned i = 0; i < 3; i++) {
        const Corner *corner = &d->corners[i];
        double share = weight(d, i, at);
        sum.depth += share * corner->z;
        sum.inverse_w += share / corner->w;
        for (unsigned channel = 0; channel < 4; channel++) {
            sum.linear[channel] += share * corner->value[channel];
            sum.smooth[channel] += share * corner->value[channel] / corner->w;
        }
    }
    for (unsigned channel = 0; channel < 4; channel++)
        sum.smooth[channel] /= sum.inverse_w;
    return sum;
}

unsigned triangle_coverage(const Draw *d, unsigned x, unsigned y)
{
    unsigned mask = 0;
    for (unsigned sample = 0; sample < d->sim.samples; sample++) {
        Point at = triangle_sample_place(d, x, y, sample);
        mask |= (unsigned)(weight(d, 0, at) > 0 && weight(d, 1, at) > 0 && weight(d, 2, at) > 0) << sample;
    }
    return mask;
}
