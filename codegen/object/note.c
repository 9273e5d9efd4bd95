#include "codegen/object/note.h"

static int write_bytes(void *text, const char *bytes, size_t size)
{
    text_append(text, bytes, size);
    return 0;
}

void note_start(msgpack_packer *packer, Text *out)
{
    LIST_RESERVE(out->context, out->bytes, 2048);
    msgpack_packer_init(packer, out, write_bytes);
}

void note_text(msgpack_packer *packer, const char *text)
{
    size_t size = strlen(text);
    msgpack_pack_str(packer, size);
    msgpack_pack_str_body(packer, text, size);
}

void note_text_entry(msgpack_packer *packer, const char *key, const char *text)
{
    note_text(packer, key);
    note_text(packer, text);
}

void note_number_entry(msgpack_packer *packer, const char *key, uint32_t number)
{
    note_text(packer, key);
    msgpack_pack_uint32(packer, number);
}

void note_numbers_entry(msgpack_packer *packer, const char *key, const uint32_t *numbers, size_t count)
{
    note_text(packer, key);
    msgpack_pack_array(packer, count);
    for (size_t i = 0; i < count; i++)
        msgpack_pack_uint32(packer, numbers[i]);
}

void note_map_entry(msgpack_packer *packer, const char *key, size_t count)
{
    note_text(packer, key);
    msgpack_pack_map(packer, count);
}

static void pack_binding(msgpack_packer *packer, const Binding *binding)
{
    msgpack_pack_map(packer, 6U + binding_is_dynamic(binding->type) + (binding->samplers != NULL));
    note_number_entry(packer, ".binding", binding->binding);
    note_number_entry(packer, ".count", binding->count);
    if (binding_is_dynamic(binding->type))
        note_number_entry(packer, ".dynamic_offset", binding->dynamic_offset);
    if (binding->samplers) {
        note_text(packer, ".immutable_samplers");
        msgpack_pack_true(packer);
    }
    note_number_entry(packer, ".offset", binding->offset);
    note_number_entry(packer, ".set", binding->set);
    note_number_entry(packer, ".stride", binding_stride(binding->type));
    note_text_entry(packer, ".type", codegen_descriptor_type_name(binding->type));
}

void note_our_entries(msgpack_packer *packer, const PipelineState *state)
{
    const Layout *layout = &state->layout;
    note_number_entry(packer, "shaderd.abi", CODEGEN_ABI_VERSION);
    note_text_entry(packer, "shaderd.buffers", state->buffers_are_pointers ? "pointer" : "descriptor");
    note_text(packer, "shaderd.bindings");
    msgpack_pack_array(packer, layout->count);
    for (uint32_t i = 0; i < layout->count; i++)
        pack_binding(packer, &layout->items[i]);
}
