/*
 * The machine IR: real instructions and a few pseudo-instructions, in one array, in their final order.
 *
 * Until registers are allocated it is SSA, except that an instruction may *update* a temporary in place. There are two
 * control-flow graphs. The wave follows the branches, and SGPRs live on its graph. A lane follows the uniform branches
 * and the P_LANES edges, and VGPRs live on that one: the two arms of a divergent if may share a VGPR.
 */
#ifndef CODEGEN_MACHINE_MIR_H
#define CODEGEN_MACHINE_MIR_H

#include "codegen/rdna/isa.h"
#include "codegen/support/text.h"

typedef enum {
    BANK_SGPR,
    BANK_VGPR,
    BANK_ALL_LANES, /* VGPRs of their own, for code that writes inactive lanes */
    BANK_COUNT,
} Bank;

/* What the widest instructions need. */
enum { LEAST_VGPRS = 16, LEAST_SGPRS = 24 };

typedef enum { OPERAND_NONE, OPERAND_TEMP, OPERAND_CONSTANT, OPERAND_REGISTER, OPERAND_UNDEF } OperandKind;

typedef enum {
    OPERAND_DIES = 1,    /* nothing reads the temporary afterwards, short of a loop's next round */
    OPERAND_UPDATES = 2, /* a definition that also reads */
    OPERAND_NEG = 4,     /* these two only until selection moves them to the instruction */
    OPERAND_ABS = 8,
} OperandFlag;

/* Small fields are bit-fields, here and in other hot records: C lets a store of a uint8_t change anything at all. */
typedef struct {
    uint32_t value; /* a temporary, the bits of a constant, or a register's number */
    unsigned kind : 8, flags : 8;
    unsigned size : 8, offset : 8; /* in dwords, within the temporary */
} Operand;

typedef enum {
    INST_GLUED = 1 << 0,     /* nothing may come between it and the next, which reads its SCC or exec */
    INST_WAVE_ONLY = 1 << 1, /* a branch that no lane takes */
    INST_SHORT = 1 << 2,     /* the 32-bit encoding of a vector instruction */
    INST_CLAMP = 1 << 3,
    INST_DPP = 1 << 4, /* imm: the control; `mask`: the rows to write */
    INST_GLC = 1 << 5,
    INST_DLC = 1 << 6,
    INST_INDEXED = 1 << 7,         /* a buffer address that counts texels */
    INST_TO_TABLES = 1 << 8,       /* its literal is to be the distance from here to the constant tables */
    INST_TO_LABEL = 1 << 9,        /* or to the label in imm */
    INST_DONE = 1 << 10,           /* the last export of its kind */
    INST_PACKED = 1 << 11,         /* an export of 16-bit pairs */
    INST_HELPERS = 1 << 12,        /* it reads its operands in helper lanes */
    INST_SUBGROUP = 1 << 13,       /* its result depends on which lanes are active */
    INST_WHOLE_QUADS = 1 << 14,    /* it runs in StrictWQM */
    INST_DUAL = 1 << 15,           /* it and the next are the halves of one VOPD instruction */
    INST_READS_INACTIVE = 1 << 16, /* DPP whose source lane may be off */
    INST_BORROWS_LANES = 1 << 17,  /* in whole quads, but only the values of live lanes matter */
    INST_INVARIANT = 1 << 18,      /* a load of memory that nothing writes meanwhile */
    INST_PARTS = 1 << 19,          /* SDWA */
    INST_TIMES_2 = 1 << 20,        /* the result is scaled: by 2, by 4, or with both by a half */
    INST_TIMES_4 = 1 << 21,
    INST_ORDERED = 1 << 22, /* a load of shared memory that other waves may write meanwhile */
    INST_SCALED = INST_TIMES_2 | INST_TIMES_4,
} InstFlag;

/* Which lanes are on. wqm.c explains them. */
typedef enum { MODE_ANY, MODE_EXACT, MODE_WQM, MODE_STRICT_WQM, MODE_STRICT_WWM } Mode;

typedef struct {
    uint16_t op;
    unsigned def_count : 8, source_count : 8;
    uint32_t flags;
    uint32_t imm;              /* a label, offset, condition or image dimension */
    unsigned neg : 8, abs : 8; /* a bit for each source */
    unsigned mask : 8;         /* of image channels, or of DPP rows */
    unsigned mode : 8; /* that it runs in or switches to; MODE_ANY keeps the one before, and a program starts Exact */
    Operand *operands; /* definitions, then sources */
} Inst;

typedef struct {
    unsigned bank : 8, size : 8;
    bool is_loop_phi, never_spills;
    unsigned partner_offset : 8;
    uint16_t reg;
    uint32_t def;     /* the defining instruction's index, during selection */
    uint32_t partner; /* a phi or tuple whose register it would like to share */

    /* Where a scalar load can fetch it again, if `base` is not 0. */
    struct {
        uint32_t base, offset;
    } source;
} Temp;

typedef LIST(Inst) InstList;

