/* Reading MessagePack: the metadata note of a code object, and the referee's jobs. Anything unexpected fails. */
#ifndef TESTS_SIM_HOST_PACK_H
#define TESTS_SIM_HOST_PACK_H

#include "tests/sim/machine.h"

#include <msgpack.h>

/* A value, with the name that errors call it by. */
typedef struct {
    Machine *machine;
    const msgpack_object *object; /* NULL for a key that is absent */
    const char *name;
} Packed;

/* The result refers to `bytes`, and lasts until sim_release. */
Packed sim_unpack(Machine *machine, const void *bytes, size_t size, const char *name);

Packed sim_key(Packed map, const char *key);
size_t sim_length(Packed array);
Packed sim_item(Packed array, size_t index);
size_t sim_pair_count(Packed map);
Packed sim_pair(Packed map, size_t index, Packed *key);
bool sim_flag(Packed value); /* false if it is absent */
uint32_t sim_number(Packed value);
uint64_t sim_wide_number(Packed value);
const char *sim_string(Packed value);

/* Returns a copy that may be changed. */
void *sim_binary(Packed value, size_t *size);

/* The index of a string among `names`. */
size_t sim_choice(Packed value, const char *const *names, size_t count);

#endif
