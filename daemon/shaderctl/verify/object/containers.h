/*
 * Each container describes a stage twice, in its metadata and in the values for the hardware. Its reader compares the
 * two, and has the code checked against them.
 */
#ifndef DAEMON_SHADERCTL_VERIFY_OBJECT_CONTAINERS_H
#define DAEMON_SHADERCTL_VERIFY_OBJECT_CONTAINERS_H

#include "daemon/shaderctl/verify/object/binary.h"

typedef struct {
    Reporter reporter;
    Symbol entry;
    uint32_t wave, rsrc1, rsrc2;
    uint32_t scratch_bytes; /* as the metadata has it */
    uint32_t entry_vgprs;   /* that the hardware fills */
    VerifyResources resources;
    const VerifyInterface *interface;
} Description;

/* `map` is the stage's metadata, for the keys that the containers share. */
bool container_check_stage(const Binary *binary, const msgpack_object *map, Description *description, RpcError *error);

/* Reports a value that the metadata and the hardware's copy disagree on. */
void container_compare(const Description *description, const char *key, uint32_t noted, uint32_t actual);

bool amdhsa_check(const Binary *binary, VerifyReport *report, RpcError *error);
bool amdpal_check(const Binary *binary, VerifyReport *report, RpcError *error);

#endif