/* What the spiller meant by an instruction, which is known by its operands' address. */
typedef enum { SPILL_ACCESS, SPILL_PHI_MOVE, SPILL_PHI } SpillRole;
typedef struct {
    const Operand *operands;
    uint32_t temp;
    SpillRole role;
} SpillNote;

/* The target of lanes that are not there. */
enum { NO_LABEL = 0 };

/* Holds the place of a literal that the encoder fills in. */
enum { UNRESOLVED_OFFSET = INT32_MAX };

enum { MAX_ENTRY_VALUES = INPUT_COUNT + ABI_USER_SGPRS };

/* What a wave starts with. */
typedef struct {
    uint64_t inputs; /* a bit for each StageInput */
    uint32_t mappings[ABI_USER_SGPRS], user_count;
    uint32_t least_loaded;             /* byte of the kernarg segment */
    uint8_t sources[MAX_ENTRY_VALUES]; /* of P_ENTRY's results: an input, or INPUT_COUNT plus a user SGPR */
} Entry;

/* Temporary 0 means none. */
typedef struct {
    Context *context;
    const Target *target;
    const Features *features;
    Interface *interface;
    unsigned mask_size : 8;

    InstList code, spare_code;
    LIST(Temp) temps;
    uint32_t label_count;
    Entry entry;
    bool has_lane_modes, demotes, writes_memory;

    uint32_t limits[BANK_COUNT], used[BANK_COUNT];
    uint32_t most_vgprs;  /* of all kinds */
    uint32_t free_vgprs;  /* so many cost no occupancy */
    uint32_t spill_lanes; /* that hold SGPRs */
    LIST(SpillNote) spill_notes;
    LIST(struct Note) notes; /* a hash table (notes.c) */

    WordList words; /* once encoded */
    uint32_t padding_words;
} Program;

void mir_start(Program *p, Context *context, const Target *target, Interface *interface);

/* Raises narrow limits, so that registers which are fixed at entry leave enough for the widest instruction. */
void mir_leave_room(Program *p, uint32_t sgprs, uint32_t vgprs);

static inline Temp *mir_temp(const Program *p, uint32_t temp)
{
    return &p->temps.items[temp];
}

static inline Operand *mir_sources(const Inst *inst)
{
    return inst->operands + inst->def_count;
}

static inline unsigned mir_operand_count(const Inst *inst)
{
    return inst->def_count + inst->source_count;
}

/* The operands from here on are read: the sources, and before them the one result of an update. */
static inline Operand *mir_first_read(const Inst *inst)
{
    return inst->def_count && inst->operands[0].flags & OPERAND_UPDATES ? inst->operands : mir_sources(inst);
}

static inline Operand *mir_operands_end(const Inst *inst)
{
    return inst->operands + mir_operand_count(inst);
}

static inline Operand mir_constant(uint32_t bits)
{
    return (Operand){.value = bits, .kind = OPERAND_CONSTANT, .size = 1};
}

static inline Operand mir_register(uint32_t number, uint8_t size)
{
    return (Operand){.value = number, .kind = OPERAND_REGISTER, .size = size};
}

static inline Operand mir_exec(const Program *p)
{
    return mir_register(REGISTER_EXEC, p->mask_size);
}

static inline Operand mir_no_lanes(const Program *p)
{
    return (Operand){.kind = OPERAND_CONSTANT, .size = p->mask_size};
}

static inline Operand mir_all_lanes(const Program *p)
{
    return (Operand){.value = UINT32_MAX, .kind = OPERAND_CONSTANT, .size = p->mask_size};
}

static inline Operand mir_whole(const Program *p, uint32_t temp)
{
    return (Operand){.value = temp, .kind = OPERAND_TEMP, .size = mir_temp(p, temp)->size};
}

static inline Operand mir_dword(Operand whole, uint32_t index)
{
    if (whole.kind == OPERAND_REGISTER)
        whole.value += index;
    else if (whole.kind == OPERAND_TEMP)
        whole.offset += index;
    whole.size = 1;
    return whole;
}

static inline Operand mir_updated(Operand operand)
{
    operand.flags |= OPERAND_UPDATES;
    return operand;
}

static inline Operand mir_new_temp(Program *p, Bank bank, uint32_t size)
{
    LIST_PUSH(p->context, p->temps, (Temp){.bank = bank, .size = (uint8_t)size});
    return (Operand){.value = p->temps.count - 1, .kind = OPERAND_TEMP, .size = (uint8_t)size};
}

static inline bool mir_is_vgpr(const Program *p, Operand operand)
{
    if (operand.kind == OPERAND_TEMP)
        return mir_temp(p, operand.value)->bank != BANK_SGPR;
    return operand.kind == OPERAND_REGISTER && operand.value >= REGISTER_VGPR;
}

/* Once registers are allocated. */
static inline bool mir_names_vgpr(Operand operand)
{
    return operand.kind == OPERAND_REGISTER && operand.value >= REGISTER_VGPR;
}

