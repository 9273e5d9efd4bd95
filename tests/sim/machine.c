/* Allocations and the address space. Regions that we place lie 16 GiB apart, so a stray address names its region. */
#include "tests/sim/machine.h"

#include "tests/sim/bits.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { REGION_SHIFT = 34, MAX_REGIONS = (1 << (47 - REGION_SHIFT)) - 1 };

struct Allocation {
    Allocation *next;
    void *object;
    void (*release)(void *object);
};

void sim_fail(Machine *machine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(machine->cause, sizeof machine->cause, format, arguments);
    va_end(arguments);
    longjmp(machine->escape, 1);
}

void *sim_adopt(Machine *machine, void *object, void (*release)(void *object))
{
    Allocation *allocation = object ? malloc(sizeof *allocation) : NULL;
    if (!allocation) {
        if (object)
            release(object);
        sim_fail(machine, "out of memory");
    }
    *allocation = (Allocation){machine->allocations, object, release};
    machine->allocations = allocation;
    return object;
}

void *sim_allocate(Machine *machine, size_t count, size_t size)
{
    if (size > 0 && count > UINT32_MAX / size)
        sim_fail(machine, "%zu items of %zu bytes are more than the simulator allocates", count, size);
    return sim_adopt(machine, calloc(1, count * size > 0 ? count * size : 1), free);
}

void sim_release(Machine *machine)
{
    while (machine->allocations) {
        Allocation *allocation = machine->allocations;
        machine->allocations = allocation->next;
        allocation->release(allocation->object);
        free(allocation);
    }
}

uint32_t sim_junk(Machine *machine)
{
    machine->junk = machine->junk * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(machine->junk >> 32);
}

void sim_fill_junk(Machine *machine, void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = sim_junk(machine);
        memcpy((uint8_t *)bytes + at, &word, size - at < 4 ? size - at : 4);
    }
}

/* How many regions start at or below the address. */
static size_t regions_up_to(const Machine *machine, uint64_t address)
{
    size_t low = 0, high = machine->region_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (machine->regions[middle]->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Region *sim_map_at(Machine *machine, uint64_t address, void *bytes, size_t size, bool writable, const char *name)
{
    if (machine->region_count == MAX_REGIONS)
        sim_fail(machine, "the job needs more than %d memory regions", MAX_REGIONS);
    if (size > UINT32_MAX)
        sim_fail(machine, "%s is 4 GiB or larger", name);
    if (!machine->regions)
        machine->regions = sim_allocate(machine, MAX_REGIONS, sizeof(Region *));

    address = sim_address(address);
    size_t below = regions_up_to(machine, address), above = machine->region_count - below;
    Region **slot = &machine->regions[below];
    if ((below > 0 && address - slot[-1]->address < slot[-1]->size) || (above > 0 && slot[0]->address - address < size))
        sim_fail(machine, "%s overlaps another region", name);

    Region *region = sim_allocate(machine, 1, sizeof *region);
    *region = (Region){.address = address, .size = size, .bytes = bytes};
    region->writers = writable ? sim_allocate(machine, size / 4 + 1, sizeof(Writer)) : NULL;
    snprintf(region->name, sizeof region->name, "%s", name);

    memmove(slot + 1, slot, above * sizeof *slot);
    machine->region_count++;
    return *slot = region;
}

Region *sim_map(Machine *machine, void *bytes, size_t size, uint32_t alignment, bool writable, const char *name)
{
    uint64_t boundary = (uint64_t)(machine->region_count + 1) << REGION_SHIFT;
    return sim_map_at(machine, boundary - alignment, bytes, size, writable, name);
}

static _Noreturn void fail_unmapped(Machine *machine, uint64_t address, uint64_t size)
{
    const Region *nearest = NULL;
    uint64_t reach = UINT64_C(1) << (REGION_SHIFT - 1);
    for (size_t i = 0; i < machine->region_count; i++) {
        const Region *region = machine->regions[i];
        uint64_t distance = address < region->address ? region->address - address : address - region->address;
        if (distance < reach) {
            nearest = region;
            reach = distance;
        }
    }
    if (!nearest)
        sim_fail(machine, "address 0x%" PRIx64 " is unmapped", address);
    sim_fail(machine, "unmapped memory: %" PRIu64 " bytes at offset %" PRId64 " of %s, which has %" PRIu64, size,
             (int64_t)(address - nearest->address), nearest->name, nearest->size);
}

Region *sim_region_at(Machine *machine, uint64_t address, uint64_t size)
{
    size_t below = regions_up_to(machine, address);
    Region *region = below > 0 ? machine->regions[below - 1] : NULL;
    if (!region || address - region->address > region->size || size > region->size - (address - region->address))
        fail_unmapped(machine, address, size);
    return region;
}
