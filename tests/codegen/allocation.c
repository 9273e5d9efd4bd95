/* The allocation checker must catch seeded corruptions of real allocations, and small programs that break one rule. */
#include <stdlib.h>

#include "codegen/machine/passes.h"
#include "codegen/machine/registers.h"
#include "codegen/select/select.h"
#include "codegen/spirv/spirv.h"
#include "tests/codegen/fixture.h"
#include "tests/shaders/harness/tools.h"

/* Loops in loops, divergent exits, a swap of phis, tuples, samples between stores, a demotion and a reduction. */
static const char busy_shader[] =
    "#version 450\n"
    "#extension GL_EXT_demote_to_helper_invocation : require\n"
    "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
    "layout(location = 0) in vec4 given;\n"
    "layout(location = 0) out vec4 colour;\n"
    "layout(push_constant) uniform Push { uint n, m; };\n"
    "layout(binding = 0) uniform sampler2D image;\n"
    "layout(binding = 1) buffer Data { uint count; vec4 v[]; };\n"
    "layout(binding = 2) uniform Table { uvec4 t[12]; };\n"
    "void main() {\n"
    "    vec4 kept[6]; uvec4 scalars[12];\n"
    "    for (int i = 0; i < 6; i++) kept[i] = texture(image, given.xy * float(i + 1));\n"
    "    for (int i = 0; i < 12; i++) scalars[i] = t[i] * n;\n"
    "    vec4 a = given, b = interpolateAtOffset(given, given.zw);\n"
    "    uint x = n, y = m, ticket = atomicAdd(count, 1);\n"
    "    for (uint i = 0; i < n; i++) {\n"
    "        for (uint k = 0; k < m; k++) {\n"
    "            vec4 c = a; a = b; b = c;\n"
    "            if (a.x > kept[0].y) break;\n"
    "            if (b.y < 0) v[k + ticket] = a; else b += kept[1];\n"
    "        }\n"
    "        uint z = x; x = y; y = z;\n"
    "        if (a.z > 9) demote;\n"
    "        for (int k = 0; k < 6; k++) a += texture(image, b.xy + kept[k].zw) * float(x);\n"
    "        if (a.w > 3) b.x += subgroupAdd(a.y); else b.y = dFdx(a.x);\n"
    "    }\n"
    "    for (int i = 0; i < 12; i++) a *= vec4(scalars[i] + y);\n"
    "    colour = a + texture(image, b.zw + float(ticket)) + kept[2] * kept[3] + kept[4] * kept[5];\n"
    "}\n";

typedef struct {
    PipelineState state;
    Stage stage;
    Program p;
} Compiled;

static const char *check_error(const Program *p)
{
    jmp_buf outer;
    memcpy(outer, p->context->escape, sizeof outer);
    p->context->result->message[0] = '\0';
    if (!setjmp(p->context->escape))
        check_allocation(p);
    memcpy(p->context->escape, outer, sizeof outer);
    return p->context->result->message;
}

/* The passes of compile.c, up to allocation. */
static Program *select_code(Builder *b, Compiled *c, Bytes module, unsigned wave, bool spills)
{
    Context *context = b->context;
    fixture_restart(b);
    context->limits.nesting = 64;
    context->debug = (CodegenDebug){.validate = true, .max_vgprs = spills, .max_sgprs = spills};
    CodegenStage request = {.spirv = module.data, .spirv_size = module.size, .wave = wave, .kind = CODEGEN_FRAGMENT};
    state_reduce(context, &(CodegenState){0}, 1 << CODEGEN_FRAGMENT, &c->state);
    spirv_translate(context, &request, &c->stage, 1, &c->state);
    export_fragment(&c->stage);
    analyse_demand(&c->stage.shader, &c->stage.analysis);
    analyse_demanded_bits(&c->stage.shader, &c->stage.analysis);
    analyse_load_groups(&c->stage.shader, &c->stage.analysis);
    link_attributes(&c->stage);
    analyse_uniformity(&c->stage.shader, &c->stage.analysis, true);
    mir_start(&c->p, context, target_named("gfx1030"), &c->stage.interface);
    select_program(&c->stage.shader, &c->stage.analysis, false, &c->p);
    Usage usage = sweep_dead_code(&c->p);
    schedule_code(&c->p, &usage);
    choose_lane_modes(&c->p);
    return &c->p;
}

