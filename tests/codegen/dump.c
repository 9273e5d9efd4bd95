/* shaderd-dump: compiles in process, to look at either IR or to profile the compiler. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codegen/compile.h"

static const char usage[] =
    "usage: shaderd-dump [--emit ir|mir|asm|explain|object] [--wave 32|64] [--entry NAME] [--disable NAME]...\n"
    "                    [--target NAME] [--unfix HAZARD]... [--max-vgprs N] [--max-sgprs N] [--repeat N]\n"
    "                    SHADER.spv[+FRAGMENT.spv]...\n"
    "With --repeat, the validators are off and nothing is printed.\n";

static const char *emit_name(size_t index)
{
    static const char *const names[] = {"object", "asm", "ir", "mir", "explain", NULL};
    return names[index];
}

static unsigned index_of(const char *wanted, const char *(*name_at)(size_t))
{
    for (unsigned i = 0; name_at(i); i++)
        if (wanted && strcmp(name_at(i), wanted) == 0)
            return i;
    (void)fputs("shaderd-dump: the choices are:", stderr);
    for (unsigned i = 0; name_at(i); i++)
        (void)fprintf(stderr, " %s", name_at(i));
    (void)fputs("\n", stderr);
    exit(2);
}

static void *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *bytes = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
    if (!bytes || fread(bytes, 1, (size_t)length, file) != (size_t)length) {
        perror(path);
        exit(1);
    }
    (void)fclose(file);
    *size = (size_t)length;
    return bytes;
}

/* Returns the number of repeats. */
static unsigned long read_options(int argc, char **argv, CodegenRequest *request, CodegenStage *stage)
{
    static const struct option options[] = {
        {"emit", required_argument, NULL, 'e'},      {"wave", required_argument, NULL, 'w'},
        {"entry", required_argument, NULL, 'n'},     {"disable", required_argument, NULL, 'd'},
        {"max-vgprs", required_argument, NULL, 'v'}, {"max-sgprs", required_argument, NULL, 's'},
        {"repeat", required_argument, NULL, 'r'},    {"target", required_argument, NULL, 't'},
        {"unfix", required_argument, NULL, 'u'},     {0},
    };
    unsigned long repeats = 0;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        unsigned long number = optarg ? strtoul(optarg, NULL, 10) : 0;
        switch (option) {
        case 'e': request->emit = index_of(optarg, emit_name); break;
        case 'w': stage->wave = (unsigned)number; break;
        case 'n': stage->entry = optarg; break;
        case 'd': request->debug.disabled |= 1U << index_of(optarg, codegen_optimisation_name); break;
        case 'u': request->debug.unfixed |= 1U << index_of(optarg, codegen_hazard_name); break;
        case 't': request->target = optarg; break;
        case 'v': request->debug.max_vgprs = (uint16_t)number; break;
        case 's': request->debug.max_sgprs = (uint16_t)number; break;
        case 'r': repeats = number; break;
        default: optind = argc;
        }
    }
    if (optind == argc) {
        (void)fputs(usage, stderr);
        exit(2);
    }
    return repeats;
}

/* `paths` names a module, or two with a plus between them. */
static bool dump(Codegen *codegen, CodegenRequest request, CodegenStage options, char *paths, unsigned long repeats)
{
    char *plus = strchr(paths, '+');
    if (plus)
        *plus = '\0';
    CodegenStage stages[2] = {options, options};
    void *first = read_file(paths, &stages[0].spirv_size),
         *second = plus ? read_file(plus + 1, &stages[1].spirv_size) : NULL;
    stages[0].spirv = first;
    stages[1].spirv = second;
    request.stages = stages;
    request.stage_count = plus ? 2 : 1;

    CodegenResult result;
    for (unsigned long done = 1; codegen_compile(codegen, &request, &result) == CODEGEN_OK && done < repeats;)
        done++;
    if (result.status != CODEGEN_OK)
        (void)fprintf(stderr, "%s%s%s: %s\n", paths, plus ? "+" : "", plus ? plus + 1 : "", result.message);
    free(first);
    free(second);
    return result.status == CODEGEN_OK && (repeats || fwrite(result.data, 1, result.size, stdout) == result.size);
}

int main(int argc, char **argv)
{
    CodegenStage stage = {0};
    CodegenRequest request = {.target = codegen_target_name(0), .emit = CODEGEN_EMIT_ASM};
    unsigned long repeats = read_options(argc, argv, &request, &stage);
    request.debug.validate = repeats == 0;

    Codegen *codegen = codegen_create();
    int status = codegen == NULL;
    for (int i = optind; codegen && i < argc; i++)
        status |= !dump(codegen, request, stage, argv[i], repeats);
    codegen_destroy(codegen);
    return status;
}
