/*
 * Maps, lists and scalars. Inputs link up the stack, so a path costs nothing until an error prints it.
 */
#include "protocol/fields.h"

#include "protocol/pack.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { QUOTED_SIZE = 64 }; /* how much of a client's text an error repeats */

typedef struct {
    char text[128];
} Name;

static const char *const type_names[] = {
    [MSGPACK_OBJECT_NIL] = "nil",
    [MSGPACK_OBJECT_BOOLEAN] = "a boolean",
    [MSGPACK_OBJECT_POSITIVE_INTEGER] = "an unsigned integer",
    [MSGPACK_OBJECT_NEGATIVE_INTEGER] = "a negative integer",
    [MSGPACK_OBJECT_FLOAT32] = "a float",
    [MSGPACK_OBJECT_FLOAT64] = "a float",
    [MSGPACK_OBJECT_STR] = "a string",
    [MSGPACK_OBJECT_ARRAY] = "an array",
    [MSGPACK_OBJECT_MAP] = "a map",
    [MSGPACK_OBJECT_BIN] = "binary data",
    [MSGPACK_OBJECT_EXT] = "an extension",
};

__attribute__((format(printf, 2, 3))) static void append(Name *name, const char *format, ...)
{
    size_t used = strlen(name->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name->text + used, sizeof name->text - used, format, arguments);
    va_end(arguments);
}

static void append_path(Name *name, const Input *input)
{
    const Input *parent = input->parent;
    if (parent->parent)
        append_path(name, parent);
    if (input->name)
        append(name, "%s%s", parent->parent ? "." : "", input->name);
    else
        append(name, "[%td]", input->value - parent->value->via.array.ptr);
}

static const char *describe(const Input *input, Name *name)
{
    if (!input->parent)
        return input->name;
    *name = (Name){"\""};
    append_path(name, input);
    append(name, "\"");
    return name->text;
}

static const char *quote(const msgpack_object *text, char out[QUOTED_SIZE])
{
    rpc_escape(out, QUOTED_SIZE, text->via.str.ptr, text->via.str.size);
    return out;
}

void fields_set_error(const Input *input, RpcCode code, const char *format, ...)
{
    Name name;
    char rest[RPC_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest, sizeof rest, format, arguments);
    va_end(arguments);
    rpc_set_error(input->error, code, "%s %s", describe(input, &name), rest);
}

void *fields_allocate(const Input *input, size_t size)
{
    void *memory = msgpack_zone_malloc(input->zone, size);
    if (!memory)
        rpc_set_error(input->error, RPC_INTERNAL, "out of memory");
    return memory;
}

static bool expect(const Input *input, msgpack_object_type type)
{
    return input->value->type == type || FIELDS_FAIL(input, RPC_INVALID_REQUEST, "must be %s, not %s", type_names[type],
                                                     type_names[input->value->type]);
}

static Input child(const Input *parent, const msgpack_object *value, const char *key, const Field *field)
{
    return (Input){value, parent, key, field, parent->zone, parent->error};
}

static bool read_list(const Input *input, FieldList *list)
{
    const Field *field = input->field;
    if (!expect(input, MSGPACK_OBJECT_ARRAY))
        return false;

    const msgpack_object_array *array = &input->value->via.array;
    *list = (FieldList){fields_allocate(input, array->size * field->size), array->size};
    if (!list->items)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        Input element = child(input, &array->ptr[i], NULL, field);
        if (!field->read(&element, memset((char *)list->items + i * field->size, 0, field->size)))
            return false;
    }
    return true;
}

static bool refuse_key(const Input *map, const msgpack_object *key, const char *fault)
{
    Name name;
    char quoted[QUOTED_SIZE];
    if (key->type != MSGPACK_OBJECT_STR)
        return RPC_FAIL(map->error, RPC_INVALID_REQUEST, "a key of %s is %s, not a string", describe(map, &name),
                        type_names[key->type]);
    return RPC_FAIL(map->error, RPC_INVALID_REQUEST, "%s key \"%s\" in %s", fault, quote(key, quoted),
                    describe(map, &name));
}

