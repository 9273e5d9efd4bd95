/* Vulkan numbers the formats of one shape in a row, so a table of shapes describes them all. */
#include "codegen/stage/formats.h"

#include <stdio.h>

#include "codegen/support/bits.h"

enum {
    BOTH = FOR_ATTRIBUTES | FOR_TARGETS,
    UNORM = 1 << NUMBER_UNORM,
    FLOAT = 1 << NUMBER_FLOAT,
    INTEGERS = 1 << NUMBER_UINT | 1 << NUMBER_SINT,
    FIXED = FLOAT - 1,
    BYTES = FIXED | 1 << NUMBER_SRGB,
};

typedef struct {
    const char *channel_names, *suffix;
    CodegenFormat first;
    uint8_t numbers; /* a bit for each NumberKind */
    uint8_t channels, bits, alignment, uses;
    bool is_bgr;
} Shape;

static const Shape shapes[] = {
    {"r4g4b4a4", "_pack16", 2, UNORM, 4, 4, 2, FOR_TARGETS, false},
    {"b4g4r4a4", "_pack16", 3, UNORM, 4, 4, 2, FOR_TARGETS, false},
    {"r5g6b5", "_pack16", 4, UNORM, 3, 6, 2, FOR_TARGETS, false},
    {"b5g6r5", "_pack16", 5, UNORM, 3, 6, 2, FOR_TARGETS, false},
    {"r5g5b5a1", "_pack16", 6, UNORM, 4, 5, 2, FOR_TARGETS, false},
    {"b5g5r5a1", "_pack16", 7, UNORM, 4, 5, 2, FOR_TARGETS, false},
    {"a1r5g5b5", "_pack16", 8, UNORM, 4, 5, 2, FOR_TARGETS, false},
    {"r8", "", 9, BYTES, 1, 8, 1, BOTH, false},
    {"r8g8", "", 16, BYTES, 2, 8, 1, BOTH, false},
    {"r8g8b8", "", 23, BYTES, 3, 8, 1, FOR_ATTRIBUTES, false},
    {"b8g8r8", "", 30, BYTES, 3, 8, 1, FOR_ATTRIBUTES, true},
    {"r8g8b8a8", "", 37, BYTES, 4, 8, 1, BOTH, false},
    {"b8g8r8a8", "", 44, BYTES, 4, 8, 1, BOTH, true},
    {"a8b8g8r8", "_pack32", 51, BYTES, 4, 8, 4, BOTH, false},
    {"a2r10g10b10", "_pack32", 58, FIXED, 4, 10, 4, BOTH, true},
    {"a2b10g10r10", "_pack32", 64, FIXED, 4, 10, 4, BOTH, false},
    {"r16", "", 70, FIXED | FLOAT, 1, 16, 2, BOTH, false},
    {"r16g16", "", 77, FIXED | FLOAT, 2, 16, 2, BOTH, false},
    {"r16g16b16", "", 84, FIXED | FLOAT, 3, 16, 2, FOR_ATTRIBUTES, false},
    {"r16g16b16a16", "", 91, FIXED | FLOAT, 4, 16, 2, BOTH, false},
    {"r32", "", 98, INTEGERS | FLOAT, 1, 32, 4, BOTH, false},
    {"r32g32", "", 101, INTEGERS | FLOAT, 2, 32, 4, BOTH, false},
    {"r32g32b32", "", 104, INTEGERS | FLOAT, 3, 32, 4, FOR_ATTRIBUTES, false},
    {"r32g32b32a32", "", 107, INTEGERS | FLOAT, 4, 32, 4, BOTH, false},
    {"r64", "", 110, INTEGERS | FLOAT, 1, 64, 4, FOR_ATTRIBUTES, false},
    {"r64g64", "", 113, INTEGERS | FLOAT, 2, 64, 4, FOR_ATTRIBUTES, false},
    {"r64g64b64", "", 116, INTEGERS | FLOAT, 3, 64, 4, FOR_ATTRIBUTES, false},
    {"r64g64b64a64", "", 119, INTEGERS | FLOAT, 4, 64, 4, FOR_ATTRIBUTES, false},
    {"b10g11r11", "_pack32", 122, FLOAT, 3, 11, 4, BOTH, false},
    {"e5b9g9r9", "_pack32", 123, FLOAT, 3, 9, 4, FOR_TARGETS, false},
    {"a4r4g4b4", "_pack16", 1000340000, UNORM, 4, 4, 2, FOR_TARGETS, false},
    {"a4b4g4r4", "_pack16", 1000340001, UNORM, 4, 4, 2, FOR_TARGETS, false},
    {"a1b5g5r5", "_pack16", 1000470000, UNORM, 4, 5, 2, FOR_TARGETS, false},
};

static const Shape *shape_of(CodegenFormat format, uint8_t *number)
{
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        CodegenFormat next = shape->first;
        for (uint32_t left = shape->numbers; left; left &= left - 1) {
            *number = (uint8_t)trailing_zeros(left);
            if (next++ == format)
                return shape;
        }
    }
    return NULL;
}

FormatInfo format_info(CodegenFormat format)
{
    uint8_t number;
    const Shape *shape = shape_of(format, &number);
    if (!shape)
        return (FormatInfo){0};
    bool is_scaled = number == NUMBER_USCALED || number == NUMBER_SSCALED;
    uint8_t uses = shape->uses & (number == NUMBER_SRGB ? FOR_TARGETS : is_scaled ? FOR_ATTRIBUTES : BOTH);
    return (FormatInfo){shape->channels, shape->bits, shape->alignment, number, uses, shape->is_bgr};
}

static const char *number_name(const Shape *shape, uint32_t number)
{
    static const char *const names[] = {"_unorm", "_snorm", "_uscaled", "_sscaled",
                                        "_uint",  "_sint",  "_sfloat",  "_srgb"};
    return shape->numbers == FLOAT ? "_ufloat" : names[number];
}

FormatName format_name(CodegenFormat format)
{
    FormatName name;
    uint8_t number;
    const Shape *shape = shape_of(format, &number);
    if (shape)
        (void)snprintf(name.text, sizeof name.text, "%s%s%s", shape->channel_names, number_name(shape, number),
                       shape->suffix);
    else
        (void)snprintf(name.text, sizeof name.text, "%u", format);
    return name;
}

bool codegen_format_name(CodegenFormat format, char name[CODEGEN_FORMAT_NAME_SIZE])
{
    FormatName found = format_name(format);
    memcpy(name, found.text, sizeof found.text);
    return format_info(format).channels != 0;
}

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

CodegenFormat codegen_format_named(const char *name)
{
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        const char *rest = after(name, shape->channel_names);
        CodegenFormat format = shape->first;
        for (uint32_t left = shape->numbers; left && rest; left &= left - 1, format++) {
            const char *end = after(rest, number_name(shape, trailing_zeros(left)));
            if (end && strcmp(end, shape->suffix) == 0)
                return format;
        }
    }
    return 0;
}
