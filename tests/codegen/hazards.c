/* RDNA3's hazard fixes and pairs, judged by the static checker, which shares no code with them. */
#include <stdlib.h>

#include "codegen/machine/passes.h"
#include "codegen/object/object.h"
#include "daemon/shaderctl/verify/verify.h"
#include "tests/codegen/fixture.h"
#include "tests/shaders/harness/tools.h"

enum { PROGRAMS = 600, STEPS = 40, VGPRS = 7, MAX_DEPTH = 3 };

static Operand any_vgpr(void)
{
    return mir_register(REGISTER_VGPR + random_below(VGPRS), 1);
}

static Operand any_mask(const Program *p)
{
    return mir_register(random_below(2) ? REGISTER_VCC : 2 * random_below(2), p->mask_size);
}

static void emit_step(Program *p)
{
    Operand d = any_vgpr(), x = any_vgpr(), y = any_vgpr(), mask = any_mask(p), other = any_mask(p), none = {0};
    switch (random_below(16)) {
    case 0: EMIT(p, V_RCP_F32, 1, d, x); break;
    case 1: EMIT(p, V_CNDMASK_B32, 1, d, x, y, mask); break;
    case 2: EMIT(p, V_CMP_U32, 1, mask, x, y)->imm = CONDITION_LT; break;
    case 3: EMIT(p, V_CMP_U32, 1, mir_exec(p), x, y)->imm = CONDITION_LT; break;
    case 4: EMIT(p, V_PERMLANEX16_B32, 1, d, x, mir_constant(0), mir_constant(0)); break;
    case 5: EMIT(p, mir_mask_op(p, S_MOV_B32), 1, mir_exec(p), mask); break;
    case 6: EMIT(p, mir_mask_op(p, S_NOT_B32), 1, mask, other); break;
    case 7: EMIT(p, DS_WRITE_B32, 0, x, y, none); break;
    case 8: EMIT(p, V_ADD_CO_CI_U32, 2, d, mask, x, y, other); break;
    case 9: EMIT(p, V_SWAP_B32, 1, d, x); break;
    case 10: EMIT(p, V_FMA_F32, 1, d, x, y, d); break;
    case 11: EMIT(p, V_FMA_F32, 1, d, mir_constant(1000 + random_below(2)), x, y); break;
    case 12:
        EMIT(p, LDS_PARAM_LOAD, 1, x);
        EMIT(p, random_below(2) ? V_INTERP_P10_F32 : V_FMA_F32, 1, d, x, y, x);
        break;
    case 13: EMIT(p, V_ADD_NC_U32, 1, d, mir_dword(mask, 0), y); break;
    default: EMIT(p, V_ADD_F32, 1, d, x, y);
    }
}

static void emit_steps(Program *p, uint32_t count, unsigned depth)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t choice = depth < MAX_DEPTH ? random_below(16) : UINT32_MAX;
        if (choice > 2) {
            emit_step(p);
            continue;
        }
        uint32_t label = p->label_count++, end = p->label_count++;
        mir_append_bare(p, choice ? S_CBRANCH_EXECZ : P_LOOP, label);
        emit_steps(p, random_below(8), depth + 1);
        if (choice == 2)
            mir_append_bare(p, S_BRANCH, end);
        mir_append_bare(p, choice ? P_LABEL : S_CBRANCH_EXECNZ, label);
        if (choice == 2) {
            emit_steps(p, random_below(8), depth + 1);
            mir_append_bare(p, P_LABEL, end);
        }
    }
}

static void check_random_program(Builder *b, Program *p, unsigned wave, uint32_t unfixed, VerifyReport *report)
{
    fixture_start_program(b, p, wave);
    fixture_retarget(p, "gfx1100");
    p->interface->stage = CODEGEN_FRAGMENT;
    b->context->debug.unfixed = unfixed;
    emit_steps(p, STEPS, 0);
    mir_append_bare(p, S_ENDPGM, 0);
    shorten_encodings(p);
    if (wave == 32)
        pair_instructions(p);
    wait_for_parameters(p);
    fix_hazards(p);
    insert_delays(p);
    object_encode(p);

    RpcError error;
    VerifyStage stage = {.target = "gfx1100",
                         .kind = VERIFY_FRAGMENT,
                         .wave = wave,
                         .words = p->words.items,
                         .word_count = p->words.count};
    report->count = 0;
    cr_assert(verify_stage(&stage, report, &error), "%s", error.message);
}

