#include "daemon/shaderctl/warm/input/fossilize/encodings.h"

#include <endian.h>
#include <openssl/evp.h>
#include <string.h>

bool decode_hash(const char digits[HASH_DIGITS], uint64_t *hash)
{
    *hash = 0;
    for (size_t i = 0; i < HASH_DIGITS; i++) {
        unsigned decimal = (unsigned)digits[i] - '0', letter = ((unsigned)digits[i] | 0x20) - 'a';
        if (decimal > 9 && letter > 5)
            return false;
        *hash = *hash << 4 | (decimal <= 9 ? decimal : letter + 10);
    }
    return true;
}

bool decode_varints(const uint8_t *input, size_t input_size, uint8_t *out, size_t size)
{
    const uint8_t *end = input + input_size;
    if (size % sizeof(uint32_t) != 0)
        return false;

    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word = 0, shift = 0;
        do {
            if (input == end || shift >= 32)
                return false;
            word |= (*input & 0x7fU) << shift;
            shift += 7;
        } while (*input++ & 0x80);
        word = htole32(word);
        memcpy(out + at, &word, sizeof word);
    }
    return input == end;
}

/* A group at a time, since OpenSSL writes three bytes for each, padded or not. */
bool decode_base64(const char *text, size_t length, uint8_t *out, size_t size)
{
    for (size_t at = 0; at < size; at += 3, text += 4, length -= 4) {
        uint8_t group[3];
        size_t wanted = size - at < sizeof group ? size - at : sizeof group;
        if (length < 4 || memchr(text, '=', wanted + 1) || EVP_DecodeBlock(group, (const uint8_t *)text, 4) != 3)
            return false;
        memcpy(out + at, group, wanted);
    }
    return true;
}
