/*
 * What users type: the daemon's settings, and the values of --spec.
 */
#include "daemon/settings.h"
#include "daemon/shaderctl/spec.h"

#include <criterion/criterion.h>
#include <string.h>

#define REFUSED UINT64_C(0xbad0bad0bad0bad0)

Test(settings, the_defaults_are_the_documented_ones)
{
    Settings got;
    RpcError error;
    cr_assert(settings_parse(&got, (char *[]){NULL}, &error), "%s", error.message);
    cr_assert(got.max_message.bytes == 64 << 20 && got.max_module_size == 16 << 20);
    cr_assert(got.max_message.depth == 16 && got.max_message.objects == 65536 && got.max_nesting == 1023);
    cr_assert(got.max_nodes == 2000000 && got.max_compile_memory == 512 << 20 && got.max_compile_time == 10000);
    cr_assert(got.max_connections == 4096 && got.max_in_flight == 1024);
    cr_assert(got.cache_size == 1 << 30 && got.memory_cache_size == 64 << 20 && got.idle_timeout == 0);
}

Test(settings, sizes_read_as_people_write_them)
{
    static const struct {
        char *text;
        uint64_t bytes;
    } cases[] = {
        {"0", 0},         {"4096", 4096},  {"64M", 64 << 20}, {"2 GiB", 2U << 30}, {"2gb", 2U << 30},
        {"1.5k", 1536},   {"-1", REFUSED}, {"M", REFUSED},    {"1e3", REFUSED},    {"0x10", REFUSED},
        {"nan", REFUSED}, {"1Q", REFUSED}, {"5s", REFUSED},   {"1.2.3", REFUSED},  {"99999999999999999999T", REFUSED},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Settings settings;
        RpcError error;
        bool valid = settings_parse(&settings, (char *[]){"--cache-size", cases[i].text, NULL}, &error);
        cr_assert_eq(valid ? settings.cache_size : REFUSED, cases[i].bytes, "%s", cases[i].text);
        cr_assert(valid || strstr(error.message, "--cache-size"), "%s", error.message);
    }
}

Test(spec, a_value_takes_the_constants_type_or_is_refused)
{
    const CodegenSpecType b32 = {CODEGEN_SPEC_BOOL, 4}, i8 = {CODEGEN_SPEC_INT, 1}, i64 = {CODEGEN_SPEC_INT, 8};
    const CodegenSpecType u32 = {CODEGEN_SPEC_UINT, 4}, u64 = {CODEGEN_SPEC_UINT, 8};
    const CodegenSpecType f16 = {CODEGEN_SPEC_FLOAT, 2}, f32 = {CODEGEN_SPEC_FLOAT, 4}, f64 = {CODEGEN_SPEC_FLOAT, 8};
    const struct {
        const char *text;
        CodegenSpecType type;
        uint64_t bits;
    } cases[] = {
        {"0=true", b32, 1},
        {"0=FALSE", b32, 0},
        {"0=2", b32, 1},
        {"0=0.5", b32, REFUSED},
        {"0=127", i8, 0x7f},
        {"0=128", i8, REFUSED},
        {"0=-128", i8, 0x80},
        {"0=-129", i8, REFUSED},
        {"0=0xff", i8, 0xff},
        {"0=0x100", i8, REFUSED},
        {"0=-9223372036854775808", i64, UINT64_C(1) << 63},
        {"0=010", u32, 10},
        {"0=4294967295", u32, UINT32_MAX},
        {"0=4294967296", u32, REFUSED},
        {"0=-1", u32, REFUSED},
        {"0=1.5", u32, REFUSED},
        {"0=18446744073709551615", u64, UINT64_MAX},
        {"0=18446744073709551616", u64, REFUSED},
        {"0=2", f32, 0x40000000},
        {"0=-0", f32, 0x80000000},
        {"0=1.5f", f32, 0x3fc00000},
        {"0=0x3fc00000", f32, 0x3fc00000},
        {"0=0x1.8p0", f32, 0x3fc00000},
        {"0=-inf", f32, 0xff800000},
        {"0=1e39", f32, REFUSED},
        {"0=true", f32, REFUSED},
        {"0=0.5", f64, 0x3fe0000000000000},
        {"0=1e999", f64, REFUSED},
        {"0=1", f16, 0x3c00},
        {"0=-2.5", f16, 0xc100},
        {"0=2049", f16, 0x6800},
        {"0=2047.9", f16, 0x6800},
        {"0=6e-8", f16, 0x0001},
        {"0=65519", f16, 0x7bff},
        {"0=65520", f16, REFUSED},
        {"0=", u32, REFUSED},
        {"0= 1", u32, REFUSED},
        {"0=1x", u32, REFUSED},
        {"=1", u32, REFUSED},
        {"-1=1", u32, REFUSED},
        {"4294967296=1", u32, REFUSED},
        {"7", u32, REFUSED},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        SpecText text;
        RpcSpec spec;
        RpcError error;
        bool valid = spec_parse(cases[i].text, &text, &error) && spec_convert(&text, cases[i].type, &spec, &error);
        cr_assert_eq(valid ? spec.bits : REFUSED, cases[i].bits, "case %zu, %s", i, cases[i].text);
    }
}