static Program *allocate(Builder *b, Compiled *c, Bytes module, unsigned wave, bool spills)
{
    select_code(b, c, module, wave, spills);
    cr_assert(assign_registers(&c->p));
    cr_assert(spills == (c->p.spill_lanes > 0) && spills == (c->stage.interface.scratch_size > 0));
    cr_assert_str_empty(check_error(&c->p));
    return &c->p;
}

/* Among them is the exec that a reduction saves, which the instruction glued to its definition reads. */
IR_TEST(allocation, every_value_survives_being_spilled)
{
    Bytes module = tools_compile_stage(busy_shader, ".frag", "vulkan1.1");
    for (unsigned wave = 32; wave <= 64; wave *= 2) {
        Compiled c;
        Program *p = select_code(b, &c, module, wave, false);
        spill_temps(p, BANK_SGPR, 0);
        spill_temps(p, BANK_VGPR, 0);
        cr_assert(assign_registers(p));
        cr_assert_str_empty(check_error(p));
    }
    free(module.data);
}

/* The spilled temporary that an instruction stores or reloads, or 0. */
static uint32_t spilled_by(const Program *p, const Inst *inst)
{
    bool may_spill = inst->op == P_SPILL || inst->op == P_RELOAD || isa_format(inst->op) == FORMAT_SCRATCH;
    for (uint32_t i = 0; may_spill && i < p->spill_notes.count; i++)
        if (p->spill_notes.items[i].operands == inst->operands)
            return p->spill_notes.items[i].temp;
    return 0;
}

/* The oracle runs the code along one random path, and keeps the name of what is in each register and slot. */
enum { SLOTS = 1024, MOST_TEMPS = 8192, MOST_LABELS = 256 };

typedef struct {
    const Program *p;
    bool is_lane, has_gone_wrong;
    uint32_t holder[REGISTER_END + SLOTS];
    uint32_t written_at[MOST_TEMPS]; /* 0 if this round of the loop has not yet written it */
} Trip;

static void touch(Trip *trip, uint32_t temp, uint32_t first, uint32_t size, uint32_t at, bool writes)
{
    if ((mir_temp(trip->p, temp)->bank == BANK_VGPR) != trip->is_lane)
        return;
    for (uint32_t place = first; place < first + size; place++) {
        trip->has_gone_wrong |= !writes && trip->written_at[temp] && trip->holder[place] != temp;
        trip->holder[place] = writes ? temp : trip->holder[place];
    }
    if (writes && !trip->written_at[temp])
        trip->written_at[temp] = at + 1;
}

static void touch_operands(Trip *trip, uint32_t at, bool writes)
{
    const Program *p = trip->p;
    const Inst *inst = &p->code.items[at];
    for (unsigned i = 0; i < mir_operand_count(inst); i++) {
        Operand operand = inst->operands[i];
        if (operand.kind == OPERAND_TEMP && (writes ? i < inst->def_count : mir_reads(inst, i)))
            touch(trip, operand.value, mir_temp(p, operand.value)->reg + operand.offset, operand.size, at,
                  writes && inst->op != P_PHI);
    }
    uint32_t spilled = spilled_by(p, inst);
    if (spilled && writes == !inst->def_count)
        touch(trip, spilled, REGISTER_END + inst->imm / (trip->is_lane ? 4 : 1), mir_temp(p, spilled)->size, at,
              writes);
    if (writes && inst->op == P_PHI_MOVE)
        touch(trip, inst->imm, mir_temp(p, inst->imm)->reg, inst->operands[0].size, at, true);
}

static bool takes_jump(const Inst *inst, bool is_lane)
{
    if (inst->op == P_LANES_GO || inst->op == P_LANES_MAY_GO)
        return is_lane && (inst->op == P_LANES_GO || random_below(2));
    if (is_lane && inst->flags & INST_WAVE_ONLY)
        return false;
    return inst->op == S_BRANCH || inst->op == P_REPEAT || (isa_is_branch(inst->op) && random_below(3) == 0);
}

