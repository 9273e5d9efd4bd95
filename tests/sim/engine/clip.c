/*
 * A point of a primitive is held as the weights of its vertices, so clipping interpolates nothing else. The sides are
 * clipped only at a guard band, which keeps the rasteriser's products within 64 bits.
 */
#include "tests/sim/engine/clip.h"

enum { GUARD_BAND = 1 << 15, MAX_POINT_SIZE = 8191, MAX_POLYGON = MAX_SHAPES + 2 };
enum { PLANE_NEAR, PLANE_FAR, PLANE_SIDES, PLANE_DISTANCES = PLANE_SIDES + 4, PLANE_COUNT = PLANE_DISTANCES + 8 };

typedef struct {
    double weights[3];
} Place;

typedef struct {
    Place places[MAX_POLYGON];
    unsigned count;
} Polygon;

Clipper sim_clipper(const Registers *registers, unsigned viewport)
{
    uint32_t outputs = sim_get(registers, PA_CL_VS_OUT_CNTL), mode = sim_get(registers, PA_SU_SC_MODE_CNTL);
    sim_expect(registers, PA_CL_VTE_CNTL, sim_get(registers, PA_CL_VTE_CNTL) == 0x43f,
               "does not take positions in clip space");
    sim_expect(registers, PA_SU_SC_MODE_CNTL, field(mode, 4, 3) == 0 && !bit(mode, 19),
               "has a polygon mode, or lets the last vertex provoke");

    Clipper clipper = {
        .clips = field(outputs, 7, 0),
        .culls = field(outputs, 15, 8),
        .sized_points = bit(outputs, 16),
        .culls_front = bit(mode, 0),
        .culls_back = bit(mode, 1),
        .front_is_clockwise = bit(mode, 2),
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        clipper.scale[axis] = as_float(sim_get_at(registers, PA_CL_VPORT_XSCALE, 6 * viewport + 2 * axis));
        clipper.offset[axis] = as_float(sim_get_at(registers, PA_CL_VPORT_XSCALE, 6 * viewport + 2 * axis + 1));
    }
    return clipper;
}

/* Negative outside the plane. */
static double distance_to(const Clipper *clipper, const Vertex *vertex, unsigned plane)
{
    const float *position = vertex->position;
    double w = position[3];
    if (plane >= PLANE_DISTANCES)
        return vertex->distances[plane - PLANE_DISTANCES];
    if (plane < PLANE_SIDES)
        return plane == PLANE_NEAR ? position[2] : w - position[2];
    unsigned axis = (plane - PLANE_SIDES) / 2;
    double screen = position[axis] * clipper->scale[axis] + w * clipper->offset[axis];
    return GUARD_BAND * w + (plane % 2 ? screen : -screen);
}

static double weigh(const Place *place, const double values[3])
{
    return place->weights[0] * values[0] + place->weights[1] * values[1] + place->weights[2] * values[2];
}

static void add_place(Polygon *polygon, Place place)
{
    if (polygon->count < MAX_POLYGON)
        polygon->places[polygon->count++] = place;
}

/* Fewer than three places are an open path, and have no edge from the last to the first. */
static Polygon cut(const Polygon *polygon, const double distances[3], bool closed)
{
    Polygon kept = {.count = 0};
    for (unsigned i = 0; i < polygon->count; i++) {
        const Place *from = &polygon->places[i], *to = &polygon->places[(i + 1) % polygon->count];
        double before = weigh(from, distances), after = weigh(to, distances);
        if (before >= 0)
            add_place(&kept, *from);
        if ((before >= 0) != (after >= 0) && (closed || i + 1 < polygon->count)) {
            Place crossing;
            for (unsigned k = 0; k < 3; k++)
                crossing.weights[k] = (from->weights[k] * after - to->weights[k] * before) / (after - before);
            add_place(&kept, crossing);
        }
    }
    return kept;
}

static bool is_culled(const Clipper *clipper, const Primitive *primitive)
{
    unsigned outside = clipper->culls;
    for (unsigned i = 0; i < primitive->vertex_count; i++)
        for (unsigned k = 0; k < 8; k++)
            outside &= ~((unsigned)!(primitive->vertices[i]->distances[k] < 0) << k);
    return outside != 0;
}

/* The hardware does not clip a point by a distance: only culling removes it. What is not finite is dropped. */
static Polygon clip(const Clipper *clipper, const Primitive *primitive)
{
    unsigned count = primitive->vertex_count;
    Polygon polygon = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}, count};
    for (unsigned plane = 0; plane < PLANE_COUNT; plane++) {
        if (plane >= PLANE_DISTANCES && (count == 1 || !bit(clipper->clips, plane - PLANE_DISTANCES)))
            continue;
        double distances[3] = {0};
        for (unsigned i = 0; i < count; i++)
            distances[i] = distance_to(clipper, primitive->vertices[i], plane);
        if (!isfinite(distances[0] + distances[1] + distances[2]))
            return (Polygon){.count = 0};
        polygon = cut(&polygon, distances, count == 3);
    }
    return polygon;
}

