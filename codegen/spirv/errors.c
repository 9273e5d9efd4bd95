/* Errors that say where in the module they arose, and the names that they use. */
#include <stdarg.h>
#include <stdio.h>

#include "codegen/spirv/translator.h"

/* The sets as spirv.h spells them. */
#define SET_Op NAMES_OP
#define SET_Capability NAMES_CAPABILITY
#define SET_BuiltIn NAMES_BUILT_IN
#define SET_ExecutionMode NAMES_EXECUTION_MODE
#define SET_ExecutionModel NAMES_EXECUTION_MODEL
#define SET_StorageClass NAMES_STORAGE_CLASS

static const struct {
    NameSet set;
    uint32_t number;
    const char *name;
} names[] = {
#define NAME(set, name, number) {SET_##set, number, #name},
#include "codegen/spirv/newer_names.def"
#include "spirv_names.def" /* which the build takes from spirv.h */
#undef NAME
};

const char *spirv_name(NameSet set, uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].set == set && names[i].number == number)
            return names[i].name;
    return NULL;
}

static _Noreturn void fail_for_capabilities(const Translator *t, const char *op, const char *cause)
{
    enum { MOST_LISTED = 3 };
    Text list = {.context = t->context};
    for (uint32_t i = 0; i < min_u32(t->lacking.count, MOST_LISTED); i++) {
        const char *name = spirv_name(NAMES_CAPABILITY, t->lacking.items[i]);
        if (name)
            text_print(&list, "%s%s", i ? " or " : "", name);
        else
            text_print(&list, "%s%u", i ? " or " : "", t->lacking.items[i]);
    }
    context_fail(t->context, CODEGEN_UNSUPPORTED, "the capability %.*s is not supported; Op%s at word %u: %s",
                 (int)list.bytes.count, (const char *)list.bytes.items, op ? op : "code", t->at, cause);
}

void spirv_fail(const Translator *t, CodegenStatus status, const char *format, ...)
{
    bool may_lack = t->lacking.count && (status == CODEGEN_INVALID_SPIRV || status == CODEGEN_UNSUPPORTED);
    if (may_lack && t->skip)
        longjmp(*t->skip, 1);

    char cause[CODEGEN_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    const char *name = spirv_name(NAMES_OP, t->op);
    if (may_lack)
        fail_for_capabilities(t, name, cause);
    if (name)
        context_fail(t->context, status, "Op%s at word %u: %s", name, t->at, cause);
    context_fail(t->context, status, "opcode %u at word %u: %s", t->op, t->at, cause);
}

void spirv_misplaced(const Translator *t)
{
    spirv_invalid(t, spirv_name(NAMES_OP, t->op) ? "the instruction does not belong here"
                                                 : "there is no such instruction");
}

void spirv_unsupported_name(const Translator *t, const char *what, NameSet set, uint32_t number)
{
    const char *name = spirv_name(set, number);
    if (name)
        spirv_unsupported(t, "%s %s is not supported", what, name);
    spirv_unsupported(t, "%s %u is not supported", what, number);
}
