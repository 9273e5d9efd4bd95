/* Vulkan's formats of attributes and colour targets. */
#ifndef CODEGEN_STAGE_FORMATS_H
#define CODEGEN_STAGE_FORMATS_H

#include "codegen/state.h"

/* In the order of both Vulkan's and the hardware's formats. */
typedef enum {
    NUMBER_UNORM,
    NUMBER_SNORM,
    NUMBER_USCALED,
    NUMBER_SSCALED,
    NUMBER_UINT,
    NUMBER_SINT,
    NUMBER_FLOAT,
    NUMBER_SRGB,
    NUMBER_KINDS,
} NumberKind;

/* The bits of what one typed fetch reads. */
typedef enum {
    SHAPE_8,
    SHAPE_8_8,
    SHAPE_8_8_8_8,
    SHAPE_16,
    SHAPE_16_16,
    SHAPE_16_16_16_16,
    SHAPE_2_10_10_10,
    SHAPE_10_11_11,
    SHAPE_COUNT,
} ElementShape;

typedef enum { FOR_ATTRIBUTES = 1, FOR_TARGETS = 2 } FormatUse;

typedef struct {
    uint8_t channels; /* 0 if there is no such format */
    uint8_t bits;     /* of the widest channel */
    uint8_t alignment;
    uint8_t number, uses;
    bool is_bgr;
} FormatInfo;

FormatInfo format_info(CodegenFormat format);

/* Its number, if we have no such format. */
typedef struct {
    char text[CODEGEN_FORMAT_NAME_SIZE];
} FormatName;
FormatName format_name(CodegenFormat format);

static inline bool format_is_integer(FormatInfo format)
{
    return format.number == NUMBER_UINT || format.number == NUMBER_SINT;
}

#endif
