/*
 * One line on standard error, if that is a terminal: a bar, counts, the rate and the time left.
 */
#ifndef DAEMON_SHADERCTL_WARM_PROGRESS_H
#define DAEMON_SHADERCTL_WARM_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

enum { PROGRESS_PERIOD_MS = 100 };

/* In pipelines times targets. The bar never goes back as long as `total` grows only while nothing is done. */
typedef struct {
    uint64_t total, done, lost;
    bool is_listing;
} Standing;

typedef struct {
    bool is_wanted;
    int drawn; /* columns */
    uint64_t sampled_at, sampled_done;
    double recent_done, recent_ms; /* both fade, so their ratio is the rate of late */
} Progress;

void progress_init(Progress *progress);
void progress_draw(Progress *progress, Standing standing, uint64_t now_ms);

/* Makes way for other text. */
void progress_erase(Progress *progress);

#endif
