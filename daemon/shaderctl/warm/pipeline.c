/*
 * Pipelines and modules are counted, since a pipeline is in flight for several targets, and a module in several
 * pipelines.
 */
#include "daemon/shaderctl/warm/pipeline.h"

#include <assert.h>
#include <openssl/sha.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { ZONE_CHUNK_SIZE = 1000 };

Module *module_new(size_t size)
{
    Module *module = malloc(sizeof *module + size);
    if (module)
        *module = (Module){.references = 1, .size = size};
    return module;
}

Module *module_retain(Module *module)
{
    module->references++;
    return module;
}

void module_release(Module *module)
{
    if (module && --module->references == 0)
        free(module);
}

const uint8_t *module_digest(Module *module)
{
    if (!module->has_digest)
        module->has_digest = SHA256(module->bytes, module->size, module->digest) != NULL;
    return module->digest;
}

Pipeline *pipeline_new(void)
{
    Pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline || !msgpack_zone_init(&pipeline->zone, ZONE_CHUNK_SIZE)) {
        free(pipeline);
        return NULL;
    }
    pipeline->name = "";
    return pipeline_retain(pipeline);
}

Pipeline *pipeline_retain(Pipeline *pipeline)
{
    pipeline->references++;
    return pipeline;
}

void pipeline_release(Pipeline *pipeline)
{
    if (!pipeline || --pipeline->references > 0)
        return;
    for (size_t i = 0; i < pipeline->stage_count; i++)
        module_release(pipeline->modules[i]);
    msgpack_zone_destroy(&pipeline->zone);
    free(pipeline);
}

bool pipeline_lose(Pipeline *pipeline, RpcCode code, const char *format, ...)
{
    if (pipeline->is_lost)
        return false;
    char message[RPC_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    pipeline->is_lost = true;
    return RPC_FAIL(&pipeline->fault, code, "%s", message);
}

void *pipeline_allocate(Pipeline *pipeline, size_t size)
{
    void *memory = msgpack_zone_malloc(&pipeline->zone, size);
    if (!memory)
        pipeline_lose(pipeline, RPC_INTERNAL, "out of memory");
    pipeline->zone_bytes += size;
    return memory;
}

const char *pipeline_print(Pipeline *pipeline, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = pipeline_allocate(pipeline, size);
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void pipeline_add_stage(Pipeline *pipeline, RpcStage stage, Module *module, const char *module_name)
{
    size_t index = pipeline->stage_count++;
    assert(index < RPC_MAX_STAGES);
    stage.spirv = module->bytes;
    stage.spirv_size = module->size;
    pipeline->stages[index] = stage;
    pipeline->modules[index] = module_retain(module);
    pipeline->module_names[index] = module_name;
}

size_t pipeline_weight(const Pipeline *pipeline)
{
    size_t weight = sizeof *pipeline + pipeline->zone_bytes;
    for (size_t i = 0; i < pipeline->stage_count; i++)
        weight += pipeline->modules[i]->size;
    return weight;
}
