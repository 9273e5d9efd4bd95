/* Loads, stores, atomics and fences. Neighbouring dwords travel together. */
#include "codegen/select/selector.h"

enum { DWORD = sizeof(uint32_t), MAX_SCALAR_DWORDS = 16 };

/* Some dwords of one address. */
typedef struct {
    const Node *address;
    uint32_t offset, count;
    uint8_t flags;
    uint8_t bytes;      /* 1 or 2 in place of one dword */
    bool is_one_number; /* of 64 bits, and so aligned */
} Run;

/* An instruction's register and immediate parts of an offset. */
typedef struct {
    Operand dynamic;
    uint32_t imm;
} Offset;

/* `max` is a low mask. What does not fit under it joins the register part. */
static Offset fit_offset(Selector *s, Operand dynamic, uint32_t offset, uint32_t max)
{
    if (dynamic.kind == OPERAND_CONSTANT)
        dynamic = select_scalar(s, S_MOV_B32, &dynamic, 1);
    if (!context_wants(s->p->context, OPT_FOLD_OFFSETS))
        max = 0;
    Operand excess = mir_constant(offset & ~max);
    if (excess.value && !dynamic.kind)
        dynamic = select_scalar(s, S_MOV_B32, &excess, 1);
    else if (excess.value)
        dynamic = mir_is_vgpr(s->p, dynamic) ? select_vector_2(s, V_ADD_NC_U32, excess, dynamic)
                                             : select_scalar_2(s, S_ADD_U32, dynamic, excess);
    return (Offset){dynamic, offset & max};
}

static Operand dynamic_offset(const Selector *s, const Node *address)
{
    return address->args[1] ? select_operand(s, address->args[1]) : (Operand){0};
}

static Operand in_vgpr_or_zero(Selector *s, Operand operand)
{
    return select_in_vgpr(s, operand.kind ? operand : mir_constant(0));
}

static Operand load_scalars(Selector *s, Opcode family, Operand base, Offset offset, uint32_t size)
{
    Operand result = mir_new_temp(s->p, BANK_SGPR, size);
    EMIT(s->p, family + trailing_zeros(size), 1, result, base, offset.dynamic)->imm = offset.imm;
    bool base_is_at_hand = mir_temp(s->p, base.value)->never_spills || mir_temp(s->p, base.value)->source.base;
    if (family == S_LOAD_DWORD && !offset.dynamic.kind && base_is_at_hand &&
        base.size == mir_temp(s->p, base.value)->size) {
        mir_temp(s->p, result.value)->source.base = base.value;
        mir_temp(s->p, result.value)->source.offset = offset.imm;
    }
    return result;
}

Operand select_reloadable(Selector *s, Operand base, uint32_t offset, uint32_t size)
{
    return load_scalars(s, S_LOAD_DWORD, base, (Offset){.imm = offset}, size);
}

Operand select_descriptor(Selector *s, const Node *node)
{
    Operand dynamic = node->args[0] ? select_as_scalar(s, node->args[0]) : (Operand){0};
    Offset offset = fit_offset(s, dynamic, node->imm, MAX_SMEM_OFFSET);
    Operand descriptor = load_scalars(s, S_LOAD_DWORD, s->tables[node->aux], offset, ir_type_dwords(node->type));
    if (node->args[1]) {
        mir_temp(s->p, descriptor.value)->source.base = 0;
        EMIT(s->p, P_ADD_TO_ADDRESS, 1, mir_updated(descriptor), select_as_scalar(s, node->args[1]));
    }
    return descriptor;
}

static Operand base_of(const Selector *s, const Node *address)
{
    if (address->aux == SPACE_KERNARG)
        return s->kernarg;
    return address->aux == SPACE_TABLE ? s->tables[TABLE_CONSTANTS] : s->values[address->args[0]];
}

/* Whether the memory is behind a descriptor, which checks bounds. */
static bool is_described(const Selector *s, const Node *address)
{
    return select_node(s, address->args[0])->type == IR_B128;
}

/* A family goes by dwords, and then has a byte, a short, and for loads both with their sign. */
static Opcode in_family(Opcode family, Run run)
{
    if (!run.bytes)
        return family + run.count - 1;
    return family + MAX_VECTOR_DWORDS + (run.flags & NODE_SIGNED ? 2 : 0) + run.bytes - 1;
}

