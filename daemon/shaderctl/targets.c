/*
 * shaderctl targets.
 */
#include "codegen/compile.h"
#include "daemon/shaderctl/command.h"

#include <stdio.h>

enum { ALIASES_WIDTH = 20 };

/* Returns how many characters it printed. */
static int print_aliases(const CodegenChip *chip, const char *quote)
{
    int width = 0;
    for (size_t i = 0; chip->aliases[i]; i++)
        width += printf("%s%s%s%s", i ? ", " : "", quote, chip->aliases[i], quote);
    return width;
}

static void print_table(void)
{
    printf("%-9s%-12s%-*s%s\n", "TARGET", "GENERATION", ALIASES_WIDTH, "ALIASES", "PRODUCTS");
    const CodegenChip *chip;
    for (size_t i = 0; (chip = codegen_chip(i)); i++) {
        printf("%-9s%-12s", chip->name, chip->generation);
        int width = print_aliases(chip, "");
        printf("%*s%s\n", ALIASES_WIDTH - width, "", chip->products);
    }
}

static void print_json(void)
{
    const CodegenChip *chip;
    for (size_t i = 0; (chip = codegen_chip(i)); i++) {
        printf("%s{\"target\": \"%s\", \"generation\": \"%s\", \"aliases\": [", i ? ",\n " : "[", chip->name,
               chip->generation);
        print_aliases(chip, "\"");
        printf("], \"products\": \"%s\"}", chip->products);
    }
    puts("]");
}

bool command_targets(CommandLine *line, RpcError *error)
{
    (void)error;
    (line->json ? print_json : print_table)();
    return true;
}
