/*
 * Text for subjects, and for people.
 */
#include "daemon/farm/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

const char *names_key(const CacheKey *key, char text[FARM_KEY_TEXT_SIZE])
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < CACHE_KEY_SIZE; i++) {
        text[2 * i] = digits[key->bytes[i] >> 4];
        text[2 * i + 1] = digits[key->bytes[i] & 15];
    }
    text[2 * CACHE_KEY_SIZE] = '\0';
    return text;
}

const char *names_new_token(char text[FARM_TOKEN_SIZE])
{
    uint64_t bits = uv_hrtime();
    uv_random(NULL, NULL, &bits, sizeof bits, 0, NULL);
    snprintf(text, FARM_TOKEN_SIZE, "%016" PRIx64, bits);
    return text;
}

const char *names_of_host(char text[FARM_NAME_SIZE])
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    snprintf(text, FARM_NAME_SIZE, "%.*s", FARM_NAME_SIZE - 1, names_is_plain(host, strlen(host)) ? host : "node");
    return text;
}

static const char *replace(const char *from, char old, char new, char text[IDENTITY_SIZE])
{
    snprintf(text, IDENTITY_SIZE, "%s", from);
    for (char *at = text; (at = strchr(at, old));)
        *at = new;
    return text;
}

const char *names_queue(const char *identity, char text[IDENTITY_SIZE])
{
    return replace(identity, '.', '_', text);
}

const char *names_identity(const char *queue, char text[IDENTITY_SIZE])
{
    return replace(queue, '_', '.', text);
}

bool names_is_plain(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (!isalnum((unsigned char)text[i]) && text[i] != '.' && text[i] != '-' && text[i] != '_')
            return false;
    return size > 0;
}

bool names_is_node(const char *name)
{
    return strlen(name) < FARM_NAME_SIZE && names_is_plain(name, strlen(name));
}
