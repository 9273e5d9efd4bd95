/*
 * Default paths, after the XDG base directory specification, which has relative paths ignored.
 */
#include "daemon/paths.h"

#include "daemon/identity.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *folder_from(const char *variable)
{
    const char *value = getenv(variable);
    return value && value[0] == '/' ? value : NULL;
}

/* In a shared folder such as /tmp, another user could have made ours first, to answer in our daemon's place. */
static bool make_private_folder(const char *path)
{
    struct stat status;
    return (mkdir(path, S_IRWXU) == 0 || errno == EEXIST) && lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

bool paths_user_socket(Address *address, RpcError *error)
{
    const char *parents[] = {folder_from("XDG_RUNTIME_DIR"), folder_from("TMPDIR"), "/tmp"};
    char identity[IDENTITY_SIZE], folder[ADDRESS_TEXT_SIZE], text[2 * ADDRESS_TEXT_SIZE];

    for (size_t i = 0; i < sizeof parents / sizeof *parents; i++) {
        if (!parents[i])
            continue;
        snprintf(folder, sizeof folder, "%s/shaderd-%u", parents[i], geteuid());
        snprintf(text, sizeof text, "unix:%s/%s", folder, identity_format(identity));
        if (address_parse(text, address, error) && make_private_folder(folder))
            return true;
    }
    return RPC_FAIL(error, RPC_INTERNAL, "%s is not a folder that is this user's alone; set XDG_RUNTIME_DIR", folder);
}

bool paths_user_cache(char path[PATH_MAX], RpcError *error)
{
    const char *cache = folder_from("XDG_CACHE_HOME"), *home = folder_from("HOME");
    if (!cache && !home) {
        const struct passwd *user = getpwuid(geteuid());
        if (!user)
            return RPC_FAIL(error, RPC_INTERNAL, "this user has no home folder for the cache; set XDG_CACHE_HOME");
        home = user->pw_dir;
    }
    if (snprintf(path, PATH_MAX, cache ? "%s/shaderd" : "%s/.cache/shaderd", cache ? cache : home) >= PATH_MAX)
        return RPC_FAIL(error, RPC_INTERNAL, "the path of the user's cache is too long");
    return true;
}
