/*
 * A file that is named must be an input, whatever it is called. In a folder only the usual extensions count, and all
 * else is passed over. Paths wait in a sorted table, which gives one order on every file system and needs no stack.
 */
#include "daemon/shaderctl/warm/input/walk.h"

#include "cache/bundle.h"
#include "daemon/shaderctl/warm/input/fossilize/archive.h"
#include "daemon/shaderctl/warm/input/fossilize/objects.h"
#include "daemon/shaderctl/warm/input/manifest.h"
#include "daemon/shaderctl/warm/input/modules.h"
#include "daemon/shaderctl/warm/input/recipes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { HEAD_SIZE = 1024 };

typedef enum { FORM_UNKNOWN, FORM_MODULE, FORM_ARCHIVE, FORM_MANIFEST } Form;

static Form form_of_name(const char *path)
{
    static const struct {
        const char *extension;
        Form form;
    } forms[] = {{".spv", FORM_MODULE}, {".spirv", FORM_MODULE}, {".foz", FORM_ARCHIVE}, {".json", FORM_MANIFEST}};

    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof forms / sizeof *forms; i++)
        if (strcasecmp(extension, forms[i].extension) == 0)
            return forms[i].form;
    return FORM_UNKNOWN;
}

bool walk_knows_extension(const char *path)
{
    return form_of_name(path) != FORM_UNKNOWN;
}

static Form form_of_file(const char *path, const uint8_t *head, size_t size)
{
    return modules_has_magic(head, size)   ? FORM_MODULE
           : archive_has_magic(head, size) ? FORM_ARCHIVE
                                           : form_of_name(path);
}

static void list_json(Catalog *catalog, File file, int fd, bool is_named)
{
    RpcError error;
    if (manifest_list(catalog, file, fd, &error))
        return;
    if (!is_named)
        catalog_remove_file(catalog, file.id);
    else if (form_of_name(file.path) == FORM_MANIFEST)
        catalog_add_loss(catalog, file, error.code, "%s", error.message);
    else
        catalog_add_loss(catalog, file, RPC_INVALID_REQUEST,
                         "it is not SPIR-V, a Fossilize archive, a manifest or a bundle");
}

static void list_file(Catalog *catalog, File file, uint64_t size, bool is_named)
{
    uint8_t head[HEAD_SIZE];
    int fd = open(file.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t head_size = fd < 0 ? -1 : pread(fd, head, sizeof head, 0);
    Form form = head_size < 0 ? FORM_UNKNOWN : form_of_file(file.path, head, (size_t)head_size);

    if (head_size < 0)
        catalog_add_loss(catalog, file, RPC_NOT_FOUND, "cannot read it: %s", strerror(errno));
    else if (is_named && bundle_has_magic(head, (size_t)head_size))
        recipes_list_bundle(catalog, file);
    else if (form == FORM_MODULE)
        modules_list(catalog, file, head, (size_t)head_size);
    else if (form == FORM_ARCHIVE)
        objects_list(catalog, file, fd, size);
    else
        list_json(catalog, file, fd, is_named);
    if (fd >= 0)
        close(fd);
}

static void list_folder(Catalog *catalog, File folder)
{
    DIR *stream = opendir(folder.path);
    const char *slash = folder.path[strlen(folder.path) - 1] == '/' ? "" : "/";

    for (const struct dirent *entry; stream && catalog_pulse(catalog) && (errno = 0, entry = readdir(stream));) {
        const char *name = entry->d_name;
        /* macOS keeps a file's attributes in "._NAME" beside it. */
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strncmp(name, "._", 2) == 0 ||
            (entry->d_type == DT_REG && form_of_name(name) == FORM_UNKNOWN))
            continue;
        SCRATCH_RUN(catalog->scratch, "INSERT INTO unvisited VALUES(? || ? || ?)", {.text = folder.path},
                    {.text = slash}, {.text = name});
    }
    if (errno != 0 && !catalog->is_stopped)
        catalog_add_loss(catalog, folder, RPC_NOT_FOUND, "cannot read the folder: %s", strerror(errno));
    if (stream)
        closedir(stream);
}

/* Such a link is a loop. If it led above the folder that was named, following it would take in that one's siblings. */
static bool leads_upwards(const char *path)
{
    char copy[PATH_MAX], here[PATH_MAX], there[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    if (!realpath(dirname(copy), here) || !realpath(path, there))
        return false;
    size_t length = strlen(there);
    return length == 1 || (strncmp(here, there, length) == 0 && (here[length] == '/' || here[length] == '\0'));
}

static void visit(Catalog *catalog, const char *path, bool is_named)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        int cause = errno;
        if (is_named || (cause != ENOENT && cause != ELOOP && cause != ENOTDIR))
            catalog_add_loss(catalog, (File){catalog_add_file(catalog, path, NULL), path}, RPC_NOT_FOUND,
                             "cannot read it: %s", strerror(cause));
        else if (form_of_name(path) != FORM_UNKNOWN && catalog->watcher.warn)
            catalog->watcher.warn(catalog->watcher.context, path, "the link leads nowhere");
        return;
    }

    bool is_folder = S_ISDIR(status.st_mode), is_regular = S_ISREG(status.st_mode);
    if (!is_named && (is_folder ? leads_upwards(path) : !is_regular || form_of_name(path) == FORM_UNKNOWN))
        return;
    File file = {catalog_add_file(catalog, path, &status), path};
    if (file.id == 0)
        return;
    if (is_folder)
        list_folder(catalog, file);
    else if (is_regular)
        list_file(catalog, file, (uint64_t)status.st_size, is_named);
    else
        catalog_add_loss(catalog, file, RPC_INVALID_REQUEST, "it is not a regular file or a folder");
}

void walk_path(Catalog *catalog, const char *path)
{
    char next[PATH_MAX + NAME_MAX + 1];
    visit(catalog, path, true);
    while (catalog_pulse(catalog)) {
        Row *row = scratch_run(catalog->scratch, "SELECT path FROM unvisited ORDER BY path LIMIT 1", NULL);
        if (!row)
            break;
        snprintf(next, sizeof next, "%s", row_text(row, 0));
        SCRATCH_RUN(catalog->scratch, "DELETE FROM unvisited WHERE path = ?", {.text = next});
        visit(catalog, next, false);
    }
}
