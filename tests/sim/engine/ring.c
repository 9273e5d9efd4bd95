/* Only the start of the ring is used. Vertices lie in runs of 32, and a run has one parameter after another. */
#include "tests/sim/engine/ring.h"

enum { RUN = 32, PARAMETER_SIZE = 16, PLACE_SIZE = 512, PLACE_COUNT = 127, MAX_VERTICES = 256, BASE_SHIFT = 16 };

static size_t group_size(const Ring *ring, unsigned vertex_count)
{
    return (size_t)(vertex_count + RUN - 1) / RUN * RUN * ring->parameter_count * PARAMETER_SIZE;
}

static uint8_t *group_bytes(const Ring *ring)
{
    return ring->memory->bytes + (size_t)ring->place * PLACE_SIZE;
}

Ring sim_map_ring(Gpu *gpu, unsigned parameter_count)
{
    Ring ring = {.parameter_count = parameter_count};
    uint64_t address = (uint64_t)sim_get(&gpu->registers, SPI_ATTRIBUTE_RING_BASE) << BASE_SHIFT;
    size_t size = group_size(&ring, MAX_VERTICES) + (size_t)PLACE_COUNT * PLACE_SIZE;
    if (!gpu->attribute_ring)
        gpu->attribute_ring =
            sim_map_at(&gpu->machine, address, sim_allocate(&gpu->machine, size, 1), size, true, "the attribute ring");
    ring.memory = gpu->attribute_ring;
    return ring;
}

void sim_open_ring(Machine *machine, Ring *ring, unsigned vertex_count)
{
    ring->place = 1 + sim_junk(machine) % PLACE_COUNT;
    sim_fill_junk(machine, group_bytes(ring), group_size(ring, vertex_count));
}

void sim_read_ring(const Ring *ring, Vertex *vertices, unsigned vertex_count)
{
    for (size_t vertex = 0; vertex < vertex_count; vertex++)
        for (size_t i = 0; i < ring->parameter_count; i++) {
            size_t element = (vertex / RUN * ring->parameter_count + i) * RUN + vertex % RUN;
            memcpy(vertices[vertex].parameters[i], group_bytes(ring) + element * PARAMETER_SIZE, PARAMETER_SIZE);
        }
}
