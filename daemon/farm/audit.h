/*
 * Spot checks: a share of the farm's results is compiled here too. The choice is random, so a node cannot tell which.
 * Once a node has been wrong, all of its results are checked.
 */
#ifndef DAEMON_FARM_AUDIT_H
#define DAEMON_FARM_AUDIT_H

#include "daemon/farm/messages.h"

typedef struct {
    uint64_t percent;
    Buffer suspects; /* names of FARM_NAME_SIZE bytes */
    uint64_t checks, mismatches;
    uint8_t dice[256];
    size_t dice_left;
} Audit;

/* What a node said that a request compiles to. */
typedef struct {
    Audit *audit;
    CacheKey digest;
    char node[FARM_NAME_SIZE];
    double compile_us;
} Claim;

void audit_free(Audit *audit);

bool audit_wants(Audit *audit, const char *node);

/* Whether the compile here, which gave a result or else an error, bears the claim out. A mismatch is logged. */
bool audit_confirm(const Claim *claim, const CacheKey *key, const RpcResult *result, const RpcError *error);

#endif
