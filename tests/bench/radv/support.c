/* Errors, text and files. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/bench/radv/peer.h"

_Noreturn void peer_die(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("radv-peer: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(EXIT_FATAL);
}

void *peer_need(void *memory)
{
    if (!memory)
        peer_die("out of memory");
    return memory;
}

char *peer_text(const char *format, ...)
{
    char *result;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&result, format, args);
    va_end(args);
    return peer_need(length < 0 ? NULL : result);
}

void *peer_read_file(const char *dir, const char *name, size_t *size)
{
    char *path = peer_text("%s/%s", dir, name);
    FILE *file = fopen(path, "rb");
    struct stat info;
    if (!file || fstat(fileno(file), &info))
        peer_die("%s: %s", path, strerror(errno));
    *size = (size_t)info.st_size;
    void *data = peer_need(calloc(*size + 1, 1));
    if (fread(data, 1, *size, file) != *size)
        peer_die("%s: cannot read", path);
    fclose(file);
    free(path);
    return data;
}
