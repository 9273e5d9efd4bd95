/*
 * What one run owns: its allocations, the GPU's address space, and the way out. A broken rule ends the run from
 * wherever it is found, by a jump to `escape`, so nothing but the machine may hold a resource.
 */
#ifndef TESTS_SIM_MACHINE_H
#define TESTS_SIM_MACHINE_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The last write to a dword. */
typedef struct {
    uint32_t phase;  /* of the workgroup that wrote it; 0 if none has */
    uint32_t ticket; /* in the writer's wait counter */
    uint8_t wave;
    bool atomic;
} Writer;

typedef struct {
    uint64_t address, size;
    uint8_t *bytes;
    Writer *writers; /* one a dword; NULL if the region is read-only */
    char name[48];
} Region;

typedef struct Allocation Allocation;
typedef struct Chip Chip;

typedef struct {
    jmp_buf escape;
    char cause[340];
    const Chip *chip; /* a front end sets it before it runs any code */
    Allocation *allocations;
    Region **regions; /* in order of address */
    size_t region_count;
    uint64_t junk;
} Machine;

_Noreturn void sim_fail(Machine *machine, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Returns zeroed memory that lasts until sim_release. */
void *sim_allocate(Machine *machine, size_t count, size_t size);

/* Keeps an object until sim_release. NULL counts as running out of memory. */
void *sim_adopt(Machine *machine, void *object, void (*release)(void *object));
void sim_release(Machine *machine);

/* The same sequence on every run, so that a failure repeats. */
uint32_t sim_junk(Machine *machine);
void sim_fill_junk(Machine *machine, void *bytes, size_t size);

/* Gives the bytes an address, `alignment` short of a multiple of 4 GiB so that a lost carry shows. */
Region *sim_map(Machine *machine, void *bytes, size_t size, uint32_t alignment, bool writable, const char *name);

/* Fails if the range overlaps a region. */
Region *sim_map_at(Machine *machine, uint64_t address, void *bytes, size_t size, bool writable, const char *name);

/* An address has 48 bits. A shader may extend the top one. */
static inline uint64_t sim_address(uint64_t address)
{
    return address >> 47 == 0x1ffff ? address << 16 >> 16 : address;
}

/* Fails unless one region holds the whole range. The address has been through sim_address. */
Region *sim_region_at(Machine *machine, uint64_t address, uint64_t size);

#endif
