/*
 * Turns structured control flow into regions, by recursive descent.
 *
 * A walk follows branches until it falls to its `stop`, the block where the enclosing construct goes on, or reaches a
 * label that some open region has claimed as its exit, which makes a break. An OpPhi is one more variable: each edge
 * writes it, and its block reads it. An arm whose condition is constant is never walked.
 */
#include "codegen/spirv/translator.h"

/* Of walks within walks, calls included. It bounds the compiler's own stack. */
enum { MAX_WALK_DEPTH = 4096 };

/* The selector may not have been walked yet, so this looks at its definition. */
uint32_t cfg_literal_words(const Translator *t)
{
    uint32_t at = spirv_id(t, spirv_word(t, 1))->at;
    if (!t->has_wide_types || !at || t->words[at] >> SpvWordCountShift < 3)
        return 1;
    const Id *type = spirv_id(t, t->words[at + 1]);
    return type->kind == ID_TYPE ? type_dwords(type->type) : 1;
}

Label *cfg_successor(Translator *t, const Label *label, uint32_t index)
{
    spirv_seek(t, label->terminator);
    switch (t->op) {
    case SpvOpBranch: return index < 1 ? spirv_label(t, 1) : NULL;
    case SpvOpBranchConditional: return index < 2 ? spirv_label(t, 2 + index) : NULL;
    case SpvOpSwitch: {
        uint32_t word = 2 + (1 + cfg_literal_words(t)) * index;
        return index == 0 || word < t->length ? spirv_label(t, word) : NULL;
    }
    default: return NULL;
    }
}

/* Seeks the label's next OpPhi from word `*at` on. */
static bool next_phi(Translator *t, const Label *label, uint32_t *at)
{
    while (label->has_phi && *at < label->terminator) {
        spirv_seek(t, *at);
        context_spend(t->context, 1);
        *at += t->length;
        if (t->op == SpvOpPhi)
            return true;
        if (t->op != SpvOpLine && t->op != SpvOpNoLine && t->op != SpvOpExtInst)
            break;
    }
    return false;
}

void cfg_prepare_phis(Translator *t, Label *label)
{
    label->phi_slots = t->b->slots.count;
    for (uint32_t at = label->start; next_phi(t, label, &at);) {
        if (!spirv_type(t, 1)->is_data)
            spirv_unsupported(t, "a phi of images, or of pointers that are not variable, is not supported");
        spirv_begin_result(t);
        spirv_fill(t, t->type, t->result, IR_UNDEF);
        for (uint32_t i = 0; i < t->type->scalars; i++)
            ir_new_slot(t->b, t->result[i]);
    }
}

/* Searches outwards from the last hit, so that a wide merge is not quadratic. */
static uint32_t find_incoming(Translator *t, const Label *from, Label *to)
{
    uint32_t pairs = (t->length - 3) / 2;
    for (uint32_t step = 0; step < pairs; step++) {
        uint32_t pair = (to->phi_cursor + (step % 2 ? (step + 1) / 2 : pairs - step / 2)) % pairs;
        if (t->instruction[4 + 2 * pair] == from->id) {
            context_spend(t->context, step / 8);
            to->phi_cursor = pair;
            return 3 + 2 * pair;
        }
    }
    spirv_invalid(t, "it has no value for the edge from block %u", from->id);
}

void cfg_set_phis(Translator *t, const Label *from, Label *to)
{
    Slot slot = to->phi_slots;
    for (uint32_t at = to->start; next_phi(t, to, &at);) {
        const Type *type = spirv_type(t, 1);
        const Value *values = spirv_data_of(t, find_incoming(t, from, to), type);
        context_spend(t->context, type->scalars);
        for (uint32_t i = 0; i < type->scalars; i++)
            ir_write_slot(t->b, slot++, values[i]);
    }
}

static void run_block(Translator *t, const Label *label)
{
    Slot slot = label->phi_slots;
    uint32_t body = label->start;
    for (uint32_t at = body; next_phi(t, label, &at); body = at) {
        if (slot == UNPLACED)
            spirv_invalid(t, "a function's first block cannot have a phi");
        spirv_begin_result(t);
        for (uint32_t i = 0; i < t->type->scalars; i++)
            t->result[i] = ir_read_slot(t->b, slot++);
        spirv_end_result(t);
    }

    context_spend(t->context, 1 + (label->terminator - label->start) / 2);
    for (uint32_t at = body; at < label->terminator && t->b->reachable; at += t->words[at] >> SpvWordCountShift) {
        spirv_seek(t, at);
        if (t->op == SpvOpPhi)
            spirv_invalid(t, "phis must come first in their block");
        if (at != label->merge)
            spirv_run_instruction(t);
    }
}

