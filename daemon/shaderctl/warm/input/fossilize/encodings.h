/*
 * How Fossilize spells hashes, SPIR-V and other bytes. Each decoder returns false for what is not in its form.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_ENCODINGS_H
#define DAEMON_SHADERCTL_WARM_INPUT_FOSSILIZE_ENCODINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HASH_DIGITS = 16 };

bool decode_hash(const char digits[HASH_DIGITS], uint64_t *hash);

/* Unsigned LEB128, a value for each little-endian word. All of the input must give all of the output. */
bool decode_varints(const uint8_t *input, size_t input_size, uint8_t *out, size_t size);

/* Padded base64, which must give at least `size` bytes. */
bool decode_base64(const char *text, size_t length, uint8_t *out, size_t size);

#endif
