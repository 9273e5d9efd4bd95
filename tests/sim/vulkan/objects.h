/* What the parts of a Vulkan job share. */
#ifndef TESTS_SIM_VULKAN_OBJECTS_H
#define TESTS_SIM_VULKAN_OBJECTS_H

#include "tests/sim/bits.h"
#include "tests/sim/vulkan/vulkan.h"

#define VULKAN_CHECK(machine, function, ...) vulkan_check(machine, function(__VA_ARGS__), #function)

/* Calls vkCreate<Type>, and gives the object to the run's machine. */
#define VULKAN_CREATE(run, Type, TYPE, info, object)                                          \
    (VULKAN_CHECK((run)->machine, vkCreate##Type, (run)->device->handle, info, NULL, object), \
     vulkan_own(run, VK_OBJECT_TYPE_##TYPE, *(object)))

/* A job's data on the device. An image also has a buffer, which its texels pass through. */
typedef struct Storage {
    void *data, *mapped;
    size_t size;
    bool writable;
    VkBuffer buffer;

    VkImage image;
    VkImageView view;
    VkBufferImageCopy *levels;
    uint32_t level_count;
    struct Storage *next;
} Storage;

typedef struct {
    const Device *device;
    Machine *machine;
    const Job *job;
    Storage *storage; /* all that it has made */
} Run;

void vulkan_check(Machine *machine, VkResult result, const char *function);
void vulkan_own(const Run *run, VkObjectType type, void *handle);

Storage *vulkan_buffer(Run *run, const void *data, size_t size, VkBufferUsageFlags usage);
Storage *vulkan_image(Run *run, const SimResource *resource, VkFormat format, VkImageUsageFlags usage);

/* The first two record commands. The third copies what was written to the job, once those have run. */
void vulkan_upload(const Run *run);
void vulkan_download(const Run *run);
void vulkan_collect(const Run *run);

/* Makes the job's resources, and records the binding of them and of its push constants. */
VkPipelineLayout vulkan_bind(Run *run);

/* Each makes what it needs, records the upload of all storage, and then its command. */
void vulkan_dispatch(Run *run, VkPipelineLayout layout);
void vulkan_draw(Run *run, VkPipelineLayout layout);

#endif
