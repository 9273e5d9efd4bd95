/*
 * Most of a graphics pipeline's text is blocks of fixed state, such as "colorBlendState", which thousands of pipelines
 * have in common. Parsing all of it takes as long as a small compile, so a block that was seen lately is not parsed
 * again.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_BLOCKS_H
#define DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_BLOCKS_H

#include "daemon/shaderctl/warm/input/fossilize/archive.h"

#include <jansson.h>

enum { BLOCK_SLOTS = 127 };

/* All zeros is empty. */
typedef struct {
    struct {
        Buffer text;
        json_t *tree;
    } slots[BLOCK_SLOTS];
    Buffer outline;
} Blocks;

/* Gives the tree that json_loadb would, though trees share their blocks. Returns NULL if it cannot, for any reason. */
json_t *blocks_parse(Blocks *blocks, Payload text);
void blocks_free(Blocks *blocks);

#endif
