/*
 * Lines for people, on standard error.
 */
#include "daemon/log.h"

#include "protocol/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LINE_SIZE = 2048 };

/* Each is opened the wrong way round, so that using it still fails. */
void log_reserve_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void log_line(const char *format, ...)
{
    char raw[LINE_SIZE], line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    rpc_escape(line, sizeof line, raw, strlen(raw));
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
}
