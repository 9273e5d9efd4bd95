/*
 * The dword offsets of the registers that a loader derives. RDNA2 and RDNA3 agree on them.
 */
#ifndef PROTOCOL_OBJECT_HARDWARE_H
#define PROTOCOL_OBJECT_HARDWARE_H

enum {
    REG_PGM_LO_PS = 0x2c08,
    REG_USER_DATA_PS = 0x2c0c,
    REG_USER_DATA_GS = 0x2c8c,
    REG_PGM_LO_ES = 0x2cc8, /* where the GS stage starts */
    REG_COMPUTE_NUM_THREAD_X = 0x2e07,
    REG_COMPUTE_PGM_LO = 0x2e0c,
    REG_COMPUTE_PGM_RSRC1 = 0x2e12,
    REG_COMPUTE_PGM_RSRC2 = 0x2e13,
    REG_COMPUTE_PGM_RSRC3 = 0x2e28,
    REG_COMPUTE_USER_DATA = 0x2e40,
};

enum { USER_DATA_REGISTERS = 32 };

#endif
