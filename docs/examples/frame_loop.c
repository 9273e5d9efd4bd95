/*
 * A frame loop that never waits for a shader. It asks for a level's shaders in the background, a few in each frame, and
 * makes one urgent when it is first needed. Until that one is ready, a game would draw with a stand-in.
 *
 *     cc frame_loop.c $(pkg-config --cflags --libs shaderd) -o frame-loop
 *     ./frame-loop [-s ADDRESS] [-t TARGET] SHADER.spv...
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <shaderd.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { FRAME_US = 4000, SUBMITS_A_FRAME = 16 };

typedef struct {
    const char *path;
    void *spirv;
    size_t size;
    uint64_t id;
    ShaderdResult *result;
} Shader;

typedef struct {
    ShaderdClient *client;
    const char *target;
    Shader *shaders;
    size_t count, submitted, needed, finished, failed;
    double worst_submit_us, worst_poll_us;
} Game;

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void note_time(double *worst, double start)
{
    double time = now_us() - start;
    *worst = time > *worst ? time : *worst;
}

static _Noreturn void die(const char *what)
{
    perror(what);
    exit(1);
}

static Shader read_shader(const char *path)
{
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *spirv = size >= 0 ? malloc((size_t)size + 1) : NULL;
    if (!spirv || fseek(file, 0, SEEK_SET) != 0 || fread(spirv, 1, (size_t)size, file) != (size_t)size)
        die(path);
    fclose(file);
    return (Shader){.path = path, .spirv = spirv, .size = (size_t)size};
}

static void submit(Game *game, Shader *shader)
{
    ShaderdStage stage = {.struct_size = sizeof stage, .spirv = shader->spirv, .spirv_size = shader->size};
    ShaderdRequest request = {.struct_size = sizeof request,
                              .target = game->target,
                              .stages = &stage,
                              .stage_count = 1,
                              .user = shader,
                              .priority = SHADERD_BACKGROUND,
                              .flags = SHADERD_BORROW_MODULES};

    double start = now_us();
    shader->id = shaderd_submit(game->client, &request);
    note_time(&game->worst_submit_us, start);
    if (!shader->id)
        die("shaderd_submit");
}

/* A game would copy program->code to the GPU here. */
static void collect(Game *game)
{
    for (;;) {
        double start = now_us();
        ShaderdResult *result = shaderd_poll(game->client);
        note_time(&game->worst_poll_us, start);
        if (!result)
            return;

        Shader *shader = result->user;
        shader->result = result;
        game->finished++;
        if (result->status != SHADERD_OK) {
            fprintf(stderr, "%s: %s\n", shader->path, result->message);
            game->failed++;
        }
    }
}

static void run_frame(Game *game)
{
    for (int i = 0; i < SUBMITS_A_FRAME && game->submitted < game->count; i++)
        submit(game, &game->shaders[game->submitted++]);
    collect(game);

    /* The player walks on, and sees one more material. */
    if (game->needed < game->submitted) {
        const Shader *shader = &game->shaders[game->needed++];
        if (!shader->result)
            shaderd_promote(game->client, shader->id);
    }
    usleep(FRAME_US);
}

int main(int argc, char **argv)
{
    ShaderdOptions options = {.struct_size = sizeof options};
    Game game = {0};
    for (int flag; (flag = getopt(argc, argv, "s:t:")) != -1;) {
        if (flag == '?')
            return 2;
        *(flag == 's' ? &options.server : &game.target) = optarg;
    }
    if (!game.target && !(game.target = shaderd_find_target(NULL)))
        game.target = "gfx1030";

    game.count = (size_t)(argc - optind);
    if (!(game.shaders = calloc(game.count + 1, sizeof *game.shaders)))
        die("calloc");
    for (size_t i = 0; i < game.count; i++)
        game.shaders[i] = read_shader(argv[(size_t)optind + i]);
    if (!(game.client = shaderd_open(&options)))
        die("shaderd_open");

    size_t frames = 0, code_bytes = 0;
    for (; game.finished < game.count; frames++)
        run_frame(&game);
    shaderd_close(game.client);

    for (const Shader *shader = game.shaders; shader < game.shaders + game.count; shader++) {
        code_bytes += shader->result->program ? shader->result->program->code_size : 0;
        shaderd_free(shader->result);
        free(shader->spirv);
    }
    free(game.shaders);
    printf("%zu shaders for %s, %zu bytes of code, in %zu frames; worst submit %.1f us, worst poll %.1f us\n",
           game.count - game.failed, game.target, code_bytes, frames, game.worst_submit_us, game.worst_poll_us);
    return game.failed > 0;
}
