/*
 * An error that depends on this machine, such as a lower limit, proves nothing about a node.
 */
#include "daemon/farm/audit.h"

#include "daemon/log.h"

#include <string.h>
#include <uv.h>

void audit_free(Audit *audit)
{
    buffer_free(&audit->suspects);
}

static bool is_suspect(const Audit *audit, const char *node)
{
    for (size_t at = 0; at < audit->suspects.size; at += FARM_NAME_SIZE)
        if (strcmp((const char *)audit->suspects.data + at, node) == 0)
            return true;
    return audit->suspects.failed;
}

/* From 0 to 99. */
static unsigned roll(Audit *audit)
{
    for (;;) {
        if (audit->dice_left == 0 && uv_random(NULL, NULL, audit->dice, sizeof audit->dice, 0, NULL) != 0)
            return 0;
        audit->dice_left = (audit->dice_left ? audit->dice_left : sizeof audit->dice) - 1;
        if (audit->dice[audit->dice_left] < 200)
            return audit->dice[audit->dice_left] / 2;
    }
}

bool audit_wants(Audit *audit, const char *node)
{
    return roll(audit) < audit->percent || is_suspect(audit, node);
}

bool audit_confirm(const Claim *claim, const CacheKey *key, const RpcResult *result, const RpcError *error)
{
    Audit *audit = claim->audit;
    if (!result && error->code != RPC_INVALID_REQUEST && error->code != RPC_INVALID_SPIRV &&
        error->code != RPC_UNSUPPORTED)
        return false;

    audit->checks++;
    CacheKey digest = result ? cache_key_digest(result->binary, result->binary_size) : (CacheKey){0};
    if (result && memcmp(&digest, &claim->digest, sizeof digest) == 0)
        return true;

    char text[FARM_KEY_TEXT_SIZE];
    audit->mismatches++;
    log_at(LOG_LEVEL_ERROR, "farm: node %s gave a wrong result for key %s; see shaderctl farm purge --node %s",
           claim->node, names_key(key, text), claim->node);
    if (!is_suspect(audit, claim->node))
        buffer_append(&audit->suspects, claim->node, FARM_NAME_SIZE);
    return false;
}
