/*
 * Callbacks get a handle or a request that is embedded in its owner. This finds the owner.
 */
#ifndef DAEMON_CONTAINER_H
#define DAEMON_CONTAINER_H

#include <stddef.h>

#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))

#endif
