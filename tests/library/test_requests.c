/*
 * Requests to a real daemon, and starting one.
 */
#include "tests/library/expect.h"

#include <dirent.h>
#include <errno.h>
#include <openssl/sha.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static ShaderdClient *client;
static ShaderdStage stage;
static ShaderdRequest request;

static void prepare(void)
{
    fixture_set_up();
    stage = fixture_stage("service_specs");
    request = fixture_request(&stage, 1);
}

static void serve(void)
{
    prepare();
    fixture_start_daemon();
    client = fixture_open();
}

static void tear_down(void)
{
    shaderd_close(client);
    fixture_tear_down();
}

TestSuite(requests, .init = serve, .fini = tear_down);
TestSuite(starting, .init = prepare, .fini = tear_down);

static void expect_compile(ShaderdStatus status, const char *text)
{
    expect_status(shaderd_compile(client, &request), status, text);
}

Test(requests, a_result_is_the_same_by_either_call_by_digest_and_by_key)
{
    ShaderdResult *first = expect_success(shaderd_compile(client, &request)), *later[3];
    cr_assert(strcmp(first->source, "compiled") == 0 && first->compile_us > 0 && !*first->message);

    request.user = &stage;
    uint64_t id = shaderd_submit(client, &request);
    later[0] = fixture_next_result(client);
    cr_assert(later[0]->id == id && later[0]->user == &stage);
    cr_assert(!shaderd_poll(client) && poll(&(struct pollfd){shaderd_descriptor(client), POLLIN, 0}, 1, 0) == 0);

    uint8_t digest[SHADERD_DIGEST_SIZE];
    stage.digest = SHA256(stage.spirv, stage.spirv_size, digest);
    stage.spirv = NULL;
    later[1] = shaderd_compile(client, &request);
    digest[0] ^= 1;
    expect_compile(SHADERD_MISSING_MODULE, "");

    request = (ShaderdRequest){.struct_size = sizeof request, .key = first->key};
    later[2] = shaderd_compile(client, &request);
    request.key = digest;
    expect_compile(SHADERD_NOT_FOUND, "");

    for (size_t i = 0; i < 3; i++) {
        cr_assert(expect_success(later[i])->program && strcmp(later[i]->source, "memory") == 0);
        cr_assert(later[i]->size == first->size && memcmp(later[i]->data, first->data, first->size) == 0);
        shaderd_free(later[i]);
    }
    shaderd_free(first);
}

Test(requests, each_field_reaches_the_compiler)
{
    stage.wave = 64;
    stage.entry = "main";
    stage.kind = SHADERD_COMPUTE;
    stage.specs = &(ShaderdSpec){.id = 4, .size = 4, .bits = 24};
    stage.spec_count = 1;
    request.target = "navi33";
    request.flags = SHADERD_POINTER_BUFFERS | SHADERD_NO_CACHE;
    request.state = "{\"sets\": [{\"set\": 0, \"bindings\": [{\"binding\": 0, \"type\": \"storage_buffer\"}, "
                    "{\"binding\": 5, \"type\": \"sampler\", \"samplers\": [{}]}]}]}";

    for (int round = 0; round < 2; round++) {
        ShaderdResult *result = expect_success(shaderd_compile(client, &request));
        const ShaderdProgram *program = result->program;
        cr_assert(strcmp(result->source, "compiled") == 0 && strcmp(program->target, "gfx1102") == 0);
        cr_assert(program->compute->wave == 64 && program->workgroup_size[0] == 24 && !program->vertex);
        cr_assert(program->flags == SHADERD_POINTER_BUFFERS && program->binding_count == 2);
        cr_assert(program->bindings[1].type == SHADERD_SAMPLER && program->set_sizes[0] == 32);
        cr_assert(program->bindings[1].flags == SHADERD_IMMUTABLE_SAMPLERS);
        shaderd_free(result);
    }

    request.flags = SHADERD_EMIT_ASM;
    ShaderdResult *listing = expect_success(shaderd_compile(client, &request));
    cr_assert(!listing->program && strlen(listing->data) == listing->size && strstr(listing->data, "s_endpgm"));
    shaderd_free(listing);
}

