/* Puts a recording into frame.glsl or frame.spvasm, which load the operands and declare the results. */
#include <ctype.h>
#include <stdlib.h>

#include "tests/shaders/harness/recording.h"

typedef enum {
    CAPABILITIES,
    EXTENSIONS,
    IMPORTS,
    MODEL,
    ENTRIES,
    MODES,
    SOURCES,
    NAMES,
    NOTES,
    ANNOTATIONS,
    GLOBALS,
    FUNCTIONS,
    SECTION_COUNT
} Section;

static const struct {
    const char *prefix;
    Section section;
} sections[] = {
    {"OpCapability", CAPABILITIES},
    {"OpExtension", EXTENSIONS},
    {"OpExtInstImport", IMPORTS},
    {"OpMemoryModel", MODEL},
    {"OpEntryPoint", ENTRIES},
    {"OpExecutionMode", MODES},
    {"OpString", SOURCES},
    {"OpSource", SOURCES},
    {"OpName", NAMES},
    {"OpMemberName", NAMES},
    {"OpModuleProcessed", NOTES},
    {"OpDecorat", ANNOTATIONS},
    {"OpMemberDecorate", ANNOTATIONS},
    {"OpGroupDecorate", ANNOTATIONS},
    {"OpGroupMemberDecorate", ANNOTATIONS},
};

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static void replace_mark(Bytes *text, const char *mark, const char *with)
{
    const char *at = strstr(text->data, mark);
    Bytes out = {0};
    bytes_print(&out, "%.*s%s%s", (int)(at - text->data), text->data, with, at + strlen(mark));
    free(text->data);
    *text = out;
}

static void define_constants(Bytes *text, const Recording *recording)
{
    Bytes constants = {0};
    bytes_print(&constants, "%%group_size = OpConstant %%uint %u\n", recording_group_size(recording));
    bytes_print(&constants, "%%slot_count = OpConstant %%uint %u\n", recording->slot_count);
    for (const char *at = text->data; (at = strchr(at, '%')); at++) {
        const char *type = at[1] == 'u' ? "uint" : at[1] == 'i' ? "int" : at[1] == 'f' ? "float" : NULL;
        if (!type || !isdigit((unsigned char)at[2]))
            continue;
        char line[64];
        unsigned long value = strtoul(at + 2, NULL, 10);
        snprintf(line, sizeof line, "%%%c%lu = OpConstant %%%s %lu\n", at[1], value, type, value);
        if (!strstr(constants.data, line))
            bytes_print(&constants, "%s", line);
    }
    replace_mark(text, "@constants", constants.data);
    free(constants.data);
}

static Section section_of(const char *opcode)
{
    for (size_t i = 0; i < COUNT(sections); i++)
        if (starts_with(opcode, sections[i].prefix))
            return sections[i].section;
    return GLOBALS;
}

/* Lets a test keep a decoration beside its target. Also adds the entry point, with the interface of its version. */
static Bytes sort_into_sections(char *text, const char *environment, const uint32_t size[3])
{
    Bytes parts[SECTION_COUNT] = {0}, interface = {0}, out = {0};
    bool lists_all_globals = strcmp(environment, "vulkan1.1") > 0, in_function = false, has_size = false;
    for (char *line; (line = strsep(&text, "\n"));) {
        line += strspn(line, " ");
        const char *opcode = strstr(line, "Op");
        if (!opcode || *line == ';')
            continue;
        in_function |= starts_with(opcode, "OpFunction ");
        if (starts_with(opcode, "OpMemoryModel"))
            parts[MODEL].size = 0; /* the test's replaces the frame's */
        bytes_print(&parts[in_function ? FUNCTIONS : section_of(opcode)], "%s\n", line);
        if (!in_function && starts_with(opcode, "OpVariable") && (lists_all_globals || strstr(opcode, " Input")))
            bytes_print(&interface, " %.*s", (int)strcspn(line, " "), line);
        has_size |= starts_with(opcode, "OpExecutionMode") && strstr(opcode, "%main ");
        in_function &= !starts_with(opcode, "OpFunctionEnd");
    }
    bytes_print(&parts[ENTRIES], "OpEntryPoint GLCompute %%main \"main\"%s\n", interface.data);
    if (!has_size)
        bytes_print(&parts[MODES], "OpExecutionMode %%main LocalSize %u %u %u\n", size[0], size[1], size[2]);

    for (Section section = 0; section < SECTION_COUNT; section++) {
        if (parts[section].data)
            bytes_append(&out, parts[section].data, parts[section].size);
        free(parts[section].data);
    }
    free(interface.data);
    return out;
}

Bytes recording_source(const Recording *recording, const char *environment)
{
    static const uint32_t usual_size[] = {SCRIPT_GROUP_SIZE, 1, 1};
    const uint32_t *size = recording->shader->size[0] ? recording->shader->size : usual_size;
    Bytes text = tools_read_source(recording->assembly ? "harness/frame.spvasm" : "harness/frame.glsl"), out = {0};
    replace_mark(&text, "@body", recording->body.data);
    replace_mark(&text, "@declarations", recording->declarations.data);
    if (recording->assembly) {
        define_constants(&text, recording);
        out = sort_into_sections(text.data, environment, size);
    } else {
        bytes_print(&out, "#version 460\n#define GROUP_SIZE %uu\n#define SLOT_COUNT %uu\n",
                    recording_group_size(recording), recording->slot_count);
        bytes_print(&out, "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n%s", size[0], size[1],
                    size[2], text.data);
    }
    free(text.data);
    return out;
}
