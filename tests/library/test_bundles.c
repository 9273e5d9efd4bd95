/*
 * The option that has the daemon mount bundles.
 */
#include "tests/library/expect.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static ShaderdClient *client;

/* Leaves a daemon with no cache of its own, and "game.bundle" in the working folder. */
static void set_up(void)
{
    fixture_set_up();
    REQUIRE(chdir(fixture.folder) == 0);
    int status;
    pid_t maker = fork();
    if (maker == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execl(BUILD_DIR "/shaderctl", "shaderctl", "bundle", "create", BUILD_DIR "/spirv/service_plain.spv", "-o",
              "game.bundle", NULL);
        _exit(EXIT_FAILURE);
    }
    REQUIRE(waitpid(maker, &status, 0) == maker && status == 0);
    fixture_stop_listeners();
    REQUIRE(chdir("/") == 0);
    fixture_start_daemon_with((char *[]){"--cache-size=0", NULL});
    REQUIRE(chdir(fixture.folder) == 0);
}

static void tear_down(void)
{
    shaderd_close(client);
    fixture_tear_down();
}

TestSuite(bundles, .init = set_up, .fini = tear_down);

static ShaderdResult *open_and_compile(const char *const *bundles, size_t count)
{
    ShaderdOptions options = {.struct_size = sizeof options,
                              .server = fixture.address,
                              .timeout_ms = PATIENCE_MS,
                              .bundles = bundles,
                              .bundle_count = count};
    ShaderdStage stage = fixture_stage("service_plain");
    ShaderdRequest request = fixture_request(&stage, 1);
    if (!client)
        client = shaderd_open(&options);
    return shaderd_compile(client, &request);
}

Test(bundles, are_mounted_before_the_first_request_and_again_after_a_restart)
{
    for (int start = 0; start < 2; start++) {
        ShaderdResult *result = expect_success(open_and_compile((const char *[]){"game.bundle"}, 1));
        cr_assert(strcmp(result->source, "bundle") == 0 && !*result->warning && result->program->compute);
        shaderd_free(result);
        REQUIRE(chdir("/") == 0);
        fixture_stop_daemon(SIGKILL);
        fixture_start_daemon_with((char *[]){"--cache-size=0", NULL});
    }
}

Test(bundles, one_that_cannot_be_mounted_is_a_warning_and_spares_the_others)
{
    ShaderdResult *result = expect_success(open_and_compile((const char *[]){"absent", "game.bundle"}, 2));
    cr_assert(strcmp(result->source, "bundle") == 0 && strstr(result->warning, "/absent: cannot read it"), "%s",
              result->warning);
    shaderd_free(result);
}

Test(bundles, a_null_path_is_a_fault_of_the_options)
{
    expect_status(open_and_compile((const char *[]){"game.bundle", NULL}, 2), SHADERD_INVALID_REQUEST, "bundle 1");
}
