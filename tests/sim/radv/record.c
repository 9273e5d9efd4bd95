/*
 * radv-record: runs a job on RADV over Mesa's DRM shim, and writes what the driver submitted. It sees that by standing
 * in for ioctl, so it needs nothing that is private to the driver. replay.h describes the file.
 */
#include "tests/sim/radv/replay.h"
#include "tests/sim/runner/files.h"
#include "tests/sim/vulkan/vulkan.h"

#include <amdgpu_drm.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

enum { MAX_BUFFERS = 4096, MAX_LISTS = 16, EXIT_USAGE = 2 };

typedef struct {
    uint64_t size, address; /* the address is 0 while it is unmapped */
    bool opaque;            /* the CPU cannot have written it */
    const void *stands_for; /* the job's data, if it is not the driver's own */
} Buffer;

/* Global, because ioctl has no place for a context. */
static struct {
    int device;
    Buffer buffers[MAX_BUFFERS]; /* by handle */
    Buffer *newest;
    struct drm_amdgpu_cs_chunk_ib lists[MAX_LISTS];
    unsigned list_count;
    bool overflowed;
} seen;

static Buffer *buffer_of(uint32_t handle)
{
    seen.overflowed |= handle >= MAX_BUFFERS;
    return &seen.buffers[handle % MAX_BUFFERS];
}

static void note_submission(const struct drm_amdgpu_cs_in *submission)
{
    const struct drm_amdgpu_cs_chunk *const *chunks = (const void *)(uintptr_t)submission->chunks;
    for (uint32_t i = 0; i < submission->num_chunks; i++)
        if (chunks[i]->chunk_id == AMDGPU_CHUNK_ID_IB) {
            seen.overflowed |= seen.list_count == MAX_LISTS;
            seen.lists[seen.list_count++ % MAX_LISTS] =
                *(const struct drm_amdgpu_cs_chunk_ib *)(uintptr_t)chunks[i]->chunk_data;
        }
}

static void note_mapping(const struct drm_amdgpu_gem_va *mapping)
{
    seen.newest = buffer_of(mapping->handle);
    seen.newest->address = mapping->operation == AMDGPU_VA_OP_MAP ? mapping->va_address : 0;
}

/* A request is known by its number alone, since its structure grows from one version to the next. */
static bool is_request(unsigned long request, unsigned number)
{
    return _IOC_TYPE(request) == DRM_IOCTL_BASE && _IOC_NR(request) == DRM_COMMAND_BASE + number;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int ioctl(int file, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    int (*next)(int, unsigned long, ...);
    *(void **)&next = dlsym(RTLD_NEXT, "ioctl");
    if (is_request(request, DRM_AMDGPU_CS))
        note_submission(argument);
    if (is_request(request, DRM_AMDGPU_GEM_VA))
        note_mapping(argument);
    if (!is_request(request, DRM_AMDGPU_GEM_CREATE))
        return next(file, request, argument);

    union drm_amdgpu_gem_create *creation = argument;
    Buffer buffer = {.size = creation->in.bo_size,
                     .opaque = creation->in.domain_flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS};
    int status = next(file, request, argument);
    if (status == 0)
        *buffer_of(creation->out.handle) = buffer;
    seen.device = file;
    return status;
}

static void claim_newest(const void *data)
{
    if (seen.newest)
        seen.newest->stands_for = data;
}

static bool is_recorded(const Buffer *buffer)
{
    return buffer->address != 0 && !buffer->opaque && !buffer->stands_for;
}

static void pack_buffer(Machine *machine, msgpack_packer *packer, uint32_t handle)
{
    const Buffer *buffer = &seen.buffers[handle];
    union drm_amdgpu_gem_mmap place = {.in.handle = handle};
    uint8_t *bytes = ioctl(seen.device, DRM_IOCTL_AMDGPU_GEM_MMAP, &place) != 0
                         ? MAP_FAILED
                         : mmap(NULL, buffer->size, PROT_READ, MAP_SHARED, seen.device, (off_t)place.out.addr_ptr);
    if (bytes == MAP_FAILED)
        sim_fail(machine, "cannot read the driver's buffer %u", handle);

    size_t used = buffer->size;
    while (used > 0 && bytes[used - 1] == 0)
        used--;
    msgpack_pack_array(packer, 3);
    msgpack_pack_uint64(packer, buffer->address);
    msgpack_pack_uint64(packer, buffer->size);
    msgpack_pack_bin_with_body(packer, bytes, used);
    munmap(bytes, buffer->size);
}

static uint64_t address_of(const void *data)
{
    for (const Buffer *buffer = seen.buffers; data && buffer < seen.buffers + MAX_BUFFERS; buffer++)
        if (buffer->stands_for == data)
            return buffer->address;
    return 0;
}

static void write_capture(Machine *machine, const char *path, const SimJob *job)
{
    if (seen.overflowed)
        sim_fail(machine, "the driver made more buffers or command lists than can be recorded");
    msgpack_packer *packer = sim_start_packing(machine, path);
    msgpack_pack_map(packer, 5);
    sim_pack_key(packer, "version");
    msgpack_pack_uint32(packer, CAPTURE_VERSION);

    size_t count = 0;
    for (uint32_t handle = 0; handle < MAX_BUFFERS; handle++)
        count += is_recorded(&seen.buffers[handle]);
    sim_pack_key(packer, "buffers");
    msgpack_pack_array(packer, count);
    for (uint32_t handle = 0; handle < MAX_BUFFERS; handle++)
        if (is_recorded(&seen.buffers[handle]))
            pack_buffer(machine, packer, handle);

    sim_pack_key(packer, "lists");
    msgpack_pack_array(packer, seen.list_count);
    for (unsigned i = 0; i < seen.list_count; i++) {
        msgpack_pack_array(packer, 2);
        msgpack_pack_uint64(packer, seen.lists[i].va_start);
        msgpack_pack_uint32(packer, seen.lists[i].ib_bytes / 4);
    }

    sim_pack_key(packer, "resources");
    msgpack_pack_array(packer, job->resource_count);
    for (size_t i = 0; i < job->resource_count; i++)
        msgpack_pack_uint64(packer, address_of(job->resources[i].data));

    count = job->draw ? job->draw->vertex_buffer_count : 0;
    sim_pack_key(packer, "vertex_buffers");
    msgpack_pack_array(packer, count);
    for (size_t i = 0; i < count; i++)
        msgpack_pack_uint64(packer, address_of(job->draw->vertex_buffers[i].data));
    sim_finish_packing(machine, packer, path);
}

static bool record(Machine *machine, unsigned wave, const char *job_path, const char *capture_path)
{
    if (setjmp(machine->escape))
        return false;
    Job job = sim_read_job(machine, job_path);
    for (size_t i = 0; i < job.stage_count; i++)
        job.stages[i].wave = wave;

    Device device = vulkan_open(machine);
    device.on_allocation = claim_newest;
    seen.list_count = 0;
    vulkan_run(&device, machine, &job);
    write_capture(machine, capture_path, &job.run);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: radv-record WAVE JOB CAPTURE\nshaderd-sim --compiler aco runs this, in Mesa's loader.\n", stderr);
        return EXIT_USAGE;
    }
    Machine machine = {0};
    bool done = record(&machine, (unsigned)strtoul(argv[1], NULL, 10), argv[2], argv[3]);
    if (!done)
        fprintf(stderr, "radv-record: %s\n", machine.cause);
    _Exit(done ? EXIT_SUCCESS : EXIT_FAILURE); /* unloading the driver takes longer than most jobs */
}
