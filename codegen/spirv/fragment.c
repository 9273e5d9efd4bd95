/* Instructions that only a fragment shader has. */
#include "codegen/spirv/translator.h"

#include <spirv/unified1/GLSL.std.450.h>

void spirv_expect_fragment(const Translator *t)
{
    if (t->interface->stage != CODEGEN_FRAGMENT)
        spirv_invalid(t, "it belongs in a fragment shader");
}

void spirv_demote(Translator *t)
{
    spirv_expect_fragment(t);
    ir_build(t->b, (Node){.op = IR_DEMOTE, .args = {ir_bool(t->b, true)}});
}

/* The lane waits at the shader's end, as a helper, so no open mask has to forget it. */
void spirv_terminate(Translator *t)
{
    spirv_demote(t);
    context_spend(t->context, t->output_slots);
    for (Slot slot = 0; slot < t->output_slots; slot++)
        ir_write_slot(t->b, slot, ir_undef(t->b, ir_type(t->b, ir_read_slot(t->b, slot))));
    ir_break(t->b, t->entry_exit);
}

static Value derivative(Builder *b, Value value, DerivativeBits bits)
{
    if (ir_is(b->shader, value, IR_CONST) || ir_is(b->shader, value, IR_UNDEF))
        return ir_constant(b, 0);
    return ir_build(b, (Node){.op = IR_DERIVATIVE, .type = IR_B32, .imm = bits, .args = {value}});
}

Value spirv_width(Builder *b, Value value, DerivativeBits fine)
{
    Value across = ir_unary(b, IR_FABS, derivative(b, value, fine));
    Value down = ir_unary(b, IR_FABS, derivative(b, value, fine | DERIVATIVE_DOWN));
    return ir_binary(b, IR_FADD, across, down);
}

/* The opcodes go x, y and width: first at our choice, then fine, then coarse. */
static void derive(Translator *t)
{
    enum { WIDTH = 2 };
    Builder *b = t->b;
    uint32_t count = spirv_expect_result(t, TYPE_FLOAT, 0), kind = (t->op - SpvOpDPdx) % 3;
    uint32_t fine = t->op >= SpvOpDPdxFine && t->op <= SpvOpFwidthFine ? DERIVATIVE_FINE : 0;
    const Value *values = spirv_vector(t, 3, TYPE_FLOAT, count);
    spirv_expect_end(t, 4);
    for (uint32_t i = 0; i < count; i++)
        t->result[i] = kind == WIDTH ? spirv_width(b, values[i], fine) : derivative(b, values[i], fine | kind);
}

void spirv_interpolate_at(Translator *t)
{
    enum { INTERPOLANT = 5 };
    spirv_expect_fragment(t);
    const Pointer *pointer = spirv_pointer(t, INTERPOLANT);
    spirv_expect_result(t, TYPE_FLOAT, 0);
    t->result_is_at_work = t->takes_doubles = false;
    if (pointer->handle.variable->home != HOME_INPUT || !spirv_same_shape(t, t->type, pointer->type))
        spirv_invalid(t, "it needs a pointer to an input of the result's type");

    Interpolation how = {.place = t->instruction[4] == GLSLstd450InterpolateAtCentroid ? AT_CENTROID : AT_OFFSET};
    if (t->instruction[4] == GLSLstd450InterpolateAtSample)
        pixel_sample_offset(t->b, spirv_scalar(t, INTERPOLANT + 1, TYPE_INT), how.offset);
    else if (t->instruction[4] == GLSLstd450InterpolateAtOffset)
        memcpy(how.offset, spirv_vector(t, INTERPOLANT + 1, TYPE_FLOAT, 2), sizeof how.offset);
    t->interpolation = &how;
    spirv_load(t, pointer, t->result);
    t->interpolation = NULL;
}

bool spirv_fragment_op(Translator *t)
{
    if (t->op == SpvOpDemoteToHelperInvocation) {
        spirv_demote(t);
        return true;
    }
    if (t->op != SpvOpIsHelperInvocationEXT && (t->op < SpvOpDPdx || t->op > SpvOpFwidthCoarse))
        return false;

    spirv_expect_fragment(t);
    spirv_begin_result(t);
    if (t->op == SpvOpIsHelperInvocationEXT) {
        spirv_expect_result(t, TYPE_BOOL, 1);
        t->result[0] = ir_build(t->b, (Node){.op = IR_IS_HELPER, .type = IR_BOOL});
    } else {
        derive(t);
    }
    spirv_end_result(t);
    return true;
}
