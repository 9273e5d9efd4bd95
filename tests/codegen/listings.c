/* What the code of small shaders holds, and what it loses without each optimisation. */
#include <regex.h>
#include <stdlib.h>

#include "tests/codegen/fixture.h"
#include "tests/shaders/harness/tools.h"

static const char frame[] = "#version 450\n"
                            "#extension GL_EXT_shader_explicit_arithmetic_types : enable\n"
                            "#extension GL_KHR_memory_scope_semantics : enable\n"
                            "layout(local_size_x = 64) in;\n"
                            "layout(push_constant) uniform Push { uint n, m; };\n"
                            "layout(binding = 0) buffer Words { uint u[]; };\n"
                            "layout(binding = 1) buffer Floats { float f[]; };\n"
                            "layout(binding = 2) buffer Vectors { vec4 v[]; };\n"
                            "shared uint words[64];\n"
                            "void main() {\n"
                            "uint i = gl_LocalInvocationID.x;\n"
                            "%s\n"
                            "}\n";

static const char vertex_source[] = "#version 450\n"
                                    "layout(location = 0) in vec4 given;\n"
                                    "layout(location = 0) out vec4 varied;\n"
                                    "layout(location = 1) out float fixed_value;\n"
                                    "void main() { gl_Position = given; varied = sin(given); fixed_value = 2; }\n";

static const char fragment_frame[] = "#version 450\n"
                                     "layout(location = 0) in vec4 varied;\n"
                                     "layout(location = 1) flat in float fixed_value;\n"
                                     "layout(location = 0) out vec4 colour;\n"
                                     "layout(binding = 0) uniform sampler2D image;\n"
                                     "layout(binding = 1) buffer Floats { float f[]; };\n"
                                     "void main() { %s }\n";

/* A body that writes `colour` is a fragment shader's, and is linked with the vertex shader above. */
static Bytes module_of(const char *body)
{
    Bytes source = {0};
    bool is_fragment = strstr(body, "colour");
    bytes_print(&source, is_fragment ? fragment_frame : frame, body);
    Bytes module = is_fragment ? tools_compile_stage(source.data, ".frag", "vulkan1.1")
                               : tools_compile_glsl(source.data, "vulkan1.1", false);
    free(source.data);
    return module;
}

static Bytes compile_for(const char *target, Bytes module, CodegenEmit emit, CodegenDebug debug)
{
    CodegenStage stages[2] = {{.spirv = module.data, .spirv_size = module.size}};
    CodegenRequest request = {.target = target, .stages = stages, .stage_count = 1, .emit = emit, .debug = debug};
    Bytes vertex = {0};
    codegen_settle_stages(stages, 1);
    if (stages->kind == CODEGEN_FRAGMENT) {
        vertex = tools_compile_stage(vertex_source, ".vert", "vulkan1.1");
        stages[request.stage_count++] = (CodegenStage){.spirv = vertex.data, .spirv_size = vertex.size};
    }
    request.debug.validate = true;
    Codegen *codegen = codegen_create();
    CodegenResult result;
    cr_assert_eq(codegen_compile(codegen, &request, &result), CODEGEN_OK, "%s", result.message);
    Bytes text = {0};
    bytes_append(&text, result.data, result.size);
    codegen_destroy(codegen);
    free(vertex.data);
    return text;
}

static Bytes compile(Bytes module, CodegenEmit emit, CodegenDebug debug)
{
    return compile_for("gfx1030", module, emit, debug);
}

