/*
 * --spec ID=VALUE. The wire wants bytes, and which bytes "2" means depends on the type that the module gives the id.
 */
#ifndef DAEMON_SHADERCTL_SPEC_H
#define DAEMON_SHADERCTL_SPEC_H

#include "codegen/compile.h"
#include "protocol/params.h"

typedef enum {
    LITERAL_BOOLEAN,
    LITERAL_INTEGER,
    LITERAL_BITS, /* unsigned hex, which is the constant's bit pattern whatever its type */
    LITERAL_REAL,
} Literal;

typedef struct {
    const char *text;
    uint32_t id;
    Literal literal;
    bool negative;
    uint64_t magnitude; /* of all but a real */
    double real;
} SpecText;

bool spec_parse(const char *text, SpecText *spec, RpcError *error);

/* Fails if the type cannot hold the value. A float may round it. */
bool spec_convert(const SpecText *text, CodegenSpecType type, RpcSpec *spec, RpcError *error);

#endif
