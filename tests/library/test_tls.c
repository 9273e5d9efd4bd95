/*
 * A daemon behind TLS. One self-signed certificate is the authority and serves both ends; another is a stranger's.
 */
#include "tests/library/expect.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char address[32];

static unsigned find_free_port(void)
{
    struct sockaddr_in local = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof local;
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert(bind(probe, (void *)&local, size) == 0 && getsockname(probe, (void *)&local, &size) == 0);
    close(probe);
    return ntohs(local.sin_port);
}

static void set_up(void)
{
    fixture_set_up();
    cr_assert_eq(chdir(fixture.folder), 0);
    cr_assert_eq(
        system("for name in ours theirs; do openssl req -x509 -newkey ed25519 -nodes -subj /CN=$name "
               "-addext subjectAltName=IP:127.0.0.1 -keyout $name.key -out $name.pem 2>/dev/null || exit; done"),
        0);
    snprintf(address, sizeof address, "tls:127.0.0.1:%u", find_free_port());
}

TestSuite(tls, .init = set_up, .fini = fixture_tear_down);

static void start_daemon(void)
{
    fixture_start_daemon_with((char *[]){"--listen", address, "--tls-ca", "ours.pem", "--tls-cert", "ours.pem",
                                         "--tls-key", "ours.key", NULL});
}

static ShaderdClient *open_with(const char *authority, const char *certificate, const char *key)
{
    return shaderd_open(&(ShaderdOptions){sizeof(ShaderdOptions), address, NULL, authority, certificate, key,
                                          .timeout_ms = PATIENCE_MS});
}

Test(tls, requests_larger_than_a_record_survive_the_daemons_death)
{
    enum { COUNT = 40, SPECS = 4000 };
    static ShaderdSpec unknown[SPECS];
    for (uint32_t i = 0; i < SPECS; i++)
        unknown[i] = (ShaderdSpec){.id = 100 + i, .size = 4};
    ShaderdStage stage = fixture_stage("service_specs");
    stage.specs = unknown, stage.spec_count = SPECS;
    ShaderdRequest request = fixture_request(&stage, 1);

    start_daemon();
    ShaderdClient *client = open_with("ours.pem", "ours.pem", "ours.key");
    expect_status(shaderd_compile(client, &request), SHADERD_OK, "");
    kill(fixture.daemon, SIGSTOP);
    for (int i = 0; i < COUNT; i++)
        shaderd_submit(client, &request);
    fixture_stop_daemon(SIGKILL);
    start_daemon();
    for (int i = 0; i < COUNT; i++)
        expect_status(fixture_next_result(client), SHADERD_OK, "");
    shaderd_close(client);
}

Test(tls, a_stranger_at_either_end_is_named)
{
    ShaderdStage stage = fixture_stage("service_plain");
    ShaderdRequest request = fixture_request(&stage, 1);
    start_daemon();

    ShaderdClient *client = open_with("theirs.pem", "ours.pem", "ours.key");
    expect_status(shaderd_compile(client, &request), SHADERD_UNAVAILABLE, "certificate is not valid");
    shaderd_close(client);
    client = open_with("ours.pem", "theirs.pem", "theirs.key");
    expect_status(shaderd_compile(client, &request), SHADERD_UNAVAILABLE, "unknown ca");
    shaderd_close(client);
}
