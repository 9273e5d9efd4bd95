/*
 * What the readers of the two containers share. A function that fails has set the reader's error.
 */
#ifndef PROTOCOL_OBJECT_READER_H
#define PROTOCOL_OBJECT_READER_H

#include "protocol/object/elf.h"
#include "protocol/object/object.h"

typedef struct {
    ElfFile elf;
    ElfBytes image;
    msgpack_object note;
    msgpack_zone *zone;
    RpcError *error;
} Reader;

/* An unsigned integer of the note, and where it goes. */
typedef struct {
    const char *key;
    uint32_t *value;
} NoteNumber;

/* Zeroed, in the zone. */
void *reader_allocate(const Reader *reader, size_t count, size_t size);

/* Each reads the value of `key` in one of the note's maps. */
const msgpack_object *reader_find(const Reader *reader, const msgpack_object *map, const char *key,
                                  msgpack_object_type type);
const msgpack_object *reader_list(const Reader *reader, const msgpack_object *map, const char *key, uint32_t count);
bool reader_tuple(const Reader *reader, const msgpack_object *map, const char *key, uint32_t *numbers, uint32_t count);
bool reader_choice(const Reader *reader, const msgpack_object *map, const char *key, const char *const *names,
                   size_t count, size_t *index);

bool reader_number(const Reader *reader, const msgpack_object *value, const char *what, uint32_t *number);
bool reader_numbers(const Reader *reader, const msgpack_object *map, const NoteNumber *numbers, size_t count);

bool kernel_read(const Reader *reader, ShaderdProgram *program);
bool pipeline_read(const Reader *reader, Object *object);

#endif
