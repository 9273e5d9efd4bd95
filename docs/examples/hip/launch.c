/* Loads the code object of saxpy.comp with HIP, launches it and checks the result. It has not been run on a GPU. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define __HIP_PLATFORM_AMD__ /* NOLINT(bugprone-reserved-identifier): hipcc would define it */
#include <hip/hip_runtime_api.h>

enum { COUNT = 1000, GROUP_SIZE = 64, GROUPS = (COUNT + GROUP_SIZE - 1) / GROUP_SIZE };

/* A buffer's place in a set table, with --buffers pointer. */
typedef struct {
    void *address;
    uint32_t size, unused;
} BufferSlot;

/* The kernarg segment. */
typedef struct {
    void *set_tables[8];
    uint32_t group_counts[3], padding;
    float push_constants[4];
} Arguments;

_Static_assert(sizeof(BufferSlot) == 16 && offsetof(Arguments, push_constants) == 80, "as docs/abi.md has them");

#define CHECK(call) check(call, #call)

static void check(hipError_t error, const char *call)
{
    if (error != hipSuccess) {
        fprintf(stderr, "%s: %s\n", call, hipGetErrorString(error));
        exit(1);
    }
}

static void *upload(const void *data, size_t size)
{
    void *copy;
    CHECK(hipMalloc(&copy, size));
    CHECK(hipMemcpy(copy, data, size, hipMemcpyHostToDevice));
    return copy;
}

static void launch(hipFunction_t kernel, void *set_table, float a)
{
    Arguments arguments = {.set_tables = {set_table}, .group_counts = {GROUPS, 1, 1}, .push_constants = {a}};
    size_t size = sizeof arguments;
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    CHECK(hipModuleLaunchKernel(kernel, GROUPS, 1, 1, GROUP_SIZE, 1, 1, 0, NULL, NULL, extra));
    CHECK(hipDeviceSynchronize());
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s saxpy.elf\n", argv[0]);
        return 2;
    }
    hipModule_t module;
    hipFunction_t kernel;
    CHECK(hipModuleLoad(&module, argv[1]));
    CHECK(hipModuleGetFunction(&kernel, module, "shader_main"));

    float x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }
    BufferSlot slots[] = {{upload(x, sizeof x), .size = sizeof x}, {upload(y, sizeof y), .size = sizeof y}};
    void *set_table = upload(slots, sizeof slots);
    launch(kernel, set_table, 2);
    CHECK(hipMemcpy(y, slots[1].address, sizeof y, hipMemcpyDeviceToHost));

    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += y[i] != 2 * x[i] + 1;
    printf("%d of %d results are wrong\n", wrong, COUNT);

    CHECK(hipFree(set_table));
    CHECK(hipFree(slots[0].address));
    CHECK(hipFree(slots[1].address));
    CHECK(hipModuleUnload(module));
    return wrong != 0;
}
