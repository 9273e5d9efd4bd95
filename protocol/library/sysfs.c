/*
 * amdgpu shows the version of a GPU's graphics block under ip_discovery. Where a kernel or a chip lacks that, the
 * topology of the compute driver, KFD, has the target of each render node.
 */
#include "protocol/library/sysfs.h"

#include "protocol/include/shaderd.h"
#include "protocol/object/chips.h"

#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { DRM_MAJOR = 226, FIRST_RENDER_MINOR = 128, RENDER_MINORS = 64 };

#define NODE "%s/dev/char/226:%d/device"

/* The number on the line that starts with `key`, or -1. */
__attribute__((format(printf, 2, 3))) static long read_number(const char *key, const char *format, ...)
{
    char path[PATH_MAX], line[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);

    FILE *file = fopen(path, "re");
    long number = -1;
    while (file && number < 0 && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            number = strtol(line + strlen(key), NULL, 10);
    if (file)
        fclose(file);
    return number;
}

/* Each of these two gives a version such as 100306, or 0. */
static long core_version(const char *root, int minor)
{
    static const char *const parts[] = {"major", "minor", "revision"};
    long version = 0;

    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        long part = read_number("", NODE "/ip_discovery/die/0/GC/0/%s", root, minor, parts[i]);
        if (part < 0 || part >= 100)
            return 0;
        version = version * 100 + part;
    }
    return version;
}

static long kfd_version(const char *root, int minor)
{
    char nodes[PATH_MAX], sibling[PATH_MAX];
    struct stat status;
    long version = 0;

    snprintf(nodes, sizeof nodes, "%s/class/kfd/kfd/topology/nodes", root);
    DIR *folder = opendir(nodes);
    for (const struct dirent *node; folder && version <= 0 && (node = readdir(folder));) {
        long render = read_number("drm_render_minor ", "%s/%s/properties", nodes, node->d_name);
        snprintf(sibling, sizeof sibling, NODE "/drm/renderD%ld", root, minor, render);
        if (stat(sibling, &status) == 0)
            version = read_number("gfx_target_version ", "%s/%s/properties", nodes, node->d_name);
    }
    if (folder)
        closedir(folder);
    return version > 0 ? version : 0;
}

static const GpuChip *chip_at(const char *root, int minor)
{
    char device[PATH_MAX];
    struct stat status;
    snprintf(device, sizeof device, NODE, root, minor);
    if (stat(device, &status) != 0)
        return NULL;

    long core = core_version(root, minor), kfd = core ? 0 : kfd_version(root, minor);
    for (const GpuChip *chip = gpu_chips; chip->name; chip++)
        if (core ? core == chip->core_versions[0] || core == chip->core_versions[1] : kfd == chip->kfd_version)
            return chip;
    return NULL;
}

const char *sysfs_find_target(const char *root, int minor)
{
    bool is_any = minor == SYSFS_ANY_DEVICE;
    int first = is_any ? FIRST_RENDER_MINOR : minor, count = is_any ? RENDER_MINORS : 1;
    const GpuChip *best = NULL;

    for (int i = 0; i < count; i++) {
        const GpuChip *chip = chip_at(root, first + i);
        if (chip && (!best || (best->is_integrated && !chip->is_integrated)))
            best = chip;
    }
    return best ? best->name : NULL;
}

const char *shaderd_find_target(const char *device)
{
    struct stat status;
    if (device && (stat(device, &status) != 0 || !S_ISCHR(status.st_mode) || major(status.st_rdev) != DRM_MAJOR))
        return NULL;
    return sysfs_find_target("/sys", device ? (int)minor(status.st_rdev) : SYSFS_ANY_DEVICE);
}
