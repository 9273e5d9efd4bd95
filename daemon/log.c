/*
 * Lines for people, on standard error.
 */
#include "daemon/log.h"

#include "protocol/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

enum { LINE_SIZE = 2048 };

const char *const log_level_names[LOG_LEVEL_COUNT] = {"error", "warning", "info", "debug"};

/* Set once, before there are threads. */
static LogLevel least_grave = LOG_LEVEL_INFO;
static bool goes_to_journal;

/* Each is opened the wrong way round, so that using it still fails. */
void log_reserve_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* The variable is inherited, so it counts only if it names our own stream. */
void log_configure(LogLevel level)
{
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat status;
    char ours[48];

    least_grave = level;
    if (journal && fstat(STDERR_FILENO, &status) == 0) {
        snprintf(ours, sizeof ours, "%llu:%llu", (unsigned long long)status.st_dev, (unsigned long long)status.st_ino);
        goes_to_journal = strcmp(journal, ours) == 0;
    }
}

bool log_shows(LogLevel level)
{
    return level <= least_grave;
}

void log_at(LogLevel level, const char *format, ...)
{
    static const int priorities[LOG_LEVEL_COUNT] = {LOG_ERR, LOG_WARNING, LOG_INFO, LOG_DEBUG};
    if (!log_shows(level))
        return;

    char raw[LINE_SIZE], line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    rpc_escape(line, sizeof line, raw, strlen(raw));
    if (goes_to_journal)
        fprintf(stderr, "<%d>%s\n", priorities[level], line);
    else if (level == LOG_LEVEL_INFO)
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
    else
        fprintf(stderr, "%s: %s: %s\n", program_invocation_short_name, log_level_names[level], line);
}
