/*
 * Which GPUs this machine has.
 */
#ifndef PROTOCOL_LIBRARY_SYSFS_H
#define PROTOCOL_LIBRARY_SYSFS_H

enum { SYSFS_ANY_DEVICE = -1 };

/* As shaderd_find_target, for the DRM node with that minor number, in the sysfs that is mounted at `root`. */
const char *sysfs_find_target(const char *root, int minor);

#endif
