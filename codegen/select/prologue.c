/* What a wave does first: it receives its arguments and inputs, and a vertex wave sets up its own lanes. */
#include "codegen/machine/entry.h"
#include "codegen/select/selector.h"

/* P_ENTRY's results in the making. */
typedef struct {
    Selector *s;
    Operand results[MAX_ENTRY_VALUES];
    uint32_t count;
    Operand local_ids; /* if they come packed */
} Arrivals;

static Operand arrive(Arrivals *a, uint32_t source, Bank bank, uint32_t size)
{
    Program *p = a->s->p;
    Operand temp = mir_new_temp(p, bank, size);

    /* Addresses are the roots of all reloads. A graphics stage's VGPRs matter in lanes that are not active yet. */
    mir_temp(p, temp.value)->never_spills = size > 1 || (bank == BANK_VGPR && interface_is_graphics(p->interface));
    p->entry.sources[a->count] = (uint8_t)source;
    return a->results[a->count++] = temp;
}

static Operand receive_input(Arrivals *a, StageInput input)
{
    a->s->p->entry.inputs |= 1ULL << input;
    return arrive(a, input, input_is_per_lane(input) ? BANK_VGPR : BANK_SGPR, 1);
}

/* Takes the first user SGPRs that are free and aligned. */
static uint32_t map_user_data(Entry *entry, uint32_t mapping, uint32_t size)
{
    uint32_t first = 0;
    while (entry->mappings[first] != MAPPING_NONE || entry->mappings[first + size - 1] != MAPPING_NONE)
        first += size;
    for (uint32_t i = 0; i < size; i++)
        entry->mappings[first + i] = mapping + i;
    entry->user_count = max_u32(entry->user_count, first + size);
    return first;
}

static Operand receive_user_data(Arrivals *a, uint32_t mapping, uint32_t size)
{
    return arrive(a, INPUT_COUNT + map_user_data(&a->s->p->entry, mapping, size), BANK_SGPR, size);
}

/* PAL writes the base vertex and the base instance to neighbouring registers, whichever of them is read. */
static Operand receive_base(Arrivals *a, StageInput input)
{
    Entry *entry = &a->s->p->entry;
    uint32_t first = 0;
    while (first < entry->user_count && entry->mappings[first] != MAPPING_BASE_VERTEX)
        first++;
    if (first == entry->user_count)
        first = map_user_data(entry, MAPPING_BASE_VERTEX, 2);
    return arrive(a, INPUT_COUNT + first + input - INPUT_BASE_VERTEX, BANK_SGPR, 1);
}

static bool is_packed_id(const Selector *s, const Node *node)
{
    return node->op == IR_INPUT && node->imm >= INPUT_LOCAL_ID_X && node->imm <= INPUT_LOCAL_ID_Z &&
           s->p->features->packs_local_ids;
}

static Operand unpack_id(Selector *s, Operand ids, uint32_t axis)
{
    enum { ID_BITS = 10 };
    const Interface *interface = s->p->interface;
    if (axis == 0 && interface->group_size[0] == interface_invocations(interface))
        return ids;
    return select_vector(s, V_BFE_U32, (Operand[]){ids, mir_constant(ID_BITS * axis), mir_constant(ID_BITS)}, 3);
}

static void select_global(Arrivals *a, Value value, const Node *node)
{
    Selector *s = a->s;
    if (node->op == IR_CONST || node->op == IR_UNDEF) {
        /* An undefined mask must still be 0 or -1. */
        bool is_undefined = node->op == IR_UNDEF && node->type != IR_BOOL && context_wants(s->p->context, OPT_UNDEF);
        s->values[value] = (Operand){.value = node->imm,
                                     .kind = is_undefined ? OPERAND_UNDEF : OPERAND_CONSTANT,
                                     .size = node->type == IR_BOOL ? s->p->mask_size : 1};
    } else if (node->op == IR_INPUT && (node->imm == INPUT_BASE_VERTEX || node->imm == INPUT_BASE_INSTANCE)) {
        s->values[value] = receive_base(a, node->imm);
    } else if (node->op == IR_INPUT && node->imm == INPUT_DRAW_INDEX) {
        s->values[value] = receive_user_data(a, MAPPING_BASE_VERTEX + node->imm - INPUT_BASE_VERTEX, 1);
    } else if (node->op == IR_INPUT && node->imm == INPUT_VIEW_INDEX) {
        s->values[value] = receive_user_data(a, MAPPING_VIEW_INDEX, 1);
    } else if (is_packed_id(s, node)) {
        s->p->entry.inputs |= 1ULL << node->imm;
        if (!a->local_ids.kind)
            a->local_ids = receive_input(a, node->imm);
    } else if (node->op == IR_INPUT) {
        s->values[value] = receive_input(a, node->imm);
    }
}