static int64_t snap(double pixels)
{
    return sim_to_integer(nearbyint(pixels * SUBPIXELS), -2 * GUARD_BAND * SUBPIXELS, 2 * GUARD_BAND * SUBPIXELS);
}

/* Returns false for a place at the eye. */
static bool project(const Clipper *clipper, const Primitive *primitive, const Place *place, Corner *corner)
{
    double columns[4][3] = {0};
    for (unsigned i = 0; i < primitive->vertex_count; i++)
        for (unsigned axis = 0; axis < 4; axis++)
            columns[axis][i] = primitive->vertices[i]->position[axis];
    double w = weigh(place, columns[3]);
    if (!(w > 0))
        return false;

    for (unsigned axis = 0; axis < 2; axis++)
        corner->at[axis] = snap(weigh(place, columns[axis]) / w * clipper->scale[axis] + clipper->offset[axis]);
    corner->varyings.depth = weigh(place, columns[2]) / w * clipper->scale[2] + clipper->offset[2];
    corner->varyings.inverse_w = 1 / w;
    for (unsigned i = 0; i < 3; i++) {
        corner->varyings.weights_over_w[i] = place->weights[i] / w;
        corner->varyings.screen_weights[i] = place->weights[i] * columns[3][i] / w;
    }
    return true;
}

static Corner moved(Corner corner, int64_t x, int64_t y)
{
    corner.at[0] += x;
    corner.at[1] += y;
    return corner;
}

static Shape point_shape(const Clipper *clipper, const Primitive *primitive, Corner centre)
{
    double size = clipper->sized_points ? primitive->vertices[0]->misc[0] : 1;
    int64_t radius = snap(fmin(fmax(size, 0), MAX_POINT_SIZE) / 2);
    Shape shape = {.primitive = primitive, .corner_count = 4, .front = true};

    for (unsigned i = 0; i < 4; i++) {
        int s = i == 1 || i == 2, t = i >= 2;
        const double weights[] = {1 - s - t, s, t};
        shape.corners[i] = moved(centre, (2 * s - 1) * radius, (2 * t - 1) * radius);
        for (unsigned k = 0; k < 3; k++) {
            shape.corners[i].varyings.weights_over_w[k] = weights[k] * centre.varyings.inverse_w;
            shape.corners[i].varyings.screen_weights[k] = weights[k];
        }
    }
    return shape;
}

static Shape line_shape(const Primitive *primitive, Corner from, Corner to)
{
    double dx = (double)(to.at[0] - from.at[0]), dy = (double)(to.at[1] - from.at[1]), length = fmax(hypot(dx, dy), 1);
    int64_t x = snap(dy / length / 2), y = snap(-dx / length / 2);
    return (Shape){primitive, {moved(from, x, y), moved(to, x, y), moved(to, -x, -y), moved(from, -x, -y)}, 4, true};
}

static unsigned triangle_shapes(const Clipper *clipper, const Primitive *primitive, const Corner *corners,
                                unsigned count, Shape *shapes)
{
    unsigned shape_count = 0;
    for (const Corner *a = corners, *b = a + 1, *c = a + 2; c < corners + count; b++, c++) {
        bool clockwise = (b->at[0] - a->at[0]) * (c->at[1] - a->at[1]) > (b->at[1] - a->at[1]) * (c->at[0] - a->at[0]);
        bool front = clockwise == clipper->front_is_clockwise;
        if (!(front ? clipper->culls_front : clipper->culls_back))
            shapes[shape_count++] = (Shape){primitive, {*a, clockwise ? *b : *c, clockwise ? *c : *b}, 3, front};
    }
    return shape_count;
}

unsigned sim_clip(const Clipper *clipper, const Primitive *primitive, Shape shapes[MAX_SHAPES])
{
    Polygon polygon = clip(clipper, primitive);
    if (polygon.count < primitive->vertex_count || is_culled(clipper, primitive))
        return 0;

    Corner corners[MAX_POLYGON] = {0};
    for (unsigned i = 0; i < polygon.count; i++)
        if (!project(clipper, primitive, &polygon.places[i], &corners[i]))
            return 0;

    if (primitive->vertex_count == 3)
        return triangle_shapes(clipper, primitive, corners, polygon.count, shapes);
    shapes[0] = primitive->vertex_count == 1 ? point_shape(clipper, primitive, corners[0])
                                             : line_shape(primitive, corners[0], corners[1]);
    return 1;
}
