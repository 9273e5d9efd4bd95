/*
 * A job on a Vulkan 1.3 device. The objects that a job makes belong to its Machine, which must be released before the
 * device is used again.
 */
#ifndef TESTS_SIM_VULKAN_VULKAN_H
#define TESTS_SIM_VULKAN_VULKAN_H

#include "tests/sim/runner/job.h"

#include <vulkan/vulkan.h>

typedef struct {
    VkPhysicalDevice physical;
    VkDevice handle;
    VkQueue queue;
    VkCommandBuffer commands;
    VkPhysicalDeviceVulkan13Properties limits;

    /*
     * If set, the job is only recorded: the submission has nothing but its dispatch or draw, and this hears of each
     * allocation, with the job's data that it stands for.
     */
    void (*on_allocation)(const void *data);
} Device;

/* Opens the loader's first device. It lasts as long as the process. */
Device vulkan_open(Machine *machine);

/* Updates the job's writable resources and its targets in place. */
void vulkan_run(const Device *device, Machine *machine, const Job *job);

#endif
