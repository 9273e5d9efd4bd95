/* Reads the choice of a mutant. SHADERD_DIFFERENCES may name a file of MOST_MUTANTS bytes that gets the notes. */
#include "tests/mutation/mutant.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static unsigned char unread_notes[MOST_MUTANTS];

int mutant_chosen = -1;
unsigned char *mutant_differs = unread_notes;

__attribute__((constructor)) static void read_environment(void)
{
    const char *chosen = getenv("SHADERD_MUTANT"), *path = getenv("SHADERD_DIFFERENCES");
    if (chosen)
        mutant_chosen = (int)strtol(chosen, NULL, 10);
    if (!path)
        return;
    int file = open(path, O_RDWR);
    mutant_differs = mmap(NULL, MOST_MUTANTS, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mutant_differs == MAP_FAILED)
        abort();
    close(file);
}
