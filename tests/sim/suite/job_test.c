/* The referee's files. */
#include "tests/sim/runner/job.h"
#include "tests/sim/suite/harness.h"

#include <stdlib.h>
#include <unistd.h>

/* In MessagePack, \2nn opens a map (\20n), an array (\22n) or a string (\24n, \25n), and \304 binary. */
static const char job_bytes[] = "\205\247compute\203\245spirv\304\2ab\245entry\244main"
                                "\244spec\221\202\242id\7\244data\304\4\1\2\0\0"
                                "\250dispatch\223\1\2\3\244push\304\1p\255subgroup_size\100\251resources\222"
                                "\205\243set\1\247binding\2\245index\0\244type\256storage_buffer\244data\304\4wxyz"
                                "\205\243set\0\247binding\0\245index\3\244type\247sampler\247sampler\204"
                                "\246filter\246linear\246mipmap\247nearest\247address\246repeat\247compare\245equal";

/* Reads the job, and then writes its resources back as the result. Returns the size of that, or 0 on failure. */
static size_t copy_through(Machine *machine, const char *bytes, size_t size, Job *job, char result[64])
{
    char path[] = "/tmp/shaderd-sim-XXXXXX";
    int file = mkstemp(path);
    cr_assert_eq(write(file, bytes, size), (ssize_t)size);

    volatile ssize_t result_size = 0;
    if (!setjmp(machine->escape)) {
        *job = sim_read_job(machine, path);
        sim_write_result(machine, path, job, &(SimResult){.executed = 9, .cycles = 10});
        result_size = pread(file, result, 64, 0);
    }
    close(file);
    unlink(path);
    return (size_t)result_size;
}

Test(job, is_read_whole_and_answered)
{
    static const char want[] = "\204\251resources\222\304\4wxyz\300\247targets\220\250executed\11\246cycles\12";
    Machine machine = {0};
    Job job = {0};
    char result[64];
    cr_assert_eq(copy_through(&machine, job_bytes, sizeof job_bytes - 1, &job, result), sizeof want - 1, "%s",
                 machine.cause);
    cr_expect_arr_eq(result, want, sizeof want - 1);

    const SimResource *resources = job.run.resources;
    cr_expect(job.stages->spirv_size == 2 && job.stages->wave == 64 && job.stages->spec_count == 1);
    cr_expect(job.stages->specs && job.stages->specs->id == 7 && job.stages->specs->size == 4 &&
              job.stages->specs->bits == 0x201);
    cr_expect(job.run.groups[2] == 3 && job.run.push_size == 1);
    cr_assert_not_null(resources);
    cr_expect(resources[0].set == 1 && resources[0].binding == 2 && resources[1].index == 3);

    SimSampler sampler = resources[1].sampler;
    cr_expect(sampler.linear && !sampler.linear_mipmap && sampler.repeat && sampler.compare == SIM_EQUAL);
    sim_release(&machine);
}

Test(job, a_bad_one_is_refused_with_its_cause)
{
    static const Offence offences[] = {
        {"", "not one whole MessagePack value"},
        {"\202\241a\1", "not one whole MessagePack value"},
        {"\335\377\377\377\377", "not one whole MessagePack value"},
        {"\220", "the job is not a map"},
        {"\200", "compute is missing"},
        {"\201\244draw\200", "vertex is missing"},
    };
    for (size_t i = 0; i < COUNT_OF(offences); i++) {
        Machine machine = {0};
        Job job;
        char result[64];
        cr_expect_eq(copy_through(&machine, offences[i].code, strlen(offences[i].code), &job, result), 0);
        cr_expect(strstr(machine.cause, offences[i].cause), "\"%s\", not \"%s\"", machine.cause, offences[i].cause);
        sim_release(&machine);
    }
}

Test(job, a_draw_has_a_buffer_for_each_attribute_and_cleared_targets)
{
#define STAGE "\203\245spirv\304\0\245entry\241m\244spec\220"
    static const char bytes[] = "\204\246vertex" STAGE "\250fragment" STAGE "\251resources\220\244draw\206"
                                "\245width\1\246height\1\254vertex_count\3\256instance_count\2"
                                "\252attributes\221\205\250location\5\252components\2\244type\243i32"
                                "\254per_instance\303\244data\304\10"
                                "12345678"
                                "\247targets\221\202\246format\250rgba32ui\245clear\304\20"
                                "0123456789abcdef";
    Machine machine = {0};
    Job job = {0};
    char result[64];
    size_t size = copy_through(&machine, bytes, sizeof bytes - 1, &job, result);
    cr_assert_not_null(memmem(result, size,
                              "targets\221\304\20"
                              "0123456789abcdef",
                              26),
                       "%s", machine.cause);

    const SimDraw *draw = job.run.draw;
    cr_assert(draw && job.attribute_formats);
    cr_expect(job.stage_count == 2 && draw->vertex_count == 3 && draw->instance_count == 2);
    cr_expect(draw->vertex_buffers->stride == 8 && draw->vertex_buffers->per_instance &&
              draw->attributes->location == 5);
    cr_expect_str_eq(draw->attributes->format, "r32g32_sint");
    cr_expect(job.attribute_formats[0] == 102 && job.target_formats[0] == 107);
    sim_release(&machine);
}
