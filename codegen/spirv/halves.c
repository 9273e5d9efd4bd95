/* The arithmetic that the hardware does on 16-bit floats directly, two at a time where they lie together. */
#include <spirv/unified1/GLSL.std.450.h>

#include "codegen/spirv/translator.h"

enum { HALF_SIGN = 0x8000, HALF_BITS = 16, MAX_COMPONENTS = 4 };

/* Stands for a maximum and then a minimum. */
static const IrOp CLAMP = IR_FSAT;

typedef Value Operands[3][MAX_COMPONENTS];

static IrOp packed_operation(const Translator *t)
{
    switch (t->op) {
    case SpvOpFAdd:
    case SpvOpFSub: return IR_HALF_ADD;
    case SpvOpFMul:
    case SpvOpVectorTimesScalar: return IR_HALF_MUL;
    case SpvOpFNegate: return IR_XOR;
    case SpvOpExtInst: break;
    default: return IR_NOP;
    }
    switch (t->instruction[4]) {
    case GLSLstd450Fma: return IR_HALF_FMA;
    case GLSLstd450FMin:
    case GLSLstd450NMin: return IR_HALF_MIN;
    case GLSLstd450FMax:
    case GLSLstd450NMax: return IR_HALF_MAX;
    case GLSLstd450FAbs: return IR_AND;
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return CLAMP;
    default: return IR_NOP;
    }
}

/* An instruction can pick either half of a register for each of its results. */
static bool lie_together(const Shader *shader, Value x, Value y)
{
    return ir_half_of(shader, x, false).source == ir_half_of(shader, y, false).source ||
           (ir_is(shader, x, IR_CONST) && ir_is(shader, y, IR_CONST));
}

/* Conversions are joined once for all that is done with them. */
static bool are_dear_to_join(const Shader *shader, Value x, Value y)
{
    return !lie_together(shader, x, y) && !(ir_is(shader, x, IR_TO_HALF) && ir_is(shader, y, IR_TO_HALF));
}

/* Returns how many components it has done. One instruction to join two operands is worth it, and more are not. */
static uint32_t apply(Translator *t, IrOp op, Operands operands, uint32_t first)
{
    Builder *b = t->b;
    uint32_t count = ir_ops[op].operand_count, joins = 0;
    bool has_pair = first + 1 < t->type->components && context_wants(t->context, OPT_PACK);
    for (uint32_t k = 0; k < count && has_pair; k++)
        joins += are_dear_to_join(b->shader, operands[k][first], operands[k][first + 1]);

    Node node = {.op = op, .type = IR_B32, .aux = has_pair && joins <= 1 ? BOTH_HALVES : LOW_HALF};
    for (uint32_t k = 0; k < count; k++)
        node.args[k] = ir_pack(b, operands[k] + first, node.aux == BOTH_HALVES ? 2 : 1, HALF_BITS);
    t->result[first] = ir_build(b, node);
    if (node.aux == LOW_HALF)
        return 1;
    t->result[first + 1] = ir_with_constant(b, IR_SHR, t->result[first], HALF_BITS);
    return 2;
}

static void apply_to_all(Translator *t, IrOp op, Operands operands)
{
    for (uint32_t done = 0; done < t->type->components;)
        done += apply(t, op, operands, done);
}

static void clamp(Translator *t, Operands operands)
{
    apply_to_all(t, IR_HALF_MAX, operands);
    memcpy(operands[0], t->result, t->type->components * sizeof(Value));
    memcpy(operands[1], operands[2], sizeof operands[1]);
    apply_to_all(t, IR_HALF_MIN, operands);
}

static void clear_signs(Translator *t, const Value *given)
{
    Builder *b = t->b;
    for (uint32_t i = 0; i < t->type->components; i++) {
        if (i + 1 < t->type->components && lie_together(b->shader, given[i], given[i + 1])) {
            Value pair = ir_with_constant(b, IR_AND, ir_pack(b, given + i, 2, HALF_BITS), ~BOTH_HALVES_SIGNS);
            t->result[i++] = pair;
            t->result[i] = ir_with_constant(b, IR_SHR, pair, HALF_BITS);
        } else {
            t->result[i] = ir_with_constant(b, IR_AND, given[i], HALF_SIGN - 1);
        }
    }
}

bool spirv_half_arithmetic(Translator *t)
{
    const Type *type = t->type;
    if (type->width != 16 || type->leaf != TYPE_FLOAT || !type_is_numbers(type))
        return false;
    IrOp op = packed_operation(t);
    bool touches_sign = op == IR_XOR || op == IR_AND;
    if (op == IR_NOP || (touches_sign && t->must_flush))
        return false;

    Operands operands = {{NO_VALUE}};
    uint32_t first = t->op == SpvOpExtInst ? 5 : 3, count = touches_sign  ? 1
                                                            : op == CLAMP ? 3
                                                                          : ir_ops[op].operand_count;
    spirv_expect_end(t, first + count);
    for (uint32_t k = 0; k < count; k++) {
        bool is_scalar = k == 1 && t->op == SpvOpVectorTimesScalar && type->kind == TYPE_VECTOR;
        bool negates = op == IR_XOR || (k == 1 && t->op == SpvOpFSub);
        const Value *given = spirv_data_of(t, first + k, is_scalar ? type->element : type);
        for (uint32_t i = 0; i < type->components; i++)
            operands[k][i] = negates ? ir_with_constant(t->b, IR_XOR, given[i], HALF_SIGN) : given[is_scalar ? 0 : i];
    }

    if (op == IR_XOR)
        memcpy(t->result, operands[0], type->components * sizeof(Value));
    else if (op == IR_AND)
        clear_signs(t, operands[0]);
    else if (op == CLAMP)
        clamp(t, operands);
    else
        apply_to_all(t, op, operands);
    return true;
}
