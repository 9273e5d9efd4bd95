/*
 * A file is named for its request's key, so one request leaves one file however often it crashes.
 */
#include "daemon/crashes.h"

#include "cache/folder.h"
#include "daemon/container.h"
#include "daemon/crash_file.h"
#include "daemon/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_STRIKES = 3,
    BARRED_MS = 60 * 1000, /* then it gets one more try, since the cause may have been a lack of memory */
    MOST_FILES = 16,
    SHARE_OF_CACHE = 8,
    NAME_BYTES = 8,
};

struct CrashRecord {
    uv_work_t work;
    Crashes *crashes;
    void *owner;
    RpcError error;
    Buffer contents;
    char folder[PATH_MAX + 16], name[2 * NAME_BYTES + sizeof CRASH_FILE_SUFFIX];
    int cause; /* of a failure to write it */
};

void crashes_init(Crashes *crashes, uv_loop_t *loop, const Settings *settings, CrashesDone *done)
{
    *crashes = (Crashes){.loop = loop, .settings = settings, .done = done};
}

static bool is_crash_file(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, CRASH_FILE_SUFFIX) == 0;
}

/* Deletes the oldest file but `spared`, unless the files are within their bounds. */
static bool prune_one(DIR *folder, const char *spared, uint64_t most_bytes)
{
    char oldest[NAME_MAX + 1] = "";
    int64_t oldest_ns = INT64_MAX;
    uint64_t count = 0, bytes = 0;

    rewinddir(folder);
    for (const struct dirent *file; (file = readdir(folder));) {
        struct stat status;
        if (!is_crash_file(file->d_name) || fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        count++;
        bytes += cache_folder_footprint(&status);
        int64_t ns = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
        if (ns < oldest_ns && strcmp(file->d_name, spared) != 0) {
            oldest_ns = ns;
            snprintf(oldest, sizeof oldest, "%s", file->d_name);
        }
    }
    return (count > MOST_FILES || bytes > most_bytes) && *oldest && unlinkat(dirfd(folder), oldest, 0) == 0;
}

/* Returns 0 or an errno. A file that is not whole is of no use, and goes. */
static int write_file(int folder, const char *name, const Buffer *contents)
{
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return errno;

    int cause = 0;
    for (size_t written = 0; written < contents->size && cause == 0;) {
        ssize_t count = write(fd, contents->data + written, contents->size - written);
        if (count < 0)
            cause = errno;
        else
            written += (size_t)count;
    }
    close(fd);
    if (cause != 0)
        unlinkat(folder, name, 0);
    return cause;
}

static void write_record(uv_work_t *work)
{
    CrashRecord *record = CONTAINER_OF(work, CrashRecord, work);
    const Settings *settings = record->crashes->settings;
    uint64_t cache_size = settings->cache_size;
    errno = ENOENT;
    DIR *folder = *settings->cache_dir && cache_folder_create(record->folder) ? opendir(record->folder) : NULL;
    if (!folder) {
        record->cause = errno;
        return;
    }

    int lock = cache_folder_lock(record->folder);
    record->cause = write_file(dirfd(folder), record->name, &record->contents);
    while (prune_one(folder, record->name, cache_size ? cache_size / SHARE_OF_CACHE : UINT64_MAX))
        continue;
    cache_folder_unlock(lock);
    closedir(folder);
}

static void after_writing(uv_work_t *work, int status)
{
    (void)status;
    CrashRecord *record = CONTAINER_OF(work, CrashRecord, work);
    RpcError *error = &record->error;

    if (record->cause == 0)
        rpc_set_error(error, error->code, "%s; to rerun it: shaderctl replay %s/%s", error->message, record->folder,
                      record->name);
    else
        rpc_set_error(error, error->code, "%s; cannot keep the request in %s: %s", error->message, record->folder,
                      strerror(record->cause));
    log_at(LOG_LEVEL_ERROR, "%s", error->message);
    record->crashes->recording--;
    record->crashes->done(record->crashes, record->owner, error);
    buffer_free(&record->contents);
    free(record);
}

CrashRecord *crashes_record(Crashes *crashes, const CacheKey *key, const Buffer *call, const RpcError *error,
                            void *owner)
{
    Buffer contents = {0};
    crash_file_write(&contents, crashes->settings, error->message, call);
    CrashRecord *record = contents.failed ? NULL : malloc(sizeof *record);
    if (!record) {
        buffer_free(&contents);
        return NULL;
    }

    *record = (CrashRecord){.crashes = crashes, .owner = owner, .error = *error, .contents = contents};
    snprintf(record->folder, sizeof record->folder, "%s/crashes", crashes->settings->cache_dir);
    char *end = record->name;
    for (size_t i = 0; i < NAME_BYTES; i++)
        end += sprintf(end, "%02x", key->bytes[i]);
    memcpy(end, CRASH_FILE_SUFFIX, sizeof CRASH_FILE_SUFFIX);

    crashes->recording++;
    uv_queue_work(crashes->loop, &record->work, write_record, after_writing);
    return record;
}

void crashes_forget(CrashRecord *record)
{
    record->owner = NULL;
}

/* The count, if the key has no strike. */
static size_t find_offender(const Crashes *crashes, const CacheKey *key)
{
    size_t index = 0;
    while (index < crashes->offender_count && memcmp(&crashes->offenders[index].key, key, sizeof *key) != 0)
        index++;
    return index;
}

static size_t make_place(Crashes *crashes)
{
    if (crashes->offender_count < CRASHES_REMEMBERED)
        return crashes->offender_count++;
    size_t oldest = 0;
    for (size_t i = 1; i < CRASHES_REMEMBERED; i++)
        if (crashes->offenders[i].struck_at < crashes->offenders[oldest].struck_at)
            oldest = i;
    return oldest;
}

void crashes_strike(Crashes *crashes, const CacheKey *key, const RpcError *error)
{
    size_t index = find_offender(crashes, key);
    unsigned strikes = 0;
    if (index < crashes->offender_count)
        strikes = crashes->offenders[index].strikes;
    else
        index = make_place(crashes);
    crashes->offenders[index] = (Offender){*key, strikes + 1, uv_now(crashes->loop), *error};
}

bool crashes_bar(const Crashes *crashes, const CacheKey *key, RpcError *error)
{
    size_t index = find_offender(crashes, key);
    if (index == crashes->offender_count)
        return false;
    const Offender *offender = &crashes->offenders[index];
    if (offender->strikes < MOST_STRIKES || uv_now(crashes->loop) - offender->struck_at >= BARRED_MS)
        return false;
    rpc_set_error(error, offender->error.code, "%s; after %u such failures, this request is not tried for a minute",
                  offender->error.message, offender->strikes);
    return true;
}
