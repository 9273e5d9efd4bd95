/* Opens RADV with its caches off. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/radv/peer.h"

void driver_check(VkResult result, const char *what)
{
    if (result < 0)
        peer_die("%s failed with VkResult %d", what, result);
}

void driver_configure(const Options *options)
{
    setenv("RADV_DEBUG", options->llvm ? "nocache,nonggc,llvm" : "nocache,nonggc", 1);
    setenv("RADV_PERFTEST", options->wave == 32 ? "cswave32,gewave32,pswave32" : "", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    setenv("MESA_VK_IGNORE_CONFORMANCE_WARNING", "true", 1);
    setenv("VK_LOADER_LAYERS_DISABLE", "~all~", 1);
}

Driver driver_open(const Options *options, bool announce)
{
    VkInstance instance;
    VkInstanceCreateInfo instance_info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo =
            &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3},
    };
    driver_check(vkCreateInstance(&instance_info, NULL, &instance), "vkCreateInstance");

    VkPhysicalDevice gpu;
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(instance, &count, &gpu) < 0 || !count)
        peer_die("this RADV offers no %s device", options->family);

    VkPhysicalDeviceDriverProperties about = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &about};
    vkGetPhysicalDeviceProperties2(gpu, &properties);
    if (!strcasestr(properties.properties.deviceName, options->family))
        peer_die("asked for %s, got %s", options->family, properties.properties.deviceName);
    if (options->llvm && !strstr(about.driverInfo, "LLVM"))
        peer_die("%s was built without the LLVM back end", about.driverInfo);
    if (announce)
        fprintf(stderr, "radv-peer: %s, %s\n", about.driverInfo, properties.properties.deviceName);

    /* Every core feature except robustness. */
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executable = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
    VkPhysicalDeviceVulkan13Features v13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            .pNext = &executable};
    VkPhysicalDeviceVulkan12Features v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            .pNext = &v13};
    VkPhysicalDeviceVulkan11Features v11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                            .pNext = &v12};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &v11};
    vkGetPhysicalDeviceFeatures2(gpu, &features);
    features.features.robustBufferAccess = VK_FALSE;
    v13.robustImageAccess = VK_FALSE;

    VkDeviceCreateInfo device_info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                        .queueCount = 1,
                                                        .pQueuePriorities = &(float){1}},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &(const char *){VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME},
    };
    Driver driver = {.push_constant_bytes = properties.properties.limits.maxPushConstantsSize};
    driver_check(vkCreateDevice(gpu, &device_info, NULL, &driver.device), "vkCreateDevice");
#define LOAD(name) (PFN_##name) vkGetDeviceProcAddr(driver.device, #name)
    driver.executables = LOAD(vkGetPipelineExecutablePropertiesKHR);
    driver.statistics = LOAD(vkGetPipelineExecutableStatisticsKHR);
    driver.representations = LOAD(vkGetPipelineExecutableInternalRepresentationsKHR);
#undef LOAD
    return driver;
}
