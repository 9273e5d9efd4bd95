/*
 * Buffers and images, each in memory of its own. A job that is only recorded gets no copies or barriers, since a driver
 * does those with shaders too.
 */
#include "tests/sim/host/descriptors.h"
#include "tests/sim/vulkan/objects.h"

static bool is_recording(const Run *run)
{
    return run->device->on_allocation != NULL;
}

static VkDeviceMemory allocate(const Run *run, const Storage *storage, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(run->device->physical, &memory);
    uint32_t type = 0;
    while (!bit(needs.memoryTypeBits, type) || (memory.memoryTypes[type].propertyFlags & flags) != flags)
        if (++type == memory.memoryTypeCount)
            sim_fail(run->machine, "the device has no suitable memory");

    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                                 .memoryTypeIndex = type};
    VkDeviceMemory handle;
    VULKAN_CHECK(run->machine, vkAllocateMemory, run->device->handle, &info, NULL, &handle);
    vulkan_own(run, VK_OBJECT_TYPE_DEVICE_MEMORY, handle);
    if (is_recording(run))
        run->device->on_allocation(storage->data);
    return handle;
}

static Storage *add_storage(Run *run, const void *data, size_t size)
{
    if (size == 0)
        sim_fail(run->machine, "a buffer or an image has no data");
    Storage *storage = sim_allocate(run->machine, 1, sizeof *storage);
    *storage = (Storage){.data = (void *)data, .size = size, .next = run->storage};
    return run->storage = storage;
}

Storage *vulkan_buffer(Run *run, const void *data, size_t size, VkBufferUsageFlags usage)
{
    VkDevice device = run->device->handle;
    Storage *storage = add_storage(run, data, size);
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    VULKAN_CREATE(run, Buffer, BUFFER, &info, &storage->buffer);

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, storage->buffer, &needs);
    VkDeviceMemory memory =
        allocate(run, storage, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    VULKAN_CHECK(run->machine, vkBindBufferMemory, device, storage->buffer, memory, 0);
    VULKAN_CHECK(run->machine, vkMapMemory, device, memory, 0, VK_WHOLE_SIZE, 0, &storage->mapped);
    memcpy(storage->mapped, data, size);
    return storage;
}

static VkImageSubresourceRange whole_range(const Storage *storage)
{
    const VkImageSubresourceLayers *first = &storage->levels->imageSubresource;
    return (VkImageSubresourceRange){first->aspectMask, 0, storage->level_count, 0, first->layerCount};
}

static void lay_out_levels(const Run *run, Storage *storage, const SimImage *image, SimFormat format)
{
    VkImageAspectFlags aspect = format == SIM_D32F ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    VkDeviceSize offset = 0;
    storage->level_count = image->levels;
    storage->levels = sim_allocate(run->machine, image->levels, sizeof *storage->levels);

    for (uint32_t level = 0; level < image->levels; level++) {
        VkExtent3D extent = {greatest(image->width >> level, 1), greatest(image->height >> level, 1),
                             greatest(image->depth >> level, 1)};
        storage->levels[level] =
            (VkBufferImageCopy){offset, .imageSubresource = {aspect, level, 0, image->layers}, .imageExtent = extent};
        offset += (VkDeviceSize)extent.width * extent.height * extent.depth * image->layers * sim_texel_size(format);
    }
}

Storage *vulkan_image(Run *run, const SimResource *resource, VkFormat format, VkImageUsageFlags usage)
{
    static const struct {
        VkImageType image;
        VkImageViewType view;
    } types[SIM_DIM_COUNT] = {
        [SIM_1D] = {VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D},
        [SIM_2D] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D},
        [SIM_3D] = {VK_IMAGE_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D},
        [SIM_CUBE] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_CUBE},
        [SIM_1D_ARRAY] = {VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
        [SIM_2D_ARRAY] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
        [SIM_CUBE_ARRAY] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY},
    };
    VkDevice device = run->device->handle;
    SimImage image = sim_checked_shape(run->machine, resource);
    Storage *storage = is_recording(run)
                           ? add_storage(run, resource->data, resource->size)
                           : vulkan_buffer(run, resource->data, resource->size,
                                           VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    lay_out_levels(run, storage, &image, resource->format);

    VkImageCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = image.dim == SIM_CUBE || image.dim == SIM_CUBE_ARRAY ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = types[image.dim].image,
        .format = format,
        .extent = storage->levels->imageExtent,
        .mipLevels = image.levels,
        .arrayLayers = image.layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    VULKAN_CREATE(run, Image, IMAGE, &info, &storage->image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, storage->image, &needs);
    VULKAN_CHECK(run->machine, vkBindImageMemory, device, storage->image, allocate(run, storage, needs, 0), 0);

    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = storage->image,
                                  .viewType = types[image.dim].view, .format = format,
                                  .subresourceRange = whole_range(storage)};
    VULKAN_CREATE(run, ImageView, IMAGE_VIEW, &view, &storage->view);
    return storage;
}

static void record_barrier(const Run *run, const VkImageMemoryBarrier *transition)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(run->device->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL,
                         transition != NULL, transition);
}

void vulkan_upload(const Run *run)
{
    if (is_recording(run))
        return;
    for (const Storage *storage = run->storage; storage; storage = storage->next)
        if (storage->image) {
            record_barrier(run, &(VkImageMemoryBarrier){VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                                        .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = storage->image,
                                                        .subresourceRange = whole_range(storage)});
            vkCmdCopyBufferToImage(run->device->commands, storage->buffer, storage->image, VK_IMAGE_LAYOUT_GENERAL,
                                   storage->level_count, storage->levels);
        }
    record_barrier(run, NULL);
}

void vulkan_download(const Run *run)
{
    if (is_recording(run))
        return;
    record_barrier(run, NULL);
    for (const Storage *storage = run->storage; storage; storage = storage->next)
        if (storage->image && storage->writable)
            vkCmdCopyImageToBuffer(run->device->commands, storage->image, VK_IMAGE_LAYOUT_GENERAL, storage->buffer,
                                   storage->level_count, storage->levels);
    record_barrier(run, NULL);
}

void vulkan_collect(const Run *run)
{
    for (const Storage *storage = run->storage; storage && !is_recording(run); storage = storage->next)
        if (storage->writable)
            memcpy(storage->data, storage->mapped, storage->size);
}
