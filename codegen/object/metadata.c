/* The MessagePack map in the object's note. */
#include <msgpack.h>

#include "codegen/object/object.h"

enum { KERNARG_ALIGNMENT = 16 };

static int write_bytes(void *text, const char *bytes, size_t size)
{
    text_append(text, bytes, size);
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text)
{
    size_t size = strlen(text);
    msgpack_pack_str(packer, size);
    msgpack_pack_str_body(packer, text, size);
}

static void pack_text_entry(msgpack_packer *packer, const char *key, const char *text)
{
    pack_text(packer, key);
    pack_text(packer, text);
}

static void pack_number_entry(msgpack_packer *packer, const char *key, uint32_t number)
{
    pack_text(packer, key);
    msgpack_pack_uint32(packer, number);
}

static void pack_numbers_entry(msgpack_packer *packer, const char *key, const uint32_t *numbers, size_t count)
{
    pack_text(packer, key);
    msgpack_pack_array(packer, count);
    for (size_t i = 0; i < count; i++)
        msgpack_pack_uint32(packer, numbers[i]);
}

/* One opaque argument, so that a runtime copies the whole segment as the caller made it. */
static void pack_arguments(msgpack_packer *packer, const Interface *interface)
{
    pack_text(packer, ".args");
    msgpack_pack_array(packer, 1);
    msgpack_pack_map(packer, 3);
    pack_number_entry(packer, ".offset", 0);
    pack_number_entry(packer, ".size", interface->kernarg_size);
    pack_text_entry(packer, ".value_kind", "by_value");
}

static void pack_kernel(msgpack_packer *packer, const Program *p)
{
    const Interface *interface = p->interface;
    msgpack_pack_map(packer, 13);
    pack_arguments(packer, interface);
    pack_number_entry(packer, ".group_segment_fixed_size", interface->shared_size);
    pack_number_entry(packer, ".kernarg_segment_align", KERNARG_ALIGNMENT);
    pack_number_entry(packer, ".kernarg_segment_size", interface->kernarg_size);
    pack_number_entry(packer, ".max_flat_workgroup_size", interface_invocations(interface));
    pack_text_entry(packer, ".name", KERNEL_NAME);
    pack_number_entry(packer, ".private_segment_fixed_size", interface->scratch_size);
    pack_numbers_entry(packer, ".reqd_workgroup_size", interface->group_size, 3);
    pack_number_entry(packer, ".sgpr_count", object_sgpr_count(p));
    pack_text_entry(packer, ".symbol", DESCRIPTOR_NAME);
    pack_number_entry(packer, ".vgpr_count", object_vgpr_count(p));
    pack_number_entry(packer, ".wavefront_size", interface->wave);
    pack_number_entry(packer, ".workgroup_processor_mode", 1);
}

static void pack_binding(msgpack_packer *packer, const Binding *binding)
{
    msgpack_pack_map(packer, 6);
    pack_number_entry(packer, ".binding", binding->binding);
    pack_number_entry(packer, ".count", binding->count);
    pack_number_entry(packer, ".offset", binding->offset);
    pack_number_entry(packer, ".set", binding->set);
    pack_number_entry(packer, ".stride", binding_stride(binding->type));
    pack_text_entry(packer, ".type", codegen_descriptor_type_name(binding->type));
}

void object_write_metadata(const Program *p, Text *out)
{
    static const uint32_t version[] = {1, 2};
    static const char triple[] = "amdgcn-amd-amdhsa--";
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, write_bytes);

    msgpack_pack_map(&packer, 5);
    pack_text(&packer, "amdhsa.kernels");
    msgpack_pack_array(&packer, 1);
    pack_kernel(&packer, p);
    pack_text(&packer, "amdhsa.target");
    msgpack_pack_str(&packer, strlen(triple) + strlen(p->target->name));
    msgpack_pack_str_body(&packer, triple, strlen(triple));
    msgpack_pack_str_body(&packer, p->target->name, strlen(p->target->name));
    pack_numbers_entry(&packer, "amdhsa.version", version, COUNT_OF(version));

    pack_number_entry(&packer, "shaderd.abi", CODEGEN_ABI_VERSION);
    pack_text(&packer, "shaderd.bindings");
    msgpack_pack_array(&packer, p->interface->bindings.count);
    for (uint32_t i = 0; i < p->interface->bindings.count; i++)
        pack_binding(&packer, &p->interface->bindings.items[i]);
}
