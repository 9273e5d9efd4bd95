/*
 * Lines for people, on standard error.
 */
#ifndef DAEMON_LOG_H
#define DAEMON_LOG_H

/* Keeps a socket or a file from getting the number of a closed standard stream, and with it that stream's text. */
void log_reserve_streams(void);

/* Writes "PROGRAM: text" as one line, whatever bytes the arguments hold. */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

#endif
