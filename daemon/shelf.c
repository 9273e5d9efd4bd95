/*
 * A shelf is short, so it is an array in the order of mounting.
 */
#include "daemon/shelf.h"

#include <stdlib.h>

Mount *mount_retain(Mount *mount)
{
    mount->references++;
    return mount;
}

void mount_release(Mount *mount)
{
    if (!mount || --mount->references > 0)
        return;
    bundle_close(mount->bundle);
    free(mount);
}

void shelf_add(Shelf *shelf, Mount *mount)
{
    shelf->mounts[shelf->count++] = mount_retain(mount);
}

void shelf_remove_owned(Shelf *shelf, const void *owner)
{
    size_t kept = 0;
    for (size_t i = 0; i < shelf->count; i++) {
        Mount *mount = shelf->mounts[i];
        if (mount->owner == owner) {
            mount->awaits_recompiling = false;
            mount_release(mount);
        } else {
            shelf->mounts[kept++] = mount;
        }
    }
    shelf->count = kept;
}

void shelf_clear(Shelf *shelf)
{
    while (shelf->count > 0)
        mount_release(shelf->mounts[--shelf->count]);
}

void shelf_copy(Shelf *copy, const Shelf *shelf)
{
    for (size_t i = 0; i < shelf->count; i++)
        shelf_add(copy, shelf->mounts[i]);
}

CacheEntry *shelf_read(const Shelf *shelf, const CacheKey *key, const Mount **damaged)
{
    CacheEntry *entry = NULL;
    for (size_t i = 0; i < shelf->count && !entry; i++) {
        const Bundle *bundle = shelf->mounts[i]->bundle;
        const BundleRecord *record = bundle_find(bundle, BUNDLE_CODE, key);
        if (record && !(entry = bundle_read(bundle, record)))
            *damaged = shelf->mounts[i];
    }
    return entry;
}