static bool goes_wrong(const Program *p, bool is_lane)
{
    const Inst *code = p->code.items;
    uint32_t label_at[MOST_LABELS];
    cr_assert(p->temps.count <= MOST_TEMPS && p->label_count <= MOST_LABELS);
    for (uint32_t at = 0; at < p->code.count; at++)
        if (code[at].op == P_LABEL || code[at].op == P_LOOP)
            label_at[code[at].imm] = at;

    Trip trip = {.p = p, .is_lane = is_lane};
    for (uint32_t at = 0, end; code[at].op != S_ENDPGM; at = end) {
        for (end = at + 1; code[at].op == P_PHI_MOVE && code[end].op == P_PHI_MOVE;)
            end++;
        bool is_early = isa_has(code[at].op, ISA_WRITES_EARLY);
        for (int half = 0; half < 2; half++)
            for (uint32_t i = at; i < end; i++)
                touch_operands(&trip, i, half != is_early);
        if (!takes_jump(&code[at], is_lane))
            continue;
        end = label_at[code[at].imm];
        for (uint32_t temp = 0; temp < p->temps.count && end < at; temp++)
            trip.written_at[temp] *= trip.written_at[temp] <= end;
    }
    return trip.has_gone_wrong;
}

static bool some_path_goes_wrong(const Program *p, Bank bank)
{
    for (int tries = 0; tries < 12; tries++)
        if (goes_wrong(p, bank == BANK_VGPR))
            return true;
    return false;
}

static const Inst *random_inst(const Program *p)
{
    return &p->code.items[1 + random_below(p->code.count - 1)];
}

/* Each of these damages the program, and returns the bank that it touched, or BANK_COUNT if it found no way. */
static Bank move_a_temporary(Program *p)
{
    const Inst *inst = random_inst(p);
    if (!inst->def_count || inst->operands[0].kind != OPERAND_TEMP)
        return BANK_COUNT;
    static const uint32_t firsts[] = {0, REGISTER_VGPR, REGISTER_ALL_LANES};
    Temp *temp = mir_temp(p, inst->operands[0].value);
    temp->reg = (uint16_t)(firsts[temp->bank] + random_below(p->used[temp->bank] - temp->size + 1));
    return temp->bank;
}

static Bank move_a_slot(Program *p)
{
    uint32_t temp = spilled_by(p, random_inst(p));
    if (!temp)
        return BANK_COUNT;
    Bank bank = mir_temp(p, temp)->bank;
    uint32_t scale = bank == BANK_VGPR ? 4 : 1,
             slots = bank == BANK_VGPR ? p->interface->scratch_size / 4 : p->spill_lanes;
    uint32_t imm = scale * random_below(slots - mir_temp(p, temp)->size + 1);
    for (Inst *inst = p->code.items; inst < p->code.items + p->code.count; inst++)
        if (spilled_by(p, inst) == temp)
            inst->imm = imm;
    return bank;
}

static void mutate(Builder *b, Bank (*damage)(Program *p), bool spills)
{
    enum { MUTANTS = 150 };
    Bytes module = tools_compile_stage(busy_shader, ".frag", "vulkan1.1");
    unsigned harmful = 0, accepted = 0;
    for (unsigned mutant = 0; mutant < MUTANTS; mutant++) {
        Compiled c;
        Program *p = allocate(b, &c, module, mutant % 2 ? 64 : 32, spills);
        cr_assert(mutant > 1 || !(some_path_goes_wrong(p, BANK_VGPR) || some_path_goes_wrong(p, BANK_SGPR)));
        Bank bank = BANK_COUNT;
        while (bank == BANK_COUNT)
            bank = damage(p);
        bool is_harmful = some_path_goes_wrong(p, bank), is_accepted = !*check_error(p);
        cr_assert(!(is_harmful && is_accepted), "mutant %u got through", mutant);
        harmful += is_harmful;
        accepted += is_accepted;
    }

    /* Refusing everything would be no good. The rest go wrong on paths that the oracle did not happen to take. */
    cr_assert(harmful > MUTANTS / 3 && accepted > 0 && harmful + accepted > MUTANTS * 9 / 10, "%u harmful, %u accepted",
              harmful, accepted);
    free(module.data);
}

