/*
 * Default paths, after the XDG base directory specification.
 */
#include "daemon/paths.h"

#include "daemon/identity.h"
#include "protocol/launch.h"

#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

bool paths_user_socket(Address *address, RpcError *error)
{
    char identity[IDENTITY_SIZE];
    return launch_user_socket(identity_format(identity), address, error);
}

bool paths_user_cache(char path[PATH_MAX], RpcError *error)
{
    const char *cache = launch_folder_from("XDG_CACHE_HOME"), *home = launch_folder_from("HOME");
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
