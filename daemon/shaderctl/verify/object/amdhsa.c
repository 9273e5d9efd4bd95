/*
 * A compute kernel: its descriptor against its metadata.
 */
#include "daemon/shaderctl/verify/object/containers.h"

#include "protocol/pack.h"

#include <stdio.h>
#include <string.h>

enum { DESCRIPTOR_ALIGNMENT = 64, MOST_USER_SGPRS = 16, MOST_LDS = 64 << 10 };

typedef struct {
    uint32_t lds_bytes, scratch_bytes, kernarg_bytes, reserved;
    uint64_t entry_offset;
    uint32_t more_reserved[5];
    uint32_t rsrc3, rsrc1, rsrc2, properties, last_reserved;
} KernelDescriptor;

static void check_entry_sgprs(const Binary *binary, const Description *d, uint32_t properties)
{
    static const unsigned sizes[] = {4, 2, 2, 2, 2, 2, 1}; /* of what each bit of the properties asks for */
    unsigned user = bits_of(d->rsrc2, 5, 1), asked = 0;
    unsigned system = (unsigned)__builtin_popcount(bits_of(d->rsrc2, 10, 7));
    for (unsigned bit = 0; bit < sizeof sizes / sizeof *sizes; bit++)
        asked += bits_of(properties, bit, bit) * sizes[bit];

    if (user < asked || user > MOST_USER_SGPRS)
        report(&d->reporter, NULL, "metadata", "rsrc2 has %u user SGPRs, and must have %u to %d", user, asked,
               MOST_USER_SGPRS);
    if (binary->chip->needs_16_entry_sgprs && d->wave == 32 && user + system < 16)
        report(&d->reporter, NULL, "entry-sgprs", "%s needs 16 user and system SGPRs in wave32, and gets %u",
               binary->chip->name, user + system);
}

static void check_target(const Binary *binary, const Description *d)
{
    char triple[64];
    snprintf(triple, sizeof triple, "amdgcn-amd-amdhsa--%s", binary->chip->name);
    const msgpack_object *target = pack_find(&binary->metadata, "amdhsa.target", MSGPACK_OBJECT_STR);
    if (!target || !pack_is_text(target, triple))
        report(&d->reporter, NULL, "metadata", "amdhsa.target is not %s, as the ELF header has it", binary->chip->name);
}

static bool check_kernel(const Binary *binary, const msgpack_object *kernel, VerifyReport *findings, RpcError *error)
{
    Description d = {.reporter = {findings, VERIFY_COMPUTE}};
    Symbol symbol;
    KernelDescriptor kd;
    uint32_t lds_bytes, kernarg_bytes;

    if (!binary_symbol(binary, kernel, ".name", &d.entry, error) ||
        !binary_symbol(binary, kernel, ".symbol", &symbol, error) ||
        !binary_number(kernel, ".group_segment_fixed_size", &lds_bytes, error) ||
        !binary_number(kernel, ".private_segment_fixed_size", &d.scratch_bytes, error) ||
        !binary_number(kernel, ".kernarg_segment_size", &kernarg_bytes, error))
        return false;
    if (symbol.bytes.size < sizeof kd)
        return ELF_DAMAGED(error, "the kernel descriptor is cut short");
    memcpy(&kd, symbol.bytes.data, sizeof kd);

    d.wave = bits_of(kd.properties, 10, 10) ? 32 : 64;
    d.rsrc1 = kd.rsrc1;
    d.rsrc2 = kd.rsrc2;
    d.resources = (VerifyResources){.has_lds = kd.lds_bytes > 0,
                                    .wgp_mode = bits_of(kd.rsrc1, 29, 29),
                                    .unordered_memory = !bits_of(kd.rsrc1, 30, 30)};
    container_compare(&d, ".group_segment_fixed_size", lds_bytes, kd.lds_bytes);
    container_compare(&d, ".private_segment_fixed_size", d.scratch_bytes, kd.scratch_bytes);
    if (kd.kernarg_bytes != 0) /* which leaves it to the metadata */
        container_compare(&d, ".kernarg_segment_size", kernarg_bytes, kd.kernarg_bytes);
    if (kd.lds_bytes > MOST_LDS)
        report(&d.reporter, NULL, "metadata", "it has %u bytes of LDS, and may have %d", kd.lds_bytes, MOST_LDS);
    if (symbol.address % DESCRIPTOR_ALIGNMENT != 0)
        report(&d.reporter, NULL, "entry", "the kernel descriptor is not aligned to %d bytes", DESCRIPTOR_ALIGNMENT);
    if (symbol.address + kd.entry_offset != d.entry.address)
        report(&d.reporter, NULL, "entry", "the kernel descriptor does not lead to the kernel's symbol");
    check_entry_sgprs(binary, &d, kd.properties);
    check_target(binary, &d);
    return container_check_stage(binary, kernel, &d, error);
}

bool amdhsa_check(const Binary *binary, VerifyReport *report, RpcError *error)
{
    const msgpack_object *kernels = binary_require(&binary->metadata, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY, error);
    if (!kernels)
        return false;
    if (binary->header.e_type != ET_DYN || kernels->via.array.size != 1)
        return RPC_FAIL(error, RPC_UNSUPPORTED, "the checker needs a linked code object with one kernel");
    return check_kernel(binary, kernels->via.array.ptr, report, error);
}
