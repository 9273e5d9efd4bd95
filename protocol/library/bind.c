/*
 * Descriptors, the argument block and user data, as docs/abi.md and docs/abi-graphics.md define them. The memory that
 * we write may be the GPU's, so it is never read.
 */
#include "protocol/library/sized.h"
#include "protocol/object/chips.h"
#include "protocol/object/hardware.h"

#include <string.h>

enum { RAW_FORMAT = 22, MOST_STRIDE = 0x3fff, MOST_SELECTS = 0xfff, CODE_ALIGNMENT = 256, BLOCK_ALIGNMENT = 16 };

/* What a descriptor's size counts. */
typedef enum { BOUNDED_BY_INDEX = 1, BOUNDED_BY_OFFSET = 3 } Bounds;

typedef struct {
    uint64_t set_tables[SHADERD_SET_COUNT];
    union {
        uint32_t groups[3];
        struct {
            uint64_t vertex_table;
            uint8_t sample_locations[8];
        };
    };
    uint8_t push_constants[256];
    uint64_t dynamic_offsets;
    uint32_t primitive_vertices, writes_viewport;
} ArgumentBlock;

_Static_assert(offsetof(ArgumentBlock, push_constants) == 80 && sizeof(ArgumentBlock) == 88 * 4, "as the ABI has it");
_Static_assert(SHADERD_MOST_REGISTERS == 2 * (2 + USER_DATA_REGISTERS), "two shaders' addresses and user data");

/* An address has 48 bits, and amdgpu extends the top one. */
static bool is_address(uint64_t address)
{
    return address >> 48 == 0 || address >> 47 == 0x1ffff;
}

static bool describe(const ShaderdProgram *program, void *out, uint64_t address, uint32_t stride, uint32_t size,
                     uint32_t format, uint32_t selects, Bounds bounds)
{
    const GpuChip *chip = gpu_chip_named(program->target);
    if (!chip || !is_address(address) || stride > MOST_STRIDE || selects > MOST_SELECTS ||
        format >> (chip->is_rdna3 ? 6 : 7))
        return false;

    uint32_t resource_level = !chip->is_rdna3;
    uint32_t words[] = {(uint32_t)address, (uint16_t)(address >> 32) | stride << 16, size,
                        selects | format << 12 | resource_level << 24 | (uint32_t)bounds << 28};
    memcpy(out, words, sizeof words);
    return true;
}

static const ShaderdBinding *find_binding(const ShaderdProgram *program, uint32_t set, uint32_t number)
{
    for (size_t i = 0; i < program->binding_count; i++)
        if (program->bindings[i].set == set && program->bindings[i].binding == number)
            return &program->bindings[i];
    return NULL;
}

bool shaderd_write_buffer(const ShaderdProgram *program, void *table, uint32_t set, uint32_t binding, uint32_t element,
                          uint64_t address, uint32_t size)
{
    const ShaderdBinding *found = program && table ? find_binding(program, set, binding) : NULL;
    if (!found || found->type < SHADERD_UNIFORM_BUFFER || found->type > SHADERD_STORAGE_BUFFER_DYNAMIC ||
        element >= found->count || address % 4 != 0 || !is_address(address))
        return false;

    uint8_t *slot = (uint8_t *)table + found->offset + (size_t)element * found->stride;
    if (program->flags & SHADERD_POINTER_BUFFERS) {
        const uint64_t pointer[] = {address, size};
        memcpy(slot, pointer, sizeof pointer);
        return true;
    }
    return describe(program, slot, address, 0, size, RAW_FORMAT, SHADERD_SELECT_XYZW, BOUNDED_BY_OFFSET);
}

bool shaderd_write_formatted_buffer(const ShaderdProgram *program, void *descriptor, uint64_t address, uint32_t stride,
                                    uint32_t count, uint32_t format, uint32_t selects)
{
    /* Without a stride every index reads the one element, so none may be out of bounds. */
    uint32_t size = stride == 0 && count > 0 ? UINT32_MAX : count;
    return program && descriptor &&
           describe(program, descriptor, address, stride, size, format, selects, BOUNDED_BY_INDEX);
}