IR_TEST(allocation, catches_a_temporary_in_another_s_register)
{
    mutate(b, move_a_temporary, false);
}

IR_TEST(allocation, catches_it_among_spills_too)
{
    mutate(b, move_a_temporary, true);
}

IR_TEST(allocation, catches_a_spill_in_another_s_slot)
{
    mutate(b, move_a_slot, true);
}

/* The instruction that writes one of the VGPRs or the slot that `reader` reads, or else `reader`. */
static uint32_t random_producer(const Program *p, uint32_t reader)
{
    const Inst *code = p->code.items, *inst = &code[reader];
    uint32_t temp = inst->def_count ? spilled_by(p, inst) : 0;
    Operand source = inst->source_count ? mir_sources(inst)[random_below(inst->source_count)] : (Operand){0};
    if (!temp && source.kind == OPERAND_TEMP && mir_temp(p, source.value)->bank == BANK_VGPR)
        temp = source.value;
    for (uint32_t at = 1; temp && at < p->code.count; at++)
        if (code[at].def_count ? code[at].op != P_PHI && mir_same(code[at].operands[0], mir_whole(p, temp))
                               : (code[at].op == P_PHI_MOVE ? code[at].imm : spilled_by(p, &code[at])) == temp)
            return at;
    return reader;
}

static void run_in_exact(Program *p, uint32_t victim)
{
    InstList old = mir_take_code(p);
    Mode mode = MODE_EXACT;
    for (uint32_t at = 0; at < old.count; at++) {
        mode = old.items[at].mode ? old.items[at].mode : mode;
        if (at == victim)
            EMIT(p, mir_mask_op(p, S_MOV_B32), 1, mir_exec(p), mir_all_lanes(p))->mode = old.items[at].mode =
                MODE_EXACT;
        LIST_PUSH(p->context, p->code, old.items[at]);
        if (at == victim)
            EMIT(p, mir_mask_op(p, S_MOV_B32), 1, mir_exec(p), mir_all_lanes(p))->mode = mode;
    }
}

IR_TEST(allocation, catches_exact_code_behind_a_sample_or_a_derivative)
{
    Bytes module = tools_compile_stage(busy_shader, ".frag", "vulkan1.1");
    unsigned stores = 0, reloads = 0;
    for (unsigned mutant = 0; mutant < 150; mutant++) {
        Compiled c;
        Program *p = allocate(b, &c, module, 32, true);
        const Inst *code = p->code.items;
        uint32_t at = 0;
        while (!(code[at].flags & INST_HELPERS))
            at = random_below(p->code.count);

        /* Behind the conversion lies the atomic's result, which helper lanes are not owed. */
        for (uint32_t steps = random_below(16); steps && code[at].op != V_CVT_F32_U32; steps--)
            at = random_producer(p, at);
        stores += spilled_by(p, &code[at]) && !code[at].def_count;
        reloads += spilled_by(p, &code[at]) && code[at].def_count;
        run_in_exact(p, at);
        cr_assert_str_not_empty(check_error(p), "mutant %u got through, with %s", mutant,
                                isa_instructions[code[at].op].mnemonic);
    }
    cr_assert(stores && reloads);
    free(module.data);
}

/* Small programs */

enum { V0 = REGISTER_VGPR, V1, V2, V3, V4, V5 };

static void start(Builder *b, Program *p)
{
    fixture_start_program(b, p, 32);
    p->used[BANK_SGPR] = p->used[BANK_VGPR] = 8;
    p->used[BANK_ALL_LANES] = 1;
    p->has_lane_modes = true;
    mir_append_bare(p, P_ENTRY, 0);
}

