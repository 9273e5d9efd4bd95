/* The recorder lies beside this program. It runs on the loader and libraries that came with the unpacked driver. */
#include "tests/sim/runner/aco.h"

#include "tests/sim/chip.h"
#include "tests/sim/runner/files.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((format(printf, 2, 3))) static char *print(Machine *machine, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return sim_adopt(machine, length < 0 ? NULL : text, free);
}

static const char *family_of(Machine *machine, const char *target)
{
    const char *family = sim_chip_named(machine, target)->radv_name;
    if (!family)
        sim_fail(machine, "RADV cannot be made to pose as %s", target);
    return family;
}

/* Where tests/bench/unpack-mesa puts it. */
static const char *find_mesa(Machine *machine)
{
    const char *chosen = getenv("RADV_PEER_CACHE"), *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const char *root = chosen && *chosen ? print(machine, "%s/mesa-26", chosen)
                       : cache && *cache ? print(machine, "%s/radv-peer/mesa-26", cache)
                                         : print(machine, "%s/.cache/radv-peer/mesa-26", home ? home : "");
    if (access(root, X_OK) != 0)
        sim_fail(machine, "--compiler aco needs Mesa 26 in %s; tests/bench/unpack-mesa puts it there", root);
    return root;
}

static char *find_recorder(Machine *machine)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        sim_fail(machine, "cannot find this program's folder: %s", strerror(errno));
    char *path = print(machine, "%s/radv-record", dirname(self));
    if (access(path, X_OK) != 0)
        sim_fail(machine,
                 "--compiler aco needs %s; a build without sanitizers makes it if libvulkan-dev and libdrm-dev are "
                 "installed",
                 path);
    return path;
}

/* Culling in the shader and compressed images are not modelled. */
static void set_environment(Machine *machine, const char *root, const char *target, unsigned wave)
{
    const char *debug = getenv("RADV_DEBUG");
    unsetenv("VK_DRIVER_FILES");
    unsetenv("RADV_FORCE_FAMILY");
    setenv("VK_ICD_FILENAMES", print(machine, "%s/usr/share/vulkan/icd.d/radeon_icd.json", root), true);
    setenv("NODEVICE_SELECT", "1", true);
    setenv("AMDGPU_GPU_ID", family_of(machine, target), true);
    setenv("RADV_DEBUG", print(machine, "nocache,nonggc,nodcc,nohiz,%s", debug ? debug : ""), true);
    setenv("RADV_PERFTEST", wave == 32 ? "cswave32,gewave32,pswave32" : "", true);
}

static void close_file(void *file)
{
    fclose(file);
}

Packed sim_record_on_radv(Machine *machine, const char *job_path, const char *target, unsigned wave)
{
    char *recorder = find_recorder(machine);
    const char *root = find_mesa(machine);
    set_environment(machine, root, target, wave);

    /* The recorder inherits the file, which has no name to leave behind. */
    FILE *capture = sim_adopt(machine, fdopen(memfd_create("capture", 0), "r"), close_file);
    char *path = print(machine, "/dev/fd/%d", fileno(capture));
    char *libraries = print(machine, "%s/usr/lib/x86_64-linux-gnu", root);
    char *command[] = {
        print(machine, "%s/ld-linux-x86-64.so.2", libraries),
        "--library-path",
        libraries,
        "--preload",
        print(machine, "%s/libamdgpu_noop_drm_shim.so", libraries),
        recorder,
        print(machine, "%u", wave),
        (char *)job_path,
        path,
        NULL,
    };

    pid_t child;
    int status, error = posix_spawn(&child, command[0], NULL, NULL, command, environ);
    if (error != 0)
        sim_fail(machine, "cannot run %s: %s", command[0], strerror(error));
    if (waitpid(child, &status, 0) != child)
        sim_fail(machine, "cannot wait for radv-record: %s", strerror(errno));
    if (status != 0)
        sim_fail(machine, "recording the job on RADV failed: %s",
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "radv-record says why above");
    return sim_read_packed(machine, path, "the capture");
}
