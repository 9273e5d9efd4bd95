/*
 * Reads a map of a request into a struct, by a table of its fields. Reading is strict, since a key that we ignored
 * might have been meant to change the code: an unknown or repeated key is an error, and so is a value of another type.
 * An error names the value by its path, such as "state.targets[2].format".
 */
#ifndef PROTOCOL_FIELDS_H
#define PROTOCOL_FIELDS_H

#include "protocol/error.h"

#include <msgpack.h>

typedef struct Field Field;

/* A value to read, and the way to it. */
typedef struct Input {
    const msgpack_object *value;
    const struct Input *parent; /* NULL at the root */
    const char *name;           /* its key; at the root, what errors call it; NULL for an element of a list */
    const Field *field;
    msgpack_zone *zone;
    RpcError *error;
} Input;

typedef bool FieldReader(const Input *input, void *out);

struct Field {
    const char *key;
    FieldReader *read;
    size_t offset, size; /* of the member that it fills; of a list, the size is one element's */
    bool is_list;        /* `read` then gets each element, zeroed, and the member is a FieldList */
    bool required;       /* if not, the member keeps its value when the key is left out */
    const char *const *names;
    size_t name_count;
};

typedef struct {
    void *items; /* NULL only if the key was left out */
    size_t count;
} FieldList;

#define COUNT_OF_TABLE(table) (sizeof(table) / sizeof *(table))
#define FIELD_AT(Type, member) .offset = offsetof(Type, member), .size = sizeof(((Type *)0)->member)
#define FIELD_LIST_AT(Type, member, Element) .offset = offsetof(Type, member), .size = sizeof(Element), .is_list = true
#define FIELD_NAMES(table) .names = (table), .name_count = COUNT_OF_TABLE(table)
#define FIELDS_READ(input, table, out) fields_read(input, table, COUNT_OF_TABLE(table), out)

/* A table has at most 32 fields. */
bool fields_read(const Input *map, const Field *fields, size_t count, void *out);

FieldReader fields_boolean;
FieldReader fields_unsigned; /* into 1, 4 or 8 bytes */
FieldReader fields_name;     /* one of the field's names, as its index, stored likewise */
FieldReader fields_float;    /* any finite number */
FieldReader fields_text;     /* a C string in the zone */
FieldReader fields_binary;   /* a msgpack_object_bin */
FieldReader fields_unread;   /* a pointer to the object, for another reader */

/* Both fail with the input's error set. */
bool fields_choose(const Input *input, const char *const *names, size_t count, size_t *index);
void *fields_allocate(const Input *input, size_t size);

/* The message follows the input's name. */
__attribute__((format(printf, 3, 4))) void fields_set_error(const Input *input, RpcCode code, const char *format, ...);
#define FIELDS_FAIL(input, code, ...) (fields_set_error(input, code, __VA_ARGS__), false)

#endif
