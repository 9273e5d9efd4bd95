/*
 * The switch that guards.py puts around each guard. One build holds every mutant, and SHADERD_MUTANT picks one. Each
 * also notes when it would have changed a value, so that only the tests in which it does need to run.
 */
#ifndef TESTS_MUTATION_MUTANT_H
#define TESTS_MUTATION_MUTANT_H

#include <stdbool.h>

enum { MOST_MUTANTS = 1 << 14 };

extern int mutant_chosen;
extern unsigned char *mutant_differs;

static inline int mutant_choose(int number, int original, int mutated)
{
    mutant_differs[number] |= original != mutated;
    return number == mutant_chosen ? mutated : original;
}

/* Reads each side once. */
#define MUTANT_BOUND(number, original, mutated, x, y)                                 \
    __extension__({                                                                   \
        __auto_type mutant_x = (x) + 0;                                               \
        __auto_type mutant_y = (y) + 0;                                               \
        mutant_choose(number, mutant_x original mutant_y, mutant_x mutated mutant_y); \
    })

#endif
