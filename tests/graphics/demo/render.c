/* render-ring PIPELINE.elf PICTURE.png: draws docs/examples/ring.* on the simulator, from their compiled bytes. */
#include <errno.h>
#include <math.h>
#include <png.h>
#include <string.h>

#include "tests/sim/sim.h"

enum { WIDTH = 640, HEIGHT = 300, SAMPLES = 4, COLUMNS = 54, ROWS = 24, TILE = 64, LEVELS = 7, MAX_ELF = 1 << 20 };

typedef struct {
    uint8_t rgba[4];
} Texel;

typedef struct {
    uint16_t vertices[ROWS + 1][COLUMNS + 1][2];
    uint32_t indices[ROWS][COLUMNS][6];
} Grid;

typedef struct {
    SimColour colours[WIDTH * HEIGHT * SAMPLES];
    float depths[WIDTH * HEIGHT * SAMPLES];
} Framebuffer;

static void make_grid(Grid *grid)
{
    static const uint32_t corners[] = {0, 1, COLUMNS + 1, 1, COLUMNS + 2, COLUMNS + 1};
    for (uint32_t y = 0; y <= ROWS; y++)
        for (uint32_t x = 0; x <= COLUMNS; x++) {
            grid->vertices[y][x][0] = (uint16_t)(UINT16_MAX * x / COLUMNS);
            grid->vertices[y][x][1] = (uint16_t)(UINT16_MAX * y / ROWS);
            for (unsigned i = 0; i < 6 && x < COLUMNS && y < ROWS; i++)
                grid->indices[y][x][i] = y * (COLUMNS + 1) + x + corners[i];
        }
}

/* Four tiles with joints between them, and then each smaller level. Returns the number of texels. */
static size_t make_tiles(Texel *texels)
{
    static const Texel shades[] = {{{6, 26, 48, 255}}, {{26, 84, 112, 255}}, {{90, 160, 175, 255}}};
    Texel *next = texels;
    for (unsigned y = 0; y < TILE; y++)
        for (unsigned x = 0; x < TILE; x++)
            *next++ = shades[x % (TILE / 2) == 0 || y % (TILE / 2) == 0 ? 2 : (x < TILE / 2) != (y < TILE / 2)];

    const Texel *larger = texels;
    for (size_t side = TILE; side > 1; larger += side * side, side /= 2)
        for (size_t y = 0; y < side; y += 2)
            for (size_t x = 0; x < side; x += 2, next++)
                for (unsigned i = 0; i < 4; i++) {
                    const Texel *at = larger + y * side + x;
                    next->rgba[i] = (at[0].rgba[i] + at[1].rgba[i] + at[side].rgba[i] + at[side + 1].rgba[i] + 2) / 4;
                }
    return (size_t)(next - texels);
}

static bool draw(const void *elf, size_t elf_size, Framebuffer *framebuffer, SimResult *result)
{
    static Grid grid;
    static Texel texels[2 * TILE * TILE];
    make_grid(&grid);
    for (size_t i = 0; i < WIDTH * HEIGHT * SAMPLES; i++) {
        framebuffer->colours[i] = (SimColour){.f = {0.02F, 0.03F, 0.06F, 1}};
        framebuffer->depths[i] = 1;
    }

    const float camera[] = {0, 2.6F, 5, (float)WIDTH / HEIGHT};
    SimResource tiles = {.type = SIM_COMBINED_IMAGE_SAMPLER,
                         .data = texels,
                         .size = make_tiles(texels) * sizeof(Texel),
                         .format = SIM_RGBA8,
                         .image = {SIM_2D, TILE, TILE, .levels = LEVELS}};
    SimVertexBuffer buffer = {0, grid.vertices, sizeof grid.vertices, .stride = sizeof grid.vertices[0][0]};
    SimAttribute attribute = {.format = "r16g16_unorm"};
    SimDraw scene = {
        .vertex_count = ROWS * COLUMNS * 6,
        .instance_count = 2,
        .indices = grid.indices[0][0],
        .vertex_buffers = &buffer,
        .vertex_buffer_count = 1,
        .attributes = &attribute,
        .attribute_count = 1,
        .width = WIDTH,
        .height = HEIGHT,
        .samples = SAMPLES,
        .targets = {framebuffer->colours},
        .depth = framebuffer->depths,
        .depth_test = SIM_LESS,
    };
    SimJob job = {
        elf,           elf_size, .resources = &tiles, .resource_count = 1, .push = camera, .push_size = sizeof camera,
        .draw = &scene};
    return sim_run(&job, result);
}

/* Averages each pixel's samples, and encodes the mean as sRGB. */
static void resolve(const Framebuffer *framebuffer, uint8_t *picture)
{
    for (size_t pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
        for (unsigned channel = 0; channel < 3; channel++) {
            double mean = 0;
            for (unsigned sample = 0; sample < SAMPLES; sample++)
                mean += fmin(fmax(framebuffer->colours[pixel * SAMPLES + sample].f[channel], 0), 1) / SAMPLES;
            *picture++ = (uint8_t)lround(255 * (mean <= 0.0031308 ? 12.92 * mean : 1.055 * pow(mean, 1 / 2.4) - 0.055));
        }
}

static int fail(const char *subject, const char *cause)
{
    fprintf(stderr, "render-ring: %s: %s\n", subject, cause);
    return 1;
}

int main(int argc, char **argv)
{
    static uint8_t elf[MAX_ELF], picture[WIDTH * HEIGHT * 3];
    static Framebuffer framebuffer;
    if (argc != 3) {
        fputs("Usage: render-ring PIPELINE.elf PICTURE.png\n", stderr);
        return 2;
    }
    FILE *file = fopen(argv[1], "rb");
    if (!file)
        return fail(argv[1], strerror(errno));
    size_t size = fread(elf, 1, sizeof elf, file);
    fclose(file);

    SimResult result;
    if (!draw(elf, size, &framebuffer, &result))
        return fail(argv[1], result.message);
    resolve(&framebuffer, picture);
    png_image image = {.version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_file(&image, argv[2], 0, picture, 0, NULL))
        return fail(argv[2], image.message);
    printf("Ran %llu wave instructions, and wrote %s\n", (unsigned long long)result.executed, argv[2]);
    return 0;
}
