/*
 * Short forms of msgpack-c's calls: writing to a Buffer, and looking into decoded objects.
 */
#ifndef PROTOCOL_PACK_H
#define PROTOCOL_PACK_H

#include "protocol/buffer.h"

#include <msgpack.h>

/* Its calls do not fail; the buffer notes that memory ran out. */
msgpack_packer pack_into(Buffer *buffer);

void pack_text(msgpack_packer *packer, const char *text);

/* Each writes one key of a map, and its value. */
void pack_text_field(msgpack_packer *packer, const char *key, const char *text);
void pack_uint_field(msgpack_packer *packer, const char *key, uint64_t value);
void pack_bin_field(msgpack_packer *packer, const char *key, const void *data, size_t size);

bool pack_is_text(const msgpack_object *object, const char *text);

/* Whether it is a string of letters, digits and underscores, which can be printed anywhere as it is. */
bool pack_is_word(const msgpack_object *object);

/* The index of the name that `object` spells, or `count`. */
size_t pack_find_name(const msgpack_object *object, const char *const *names, size_t count);

/* NULL unless `map` is a map that has the key, with a value of that type. */
const msgpack_object *pack_find(const msgpack_object *map, const char *key, msgpack_object_type type);

/* 0 unless the value is an unsigned integer. */
uint64_t pack_find_number(const msgpack_object *map, const char *key);

#endif