static Operand temp_in(Program *p, uint32_t reg, uint32_t size)
{
    Operand temp = mir_new_temp(p,
                                reg >= V0                   ? BANK_VGPR
                                : reg >= REGISTER_ALL_LANES ? BANK_ALL_LANES
                                                            : BANK_SGPR,
                                size);
    mir_temp(p, temp.value)->reg = (uint16_t)reg;
    return temp;
}

static Operand write_in(Program *p, uint32_t reg, uint32_t size)
{
    Operand temp = temp_in(p, reg, size);
    EMIT(p, reg < REGISTER_ALL_LANES ? S_MOV_B32 : V_MOV_B32, 1, temp, mir_constant(0));
    return temp;
}

static void use(Program *p, Operand operand)
{
    EMIT(p, V_CMP_U32, 1, mir_register(REGISTER_NULL, 1), operand, operand);
}

static void switch_to(Program *p, Mode mode)
{
    EMIT(p, S_MOV_B32, 1, mir_exec(p), mir_all_lanes(p))->mode = mode;
}

/* `held` is kept for the second arm of a divergent if, while the first writes `reg` in the mode. */
static void build_arms(Program *p, uint32_t held_reg, uint32_t reg, Mode mode)
{
    uint32_t second = p->label_count++, end = p->label_count++;
    Operand held = write_in(p, held_reg, 1);
    mir_append_bare(p, P_LANES_MAY_GO, second);
    switch_to(p, mode);
    write_in(p, reg, 1);
    switch_to(p, MODE_EXACT);
    mir_append_bare(p, P_LANES_GO, end);
    mir_append_bare(p, P_LABEL, second);
    use(p, held);
    mir_append_bare(p, P_LABEL, end);
}

/* A loop writes `reg` after its exit. Lanes that leave take `held` with them, which each round makes or not. */
static void build_loop(Program *p, uint32_t reg, Mode mode, bool is_remade)
{
    uint32_t header = p->label_count++, end = p->label_count++;
    Operand held = write_in(p, V0, 1);
    mir_append_bare(p, P_LOOP, header);
    held = is_remade ? write_in(p, V0, 1) : held;
    mir_append_bare(p, P_LANES_MAY_GO, end);
    switch_to(p, mode);
    write_in(p, reg, 1);
    switch_to(p, MODE_EXACT);
    mir_append_bare(p, P_REPEAT, header);
    mir_append_bare(p, P_LABEL, end);
    use(p, held);
}

/* Two pairs in v[0:1] and v[2:3] move to phis. Something may come between the moves, or after them. */
static void build_phis(Program *p, uint32_t first, uint32_t second, bool is_split, uint32_t intruder)
{
    Operand x = write_in(p, V0, 2), y = write_in(p, V2, 2), phis[] = {temp_in(p, first, 2), temp_in(p, second, 2)};
    EMIT(p, P_PHI_MOVE, 0, x)->imm = phis[0].value;
    if (is_split)
        mir_append_bare(p, P_FENCE, 0);
    EMIT(p, P_PHI_MOVE, 0, y)->imm = phis[1].value;
    write_in(p, intruder, 1);
    mir_append_bare(p, P_LABEL, p->label_count++);
    for (int i = 0; i < 2; i++)
        EMIT(p, P_PHI, 1, phis[i]);
    for (int i = 0; i < 2; i++)
        use(p, phis[i]);
}

static void build_pair(Program *p, Opcode op, uint32_t result_reg)
{
    Operand pair = write_in(p, V0, 2), result = temp_in(p, result_reg, 1);
    EMIT(p, op, 1, result, mir_dword(pair, 0), mir_dword(pair, 1));
}

static void build_input(Program *p, uint32_t reg)
{
    p->code.count = 0;
    p->entry.sources[0] = INPUT_LOCAL_ID_Y;
    EMIT(p, P_ENTRY, 1, temp_in(p, reg, 1));
}

static void build_store(Program *p, Mode mode)
{
    Operand data = write_in(p, V0, 1);
    switch_to(p, mode);
    EMIT(p, BUFFER_STORE_DWORD, 0, (Operand){0}, mir_register(4, 4), data);
}