Test(requests, a_submitted_request_needs_none_of_the_callers_memory)
{
    char target[] = "gfx1100", entry[] = "main", state[] = "{}";
    ShaderdSpec spec = {.id = 4, .size = 4, .bits = 24};
    stage.entry = entry, stage.specs = &spec, stage.spec_count = 1;
    request.target = target, request.state = state;

    kill(fixture.daemon, SIGSTOP);
    shaderd_submit(client, &request);
    memset((void *)stage.spirv, 0, stage.spirv_size);
    target[0] = entry[0] = state[0] = 'x';
    spec.bits = 1;
    stage = (ShaderdStage){0};
    kill(fixture.daemon, SIGCONT);

    ShaderdResult *result = expect_success(fixture_next_result(client));
    cr_assert_eq(result->program->workgroup_size[0], 24);
    shaderd_free(result);
}

Test(requests, a_fault_is_named_and_costs_only_its_request)
{
    const ShaderdStage good_stage = stage;
    const ShaderdRequest good = request;
#define EXPECT_REFUSED(change, status, text) (change, expect_compile(status, text), stage = good_stage, request = good)

    EXPECT_REFUSED(request.struct_size = 0, SHADERD_INVALID_REQUEST, "sizeof(ShaderdRequest)");
    EXPECT_REFUSED(stage.struct_size = 8, SHADERD_INVALID_REQUEST, "sizeof(ShaderdStage)");
    EXPECT_REFUSED(request.flags = 1 << 9, SHADERD_INVALID_REQUEST, "flags 0x200");
    EXPECT_REFUSED(request.priority = 7, SHADERD_INVALID_REQUEST, "priority 7");
    EXPECT_REFUSED(request.stage_count = 0, SHADERD_INVALID_REQUEST, "stages");
    EXPECT_REFUSED(request.key = stage.spirv, SHADERD_INVALID_REQUEST, "both");
    EXPECT_REFUSED(request.target = "gfx\n9", SHADERD_INVALID_REQUEST, "gfx");
    EXPECT_REFUSED(request.state = "{\n,", SHADERD_INVALID_REQUEST, "the state: line 2");
    EXPECT_REFUSED(request.state = "{\"colour\": 1}", SHADERD_INVALID_REQUEST, "colour");
    EXPECT_REFUSED(stage.spirv = NULL, SHADERD_INVALID_REQUEST, "neither");
    EXPECT_REFUSED(stage.spirv_size = 0, SHADERD_INVALID_SPIRV, "");
    EXPECT_REFUSED(stage.spirv_size = SIZE_MAX, SHADERD_LIMIT, "bytes");
    EXPECT_REFUSED(stage.kind = 9, SHADERD_INVALID_REQUEST, "kind 9");
    EXPECT_REFUSED(stage.wave = 16, SHADERD_INVALID_REQUEST, "32 or 64");
    EXPECT_REFUSED(stage.spec_count = 1, SHADERD_INVALID_REQUEST, "specs");
    EXPECT_REFUSED((stage.specs = &(ShaderdSpec){.size = 9}, stage.spec_count = 1), SHADERD_INVALID_REQUEST, "of 9");
    expect_status(shaderd_compile(client, NULL), SHADERD_INVALID_REQUEST, "NULL");
    request.target = NULL;
    expect_compile(shaderd_find_target(NULL) ? SHADERD_OK : SHADERD_UNSUPPORTED, "");
    request = good;
    expect_compile(SHADERD_OK, "");
}

