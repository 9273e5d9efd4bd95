/*
 * The modules are not copied: they stay where the owner's call has them.
 */
#include "daemon/farm/order.h"

#include <stdlib.h>

static bool separate_modules(Order *order, const Buffer *call, const CacheKey *digests, msgpack_zone *zone)
{
    RpcCompile compile;
    RpcError error;
    if (!assignment_read_call((Bytes){call->data, call->size}, &inbox_wide_limits, zone, &compile, &error) ||
        compile.stage_count > RPC_MAX_STAGES)
        return false;

    RpcStage stages[RPC_MAX_STAGES];
    for (size_t i = 0; i < compile.stage_count; i++) {
        stages[i] = compile.stages[i];
        order->modules[order->module_count++] = (OrderModule){digests[i], {stages[i].spirv, stages[i].spirv_size}};
        order->module_bytes += stages[i].spirv_size;
        stages[i].spirv = NULL;
        stages[i].digest = digests[i].bytes;
    }
    compile.stages = stages;
    compile.has_deadline = false;
    rpc_write_compile(&order->call, 0, &compile);
    return !order->call.failed;
}

Order *order_create(const CacheKey *key, const Buffer *call, const CacheKey *digests, void *owner)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    Order *order = zone ? malloc(sizeof *order) : NULL;
    if (order)
        *order = (Order){.key = *key, .owner = owner};
    if (order && !separate_modules(order, call, digests, zone)) {
        order_destroy(order);
        order = NULL;
    }
    msgpack_zone_free(zone);
    return order;
}

void order_destroy(Order *order)
{
    buffer_free(&order->call);
    free(order);
}
