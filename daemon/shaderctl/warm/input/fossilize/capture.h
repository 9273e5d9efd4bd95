/*
 * Reading one captured pipeline, which is Vulkan's structures as JSON, and building its state for the wire.
 *
 * A fault loses the pipeline and gives a harmless value: 0, NULL or nil, which every call here accepts. So a reader is
 * straight-line code, and checks only to end its loops.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_CAPTURE_H
#define DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_CAPTURE_H

#include "daemon/shaderctl/warm/input/fossilize/objects.h"
#include "protocol/fields.h"

/* The sType of each extension structure that bears on code. */
typedef enum {
    EXTENSION_RENDERING = 1000044002,
    EXTENSION_MULTIVIEW = 1000053000,
    EXTENSION_REDUCTION_MODE = 1000130001,
    EXTENSION_BINDING_MAPPING = 1000135006,
    EXTENSION_SAMPLE_LOCATIONS = 1000143002,
    EXTENSION_YCBCR_CONVERSION = 1000156000,
    EXTENSION_DIVISORS = 1000190001,
    EXTENSION_SUBGROUP_SIZE = 1000225001,
    EXTENSION_ATTACHMENT_LOCATIONS = 1000232001,
    EXTENSION_LIBRARIES = 1000290000,
    EXTENSION_LIBRARY_PARTS = 1000320002,
    EXTENSION_COLOR_WRITE = 1000381001,
    EXTENSION_FLAGS = 1000470005,
} Extension;

typedef struct {
    Objects *objects;
    Pipeline *pipeline;
    json_t *held; /* an array that keeps the objects in use alive */
    size_t held_weight;
} Capture;

#define CAPTURE_LACKS(capture, ...) pipeline_lose((capture)->pipeline, RPC_UNSUPPORTED, __VA_ARGS__)
#define CAPTURE_REFUSES(capture, ...) pipeline_lose((capture)->pipeline, RPC_INVALID_REQUEST, __VA_ARGS__)

static inline bool capture_is_sound(const Capture *capture)
{
    return !capture->pipeline->is_lost;
}

/* Takes over the reference. */
const json_t *capture_hold(Capture *capture, json_t *object, size_t weight);

/* The object that a handle refers to; NULL for the null handle, and for none. `key` is for errors. */
const json_t *capture_follow(Capture *capture, Tag tag, const json_t *handle, const char *key);
uint64_t capture_hash(Capture *capture, const json_t *handle, const char *key);

/* A member that is absent is a fault for the first three, and empty for the rest. */
uint32_t capture_number(Capture *capture, const json_t *object, const char *key);
uint32_t capture_element(Capture *capture, const json_t *list, size_t index, const char *key);
double capture_real(Capture *capture, const json_t *object, const char *key);
uint32_t capture_optional(Capture *capture, const json_t *object, const char *key);
const json_t *capture_list(Capture *capture, const json_t *object, const char *key);
const json_t *capture_block(Capture *capture, const json_t *object, const char *key);
const json_t *capture_extension(Capture *capture, const json_t *object, Extension type);

typedef msgpack_object Value; /* all zeros is nil */

typedef struct {
    const char *key;
    Value value;
} Member;

Value value_number(uint64_t number);
Value value_real(double real);
Value value_boolean(bool boolean);
Value value_text(const char *text);

/* The name of an enumeration's value, by the member that holds it. One past the table is a feature that we lack. */
Value value_name(Capture *capture, const json_t *object, const char *key, const char *const *names, size_t count);
#define VALUE_NAME(capture, object, key, names) value_name(capture, object, key, names, COUNT_OF_TABLE(names))

/* A member that is nil is left out. */
Value value_map(Capture *capture, const Member *members, size_t count);
#define VALUE_MAP(capture, members) value_map(capture, members, COUNT_OF_TABLE(members))

/* An empty list with that much room. */
Value value_list(Capture *capture, size_t capacity);
void value_append(Value *list, Value element);

#endif
