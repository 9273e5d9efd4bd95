#include "tests/library/fixture.h"

#include "protocol/client.h"
#include "protocol/message.h"

#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

Fixture fixture;

void fixture_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    abort();
}

void fixture_set_up(void)
{
    static const char *const variables[] = {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"};

    fixture = (Fixture){.folder = "/tmp/shaderd-XXXXXX"};
    REQUIRE(mkdtemp(fixture.folder));
    snprintf(fixture.address, sizeof fixture.address, "unix:%s/socket", fixture.folder);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        setenv(variables[i], fixture.folder, 1);
}

static int stop_listener(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)kind, (void)place;
    char text[ADDRESS_TEXT_SIZE];
    Address address;
    Client client;
    RpcError error;
    Buffer call = {0};

    snprintf(text, sizeof text, "unix:%s", path);
    client_init(&client, -1);
    client.timeout_ms = PATIENCE_MS;
    if (S_ISSOCK(status->st_mode) && address_parse(text, &address, &error) &&
        client_connect(&client, &address, NULL, &error)) {
        msgpack_packer packer = rpc_begin_call(&call, 1, "stop");
        msgpack_pack_map(&packer, 0);
        client_send(&client, &call, &error);
        while (client_receive(&client, &(InboxMessage){0}, &error))
            continue;
    }
    buffer_free(&call);
    client_close(&client);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void fixture_stop_listeners(void)
{
    nftw(fixture.folder, stop_listener, 8, FTW_PHYS);
}

void fixture_tear_down(void)
{
    fixture_stop_daemon(SIGTERM);
    fixture_stop_listeners();
    nftw(fixture.folder, remove_entry, 8, FTW_PHYS | FTW_DEPTH);
}

void fixture_start_daemon(void)
{
    fixture_start_daemon_with((char *[]){NULL});
}

void fixture_start_daemon_with(char *const *flags)
{
    enum { FIXED = 5, MOST = 16 };
    char program[] = BUILD_DIR "/shaderd";
    char *arguments[MOST] = {program, "--listen", fixture.address, "--workers", "2"};
    for (size_t i = 0; flags[i] && FIXED + i + 1 < MOST; i++)
        arguments[FIXED + i] = flags[i];

    REQUIRE((fixture.daemon = fork()) >= 0);
    if (fixture.daemon > 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(STDERR_FILENO);
    execv(arguments[0], arguments);
    _exit(EXIT_FAILURE);
}

void fixture_stop_daemon(int signal)
{
    if (fixture.daemon > 0 && kill(fixture.daemon, signal) == 0)
        waitpid(fixture.daemon, NULL, 0);
    fixture.daemon = 0;
}

ShaderdClient *fixture_open(void)
{
    ShaderdOptions options = {.struct_size = sizeof options, .server = fixture.address, .timeout_ms = PATIENCE_MS};
    ShaderdClient *client = shaderd_open(&options);
    REQUIRE(client);
    return client;
}

ShaderdStage fixture_stage(const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, BUILD_DIR "/spirv/%s.spv", name);
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fstat(fileno(file), &status) == 0);

    void *spirv = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fileno(file), 0);
    fclose(file);
    REQUIRE(spirv != MAP_FAILED);
    return (ShaderdStage){.struct_size = sizeof(ShaderdStage), .spirv = spirv, .spirv_size = (size_t)status.st_size};
}

ShaderdRequest fixture_request(const ShaderdStage *stages, size_t count)
{
    return (ShaderdRequest){
        .struct_size = sizeof(ShaderdRequest), .target = "gfx1030", .stages = stages, .stage_count = count};
}

ShaderdResult *fixture_next_result(ShaderdClient *client)
{
    REQUIRE(poll(&(struct pollfd){.fd = shaderd_descriptor(client), .events = POLLIN}, 1, PATIENCE_MS) == 1);
    ShaderdResult *result = shaderd_poll(client);
    REQUIRE(result);
    return result;
}