Test(requests, a_later_headers_structs_serve_while_their_new_members_are_zero)
{
    struct {
        ShaderdStage stage;
        uint64_t added;
    } stages[] = {{fixture_stage("service_vertex"), 0}, {fixture_stage("service_fragment"), 0}};
    stages[0].stage.struct_size = stages[1].stage.struct_size = sizeof *stages;
    request = fixture_request(&stages[0].stage, 2);

    ShaderdResult *result = expect_success(shaderd_compile(client, &request));
    cr_assert(result->program->vertex && result->program->fragment);
    shaderd_free(result);
    stages[1].added = 1;
    expect_compile(SHADERD_INVALID_REQUEST, "sets a member");
}

static volatile sig_atomic_t signal_count;

static void count_signal(int number)
{
    (void)number;
    signal_count++;
}

static int count_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

Test(starting, the_users_daemon_starts_and_restarts_with_no_signal_child_or_descriptor_left)
{
    int descriptors = count_descriptors();
    signal(SIGCHLD, count_signal);
    signal(SIGPIPE, count_signal);
    client = shaderd_open(NULL);
    expect_compile(SHADERD_OK, "");

    fixture_stop_listeners();
    ShaderdResult *result = expect_success(shaderd_compile(client, &request));
    cr_assert_str_eq(result->source, "disk");
    shaderd_close(client);
    client = NULL;
    cr_assert_str_eq(result->program->target, "gfx1030");
    shaderd_free(result);

    cr_assert(signal_count == 0 && waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
    cr_assert_eq(count_descriptors(), descriptors);
}

static const char *write_script(const char *text)
{
    static char path[64];
    snprintf(path, sizeof path, "%s/own daemon", fixture.folder);
    FILE *file = fopen(path, "w");
    cr_assert(file && fprintf(file, "#!/bin/sh\n%s\n", text) > 0 && fclose(file) == 0 && chmod(path, S_IRWXU) == 0);
    return path;
}

static void reopen(ShaderdOptions options)
{
    shaderd_close(client);
    options.struct_size = sizeof options;
    client = shaderd_open(&options);
}

Test(starting, a_games_own_daemon_gets_the_socket_of_its_own_identity)
{
    reopen((ShaderdOptions){.daemon = write_script("[ \"$1\" = --version ] || exec '" BUILD_DIR "/shaderd' \"$@\"\n"
                                                   "echo 'shaderd 9 (protocol 1, ABI 1, compiler 0ther-1)'")});
    expect_compile(SHADERD_OK, "");
    char path[128];
    snprintf(path, sizeof path, "%s/shaderd-%u/0ther-1", fixture.folder, geteuid());
    cr_assert_eq(access(path, F_OK), 0);
}

Test(starting, a_daemon_that_cannot_be_had_is_explained)
{
    reopen((ShaderdOptions){.daemon = "/nowhere/shaderd"});
    expect_compile(SHADERD_UNAVAILABLE, "cannot start /nowhere/shaderd: No such file");
    reopen((ShaderdOptions){.daemon = write_script("echo 'shaderd 9 (ABI 1, compiler ../up)'")});
    expect_compile(SHADERD_UNAVAILABLE, "is not shaderd");
    reopen((ShaderdOptions){.daemon = write_script("echo no room >&2"), .server = fixture.address, .timeout_ms = 1});
    expect_compile(SHADERD_UNAVAILABLE, "exited at once: no room");
    reopen((ShaderdOptions){.server = "pigeon:loft"});
    expect_compile(SHADERD_INVALID_REQUEST, "pigeon:loft");
    reopen((ShaderdOptions){.server = "tls:localhost:1"});
    expect_compile(SHADERD_INVALID_REQUEST, "certificate");
    reopen((ShaderdOptions){.server = fixture.address, .timeout_ms = 20});
    expect_compile(SHADERD_UNAVAILABLE, "no daemon answers");

    reopen((ShaderdOptions){.server = fixture.address, .daemon = BUILD_DIR "/shaderd"});
    expect_compile(SHADERD_OK, "");
}
