/* Buffer instructions and scalar loads. Only the sum of a lane's offset and the instruction's wraps at 32 bits. */
#include "tests/sim/core/format.h"
#include "tests/sim/core/units.h"

#include <inttypes.h>

typedef enum { CHECK_INDEX_AND_OFFSET, CHECK_INDEX, CHECK_NOTHING, CHECK_BYTES } Bounds;

typedef struct {
    uint64_t address;
    uint32_t stride, records, selects, format;
    Bounds bounds;
    uint32_t element_size, index_stride; /* of a swizzled buffer; otherwise the first is 0 */
} Buffer;

bool sim_is_swizzled(const Wave *wave, const Instruction *instruction)
{
    return instruction->unit == UNIT_BUFFER && sim_features(wave->machine)->swizzles_buffers &&
           field(wave->sgprs[instruction->sources[SOURCE_BASE].code + 1], 31, 30) != 0;
}

static Buffer read_descriptor(Wave *wave, const Instruction *instruction)
{
    const uint32_t *d = &wave->sgprs[instruction->sources[SOURCE_BASE].code];
    const Features *features = sim_features(wave->machine);
    unsigned swizzle = field(d[1], 31, 30);
    if (sim_is_null(d, 4))
        return (Buffer){0};
    if (field(d[3], 31, 30) != 0 || bit(d[3], 24) != features->has_resource_level)
        sim_fail(wave->machine, "%08x %08x %08x %08x is not a buffer descriptor", d[0], d[1], d[2], d[3]);
    if ((swizzle != 0 && (!features->swizzles_buffers || swizzle == 2)) || bit(d[3], 23))
        sim_fail(wave->machine, "buffers that are swizzled in this way are not modelled");
    return (Buffer){
        .address = d[0] | (uint64_t)field(d[1], 15, 0) << 32,
        .stride = field(d[1], 29, 16),
        .records = d[2],
        .selects = field(d[3], 11, 0),
        .format = field(d[3], 11 + features->buffer_format_bits, 12),
        .bounds = (Bounds)field(d[3], 29, 28),
        .element_size = swizzle != 0 ? 2U << swizzle : 0,
        .index_stride = 8U << field(d[3], 22, 21),
    };
}

void sim_run_scalar_memory(Wave *wave, const Instruction *instruction)
{
    int64_t offset = (int64_t)sim_read_scalar(wave, &instruction->sources[SOURCE_SCALAR]) + instruction->offset;
    if (offset < 0)
        sim_fail(wave->machine, "the offsets of a scalar load add up to %" PRId64 ", which is negative", offset);

    uint64_t base, limit = UINT64_MAX;
    if (instruction->op->flags & BUFFERED) {
        Buffer buffer = read_descriptor(wave, instruction);
        base = buffer.address;
        limit = (uint64_t)buffer.records * (buffer.stride ? buffer.stride : 1);
    } else {
        base = sim_read_scalar(wave, &instruction->sources[SOURCE_BASE]);
    }

    /* The low two bits of the base and of the offset are ignored. */
    const Operand *result = &instruction->results[0];
    for (unsigned i = 0; i < result->count; i++) {
        uint64_t at = (uint64_t)offset / 4 * 4 + 4 * i;
        wave->sgprs[result->code + i] = 0;
        if (at + 4 <= limit)
            sim_load_scalar(wave, sim_span(wave, base / 4 * 4 + at, 4), &wave->sgprs[result->code + i]);
    }
}

typedef struct {
    uint64_t index, offset, scalar_offset;
} Position;

static bool in_bounds(Wave *wave, const Buffer *buffer, Position at, unsigned size)
{
    switch (buffer->bounds) {
    case CHECK_INDEX_AND_OFFSET: return at.index < buffer->records && at.offset + size <= buffer->stride;
    case CHECK_INDEX: return at.index < buffer->records;
    case CHECK_NOTHING: return buffer->records != 0;
    default: break;
    }
    /* The ISA guide takes soffset into the check, and Mesa does not. Code must be right either way. */
    bool inside = at.offset + size <= buffer->records;
    if (inside && at.offset + at.scalar_offset + size > buffer->records)
        sim_fail(wave->machine, "only soffset takes the access out of bounds, and it may not be checked");
    return inside;
}

