/*
 * Command lines. getopt_long keeps its state in globals, and prints what the user typed unescaped.
 */
#include "daemon/arguments.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The text after the option's name, if `word` names it. */
static const char *match(const Option *option, const char *word)
{
    size_t length = strlen(option->name);
    if (word[1] != '-')
        return word[1] == option->letter ? word + 2 : NULL;
    if (strncmp(word + 2, option->name, length) != 0)
        return NULL;
    return word[2 + length] == '\0' || word[2 + length] == '=' ? word + 2 + length : NULL;
}

static bool take_value(Arguments *arguments, const Option *option, const char *rest, const char **value,
                       RpcError *error)
{
    if (!option->value)
        return !*rest || RPC_FAIL(error, RPC_INVALID_REQUEST, "--%s takes no value", option->name);
    if (*rest)
        *value = rest + (*rest == '=');
    else
        *value = *arguments->next ? *arguments->next++ : "";
    return **value || RPC_FAIL(error, RPC_INVALID_REQUEST, "--%s needs a value: %s", option->name, option->value);
}

int arguments_next(Arguments *arguments, const Option *options, size_t count, const char **value, RpcError *error)
{
    if (*arguments->next && !arguments->only_operands && strcmp(*arguments->next, "--") == 0) {
        arguments->only_operands = true;
        arguments->next++;
    }
    if (!*arguments->next)
        return ARGUMENTS_END;

    const char *word = *value = *arguments->next++;
    if (arguments->only_operands || word[0] != '-' || word[1] == '\0')
        return ARGUMENTS_OPERAND;
    for (size_t i = 0; i < count; i++) {
        const char *rest = match(&options[i], word);
        if (rest)
            return take_value(arguments, &options[i], rest, value, error) ? (int)i : ARGUMENTS_WRONG;
    }
    rpc_set_error(error, RPC_INVALID_REQUEST, "unknown option \"%s\"", word);
    return ARGUMENTS_WRONG;
}

void arguments_print_option(const Option *option, const char *default_value)
{
    char form[64], short_form[8] = "";
    if (option->letter)
        snprintf(short_form, sizeof short_form, "-%c, ", option->letter);
    snprintf(form, sizeof form, "%s--%s %s", short_form, option->name, option->value ? option->value : "");

    if (default_value)
        printf("  %-30s%s (default: %s)\n", form, option->help, default_value);
    else
        printf("  %-30s%s\n", form, option->help);
}

/* What a unit multiplies by, or 0 if the quantity has no such unit. */
static uint64_t scale_of(Quantity quantity, const char *unit)
{
    static const struct {
        const char *names[3];
        Quantity quantity;
        uint64_t scale;
    } units[] = {
        {{""}, QUANTITY_COUNT, 1},
        {{"", "b"}, QUANTITY_BYTES, 1},
        {{"k", "kb", "kib"}, QUANTITY_BYTES, UINT64_C(1) << 10},
        {{"m", "mb", "mib"}, QUANTITY_BYTES, UINT64_C(1) << 20},
        {{"g", "gb", "gib"}, QUANTITY_BYTES, UINT64_C(1) << 30},
        {{"t", "tb", "tib"}, QUANTITY_BYTES, UINT64_C(1) << 40},
        {{"ms"}, QUANTITY_MILLISECONDS, 1},
        {{"", "s"}, QUANTITY_MILLISECONDS, 1000},
        {{"m", "min"}, QUANTITY_MILLISECONDS, 60 * 1000},
        {{"h"}, QUANTITY_MILLISECONDS, 60 * 60 * 1000},
    };

    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        for (size_t name = 0; name < 3 && units[i].names[name]; name++)
            if (units[i].quantity == quantity && strcasecmp(unit, units[i].names[name]) == 0)
                return units[i].scale;
    return 0;
}

bool arguments_read_quantity(const Option *option, const char *text, const Range *range, uint64_t *value,
                             RpcError *error)
{
    static const struct {
        const char *digits, *example, *unit;
    } forms[] = {
        [QUANTITY_COUNT] = {"0123456789", "a whole number", ""},
        [QUANTITY_BYTES] = {"0123456789.", "a size such as 64M", " bytes"},
        [QUANTITY_MILLISECONDS] = {"0123456789.", "a time such as 10s or 250ms", " ms"},
    };

    char *end;
    double number = strtod(text, &end);
    uint64_t scale = scale_of(range->quantity, end + strspn(end, " \t\xc2\xa0")); /* a no-break space too */
    if (end == text || end != text + strspn(text, forms[range->quantity].digits) || scale == 0)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "--%s needs %s, not \"%s\"", option->name,
                        forms[range->quantity].example, text);

    number = round(number * (double)scale);
    if (number < (double)range->least || number > (double)range->most)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "--%s must be from %" PRIu64 " to %" PRIu64 "%s, not %s",
                        option->name, range->least, range->most, forms[range->quantity].unit, text);
    *value = (uint64_t)number;
    return true;
}
