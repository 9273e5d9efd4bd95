/*
 * A block is an object within three others. Each is cut out of the text, and {"": its number} takes its place in the
 * outline that Jansson parses. So every object at that depth of the outline's tree stands for a block.
 */
#include "daemon/shaderctl/warm/input/fossilize/blocks.h"

#include <string.h>
#include <zlib.h>

enum { BLOCK_DEPTH = 3, LARGEST_BLOCK = 2048, MOST_BLOCKS = 10 }; /* a pipeline has nine, and a number is one digit */

/* Returns a reference, or NULL. */
static json_t *parse_block(Blocks *blocks, const uint8_t *text, size_t size)
{
    if (size > LARGEST_BLOCK)
        return NULL;
    size_t slot = adler32(1, text, (uInt)size) % BLOCK_SLOTS;
    Buffer *kept = &blocks->slots[slot].text;
    json_t **tree = &blocks->slots[slot].tree;

    if (kept->size != size || memcmp(kept->data, text, size) != 0) {
        json_decref(*tree);
        *tree = json_loadb((const char *)text, size, 0, NULL);
        buffer_clear(kept);
        buffer_append(kept, text, size);
    }
    return json_incref(*tree);
}

static const uint8_t *skip_string(const uint8_t *at, const uint8_t *end)
{
    for (at++; at < end - 1 && *at != '"'; at++)
        at += *at == '\\' && at < end - 2;
    return at;
}

/* An array counts as more than any number of objects, so that no object within one is a block. */
static bool cut_blocks(Blocks *blocks, Payload text, json_t *found)
{
    const uint8_t *end = text.data + text.size, *rest = text.data, *start = NULL;
    const int64_t array = INT64_C(1) << 32;
    int64_t depth = 0;

    buffer_clear(&blocks->outline);
    for (const uint8_t *at = text.data; at < end; at++) {
        if (*at == '"' && at < end - 1) {
            at = skip_string(at, end);
        } else if (*at == '[' || *at == ']') {
            depth += *at == '[' ? array : -array;
        } else if (*at == '{' && depth++ == BLOCK_DEPTH) {
            start = at;
        } else if (*at == '}' && --depth == BLOCK_DEPTH && start) {
            const char mark[] = {'{', '"', '"', ':', (char)('0' + json_array_size(found)), '}'};
            if (json_array_size(found) == MOST_BLOCKS ||
                json_array_append_new(found, parse_block(blocks, start, (size_t)(at + 1 - start))) != 0)
                return false;
            buffer_append(&blocks->outline, rest, (size_t)(start - rest));
            buffer_append(&blocks->outline, mark, sizeof mark);
            rest = at + 1;
            start = NULL;
        }
    }
    buffer_append(&blocks->outline, rest, (size_t)(end - rest));
    return !blocks->outline.failed;
}

static void put_back(json_t *object, int depth, const json_t *found)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        json_t *member = json_object_iter_value(at);
        if (depth < BLOCK_DEPTH)
            put_back(member, depth + 1, found);
        else if (json_is_object(member))
            json_object_iter_set(object, at, json_array_get(found, json_integer_value(json_object_get(member, ""))));
    }
}

json_t *blocks_parse(Blocks *blocks, Payload text)
{
    json_t *found = json_array(), *root = NULL;
    if (found && cut_blocks(blocks, text, found))
        root = json_loadb((const char *)blocks->outline.data, blocks->outline.size, 0, NULL);
    put_back(root, 1, found);
    json_decref(found);
    return root;
}

void blocks_free(Blocks *blocks)
{
    for (size_t slot = 0; slot < BLOCK_SLOTS; slot++) {
        buffer_free(&blocks->slots[slot].text);
        json_decref(blocks->slots[slot].tree);
    }
    buffer_free(&blocks->outline);
}
