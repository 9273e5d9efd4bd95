/*
 * The versions are those of Linux's kfd_device.c: 100306 stands for 10.3.6.
 */
#include "protocol/object/chips.h"

#include <string.h>

const GpuChip gpu_chips[] = {
    {"gfx1030", 0x36, false, false, 100300, {100300}},        {"gfx1031", 0x37, false, false, 100301, {100302}},
    {"gfx1032", 0x38, false, false, 100302, {100304}},        {"gfx1033", 0x39, false, true, 100303, {100301}},
    {"gfx1034", 0x3e, false, false, 100304, {100305}},        {"gfx1035", 0x3d, false, true, 100305, {100303}},
    {"gfx1036", 0x45, false, true, 100306, {100306, 100307}}, {"gfx1100", 0x41, true, false, 110000, {110000}},
    {"gfx1101", 0x46, true, false, 110001, {110003}},         {"gfx1102", 0x47, true, false, 110002, {110002}},
    {"gfx1103", 0x44, true, true, 110003, {110001, 110004}},  {0},
};

const GpuChip *gpu_chip_named(const char *name)
{
    for (const GpuChip *chip = gpu_chips; chip->name; chip++)
        if (strcmp(chip->name, name) == 0)
            return chip;
    return NULL;
}
