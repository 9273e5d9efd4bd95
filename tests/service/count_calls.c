/*
 * A library to preload. It counts a process's allocations and sends in $CALL_COUNTS/PID, where a test can read them
 * while the process runs.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    atomic_ullong allocations, sends;
} Counts;

/* glibc's own functions, under their other names. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static Counts unseen, *counts = &unseen;

__attribute__((constructor)) static void share_counts(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d", getenv("CALL_COUNTS"), getpid());
    int file = open(path, O_RDWR | O_CREAT, 0600);
    if (file < 0 || ftruncate(file, sizeof *counts) != 0 ||
        (counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) == MAP_FAILED)
        abort();
    close(file);
}

void *malloc(size_t size)
{
    counts->allocations++;
    return real_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    counts->allocations++;
    return real_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    counts->allocations++;
    return real_realloc(ptr, size);
}

ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    counts->sends++;
    return sendto(fd, buf, n, flags, NULL, 0);
}
