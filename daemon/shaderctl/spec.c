/*
 * Reading a specialization constant's value, and fitting it to a type.
 */
#include "daemon/shaderctl/spec.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Decimal or hex, and nothing else: strtoull alone would take a sign and spaces. */
static bool parse_unsigned(const char *text, char terminator, uint64_t *value, bool *is_hex)
{
    char *end;
    *is_hex = strncasecmp(text, "0x", 2) == 0;
    errno = 0;
    *value = strtoull(text, &end, *is_hex ? 16 : 10);
    return isdigit((unsigned char)text[0]) && *end == terminator && errno == 0;
}

static bool parse_value(const char *text, SpecText *spec)
{
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0) {
        spec->literal = LITERAL_BOOLEAN;
        spec->magnitude = strcasecmp(text, "true") == 0;
        return true;
    }

    char *end;
    errno = 0;
    spec->real = strtod(text, &end);
    if (end == text || isspace((unsigned char)text[0]) || (errno == ERANGE && isinf(spec->real)))
        return false;

    bool is_hex;
    spec->negative = text[0] == '-';
    if (parse_unsigned(text + (text[0] == '-' || text[0] == '+'), '\0', &spec->magnitude, &is_hex)) {
        spec->literal = is_hex && !spec->negative ? LITERAL_BITS : LITERAL_INTEGER;
        return true;
    }
    spec->literal = LITERAL_REAL;
    return *end == '\0' || strcasecmp(end, "f") == 0;
}

bool spec_parse(const char *text, SpecText *spec, RpcError *error)
{
    uint64_t id;
    bool is_hex;
    if (!parse_unsigned(text, '=', &id, &is_hex) || id > UINT32_MAX)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "--spec needs ID=VALUE with a 32-bit ID, not \"%s\"", text);

    *spec = (SpecText){.text = text, .id = (uint32_t)id};
    return parse_value(strchr(text, '=') + 1, spec) ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "--spec %s: the value is not a number, true or false", text);
}

/* Rounds to nearest even. A mantissa that rounds up to the next power of two carries into the exponent. */
static uint64_t half_bits(double value)
{
    enum { SIGN = 0x8000, INFINITE = 0x7c00, QUIET_NAN = 0x7e00, MANTISSA_BITS = 10, LEAST_EXPONENT = -14 };
    const double overflow = 65520;

    uint64_t sign = signbit(value) ? SIGN : 0;
    value = fabs(value);
    if (isnan(value) || value >= overflow)
        return sign | (isnan(value) ? QUIET_NAN : INFINITE);
    int exponent = value < ldexp(1, LEAST_EXPONENT) ? LEAST_EXPONENT : ilogb(value);
    uint64_t mantissa = (uint64_t)rint(ldexp(value, MANTISSA_BITS - exponent));
    return sign | (((uint64_t)(exponent - LEAST_EXPONENT) << MANTISSA_BITS) + mantissa);
}

static bool convert_real(const SpecText *text, uint32_t size, uint64_t *bits)
{
    /* From the text, since rounding to a double first could round twice. */
    float single = strtof(strchr(text->text, '=') + 1, NULL);
    uint32_t single_bits;

    switch (size) {
    case 2: *bits = half_bits(text->real); return !isfinite(text->real) || (*bits & 0x7fff) < 0x7c00;
    case 4:
        memcpy(&single_bits, &single, sizeof single_bits);
        *bits = single_bits;
        return !isfinite(text->real) || isfinite(single);
    case 8: memcpy(bits, &text->real, sizeof *bits); return true;
    default: return false;
    }
}

static bool convert(const SpecText *text, CodegenSpecType type, uint64_t *bits)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * type.size);
    *bits = text->magnitude;

    if (type.kind == CODEGEN_SPEC_BOOL) {
        *bits = text->magnitude != 0;
        return text->literal != LITERAL_REAL;
    }
    if (text->literal == LITERAL_BITS)
        return text->magnitude <= mask;
    if (type.kind == CODEGEN_SPEC_FLOAT)
        return text->literal != LITERAL_BOOLEAN && convert_real(text, type.size, bits);
    if (text->literal == LITERAL_REAL)
        return false;

    if (text->negative)
        *bits = -text->magnitude & mask;
    if (type.kind == CODEGEN_SPEC_INT)
        return text->magnitude <= mask / 2 + text->negative;
    return text->magnitude <= (text->negative ? 0 : mask);
}

bool spec_convert(const SpecText *text, CodegenSpecType type, RpcSpec *spec, RpcError *error)
{
    static const char *const kinds[] = {[CODEGEN_SPEC_BOOL] = "boolean",
                                        [CODEGEN_SPEC_INT] = "signed integer",
                                        [CODEGEN_SPEC_UINT] = "unsigned integer",
                                        [CODEGEN_SPEC_FLOAT] = "float"};

    *spec = (RpcSpec){.id = text->id, .size = type.size};
    return convert(text, type, &spec->bits) ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "--spec %s: the value does not fit the constant's type, a %u-bit %s",
                    text->text, 8 * type.size, kinds[type.kind]);
}