/* Tables go first, since all of them always fit. Returns the spill table's register, if there is one. */
static Operand receive_arguments(Arrivals *a)
{
    Selector *s = a->s;
    WordList globals = s->analysis->globals;
    for (Table table = 0; table < TABLE_CONSTANTS; table++)
        if (s->analysis->tables >> table & 1)
            s->tables[table] = receive_user_data(a, table_address_offset(table) / sizeof(uint32_t), 2);

    uint32_t room = 0, wanted = 0;
    for (uint32_t i = 0; i < ABI_USER_SGPRS; i++)
        room += s->p->entry.mappings[i] == MAPPING_NONE;
    for (uint32_t i = 0; i < globals.count; i++)
        wanted += ir_is(s->shader, globals.items[i], IR_LOAD);
    Operand spill_table = {0};
    if (wanted > room || s->analysis->loads_arguments) {
        spill_table = receive_user_data(a, MAPPING_SPILL_TABLE, 1);
        room--;
    }

    for (uint32_t i = 0; i < globals.count && room; i++) {
        const Node *node = select_node(s, globals.items[i]);
        if (node->op == IR_LOAD) {
            s->values[globals.items[i]] = receive_user_data(a, node->imm / sizeof(uint32_t), 1);
            room--;
        }
    }
    return spill_table;
}

static void skip_unless(Selector *s, Opcode branch, uint32_t label)
{
    mir_append_bare(s->p, branch, label)->flags = INST_WAVE_ONLY;
    mir_append_bare(s->p, P_LABEL, s->p->label_count++);
}

static Operand scalar_field(Selector *s, Operand word, uint32_t offset, uint32_t width)
{
    return select_scalar_2(s, S_BFE_U32, word, mir_constant(width << 16 | offset));
}

/* Turns on as many lanes as the byte at `shift` says, or else goes to the label. */
static void take_first_lanes(Selector *s, Operand counts, uint32_t shift, uint32_t label)
{
    Operand width = select_scalar_2(s, S_LSHL_B32, counts, mir_constant(16 - shift));
    Operand ones = {.value = UINT32_MAX, .kind = OPERAND_CONSTANT, .size = 2};
    EMIT(s->p, S_BFE_U64, 1, mir_register(REGISTER_EXEC, 2), ones, width);
    skip_unless(s, S_CBRANCH_EXECZ, label);
}

/* A group's first wave asks for room for its exports. */
static void request_exports(Selector *s, Operand group_counts, Operand wave_counts)
{
    enum { WAVE_INDEX = 0xF << 24, VERTICES_SHIFT = 12, PRIMITIVES_SHIFT = 22, COUNT_BITS = 9, REQUEST_SHIFT = 12 };
    Program *p = s->p;
    uint32_t asked = p->label_count++;
    select_scalar_2(s, S_AND_B32, wave_counts, mir_constant(WAVE_INDEX));
    LIST_LAST(p->code).flags |= INST_GLUED;
    skip_unless(s, S_CBRANCH_SCC1, asked);
    Operand primitives = scalar_field(s, group_counts, PRIMITIVES_SHIFT, COUNT_BITS);
    primitives = select_scalar_2(s, S_LSHL_B32, primitives, mir_constant(REQUEST_SHIFT));
    Operand vertices = scalar_field(s, group_counts, VERTICES_SHIFT, COUNT_BITS);
    EMIT(p, S_OR_B32, 1, mir_register(REGISTER_M0, 1), primitives, vertices);
    mir_append_bare(p, S_SENDMSG, MESSAGE_ALLOCATE);
    mir_append_bare(p, P_LABEL, asked);
}

/* In NGG, a lane may have a primitive to pass on, a vertex, both or neither. */
static void start_ngg(Selector *s, Operand group_counts, Operand wave_counts, Operand primitive)
{
    Program *p = s->p;
    if (group_counts.kind)
        request_exports(s, group_counts, wave_counts);

    uint32_t passed_on = p->label_count++;
    Operand none = {0};
    take_first_lanes(s, wave_counts, 8, passed_on);
    Inst *inst = EMIT(p, EXP, 0, primitive, none, none, none);
    inst->imm = EXPORT_TO_PRIMITIVE;
    inst->flags = INST_DONE;
    mir_append_bare(p, P_LABEL, passed_on);

    s->end_label = p->label_count++;
    take_first_lanes(s, wave_counts, 0, s->end_label);
}

