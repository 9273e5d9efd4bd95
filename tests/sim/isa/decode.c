/* Tells the encodings of gfx10.3 apart by their top bits. */
#include "tests/sim/isa/decoder.h"

static const struct {
    unsigned width, prefix;
    void (*decode)(Decoder *decoder, uint32_t word);
} encodings[] = {
    {1, 0x00, sim_decode_short_vector}, {2, 0x02, sim_decode_scalar}, {14, 0x3580, sim_decode_long_vintrp},
    {6, 0x35, sim_decode_vop3},         {6, 0x32, sim_decode_vintrp}, {6, 0x36, sim_decode_ds},
    {6, 0x37, sim_decode_flat},         {6, 0x38, sim_decode_mubuf},  {6, 0x3a, sim_decode_mtbuf},
    {6, 0x3c, sim_decode_mimg},         {6, 0x3d, sim_decode_smem},   {6, 0x3e, sim_decode_exp},
    {9, 0x198, sim_decode_vop3p},
};

void sim_decode(Machine *machine, const uint8_t *bytes, size_t size, unsigned wave_size, Instruction *instruction)
{
    *instruction = (Instruction){0};
    Decoder decoder = {
        .machine = machine, .bytes = bytes, .size = size, .wave_size = wave_size, .instruction = instruction};
    uint32_t word = sim_next_word(&decoder);

    size_t row = 0;
    while (word >> (32 - encodings[row].width) != encodings[row].prefix)
        if (++row == COUNT_OF(encodings))
            sim_fail(machine, "unknown instruction 0x%08x", word);
    encodings[row].decode(&decoder, word);

    for (unsigned i = 0; i < MAX_SOURCES; i++)
        if (instruction->sources[i].count > 0)
            instruction->source_count = i + 1;
}
