/* Checks that the input is SPIR-V at all, and says what it is when it is not. */
#include "codegen/spirv/translator.h"

enum { HEADER_WORDS = 5, MAX_ID_BOUND = 4194303, MAX_MINOR_VERSION = 6, TEXT_SAMPLE = 64 };

static bool looks_like_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size && i < TEXT_SAMPLE; i++)
        if (bytes[i] < ' ' && !strchr("\t\r\n", bytes[i] ? bytes[i] : ' '))
            return false;
    return true;
}

static _Noreturn void fail_other_format(Context *context, const uint8_t *bytes, size_t size)
{
    const char *format = "it does not start with the magic number";
    if (size >= 4 &&
        (memcmp(bytes, "DXBC", 4) == 0 || memcmp(bytes, "DXIL", 4) == 0 || memcmp(bytes, "BC\xC0\xDE", 4) == 0))
        format = "it looks like DXIL or DXBC; compile the HLSL with dxc -spirv";
    else if (looks_like_text(bytes, size))
        format = "it looks like text, such as GLSL; compile it to SPIR-V first, for example with glslangValidator -V";
    context_fail(context, CODEGEN_INVALID_SPIRV, "the module is not SPIR-V: %s", format);
}

void spirv_read_header(Translator *t)
{
    Context *context = t->context;
    const uint8_t *bytes = t->request->spirv;
    size_t size = t->request->spirv_size;
    if (size == 0)
        context_fail(context, CODEGEN_INVALID_SPIRV, "the module is empty");

    uint32_t magic = 0;
    if (size >= sizeof magic)
        memcpy(&magic, bytes, sizeof magic);
    bool is_swapped = __builtin_bswap32(magic) == SpvMagicNumber;
    if (magic != SpvMagicNumber && !is_swapped)
        fail_other_format(context, bytes, size);
    if (size % sizeof(uint32_t) || size < HEADER_WORDS * sizeof(uint32_t))
        context_fail(context, CODEGEN_INVALID_SPIRV,
                     "the module is cut short: %zu bytes are not a header and whole words", size);
    if (size > INT32_MAX)
        context_out_of_memory(context);

    t->word_count = (uint32_t)(size / sizeof(uint32_t));
    t->words = t->request->spirv;
    if (is_swapped || (uintptr_t)bytes % sizeof(uint32_t)) {
        uint32_t *copy = memcpy(NEW(context, uint32_t, t->word_count), bytes, size);
        for (uint32_t i = 0; is_swapped && i < t->word_count; i++)
            copy[i] = __builtin_bswap32(copy[i]);
        t->words = copy;
    }

    uint32_t version = t->words[1], major = version >> 16, minor = version >> 8 & 0xFF;
    if (version & 0xFF0000FF || major == 0)
        context_fail(context, CODEGEN_INVALID_SPIRV, "the header's version word, 0x%08x, is malformed", version);
    if (major != 1 || minor > MAX_MINOR_VERSION)
        context_fail(context, CODEGEN_UNSUPPORTED, "SPIR-V version %u.%u is not supported", major, minor);
    t->bound = max_u32(t->words[3], 1);
    if (t->bound > MAX_ID_BOUND)
        context_fail(context, CODEGEN_LIMIT, "the id bound, %u, exceeds SPIR-V's limit of %d", t->bound, MAX_ID_BOUND);
    t->at = HEADER_WORDS;
}
