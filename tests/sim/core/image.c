/* Image instructions: what their address dwords mean, and which channels go to which registers. */
#include "tests/sim/core/sampler.h"
#include "tests/sim/core/units.h"

/* One lane's address components, taken in order. */
typedef struct {
    const Wave *wave;
    const Instruction *instruction;
    unsigned lane, halves_taken;
} Address;

static uint32_t take_halves(Address *address, unsigned count)
{
    unsigned first = address->halves_taken;
    const Operand *source = &address->instruction->sources[SOURCE_ADDRESS + first / 2];
    address->halves_taken += count;
    return sim_lanes(address->wave, source, 0)[address->lane] >> first % 2 * 16 & low_bits(16 * count);
}

static uint32_t take(Address *address)
{
    return take_halves(address, address->instruction->short_address ? 1 : 2);
}

static void take_floats(Address *address, float *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        values[i] = address->instruction->short_address ? sim_from_half(take(address)) : as_float(take(address));
}

/* For the parts that a16 does not shorten. */
static void take_whole_floats(Address *address, float *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        values[i] = as_float(take_halves(address, 2));
}

static Lookup take_lookup(Address *address, const Instruction *instruction, const Surface *surface)
{
    const DimShape *shape = &sim_dims[instruction->dim];
    uint32_t flags = instruction->op->flags, offsets = flags & HAS_OFFSET ? take_halves(address, 2) : 0;
    Lookup lookup = {.compares = flags & HAS_REFERENCE, .unnormalised = instruction->unnormalised};

    for (unsigned axis = 0; axis < 3; axis++)
        lookup.offsets[axis] = (int)sign_extend(offsets >> 8 * axis, 6);
    take_floats(address, &lookup.bias, (flags & HAS_BIAS) != 0);
    address->halves_taken += address->halves_taken % 2;
    take_whole_floats(address, &lookup.reference, lookup.compares);
    if (flags & HAS_GRADIENTS) {
        float along_x[3] = {0}, along_y[3] = {0};
        take_whole_floats(address, along_x, shape->axes);
        take_whole_floats(address, along_y, shape->axes);
        lookup.level = sim_level_of_detail(surface, along_x, along_y);
    }
    take_floats(address, lookup.at, shape->axes);
    take_floats(address, &lookup.layer, takes_layer(instruction->op, instruction->dim));
    take_floats(address, &lookup.level, (flags & HAS_LEVEL) != 0);
    take_floats(address, &lookup.min_level, (flags & HAS_MIN_LEVEL) != 0);
    return lookup;
}

/* The texture unit reads the quad's registers whatever EXEC says, and gives its four lanes one level. */
static float quad_level(const Wave *wave, const Instruction *instruction, const Surface *surface, unsigned lane)
{
    Lookup corners[3];
    for (unsigned i = 0; i < 3; i++) {
        Address address = {wave, instruction, (lane & ~3U) + i, 0};
        corners[i] = take_lookup(&address, instruction, surface);
    }
    return sim_quad_level_of_detail(surface, corners);
}

static TexelIndex take_index(Address *address, const Instruction *instruction)
{
    const DimShape *shape = &sim_dims[instruction->dim];
    TexelIndex index = {0};
    for (unsigned axis = 0; axis < shape->axes; axis++)
        index.at[axis] = take(address);
    index.layer = shape->layered ? take(address) : 0;
    index.sample = shape->multisampled ? take(address) : 0;
    index.level = instruction->op->flags & HAS_LEVEL ? take(address) : 0;
    return index;
}

/* The extents, then the layers (a cube's faces), and the levels last. No source says what the rest hold. */
static Texel query(Machine *machine, const Surface *surface, uint32_t level)
{
    const DimShape *shape = &sim_dims[surface->dim];
    Texel sizes;
    sim_fill_junk(machine, &sizes, sizeof sizes);

    for (unsigned axis = 0; axis < shape->axes; axis++)
        sizes.channels[axis] = level < surface->levels ? sim_extent(surface, level, axis) : 0;
    if (shape->layered)
        sizes.channels[shape->axes] = level < surface->levels ? surface->layers : 0;
    if (!shape->multisampled)
        sizes.channels[3] = surface->levels;
    return sizes;
}

/* A channel that dmask leaves out is stored as 0. */
static Texel data_of(const Wave *wave, const Instruction *instruction, const Format *format, unsigned lane)
{
    Texel given = {0}, texel = {0};
    sim_read_lane(wave, &instruction->sources[SOURCE_DATA], lane, given.channels);
    if (instruction->short_data)
        given = sim_lengthen(format, given);
    for (unsigned channel = 0, dword = 0; channel < 4; channel++)
        if (bit(instruction->dmask, channel))
            texel.channels[channel] = given.channels[dword++];
    return texel;
}

