/*
 * What must agree with something else: the ABI with its first release, and the GPUs with the compiler and with sysfs.
 */
#include "codegen/compile.h"
#include "protocol/library/sysfs.h"
#include "protocol/object/chips.h"
#include "protocol/object/object.h"
#include "tests/library/expect.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <vulkan/vulkan_core.h>

#define LIES_AT(Type, member, offset) cr_expect_eq(offsetof(Type, member), offset, #Type "." #member " has moved")

/* A member that is added anywhere but at the end moves the last released one. */
Test(abi, released_members_and_values_stay_where_they_are)
{
    if (sizeof(void *) != 8)
        cr_skip_test("the offsets are those of 64-bit machines");
    LIES_AT(ShaderdOptions, timeout_ms, 48);
    LIES_AT(ShaderdStage, wave, 60);
    LIES_AT(ShaderdRequest, deadline_ms, 64);
    LIES_AT(ShaderdArguments, global_table, 176);
    LIES_AT(ShaderdShader, user_data_count, 40);
    LIES_AT(ShaderdProgram, vertex_table, 136);
    LIES_AT(ShaderdResult, key, 72);
    cr_expect(sizeof(ShaderdSpec) == 16 && sizeof(ShaderdBinding) == 32 && sizeof(ShaderdRegister) == 8 &&
              sizeof(ShaderdUserData) == 8);
    cr_expect(SHADERD_INTERNAL == 11 && SHADERD_BACKGROUND == 2 && SHADERD_FRAGMENT == 3);
    cr_expect((int)SHADERD_STORAGE_BUFFER == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER &&
              (int)SHADERD_INPUT_ATTACHMENT == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT);
}

Test(abi, the_library_knows_the_compilers_chips)
{
    size_t i = 0;
    for (const CodegenChip *chip; (chip = codegen_chip(i)); i++) {
        const GpuChip *ours = gpu_chip_named(chip->name);
        cr_assert(ours && ours->elf_machine == chip->elf_flags, "%s", chip->name);
        cr_assert_eq(ours->is_rdna3, strcmp(chip->generation, "RDNA3") == 0, "%s", chip->name);
    }
    cr_assert(!gpu_chips[i].name && (int)OBJECT_ABI_VERSION == CODEGEN_ABI_VERSION);
}

TestSuite(sysfs, .init = fixture_set_up, .fini = fixture_tear_down);

__attribute__((format(printf, 2, 3))) static void put(const char *text, const char *format, ...)
{
    char path[256];
    int root = snprintf(path, sizeof path, "%s/", fixture.folder);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path + root, sizeof path - (size_t)root, format, arguments);
    va_end(arguments);

    for (char *slash = path + root; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void add_gpu(int minor, const char *major, const char *middle, const char *revision)
{
    put(major, "dev/char/226:%d/device/ip_discovery/die/0/GC/0/major", minor);
    put(middle, "dev/char/226:%d/device/ip_discovery/die/0/GC/0/minor", minor);
    put(revision, "dev/char/226:%d/device/ip_discovery/die/0/GC/0/revision", minor);
}

static const char *found(int minor)
{
    const char *target = sysfs_find_target(fixture.folder, minor);
    return target ? target : "none";
}

Test(sysfs, a_discrete_gpu_wins_and_an_unknown_one_is_passed_over)
{
    cr_assert_str_eq(found(SYSFS_ANY_DEVICE), "none");
    put("0x8086\n", "dev/char/226:128/device/vendor");
    add_gpu(129, "12\n", "0\n", "1\n");
    add_gpu(130, "junk", "", "99999999999999999999");
    cr_assert_str_eq(found(SYSFS_ANY_DEVICE), "none");
    add_gpu(131, "10\n", "3\n", "7\n");
    cr_assert_str_eq(found(SYSFS_ANY_DEVICE), "gfx1036");
    add_gpu(132, "11\n", "0\n", "3\n");
    cr_assert_str_eq(found(SYSFS_ANY_DEVICE), "gfx1101");
    cr_assert_str_eq(found(131), "gfx1036");
    cr_assert(!shaderd_find_target("/dev/null") && !shaderd_find_target("/nowhere"));
}

Test(sysfs, without_ip_discovery_the_compute_topology_tells)
{
    put("", "dev/char/226:0/device/drm/renderD128/dev");
    put("", "dev/char/226:128/device/drm/renderD128/dev");
    put("cpu_cores_count 8\ngfx_target_version 0\ndrm_render_minor 0\n", "class/kfd/kfd/topology/nodes/0/properties");
    put("gfx_target_version 110000\ndrm_render_minor 129\n", "class/kfd/kfd/topology/nodes/1/properties");
    put("gfx_target_version 100303\ndrm_render_minor 128\n", "class/kfd/kfd/topology/nodes/2/properties");
    cr_assert_str_eq(found(SYSFS_ANY_DEVICE), "gfx1033");
    cr_assert_str_eq(found(0), "gfx1033");
}
