/* shaderd-lavapipe: runs jobs on Mesa's CPU driver, as a second opinion on what their shaders compute. */
#include "tests/sim/runner/files.h"
#include "tests/sim/vulkan/vulkan.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

/* The caller's environment wins. Jobs are tiny, so threads and caches cost more than they save. */
static void choose_driver(Machine *machine)
{
    glob_t found;
    if (glob("/usr/share/vulkan/icd.d/lvp_icd*.json", 0, NULL, &found) == 0) {
        setenv("VK_ICD_FILENAMES", found.gl_pathv[0], false);
        globfree(&found);
    }
    if (!getenv("VK_ICD_FILENAMES"))
        sim_fail(machine, "lavapipe is not installed; it is in mesa-vulkan-drivers");

    setenv("LP_NUM_THREADS", "0", false);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", false);
    setenv("NODEVICE_SELECT", "1", false);
    setenv("GALLIVM_PERF", "no_quad_lod,no_aos_sampling,no_rho_approx", false); /* sample at full precision */
}

static bool try_job(const Device *device, Machine *machine, const char *job_path, const char *result_path)
{
    if (setjmp(machine->escape))
        return false;
    Job job = sim_read_job(machine, job_path);
    vulkan_run(device, machine, &job);
    sim_write_result(machine, result_path, &job, NULL);
    return true;
}

static void write_error(Machine *machine, const char *path, const char *cause)
{
    msgpack_packer *packer = sim_start_packing(machine, path);
    msgpack_pack_map(packer, 1);
    sim_pack_key(packer, "error");
    msgpack_pack_str_with_body(packer, cause, strlen(cause));
    sim_finish_packing(machine, packer, path);
}

static bool run_jobs(Machine *machine, char **paths)
{
    if (setjmp(machine->escape))
        return false;
    choose_driver(machine);
    Device device = vulkan_open(machine);

    for (char **pair = paths; *pair; pair += 2) {
        Machine owner = {0};
        bool done = try_job(&device, &owner, pair[0], pair[1]);
        sim_release(&owner);
        if (!done)
            write_error(machine, pair[1], owner.cause);
        sim_release(machine);
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc % 2 == 0) {
        fputs("usage: shaderd-lavapipe JOB RESULT [JOB RESULT]...\n"
              "Runs each referee job on lavapipe. The result of one that fails is {\"error\": CAUSE}.\n",
              stderr);
        return EXIT_USAGE;
    }
    Machine machine = {0};
    bool done = run_jobs(&machine, argv + 1);
    if (!done)
        fprintf(stderr, "shaderd-lavapipe: %s\n", machine.cause);
    _Exit(done ? EXIT_SUCCESS : EXIT_FAILURE); /* unloading the driver takes longer than most jobs */
}
