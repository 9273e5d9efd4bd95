/* A load of which only a byte or a short is needed fetches just that. If one user would cut it out, the load does. */
#include "codegen/analysis/analysis.h"
#include "codegen/analysis/facts.h"

/* The scalar unit has no such loads, and a dword that has a neighbour travels with it for nothing. */
static bool can_narrow(const Shader *shader, const Analysis *analysis, Value value)
{
    const Node *load = ir_node(shader, value);
    if (load->flags & NODE_COHERENT || analysis->spread[value] == SPREAD_SCALAR ||
        ir_space(shader, load) == SPACE_SCRATCH)
        return false;
    const LoadGroup *group = &analysis->groups.items[analysis->group_of[value]];
    uint64_t own = group->dwords ? 1ULL << (load->imm - group->base) / sizeof(uint32_t) : 0;
    return !(group->dwords & (own << 1 | own >> 1));
}

/* Makes a load with one user fetch only this part. No part has NO_VALUE as its whole, which has no uses. */
static bool fetch_part(const Shader *shader, Analysis *analysis, Part part)
{
    if (analysis->uses[part.whole] != 1 || !can_narrow(shader, analysis, part.whole))
        return false;
    Node *load = ir_node(shader, part.whole);
    if (part.first + part.bytes > (load->aux ? load->aux : sizeof(uint32_t)))
        return false;
    load->imm += part.first;
    load->aux = part.bytes;
    load->flags = part.is_signed ? NODE_SIGNED : 0;
    analysis->group_of[part.whole] = 0;
    return true;
}

/* The part that a mask keeps in its place, above the low byte. */
static Part masked_part(const Shader *shader, const Node *node)
{
    static const struct {
        uint32_t mask;
        uint8_t first, bytes;
    } parts[] = {{0xFF00, 1, 1}, {0xFF0000, 2, 1}, {0xFF000000, 3, 1}, {0xFFFF0000, 2, 2}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (ir_is_constant(shader, node->args[1], parts[i].mask))
            return (Part){node->args[0], parts[i].first, parts[i].bytes, false};
    return (Part){0};
}

/* A shift, which needs no literal, puts the part back. */
static void replace_mask(const Shader *shader, Analysis *analysis, Node *user)
{
    Part part = masked_part(shader, user);
    if (!fetch_part(shader, analysis, part))
        return;
    analysis->narrowing[part.whole] = (Narrowing){0};
    shader->facts[part.whole] = facts_of(shader, ir_node(shader, part.whole));
    user->op = IR_SHL;
    user->args[1] = shader->byte_shifts[part.first];
    if (!analysis->uses[user->args[1]]++)
        LIST_PUSH(shader->context, analysis->globals, user->args[1]);
}

static void absorb_user(const Shader *shader, Analysis *analysis, Value user)
{
    Part part = ir_part_of(shader, user);
    if (!fetch_part(shader, analysis, part))
        return;
    analysis->narrowing[part.whole] = analysis->narrowing[user];
    analysis->narrowing[part.whole].uses = analysis->narrowing[user].uses == analysis->uses[user];
    shader->facts[part.whole] = *ir_facts(shader, user);
    *ir_node(shader, user) =
        (Node){.op = IR_COPY, .type = IR_B32, .args = {part.whole}, .block = ir_node(shader, user)->block};
}

static void drop_upper_bytes(const Shader *shader, Analysis *analysis, Value value)
{
    uint32_t wanted = demanded_bits(analysis, value);
    if (ir_node(shader, value)->aux || wanted > UINT16_MAX || !can_narrow(shader, analysis, value))
        return;
    ir_node(shader, value)->aux = wanted > UINT8_MAX ? 2 : 1;
    analysis->group_of[value] = 0;
}

void narrow_loads(const Shader *shader, Analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->cuts.count; i++) {
        Value cut = analysis->cuts.items[i];
        (ir_is(shader, cut, IR_LOAD) ? drop_upper_bytes : absorb_user)(shader, analysis, cut);
        if (ir_is(shader, cut, IR_AND))
            replace_mask(shader, analysis, ir_node(shader, cut));
    }
}
