#include "daemon/shaderctl/verify/object/containers.h"

#include <stdlib.h>
#include <string.h>

enum { ENTRY_ALIGNMENT = 256, MOST_VGPRS = 256, MOST_SGPRS = REG_SGPRS + 2 };

void container_compare(const Description *description, const char *key, uint32_t noted, uint32_t actual)
{
    if (noted != actual)
        report(&description->reporter, NULL, "metadata", "%s is %u, and the hardware is told %u", key, noted, actual);
}

static void check_description(const Description *d)
{
    const Reporter *reporter = &d->reporter;
    unsigned allocated = (bits_of(d->rsrc1, 5, 0) + 1) * (d->wave == 32 ? 8 : 4);

    if (d->entry.address % ENTRY_ALIGNMENT != 0)
        report(reporter, NULL, "entry", "it is not aligned to %d bytes", ENTRY_ALIGNMENT);
    if (!d->entry.is_code)
        report(reporter, NULL, "entry", "its section is not executable");
    if (allocated > MOST_VGPRS)
        report(reporter, NULL, "metadata", "rsrc1 allocates %u VGPRs, and a wave has at most %d", allocated,
               MOST_VGPRS);
    if (d->resources.vgprs > allocated)
        report(reporter, NULL, "metadata", ".vgpr_count is %u, and rsrc1 allocates %u", d->resources.vgprs, allocated);
    if (d->entry_vgprs > allocated)
        report(reporter, NULL, "metadata", "the hardware fills %u VGPRs at entry, and rsrc1 allocates %u",
               d->entry_vgprs, allocated);
    if (d->resources.sgprs > MOST_SGPRS)
        report(reporter, NULL, "metadata", ".sgpr_count is %u, and a wave has %d", d->resources.sgprs, MOST_SGPRS);
    if (d->scratch_bytes > 0 && !bits_of(d->rsrc2, 0, 0))
        report(reporter, NULL, "metadata", "it has %u bytes of scratch, which rsrc2 does not enable", d->scratch_bytes);
}

bool container_check_stage(const Binary *binary, const msgpack_object *map, Description *d, RpcError *error)
{
    uint32_t wave;
    if (!binary_number(map, ".wavefront_size", &wave, error) ||
        !binary_number(map, ".vgpr_count", &d->resources.vgprs, error) ||
        !binary_number(map, ".sgpr_count", &d->resources.sgprs, error))
        return false;
    d->resources.has_scratch = d->scratch_bytes > 0;
    container_compare(d, ".wavefront_size", wave, d->wave);
    check_description(d);

    /* A copy, since the file's bytes need not be aligned. */
    uint32_t *words = malloc(d->entry.bytes.size);
    if (!words)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    memcpy(words, d->entry.bytes.data, d->entry.bytes.size);
    VerifyStage stage = {.target = binary->chip->name,
                         .kind = d->reporter.stage,
                         .wave = d->wave,
                         .words = words,
                         .word_count = d->entry.bytes.size / sizeof *words,
                         .needs_padding = d->entry.is_last,
                         .resources = &d->resources,
                         .interface = d->interface};
    bool done = verify_stage(&stage, d->reporter.report, error);
    free(words);
    return done;
}