/* Wide accesses to shared memory must be aligned to their size. */
static bool is_aligned(const Selector *s, Run run)
{
    uint32_t unknown = run.address->args[1] ? ~ir_facts(s->shader, run.address->args[1])->zeros : 0;
    return (unknown | run.offset) % (run.count > 2 ? 4 * DWORD : run.count * DWORD) == 0;
}

/* The most dwords, up to the run's, that one vector instruction can move. */
static uint32_t vector_count(const Selector *s, Run run)
{
    run.count = min_u32(run.count, MAX_VECTOR_DWORDS);
    if (run.address->aux != SPACE_SHARED || is_aligned(s, run))
        return run.count;
    run.count = min_u32(run.count, 2);
    return is_aligned(s, run) || run.offset / DWORD < MAX_DS_PAIR_DWORD ? run.count : 1;
}

/* Two dwords that are not aligned as one have an instruction with an offset for each. */
static void access_shared(Selector *s, Run run, Operand result, const Value *data)
{
    Program *p = s->p;
    bool is_pair = run.count == 2 && !run.is_one_number && !is_aligned(s, run);
    Offset offset = fit_offset(s, dynamic_offset(s, run.address), run.offset, MAX_DS_OFFSET);
    Operand address = in_vgpr_or_zero(s, offset.dynamic), first = {0}, second = {0};
    if (data) {
        first = select_data(s, data, is_pair ? 1 : run.count);
        second = is_pair ? select_as_vgpr(s, data[1]) : second;
    }

    Inst *inst = data
                     ? EMIT(p, is_pair ? DS_WRITE2_B32 : in_family(DS_WRITE_B32, run), 0, address, first, second)
                     : EMIT(p, is_pair ? DS_READ2_B32 : in_family(DS_READ_B32, run), 1, result, address, first, second);
    inst->imm = is_pair ? offset.imm / DWORD | (offset.imm / DWORD + 1) << 8 : offset.imm;
    inst->flags = run.flags & NODE_COHERENT ? INST_ORDERED : 0;
}

static Operand add_to_dwords(Selector *s, Operand base_low, Operand base_high, Operand offset)
{
    Program *p = s->p;
    Operand low = select_vector_2(s, V_ADD_CO_U32, base_low, offset), carry = select_new_mask(s);
    LIST_LAST(p->code).operands[1] = carry;
    Operand high = select_vector(s, V_ADD_CO_CI_U32, (Operand[]){mir_constant(0), base_high, carry}, 3);
    Operand sum = mir_new_temp(p, BANK_VGPR, 2);
    mir_temp(p, low.value)->partner = mir_temp(p, high.value)->partner = sum.value;
    mir_temp(p, high.value)->partner_offset = 1;
    EMIT(p, P_COLLECT, 1, sum, low, high);
    return sum;
}

static Operand add_to_address(Selector *s, Operand base, Operand offset)
{
    return add_to_dwords(s, mir_dword(base, 0), mir_dword(base, 1), offset);
}

Operand select_address(Selector *s, const Node *address)
{
    if (!address->args[0] || !address->args[1] || !mir_is_vgpr(s->p, base_of(s, address)))
        return (Operand){0};
    const Node *base = select_node(s, address->args[0]);
    if (base->op != IR_PAIR)
        return add_to_address(s, base_of(s, address), dynamic_offset(s, address));
    return add_to_dwords(s, select_operand(s, base->args[0]), select_operand(s, base->args[1]),
                         dynamic_offset(s, address));
}

/* A buffer instruction adds its two offsets as integers do, so it can take over the last addition. */
static Offset buffer_offset(Selector *s, const Node *address, uint32_t constant)
{
    const Node *sum = select_node(s, address->args[1]), *addend = select_node(s, sum->args[1]);
    if (sum->op == IR_ADD && addend->op == IR_CONST && (uint64_t)addend->imm + constant <= MAX_BUFFER_OFFSET)
        return fit_offset(s, select_operand(s, sum->args[0]), constant + addend->imm, MAX_BUFFER_OFFSET);
    return fit_offset(s, dynamic_offset(s, address), constant, MAX_BUFFER_OFFSET);
}