static Texel transfer(Wave *wave, const Instruction *instruction, const Surface *surface, Address *address)
{
    Action action = instruction->op->action;
    TexelIndex index = take_index(address, instruction);
    Texel texel = {0};

    if (action == DO_ATOMIC && (surface->format.channels != 1 || surface->format.size != 4))
        sim_fail(wave->machine, "an atomic needs a format of one 32-bit channel");
    if (sim_contains(surface, index)) {
        uint64_t at = sim_texel_address(surface, index);
        if (action == DO_LOAD)
            texel = sim_load_texel(wave, &surface->format, at);
        else if (action == DO_STORE)
            sim_store_texel(wave, &surface->format, at, data_of(wave, instruction, &surface->format, address->lane));
        else
            sim_atomic(wave, instruction, address->lane, sim_span(wave, at, 4), texel.channels);
    }
    return action == DO_LOAD ? sim_select_channels(&surface->format, surface->selects, texel) : texel;
}

static Texel run_lane(Wave *wave, const Instruction *instruction, const Surface *surface, unsigned lane)
{
    Action action = instruction->op->action;
    Address address = {wave, instruction, lane, 0};
    if (action == DO_QUERY)
        return query(wave->machine, surface, take(&address));
    if (instruction->sources[SOURCE_SCALAR].count == 0)
        return transfer(wave, instruction, surface, &address);

    const uint32_t *sampler = &wave->sgprs[instruction->sources[SOURCE_SCALAR].code];
    Lookup lookup = take_lookup(&address, instruction, surface);
    if (instruction->op->flags & FROM_QUAD)
        lookup.level = quad_level(wave, instruction, surface, lane);
    if (action == DO_QUERY_LEVEL)
        return sim_query_level(wave, surface, sampler, &lookup);
    if (action == DO_GATHER)
        return sim_gather(wave, surface, sampler, &lookup, __builtin_ctz(instruction->dmask));
    return sim_sample(wave, surface, sampler, &lookup);
}

/* Without a sampler, a cube is only an array of faces. */
static Dim plain_dim(const Instruction *instruction, Dim dim)
{
    return dim == DIM_CUBE && instruction->sources[SOURCE_SCALAR].count == 0 ? DIM_2D_ARRAY : dim;
}

/* An image that is no array serves as an array of one layer. */
static bool suits(Dim wanted, Dim described)
{
    static const Dim arrays[] = {[DIM_1D] = DIM_1D_ARRAY, [DIM_2D] = DIM_2D_ARRAY, [DIM_MSAA] = DIM_MSAA_ARRAY};
    return wanted == described || (!sim_dims[described].layered && described != DIM_3D && wanted == arrays[described]);
}

static void run_lanes(Wave *wave, const Instruction *instruction, const uint32_t *descriptor, Texel *packed)
{
    Surface surface = sim_surface(wave->machine, descriptor);
    if (!suits(plain_dim(instruction, instruction->dim), plain_dim(instruction, surface.dim)))
        sim_fail(wave->machine, "dim does not match the descriptor, which is %s", sim_dims[surface.dim].name);

    unsigned dmask = instruction->op->action == DO_GATHER ? 0xf : instruction->dmask;
    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (!bit(sim_exec(wave), lane))
            continue;
        Texel texel = run_lane(wave, instruction, &surface, lane);
        for (unsigned channel = 0, dword = 0; channel < 4; channel++)
            if (bit(dmask, channel))
                packed[lane].channels[dword++] = texel.channels[channel];
        if (instruction->short_data)
            packed[lane] = sim_shorten(&surface.format, packed[lane]);
    }
}

void sim_run_image(Wave *wave, const Instruction *instruction)
{
    const uint32_t *descriptor = &wave->sgprs[instruction->sources[SOURCE_BASE].code];
    uint64_t exec = sim_exec(wave);
    Texel packed[64] = {0};
    if (exec != 0 && !sim_is_null(descriptor, 8))
        run_lanes(wave, instruction, descriptor, packed);

    /* The result may replace coordinates that the quad's other lanes read. */
    for (unsigned lane = 0; lane < wave->size; lane++)
        if (bit(exec, lane))
            sim_write_lane(wave, &instruction->results[0], lane, packed[lane].channels);
}