bool fields_read(const Input *map, const Field *fields, size_t count, void *out)
{
    uint32_t seen = 0;
    if (!expect(map, MSGPACK_OBJECT_MAP))
        return false;

    for (uint32_t at = 0; at < map->value->via.map.size; at++) {
        const msgpack_object_kv *pair = &map->value->via.map.ptr[at];
        size_t i = 0;
        while (i < count && !pack_is_text(&pair->key, fields[i].key))
            i++;
        if (i == count || seen >> i & 1)
            return refuse_key(map, &pair->key, i == count ? "unknown" : "repeated");
        seen |= 1U << i;

        Input input = child(map, &pair->val, fields[i].key, &fields[i]);
        void *member = (char *)out + fields[i].offset;
        if (!(fields[i].is_list ? read_list(&input, member) : fields[i].read(&input, member)))
            return false;
    }

    for (size_t i = 0; i < count; i++)
        if (fields[i].required && !(seen >> i & 1))
            return FIELDS_FAIL(map, RPC_INVALID_REQUEST, "lacks \"%s\"", fields[i].key);
    return true;
}

bool fields_boolean(const Input *input, void *out)
{
    if (!expect(input, MSGPACK_OBJECT_BOOLEAN))
        return false;
    *(bool *)out = input->value->via.boolean;
    return true;
}

static bool store_unsigned(const Input *input, uint64_t number, void *out)
{
    size_t size = input->field->size;
    if (size < sizeof number && number >> 8 * size)
        return FIELDS_FAIL(input, RPC_INVALID_REQUEST, "cannot be as large as %" PRIu64, number);

    switch (size) {
    case sizeof(uint8_t): *(uint8_t *)out = (uint8_t)number; break;
    case sizeof(uint32_t): *(uint32_t *)out = (uint32_t)number; break;
    default: *(uint64_t *)out = number; break;
    }
    return true;
}

bool fields_unsigned(const Input *input, void *out)
{
    return expect(input, MSGPACK_OBJECT_POSITIVE_INTEGER) && store_unsigned(input, input->value->via.u64, out);
}

bool fields_choose(const Input *input, const char *const *names, size_t count, size_t *index)
{
    if (!expect(input, MSGPACK_OBJECT_STR))
        return false;
    *index = pack_find_name(input->value, names, count);
    if (*index < count)
        return true;

    char quoted[QUOTED_SIZE];
    fields_set_error(input, RPC_INVALID_REQUEST, "cannot be \"%s\"; the choices are", quote(input->value, quoted));
    for (size_t i = 0; i < count; i++)
        rpc_list_in_error(input->error, i, names[i]);
    return false;
}

bool fields_name(const Input *input, void *out)
{
    size_t index;
    return fields_choose(input, input->field->names, input->field->name_count, &index) &&
           store_unsigned(input, index, out);
}

bool fields_float(const Input *input, void *out)
{
    const msgpack_object *value = input->value;
    double number;

    switch (value->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER: number = (double)value->via.u64; break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: number = (double)value->via.i64; break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: number = value->via.f64; break;
    default: return FIELDS_FAIL(input, RPC_INVALID_REQUEST, "must be a number, not %s", type_names[value->type]);
    }
    float rounded = (float)number;
    if (!isfinite(rounded))
        return FIELDS_FAIL(input, RPC_INVALID_REQUEST, "must be a finite 32-bit float, not %g", number);
    *(float *)out = rounded;
    return true;
}

bool fields_text(const Input *input, void *out)
{
    const msgpack_object_str *text = &input->value->via.str;
    if (!expect(input, MSGPACK_OBJECT_STR))
        return false;
    if (memchr(text->ptr, '\0', text->size))
        return FIELDS_FAIL(input, RPC_INVALID_REQUEST, "holds a zero byte");

    char *copy = fields_allocate(input, (size_t)text->size + 1);
    if (!copy)
        return false;
    memcpy(copy, text->ptr, text->size);
    copy[text->size] = '\0';
    *(const char **)out = copy;
    return true;
}

bool fields_binary(const Input *input, void *out)
{
    if (!expect(input, MSGPACK_OBJECT_BIN))
        return false;
    *(msgpack_object_bin *)out = input->value->via.bin;
    return true;
}

bool fields_unread(const Input *input, void *out)
{
    *(const msgpack_object **)out = input->value;
    return true;
}
