/*
 * libuv 1.44 knows only the root of version 1's memory hierarchy, and no CPU quota.
 */
#include "daemon/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <uv.h>

/* The file's number of that index. A missing file, "max" and -1 all give 0: no limit. */
static uint64_t read_limit(const char *group, const char *name, int index)
{
    char path[PATH_MAX + 32], line[64], *next = line;
    snprintf(path, sizeof path, "%s/%s", group, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;

    long long number = 0;
    if (fgets(line, sizeof line, file))
        for (int i = 0; i <= index; i++)
            number = strtoll(next, &next, 10);
    fclose(file);
    return number > 0 ? (uint64_t)number : 0;
}

static void apply_quota(Machine *machine, uint64_t quota, uint64_t period)
{
    if (quota > 0 && period > 0)
        machine->cores = MIN(machine->cores, (quota + period - 1) / period);
}

static void apply_group(Machine *machine, const char *group)
{
    static const char *const memory_files[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};

    apply_quota(machine, read_limit(group, "cpu.max", 0), read_limit(group, "cpu.max", 1));
    apply_quota(machine, read_limit(group, "cpu.cfs_quota_us", 0), read_limit(group, "cpu.cfs_period_us", 0));
    for (size_t i = 0; i < sizeof memory_files / sizeof *memory_files; i++) {
        uint64_t bytes = read_limit(group, memory_files[i], 0);
        if (bytes > 0)
            machine->memory = MIN(machine->memory, bytes);
    }
}

/* A line is "ID:CONTROLLERS:PATH". Version 1 has a folder for each set of controllers, and version 2 names none. */
void machine_apply_groups(Machine *machine, const char *membership, const char *mount)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return;

    for (char line[PATH_MAX], group[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *path = line;
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (!path || (*controllers && !strstr(controllers, "cpu") && !strstr(controllers, "memory")))
            continue;
        path[strcspn(path, "\n")] = '\0';
        for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
            *end = '\0';
            if (snprintf(group, sizeof group, "%s/%s%s", mount, controllers, path) < PATH_MAX)
                apply_group(machine, group);
        }
    }
    fclose(file);
}

Machine machine_measure(void)
{
    Machine machine = {.cores = uv_available_parallelism(), .memory = uv_get_total_memory()};
    machine_apply_groups(&machine, "/proc/self/cgroup", "/sys/fs/cgroup");
    return machine;
}

int machine_descriptor_limit(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return INT_MAX;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;
    return (int)MIN(files.rlim_cur, INT_MAX);
}