static inline bool mir_is_literal(Operand operand)
{
    return operand.kind == OPERAND_CONSTANT && isa_constant_code(operand.value) == REGISTER_LITERAL;
}

static inline bool mir_is_register(Operand operand, uint32_t number)
{
    return operand.kind == OPERAND_REGISTER && operand.value == number;
}

static inline bool mir_same(Operand a, Operand b)
{
    return a.kind == b.kind && a.value == b.value && a.offset == b.offset;
}

/* Whether operand `index` reads a temporary. */
static inline bool mir_reads(const Inst *inst, unsigned index)
{
    Operand operand = inst->operands[index];
    return operand.kind == OPERAND_TEMP && (index >= inst->def_count || operand.flags & OPERAND_UPDATES);
}

static inline bool mir_sets_exec(const Inst *inst)
{
    return isa_has(inst->op, ISA_SETS_EXEC) || (inst->def_count && mir_is_register(inst->operands[0], REGISTER_EXEC));
}

static inline bool mir_reads_exec(const Inst *inst)
{
    for (unsigned i = 0; i < inst->source_count; i++)
        if (mir_is_register(mir_sources(inst)[i], REGISTER_EXEC))
            return true;
    return false;
}

/* The operands before this one are written. */
static inline unsigned mir_written_count(const Inst *inst)
{
    return inst->op == V_SWAP_B32 ? 2 : inst->def_count;
}

/* Whether it waits for the results of all vector instructions before it. */
static inline bool mir_drains_vector_unit(const Inst *inst)
{
    if (inst->op == S_WAITCNT_DEPCTR)
        return !(inst->imm & DEPENDENCY_VECTOR_VGPR);
    return inst->op == LDS_PARAM_LOAD ? inst->mask == 0 : isa_format(inst->op) > FORMAT_SMEM;
}

/* Whether an export's exec says which pixels survive. */
static inline bool mir_ends_pixels(const Inst *inst)
{
    return inst->flags & INST_DONE && inst->imm < EXPORT_TO_POSITION;
}

/* Which source a 32-bit encoding puts in the field that holds only VGPRs. */
static inline unsigned mir_vgpr_source(const Inst *inst)
{
    return inst->op == V_FMAMK_F32 ? 2 : 1;
}

/* The form of a _b32 instruction that fits a lane mask. */
static inline Opcode mir_mask_op(const Program *p, Opcode op)
{
    return op + p->mask_size - 1;
}

/* Appends an instruction to `p->code`. The pointer is good until the next. */
static inline Inst *mir_append(Program *p, Opcode op, unsigned def_count, const Operand *operands, unsigned count)
{
    Operand *copy = NEW(p->context, Operand, count);
    for (unsigned i = 0; i < count; i++)
        copy[i] = operands[i];
    LIST_PUSH(p->context, p->code,
              (Inst){.op = op, .def_count = def_count, .source_count = count - def_count, .operands = copy});
    return &LIST_LAST(p->code);
}

/* C does not order the operands' evaluation, so at most one of them may emit code or make a temporary. */
#define EMIT(p, op, def_count, ...) \
    mir_append(p, op, def_count, (Operand[]){__VA_ARGS__}, sizeof((Operand[]){__VA_ARGS__}) / sizeof(Operand))

static inline Inst *mir_append_bare(Program *p, Opcode op, uint32_t imm)
{
    Inst *inst = mir_append(p, op, 0, NULL, 0);
    inst->imm = imm;
    return inst;
}

/* Appends an instruction with all the fields of `form` but its operands. */
static inline void mir_append_like(Program *p, Inst form, unsigned def_count, const Operand *operands)
{
    Inst *inst = mir_append(p, form.op, def_count, operands, def_count + form.source_count);
    form.def_count = inst->def_count;
    form.operands = inst->operands;
    *inst = form;
}

void mir_append_all(Program *p, const Inst *first, const Inst *end);

/* Appends the last export of a pixel wave that has nothing to export. */
void mir_export_nothing(Program *p);

/* Appends a 64-bit addition to a pair of SGPRs. */
void mir_add_to_pair(Program *p, Operand pair, Operand low, Operand high);

/* Takes the code out of the program, for a pass that appends it anew. It lasts until the next call. */
InstList mir_take_code(Program *p);

/* How many SGPRs and literals a vector instruction with these sources reads. */
unsigned mir_constant_bus_use(const Program *p, const Operand *sources, unsigned count);

/* The most VGPRs that allow as many waves as `needed` do. */
uint32_t mir_vgprs_at_no_cost(const Program *p, uint32_t needed);

/* The VGPRs of all kinds that the program needs. */
uint32_t mir_vgpr_count(const Program *p);

/* In LLVM's syntax, once no temporary or pseudo-instruction is left. */
void mir_print(const Program *p, Text *text);

/* One line of that. Returns the instruction after those in it. */
const Inst *mir_print_line(const Program *p, const Inst *inst, Text *text);

/* Fails with CODEGEN_INTERNAL if the code breaks a rule of this file or of the hardware's encodings. */
void mir_validate(const Program *p);

#endif
