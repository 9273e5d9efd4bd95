/*
 * Lines for people, on standard error.
 */
#ifndef DAEMON_LOG_H
#define DAEMON_LOG_H

#include <stdbool.h>

typedef enum { LOG_LEVEL_ERROR, LOG_LEVEL_WARNING, LOG_LEVEL_INFO, LOG_LEVEL_DEBUG, LOG_LEVEL_COUNT } LogLevel;

extern const char *const log_level_names[LOG_LEVEL_COUNT];

/* Keeps a socket or a file from getting the number of a closed standard stream, and with it that stream's text. */
void log_reserve_streams(void);

/* Drops what is less grave than `level`, and marks levels as systemd's journal wants if the lines go there. */
void log_configure(LogLevel level);
bool log_shows(LogLevel level);

/* Writes "PROGRAM: LEVEL: text" as one line, whatever bytes the arguments hold. The level "info" goes unsaid. */
__attribute__((format(printf, 2, 3))) void log_at(LogLevel level, const char *format, ...);

#define log_line(...) log_at(LOG_LEVEL_INFO, __VA_ARGS__)

#endif
