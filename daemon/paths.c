/*
 * Default paths, after the XDG base directory specification.
 */
#include "daemon/paths.h"

#include "daemon/identity.h"
#include "protocol/launch.h"

#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool paths_user_socket(Address *address, RpcError *error)
{
    char identity[IDENTITY_SIZE];
    return launch_user_socket(identity_format(identity), address, error);
}

/* NULL if the user has none. */
static const char *find_home(void)
{
    const char *home = launch_folder_from("HOME");
    const struct passwd *user = home ? NULL : getpwuid(geteuid());
    return user ? user->pw_dir : home;
}

static bool find(const char *variable, const char *in_home, const char *name, char path[PATH_MAX], RpcError *error)
{
    const char *folder = launch_folder_from(variable), *home = folder ? NULL : find_home();
    if (!folder && !home)
        return RPC_FAIL(error, RPC_INTERNAL, "this user has no home folder; set %s", variable);
    return snprintf(path, PATH_MAX, "%s%s/%s", folder ? folder : home, folder ? "" : in_home, name) < PATH_MAX ||
           RPC_FAIL(error, RPC_INTERNAL, "%s or HOME is too long", variable);
}

bool paths_user_cache(char path[PATH_MAX], RpcError *error)
{
    return find("XDG_CACHE_HOME", "/.cache", "shaderd", path, error);
}

bool paths_user_config(char path[PATH_MAX], RpcError *error)
{
    return find("XDG_CONFIG_HOME", "/.config", "shaderd/shaderd.conf", path, error);
}

void paths_anchor(const char *file, const char *path, char *out, size_t capacity)
{
    const char *home = strncmp(path, "~/", 2) == 0 ? find_home() : NULL, *slash = strrchr(file, '/');
    int folder_length = slash && path[0] != '/' && path[0] != '\0' ? (int)(slash + 1 - file) : 0;
    if (home)
        snprintf(out, capacity, "%s%s", home, path + 1);
    else
        snprintf(out, capacity, "%.*s%s", folder_length, file, path);
}
