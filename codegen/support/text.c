#include "codegen/support/text.h"

#include <stdarg.h>
#include <stdio.h>

void text_print(Text *text, const char *format, ...)
{
    char piece[256];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    if (size < 0 || (size_t)size >= sizeof piece)
        context_fail(text->context, CODEGEN_INTERNAL, "a piece of a listing is too long");
    text_append(text, piece, (size_t)size);
}

const char *text_string(Text *text)
{
    LIST_PUSH(text->context, text->bytes, 0);
    return (const char *)text->bytes.items;
}
