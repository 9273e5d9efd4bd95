/*
 * Registers and memory come from the object's note, and instructions from the checker's decoder.
 */
#include "daemon/shaderctl/warm/report/measure.h"

#include "codegen/compile.h"
#include "daemon/shaderctl/verify/isa/instruction.h"
#include "protocol/frame.h"
#include "protocol/object/object.h"

#include <stdlib.h>
#include <string.h>

static void count(const Instruction *inst, Measures *measures)
{
    measures->instructions++;
    measures->vector_alu += inst->unit == UNIT_VALU;
    measures->scalar_alu += inst->unit == UNIT_SALU && inst->format != FORMAT_SOPP;
    measures->memory += inst->unit == UNIT_SMEM || inst->unit == UNIT_VMEM || inst->unit == UNIT_LDS;
    measures->scratch_accesses += inst->format == FORMAT_SCRATCH;
    measures->lane_writes += inst->opcode && strcmp(inst->opcode->name, "v_writelane_b32") == 0;
}

static bool count_instructions(const Chip *chip, const uint8_t *code, size_t size, Measures *measures)
{
    size_t word_count = size / sizeof(uint32_t);
    uint32_t *words = malloc(size + 1);
    if (!words)
        return false;
    memcpy(words, code, size);

    Decoder decoder;
    Instruction inst;
    decoder_init(&decoder, chip->family, measures->wave);
    for (uint32_t at = 0; at < word_count; at += inst.length) {
        decoder_read(&decoder, words, word_count, at, &inst);
        if (inst.role == ROLE_PADDING)
            break;
        count(&inst, measures);
    }
    free(words);
    return true;
}

static void find_occupancy(const ShaderdProgram *program, Measures *measures)
{
    enum { MOST_VGPRS = 256 };
    const uint32_t *size = program->workgroup_size;
    CodegenFootprint own = {.wave = measures->wave, .vgprs = measures->vgprs};
    if (measures->kind == RPC_COMPUTE)
        own.workgroup_size = size[0] * size[1] * size[2];
    measures->occupancy_without_lds = codegen_occupancy(program->target, own);
    own.lds_bytes = measures->kind == RPC_COMPUTE ? measures->lds_bytes : 0;
    measures->occupancy = codegen_occupancy(program->target, own);

    own.vgprs = own.vgprs < MOST_VGPRS ? own.vgprs : MOST_VGPRS;
    while (own.vgprs > 0 && codegen_occupancy(program->target, own) == measures->occupancy)
        own.vgprs--;
    measures->vgprs_for_more = own.vgprs;
}

static size_t measure_program(const ShaderdProgram *program, Measures *shaders, RpcError *error)
{
    const ShaderdShader *const stages[] = {
        [RPC_COMPUTE] = program->compute, [RPC_VERTEX] = program->vertex, [RPC_FRAGMENT] = program->fragment};
    const Chip *chip = chips_by_name(program->target);
    if (!chip)
        return RPC_FAIL(error, RPC_UNSUPPORTED, "this shaderctl cannot decode code for %s", program->target);

    size_t found = 0;
    for (RpcStageKind kind = RPC_COMPUTE; kind <= RPC_FRAGMENT && found < RPC_MAX_STAGES; kind++) {
        const ShaderdShader *shader = stages[kind];
        if (!shader)
            continue;
        Measures *measures = &shaders[found++];
        *measures = (Measures){.kind = kind,
                               .wave = shader->wave,
                               .vgprs = shader->vgprs,
                               .sgprs = shader->sgprs,
                               .lds_bytes = shader->lds_size,
                               .scratch_bytes = shader->scratch_size};
        find_occupancy(program, measures);
        if (!count_instructions(chip, (const uint8_t *)program->code + shader->entry, shader->code_size, measures))
            return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    }
    return found;
}

size_t measure_binary(const uint8_t *frame, size_t size, Measures shaders[RPC_MAX_STAGES], RpcError *error)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    Buffer elf = {0};
    Object object;
    size_t found = 0;

    if (!zone)
        rpc_set_error(error, RPC_INTERNAL, "out of memory");
    else if (frame_decompress(frame, size, &elf, error) && object_read(elf.data, elf.size, zone, &object, error))
        found = measure_program(&object.program, shaders, error);
    buffer_free(&elf);
    msgpack_zone_free(zone);
    return found;
}