static void build_all_lanes(Program *p, Mode mode, Opcode op)
{
    Operand source = write_in(p, V0, 1), result = temp_in(p, REGISTER_ALL_LANES, 1);
    switch_to(p, mode);
    EMIT(p, op, 1, result, mir_constant(0), source, mir_register(0, 1));
}

#define EXPECT_VERDICT(build, fault)                                                                                 \
    do {                                                                                                             \
        Program program, *p = &program;                                                                              \
        start(b, p);                                                                                                 \
        (build);                                                                                                     \
        mir_append_bare(p, S_ENDPGM, 0);                                                                             \
        const char *error = check_error(p);                                                                          \
        cr_expect(*(fault) ? strstr(error, fault) != NULL : !*error, "%s: wanted \"%s\", got \"%s\"", #build, fault, \
                  error);                                                                                            \
    } while (0)

IR_TEST(allocation, lets_arms_share_a_vgpr_but_not_an_sgpr_or_with_strict_code)
{
    EXPECT_VERDICT(build_arms(p, V0, V0, MODE_EXACT), "");
    EXPECT_VERDICT(build_arms(p, 5, 5, MODE_EXACT), "in s5, which is overwritten by instruction 4");
    EXPECT_VERDICT(build_arms(p, V0, V1, MODE_STRICT_WQM), "");
    EXPECT_VERDICT(build_arms(p, V0, V0, MODE_STRICT_WQM), "in v0, which is overwritten in inactive lanes");
    EXPECT_VERDICT(build_arms(p, V0, V0, MODE_STRICT_WWM), "in v0, which is overwritten in inactive lanes");
}

IR_TEST(allocation, follows_back_edges)
{
    EXPECT_VERDICT(build_loop(p, V1, MODE_EXACT, false), "");
    EXPECT_VERDICT(build_loop(p, V0, MODE_EXACT, false), "in v0, which is overwritten by");
    EXPECT_VERDICT(build_loop(p, V0, MODE_EXACT, true), "");
    EXPECT_VERDICT(build_loop(p, V0, MODE_STRICT_WWM, true), "overwritten in inactive lanes");
}

IR_TEST(allocation, takes_the_moves_of_wide_phis_as_one_copy)
{
    EXPECT_VERDICT(build_phis(p, V2, V0, false, V4), "");
    EXPECT_VERDICT(build_phis(p, V2, V0, true, V4), "in v2, which is overwritten");
    EXPECT_VERDICT(build_phis(p, V2, V0, false, V3), "in v3, which is overwritten");
    EXPECT_VERDICT(build_phis(p, V1, V0, false, V4), "in v1, which is overwritten");
}

IR_TEST(allocation, knows_early_writes_inputs_and_counts)
{
    EXPECT_VERDICT(build_pair(p, V_ADD_F32, V1), "");
    EXPECT_VERDICT(build_pair(p, V_INTERPOLATE, V2), "");
    EXPECT_VERDICT(build_pair(p, V_INTERPOLATE, V1), "in v1, which is overwritten");
    EXPECT_VERDICT(build_input(p, V1), "");
    EXPECT_VERDICT(build_input(p, V0), "where the hardware puts it");
    EXPECT_VERDICT(write_in(p, V5, 3), "");
    EXPECT_VERDICT(write_in(p, V5, 4), "within its bank's count");
    EXPECT_VERDICT(use(p, temp_in(p, V0, 1)), "nothing has written");
}

IR_TEST(allocation, knows_what_each_mode_allows)
{
    EXPECT_VERDICT(build_store(p, MODE_EXACT), "");
    EXPECT_VERDICT(build_store(p, MODE_WQM), "only live lanes write memory");
    EXPECT_VERDICT(build_all_lanes(p, MODE_STRICT_WWM, V_CNDMASK_B32), "");
    EXPECT_VERDICT(build_all_lanes(p, MODE_EXACT, V_CNDMASK_B32), "written in all lanes");
    EXPECT_VERDICT(build_all_lanes(p, MODE_STRICT_WWM, V_FMA_F32), "reads only what all lanes hold");
}
