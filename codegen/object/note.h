/* Writes the MessagePack map of an object's note. */
#ifndef CODEGEN_OBJECT_NOTE_H
#define CODEGEN_OBJECT_NOTE_H

#include <msgpack.h>

#include "codegen/object/object.h"

void note_start(msgpack_packer *packer, Text *out);
void note_text(msgpack_packer *packer, const char *text);

/* Each of these is a key and its value. The entries of a map must follow. */
void note_text_entry(msgpack_packer *packer, const char *key, const char *text);
void note_number_entry(msgpack_packer *packer, const char *key, uint32_t number);
void note_numbers_entry(msgpack_packer *packer, const char *key, const uint32_t *numbers, size_t count);
void note_map_entry(msgpack_packer *packer, const char *key, size_t count);

/* The entries that every object of ours has. */
enum { OUR_ENTRY_COUNT = 3 };
void note_our_entries(msgpack_packer *packer, const PipelineState *state);

#endif