/* Returns the block to go on with, or NULL if the edge ends this walk. */
static Label *take_edge(Translator *t, const Label *from, Label *to, const Label *stop)
{
    bool is_plain = to != stop && !to->exit;
    if (is_plain && to->on_path) {
        spirv_seek(t, from->terminator);
        spirv_invalid(t, "the branch to block %u is not structured control flow", to->id);
    }
    if (is_plain)
        cfg_prepare_phis(t, to);
    cfg_set_phis(t, from, to);
    if (to != stop && to->exit)
        ir_break(t->b, to->exit);
    return is_plain ? to : NULL;
}

void cfg_walk_edge(Translator *t, const Label *from, Label *to, Label *stop)
{
    cfg_walk(t, take_edge(t, from, to, stop), stop);
}

/* Whether an arm starting here plainly never reaches `stop`. */
static bool leads_out(Translator *t, const Label *label, const Label *stop)
{
    if (label == stop || label->exit)
        return label != stop;
    if (label->merge)
        return false;
    const Label *next = cfg_successor(t, label, 0);
    return !next || (t->op == SpvOpBranch && next != stop && next->exit);
}

/*
 * Games sample after a discard, so a lane that meets OpKill had best stay on as a helper, in the other arm. Not where
 * that could keep it in a loop for ever: inside one, or where one may wait for an atomic that it never performs.
 */
static bool may_demote_instead(const Translator *t, const Label *arm, const Label *stop)
{
    return spirv_op_at(t, arm->terminator) == SpvOpKill && arm != stop && !arm->exit && !t->b->loop && !t->has_atomics;
}

static void walk_discard(Translator *t, const Label *from, Label *arm, Value condition)
{
    ir_open_if(t->b, condition);
    run_block(t, take_edge(t, from, arm, NULL));
    spirv_seek(t, arm->terminator);
    if (t->b->reachable)
        spirv_demote(t);
    if (ir_else(t->b))
        ir_close_if(t->b);
}

/* An arm that leaves goes first, and the other then needs no nesting. Returns the block to go on with, if any. */
static Label *walk_conditional(Translator *t, const Label *label, Label *stop)
{
    Builder *b = t->b;
    Label *first = spirv_label(t, 2), *second = spirv_label(t, 3);
    Value condition = spirv_scalar(t, 1, TYPE_BOOL);
    const Node *node = ir_node(b->shader, condition);
    if (first == second || node->op == IR_CONST || node->op == IR_UNDEF)
        return take_edge(t, label, node->imm ? first : second, stop);

    if (leads_out(t, second, stop) && !leads_out(t, first, stop)) {
        Label *leaving = second;
        second = first;
        first = leaving;
        condition = ir_unary(b, IR_NOT, condition);
    }

    if (may_demote_instead(t, first, stop)) {
        walk_discard(t, label, first, condition);
        return take_edge(t, label, second, stop);
    }
    ir_open_if(b, condition);
    cfg_walk_edge(t, label, first, stop);
    if (!ir_else(b))
        return take_edge(t, label, second, stop);
    cfg_walk_edge(t, label, second, stop);
    ir_close_if(b);
    return NULL;
}

static Label *walk_terminator(Translator *t, const Label *label, Label *stop)
{
    if (!t->b->reachable)
        return NULL;
    spirv_seek(t, label->terminator);
    switch (t->op) {
    case SpvOpBranch: return take_edge(t, label, spirv_label(t, 1), stop);
    case SpvOpBranchConditional: return walk_conditional(t, label, stop);
    case SpvOpSwitch: spirv_invalid(t, "it has no OpSelectionMerge");
    case SpvOpKill:
    case SpvOpTerminateInvocation: spirv_terminate(t); return NULL;
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable: spirv_return(t); return NULL;
    default: spirv_misplaced(t);
    }
}

/* The next block of an arm, past any construct. NULL if the arm only leaves from here. */
static Label *next_in_arm(Translator *t, const Label *label)
{
    context_spend(t->context, 1);
    if (label->merge) {
        spirv_seek(t, label->merge);
        return spirv_label(t, 1);
    }
    Label *next = cfg_successor(t, label, 0);
    return next && next->exit ? cfg_successor(t, label, 1) : next;
}

