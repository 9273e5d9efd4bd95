/* Runs glslang, SPIRV-Tools and llvm-mc on files in the build folder. */
#include "tests/shaders/harness/tools.h"

#include <criterion/criterion.h>
#include <elf.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define RUN(...) run((const char *[]){__VA_ARGS__, NULL})

static void *need(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

void *tools_allocate(size_t size)
{
    return need(calloc(size ? size : 1, 1));
}

void bytes_append(Bytes *bytes, const void *data, size_t size)
{
    /* Powers of two keep appending linear under a sanitizer, whose realloc always copies. */
    if (!bytes->data || (bytes->size ^ (bytes->size + size)) > bytes->size) {
        size_t capacity = 1;
        while (capacity <= bytes->size + size)
            capacity *= 2;
        bytes->data = need(realloc(bytes->data, capacity));
    }
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    bytes->data[bytes->size] = 0;
}

void bytes_print(Bytes *bytes, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    bytes_append(bytes, need(length < 0 ? NULL : text), (size_t)length);
    free(text);
}

static Bytes read_file(Path path)
{
    FILE *file = fopen(path.text, "rb");
    cr_assert(file, "cannot read %s", path.text);
    Bytes bytes = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        bytes_append(&bytes, block, size);
    fclose(file);
    cr_assert(bytes.size > 0, "%s is empty", path.text);
    return bytes;
}

Bytes tools_read_source(const char *name)
{
    Path path;
    snprintf(path.text, sizeof path.text, SOURCE_DIR "/tests/shaders/%s", name);
    return read_file(path);
}

Path tools_path(const char *extension)
{
    Path path;
    snprintf(path.text, sizeof path.text, BUILD_DIR "/shaders/%s.%s%s", criterion_current_test->category,
             criterion_current_test->name, extension);
    return path;
}

Path tools_write(const char *extension, const void *data, size_t size)
{
    Path path = tools_path(extension);
    mkdir(BUILD_DIR "/shaders", 0777);
    FILE *file = fopen(path.text, "wb");
    cr_assert(file && fwrite(data, 1, size, file) == size && !fclose(file), "cannot write %s", path.text);
    return path;
}

static void run(const char **command)
{
    pid_t child;
    int status;
    cr_assert(!posix_spawnp(&child, command[0], NULL, NULL, (char **)command, environ), "cannot run %s", command[0]);
    cr_assert(waitpid(child, &status, 0) == child && status == 0, "%s failed on %s", command[0], tools_path(".*").text);
}

static Bytes read_valid(Path module, const char *environment)
{
    RUN("spirv-val", "--target-env", environment, module.text);
    return read_file(module);
}

Bytes tools_compile_stage(const char *source, const char *stage, const char *environment)
{
    char extension[16];
    snprintf(extension, sizeof extension, "%s.spv", stage);
    Path in = tools_write(stage, source, strlen(source)), out = tools_path(extension);
    RUN("glslangValidator", "--quiet", "--target-env", environment, in.text, "-o", out.text);
    return read_valid(out, environment);
}

Bytes tools_compile_glsl(const char *source, const char *environment, bool debug_info)
{
    Path in = tools_write(".comp", source, strlen(source)), out = tools_path(".spv");
    RUN("glslangValidator", "--quiet", "--target-env", environment, in.text, "-o", out.text,
        debug_info ? "-gVS" : NULL);
    return read_valid(out, environment);
}

static Path assemble(const char *source, const char *environment)
{
    Path in = tools_write(".spvasm", source, strlen(source)), out = tools_path(".spv");
    RUN("spirv-as", "--target-env", environment, in.text, "-o", out.text);
    return out;
}

Bytes tools_assemble(const char *source, const char *environment)
{
    return read_valid(assemble(source, environment), environment);
}

Bytes tools_assemble_unchecked(const char *source, const char *environment)
{
    return read_file(assemble(source, environment));
}

Bytes tools_optimise(Bytes module, const char *environment)
{
    Path in = tools_write(".spv", module.data, module.size), out = tools_path(".opt.spv");
    RUN("spirv-opt", "-O", in.text, "-o", out.text);
    return read_valid(out, environment);
}

static Bytes find_code(Bytes elf)
{
    Elf64_Ehdr header;
    memcpy(&header, need(elf.data), sizeof header);
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(elf.data + header.e_shoff);
    for (unsigned i = 0; i < header.e_shnum; i++)
        if (!strcmp(elf.data + sections[header.e_shstrndx].sh_offset + sections[i].sh_name, ".text"))
            return (Bytes){elf.data + sections[i].sh_offset, sections[i].sh_size};
    cr_assert_fail("an object has no .text");
    abort();
}

void tools_check_listing(Bytes listing, Bytes object, const char *target, unsigned wave)
{
    Path in = tools_write(".s", listing.data, listing.size), out = tools_path(".o");
    Path ours = tools_write(".elf", object.data, object.size);
    RUN("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu", target, "-filetype=obj", in.text, "-o", out.text,
        wave == 64 ? "-mattr=+wavefrontsize64" : "-mattr=+wavefrontsize32");

    Bytes assembled = read_file(out), want = find_code(assembled), got = find_code(object);
    size_t same = 0;
    while (same < want.size && same < got.size && want.data[same] == got.data[same])
        same++;
    cr_assert(same == want.size && same == got.size, "the code of %s and %s differs at byte 0x%zx", ours.text, out.text,
              same);
    free(assembled.data);
}