/* A scalar base takes a 32-bit offset beside it, to which nothing may be added that could make it wrap. */
static uint32_t global_sources(Selector *s, const Node *address, uint32_t constant, Operand sources[2])
{
    uint32_t max = context_wants(s->p->context, OPT_FOLD_OFFSETS) ? s->p->features->max_flat_offset : 0;
    Operand base = base_of(s, address), dynamic = dynamic_offset(s, address), excess = mir_constant(constant & ~max);
    bool may_wrap = dynamic.kind && ir_facts(s->shader, address->args[1])->max > UINT32_MAX - excess.value;
    if (!mir_is_vgpr(s->p, base) && !may_wrap) {
        sources[0] = in_vgpr_or_zero(s, fit_offset(s, dynamic, constant, max).dynamic);
        sources[1] = base;
        return constant & max;
    }
    Operand sum = s->values[address - s->shader->nodes.items];
    if (dynamic.kind)
        base = sum.kind ? sum : add_to_address(s, base, dynamic);
    sources[0] = excess.value ? add_to_address(s, base, excess) : base;
    sources[1] = (Operand){0};
    return constant & max;
}

/* Sets the first two sources of a buffer, global or scratch instruction. Returns its immediate offset. */
static uint32_t address_sources(Selector *s, const Node *address, uint32_t constant, Operand sources[2])
{
    if (address->aux == SPACE_SCRATCH) {
        Offset offset = fit_offset(s, dynamic_offset(s, address), constant, s->p->features->max_flat_offset);
        bool is_vector = mir_is_vgpr(s->p, offset.dynamic);
        sources[!is_vector] = offset.dynamic;
        sources[is_vector] = (Operand){0};
        return offset.imm;
    }
    if (!is_described(s, address))
        return global_sources(s, address, constant, sources);

    /* A buffer's scalar offset would escape the bounds check. */
    Offset offset = buffer_offset(s, address, constant);
    sources[0] = offset.dynamic.kind ? select_in_vgpr(s, offset.dynamic) : offset.dynamic;
    sources[1] = base_of(s, address);
    return offset.imm;
}

/* Loads into `result`, or stores `data`. */
static void access_vector(Selector *s, Run run, Operand result, const Value *data)
{
    Space space = run.address->aux;
    if (space == SPACE_SHARED) {
        access_shared(s, run, result, data);
        return;
    }

    Operand operands[4] = {result};
    uint32_t imm = address_sources(s, run.address, run.offset, operands + 1);
    static const Opcode families[][2] = {{GLOBAL_LOAD_DWORD, GLOBAL_STORE_DWORD},
                                         {BUFFER_LOAD_DWORD, BUFFER_STORE_DWORD},
                                         {SCRATCH_LOAD_DWORD, SCRATCH_STORE_DWORD}};
    Opcode family = families[space == SPACE_SCRATCH ? 2 : is_described(s, run.address)][data != NULL];
    if (data)
        operands[1 + SOURCE_DATA] = select_data(s, data, run.count);
    Inst *inst = mir_append(s->p, in_family(family, run), !data, data ? operands + 1 : operands, data ? 3 : 4);
    inst->imm = imm;
    if (space_is_constant(space))
        inst->flags = INST_INVARIANT;
    else if (run.flags & NODE_COHERENT)
        inst->flags = data ? INST_GLC : INST_GLC | INST_DLC;
}

/* The widest load that is at least half used, and stays inside memory that has no bounds check. */
static uint32_t scalar_count(const Selector *s, Run run, uint64_t wanted)
{
    const Interface *interface = s->p->interface;
    uint32_t end = run.address->aux == SPACE_KERNARG ? interface->kernarg_size : interface->tables.count * DWORD;
    uint32_t room = is_described(s, run.address) ? MAX_SCALAR_DWORDS : (end - run.offset) / DWORD;
    if (!is_described(s, run.address) && (run.address->args[0] || run.address->args[1]))
        room = trailing_zeros(~(uint32_t)wanted);
    room = min_u32(room, s->p->limits[BANK_SGPR] / 3);

    uint32_t count = MAX_SCALAR_DWORDS;
    for (; count > 1; count /= 2) {
        uint32_t used = (uint32_t)wanted & low_mask(count);
        if (count <= room && used >> count / 2 && 2 * (uint32_t)__builtin_popcount(used) >= count)
            break;
    }
    return count;
}

