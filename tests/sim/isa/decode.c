/* Tells the encodings apart by their top bits. */
#include "tests/sim/isa/decoder.h"

/* The first row that matches, and that the generation has, wins. */
static const struct {
    unsigned width, prefix;
    void (*decode[GENERATION_COUNT])(Decoder *decoder, uint32_t word);
} encodings[] = {
    {1, 0x00, {sim_decode_short_vector, sim_decode_short_vector}},
    {2, 0x02, {sim_decode_scalar, sim_decode_scalar}},
    {6, 0x32, {sim_decode_vintrp, sim_decode_vopd}},
    {9, 0x198, {sim_decode_vop3p, sim_decode_vop3p}},
    {9, 0x19a, {NULL, sim_decode_vinterp}},
    {10, 0x338, {NULL, sim_decode_ldsdir}},
    {14, 0x3580, {sim_decode_long_vintrp, NULL}},
    {6, 0x35, {sim_decode_vop3, sim_decode_vop3}},
    {6, 0x36, {sim_decode_ds, sim_decode_ds}},
    {6, 0x37, {sim_decode_flat, sim_decode_flat}},
    {6, 0x38, {sim_decode_mubuf, sim_decode_mubuf}},
    {6, 0x3a, {sim_decode_mtbuf, sim_decode_mtbuf}},
    {6, 0x3c, {sim_decode_mimg, sim_decode_mimg}},
    {6, 0x3d, {sim_decode_smem, sim_decode_smem}},
    {6, 0x3e, {sim_decode_exp, sim_decode_exp}},
};

void sim_decode(Machine *machine, const uint8_t *bytes, size_t size, unsigned wave_size, Instruction *instruction)
{
    Generation generation = sim_features(machine)->generation;
    *instruction = (Instruction){0};
    Decoder decoder = {machine, &sim_dialects[generation], bytes, size, wave_size, .instruction = instruction};
    uint32_t word = sim_next_word(&decoder);

    size_t row = 0;
    while (word >> (32 - encodings[row].width) != encodings[row].prefix || !encodings[row].decode[generation])
        if (++row == COUNT_OF(encodings))
            sim_fail(machine, "unknown instruction 0x%08x", word);
    encodings[row].decode[generation](&decoder, word);
    sim_count_sources(instruction);
}