IR_TEST(hazards, none_is_left_in_random_code_with_branches_and_loops)
{
    static VerifyReport report;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        Program p;
        check_random_program(b, &p, i % 2 ? 64 : 32, 0, &report);
        cr_assert_eq(report.count, 0, "%s at 0x%x: %s in\n%s", report.findings->rule, report.findings->offset,
                     report.findings->detail, fixture_mir(&p));
    }
}

static bool objects_to(const VerifyReport *report, const char *rule)
{
    for (size_t i = 0; i < report->count; i++)
        cr_assert_str_eq(report->findings[i].rule, rule);
    return report->count;
}

IR_TEST(hazards, the_checker_objects_to_random_code_without_each_fix)
{
    static VerifyReport report;
    for (Hazard hazard = 0; codegen_hazard_name(hazard); hazard++) {
        bool is_caught = hazard == HAZARD_ENTRY_SGPRS; /* which is not in the code */
        for (unsigned i = 0; i < PROGRAMS && !is_caught; i++) {
            Program p;
            check_random_program(b, &p, 64, 1U << hazard, &report);
            is_caught = objects_to(&report, codegen_hazard_name(hazard));
        }
        cr_expect(is_caught, "%s", codegen_hazard_name(hazard));
    }
}

static const char kernel_frame[] = "#version 450\n"
                                   "layout(local_size_x = 64) in;\n"
                                   "layout(binding = 0) buffer Floats { vec4 v[]; };\n"
                                   "void main() { uint i = gl_LocalInvocationID.x; vec4 x = v[i]; %s v[i] = x; }\n";

static const char fragment_frame[] = "#version 450\n"
                                     "layout(location = 0) in vec4 a[4];\n"
                                     "layout(location = 0) out vec4 x;\n"
                                     "layout(push_constant) uniform Push { int n; };\n"
                                     "layout(binding = 0) uniform sampler2D image;\n"
                                     "void main() { %s }\n";

/* No shader leads to cmpx-permlane, since a reduction starts with other vector instructions. */
static const struct {
    Hazard hazard;
    const char *frame, *body;
} shaders[] = {
    {HAZARD_TRANS_USE, kernel_frame, "x.x = sqrt(x.x) + 1;"},
    {HAZARD_LDSDIR_VALU, fragment_frame, "x = a[0] * a[1] * a[2] * a[3];"},
    {HAZARD_LDSDIR_MEMORY, fragment_frame,
     "x = textureLod(image, a[0].xy * a[0].zw, 0).xxxx; if (n > 0) x += texture(image, a[1].xy * a[2].xy);"},
    {HAZARD_PARTIAL_FORWARDING, kernel_frame,
     "float y = x.y * x.z; if (x.w > 0) { x.x = (x.x + 1) * y; v[i + 64] = x; } x.y = y;"},
    {HAZARD_MASK_WRITE, kernel_frame, "x.x = x.y < x.z ? x.x : x.w; x.y = x.x < x.w ? x.y : x.z;"},
    {HAZARD_ENTRY_SGPRS, kernel_frame, "x = -x;"},
};

static void check_shader(Bytes module, unsigned wave, uint32_t unfixed, VerifyReport *report)
{
    CodegenStage stage = {.spirv = module.data, .spirv_size = module.size, .wave = wave};
    CodegenRequest request = {.target = "gfx1100", .stages = &stage, .stage_count = 1, .debug.unfixed = unfixed};
    Codegen *codegen = codegen_create();
    CodegenResult result;
    RpcError error;
    cr_assert_eq(codegen_compile(codegen, &request, &result), CODEGEN_OK, "%s", result.message);
    report->count = 0;
    cr_assert(verify_object(result.data, result.size, report, &error), "%s", error.message);
    codegen_destroy(codegen);
}

Test(hazards, the_checker_objects_to_a_shader_without_each_fix)
{
    static VerifyReport report;
    for (size_t i = 0; i < COUNT_OF(shaders); i++) {
        const char *name = codegen_hazard_name(shaders[i].hazard);
        unsigned wave = shaders[i].hazard == HAZARD_ENTRY_SGPRS ? 32 : 64;
        Bytes source = {0};
        bytes_print(&source, shaders[i].frame, shaders[i].body);
        Bytes module =
            tools_compile_stage(source.data, shaders[i].frame == kernel_frame ? ".comp" : ".frag", "vulkan1.1");
        check_shader(module, wave, 0, &report);
        cr_expect_eq(report.count, 0, "%s: %s", name, report.findings->detail);
        check_shader(module, wave, 1U << shaders[i].hazard, &report);
        cr_expect(objects_to(&report, name), "%s", name);
        free(source.data);
        free(module.data);
    }
}
