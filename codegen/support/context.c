#include "codegen/support/context.h"

#include <stdarg.h>
#include <stdio.h>

void context_fail(Context *context, CodegenStatus status, const char *format, ...)
{
    char *message = context->result->message;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, CODEGEN_MESSAGE_SIZE, format, arguments);
    va_end(arguments);

    /* Messages quote names from the module, and end up in terminals and logs. */
    for (char *c = message; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';

    context->result->status = status;
    longjmp(context->escape, 1);
}

void context_out_of_memory(Context *context)
{
    context_fail(context, CODEGEN_LIMIT, "the compile needs more than its memory limit of %zu bytes",
                 context->limits.memory);
}

void context_out_of_fuel(Context *context)
{
    context_fail(context, CODEGEN_LIMIT,
                 "after inlining and unrolling, the shader needs more work than the limit of %u IR nodes allows",
                 context->limits.nodes);
}

void *context_grow(Context *context, const void *items, uint32_t count, uint32_t *capacity, size_t needed,
                   size_t item_size)
{
    size_t doubled = *capacity ? 2 * (size_t)*capacity : 16;
    size_t grown = needed > doubled ? needed : doubled;
    if (grown > UINT32_MAX)
        context_out_of_memory(context);

    void *copy = context_allocate(context, grown * item_size);
    if (count)
        memcpy(copy, items, count * item_size);
    *capacity = (uint32_t)grown;
    return copy;
}
