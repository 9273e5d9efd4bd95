/*
 * What the library's tests and its driver share: a private folder and daemon, modules and requests. A failure here ends
 * the process. No test asserts a time: PATIENCE_MS only turns a hang into a failure.
 */
#ifndef TESTS_LIBRARY_FIXTURE_H
#define TESTS_LIBRARY_FIXTURE_H

#include "protocol/include/shaderd.h"

#include <sys/types.h>

enum { PATIENCE_MS = 60 * 1000 };

#define REQUIRE(condition) ((condition) ? (void)0 : fixture_fail(__FILE__, __LINE__, #condition))
_Noreturn void fixture_fail(const char *file, int line, const char *condition);

typedef struct {
    char folder[32], address[64];
    pid_t daemon;
} Fixture;

extern Fixture fixture;

/* The folder also stands for the user's own, so that a daemon that the library starts stays within it. */
void fixture_set_up(void);
void fixture_tear_down(void);

/* Asks every daemon that listens in the folder to stop, and waits for that. */
void fixture_stop_listeners(void);

/* It does not wait for the daemon to listen: that is the library's job. */
void fixture_start_daemon(void);
void fixture_start_daemon_with(char *const *flags); /* they end in NULL */
void fixture_stop_daemon(int signal);

/* Of fixture.address. */
ShaderdClient *fixture_open(void);

/* Such as "service_plain". It lasts as long as the process. */
ShaderdStage fixture_stage(const char *name);
ShaderdRequest fixture_request(const ShaderdStage *stages, size_t count);

/* Waits on the descriptor. */
ShaderdResult *fixture_next_result(ShaderdClient *client);

#endif
