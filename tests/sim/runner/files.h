/* Files that hold one MessagePack value. They stay open until sim_release. */
#ifndef TESTS_SIM_RUNNER_FILES_H
#define TESTS_SIM_RUNNER_FILES_H

#include "tests/sim/host/pack.h"

Packed sim_read_packed(Machine *machine, const char *path, const char *name);

msgpack_packer *sim_start_packing(Machine *machine, const char *path);
void sim_pack_key(msgpack_packer *packer, const char *key);
void sim_finish_packing(Machine *machine, msgpack_packer *packer, const char *path);

#endif
