/* How many registers of each bank are live, packed so that one addition or comparison serves all the banks. */
#ifndef CODEGEN_MACHINE_PRESSURE_H
#define CODEGEN_MACHINE_PRESSURE_H

#include "codegen/machine/mir.h"

/* A difference may be negative in some banks, as long as the sum that it goes into is not. */
typedef uint64_t Pressure;

enum { PRESSURE_BITS = 21 };

static inline Pressure pressure_of(Bank bank, uint32_t registers)
{
    return (Pressure)registers << PRESSURE_BITS * bank;
}

static inline Pressure pressure_of_temp(const Temp *temp)
{
    return pressure_of(temp->bank, temp->size);
}

static inline uint32_t pressure_in(Pressure pressure, Bank bank)
{
    return pressure >> PRESSURE_BITS * bank & low_mask(PRESSURE_BITS);
}

/* A bit in each bank where `pressure` is above `limit`. */
static inline Pressure pressure_excess(Pressure pressure, Pressure limit)
{
    const uint32_t top = 1U << (PRESSURE_BITS - 1);
    const Pressure tops = pressure_of(BANK_SGPR, top) | pressure_of(BANK_VGPR, top) | pressure_of(BANK_ALL_LANES, top);
    return ~((limit | tops) - pressure) & tops;
}

#endif