/* Cuts a group's dwords into runs from the bottom up, as far as the run with this load. */
static Run find_run(const Selector *s, Value value, const LoadGroup *group)
{
    const Node *load = select_node(s, value);
    Run run = {.address = select_node(s, load->args[0]),
               .offset = load->imm,
               .count = load->type == IR_B64 ? 2 : 1,
               .flags = load->flags,
               .bytes = load->aux,
               .is_one_number = load->type == IR_B64};
    for (uint64_t left = group->dwords; left;) {
        uint32_t first = (uint32_t)__builtin_ctzll(left);
        run.offset = group->base + first * DWORD;
        run.count = trailing_zeros(~(uint32_t)(left >> first));
        run.count = select_is_scalar(s, value) ? scalar_count(s, run, left >> first) : vector_count(s, run);
        if (load->imm - run.offset < run.count * DWORD)
            break;
        left &= ~((uint64_t)low_mask(run.count) << first);
    }
    return run;
}

Operand select_load(Selector *s, Value value)
{
    if (s->values[value].kind)
        return s->values[value];
    const LoadGroup *group = &s->analysis->groups.items[s->analysis->group_of[value]];
    Run run = find_run(s, value, group);

    if (run.address->aux == SPACE_KERNARG)
        s->p->entry.least_loaded = min_u32(s->p->entry.least_loaded, run.offset);

    Operand tuple, parts[MAX_SCALAR_DWORDS];
    if (select_is_scalar(s, value)) {
        Opcode family = is_described(s, run.address) ? S_BUFFER_LOAD_DWORD : S_LOAD_DWORD;
        Operand dynamic = run.address->args[1] ? select_as_scalar(s, run.address->args[1]) : (Operand){0};
        tuple = load_scalars(s, family, base_of(s, run.address), fit_offset(s, dynamic, run.offset, MAX_SMEM_OFFSET),
                             run.count);
    } else {
        tuple = mir_new_temp(s->p, BANK_VGPR, run.count);
        access_vector(s, run, tuple, NULL);
    }
    if (select_node(s, value)->type == IR_B64)
        return tuple;
    select_split(s, tuple, parts);

    for (Value member = group->first; member; member = s->analysis->next_in_group[member]) {
        uint32_t dword = (select_node(s, member)->imm - run.offset) / DWORD;
        if (dword < run.count && !s->values[member].kind && !select_node(s, member)->aux)
            s->values[member] = parts[dword];
    }
    return parts[(select_node(s, value)->imm - run.offset) / DWORD];
}

void select_flush_stores(Selector *s)
{
    PendingStores *stores = &s->stores;
    for (uint32_t done = 0; done < stores->count;) {
        Run run = {select_node(s, stores->address),
                   stores->offset + done * DWORD,
                   stores->count - done,
                   stores->flags,
                   stores->bytes,
                   false};
        run.count = vector_count(s, run);
        access_vector(s, run, (Operand){0}, stores->data + done);
        done += run.count;
        select_explain(s, stores->first, NULL);
    }
    stores->count = 0;
}

void select_store(Selector *s, const Node *node)
{
    PendingStores *stores = &s->stores;
    bool extends = stores->address == node->args[0] && stores->offset + (uint64_t)stores->count * DWORD == node->imm &&
                   stores->flags == node->flags && !stores->bytes && !node->aux &&
                   context_wants(s->p->context, OPT_MERGE_MEMORY);
    if (!extends || stores->count == MAX_VECTOR_DWORDS)
        select_flush_stores(s);
    if (!stores->count)
        *stores = (PendingStores){.first = (Value)(node - s->shader->nodes.items),
                                  .address = node->args[0],
                                  .offset = node->imm,
                                  .flags = node->flags,
                                  .bytes = node->aux};
    stores->data[stores->count++] = node->args[1];
}

