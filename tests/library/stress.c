/*
 * library-stress [KILLS [REQUESTS]]: threads share one client for every kind of call, while its daemon is killed again
 * and again. Each request must get one result, with the bytes that an undisturbed daemon gave.
 *
 * A plain program, since Criterion cannot run under ThreadSanitizer.
 */
#include "tests/library/fixture.h"

#include <dirent.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VARIANTS = 200, SUBMITTERS = 3, POLLERS = 2, MOST_UNFINISHED = 600, RESULTS_A_LIFE = 50 };

typedef struct {
    unsigned variant;
    ShaderdStatus excuse; /* what it may end as, instead of succeeding */
} Ticket;

static ShaderdClient *client;
static ShaderdStage module;
static ShaderdResult *references[VARIANTS];
static atomic_ulong submitted, finished, succeeded, compiled;
static atomic_bool stop_submitting, stop_polling;

static ShaderdRequest request_for(unsigned variant, ShaderdStage *stage, ShaderdSpec *spec)
{
    *spec = (ShaderdSpec){.id = 0, .size = 4, .bits = 100 + variant};
    *stage = module;
    stage->specs = spec;
    stage->spec_count = 1;
    return fixture_request(stage, 1);
}

/* A second result for a ticket would free it twice. */
static void check(ShaderdResult *result)
{
    Ticket *ticket = result->user;
    const ShaderdResult *reference = references[ticket->variant];

    if (result->status == SHADERD_OK) {
        REQUIRE(result->size == reference->size && memcmp(result->data, reference->data, result->size) == 0);
        compiled += strcmp(result->source, "compiled") == 0;
        succeeded++;
    } else if (result->status != ticket->excuse) {
        fprintf(stderr, "status %d: %s\n", result->status, result->message);
        abort();
    }
    free(ticket);
    shaderd_free(result);
    finished++;
}

static void submit_one(unsigned *seed)
{
    ShaderdStage stage;
    ShaderdSpec spec;
    Ticket *ticket = malloc(sizeof *ticket);
    REQUIRE(ticket);
    *ticket = (Ticket){.variant = (unsigned)rand_r(seed) % VARIANTS};
    ShaderdRequest request = request_for(ticket->variant, &stage, &spec);
    request.user = ticket;
    request.priority = (ShaderdPriority)(rand_r(seed) % 3);
    request.flags = (rand_r(seed) % 8 ? 0 : SHADERD_NO_CACHE) | (rand_r(seed) % 2 ? 0 : SHADERD_BORROW_MODULES);

    submitted++;
    switch (rand_r(seed) % 16) {
    case 0: check(shaderd_compile(client, &request)); break;
    case 1: REQUIRE(shaderd_promote(client, shaderd_submit(client, &request))); break;
    case 2:
        ticket->excuse = SHADERD_CANCELLED;
        REQUIRE(shaderd_cancel(client, shaderd_submit(client, &request)));
        break;
    case 3:
        ticket->excuse = SHADERD_DEADLINE;
        request.deadline_ms = 1 + (unsigned)rand_r(seed) % 20;
        REQUIRE(shaderd_submit(client, &request));
        break;
    default: REQUIRE(shaderd_submit(client, &request));
    }
}

static void *run_submitter(void *seed)
{
    while (!stop_submitting)
        if (finished + MOST_UNFINISHED > submitted)
            submit_one(seed);
        else
            usleep(1000);
    return NULL;
}

static void *run_poller(void *unused)
{
    while (!stop_polling) {
        poll(&(struct pollfd){.fd = shaderd_descriptor(client), .events = POLLIN}, 1, 20);
        for (ShaderdResult *result; (result = shaderd_poll(client));)
            check(result);
    }
    return unused;
}

static void wait_for(const atomic_ulong *counter, unsigned long goal)
{
    for (unsigned long seen = 0, idle_ms = 0; *counter < goal; usleep(1000)) {
        idle_ms = *counter == seen ? idle_ms + 1 : 0;
        seen = *counter;
        REQUIRE(idle_ms < PATIENCE_MS);
    }
}

static void print_footprint(void)
{
    long pages = 0, descriptors = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(file && folder && fscanf(file, "%*d %ld", &pages) == 1);
    while (readdir(folder))
        descriptors++;
    fclose(file);
    closedir(folder);
    printf("%lu results: %ld KiB resident, %ld descriptors\n", finished, pages * (sysconf(_SC_PAGESIZE) >> 10),
           descriptors - 4);
}

static void compile_references(void)
{
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        ShaderdStage stage;
        ShaderdSpec spec;
        ShaderdRequest request = request_for(variant, &stage, &spec);
        request.flags = SHADERD_NO_CACHE;
        references[variant] = shaderd_compile(client, &request);
        REQUIRE(references[variant]->status == SHADERD_OK);
    }
}

/* Closes clients at every stage of starting the user's daemon, with work unfinished. */
static void open_and_close(void)
{
    ShaderdRequest request = fixture_request(&module, 1);
    for (unsigned round = 0; round < 8; round++) {
        ShaderdClient *brief = shaderd_open(NULL);
        REQUIRE(brief && shaderd_submit(brief, &request));
        if (round % 4 == 3)
            shaderd_free(fixture_next_result(brief));
        usleep(round * 1000);
        shaderd_close(brief);
    }
}

int main(int argc, char **argv)
{
    unsigned long kills = argc > 1 ? strtoul(argv[1], NULL, 10) : 10;
    unsigned long requests = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
    pthread_t threads[SUBMITTERS + POLLERS];
    unsigned seeds[SUBMITTERS + POLLERS];

    fixture_set_up();
    module = fixture_stage("service_specs");
    fixture_start_daemon();
    client = fixture_open();
    compile_references();
    for (unsigned i = 0; i < SUBMITTERS + POLLERS; i++) {
        seeds[i] = i;
        REQUIRE(pthread_create(&threads[i], NULL, i < SUBMITTERS ? run_submitter : run_poller, &seeds[i]) == 0);
    }

    for (unsigned long i = 0; i < kills; i++) {
        wait_for(&succeeded, succeeded + RESULTS_A_LIFE + i * 37 % MOST_UNFINISHED);
        fixture_stop_daemon(SIGKILL);
        fixture_start_daemon();
    }
    for (unsigned long quarter = 1; quarter <= 4 && requests > 0; quarter++) {
        wait_for(&finished, requests / 4 * quarter);
        print_footprint();
    }

    stop_submitting = true;
    for (unsigned i = 0; i < SUBMITTERS + POLLERS; i++) {
        if (i == SUBMITTERS) {
            wait_for(&finished, submitted);
            stop_polling = true;
        }
        pthread_join(threads[i], NULL);
    }
    REQUIRE(finished == submitted && !shaderd_poll(client));
    shaderd_close(client);
    open_and_close();

    for (unsigned variant = 0; variant < VARIANTS; variant++)
        shaderd_free(references[variant]);
    fixture_tear_down();
    printf("%lu kills; %lu requests: %lu right, of which %lu compiled, and the rest cancelled or late as they asked\n",
           kills, submitted, succeeded, compiled);
    return 0;
}
