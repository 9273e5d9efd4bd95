/*
 * Command lines: options and operands in any order, "--name value" or "--name=value", and "--" to end the options.
 */
#ifndef DAEMON_ARGUMENTS_H
#define DAEMON_ARGUMENTS_H

#include "protocol/error.h"

#include <stdint.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *name;  /* without its dashes */
    const char *value; /* what the help calls its value; NULL if it takes none */
    const char *help;
    char letter; /* of its short form, if it has one */
} Option;

typedef struct {
    char *const *next; /* ends in NULL */
    bool only_operands;
} Arguments;

enum { ARGUMENTS_OPERAND = -1, ARGUMENTS_END = -2, ARGUMENTS_WRONG = -3 };

/* Returns an index into `options`, or one of the values above. `value` gets the option's value or the operand. */
int arguments_next(Arguments *arguments, const Option *options, size_t count, const char **value, RpcError *error);

void arguments_print_option(const Option *option, const char *default_value);

typedef enum {
    QUANTITY_COUNT,
    QUANTITY_BYTES,        /* "4096", "64M", "2 GiB"; all multiples are of 1,024 */
    QUANTITY_MILLISECONDS, /* "10" or "10s", "0.5", "250ms", "5m" */
} Quantity;

typedef struct {
    Quantity quantity;
    uint64_t least, most;
} Range;

bool arguments_read_quantity(const Option *option, const char *text, const Range *range, uint64_t *value,
                             RpcError *error);

#endif
