/*
 * A request's state, reduced to what can affect code. The compiler reads only this form, and a key holds its bytes, so
 * equal keys mean equal code. That is why these structures have no padding.
 */
#ifndef CODEGEN_STAGE_STATE_H
#define CODEGEN_STAGE_STATE_H

#include "codegen/stage/formats.h"
#include "codegen/stage/layout.h"
#include "codegen/support/text.h"

enum { LOCATION_COUNT = 32, TARGET_COUNT = 8, CHANNELS = 4, ALL_CHANNELS = 0xF, ALPHA = 3 };

typedef struct {
    CodegenFormat format; /* 0 if there is no such attribute */
    uint32_t divisor;
    uint8_t binding;
    uint8_t alignment; /* that its buffer and stride are known to have */
    uint16_t offset : 15, per_instance : 1;
} Attribute;

typedef enum { VERTEX_INPUT_IMPLIED, VERTEX_INPUT_GIVEN, VERTEX_INPUT_DYNAMIC } VertexInput;

typedef struct {
    uint8_t input, topology;
    bool keeps_point_size, has_views;
    Attribute attributes[LOCATION_COUNT];
} VertexState;

/* As SPI_SHADER_COL_FORMAT and SPI_SHADER_Z_FORMAT number them. */
typedef enum {
    EXPORT_NONE,
    EXPORT_32_R,
    EXPORT_32_GR,
    EXPORT_32_AR,
    EXPORT_FLOAT16,
    EXPORT_UNORM16,
    EXPORT_SNORM16,
    EXPORT_UINT16,
    EXPORT_SINT16,
    EXPORT_32_ABGR,
} ExportFormat;

typedef struct {
    uint8_t format;
    uint8_t channels;     /* a bit for each that matters */
    uint8_t integer_bits; /* to clamp to, if the export does not; else 0 */
} ColourExport;

typedef enum { SECOND_SOURCE_UNUSED, SECOND_SOURCE_IF_WRITTEN, SECOND_SOURCE_USED } SecondSource;

typedef struct {
    ColourExport targets[TARGET_COUNT];
    uint8_t second_source : 6;
    uint8_t has_views : 1;
    uint8_t covers_by_alpha : 1; /* and a depth export would have to carry that alpha */
    bool shades_samples, has_one_sample, knows_locations;
    uint32_t sample_locations[2]; /* as the user data would have them */
} FragmentState;

typedef struct {
    bool has_layout, buffers_are_pointers;
    Layout layout;
    VertexState vertex;
    FragmentState fragment;
} PipelineState;

/* `stages` has a bit for each CodegenStageKind of the request. The state of the others stays zero. */
void state_reduce(Context *context, const CodegenState *given, unsigned stages, PipelineState *state);
void state_write_key(const PipelineState *state, unsigned stages, Text *key);

#endif
