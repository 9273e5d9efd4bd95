/* Records a script's text, and replays the script for its expected values. */
#include <stdarg.h>
#include <stdlib.h>

#include "tests/shaders/harness/recording.h"

static const struct {
    const char *scalar, *vector, *to_bits;
} kinds[] = {
    [KIND_UINT] = {"uint", "uvec", "uint"},
    [KIND_INT] = {"int", "ivec", "uint"},
    [KIND_FLOAT] = {"float", "vec", "floatBitsToUint"},
    [KIND_BOOL] = {"bool", "bvec", "uint"},
};

static uint32_t integer_operand(uint32_t seed)
{
    static const uint32_t edges[] = {0,       1,        2,        31,        32,         255,        0x8000,     0xffff,
                                     0x10000, 0x7fffff, 0xffffff, 0x1000000, 0x7fffffff, 0x80000000, 0xfffffffe, ~0u};
    uint32_t choice = scramble(seed), bits = scramble(~seed);
    switch (choice % 4) {
    case 0: return edges[bits % COUNT(edges)];
    case 1: return bits >> (choice >> 27);
    default: return bits;
    }
}

static float float_operand(uint32_t seed)
{
    uint32_t bits = scramble(seed);
    return (float)(bits % 64 + 1) / (bits & 64 ? -16.0f : 16.0f);
}

Operands recording_operands(uint32_t row)
{
    uint32_t n = row * 8;
    Operands in = {integer_operand(n),   integer_operand(n + 1), integer_operand(n + 2), integer_operand(n + 3),
                   float_operand(n + 4), float_operand(n + 5),   float_operand(n + 6),   float_operand(n + 7)};
    /* Chance alone would rarely tell < from <=. */
    if (row % 8 == 5) {
        in.b = in.a;
        in.y = in.x;
    }
    return in;
}

void recording_fill_push(float *push)
{
    for (uint32_t i = 0; i < SCRIPT_PUSH_WORDS; i++)
        push[i] = (float)i + 0.5f;
}

static uint32_t first_value(SimFormat format, uint32_t seed)
{
    switch (format) {
    case SIM_R32F:
    case SIM_RGBA32F: return float_bits(float_operand(seed));
    case SIM_D32F: return float_bits((float)(scramble(seed) % 17) / 16);
    default: return scramble(seed);
    }
}

static void fill(const SimResource *resource, uint32_t number)
{
    for (uint32_t i = 0; i < resource->size / 4; i++)
        ((uint32_t *)resource->data)[i] = first_value(resource->format, (number + 1) << 24 | i);
}

void recording_reset(Recording *recording)
{
    for (uint32_t i = 0; i < recording->resource_count; i++)
        fill(&recording->resources[i], i);
}

static size_t at_least_one(uint32_t count)
{
    return count ? count : 1;
}

static size_t image_size(SimImage image, SimFormat format)
{
    size_t texels = 0;
    for (uint32_t level = 0; level < at_least_one(image.levels); level++)
        texels += at_least_one(image.width >> level) * at_least_one(image.height >> level) *
                  at_least_one(image.depth >> level);
    bool wide = format == SIM_RGBA32F || format == SIM_RGBA32UI || format == SIM_RGBA32I;
    return texels * at_least_one(image.layers) * at_least_one(image.samples) * (wide ? 16 : 4);
}

void *script_bind(Script *s, SimResource resource)
{
    Recording *recording = s->recording;
    if (recording->active) {
        cr_assert(recording->resource_count < RECORDING_MAX_RESOURCES);
        if (resource.image.width)
            resource.size = image_size(resource.image, resource.format);
        resource.data = tools_allocate(resource.size);
        fill(&resource, recording->resource_count);
        recording->resources[recording->resource_count++] = resource;
    }
    return recording->resources[recording->next_resource++].data;
}

const char *script_text(Script *s, const char *format, ...)
{
    Recording *recording = s->recording;
    if (!recording->active)
        return "";
    char *text = recording->texts[recording->next_text++ % COUNT(recording->texts)];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof recording->texts[0], format, arguments);
    va_end(arguments);
    cr_assert((size_t)length < sizeof recording->texts[0]);
    return text;
}

void script_declare(Script *s, const char *text)
{
    if (s->recording->active)
        bytes_print(&s->recording->declarations, "%s\n", text);
}

void script_line(Script *s, const char *text)
{
    if (s->recording->active)
        bytes_print(&s->recording->body, "%s\n", text);
}

const char *script_define(Script *s, const char *format, ...)
{
    if (!s->recording->active)
        return "";
    char instruction[sizeof s->recording->texts[0]];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(instruction, sizeof instruction, format, arguments);
    va_end(arguments);
    const char *name = script_text(s, "%%value%u", s->recording->next_name++);
    bytes_print(&s->recording->body, "%s = %s\n", name, instruction);
    return name;
}

void script_if(Script *s, const char *condition, bool taken)
{
    script_line(s, script_text(s, "if (%s) {", condition));
    s->recording->untaken = s->recording->untaken << 1 | !taken;
}

