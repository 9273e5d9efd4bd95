/* What the harness keeps behind a Script: the shader's text, its resources and the expected results. */
#ifndef TESTS_SHADERS_HARNESS_RECORDING_H
#define TESTS_SHADERS_HARNESS_RECORDING_H

#include "tests/shaders/harness/script.h"
#include "tests/shaders/harness/tools.h"

enum {
    RECORDING_MAX_SLOTS = 1024,
    RECORDING_MAX_RESOURCES = 32,
    RECORDING_SET = 7,
    /* Specialization constants: the OperandMode, then the eight operands of OPERANDS_CONSTANT. */
    RECORDING_MODE_ID = 100,
};

/* Where operands come from decides whether the vector unit, the scalar unit or the folder computes with them. */
typedef enum { OPERANDS_BY_LANE, OPERANDS_BY_GROUP, OPERANDS_CONSTANT } OperandMode;

/* One word of each invocation's results. */
typedef struct {
    char label[120];
    Kind kind;
    double tolerance;
} Slot;

typedef struct Recording {
    const Shader *shader;
    bool assembly, active;
    Bytes declarations, body;
    char texts[32][512];
    unsigned next_text, next_name;

    Slot slots[RECORDING_MAX_SLOTS];
    uint32_t slot_count;
    SimResource resources[RECORDING_MAX_RESOURCES]; /* their data is the model */
    uint32_t resource_count;

    /* The state of one call of the script. */
    OperandMode mode;
    uint32_t constant_row, next_slot, next_resource;
    uint32_t untaken; /* a stack of bits, one for each open `if` */
    double *want;     /* NaN for a result that must stay unwritten */
} Recording;

Recording *recording_create(const Shader *shader);
void recording_destroy(Recording *recording);

uint32_t recording_group_size(const Recording *recording);
Operands recording_operands(uint32_t row);
void recording_fill_push(float *push);

/* Gives the models of the resources their first values. */
void recording_reset(Recording *recording);

/* Runs the script for one invocation, writes slot_count results and returns its operands. */
Operands recording_replay(Recording *recording, uint32_t id, uint32_t wave, double *want);

/* The whole shader: the recorded text inside the harness's own. */
Bytes recording_source(const Recording *recording, const char *environment);

#endif