/* A table is in the same 4 GiB as the code. */
static Operand table_address(Program *p, Operand low)
{
    Operand address = mir_new_temp(p, BANK_SGPR, 2);
    mir_temp(p, address.value)->never_spills = true;
    EMIT(p, S_GETPC_B64, 1, address);
    EMIT(p, S_MOV_B32, 1, mir_updated(mir_dword(address, 0)), low);
    return address;
}

static void enter_graphics(Arrivals *a)
{
    Selector *s = a->s;
    Program *p = s->p;
    Operand spill_table = receive_arguments(a), system[3] = {{0}}, global_table = {0};
    if (p->interface->stage == CODEGEN_VERTEX) {
        if (p->features->needs_export_request)
            system[0] = receive_input(a, INPUT_GROUP_COUNTS);
        system[1] = receive_input(a, INPUT_WAVE_COUNTS);
        system[2] = receive_input(a, INPUT_PRIMITIVE);
    } else if (p->interface->fragment.attribute_count) {
        system[0] = receive_input(a, INPUT_PRIMITIVE_MASK);
    }
    if (p->features->has_attribute_ring && p->interface->vertex.parameter_count) {
        global_table = arrive(a, INPUT_COUNT, BANK_SGPR, 1);
        s->ring.offset = receive_input(a, INPUT_RING_OFFSET);
        s->ring.wave_counts = system[1];
    }
    mir_append(p, P_ENTRY, a->count, a->results, a->count);
    mir_leave_room(p, entry_register_count(p, BANK_SGPR), entry_register_count(p, BANK_VGPR));

    select_preload_descriptors(s);
    if (p->interface->stage == CODEGEN_VERTEX)
        start_ngg(s, system[0], system[1], system[2]);
    else if (system[0].kind)
        EMIT(p, S_MOV_B32, 1, mir_register(REGISTER_M0, 1), system[0]);

    if (spill_table.kind)
        s->kernarg = table_address(p, spill_table);
    if (global_table.kind) {
        Operand address = table_address(p, global_table);
        s->ring.descriptor = mir_new_temp(p, BANK_SGPR, 4);
        EMIT(p, S_LOAD_DWORDX4, 1, s->ring.descriptor, address, (Operand){0})->imm = ABI_ATTRIBUTE_RING_OFFSET;
    }
}

static void enter_kernel(Arrivals *a)
{
    Selector *s = a->s;
    Interface *interface = s->p->interface;
    s->kernarg = receive_user_data(a, 0, 2);
    mir_append(s->p, P_ENTRY, a->count, a->results, a->count);
    for (Table table = 0; table < TABLE_CONSTANTS; table++) {
        if (!(s->analysis->tables >> table & 1))
            continue;
        s->tables[table] = select_reloadable(s, s->kernarg, table_address_offset(table), 2);
        interface->kernarg_size = max_u32(interface->kernarg_size, table_address_offset(table) + sizeof(uint64_t));
    }
    select_preload_descriptors(s);
}

void select_prologue(Selector *s)
{
    Program *p = s->p;
    WordList globals = s->analysis->globals;
    Arrivals a;
    a.s = s;
    a.count = 0;
    a.local_ids = (Operand){0};
    for (uint32_t i = 0; i < ABI_USER_SGPRS; i++)
        p->entry.mappings[i] = MAPPING_NONE;
    if (interface_is_graphics(p->interface)) {
        p->entry.mappings[0] = MAPPING_GLOBAL_TABLE;
        p->entry.user_count = 1;
    }

    for (uint32_t i = 0; i < globals.count; i++)
        select_global(&a, globals.items[i], select_node(s, globals.items[i]));
    (interface_is_graphics(p->interface) ? enter_graphics : enter_kernel)(&a);

    for (uint32_t i = 0; i < globals.count; i++) {
        const Node *node = select_node(s, globals.items[i]);
        if (node->op == IR_LOAD)
            s->values[globals.items[i]] = select_load(s, globals.items[i]);
        else if (node->op == IR_DERIVATIVE)
            s->values[globals.items[i]] = select_derivative(s, node);
        else if (is_packed_id(s, node))
            s->values[globals.items[i]] = unpack_id(s, a.local_ids, node->imm - INPUT_LOCAL_ID_X);
    }
    if (s->analysis->tables >> TABLE_CONSTANTS & 1) {
        s->tables[TABLE_CONSTANTS] = mir_new_temp(p, BANK_SGPR, 2);
        EMIT(p, P_TABLES, 1, s->tables[TABLE_CONSTANTS]);
    }
}