/* The pattern is an extended regular expression, in which a dot matches a newline too. */
static bool holds(Bytes text, const char *pattern)
{
    regex_t regex;
    cr_assert_eq(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0, "%s", pattern);
    bool found = regexec(&regex, text.data, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

/* Either pattern may be NULL. */
static void expect_code(const char *target, Bytes module, CodegenDebug debug, const char *present, const char *absent)
{
    Bytes text = compile_for(target, module, CODEGEN_EMIT_ASM, debug);
    cr_expect(!present || holds(text, present), "no %s with switches 0x%x in\n%s", present, debug.disabled, text.data);
    cr_expect(!absent || !holds(text, absent), "%s with switches 0x%x in\n%s", absent, debug.disabled, text.data);
    free(text.data);
}

/* `cost` is in the shader's code only when the optimisation is off. */
static const struct {
    const char *name, *body, *cost;
} switches[] = {
    {"fold", "u[i] = (u[i] ^ n) ^ ~~(m - m);", "s_not|s_sub"},
    {"number-values", "uint x = u[i]; u[i] = bitCount(x) * bitCount(x);", "v_bcnt.*v_bcnt"},
    {"known-bits", "u[i] = i & 255;", "v_and_b32"},
    {"undef", "uint unset; u[i] = unset; f[i] = 1;", "buffer_store.*buffer_store"},
    {"demanded-bits", "u[i] = (u[i] & 0xfff) << 20;", "0xfff"},
    {"hoist", "float x = f[i], y = 0; for (uint k = 0; k < n; k++) y = y * y + sqrt(x); f[i] = y;",
     "s_cbranch.*v_sqrt"},
    {"preload", "f[i] = u[i];", "s_load_dwordx4.*s_load_dwordx4"},
    {"clauses", "f[i] = f[i + 64] * f[i + 128];", "waitcnt[^\n]*\n\tbuffer_load[^\n]*\n\tbuffer_load"},
    {"unroll", "uint x = u[i]; for (int k = 0; k < 3; k++) x *= x; u[i] = x;", "s_c?branch"},
    {"flatten", "uint x = u[i]; if (x > 9) x *= x; u[i] = x;", "exec"},
    {"link", "colour = vec4(fixed_value);", "v_interp_mov"},
    {"wqm-shortcut", "if (sqrt(gl_FragCoord.z) > 2) discard; colour = texture(image, varied.xy);",
     "v_sqrt.*s_mov_b32 s[0-9]+, exec"},
    {"uniformity", "u[i] = n * m;", "v_mul_lo_u32"},
    {"fold-offsets", "u[i + 4] = i;", "v_add|v_lshl_add"},
    {"merge-memory", "v[i] = v[i].wzyx;", "buffer_load_dword .*buffer_store_dword "},
    {"patterns", "u[i] = u[i] + n + m;", "v_add_nc_u32.*v_add_nc_u32"},
    {"pack", "f16vec2 x = unpackFloat2x16(u[i]); u[i] = packFloat2x16(x * x);", "v_pk_mul.*v_pk_mul"},
    {"schedule", "float x = sqrt(f[i]); f[i] = x + v[i].x;", "v_sqrt.*buffer_load"},
    {"coalesce", "uint x = u[i], y = i; for (uint k = 0; k < n; k++) { y ^= x; x *= y; } u[i] = x;",
     "v_mul_lo.*v_mov_b32.*s_c?branch"},
    {"branches", "if (i < 9) u[i] = 1;", "s_cbranch.*s_cbranch"},
    {"shrink", "f[i] = sqrt(f[i]);", "v_sqrt_f32_e64"},
    {"dual-issue", "vec4 x = v[i]; v[i].xy = vec2(x.x * x.z, x.y * x.w);", "v_mul_f32"},
    {"delay-alu", "f[i] = floor(fract(f[i]));", "v_fract[^\n]*\n\tv_floor"},
};

Test(switches, each_optimisation_saves_what_its_name_says)
{
    size_t count = 0;
    for (const char *name; (name = codegen_optimisation_name(count)); count++) {
        size_t row = 0;
        while (row < COUNT_OF(switches) && strcmp(switches[row].name, name) != 0)
            row++;
        cr_assert_lt(row, COUNT_OF(switches), "no shader shows %s", name);
        Bytes module = module_of(switches[row].body);
        const char *target = count == OPT_DUAL_ISSUE || count == OPT_DELAY_ALU ? "gfx1100" : "gfx1030";
        expect_code(target, module, (CodegenDebug){0}, NULL, switches[row].cost);
        expect_code(target, module, (CodegenDebug){.disabled = 1U << count}, switches[row].cost, NULL);
        free(module.data);
    }
    cr_assert_eq(count, COUNT_OF(switches));
}

#define LISTING_TEST(...) TARGET_TEST("gfx1030", __VA_ARGS__)
#define TARGET_TEST(target, name, body, present, absent)                 \
    Test(listings, name)                                                 \
    {                                                                    \
        Bytes module = module_of(body);                                  \
        expect_code(target, module, (CodegenDebug){0}, present, absent); \
        free(module.data);                                               \
    }

LISTING_TEST(a_product_and_a_sum_fuse, "vec4 x = v[i]; f[i] = x.x * x.y + x.z;", "v_fma", "v_(mul|add)_f32")
LISTING_TEST(precise_forbids_fusing, "vec4 x = v[i]; precise float y = x.x * x.y + x.z; f[i] = y;",
             "v_mul_f32.*v_add_f32", "v_fma")
LISTING_TEST(negation_and_saturation_are_free, "vec4 x = v[i]; f[i] = clamp(-abs(x.x) * x.y, 0, 1);",
             "v_mul_f32[^\n]*\\| clamp|v_mul_f32[^\n]*\\|,[^\n]* clamp", "v_(xor|and|or|min|max|med3)_")
LISTING_TEST(a_vector_travels_whole, "v[i] = v[i + 64] * 3;", "buffer_load_dwordx4.*buffer_store_dwordx4",
             "buffer_(load|store)_dword ")
LISTING_TEST(a_uniform_branch_is_scalar, "if (n > m) u[i] = 1;", "s_cmp.*s_cbranch_scc", "exec|v_cmp")
LISTING_TEST(a_divergent_branch_masks_lanes, "if (i > m) u[i] = 1;", "v_cmpx|saveexec", "s_cbranch_scc")
LISTING_TEST(factors_of_24_bits_multiply_at_full_rate, "u[i] = (u[i] >> 8) * i;", "v_mul_u32_u24", "v_mul_lo")
LISTING_TEST(a_factor_of_25_bits_does_not, "u[i] = (u[i] >> 7) * i;", "v_mul_lo_u32", "[ui]24")
LISTING_TEST(a_factor_that_may_be_negative_multiplies_as_signed, "u[i] = ((u[i] & 255) - 1) * i;", "v_mul_i32_i24",
             "u24|v_mul_lo")
LISTING_TEST(a_constant_divisor_needs_no_reciprocal, "u[i] /= 7;", "v_mul_hi_u32", "v_rcp")
LISTING_TEST(a_shared_load_passes_one_that_waits_for_its_address,
             "words[i] = i; uint x = words[u[i]]; u[i] = x - words[0];", "ds_read.*vmcnt.*ds_read", NULL)
LISTING_TEST(an_atomic_load_does_not,
             "words[i] = i; uint x = atomicLoad(words[u[i]], gl_ScopeWorkgroup, 0, 0);"
             "u[i] = x - atomicLoad(words[0], gl_ScopeWorkgroup, 0, 0);",
             "vmcnt.*ds_read.*ds_read", NULL)
LISTING_TEST(ifs_in_a_row_save_exec_once, "if (i < n) u[i] = 1; if (i > m) u[i] = 2; u[0] = 3;", "saveexec.*v_cmpx",
             "saveexec.*saveexec")

LISTING_TEST(a_pair_drops_the_code_behind_unread_varyings, "colour = varied.yyww;",
             "v_sin.*v_sin.*exp param0 v[0-9]+, v[0-9]+, off, off", "v_sin.*v_sin.*v_sin|param1")
LISTING_TEST(without_derivatives_a_shader_stays_exact, "colour = textureLod(image, varied.xy, 1); f[0] = 1;",
             "image_sample_l", "_ps_main.*exec")
LISTING_TEST(the_usual_shader_switches_twice, "colour = texture(image, texture(image, varied.xy).xy) * varied;",
             "s_wqm.*image_sample.*image_sample[^\n]*\n\ts_mov_b32 exec_lo", "s_wqm.*exec_lo, s.*exec")
LISTING_TEST(stores_between_samples_share_one_stretch_of_exact,
             "vec4 x = texture(image, varied.xy); f[0] = x.x; f[9] = sqrt(x.y); colour = texture(image, x.zw + f[3]);",
             "s_wqm.*buffer_store.*buffer_store.*s_wqm", "buffer_store.*s_wqm.*buffer_store")
LISTING_TEST(no_gather_waits_for_the_unread_channels_of_another,
             "colour = vec4(textureGather(image, varied.xy).x, textureGather(image, varied.yz).y,"
             " textureGather(image, varied.zw).z, 1);",
             "(image_gather.*){3}", "image_gather.*vmcnt.*image_gather")
LISTING_TEST(a_plain_discard_needs_no_saved_mask, "if (varied.x < 0) discard; colour = varied;", "v_cmpx_n[a-z]+_f32",
             "saveexec")
LISTING_TEST(an_offset_needs_whole_quads_only_at_entry,
             "colour = varied.x > 0 ? interpolateAtOffset(varied, varied.zw) : vec4(0);",
             "s_wqm.*_dpp.*s_mov_b32 exec_lo.*v_interp", "v_interp.*(s_wqm|_dpp)")

Test(listings, registers_spill_only_when_forced)
{
    Bytes module = module_of("vec4 x[8];\n"
                             "for (int k = 0; k < 8; k++) x[k] = v[i + 64 * k];\n"
                             "for (int k = 0; k < 8; k++) v[i + 64 * k] = x[7 - k];");
    expect_code("gfx1030", module, (CodegenDebug){0}, " 0 bytes of scratch", "scratch_|lane_b32");
    expect_code("gfx1030", module, (CodegenDebug){.max_vgprs = 16}, "scratch_store.*scratch_load",
                "v\\[?(1[6-9]|[2-9][0-9])");
    free(module.data);
}

Test(printing, a_request_may_ask_for_either_ir)
{
    Bytes module = module_of("u[i] *= n;");
    Bytes ir = compile(module, CODEGEN_EMIT_IR, (CodegenDebug){0});
    Bytes mir = compile(module, CODEGEN_EMIT_MIR, (CodegenDebug){0});
    cr_expect(holds(ir, "= load %.*= mul %.*\nstore %"), "%s", ir.data);
    cr_expect(holds(mir, "buffer_load_dword %v.*v_mul_lo_u32 %v.*buffer_store_dword %v"), "%s", mir.data);
    free(module.data);
    free(ir.data);
    free(mir.data);
}

TARGET_TEST("gfx1100", parameters_load_together_and_share_whole_quads, "colour = varied;",
            "s_wqm[^\n]*(\n\tlds_param_load[^\n]*){4}.*wait_exp:3", "s_wqm.*s_wqm")
TARGET_TEST("gfx1100", a_parameter_gets_whole_quads_where_lanes_have_parted,
            "colour = vec4(0); if (gl_FragCoord.x > 3) f[0] = varied.x;",
            "s_wqm[^\n]*\n\tlds_param_load[^\n]*\n\ts_mov_b32 exec", NULL)
TARGET_TEST("gfx1100", the_ring_is_written_before_the_position, "colour = varied;",
            "buffer_store_b128.*s_waitcnt_vscnt.*exp pos0", "param0|s_sendmsg")
TARGET_TEST("gfx1100", a_lone_local_id_needs_no_unpacking, "u[i] = 1;", NULL, "v_bfe|v_and")
