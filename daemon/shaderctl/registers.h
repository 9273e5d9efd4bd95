/*
 * Names for the registers of a graphics pipeline and for its user data: see docs/abi-graphics.md.
 */
#ifndef DAEMON_SHADERCTL_REGISTERS_H
#define DAEMON_SHADERCTL_REGISTERS_H

#include <stdint.h>

enum { REGISTER_NAME_SIZE = 32 };

/* One dword of something that the client provides. */
typedef struct {
    const char *name;
    uint32_t dword;
} UserData;

/* Both say "unknown" of what the ABI lacks. */
const char *register_name(uint32_t offset, char name[REGISTER_NAME_SIZE]);
UserData register_user_data(uint32_t mapping);

#endif
