/*
 * It writes only text and carriage returns, so it suits any terminal, and leaves nothing to undo at a pause or a kill.
 */
#include "daemon/shaderctl/warm/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LINE_SIZE = 160, WIDEST_BAR = 30, MEMORY_MS = 3000 };

void progress_init(Progress *progress)
{
    *progress = (Progress){.is_wanted = isatty(STDERR_FILENO)};
}

/* A job in the background must not write over the shell's prompt. */
static bool is_in_view(const Progress *progress)
{
    pid_t foreground = progress->is_wanted ? tcgetpgrp(STDERR_FILENO) : 0;
    return progress->is_wanted && (foreground <= 0 || foreground == getpgrp());
}

/* The last column stays empty, since some terminals wrap on reaching it. */
static int usable_columns(void)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return (size.ws_col ? size.ws_col : 80) - 1;
}

/* A resumed run starts with a burst of hits, which the estimate must soon forget. */
static double update_rate(Progress *progress, Standing standing, uint64_t now_ms)
{
    double step_ms = standing.is_listing ? 0 : (double)(now_ms - progress->sampled_at);
    double kept = exp(-step_ms / MEMORY_MS);
    progress->recent_done = progress->recent_done * kept + (double)(standing.done - progress->sampled_done);
    progress->recent_ms = progress->recent_ms * kept + step_ms;
    progress->sampled_at = now_ms;
    progress->sampled_done = standing.done;
    return progress->recent_ms > 0 ? 1000 * progress->recent_done / progress->recent_ms : 0;
}

static void format_time_left(char *text, size_t size, Standing standing, double rate)
{
    enum { LONGEST_S = 100 * 3600 };
    double left = (double)(standing.total - standing.done);
    bool is_known = !standing.is_listing && left <= rate * LONGEST_S;
    unsigned seconds = is_known && left > 0 ? (unsigned)ceil(left / rate) : 0;
    if (!is_known)
        snprintf(text, size, "-:--");
    else if (seconds < 3600)
        snprintf(text, size, "%u:%02u", seconds / 60, seconds % 60);
    else
        snprintf(text, size, "%u:%02u:%02u", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

void progress_draw(Progress *progress, Standing standing, uint64_t now_ms)
{
    enum { TEXT_COLUMNS = 58 }; /* the bar's width does not depend on the text's, or it would jitter */
    double rate = update_rate(progress, standing, now_ms);
    if (!is_in_view(progress))
        return;

    int columns = usable_columns(), width = columns - TEXT_COLUMNS;
    width = width > WIDEST_BAR ? WIDEST_BAR : width < 10 ? 10 : width;
    double share = standing.total ? (double)standing.done / (double)standing.total : !standing.is_listing;
    char bar[WIDEST_BAR], time_left[24], note[40] = "", line[LINE_SIZE];
    memset(bar, '.', sizeof bar);
    memset(bar, '#', (size_t)(share * width));
    format_time_left(time_left, sizeof time_left, standing, rate);
    if (standing.is_listing)
        snprintf(note, sizeof note, "  reading");
    else if (standing.lost > 0)
        snprintf(note, sizeof note, "  %" PRIu64 " lost", standing.lost);

    int length = snprintf(line, sizeof line, "[%.*s] %3d%%  %" PRIu64 "/%" PRIu64 "  %.0f/s  %s left%s", width, bar,
                          (int)(share * 100), standing.done, standing.total, rate, time_left, note);
    fprintf(stderr, "\r%-*.*s", progress->drawn < columns ? progress->drawn : columns, columns, line);
    progress->drawn = length < columns ? length : columns;
}

/* The whole line, since the terminal may have echoed a ^C. */
void progress_erase(Progress *progress)
{
    if (progress->drawn > 0 && is_in_view(progress))
        fprintf(stderr, "\r%*s\r", usable_columns(), "");
    progress->drawn = 0;
}
