/* Reading a file whole, and writing one through a packer. */
#include "tests/sim/runner/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void close_file(void *file)
{
    fclose(file);
}

static FILE *open_file(Machine *machine, const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        sim_fail(machine, "cannot open %s: %s", path, strerror(errno));
    return sim_adopt(machine, file, close_file);
}

Packed sim_read_packed(Machine *machine, const char *path, const char *name)
{
    FILE *file = open_file(machine, path, "rb");
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        sim_fail(machine, "%s is not a regular file", path);

    size_t size = (size_t)status.st_size;
    void *bytes = sim_allocate(machine, size, 1);
    if (fread(bytes, 1, size, file) != size)
        sim_fail(machine, "cannot read %s", path);
    return sim_unpack(machine, bytes, size, name);
}

/* An error stays on the stream, which is checked once at the end. */
static int append(void *file, const char *bytes, size_t size)
{
    fwrite(bytes, 1, size, file);
    return 0;
}

msgpack_packer *sim_start_packing(Machine *machine, const char *path)
{
    msgpack_packer *packer = sim_allocate(machine, 1, sizeof *packer);
    msgpack_packer_init(packer, open_file(machine, path, "wb"), append);
    return packer;
}

void sim_pack_key(msgpack_packer *packer, const char *key)
{
    msgpack_pack_str_with_body(packer, key, strlen(key));
}

void sim_finish_packing(Machine *machine, msgpack_packer *packer, const char *path)
{
    if (fflush(packer->data) != 0 || ferror(packer->data))
        sim_fail(machine, "cannot write %s: %s", path, strerror(errno));
}
