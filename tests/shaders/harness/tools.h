/* Buffers, files and the outside programs that the shader tests run. Any failure here fails the test. */
#ifndef TESTS_SHADERS_HARNESS_TOOLS_H
#define TESTS_SHADERS_HARNESS_TOOLS_H

#include <stdbool.h>
#include <stddef.h>

/* The data is from malloc, and a zero byte follows it. */
typedef struct {
    char *data;
    size_t size;
} Bytes;

void bytes_append(Bytes *bytes, const void *data, size_t size);
__attribute__((format(printf, 2, 3))) void bytes_print(Bytes *bytes, const char *format, ...);

/* Returns zeroed memory. */
void *tools_allocate(size_t size);

/* Reads a file under tests/shaders. */
Bytes tools_read_source(const char *name);

/* The running test's files are this path plus an extension. They stay there for whoever hunts a failure. */
typedef struct {
    char text[512];
} Path;
Path tools_path(const char *extension);
Path tools_write(const char *extension, const void *data, size_t size);

/* Each returns a module that spirv-val accepts for the environment, such as vulkan1.1. */
Bytes tools_compile_glsl(const char *source, const char *environment, bool debug_info);
Bytes tools_compile_stage(const char *source, const char *stage, const char *environment); /* ".vert" or ".frag" */
Bytes tools_assemble(const char *source, const char *environment);
Bytes tools_optimise(Bytes module, const char *environment);

/* For modules that are invalid on purpose. */
Bytes tools_assemble_unchecked(const char *source, const char *environment);

/* Asserts that llvm-mc makes exactly the object's code of the listing. */
void tools_check_listing(Bytes listing, Bytes object, const char *target, unsigned wave);

#endif
