#include "codegen/machine/entry.h"

enum { KERNEL_SCRATCH_PAIR = 2, NGG_FIRST_USER_SGPR = 8 };

/* The bit of SPI_PS_INPUT_ENA for each of a pixel's inputs. */
static const uint8_t pixel_fields[INPUT_COUNT - INPUT_PERSPECTIVE] = {0, 0, 1, 1, 2, 2, 3,  3,  3,  4,  4,  5,
                                                                      5, 6, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

static bool sets_up_scratch(const Program *p)
{
    return p->interface->scratch_size && p->features->needs_scratch_setup;
}

/* For the erratum. LLVM counts a kernel's workgroup ids too, and LLPC pads a pixel stage's user data alone. */
static uint32_t least_user_sgprs(const Program *p)
{
    enum { ERRATUM_SGPRS = 16, GROUP_IDS = 7 << INPUT_GROUP_ID_X };
    if (!p->features->has_entry_erratum || p->interface->wave != 32 || p->interface->stage == CODEGEN_VERTEX ||
        !context_fixes(p->context, HAZARD_ENTRY_SGPRS))
        return 0;
    return ERRATUM_SGPRS - (uint32_t)__builtin_popcountll(p->entry.inputs & GROUP_IDS);
}

uint32_t entry_user_sgprs(const Program *p)
{
    uint32_t for_scratch = !interface_is_graphics(p->interface) && sets_up_scratch(p) ? 2 : 0;
    return max_u32(p->entry.user_count + for_scratch, least_user_sgprs(p));
}

static uint32_t first_user_sgpr(const Program *p)
{
    return p->interface->stage == CODEGEN_VERTEX ? NGG_FIRST_USER_SGPR : 0;
}

/* The hardware hangs without some barycentrics, and needs perspective ones to give w. */
uint32_t entry_pixel_fields(const Program *p)
{
    enum { AT_CENTRE = 1 << 1, PERSPECTIVE = 0xF, BARYCENTRICS = 0x7F };
    uint32_t fields = 0;
    for (uint64_t left = p->entry.inputs >> INPUT_PERSPECTIVE; left; left &= left - 1)
        fields |= 1U << pixel_fields[__builtin_ctzll(left)];
    return fields & (entry_has(p, INPUT_POSITION + 3) ? PERSPECTIVE : BARYCENTRICS) ? fields : fields | AT_CENTRE;
}

static uint32_t pixel_vgprs_before(const Program *p, StageInput input)
{
    uint32_t fields = entry_pixel_fields(p), count = 0;
    for (StageInput earlier = INPUT_PERSPECTIVE; earlier < input; earlier++)
        count += fields >> pixel_fields[earlier - INPUT_PERSPECTIVE] & 1;
    return count;
}

uint32_t entry_input_register(const Program *p, StageInput input)
{
    static const uint16_t of_ngg[INPUT_COUNT] = {
        [INPUT_GROUP_COUNTS] = 2,
        [INPUT_WAVE_COUNTS] = 3,
        [INPUT_SCRATCH_OFFSET] = 5,
        [INPUT_RING_OFFSET] = 5,
        [INPUT_PRIMITIVE] = REGISTER_VGPR,
        [INPUT_VERTEX_ID] = REGISTER_VGPR + 5,
        [INPUT_INSTANCE_ID] = REGISTER_VGPR + 8,
    };
    if (p->interface->stage == CODEGEN_VERTEX)
        return of_ngg[input];
    if (p->interface->stage == CODEGEN_FRAGMENT && input_is_per_lane(input))
        return REGISTER_VGPR + pixel_vgprs_before(p, input);
    if (p->interface->stage == CODEGEN_FRAGMENT)
        return entry_user_sgprs(p) + (input > INPUT_PRIMITIVE_MASK) +
               (input > INPUT_PROVOKING_VERTICES && entry_has(p, INPUT_PROVOKING_VERTICES));
    if (input_is_per_lane(input))
        return REGISTER_VGPR + (p->features->packs_local_ids ? 0 : input - INPUT_LOCAL_ID_X);
    return entry_user_sgprs(p) + (uint32_t)__builtin_popcountll(p->entry.inputs & ((1ULL << input) - 1));
}

uint32_t entry_register(const Program *p, unsigned index)
{
    uint32_t source = p->entry.sources[index];
    return source < INPUT_COUNT ? entry_input_register(p, source) : first_user_sgpr(p) + source - INPUT_COUNT;
}

/* Two SGPRs that are free at entry. A kernel's hold the address already. */
static uint32_t scratch_pair(const Program *p)
{
    if (p->interface->stage == CODEGEN_FRAGMENT)
        return align_up(entry_input_register(p, INPUT_SCRATCH_OFFSET) + 1, 2);
    return p->interface->stage == CODEGEN_VERTEX ? 0 : KERNEL_SCRATCH_PAIR;
}

uint32_t entry_register_count(const Program *p, Bank bank)
{
    CodegenStageKind stage = p->interface->stage;
    if (bank == BANK_VGPR && stage == CODEGEN_VERTEX)
        return entry_input_register(p, entry_has(p, INPUT_INSTANCE_ID) ? INPUT_INSTANCE_ID : INPUT_VERTEX_ID) + 1 -
               REGISTER_VGPR;
    if (bank == BANK_VGPR)
        return stage == CODEGEN_FRAGMENT ? pixel_vgprs_before(p, INPUT_COUNT) : 0;
    if (stage == CODEGEN_VERTEX)
        return NGG_FIRST_USER_SGPR + entry_user_sgprs(p);
    uint32_t before_offset = entry_input_register(p, INPUT_SCRATCH_OFFSET);
    return sets_up_scratch(p) ? max_u32(before_offset + 1, scratch_pair(p) + 2) : before_offset;
}

void entry_set_up_scratch(Program *p)
{
    enum { ADDRESS_HIGH_BITS = 0xFFFF };
    if (!sets_up_scratch(p))
        return;
    Operand base = mir_register(scratch_pair(p), 2), low = mir_dword(base, 0), high = mir_dword(base, 1);
    if (interface_is_graphics(p->interface)) {
        EMIT(p, S_GETPC_B64, 1, base);
        EMIT(p, S_MOV_B32, 1, low, mir_register(first_user_sgpr(p), 1));
        EMIT(p, S_LOAD_DWORDX2, 1, base, base, (Operand){0});
        EMIT(p, S_AND_B32, 1, high, high, mir_constant(ADDRESS_HIGH_BITS));
    }
    mir_add_to_pair(p, base, mir_register(entry_input_register(p, INPUT_SCRATCH_OFFSET), 1), mir_constant(0));
    EMIT(p, S_SETREG_B32, 0, low)->imm = HWREG_FLAT_SCRATCH_LO;
    EMIT(p, S_SETREG_B32, 0, high)->imm = HWREG_FLAT_SCRATCH_HI;
}
