/*
 * The fixed functions that a graphics stage performs itself, in IR: fetching attributes, interpolating, linking and
 * exporting. Nothing here knows SPIR-V or a machine instruction.
 */
#ifndef CODEGEN_GRAPHICS_GRAPHICS_H
#define CODEGEN_GRAPHICS_GRAPHICS_H

#include "codegen/analysis/analysis.h"
#include "codegen/ir/build.h"

/* A scalar that enters or leaves a stage. Component c of location n is port 4 n + c, and the built-ins follow. */
typedef enum {
    PORT_CLIP = LOCATION_COUNT * CHANNELS,
    PORT_CULL = PORT_CLIP + ABI_MAX_DISTANCES,
    PORT_VIEWPORT = PORT_CULL + ABI_MAX_DISTANCES,
    PORT_POINT_COORDINATE = PORT_VIEWPORT + CHANNELS,
    PORT_POSITION = PORT_POINT_COORDINATE + CHANNELS,
    PORT_POINT_SIZE = PORT_POSITION + CHANNELS,
    PORT_LAYER,
    PORT_SECOND_SOURCE,
    PORT_DEPTH = PORT_SECOND_SOURCE + CHANNELS,
    PORT_STENCIL,
    PORT_SAMPLE_MASK,
    PORT_COUNT,
} Port;

typedef struct {
    Value value; /* at the shader's end; none if nothing writes it */
    bool is_float, is_invariant;
} Output;

/* One shader of a pipeline. Its builder stays open until linking has said what to export. */
typedef struct Stage {
    Interface interface;
    Shader shader;
    Builder builder;
    Analysis analysis;
    Output outputs[PORT_COUNT];
    const struct Stage *feeder; /* the vertex stage of a linked fragment stage */
} Stage;

/* Vertex input (attributes.c) */

Value vertex_index(Builder *b);
Value instance_index(Builder *b);

/* Why the state cannot feed an input of this kind, or NULL if it can. */
const char *attribute_fault(const VertexState *state, uint32_t location, bool is_float);

/* Gives four dwords, the upper ones of a 64-bit vector if asked. Those that stay unused are not fetched. */
void attribute_fetch(Builder *b, uint32_t location, bool is_upper, Value components[CHANNELS]);

/* Fragment input (pixel.c) */

/* The first three are in the order of their inputs. */
typedef enum { AT_SAMPLE, AT_CENTRE, AT_CENTROID, AT_OFFSET } SamplePlace;

typedef struct {
    SamplePlace place;
    Shading shading;
    uint8_t vertex; /* of an input that is read per vertex */
    bool is_linear;
    Value offset[2]; /* from the pixel's centre */
} Interpolation;

Value pixel_input(Stage *stage, Port port, const Interpolation *how);
Value pixel_position(Builder *b, uint32_t channel);
Value pixel_integer_position(Builder *b, uint32_t axis);
Value pixel_sample_id(Builder *b);
Value pixel_sample_mask(Builder *b);
Value pixel_layer(Builder *b);
Value pixel_viewport(Stage *stage);

/* The weight of `how->vertex`. */
Value pixel_weight(Builder *b, const Interpolation *how, Value lane);

/* A sample's place, in the form that Interpolation takes. */
void pixel_sample_offset(Builder *b, Value sample, Value offset[2]);

/* Linking (link.c) */

/* The port behind each channel of each parameter export, or NO_PORT. */
enum { NO_PORT = UINT8_MAX };
typedef struct {
    uint8_t ports[LOCATION_COUNT * CHANNELS];
} Parameters;

/* Returns what a linked input is known to hold. Otherwise `*port` may become another that carries the same value. */
Value link_known_input(Stage *fragment, Port *port);

/* Gives each live input an attribute, and the vertex stage its orders. It needs the fragment stage's demand. */
Parameters link_attributes(Stage *fragment);

/* The orders for a vertex stage that is compiled alone. */
Parameters link_by_location(const Stage *vertex);

/* Output (exports.c, invariance.c) */

void export_fragment(Stage *fragment);
void export_vertex(Stage *vertex, const Parameters *parameters);
void keep_invariant(Stage *vertex);

#endif
