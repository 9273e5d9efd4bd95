/* What AMD's PAL expects of a pipeline's registers, beyond what a draw on the simulator needs. */
#include <msgpack.h>

#include "tests/graphics/harness/draw.h"

enum { ABSENT = -1 };

static int64_t register_value(CodegenResult object, uint32_t offset)
{
    static const char key[] = ".registers";
    cr_assert_eq(object.status, CODEGEN_OK, "%s", object.message);
    const char *bytes = (const char *)object.data, *found = memmem(bytes, object.size, key, strlen(key));
    cr_assert_not_null(found);

    size_t at = (size_t)(found - bytes) + strlen(key);
    msgpack_unpacked registers;
    msgpack_unpacked_init(&registers);
    cr_assert_eq(msgpack_unpack_next(&registers, bytes, object.size, &at), MSGPACK_UNPACK_SUCCESS);
    int64_t value = ABSENT;
    for (uint32_t i = 0; i < registers.data.via.map.size; i++)
        if (registers.data.via.map.ptr[i].key.via.u64 == offset)
            value = (int64_t)registers.data.via.map.ptr[i].val.via.u64;
    msgpack_unpacked_destroy(&registers);
    return value;
}

/* PAL keeps one register number, and writes both bases there whichever of them the shader reads. */
Test(pal, the_base_instance_follows_the_base_vertex)
{
    enum { USER_DATA_GS = 0x2C8C, USER_REGISTERS = 32, BASE_VERTEX = 0x10000003, BASE_INSTANCE };
    static const char *const reads[] = {"gl_VertexIndex", "gl_InstanceIndex",
                                        "gl_InstanceIndex + gl_DrawID + gl_VertexIndex"};
    Draw *d = draw_new(NULL, NULL);
    for (size_t i = 0; i < COUNT(reads); i++) {
        char source[256];
        (void)snprintf(source, sizeof source,
                       "layout(push_constant) uniform Push { float z; };\n"
                       "void main() { gl_Position = vec4(%s, 0, z, 1); }",
                       reads[i]);
        draw_set_stage(d, VERTEX, source);
        CodegenResult object = draw_attempt(d, VERTEX, VERTEX);
        uint32_t n = 0;
        while (n < USER_REGISTERS && register_value(object, USER_DATA_GS + n) != BASE_VERTEX)
            n++;
        cr_expect(n < USER_REGISTERS && register_value(object, USER_DATA_GS + n + 1) == BASE_INSTANCE, "%s", reads[i]);
    }
}

/* It reads these without asking whether they are there. The values are LLPC's and RADV's. */
Test(pal, a_pair_has_every_register_that_it_takes_for_granted)
{
    enum { PA_CL_CLIP_CNTL = 0xA204, VGT_REUSE_OFF = 0xA2AD, PA_SU_VTX_CNTL = 0xA2F9 };
    static const uint32_t others[] = {0xA1B6, 0xA203, 0xA206, 0xA293, 0xA2D5};
    CodegenResult object = draw_attempt(draw_new(NULL, "void main() {}"), VERTEX, FRAGMENT);
    cr_expect_eq(register_value(object, PA_CL_CLIP_CNTL), 0x1000000);
    cr_expect_eq(register_value(object, VGT_REUSE_OFF), 0);
    cr_expect_eq(register_value(object, PA_SU_VTX_CNTL), 0x2D);
    for (size_t i = 0; i < COUNT(others); i++)
        cr_expect_neq(register_value(object, others[i]), ABSENT, "0x%X", others[i]);
}