static Operand shared_atomic(Selector *s, const Node *node, bool returns)
{
    Offset offset = fit_offset(s, dynamic_offset(s, select_node(s, node->args[0])), node->imm, MAX_DS_OFFSET);
    Operand operands[4] = {{0}, in_vgpr_or_zero(s, offset.dynamic)};

    /* Unlike a buffer's, this compare-and-swap takes the comparand first. */
    operands[2] = select_as_vgpr(s, node->args[node->args[2] ? 2 : 1]);
    if (node->args[2])
        operands[3] = select_as_vgpr(s, node->args[1]);
    bool is_long = node->type == IR_B64;
    if (returns || is_long || node->aux < ATOMIC_ADD || node->aux == ATOMIC_FLOAT_ADD) {
        operands[0] = mir_new_temp(s->p, BANK_VGPR, 1 + is_long);
        mir_append(s->p, (is_long ? DS_WRXCHG_RTN_B64 : DS_WRXCHG_RTN_B32) + node->aux, 1, operands, 4)->imm =
            offset.imm;
    } else {
        mir_append(s->p, DS_ADD_U32 + node->aux - ATOMIC_ADD, 0, operands + 1, 3)->imm = offset.imm;
    }
    return operands[0];
}

Operand select_append_atomic(Selector *s, Inst form, Operand *operands, const Value *data, uint32_t count, bool returns)
{
    /* The old value comes back in the data's own register. */
    Operand tuple = returns ? select_collect(s, data, count) : select_data(s, data, count), parts[2] = {{0}};
    operands[0] = mir_updated(tuple);
    operands[1 + SOURCE_DATA] = tuple;
    form.flags |= returns ? INST_GLC : 0;
    mir_append_like(s->p, form, returns, operands + !returns);
    if (returns)
        select_split(s, tuple, parts);
    return parts[0];
}

/* The data, and then any comparand. */
static Operand collect_pairs(Selector *s, const Node *node)
{
    uint32_t count = node->args[2] ? 4 : 2;
    Operand operands[5] = {mir_new_temp(s->p, BANK_VGPR, count)};
    for (uint32_t i = 0; i < count; i++)
        operands[1 + i] = mir_dword(s->values[node->args[1 + i / 2]], i % 2);
    mir_append(s->p, P_COLLECT, 1, operands, 1 + count);
    return operands[0];
}

Operand select_atomic(Selector *s, Value value)
{
    const Node *node = select_node(s, value), *address = select_node(s, node->args[0]);
    bool returns = select_result_is_used(s, value), is_long = node->type == IR_B64;
    if (address->aux == SPACE_SHARED)
        return shared_atomic(s, node, returns);

    static const Opcode families[][2] = {{GLOBAL_ATOMIC_SWAP, GLOBAL_ATOMIC_SWAP_X2},
                                         {BUFFER_ATOMIC_SWAP, BUFFER_ATOMIC_SWAP_X2}};
    Operand operands[4];
    Inst form = {.op = families[is_described(s, address)][is_long] + node->aux, .source_count = 3};
    form.imm = address_sources(s, address, node->imm, operands + 1);
    uint32_t count = node->args[2] ? 2 : 1;
    if (is_described(s, address) && !is_long)
        return select_append_atomic(s, form, operands, node->args + 1, count, returns);

    /* Only a global atomic has a register of its own for the old value. */
    Operand data = operands[1 + SOURCE_DATA] = is_long ? collect_pairs(s, node) : select_data(s, node->args + 1, count);
    operands[0] = is_described(s, address) ? mir_updated(data) : mir_new_temp(s->p, BANK_VGPR, 1 + is_long);
    form.flags = returns ? INST_GLC : 0;
    mir_append_like(s->p, form, returns, operands + !returns);
    return (Operand){.value = operands[0].value, .kind = OPERAND_TEMP, .size = 1 + is_long};
}

void select_fence(Selector *s, FenceBits bits)
{
    mir_append_bare(s->p, P_FENCE,
                    (bits & FENCE_SHARED ? COUNTER_LGKM : 0) | (bits & FENCE_BUFFERS ? COUNTER_VM | COUNTER_VS : 0));
    if (bits & FENCE_SEE_DEVICE)
        mir_append_bare(s->p, BUFFER_GL1_INV, 0);
    if (bits & FENCE_SEE_WORKGROUP)
        mir_append_bare(s->p, BUFFER_GL0_INV, 0);
}
