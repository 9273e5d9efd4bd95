/* Which rows each encoding's opcode field selects. */
#include "tests/sim/isa/encodings.h"

#include "tests/sim/bits.h"

const EncodingRows sim_encodings[ENCODING_COUNT] = {
    [ENCODING_SOP1] = {"SOP1", {sim_sop1}},          [ENCODING_SOP2] = {"SOP2", {sim_sop2}},
    [ENCODING_SOPK] = {"SOPK", {sim_sopk}},          [ENCODING_SOPC] = {"SOPC", {sim_sopc}},
    [ENCODING_SOPP] = {"SOPP", {sim_sopp}},          [ENCODING_VOP] = {"VOP", {sim_vop, sim_vop16, sim_vop64}},
    [ENCODING_VOP3P] = {"VOP3P", {sim_vop3p}},       [ENCODING_VOPD] = {"VOPD", {sim_vop, sim_vop16}},
    [ENCODING_VINTERP] = {"VINTERP", {sim_vinterp}}, [ENCODING_LDSDIR] = {"LDSDIR", {sim_ldsdir}},
    [ENCODING_VINTRP] = {"VINTRP", {sim_vintrp}},    [ENCODING_EXP] = {"EXP", {sim_exp}},
    [ENCODING_SMEM] = {"SMEM", {sim_smem}},          [ENCODING_DS] = {"DS", {sim_ds}},
    [ENCODING_MUBUF] = {"MUBUF", {sim_vmem}},        [ENCODING_FLAT] = {"FLAT", {sim_vmem}},
    [ENCODING_MTBUF] = {"MTBUF", {sim_mtbuf}},       [ENCODING_MIMG] = {"MIMG", {sim_mimg}},
};

static const Opcode *find_row(Encoding encoding, unsigned code)
{
    const EncodingRows *rows = &sim_encodings[encoding];
    for (size_t table = 0; table < COUNT_OF(rows->tables) && rows->tables[table]; table++)
        for (const Opcode *op = rows->tables[table]; op->name; op++)
            if (op->code == code)
                return op;
    return NULL;
}

const Opcode *sim_find_opcode(Generation generation, Encoding encoding, unsigned code)
{
    if (generation == RDNA2)
        return find_row(encoding, code);
    unsigned shared = sim_to_rdna2(sim_renumberings[encoding], code);
    return find_row(encoding, shared == NO_CODE ? RDNA3_ONLY(code) : shared);
}
