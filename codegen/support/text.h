/* Output that grows in the arena: listings and binary sections alike. */
#ifndef CODEGEN_SUPPORT_TEXT_H
#define CODEGEN_SUPPORT_TEXT_H

#include "codegen/support/context.h"

typedef struct {
    Context *context;
    LIST(uint8_t) bytes;
} Text;

static inline void text_append(Text *text, const void *data, size_t size)
{
    if (!size)
        return;
    LIST_RESERVE(text->context, text->bytes, size);
    memcpy(text->bytes.items + text->bytes.count, data, size);
    text->bytes.count += (uint32_t)size;
}

void text_print(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A string of its own, in the arena. */
const char *text_string(Text *text);

#endif
