/*
 * Reading with a bound, and writing through a temporary file that is renamed into place.
 */
#include "daemon/shaderctl/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE_MIB = 256, LARGEST_FILE = LARGEST_FILE_MIB << 20, READ_SIZE = 64 << 10, MOST_LINKS = 40 };

typedef struct {
    const uint8_t *data;
    size_t size;
    int source; /* unless it is -1, a file to copy in place of those */
} Contents;

/* This and the other static functions return 0 or an errno. */
static int read_all(int fd, Buffer *contents)
{
    for (ssize_t count = 1; count != 0;) {
        if (contents->size > LARGEST_FILE)
            return EFBIG;
        if (!buffer_reserve(contents, READ_SIZE))
            return ENOMEM;
        count = read(fd, contents->data + contents->size, READ_SIZE);
        if (count >= 0)
            contents->size += (size_t)count;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

bool files_read(const char *path, Buffer *contents, RpcError *error)
{
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    int cause = fd < 0 ? errno : read_all(fd, contents);
    if (fd >= 0)
        close(fd);
    if (cause == EFBIG)
        return RPC_FAIL(error, RPC_LIMIT, "%s is past the limit of %d MiB for a file", path, LARGEST_FILE_MIB);
    return cause == 0 || RPC_FAIL(error, RPC_INTERNAL, "cannot read %s: %s", path, strerror(cause));
}

bool files_read_at(int fd, uint64_t offset, void *out, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(fd, (uint8_t *)out + done, size - done, (off_t)(offset + done));
        if (count == 0)
            errno = ENODATA;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static int write_all(int fd, const uint8_t *data, size_t size)
{
    for (size_t written = 0; written < size;) {
        ssize_t count = write(fd, data + written, size - written);
        if (count >= 0)
            written += (size_t)count;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static int copy_all(int fd, int source)
{
    uint8_t piece[READ_SIZE];
    int cause = 0;
    for (ssize_t count, offset = 0; cause == 0 && (count = pread(source, piece, sizeof piece, offset)); offset += count)
        cause = count < 0 ? errno : write_all(fd, piece, (size_t)count);
    return cause;
}

/* `fd` may be the -1 of a call that has just failed. */
static int write_and_close(int fd, Contents contents)
{
    if (fd < 0)
        return errno;
    int cause = contents.source >= 0 ? copy_all(fd, contents.source) : write_all(fd, contents.data, contents.size);
    return close(fd) != 0 && cause == 0 ? errno : cause;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Signals wait until the temporary file is gone, one way or the other. */
static int replace(const char *path, mode_t mode, Contents contents)
{
    char temporary[PATH_MAX];
    if (snprintf(temporary, PATH_MAX, "%.*s.shaderctl-XXXXXX", folder_length(path), path) >= PATH_MAX)
        return ENAMETOOLONG;

    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd >= 0)
        fchmod(fd, mode & ACCESSPERMS);
    int cause = write_and_close(fd, contents);
    if (cause == 0 && rename(temporary, path) != 0)
        cause = errno;
    if (cause != 0 && fd >= 0)
        unlink(temporary);

    sigprocmask(SIG_SETMASK, &before, NULL);
    return cause;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Standard output itself is used where it is meant: opening it anew fails for a socket, and loses a file's offset. */
static int write_in_place(const char *path, Contents contents)
{
    struct stat file, output;
    bool is_output = stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 && is_same_file(&file, &output);
    return write_and_close(is_output ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC), contents);
}

static int follow_link(char path[PATH_MAX])
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    if (length < 0)
        return errno;
    int kept = target[0] == '/' ? 0 : folder_length(path);
    if (kept + length >= PATH_MAX)
        return ENAMETOOLONG;
    memcpy(path + kept, target, (size_t)length);
    path[kept + length] = '\0';
    return 0;
}

/* Links are followed one by one, since one in /proc, where /dev/stdout leads, stands for a descriptor. */
static int write_to(const char *given, Contents contents)
{
    char path[PATH_MAX];
    struct stat file, proc = {0};
    if (snprintf(path, PATH_MAX, "%s", given) >= PATH_MAX)
        return ENAMETOOLONG;
    lstat("/proc/self", &proc);

    for (int links = 0; links < MOST_LINKS; links++) {
        if (lstat(path, &file) != 0) {
            mode_t mask = umask(0);
            umask(mask);
            return errno == ENOENT ? replace(path, DEFFILEMODE & ~mask, contents) : errno;
        }
        if (S_ISREG(file.st_mode))
            return access(path, W_OK) == 0 ? replace(path, file.st_mode, contents) : errno;
        if (!S_ISLNK(file.st_mode) || file.st_dev == proc.st_dev)
            return write_in_place(path, contents);
        int cause = follow_link(path);
        if (cause != 0)
            return cause;
    }
    return ELOOP;
}

static bool write_contents(const char *path, Contents contents, RpcError *error)
{
    bool is_output = strcmp(path, "-") == 0;
    int cause = is_output ? write_and_close(dup(STDOUT_FILENO), contents) : write_to(path, contents);
    return cause == 0 || RPC_FAIL(error, RPC_INTERNAL, "cannot write to %s: %s", is_output ? "standard output" : path,
                                  strerror(cause));
}

bool files_write(const char *path, const uint8_t *data, size_t size, RpcError *error)
{
    return write_contents(path, (Contents){data, size, .source = -1}, error);
}

bool files_copy(const char *path, int source, RpcError *error)
{
    return write_contents(path, (Contents){.source = source}, error);
}

static int check_writable(const char *path)
{
    char folder[PATH_MAX];
    struct stat file;
    if (stat(path, &file) == 0)
        return S_ISDIR(file.st_mode) ? EISDIR : access(path, W_OK) == 0 ? 0 : errno;
    if (errno != ENOENT || !*path)
        return errno;
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    return access(folder, W_OK) == 0 ? 0 : errno;
}

bool files_check_writable(const char *path, RpcError *error)
{
    int cause = strcmp(path, "-") == 0 ? 0 : check_writable(path);
    return cause == 0 || RPC_FAIL(error, RPC_INTERNAL, "cannot write to %s: %s", path, strerror(cause));
}

bool files_are_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) && is_same_file(&first, &second);
}