static uint64_t address_of(const Buffer *buffer, Position at)
{
    uint64_t element = buffer->element_size, run = buffer->index_stride, start = buffer->address + at.scalar_offset;
    if (element == 0)
        return start + at.index * buffer->stride + at.offset;
    return start + (at.index / run * buffer->stride + at.offset / element * element) * run + at.index % run * element +
           at.offset % element;
}

/* `data` holds the lane's data on entry, and its result on return. */
static void transfer_raw(Wave *wave, const Instruction *instruction, unsigned lane, const Buffer *buffer, Position at,
                         Texel *data)
{
    unsigned piece = sim_piece_size(instruction->op);
    for (unsigned i = 0; i * piece < instruction->op->detail; i++, at.offset += 4) {
        uint32_t *dword = &data->channels[i];
        if (in_bounds(wave, buffer, at, piece))
            sim_transfer(wave, instruction, lane, sim_span(wave, address_of(buffer, at), piece), dword);
        else
            memset(dword, 0, greatest(piece, 4));
    }
}

/* A typed access that is misaligned can hang the chip. */
static void check_alignment(Wave *wave, const Format *format, uint64_t address)
{
    unsigned alignment = format->widths[0] == 32 ? 4 : format->size;
    if (address % alignment != 0)
        sim_fail(wave->machine, "a formatted access of %u bytes at 0x%" PRIx64 " is not aligned to %u", format->size,
                 address, alignment);
}

static void transfer_formatted(Wave *wave, const Instruction *instruction, const Buffer *buffer, Position at,
                               Texel *data)
{
    if (buffer->address == 0 && buffer->records == 0) {
        *data = (Texel){0};
        return;
    }
    Format format = sim_format(wave->machine, instruction->format ? instruction->format : buffer->format);
    uint64_t address = address_of(buffer, at);
    bool inside = in_bounds(wave, buffer, at, format.size);
    if (inside)
        check_alignment(wave, &format, address);

    if (instruction->op->action == DO_LOAD) {
        /* With a format of its own, an instruction ignores the selects, and a missing channel is 0. */
        Texel texel = inside ? sim_load_texel(wave, &format, address) : (Texel){0};
        *data = instruction->format ? texel : sim_select_channels(&format, buffer->selects, texel);
        if (instruction->short_data)
            *data = sim_shorten(&format, *data);
    } else if (inside) {
        sim_store_texel(wave, &format, address, instruction->short_data ? sim_lengthen(&format, *data) : *data);
    }
}

void sim_run_buffer(Wave *wave, const Instruction *instruction)
{
    uint64_t exec = sim_exec(wave);
    if (instruction->op->action == DO_NOTHING || exec == 0)
        return;

    const Operand *sources = instruction->sources;
    Buffer buffer = read_descriptor(wave, instruction);
    if (buffer.element_size != 0 && instruction->op->action == DO_STORE)
        wave->last_swizzled_store = wave->waits.issued[COUNTER_VS];
    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (!bit(exec, lane))
            continue;
        uint32_t address[2] = {0};
        sim_read_lane(wave, &sources[SOURCE_ADDRESS], lane, address);
        Position at = {
            .index = instruction->has_index ? address[0] : 0,
            .offset = address[instruction->has_index] + (uint32_t)instruction->offset,
            .scalar_offset = sim_read_scalar(wave, &sources[SOURCE_SCALAR]),
        };

        Texel data = {0};
        sim_read_lane(wave, &sources[SOURCE_DATA], lane, data.channels);
        if (instruction->op->flags & FORMATTED)
            transfer_formatted(wave, instruction, &buffer, at, &data);
        else
            transfer_raw(wave, instruction, lane, &buffer, at, &data);
        sim_write_lane(wave, &instruction->results[0], lane, data.channels);
    }
}