/* A loop's header may fork into two arms of the body. Its merge instruction is taken, so none says where they meet. */
static Label *find_join(Translator *t, const Label *header)
{
    Label *arms[2] = {cfg_successor(t, header, 0)};
    arms[1] = cfg_successor(t, header, 1);
    if (!arms[1] || arms[0]->exit || arms[1]->exit)
        return NULL;
    uint32_t visit = ++t->visit;
    for (int i = 0; i < 2; i++)
        for (Label *label = arms[i]; label && !label->exit && !label->on_path; label = next_in_arm(t, label)) {
            if (label->visit == visit)
                return label;
            label->visit = visit;
        }
    return NULL;
}

/* Returns the block to go on with, if any. */
static Label *leave_loop_header(Translator *t, const Label *header, Label *continuing)
{
    Label *join = find_join(t, header);
    if (!join)
        return walk_terminator(t, header, continuing);
    cfg_prepare_phis(t, join);
    join->on_path = true;
    cfg_walk(t, walk_terminator(t, header, join), join);
    join->on_path = false;
    return t->b->reachable ? join : NULL;
}

static void walk_iteration(Translator *t, Label *header, Label *continuing)
{
    Slot slots = t->b->slots.count;
    if (continuing != header)
        cfg_prepare_phis(t, continuing);

    continuing->exit = ir_open_block(t->b);
    run_block(t, header);
    cfg_walk(t, leave_loop_header(t, header, continuing), continuing);
    ir_close_block(t->b);
    continuing->exit = 0;

    if (continuing != header && t->b->reachable)
        cfg_walk(t, continuing, header);
    ir_drop_slots(t->b, slots);
}

/* Peeling is right for any count, so the count need only be a good guess. */
static void walk_loop(Translator *t, Label *header, Label *merge, Label *continuing)
{
    Builder *b = t->b;
    uint32_t peeled = loop_unroll_count(t, header), copies = t->copies;
    if (peeled) {
        merge->exit = ir_open_block(b);
        t->has_unrolled = true;
        t->copies = saturate_u32((uint64_t)copies * max_u32(peeled - 1, 1));
        Value start = b->shader->nodes.count;
        for (uint32_t i = 0;
             i < peeled && b->reachable && (b->latest_loop_end < start || loop_copies_inner_loops(header)); i++)
            walk_iteration(t, header, continuing);
        t->copies = copies;
    }
    if (b->reachable) {
        uint32_t count;
        const Slot *carried = loop_carried_slots(t, header, &count);
        merge->exit = ir_open_loop(b, carried, count);
        walk_iteration(t, header, continuing);
        loop_check_carried(t, header);
        ir_close_loop(b);
    }
    if (peeled)
        ir_close_block(b);
    merge->exit = 0;
}

/* Returns the merge block, if control reaches it. */
static Label *walk_construct(Translator *t, Label *header, const Label *stop)
{
    spirv_seek(t, header->merge);
    Label *merge = spirv_label(t, 1), *continuing = t->op == SpvOpLoopMerge ? spirv_label(t, 2) : NULL;
    bool continues_elsewhere = continuing && continuing != header;
    if (merge->exit || merge->on_path || merge == stop || merge == continuing ||
        (continues_elsewhere && (continuing->exit || continuing->on_path || continuing == stop)))
        spirv_invalid(t, "its blocks already belong to another construct");
    if (++t->frame.nesting > t->context->limits.nesting)
        spirv_fail(t, CODEGEN_LIMIT, "control flow exceeds the nesting limit of %u", t->context->limits.nesting);

    if (!continuing)
        run_block(t, header);
    cfg_prepare_phis(t, merge);
    merge->on_path = true; /* so that no branch from deeper inside takes it for a plain block */
    if (continuing)
        walk_loop(t, header, merge, continuing);
    else if (t->b->reachable && spirv_op_at(t, header->terminator) == SpvOpSwitch)
        cfg_walk_switch(t, header, merge);
    else
        cfg_walk(t, walk_terminator(t, header, merge), merge);
    merge->on_path = false;
    t->frame.nesting--;
    return t->b->reachable ? merge : NULL;
}

void cfg_walk(Translator *t, Label *label, Label *stop)
{
    if (++t->depth > MAX_WALK_DEPTH)
        spirv_fail(t, CODEGEN_LIMIT, "calls and control flow together exceed the nesting limit of %d", MAX_WALK_DEPTH);

    Label *path = NULL;
    while (label) {
        label->on_path = true;
        label->path_previous = path;
        path = label;
        if (label->merge) {
            label = walk_construct(t, label, stop);
        } else {
            run_block(t, label);
            label = walk_terminator(t, label, stop);
        }
    }

    for (; path; path = path->path_previous)
        path->on_path = false;
    t->depth--;
}
