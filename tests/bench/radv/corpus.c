/* Reads the corpus's tables into a list of pipelines. */
#include <stdlib.h>
#include <string.h>

#include "tests/bench/radv/peer.h"

/* Splits the next line of a table in place; false at its end. */
static bool next_row(char **table, char **fields, size_t count)
{
    char *line = strsep(table, "\n");
    if (!line || !*line)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(fields[i] = strsep(&line, "\t")))
            peer_die("the row of %s has too few columns", fields[0]);
    return true;
}

static Module find_module(const Module *modules, size_t count, const char *path)
{
    for (size_t i = 0; i < count; i++)
        if (!strcmp(modules[i].path, path))
            return modules[i];
    peer_die("%s is in pairs.tsv but not in manifest.tsv", path);
}

static void add_job(Job **jobs, size_t *count, Job job)
{
    *jobs = peer_need(reallocarray(*jobs, *count + 1, sizeof job));
    (*jobs)[(*count)++] = job;
}

Job *corpus_read(const Options *options, size_t *job_count)
{
    Module *modules = NULL;
    Job *jobs = NULL;
    size_t count = 0, size;
    char *row[3];

    *job_count = 0;
    char *table = peer_read_file(options->corpus, "manifest.tsv", &size);
    strsep(&table, "\n");
    while (next_row(&table, row, 3)) {
        Module module = {row[0], row[1], row[2]};
        modules = peer_need(reallocarray(modules, count + 1, sizeof module));
        modules[count++] = module;
        if (!strcmp(module.stage, "comp"))
            add_job(&jobs, job_count, (Job){peer_text("%s", module.path), 1, {module}});
    }

    table = peer_read_file(options->corpus, "pairs.tsv", &size);
    strsep(&table, "\n");
    while (next_row(&table, row, 2)) {
        Job job = {peer_text("%s+%s", row[0], row[1]),
                   2,
                   {find_module(modules, count, row[0]), find_module(modules, count, row[1])}};
        add_job(&jobs, job_count, job);
    }
    free(modules);
    return jobs;
}
