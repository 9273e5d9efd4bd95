/* Calls. Every one is inlined: the callee's body is walked inside a block that a return breaks out of. */
#include "codegen/spirv/translator.h"

/* Gives the parameters the meanings of the current call's arguments, which start at word 4. */
static void bind_parameters(Translator *t, const Function *function, uint32_t argument_count)
{
    uint32_t call = t->at, bound = 0;
    context_spend(t->context, function->entry->start - function->start);
    for (uint32_t at = function->start; at < function->entry->start; at += t->words[at] >> SpvWordCountShift) {
        if (spirv_op_at(t, at) != SpvOpFunctionParameter)
            continue;
        if (bound == argument_count)
            spirv_invalid(t, "the function has more parameters than there are arguments");
        spirv_seek(t, at);
        const Type *type = spirv_type(t, 1);
        Id *parameter = &t->ids[t->instruction[2]];

        spirv_seek(t, call);
        uint32_t index = 4 + bound++;
        parameter->block = t->b->block;
        if (type->is_data && spirv_id(t, t->instruction[index])->kind != ID_POINTER) {
            parameter->scalars = spirv_data_of(t, index, type);
            parameter->kind = ID_VALUE;
            parameter->type = type;
        } else if (type->kind == TYPE_POINTER) {
            parameter->pointer = spirv_operand(t, index, ID_POINTER)->pointer;
            if (parameter->pointer->type->kind != type->element->kind ||
                parameter->pointer->handle.variable->storage != type->storage)
                spirv_invalid(t, "id %u has the wrong type", t->instruction[index]);
            parameter->kind = ID_POINTER;
            parameter->type = type;
        } else {
            const Id *argument = spirv_operand(t, index, ID_TEXTURE);
            parameter->texture = argument->texture;
            parameter->kind = ID_TEXTURE;
            parameter->type = argument->type;
        }
    }
    if (bound != argument_count)
        spirv_invalid(t, "there are more arguments than the function has parameters");
}

static Function *start_function(Translator *t, uint32_t id, uint32_t argument_count)
{
    Function *function = t->ids[id].function;
    if (!function->entry)
        spirv_invalid(t, "function %u has no body", id);
    if (function->is_running)
        spirv_invalid(t, "function %u calls itself, and shaders cannot recurse", id);
    bind_parameters(t, function, argument_count);

    uint32_t call = t->at;
    spirv_seek(t, function->start);
    const Type *type = spirv_type(t, 4);
    if (type->kind != TYPE_FUNCTION || type->element != spirv_type(t, 1) || type->length != argument_count)
        spirv_invalid(t, "the function does not match its type");
    spirv_seek(t, call);
    function->is_running = true;
    return function;
}

void spirv_run_entry_point(Translator *t)
{
    uint32_t id = t->words[t->entry_point + 2];
    spirv_seek(t, t->ids[id].at);
    const Function *function = start_function(t, id, 0);
    if (interface_is_graphics(t->interface))
        spirv_open_interface(t);

    /* Made inside the block, the private variables need no phis at its end. */
    t->entry_exit = ir_open_block(t->b);
    t->frame = (Frame){.exit = t->entry_exit, .function = id, .start = function->start, .end = function->end};
    spirv_place_globals(t);
    cfg_walk(t, function->entry, NULL);
    ir_drop_slots(t->b, t->output_slots);
    ir_close_block(t->b);
    spirv_close_interface(t);
}

static void run_body(Translator *t, uint32_t id, const Function *function, Frame frame)
{
    Frame caller = t->frame;
    uint32_t scratch_top = t->scratch_top;
    Slot locals = t->b->slots.count;

    frame.function = id;
    frame.start = function->start;
    frame.end = function->end;
    frame.exit = ir_open_block(t->b);
    t->frame = frame;
    cfg_walk(t, function->entry, NULL);
    ir_close_block(t->b);

    ir_drop_slots(t->b, locals);
    t->scratch_top = scratch_top;
    t->frame = caller;
}

void spirv_call(Translator *t)
{
    uint32_t at = t->at, id = spirv_word(t, 3);
    spirv_operand(t, 3, ID_FUNCTION);
    Function *function = start_function(t, id, t->length - 4);

    Frame frame = {.result = t->b->slots.count};
    Value *result = NULL;
    if (spirv_type(t, 1)->kind != TYPE_VOID) {
        spirv_begin_result(t);
        frame.result_type = t->type;
        result = t->result;
        spirv_fill(t, t->type, result, IR_UNDEF);
        for (uint32_t i = 0; i < t->type->scalars; i++)
            ir_new_slot(t->b, result[i]);
    }

    run_body(t, id, function, frame);
    function->is_running = false;

    spirv_seek(t, at);
    if (result) {
        for (uint32_t i = 0; i < frame.result_type->scalars; i++)
            result[i] = ir_read_slot(t->b, frame.result + i);
        spirv_define(t, ID_VALUE, frame.result_type)->scalars = result;
    }
    ir_drop_slots(t->b, frame.result);
}

/* Reaching OpUnreachable is undefined, and returning is a harmless way to be so. */
void spirv_return(Translator *t)
{
    const Type *type = t->frame.result_type;
    if (t->op != SpvOpUnreachable && (t->op == SpvOpReturnValue) != (type != NULL))
        spirv_invalid(t, "it does not match the function's result type");
    if (type && t->op == SpvOpReturnValue) {
        const Value *values = spirv_data_of(t, 1, type);
        context_spend(t->context, type->scalars);
        for (uint32_t i = 0; i < type->scalars; i++)
            ir_write_slot(t->b, t->frame.result + i, values[i]);
    }
    ir_break(t->b, t->frame.exit);
}
