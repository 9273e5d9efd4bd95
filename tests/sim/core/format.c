/* The formats that a job can name. */
#include "tests/sim/core/format.h"

static const Format formats[] = {
    {20, 1, 4, NUMBER_INTEGER},  {21, 1, 4, NUMBER_INTEGER},  {22, 1, 4, NUMBER_FLOAT},  {56, 4, 4, NUMBER_UNORM},
    {75, 4, 16, NUMBER_INTEGER}, {76, 4, 16, NUMBER_INTEGER}, {77, 4, 16, NUMBER_FLOAT},
};

const Format *sim_format(Machine *machine, unsigned code)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].code == code)
            return &formats[i];
    sim_fail(machine, "the descriptor has format %u, which is not modelled", code);
}

Texel sim_load_texel(Wave *wave, const Format *format, uint64_t address)
{
    uint8_t bytes[sizeof(Texel)];
    sim_load(wave, sim_span(wave, address, format->size), bytes);

    Texel texel = {0};
    for (unsigned i = 0; i < format->channels; i++)
        texel.channels[i] = format->number == NUMBER_UNORM ? as_bits((float)bytes[i] / 255) : load_word(bytes + 4 * i);
    return texel;
}

void sim_store_texel(Wave *wave, const Format *format, uint64_t address, Texel texel)
{
    uint8_t bytes[sizeof(Texel)];
    memcpy(bytes, &texel, sizeof texel);
    for (unsigned i = 0; format->number == NUMBER_UNORM && i < format->channels; i++)
        bytes[i] = (uint8_t)sim_to_normalised(as_float(texel.channels[i]), 0, 255);
    sim_store(wave, sim_span(wave, address, format->size), bytes);
}

Texel sim_select_channels(const Format *format, uint32_t selects, Texel texel)
{
    enum { SELECT_ONE = 1, SELECT_X = 4 };
    uint32_t one = format->number == NUMBER_INTEGER ? 1 : as_bits(1);

    Texel selected;
    for (unsigned i = 0; i < 4; i++) {
        unsigned select = field(selects, 3 * i + 2, 3 * i);
        selected.channels[i] = select >= SELECT_X ? texel.channels[select - SELECT_X] : select == SELECT_ONE ? one : 0;
    }
    return selected;
}
