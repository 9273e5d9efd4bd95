/* One lane's access to memory or LDS, and the rules on who may see whose writes. */
#ifndef TESTS_SIM_CORE_ACCESS_H
#define TESTS_SIM_CORE_ACCESS_H

#include "tests/sim/core/wave.h"

/* Bytes that are known to lie within a region. */
typedef struct {
    Region *region;
    uint64_t offset;
    unsigned size;
} Span;

Span sim_span(Wave *wave, uint64_t address, unsigned size);

void sim_load(Wave *wave, Span span, void *bytes);
void sim_load_scalar(Wave *wave, Span span, void *bytes);
void sim_store(Wave *wave, Span span, const void *bytes);

/* `returned` gets the old value. */
void sim_atomic(Wave *wave, const Instruction *instruction, unsigned lane, Span span, uint32_t *returned);

/* Loads, stores or updates one piece at `span`, as the opcode says. `data` is the register's value, before and after.
 */
void sim_transfer(Wave *wave, const Instruction *instruction, unsigned lane, Span span, uint32_t *data);

/* A raw access goes dword by dword; a byte, a short or an atomic is one piece. */
static inline unsigned sim_piece_size(const Opcode *op)
{
    return op->detail < 4 || op->action == DO_ATOMIC ? op->detail : 4;
}

#endif