static bool fill_block(const ShaderdProgram *program, const ShaderdArguments *given, ShaderdArguments *arguments,
                       ArgumentBlock *block)
{
    RpcError unused;
    if (!program || !SIZED_READ(ShaderdArguments, arguments, given, &unused) || arguments->reserved ||
        arguments->push_size > (arguments->push_constants ? sizeof block->push_constants : 0) ||
        program->block_size > sizeof *block)
        return false;

    memset(block, 0, sizeof *block);
    memcpy(block->set_tables, arguments->set_tables, sizeof block->set_tables);
    if (arguments->push_size > 0)
        memcpy(block->push_constants, arguments->push_constants, arguments->push_size);
    block->dynamic_offsets = arguments->dynamic_offsets;
    if (program->compute) {
        memcpy(block->groups, arguments->groups, sizeof block->groups);
        return true;
    }
    block->vertex_table = arguments->vertex_table;
    memcpy(block->sample_locations, arguments->sample_locations, sizeof block->sample_locations);
    block->primitive_vertices = arguments->primitive_vertices;
    block->writes_viewport = arguments->writes_viewport;
    return true;
}

bool shaderd_write_block(const ShaderdProgram *program, const ShaderdArguments *arguments, void *block)
{
    ShaderdArguments ours;
    ArgumentBlock contents;
    if (!fill_block(program, arguments, &ours, &contents) || (!block && program->block_size > 0))
        return false;
    if (program->block_size > 0)
        memcpy(block, &contents, program->block_size);
    return true;
}

/* The code finds a table by the low half of its address and the high half of its own. */
static bool is_near_code(uint64_t table, const ShaderdArguments *arguments)
{
    return table >> 32 == arguments->code >> 32;
}

static bool resolve(uint32_t mapping, const ShaderdArguments *arguments, const ArgumentBlock *block, uint32_t *value)
{
    switch (mapping) {
    case SHADERD_MAP_GLOBAL_TABLE:
        *value = (uint32_t)arguments->global_table;
        return arguments->global_table == 0 || is_near_code(arguments->global_table, arguments);
    case SHADERD_MAP_SPILL_TABLE: *value = (uint32_t)arguments->block; return is_near_code(arguments->block, arguments);
    case SHADERD_MAP_BASE_VERTEX: *value = arguments->base_vertex; return true;
    case SHADERD_MAP_BASE_INSTANCE: *value = arguments->base_instance; return true;
    case SHADERD_MAP_DRAW_INDEX: *value = arguments->draw_index; return true;
    case SHADERD_MAP_VIEW_INDEX: *value = arguments->view_index; return true;
    case SHADERD_MAP_BLOCK_LOW: *value = (uint32_t)arguments->block; return arguments->block % BLOCK_ALIGNMENT == 0;
    case SHADERD_MAP_BLOCK_HIGH: *value = (uint32_t)(arguments->block >> 32); return true;
    case SHADERD_MAP_SCRATCH_LOW: *value = (uint32_t)arguments->scratch; return true;
    case SHADERD_MAP_SCRATCH_HIGH: *value = (uint32_t)(arguments->scratch >> 32); return true;
    default:
        if (mapping >= sizeof *block / sizeof *value)
            return false;
        memcpy(value, (const uint8_t *)block + mapping * sizeof *value, sizeof *value);
        return true;
    }
}

size_t shaderd_write_registers(const ShaderdProgram *program, const ShaderdArguments *arguments,
                               ShaderdRegister *registers, size_t capacity)
{
    ShaderdArguments ours;
    ArgumentBlock block;
    if (!fill_block(program, arguments, &ours, &block) || ours.code % CODE_ALIGNMENT != 0 || !is_address(ours.code))
        return 0;

    const struct {
        const ShaderdShader *shader;
        uint32_t address_register;
    } stages[] = {
        {program->compute, REG_COMPUTE_PGM_LO}, {program->vertex, REG_PGM_LO_ES}, {program->fragment, REG_PGM_LO_PS}};
    ShaderdRegister found[SHADERD_MOST_REGISTERS];
    size_t count = 0;

    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        const ShaderdShader *shader = stages[i].shader;
        if (!shader)
            continue;
        uint64_t entry = ours.code + shader->entry;
        found[count++] = (ShaderdRegister){stages[i].address_register, (uint32_t)(entry >> 8)};
        found[count++] = (ShaderdRegister){stages[i].address_register + 1, (uint8_t)(entry >> 40)};
        for (size_t k = 0; k < shader->user_data_count; k++, count++) {
            found[count].offset = shader->user_data[k].offset;
            if (!resolve(shader->user_data[k].mapping, &ours, &block, &found[count].value))
                return 0;
        }
    }
    if (!registers || count > capacity)
        return 0;
    memcpy(registers, found, count * sizeof *found);
    return count;
}
