/* The device, the life of a job's objects, and the submission. */
#include "tests/sim/vulkan/objects.h"

/* Both lavapipe and RADV have graphics and compute in their first family. */
enum { QUEUE_FAMILY = 0 };

typedef struct {
    VkDevice device;
    VkObjectType type;
    void *handle;
} Owned;

void vulkan_check(Machine *machine, VkResult result, const char *function)
{
    if (result < VK_SUCCESS)
        sim_fail(machine, "%s returned %d", function, result);
}

static void destroy(void *object)
{
    const Owned *owned = object;
    switch (owned->type) {
    case VK_OBJECT_TYPE_BUFFER: vkDestroyBuffer(owned->device, owned->handle, NULL); break;
    case VK_OBJECT_TYPE_BUFFER_VIEW: vkDestroyBufferView(owned->device, owned->handle, NULL); break;
    case VK_OBJECT_TYPE_DESCRIPTOR_POOL: vkDestroyDescriptorPool(owned->device, owned->handle, NULL); break;
    case VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT: vkDestroyDescriptorSetLayout(owned->device, owned->handle, NULL); break;
    case VK_OBJECT_TYPE_DEVICE_MEMORY: vkFreeMemory(owned->device, owned->handle, NULL); break;
    case VK_OBJECT_TYPE_IMAGE: vkDestroyImage(owned->device, owned->handle, NULL); break;
    case VK_OBJECT_TYPE_IMAGE_VIEW: vkDestroyImageView(owned->device, owned->handle, NULL); break;
    case VK_OBJECT_TYPE_PIPELINE: vkDestroyPipeline(owned->device, owned->handle, NULL); break;
    case VK_OBJECT_TYPE_PIPELINE_LAYOUT: vkDestroyPipelineLayout(owned->device, owned->handle, NULL); break;
    case VK_OBJECT_TYPE_SAMPLER: vkDestroySampler(owned->device, owned->handle, NULL); break;
    case VK_OBJECT_TYPE_SHADER_MODULE: vkDestroyShaderModule(owned->device, owned->handle, NULL); break;
    default: break;
    }
}

void vulkan_own(const Run *run, VkObjectType type, void *handle)
{
    Owned *owned = sim_allocate(run->machine, 1, sizeof *owned);
    *owned = (Owned){run->device->handle, type, handle};
    sim_adopt(run->machine, owned, destroy);
}

static VkPhysicalDevice first_device(Machine *machine)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance;
    VULKAN_CHECK(machine, vkCreateInstance, &info, NULL, &instance);

    uint32_t count = 1;
    VkPhysicalDevice physical;
    VULKAN_CHECK(machine, vkEnumeratePhysicalDevices, instance, &count, &physical);
    if (count == 0)
        sim_fail(machine, "there is no Vulkan device");
    return physical;
}

static bool extends_the_language(const char *name)
{
    return strstr(name, "_shader_") && !strstr(name, "_shader_object") && !strstr(name, "_shader_module") &&
           !strstr(name, "_shader_enqueue");
}

/* With every core feature but robust access. */
static VkDevice create_device(Machine *machine, VkPhysicalDevice physical)
{
    VkPhysicalDeviceVulkan13Features features13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features features12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                   .pNext = &features13};
    VkPhysicalDeviceVulkan11Features features11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                                   .pNext = &features12};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features11};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = features13.robustImageAccess = VK_FALSE;

    uint32_t total, count = 0;
    VULKAN_CHECK(machine, vkEnumerateDeviceExtensionProperties, physical, NULL, &total, NULL);
    VkExtensionProperties *extensions = sim_allocate(machine, total, sizeof *extensions);
    const char **names = sim_allocate(machine, total, sizeof *names);
    VULKAN_CHECK(machine, vkEnumerateDeviceExtensionProperties, physical, NULL, &total, extensions);
    for (uint32_t i = 0; i < total; i++)
        if (extends_the_language(extensions[i].extensionName))
            names[count++] = extensions[i].extensionName;

    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = QUEUE_FAMILY,
                                     .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = count,
                               .ppEnabledExtensionNames = names};
    VkDevice device;
    VULKAN_CHECK(machine, vkCreateDevice, physical, &info, NULL, &device);
    return device;
}

Device vulkan_open(Machine *machine)
{
    Device device = {first_device(machine), .limits.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &device.limits};
    vkGetPhysicalDeviceProperties2(device.physical, &properties);
    if (properties.properties.apiVersion < VK_API_VERSION_1_3)
        sim_fail(machine, "%s lacks Vulkan 1.3", properties.properties.deviceName);

    device.handle = create_device(machine, device.physical);
    vkGetDeviceQueue(device.handle, QUEUE_FAMILY, 0, &device.queue);

    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = QUEUE_FAMILY};
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1};
    VULKAN_CHECK(machine, vkCreateCommandPool, device.handle, &pool, NULL, &commands.commandPool);
    VULKAN_CHECK(machine, vkAllocateCommandBuffers, device.handle, &commands, &device.commands);
    return device;
}

void vulkan_run(const Device *device, Machine *machine, const Job *job)
{
    Run run = {.device = device, .machine = machine, .job = job};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VULKAN_CHECK(machine, vkResetCommandBuffer, device->commands, 0);
    VULKAN_CHECK(machine, vkBeginCommandBuffer, device->commands, &begin);

    VkPipelineLayout layout = vulkan_bind(&run);
    (job->run.draw ? vulkan_draw : vulkan_dispatch)(&run, layout);
    vulkan_download(&run);

    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &device->commands};
    VULKAN_CHECK(machine, vkEndCommandBuffer, device->commands);
    VULKAN_CHECK(machine, vkQueueSubmit, device->queue, 1, &submit, VK_NULL_HANDLE);
    VULKAN_CHECK(machine, vkQueueWaitIdle, device->queue);
    vulkan_collect(&run);
}
