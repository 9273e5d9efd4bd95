/*
 * Reads a file as editors save it: with a byte order mark, with any line ends, and with spaces wherever they fell.
 */
#include "daemon/config.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum { LARGEST_FILE = 1 << 20 };

static size_t space_at(const char *text)
{
    return strncmp(text, NO_BREAK_SPACE, 2) == 0 ? 2 : isspace((unsigned char)*text) != 0;
}

static char *trim(char *text)
{
    while (space_at(text))
        text += space_at(text);
    char *end = text;
    for (char *at = text; *at;) {
        size_t space = space_at(at);
        at += space ? space : 1;
        if (!space)
            end = at;
    }
    *end = '\0';
    return text;
}

static bool starts_comment(const char *text)
{
    return *text == '#' || *text == ';';
}

static char *read_key(char *text)
{
    char *key = trim(text);
    key += strspn(key, "-");
    char *end = key;
    for (const char *letter = key; *letter; letter++)
        if (*letter != '_' && *letter != '-' && !isspace((unsigned char)*letter))
            *end++ = (char)tolower((unsigned char)*letter);
        else if (end > key && end[-1] != '-')
            *end++ = '-';
    *end = '\0';
    return key;
}

/* Within a value, a comment must follow a space: a path may hold a #. Returns NULL if the quotes are wrong. */
static char *read_value(char *text)
{
    char *value = trim(text);
    if (*value == '"' || *value == '\'') {
        char *close = strchr(value + 1, *value);
        const char *rest = close ? trim(close + 1) : NULL;
        if (!rest || (*rest && !starts_comment(rest)))
            return NULL;
        *close = '\0';
        return value + 1;
    }
    if (starts_comment(value))
        *value = '\0';
    char *end = value;
    while (*end && !(space_at(end) && starts_comment(end + space_at(end))))
        end++;
    *end = '\0';
    return trim(value);
}

static bool read_line(char *line, ConfigSetter *set, void *context, RpcError *error)
{
    line = trim(line);
    if (!*line || starts_comment(line))
        return true;
    char *equals = strchr(line, '=');
    if (!equals)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a line must be \"key = value\", not \"%s\"", line);

    *equals = '\0';
    const char *key = read_key(line), *value = read_value(equals + 1);
    if (!value)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the value of %s must end with its closing quote", key);
    return set(context, key, value, error);
}

static bool read_text(const char *path, char *text, ConfigSetter *set, void *context, RpcError *error)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);

    for (size_t number = 1; *text; number++) {
        char *line = text, *end = line + strcspn(line, "\r\n");
        text = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
        *end = '\0';
        if (!read_line(line, set, context, error))
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s, line %zu: %s", path, number, error->message);
    }
    return true;
}

static bool load(FILE *file, const char *path, char *text, RpcError *error)
{
    size_t size = fread(text, 1, LARGEST_FILE, file);
    text[size] = '\0';
    if (ferror(file))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "cannot read %s: %s", path, strerror(errno));
    if (strlen(text) < size)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s has zero bytes, as UTF-16 does; save it as UTF-8", path);
    return size < LARGEST_FILE || RPC_FAIL(error, RPC_INVALID_REQUEST, "%s is too large for a config file", path);
}

bool config_read(const char *path, ConfigSetter *set, void *context, RpcError *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "cannot read %s: %s", path, strerror(errno));

    char *text = malloc(LARGEST_FILE + 1);
    bool valid = text ? load(file, path, text, error) && read_text(path, text, set, context, error)
                      : RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    free(text);
    fclose(file);
    return valid;
}
