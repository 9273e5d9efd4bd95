/*
 * Creating, locking and measuring folders. The lock is on the folder itself, so it leaves no file behind.
 */
#include "cache/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum { LOCK_ATTEMPTS = 3000, LOCK_PAUSE_NS = 1000 * 1000, MOST_FILES = 10000, MOST_DEPTH = 8 };

bool cache_folder_create(const char *path)
{
    char prefix[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof prefix) {
        errno = ENAMETOOLONG;
        return false;
    }

    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        snprintf(prefix, end + 1, "%s", path);
        if (mkdir(prefix, S_IRWXU) != 0 && errno != EEXIST)
            return false;
    }

    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = ENOTDIR;
    return S_ISDIR(status.st_mode);
}

int cache_folder_lock(const char *path)
{
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int attempt = 0; lock >= 0 && attempt < LOCK_ATTEMPTS; attempt++) {
        if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
    }
    return lock;
}

void cache_folder_unlock(int lock)
{
    if (lock >= 0)
        close(lock);
}

uint64_t cache_folder_footprint(const struct stat *status)
{
    return (uint64_t)MAX(status->st_size, status->st_blocks * S_BLKSIZE);
}

/* Closes `fd`. Only folders are opened: closing a descriptor of a database would drop SQLite's locks on it. */
static uint64_t bytes_within(int fd, bool (*skips)(const char *name), int depth, int *files_left)
{
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    if (!folder) {
        if (fd >= 0)
            close(fd);
        return 0;
    }

    uint64_t bytes = 0;
    for (const struct dirent *file; (*files_left)-- > 0 && (file = readdir(folder));) {
        const char *name = file->d_name;
        struct stat status;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || (depth == 0 && skips(name)) ||
            fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        bytes += cache_folder_footprint(&status);
        if (S_ISDIR(status.st_mode) && depth < MOST_DEPTH)
            bytes += bytes_within(openat(fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), skips, depth + 1,
                                  files_left);
    }
    closedir(folder);
    return bytes;
}

uint64_t cache_folder_bytes(const char *path, bool (*skips)(const char *name))
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return 0;
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return cache_folder_footprint(&status) + bytes_within(fd, skips, 0, &(int){MOST_FILES});
}