void script_end_if(Script *s)
{
    script_line(s, "}");
    s->recording->untaken >>= 1;
}

static void store_in_glsl(Bytes *body, const char *expression, Kind kind, uint32_t slot, uint32_t count)
{
    if (count == 1) {
        bytes_print(body, "%s r%u = %s;\n", kinds[kind].scalar, slot, expression);
        bytes_print(body, "results[base + %uu] = %s(r%u);\n", slot, kinds[kind].to_bits, slot);
        return;
    }
    bytes_print(body, "%s%u r%u = %s;\n", kinds[kind].vector, count, slot, expression);
    for (uint32_t i = 0; i < count; i++)
        bytes_print(body, "results[base + %uu] = %s(r%u[%u]);\n", slot + i, kinds[kind].to_bits, slot, i);
}

static void store_in_assembly(Bytes *body, const char *instruction, Kind kind, uint32_t slot, uint32_t count)
{
    bytes_print(body, "%%%s%u = %s\n", count == 1 ? "part" : "whole", slot, instruction);
    for (uint32_t n = slot; n < slot + count; n++) {
        if (count > 1)
            bytes_print(body, "%%part%u = OpCompositeExtract %%%s %%whole%u %u\n", n, kinds[kind].scalar, slot,
                        n - slot);
        const char *to_bits = kind == KIND_BOOL ? "OpSelect" : kind == KIND_UINT ? "OpCopyObject" : "OpBitcast";
        bytes_print(body, "%%bits%u = %s %%uint %%part%u%s\n", n, to_bits, n, kind == KIND_BOOL ? " %u1 %u0" : "");
        bytes_print(body, "%%index%u = OpIAdd %%uint %%base %%u%u\n", n, n);
        bytes_print(body, "%%slot%u = OpAccessChain %%buffer_uint %%results %%u0 %%index%u\n", n, n);
        bytes_print(body, "OpStore %%slot%u %%bits%u\n", n, n);
    }
}

void script_expect(Script *s, const char *expression, Kind kind, double tolerance, const double *want, size_t count)
{
    Recording *recording = s->recording;
    if (!recording->active) {
        for (size_t i = 0; i < count; i++) {
            if (!recording->untaken && isnan(want[i]))
                cr_assert_fail("the script expects a NaN of %s", recording->slots[recording->next_slot].label);
            recording->want[recording->next_slot++] = recording->untaken ? NAN : want[i];
        }
        return;
    }
    cr_assert(recording->slot_count + count <= RECORDING_MAX_SLOTS);
    (recording->assembly ? store_in_assembly : store_in_glsl)(&recording->body, expression, kind, recording->slot_count,
                                                              (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        Slot *slot = &recording->slots[recording->slot_count++];
        *slot = (Slot){.kind = kind, .tolerance = tolerance};
        snprintf(slot->label, sizeof slot->label, "%.100s%s%.*s", expression, count > 1 ? " ." : "", count > 1,
                 &"xyzw"[i]);
    }
}

uint32_t recording_group_size(const Recording *recording)
{
    const uint32_t *size = recording->shader->size;
    return size[0] ? size[0] * size[1] * size[2] : SCRIPT_GROUP_SIZE;
}

Operands script_operands(const Script *s, uint32_t local)
{
    switch (s->recording->mode) {
    case OPERANDS_BY_LANE: return recording_operands(s->id - s->local + local);
    case OPERANDS_BY_GROUP: return recording_operands(s->group);
    default: return recording_operands(s->recording->constant_row);
    }
}

Operands recording_replay(Recording *recording, uint32_t id, uint32_t wave, double *want)
{
    uint32_t size = recording_group_size(recording);
    Script s = {id, id % size, id / size, wave, .row = recording->shader->row, .recording = recording};
    s.in = script_operands(&s, s.local);
    recording_fill_push(s.push);
    recording->want = want;
    recording->next_slot = recording->next_resource = 0;
    recording->shader->script(&s);
    if (!recording->active && recording->next_slot != recording->slot_count)
        cr_assert_fail("the script makes different calls for invocation %u", id);
    return s.in;
}

Recording *recording_create(const Shader *shader)
{
    Recording *recording = tools_allocate(sizeof *recording);
    recording->shader = shader;
    recording->assembly = shader->file && strstr(shader->file, ".spvasm");
    if (shader->file)
        recording->declarations = tools_read_source(shader->file);
    bytes_print(&recording->declarations, "\n");
    bytes_print(&recording->body, "\n");

    recording->active = true;
    recording_replay(recording, 0, CODEGEN_DEFAULT_WAVE, NULL);
    recording->active = false;
    cr_assert(recording->slot_count || recording->resource_count, "the script checks nothing");
    return recording;
}

void recording_destroy(Recording *recording)
{
    for (uint32_t i = 0; i < recording->resource_count; i++)
        free(recording->resources[i].data);
    free(recording->declarations.data);
    free(recording->body.data);
    free(recording);
}
