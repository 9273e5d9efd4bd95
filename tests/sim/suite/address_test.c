/* Buffers as pointers, device addresses and null descriptors. */
#include "tests/sim/suite/harness.h"

Test(address, a_pointer_has_a_size_and_is_no_descriptor)
{
    uint32_t data[2] = {7, 8};
    Setup setup = {.pointers = true, .lanes = 1, .resource = &(SimResource){.data = data, .size = sizeof data}};
    Outcome outcome = run_assembly(setup, "global_load_dword v2, v0, s[16:17] offset:4\n v_mov_b32 v3, s18\n"
                                          "s_waitcnt 0\n global_store_dwordx2 v0, v[2:3], s[12:13]");
    cr_expect(outcome.rows[0][0] == 8 && outcome.rows[0][1] == sizeof data);

    static const Offence offences[] = {
        {"buffer_load_dword v1, off, s[16:19], 0", "not a buffer descriptor"},
        {"global_load_ushort v1, v0, s[16:17] offset:7", "2 bytes at offset 7 of set 0 binding 1"},
    };
    expect_offences(setup, offences, COUNT_OF(offences));
}

Test(address, goes_into_the_push_constants_or_a_resource)
{
    uint32_t data[4] = {7, 8};
    Setup setup = {.lanes = 1, .resource = &(SimResource){.data = data, .size = sizeof data}};
    setup.address = &(SimAddress){.target = 1, .target_offset = 4, .holder = SIM_PUSH_CONSTANTS};
    static const Example pushed = {
        "s_load_dwordx2 s[32:33], s[0:1], 80\n s_waitcnt 0\n global_load_dword v1, v0, s[32:33]", 8};
    expect_examples(setup, &pushed, 1);

    setup.address = &(SimAddress){.target = 1, .holder = 1, .holder_offset = 8};
    static const Example held = {
        "buffer_load_dwordx2 v[2:3], off, s[16:19], 0 offset:8\n s_waitcnt 0\n global_load_dword v1, v[2:3], off", 7};
    expect_examples(setup, &held, 1);

    setup.address = &(SimAddress){.target = 1, .holder = 1, .holder_offset = 9};
    expect_offences(setup, &(Offence){"", "does not fit at byte 9"}, 1);
    setup.address = &(SimAddress){.target = 2};
    expect_offences(setup, &(Offence){"", "a resource that the job lacks"}, 1);
}

Test(address, a_null_descriptor_gives_zeros)
{
    static const Example buffer[] = {
        {OLD(1) "buffer_store_dword v1, off, s[16:19], 0\n buffer_load_dword v1, off, s[16:19], 0", 0},
        {"buffer_load_format_xyzw v[2:5], v0, s[16:19], 0 idxen\n s_waitcnt 0\n v_mov_b32 v1, v5", 0},
        {"s_buffer_load_dword s32, s[16:19], 0\n s_waitcnt 0\n v_mov_b32 v1, s32", 0},
    };
    static const Example image[] = {
        {OLD(1) "image_sample_lz v1, v[2:3], s[16:23], s[24:27] dmask:8 dim:SQ_RSRC_IMG_2D", 0},
        {OLD(1) "image_get_resinfo v1, v0, s[16:23] dmask:8 dim:SQ_RSRC_IMG_3D", 0},
    };
    for (unsigned rdna3 = 0; rdna3 < 2; rdna3++) {
        SimResource resource = {.null = true};
        expect_examples((Setup){.rdna3 = rdna3, .resource = &resource}, buffer, COUNT_OF(buffer));
        resource.type = SIM_COMBINED_IMAGE_SAMPLER;
        expect_examples((Setup){.rdna3 = rdna3, .resource = &resource}, image, COUNT_OF(image));
    }
}
