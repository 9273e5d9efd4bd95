/* Source lines, for an explanation. Debug information may be wrong in any way, and is then left out. */
#include "codegen/spirv/translator.h"

enum { DEBUG_LINE = 103, DEBUG_NO_LINE = 104, MOST_SHOWN = 100, MOST_FILES = 64 };

/* The word at `index` of the instruction at `at`, or 0. */
static uint32_t word_of(const Translator *t, uint32_t at, uint32_t index)
{
    return at && index < t->words[at] >> SpvWordCountShift ? t->words[at + index] : 0;
}

static uint32_t definition(const Translator *t, uint32_t id, SpvOp op)
{
    uint32_t at = id < t->bound ? t->ids[id].at : 0;
    return at && spirv_op_at(t, at) == op ? at : 0;
}

typedef struct {
    const char *at, *end;
} Span;

static Span string_of(const Translator *t, uint32_t at, uint32_t index)
{
    if (!word_of(t, at, index))
        return (Span){0};
    const char *start = (const char *)(t->words + at + index);
    return (Span){start, start + strnlen(start, sizeof(uint32_t) * ((t->words[at] >> SpvWordCountShift) - index))};
}

static bool starts_with(Span span, const char *start)
{
    return (size_t)(span.end - span.at) >= strlen(start) && memcmp(span.at, start, strlen(start)) == 0;
}

static Span embedded_source(const Translator *t, uint32_t file)
{
    for (uint32_t i = 0; i < min_u32(t->sources.count, MOST_FILES); i++)
        if (word_of(t, t->sources.items[i], 3) == file)
            return string_of(t, t->sources.items[i], 4);
    return (Span){0};
}

/* glslang puts lines of its own first, and ends them with a directive. */
static Span line_of(Translator *t, Span source, uint32_t number)
{
    context_spend(t->context, (size_t)(source.end - source.at) / 256);
    for (uint32_t line = 1; source.at < source.end; line++) {
        const char *end = memchr(source.at, '\n', (size_t)(source.end - source.at));
        end = end ? end : source.end;
        if (starts_with(source, "// OpModuleProcessed") || starts_with(source, "#line 1\n"))
            line = 0;
        else if (line == number)
            return (Span){source.at, end};
        source.at = end + (end < source.end);
    }
    return (Span){0};
}

/* It is the user's text, so nothing in it may steer a terminal. */
static void print_plain(Text *text, Span span)
{
    while (span.at < span.end && (*span.at == ' ' || *span.at == '\t'))
        span.at++;
    while (span.at < span.end && (span.end[-1] == ' ' || span.end[-1] == '\r'))
        span.end--;
    for (int shown = 0; span.at < span.end && shown < MOST_SHOWN; span.at++, shown++)
        text_print(text, "%c", *span.at >= ' ' && *span.at <= '~' ? *span.at : *span.at == '\t' ? ' ' : '?');
}

static const char *describe(Translator *t, uint32_t file, Span source, uint32_t number)
{
    Text text = {.context = t->context};
    Span line = line_of(t, source, number);
    print_plain(&text, string_of(t, definition(t, file, SpvOpString), 2));
    text_print(&text, ":%u%s", number, line.at < line.end ? ": " : "");
    print_plain(&text, line);
    return text_string(&text);
}

static bool is_debug_instruction(const Translator *t, uint32_t number)
{
    Span set = string_of(t, definition(t, word_of(t, t->at, 3), SpvOpExtInstImport), 2);
    return t->op == SpvOpExtInst && word_of(t, t->at, 4) == number && starts_with(set, "NonSemantic.Shader.DebugInfo.");
}

void spirv_note_line(Translator *t)
{
    Shader *shader = t->b->shader;
    SourceLine line = {.first = shader->nodes.count};
    if (t->op == SpvOpLine) {
        line.text = describe(t, t->instruction[1], embedded_source(t, t->instruction[1]), t->instruction[2]);
    } else if (is_debug_instruction(t, DEBUG_LINE)) {
        uint32_t source = definition(t, word_of(t, t->at, 5), SpvOpExtInst);
        Span text = string_of(t, definition(t, word_of(t, source, 6), SpvOpString), 2);
        line.text =
            describe(t, word_of(t, source, 5), text, word_of(t, definition(t, word_of(t, t->at, 6), SpvOpConstant), 3));
    } else if (t->op != SpvOpNoLine && !is_debug_instruction(t, DEBUG_NO_LINE)) {
        return;
    }
    LIST_PUSH(t->context, shader->lines, line);
}
