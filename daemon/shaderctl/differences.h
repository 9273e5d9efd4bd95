/*
 * The fields in which a request differs from a cached one for the same modules, leaving out those that make no
 * difference to the key.
 */
#ifndef DAEMON_SHADERCTL_DIFFERENCES_H
#define DAEMON_SHADERCTL_DIFFERENCES_H

#include "daemon/recipe.h"

enum { DIFFERENCE_PATH_SIZE = 160 };

typedef struct {
    char path[DIFFERENCE_PATH_SIZE];      /* such as state.sets[set=0].bindings[binding=1].type; safe to print */
    const msgpack_object *asked, *cached; /* NULL where it is left out */
    size_t stage;                         /* if it is a stage's field */
} Difference;

/*
 * Appends them to `differences`. `request` is the one that `asked` was written from, and lends its modules to both.
 * What they point to is in the recipes. Fails only when memory runs out.
 */
bool differences_find(const Request *request, const Recipe *asked, const Recipe *cached, Codegen *codegen,
                      Buffer *differences);

#endif
